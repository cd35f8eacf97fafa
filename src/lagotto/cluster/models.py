"""Models on their way through the database: a folder's blob of arrays, compressed."""

import io

import zstandard

from lagotto.core.protocols import Arrays


def compress(blob: bytes) -> bytes:
    return zstandard.compress(blob, 1)


def expand(data: bytes) -> bytes:
    return zstandard.decompress(data)


def unpack_arrays(data: bytes) -> Arrays:
    import numpy as np

    return dict(np.load(io.BytesIO(expand(data)), allow_pickle=False))
