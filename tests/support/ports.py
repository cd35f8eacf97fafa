"""Ports for servers that must be told one, and ports at which nothing listens."""

import socket
import sys

_reserved = []


def free_port(address="127.0.0.1"):
    """A port that refuses connections, and that the system gives to no other test.

    Its socket stays bound and never listens. Linux lets a server with SO_REUSEADDR bind beside
    it, also after a restart. Other systems do not, so there the port is only free for now.
    """
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind((address, 0))
    port = holder.getsockname()[1]
    if sys.platform == "linux":
        _reserved.append(holder)
    else:
        holder.close()
    return port
