"""Undoing Content-Encoding, with a cap on the result and a check that the stream ended."""

import zlib
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple

from isal import isal_zlib

GZIP_MAGIC = b"\x1f\x8b"
MAX_LAYERS = 4
MAX_MEMBERS = 10_000
_STEP = 16_384


class Decoded(NamedTuple):
    body: bytes
    problem: str = ""
    """Why `body` is only the start of the content, if it is."""


class _CutError(Exception):
    """The input ended before the stream did."""


def decode_content(body: bytes, content_encoding: str, limit: int) -> Decoded:
    """At most `limit` bytes of content. It never raises: a broken stream gives what it held."""
    problem = ""
    # Servers also put charsets and words such as "none" here, and browsers pass over them.
    names = [name for n in content_encoding.lower().split(",") if (name := n.strip()) in _DECODERS]
    if len(names) > MAX_LAYERS:
        return Decoded(b"", f"compressed more than {MAX_LAYERS} times over")
    for name in reversed(names):
        body, fault = _undo(name, body, limit)
        problem = problem or fault
    if len(body) > limit:
        return Decoded(body[:limit], _too_large(limit))
    return Decoded(body, problem)


def _too_large(limit: int) -> str:
    return f"the content is larger than the limit of {limit:,} bytes"


def _undo(name: str, body: bytes, limit: int) -> Decoded:
    if not body:
        return Decoded(body)
    pieces, size, problem = [], 0, ""
    try:
        for piece in _DECODERS[name](body, limit + 1):
            pieces.append(piece[: limit - size])
            if (size := size + len(piece)) > limit:
                problem = _too_large(limit)
                break
    except _CutError:
        problem = f"the {name} stream ends early"
    except Exception:  # Each library has an error class of its own.
        problem = f"the {name} stream is damaged"
    if problem and not size and _is_plain(body):
        return Decoded(body)
    return Decoded(b"".join(pieces), problem)


def _is_plain(body: bytes) -> bool:
    """Whether a body that is said to be compressed is text after all."""
    return len(body) > 8 and min(body[:256].translate(None, b"\t\r\n"), default=32) >= 32


def _inflate(body: bytes, most: int) -> Iterator[bytes]:
    """gzip, zlib and bare deflate, told apart by their bytes since servers mix up the names."""
    if body.startswith(GZIP_MAGIC):
        start = partial(isal_zlib.decompressobj, 16 + zlib.MAX_WBITS)
        return _members(body, GZIP_MAGIC, start, _STEP, most)
    wrapped = body[0] & 0x0F == 8 and int.from_bytes(body[:2]) % 31 == 0
    return _deflate(body, most, zlib.MAX_WBITS if wrapped else -zlib.MAX_WBITS)


def _deflate(body: bytes, most: int, window: int) -> Iterator[bytes]:
    stream = zlib.decompressobj(window)
    content = stream.decompress(body, most)
    if stream.eof or not _is_plain(body):
        yield content
    if not stream.eof:
        raise _CutError


def _members(
    body: bytes, magic: bytes, start: Callable[[], Any], step: int, *most: int
) -> Iterator[bytes]:
    """Every gzip member or zstd frame, `step` bytes at a time. What else follows is ignored."""
    position = 0
    for _ in range(MAX_MEMBERS):
        stream = start()
        while not stream.eof:
            if not (chunk := body[position : position + step]):
                raise _CutError
            position += len(chunk)
            yield stream.decompress(chunk, *most)
        position -= len(stream.unused_data)
        if not body.startswith(magic, position):
            return
    raise _CutError


def _unbrotli(body: bytes, most: int) -> Iterator[bytes]:
    import brotli

    def pieces(chunks: Iterable[bytes]) -> Iterator[bytes]:
        stream = brotli.Decompressor()
        for chunk in chunks:
            yield stream.process(chunk, output_buffer_limit=1 << 20)
            while not stream.is_finished() and (
                piece := stream.process(b"", output_buffer_limit=1 << 20)
            ):
                yield piece
            if stream.is_finished():
                return
        raise _CutError

    given = 0
    try:
        for piece in pieces([body]):
            given += len(piece)
            yield piece
    except brotli.error:
        # The library fails a whole call over bytes after the stream's end. Find the end bytewise.
        tail = max(0, len(body) - _STEP)
        for piece in pieces([body[:tail], *(body[at : at + 1] for at in range(tail, len(body)))]):
            yield piece[given:]
            given = max(0, given - len(piece))


def _unzstd(body: bytes, most: int) -> Iterator[bytes]:
    import zstandard

    # The library cannot cap its output, but 256 bytes of input give at most 8 MiB.
    decompressor = zstandard.ZstdDecompressor(max_window_size=1 << 27)
    return _members(body, zstandard.FRAME_HEADER, decompressor.decompressobj, 256)


_DECODERS: dict[str, Callable[[bytes, int], Iterator[bytes]]] = {
    "gzip": _inflate,
    "x-gzip": _inflate,
    "deflate": _inflate,
    "br": _unbrotli,
    "zstd": _unzstd,
}
