"""The shared test webs, behind their proxy on loopback."""

import runpy
import subprocess
import sys
from contextlib import contextmanager
from typing import NamedTuple

from tests.support.needs import shared

BREAD = "http://encyclopedia.example/wiki/Bread"
DEPARTMENTS = [f"http://www.cs.{u}.edu/" for u in ("cornell", "utexas", "washington", "wisc")]


@contextmanager
def serve_web(name, log=None, latency=0):
    """Yields the proxy's URL."""
    command = [sys.executable, "-B", shared("tools/testweb.py"), name, "--latency", str(latency)]
    command += ["--log", log] if log else []
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield server.stdout.readline().strip()
        finally:
            server.terminate()


class Logged(NamedTuple):
    at: float
    """When the request arrived."""
    status: int
    content_type: str
    url: str


def read_log(log):
    rows = (line.split("\t") for line in log.read_text().splitlines())
    return [Logged(float(at), int(status), kind, url) for at, status, kind, url in rows]


def haystack_leads(variant, count):
    """Sections that have files. Without a lead, luck decides when a hunt finds its first."""
    web = runpy.run_path(str(shared("tools/testweb.py")))["Haystack"](variant)
    sites = map(web.site, web.media_sites[:count])
    return [f"http://{site.host}/{site.media_section}/" for site in sites]
