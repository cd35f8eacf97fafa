"""Real pywb, from an environment of its own whose `bin` is on PATH. It knows only its archives."""

import http.client
import json
import os
import socket
import subprocess
from contextlib import closing, contextmanager
from pathlib import Path
from urllib.parse import quote

from tests.support.needs import program
from tests.support.ports import free_port
from tests.support.running import wait_for

_KEYS = """
import sys
from pywb.utils.canonicalize import canonicalize
for line in sys.stdin:
    print(canonicalize(line.rstrip("\\n")))
"""


def _beside(name):
    return Path(program("wb-manager")).resolve().with_name(name)


def _environment():
    return {name: value for name, value in os.environ.items() if not name.startswith("PYWB")}


def keys_of(urls):
    command = [_beside("python"), "-c", _KEYS]
    return subprocess.check_output(command, input="\n".join(urls), text=True).splitlines()


class Wayback:
    def __init__(self, port):
        self._port = port

    def get(self, path):
        """The status, headers and body. A body shorter than its Content-Length raises."""
        with closing(http.client.HTTPConnection("127.0.0.1", self._port, timeout=60)) as client:
            client.request("GET", path, headers={"Accept-Encoding": "gzip, br, zstd"})
            response = client.getresponse()
            return response.status, response.headers, response.read()

    def captures(self, collection, url, mode="id_"):
        """The answer for each capture of the URL, oldest first."""
        index = self.get(f"/{collection}/cdx?output=json&url={quote(url, safe='')}")[2]
        stamps = [json.loads(line)["timestamp"] for line in index.splitlines()]
        return [self.get(f"/{collection}/{stamp}{mode}/{url}") for stamp in stamps]

    def listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self._port)) == 0


@contextmanager
def wayback(folder, **collections):
    """Serves each list of WARC or WACZ files as a collection, on loopback."""
    folder.mkdir()
    options = {"cwd": folder, "env": _environment()}
    for name, files in collections.items():
        for arguments in (["init", name], ["add", "--unpack-wacz", name, *files]):
            subprocess.run([_beside("wb-manager"), *arguments], check=True, **options)
    port = free_port()
    command = [_beside("wayback"), "--bind", "127.0.0.1", "--port", str(port)]
    with subprocess.Popen(command, **options) as server:
        try:
            wait_for((replay := Wayback(port)).listens)
            yield replay
        finally:
            server.kill()
