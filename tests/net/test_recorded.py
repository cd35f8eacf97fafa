import time

from lagotto.core.records import Request, Response
from lagotto.net.recorded import Recording, Replay

URL = "http://a.example/"


def record(url, message, kind="response"):
    head = f"WARC/1.0\r\nWARC-Type: {kind}\r\nWARC-Target-URI: {url}\r\n"
    head += f"Content-Type: application/http\r\nContent-Length: {len(message)}\r\n\r\n"
    return f"{head}{message}\r\n\r\n"


def recording(tmp_path, *records):
    (tmp_path / "a.warc").write_bytes("".join(records).encode())
    return Recording([tmp_path / "a.warc"], tmp_path)


def test_a_chunked_body_in_the_style_of_wget_is_joined(tmp_path):
    message = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nab\r\n1\r\nc\r\n0\r\n\r\n"
    response = recording(tmp_path, record(f"<{URL}>", message)).answer(Request(URL))
    assert (response.status, response.headers, response.body) == (200, [], b"abc")


def test_the_last_good_response_is_the_one_replayed(tmp_path):
    messages = ["200 OK\r\n\r\nold", "200 OK\r\n\r\nnew", "503 Busy\r\n\r\n", "304 Same\r\n\r\n"]
    web = recording(tmp_path, *(record(URL, f"HTTP/1.1 {message}") for message in messages))
    assert web.answer(Request(URL)).body == b"new"


def test_an_unrecorded_page_is_refused_but_an_unrecorded_robots_txt_allows_all(tmp_path):
    web = recording(tmp_path, record(URL, "GET / HTTP/1.1\r\n\r\n", "request"))
    assert web.answer(Request(URL)).refused
    assert web.answer(Request(URL + "robots.txt")).status == 404


def test_waiting_moves_the_clock_without_sleeping(monkeypatch):
    monkeypatch.setattr(time, "sleep", None)
    replay = Replay(lambda request: Response(request, 200, body=b"four"))
    assert replay.poll(3600) == [] and replay.now() == 3600
    replay.start(Request(URL))
    assert [response.size for response in replay.poll(3600)] == [4] and replay.now() < 3601
