"""Proxies and an FTP server, on loopback."""

import select
import socket
import socketserver
import threading
from urllib.parse import urlsplit

from pyftpdlib.authorizers import DummyAuthorizer
from pyftpdlib.handlers import FTPHandler
from pyftpdlib.ioloop import IOLoop
from pyftpdlib.servers import FTPServer


class ProxyHandler(socketserver.StreamRequestHandler):
    rbufsize = 0

    def handle(self):
        first = self.rfile.read(1)
        host, port, accepted, forwarded = self.socks() if first == b"\5" else self.http(first)
        self.server.asked.append(host)
        if port not in self.server.ports:
            self.wfile.write(b"HTTP/1.1 403 Forbidden\r\nContent-Length: 0\r\n\r\n")
            return
        with socket.create_connection(("127.0.0.1", port)) as upstream:
            self.wfile.write(accepted)
            upstream.sendall(forwarded)
            other = {self.request: upstream, upstream: self.request}
            while data := (ready := select.select(other, [], [])[0][0]).recv(65536):
                other[ready].sendall(data)

    def socks(self):
        self.rfile.read(self.rfile.read(1)[0])
        self.wfile.write(b"\5\0")
        by_name = self.rfile.read(4)[3] == 3
        host = self.rfile.read(self.rfile.read(1)[0] if by_name else 4)
        host = host.decode() if by_name else socket.inet_ntoa(host)
        return host, int.from_bytes(self.rfile.read(2)), b"\5\0\0\1" + bytes(6), b""

    def http(self, first):
        method, target, _ = (first + self.rfile.readline()).decode().split()
        lines = list(iter(self.rfile.readline, b"\r\n"))
        self.server.credentials += [line for line in lines if line.startswith(b"Proxy-Auth")]
        if method == "CONNECT":
            host, port = target.split(":")
            return host, int(port), b"HTTP/1.1 200 Tunnel\r\nVia: proxy\r\n\r\n", b""
        url = urlsplit(target)
        path = target.removeprefix(f"{url.scheme}://{url.netloc}")
        kept = b"".join(line for line in lines if not line.startswith(b"Proxy-"))
        request = f"{method} {path} HTTP/1.1\r\nConnection: close\r\n".encode() + kept + b"\r\n"
        return url.hostname, url.port, b"", request


class Proxy(socketserver.ThreadingTCPServer):
    """Speaks HTTP and SOCKS 5. Every name leads to 127.0.0.1, and only to the given ports."""

    daemon_threads = True

    def __init__(self, *ports):
        super().__init__(("127.0.0.1", 0), ProxyHandler)
        self.ports, self.asked, self.credentials = ports, [], []
        self.address = f"127.0.0.1:{self.server_address[1]}"
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()

    def handle_error(self, request, client_address):
        """Clients hang up on purpose in some tests."""

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()


class Ftp:
    """Serves `folder` to anyone, or only to `user`, a name and a password."""

    def __init__(self, folder, user=None):
        class Handler(FTPHandler):
            authorizer = DummyAuthorizer()
            auth_failed_timeout = 0

        if user:
            Handler.authorizer.add_user(*user, str(folder))
        else:
            Handler.authorizer.add_anonymous(str(folder))
        self._server = FTPServer(("127.0.0.1", 0), Handler, ioloop=IOLoop())
        self.url = f"ftp://127.0.0.1:{self._server.address[1]}/"
        self._stopped = threading.Event()
        self._thread = threading.Thread(target=self._serve, daemon=True)

    def _serve(self):
        while not self._stopped.is_set():
            self._server.ioloop.loop(0.02, blocking=False)
        self._server.close_all()

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *error):
        self._stopped.set()
        self._thread.join()
