import gzip
import random
import zlib

import brotli
import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from lagotto.extract.compression import decode_content

PAGE = b"<p>" + random.Random(1).randbytes(150_000).hex().encode()
PACKERS = [
    ("gzip", gzip.compress),
    ("X-GZIP", gzip.compress),
    ("deflate", zlib.compress),
    ("deflate", lambda data: zlib.compress(data, wbits=-15)),
    ("deflate", gzip.compress),
    ("gzip", zlib.compress),
    ("br", lambda data: brotli.compress(data, quality=2)),
    ("zstd", zstandard.compress),
]
each_encoding = pytest.mark.parametrize(("name", "pack"), PACKERS)


@each_encoding
@pytest.mark.parametrize("tail", [b"", b"\n<!-- cached -->", b"\0" * 8])
def test_content_is_decoded_and_what_follows_it_ignored(name, pack, tail):
    assert decode_content(pack(PAGE) + tail, name, len(PAGE)) == (PAGE, "")


@each_encoding
def test_a_cut_stream_gives_its_start_and_says_so(name, pack):
    body, problem = decode_content(pack(PAGE)[:-20_000], name, 10**6)
    assert body and PAGE.startswith(body)
    assert "ends early" in problem


@each_encoding
def test_a_bomb_stops_at_the_limit(name, pack):
    body, problem = decode_content(pack(bytes(20_000_000)), name, 1000)
    assert (body, problem) == (bytes(1000), "the content is larger than the limit of 1,000 bytes")


@pytest.mark.parametrize("name", ["gzip", "deflate", "br", "zstd", "identity", "UTF-8", "none"])
def test_a_page_that_only_claims_to_be_compressed_is_read(name):
    page = b"<!doctype html><title>plain</title>"
    assert decode_content(page, name, 1000) == (page, "")


def test_members_frames_and_layers_are_all_undone():
    assert decode_content(gzip.compress(b"a") + gzip.compress(b"b"), "gzip", 9).body == b"ab"
    assert decode_content(zstandard.compress(b"a") * 2, "zstd", 9).body == b"aa"
    assert decode_content(brotli.compress(gzip.compress(b"a")), "gzip, br", 99) == (b"a", "")
    assert "times over" in decode_content(b"a", "gzip," * 50, 99).problem


@given(st.sampled_from(PACKERS), st.binary(), st.integers(0, 99), st.binary(max_size=3))
def test_damage_never_raises_or_passes_the_limit(packer, data, place, junk):
    packed = packer[1](data * 9)
    assert (
        len(decode_content(packed[:place] + junk + packed[place + 1 :], packer[0], 50).body) <= 50
    )
