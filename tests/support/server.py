"""A real HTTP server on loopback that logs what it is asked."""

import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    body: bytes | str = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    type: str | None = "text/html; charset=utf-8"
    wait: float = 0


@dataclass
class Raw:
    """Bytes, or an iterable of them, sent as they are before the connection is closed."""

    data: object


@dataclass
class Hit:
    method: str
    path: str
    headers: object
    body: bytes
    start: float
    end: float = 0


def page(*links, title="", text=""):
    anchors = "".join(f'<a href="{link}">{link.strip("/")}</a> ' for link in links)
    return f"<!doctype html><title>{title}</title><p>{text}</p>{anchors}"


def redirect(location, status=302, **headers):
    return Reply(status=status, headers={"Location": location, **headers})


def text(body, status=200):
    return Reply(body, status, type="text/plain")


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        hit = Hit(self.command, self.path, self.headers, body, time.monotonic())
        self.server.hits.append(hit)
        reply = self.server.answer(hit)
        time.sleep(getattr(reply, "wait", 0))
        hit.end = time.monotonic()
        if isinstance(reply, Raw):
            self.close_connection = True
            for chunk in [reply.data] if isinstance(reply.data, bytes) else reply.data:
                self.wfile.write(chunk)
            return
        data = reply.body.encode() if isinstance(reply.body, str) else reply.body
        self.send_response(reply.status)
        headers = {"Content-Type": reply.type, "Content-Length": len(data), **reply.headers}
        for name, value in headers.items():
            if value is not None:
                self.send_header(name, str(value))
        self.end_headers()
        if self.command != "HEAD" and reply.status != 304:
            self.wfile.write(data)

    do_HEAD = do_POST = do_CONNECT = do_GET

    def log_message(self, *args):
        pass


class Site(ThreadingHTTPServer):
    """Serves `routes`: path -> HTML, a Reply, a Raw, or a function from the Hit to one.

    The route `*` answers every other path but /robots.txt. Returning None gives a 404.
    """

    request_queue_size = 256

    def __init__(self, routes, address="127.0.0.1", tls=None):
        super().__init__((address, 0), Handler)
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.routes, self.hits = routes, []
        self.origin = f"{'https' if tls else 'http'}://{address}:{self.server_port}"
        self.url = self.origin + "/"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def answer(self, hit):
        other = None if hit.path.endswith("/robots.txt") else self.routes.get("*")
        reply = self.routes.get(hit.path, other)
        reply = reply(hit) if callable(reply) else reply
        if reply is None:
            return text("not found", 404)
        return Reply(reply) if isinstance(reply, str | bytes) else reply

    @property
    def paths(self):
        """The paths asked for, in order, robots.txt aside."""
        return [hit.path for hit in self.hits if not hit.path.endswith("/robots.txt")]

    def handle_error(self, request, client_address):
        """Clients hang up on purpose in many tests."""

    def close(self):
        self.shutdown()
        self.server_close()
