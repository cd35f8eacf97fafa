"""How plain values travel between machines: MessagePack, compressed with Zstandard."""

from typing import Any

import msgpack
import zstandard


def pack(value: object) -> bytes:
    return zstandard.compress(msgpack.packb(value), 1)


def unpack(data: bytes) -> Any:
    return msgpack.unpackb(zstandard.decompress(data), strict_map_key=False)
