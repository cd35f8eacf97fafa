"""Who gets an answer: the token, the Host and the Origin."""

import re
import signal
import subprocess
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
import requests

import lagotto
from tests.support.running import LAGOTTO, run, tree_site, wait_for
from tests.web.serving import TOKEN, App

NO_TOKEN = {"Authorization": None}


def operations(app):
    paths = app.send("GET", "/openapi.json").json()["paths"]
    return [(method, path.format(name="birds")) for path in paths for method in paths[path]]


def test_every_operation_needs_the_token(app):
    found = operations(app)
    assert {("get", "/metrics"), ("post", "/api/crawls")} < set(found)
    for header in (None, "Bearer ", f"Bearer {TOKEN}x", f"Basic {TOKEN}", "Bearer é"):
        for method, path in found:
            answer = app.send(method, path, headers={"Authorization": header})
            assert answer.status_code == 401, (header, method, path)


def test_the_token_may_be_in_the_link_but_never_in_a_cookie(app):
    assert app.send("GET", f"/api/crawls?token={TOKEN}", headers=NO_TOKEN).ok
    assert not app.send("GET", f"/?token={TOKEN}", headers=NO_TOKEN).cookies
    assert app.send("GET", "/api/crawls?token=", headers=NO_TOKEN).status_code == 401


def test_the_schema_and_static_files_are_open_and_name_no_crawl(app):
    for path in ("/", "/openapi.json", "/static/js/main.js"):
        answer = app.send("GET", path, headers=NO_TOKEN)
        assert answer.ok
        assert str(app.folder) not in answer.text
        assert "default-src 'none'" in answer.headers["Content-Security-Policy"]


@pytest.mark.parametrize("path", ["../guard.py", "%2e%2e/guard.py", "../api/crawls", "..%2fapp.py"])
def test_static_paths_do_not_climb(app, path):
    connection = HTTPConnection(urlsplit(app.origin).netloc)
    connection.request("GET", f"/static/{path}")
    assert connection.getresponse().status == 404
    connection.close()


def test_a_foreign_host_or_origin_is_refused_even_with_the_token(app):
    port = urlsplit(app.origin).port
    hosts = ["other.example", f"other.example:{port}", "127.0.0.1.other.example", "192.0.2.1", ""]
    origins = ["http://other.example", "null", f"http://127.0.0.1:{port + 1}", f"{app.origin}.x"]
    for headers in [{"Host": h} for h in hosts] + [{"Origin": o} for o in origins]:
        for method, path in (("GET", "/"), ("GET", "/api/crawls"), ("OPTIONS", "/api/crawls")):
            answer = app.send(method, path, headers=headers)
            assert answer.status_code == 403, (headers, path)
            assert "Access-Control-Allow-Origin" not in answer.headers
    for host in (f"localhost:{port}", f"[::1]:{port}"):
        assert app.send("GET", "/api/crawls", headers={"Host": host, "Origin": f"http://{host}"}).ok


def test_a_body_past_the_limit_is_refused_before_it_is_sent(app):
    connection = HTTPConnection(urlsplit(app.origin).netloc)
    headers = {"Authorization": f"Bearer {TOKEN}", "Content-Length": "9000000"}
    connection.request("POST", "/api/toml/parse", headers=headers)
    assert connection.getresponse().status == 413
    connection.close()


def test_serve_prints_a_link_on_loopback_and_its_crawls_outlive_it(folder, serve):
    site = serve(tree_site(1000, wait=0.02))
    command = [
        *LAGOTTO,
        "serve",
        folder,
        "--port",
        "0",
        "--no-browser",
        "--allow-host",
        "mine.test",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            link = server.stdout.readline().strip()
            origin, token = re.fullmatch(
                r"(http://127\.0\.0\.1:\d+)/\?token=(\S{32})", link
            ).groups()
            app = App(origin, folder, token)
            assert app.send("GET", "/api/crawls", headers={"Host": "mine.test"}).ok
            taken = run("serve", folder, "--port", urlsplit(origin).port, "--no-browser")
            assert (taken.returncode, "is in use" in taken.stderr) == (1, True)
            app.start("long", site.url)
            server.send_signal(signal.SIGINT)
            assert server.wait(30) == 130
        finally:
            server.kill()
    crawl = lagotto.open(folder / "long")
    try:
        with pytest.raises(requests.ConnectionError):
            app.get("/crawls")
        pages = crawl.status().pages
        wait_for(lambda: crawl.status().pages > pages)
    finally:
        crawl.stop()
