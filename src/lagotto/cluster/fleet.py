"""Ray, which places the workers, notices when one dies, and starts it again."""

import logging
import os
import re
import signal
import socket
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from typing import Any

from lagotto.core.errors import ClusterError, LagottoError, import_extra
from lagotto.core.secrets import mask_password

REGION_LABEL = "region"
_OBJECT_STORE = 80 * 2**20
"""Ray's smallest. Nothing of a crawl passes through it."""
_SHUTDOWN_WAIT = 2.0
_PRIVATE = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
_TOKEN = os.urandom(32).hex()
"""For a local Ray, which would otherwise make one and leave it in the home folder."""


@contextmanager
def loopback_only() -> Iterator[None]:
    """A Ray that is started inside this listens on loopback, and contacts no other address.

    By default Ray finds its address by the route to a public DNS server. And with the dashboard
    and usage statistics off, it still starts the dashboard's process, which asks the metadata
    addresses of three clouds where it is. No option prevents that, so the process is left out.
    """
    from unittest.mock import patch

    from ray._private import ray_constants, services

    with (
        patch.dict(os.environ, _PRIVATE),
        patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
        patch.object(services, "start_api_server", return_value=("", None)),
    ):
        yield


def _guarded(
    environment: Mapping[str, str], function: Callable[..., None], *arguments: object
) -> str:
    """Hand back an error that is meant for the user, without Ray's traceback around it."""
    os.environ.update(environment)
    try:
        function(*arguments)
    except LagottoError as error:
        return str(error)
    return ""


class Fleet:
    def __init__(self, address: str | None, workers: int, environment: Mapping[str, str]) -> None:
        """`environment` is set for every function that is started."""
        self._environment = environment
        self._ray: Any = import_extra("ray", "cluster")
        self._running: dict[str, Any] = {}
        self._connected = not self._ray.is_initialized()
        if self._connected:
            self._connect(None if address == "local" else address, workers)

    def _connect(self, address: str | None, workers: int) -> None:
        quiet = {"log_to_driver": False, "logging_level": logging.ERROR}
        with ExitStack() as stack:
            if threading.current_thread() is threading.main_thread():
                # Ray would take SIGTERM for itself.
                stack.callback(signal.signal, signal.SIGTERM, signal.getsignal(signal.SIGTERM))
            try:
                if address:
                    _probe(address)
                    self._ray.init(address, **quiet)
                else:
                    stack.enter_context(loopback_only())
                    if not _has_token():
                        os.environ["RAY_AUTH_TOKEN"] = _TOKEN
                    local = {"num_cpus": workers, "object_store_memory": _OBJECT_STORE}
                    self._ray.init("local", include_dashboard=False, **local, **quiet)
            except Exception as error:  # Ray raises the base class itself.
                what = f"reach Ray at {address}" if address else "start Ray"
                message = f"Cannot {what}: {str(error).rstrip('.')}. Check --ray."
                raise ClusterError(mask_password(message)) from None

    def start(
        self,
        name: str,
        function: Callable[..., None],
        *arguments: object,
        cpus: int = 0,
        region: str = "",
    ) -> None:
        """Run a function somewhere, and again whenever its process or its machine is lost."""
        remote = self._ray.remote(max_calls=1)(_guarded).options(
            name=f"lagotto {name}",
            num_cpus=cpus,
            max_retries=-1,
            scheduling_strategy="SPREAD",
            label_selector={REGION_LABEL: region} if region else None,
        )
        self._running[name] = remote.remote(self._environment, function, *arguments)

    def running(self) -> set[str]:
        """The names of the functions that have not returned. If one has failed, this raises."""
        tasks = list(self._running.values())
        done = self._ray.wait(tasks, num_returns=len(tasks), timeout=0)[0] if tasks else []
        for name in [name for name, task in self._running.items() if task in done]:
            try:
                problem = self._ray.get(self._running.pop(name))
            except self._ray.exceptions.RayError as error:
                problem = f"failed with {getattr(error, 'cause', error)!r}."
            if problem:
                raise ClusterError(mask_password(f"{name}: {problem}"))
        return set(self._running)

    def close(self) -> None:
        """End whatever is still running. Ray can abort if a task is cancelled as it returns."""
        if tasks := list(self._running.values()):
            tasks = self._ray.wait(tasks, num_returns=len(tasks), timeout=_SHUTDOWN_WAIT)[1]
        if self._connected:
            self._ray.shutdown()  # A job's tasks end with it.
            return
        for task in tasks:
            self._ray.cancel(task, force=True)


def _has_token() -> bool:
    named = os.environ.keys() & {"RAY_AUTH_TOKEN", "RAY_AUTH_TOKEN_PATH"}
    return bool(named) or os.path.exists(os.path.expanduser("~/.ray/auth_token"))


def _probe(address: str) -> None:
    """Fail at once if nothing listens there, where Ray would try for minutes."""
    if found := re.fullmatch(r"(?:ray://)?\[?([^/]+?)\]?:(\d{1,5})", address):
        socket.create_connection((found[1], int(found[2])), timeout=10).close()
