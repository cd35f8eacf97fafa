"""Listening: the socket is opened first, so that the link that is printed already works."""

import errno
import ipaddress
import socket
import threading
import time
from collections.abc import Iterable

import uvicorn

from lagotto.core.errors import LagottoError
from lagotto.web.app import make_app
from lagotto.workspace.crawls import Workspace

DEFAULT_PORT = 8765


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, DEFAULT_PORT if port is None else port), family=family)
    except (OSError, UnicodeError, TypeError) as error:
        if getattr(error, "errno", None) != errno.EADDRINUSE:
            raise LagottoError(f"Cannot listen on {host}: {error}.") from error
        if port is None:
            return _listen(host, 0)
        raise LagottoError(f"Port {port} is in use. Choose another with --port.") from error


class Server:
    """With no `port`, it takes the usual one, or any that is free."""

    def __init__(
        self,
        workspace: Workspace,
        token: str,
        host: str = "127.0.0.1",
        port: int | None = None,
        names: Iterable[str] = (),
    ) -> None:
        self._socket = _listen(host, port)
        # Accepted sockets inherit this. Without it, every answer waits 40 ms for an ACK.
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        bound, port = self._socket.getsockname()[:2]
        address = ipaddress.ip_address(bound)
        self.private = address.is_loopback
        shown = "localhost" if address.is_unspecified else f"[{host}]" if ":" in host else host
        self.origin = f"http://{shown}:{port}"
        app = make_app(workspace, token, [shown, *names], any_address=not self.private)
        # An access log would hold the token.
        config = uvicorn.Config(
            app, access_log=False, log_level="warning", lifespan="off", ws="none"
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._run, daemon=True)

    def _run(self) -> None:
        with self._socket:
            self._server.run([self._socket])

    def start(self) -> None:
        self._thread.start()

    def wait(self) -> None:
        """Until it stops. Windows lets Ctrl-C through only between waits."""
        while self._thread.is_alive():
            time.sleep(0.5)

    def stop(self, patience: float | None = None) -> bool:
        """Whether the open requests ended within `patience` seconds."""
        self._server.should_exit = True
        self._thread.join(patience)
        return not self._thread.is_alive()
