"""What the network's tests share."""

import socket
import ssl
import subprocess
import time
from contextlib import contextmanager

import trustme

from lagotto.core.records import Request
from tests.support.needs import program
from tests.support.ports import free_port


def fetch(network, url, **fields):
    return fetch_all(network, [Request(url, **fields)])[0]


def fetch_all(network, requests):
    for request in requests:
        network.start(request)
    responses = []
    while len(responses) < len(requests):
        responses += network.poll(1)
    return responses


def content(response):
    return response.spool.read_bytes() if response.spool else response.body


def named(site, hostname):
    """The site's URL under another name, for a fake resolver or a proxy to answer."""
    return site.url.replace(site.server_address[0], hostname)


def loopback(hostname):
    return ["127.0.0.1"]


class Authority:
    """A certificate authority of our own, saved in `folder`."""

    def __init__(self, folder):
        self._authority, self._folder = trustme.CA(), folder
        self.file = str(folder / "ca.pem")
        self._authority.cert_pem.write_to_path(self.file)

    def context(self, *names):
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        self._authority.issue_cert(*names).configure_cert(context)
        return context

    def pem(self, *names):
        path = self._folder / "server.pem"
        self._authority.issue_cert(*names).private_key_and_cert_chain_pem.write_to_path(path)
        return path


@contextmanager
def nginx_http2(folder, authority):
    """Serves `folder` over HTTP/2. Yields the URL, and logs each connection's number."""
    port, pem = free_port(), authority.pem("127.0.0.1")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    (folder / "nginx.conf").write_text(f"""
        daemon off; master_process off; pid {folder}/pid; events {{}}
        http {{
            {"".join(f"{kind}_temp_path {folder}/temp;" for kind in kinds)}
            log_format connections $connection; access_log {folder}/log connections;
            default_type text/html;
            server {{
                listen 127.0.0.1:{port} ssl http2; root {folder};
                ssl_certificate {pem}; ssl_certificate_key {pem};
            }}
        }}""")
    command = [program("nginx"), "-e", folder / "errors", "-c", folder / "nginx.conf"]
    with subprocess.Popen(command) as server:
        try:
            while server.poll() is None and not _listens(port):
                time.sleep(0.02)
            yield f"https://127.0.0.1:{port}/"
        finally:
            server.terminate()


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
