"""Real PostgreSQL, S3 (SeaweedFS) and Ray, each on loopback and with no word to the outside."""

import glob
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.needs import need, program
from tests.support.ports import free_port
from tests.support.running import wait_for

PASSWORD = "truffle-s3cret"


class Service:
    """A server in a scratch folder, which a test may stop and start again."""

    stop_signal = signal.SIGKILL

    def __init__(self):
        self.folder = Path(tempfile.mkdtemp(prefix="lagotto-test-"))
        self.process = None

    def launch(self, command, **options):
        with (self.folder / "log").open("ab") as log:
            self.process = subprocess.Popen(
                command, stdout=log, stderr=log, cwd=self.folder, **options
            )

        def up():
            assert self.process.poll() is None, (self.folder / "log").read_text()[-2000:]
            return self.answers()

        wait_for(up, seconds=180)

    def stop(self):
        if self.process and self.process.poll() is None:
            self.process.send_signal(self.stop_signal)
            self.process.wait()

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *details):
        self.stop()
        shutil.rmtree(self.folder, ignore_errors=True)


class Postgres(Service):
    stop_signal = signal.SIGQUIT
    """An immediate shutdown, after which the server recovers as from a crash."""

    def __init__(self):
        places = [os.environ["PATH"], *sorted(glob.glob("/usr/lib/postgresql/*/bin"), reverse=True)]
        initdb = need(shutil.which("initdb", path=os.pathsep.join(places)), "PostgreSQL")
        super().__init__()
        self.programs = Path(initdb).resolve().parent
        self.port = free_port()
        self.url = f"postgresql://lagotto:{PASSWORD}@127.0.0.1:{self.port}/postgres"
        (self.folder / "password").write_text(PASSWORD)
        # PostgreSQL does not run as root. Debian's package makes a user for it.
        self.user = {"user": "postgres", "group": "postgres"} if os.geteuid() == 0 else {}
        if self.user:
            shutil.chown(self.folder, "postgres")
        options = ["-Ddata", "-Ulagotto", "-Ascram-sha-256", "--pwfile=password", "-EUTF8", "-N"]
        subprocess.run(
            [initdb, *options, "--locale=C"],
            **{"cwd": self.folder, "check": True, "capture_output": True, **self.user},
        )

    def start(self):
        options = ["-Ddata", "-h127.0.0.1", f"-p{self.port}", "-cunix_socket_directories="]
        self.launch([self.programs / "postgres", *options], **self.user)

    def answers(self):
        probe = [self.programs / "pg_isready", "-q", "-h127.0.0.1", f"-p{self.port}"]
        return subprocess.run(probe).returncode == 0


class S3(Service):
    """Has the bucket `crawls`. `environment` points a client here, and nowhere else."""

    def __init__(self):
        self.weed = program("weed")
        super().__init__()
        self.ports = [free_port() for _ in range(8)]
        self.environment = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self.ports[6]}",
            "AWS_ACCESS_KEY_ID": "lagotto",
            "AWS_SECRET_ACCESS_KEY": PASSWORD,
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
        }
        keys = [{"accessKey": "lagotto", "secretKey": PASSWORD}]
        identity = {"name": "lagotto", "credentials": keys, "actions": ["Admin", "Read", "Write"]}
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))

    def start(self):
        servers = ("master", "volume", "filer", "s3")
        flags = [f"-{server}.port{kind}" for server in servers for kind in ("", ".grpc")]
        self.launch(
            [
                *(self.weed, "server", "-dir=.", "-ip=127.0.0.1", "-ip.bind=127.0.0.1"),
                *("-s3", "-s3.config=s3.json", "-s3.port.iceberg=0", "-master.telemetry=false"),
                *("-master.peers=none", "-master.volumeSizeLimitMB=256", "-volume.max=64"),
                *("-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"),
                *(f"{flag}={port}" for flag, port in zip(flags, self.ports, strict=True)),
            ]
        )

    def answers(self):
        import botocore.config
        import botocore.exceptions
        import botocore.session

        client = botocore.session.Session().create_client(
            *("s3", "us-east-1"),
            endpoint_url=self.environment["AWS_ENDPOINT_URL"],
            aws_access_key_id="lagotto",
            aws_secret_access_key=PASSWORD,
            config=botocore.config.Config(retries={"total_max_attempts": 1}, read_timeout=10),
        )
        try:
            if not client.list_buckets()["Buckets"]:
                client.create_bucket(Bucket="crawls")
            return client.put_object(Bucket="crawls", Key="ready", Body=b"ready")
        except (botocore.exceptions.BotoCoreError, botocore.exceptions.ClientError):
            return False


class Ray(Service):
    """A head with CPUs to spare, and a node with the label region=eu.

    Workers keep their caches in `folder`. `environment` keeps a driver on loopback too.
    """

    stop_signal = signal.SIGTERM
    environment = {  # noqa: RUF012
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_AUTH_TOKEN": PASSWORD,
        "RAY_worker_niceness": "0",  # Or other tests would starve the workers.
        "AWS_EC2_METADATA_DISABLED": "true",
    }

    def start(self):
        root = Path(__file__).resolve().parents[2]
        search = os.pathsep.join([str(root), str(root / "src")])
        places = {"PYTHONPATH": search, "RAY_TMPDIR": self.folder, "TMPDIR": self.folder}
        environment = os.environ | self.environment | places
        self.launch([sys.executable, "-m", __name__], env=environment, stdin=subprocess.PIPE)
        self.address = (self.folder / "address").read_text()

    def answers(self):
        return (self.folder / "address").exists()


def _run_ray():
    from ray.cluster_utils import Cluster

    from lagotto.cluster.fleet import loopback_only

    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    node = {"object_store_memory": 80 * 2**20, "include_dashboard": False}
    with loopback_only():
        cluster = Cluster()
        try:
            cluster.add_node(num_cpus=4, **node)
            cluster.add_node(num_cpus=2, labels={"region": "eu"}, **node)
            Path("draft").write_text(cluster.address)
            Path("draft").rename("address")
            sys.stdin.read()
        finally:
            cluster.shutdown()


if __name__ == "__main__":
    _run_ray()
