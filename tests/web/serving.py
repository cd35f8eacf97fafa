"""The real server on loopback, and a client for it."""

from contextlib import chdir, contextmanager

import requests

from lagotto.web.server import Server
from lagotto.workspace.crawls import Workspace
from tests.support.running import wait_for

TOKEN = "a-token-for-these-tests"
QUICK = {"delay": 0, "model": "none"}


class App:
    def __init__(self, origin, folder, token=TOKEN):
        self.origin, self.folder = origin, folder
        self.link = f"{origin}/?token={token}"
        self.session = requests.Session()
        self.session.trust_env = False
        self.session.headers["Authorization"] = f"Bearer {token}"

    def send(self, method, path, json=None, **options):
        return self.session.request(method, self.origin + path, json=json, **options)

    def call(self, method, path, json=None, **params):
        """A request under /api that must succeed, and its answer."""
        answer = self.send(method, f"/api{path}", json, params=params)
        assert answer.ok, answer.text
        return answer.json() if answer.content else None

    def get(self, path, **params):
        return self.call("GET", path, **params)

    def start(self, name, *seeds, **settings):
        settings = {"seeds": list(seeds), **QUICK, **settings}
        return self.call("POST", "/crawls", {"name": name, "settings": settings})

    def settled(self, name):
        """The crawl's facts, once its jobs are over."""

        def over():
            info = self.get(f"/crawls/{name}")
            return not any(job["state"] in ("starting", "running") for job in info["jobs"])

        wait_for(over)
        return self.get(f"/crawls/{name}")


@contextmanager
def serving(folder, **allowed):
    """As `lagotto serve` does it, but in a thread. No crawl outlives it."""
    workspace = Workspace(folder, **allowed)
    server = Server(workspace, TOKEN, port=0)
    app = App(server.origin, workspace.path)
    with chdir(workspace.path), app.session:
        server.start()
        try:
            yield app
        finally:
            server.stop()
            end_all(workspace)


def end_all(workspace):
    for name in workspace.names():
        if workspace.jobs(name):
            workspace.unschedule(name)
            workspace.open(name).stop()
