"""Random kills across crawl, refresh, import and prune: is anything lost or doubled? Linux only.

Each command is forked from this process, and gets SIGKILL once it has used a random share of the
CPU time that a whole run takes. It is then run again, until it finishes.
"""

import argparse
import gc
import logging
import mmap
import os
import random
import signal
import sqlite3
import sys
import tempfile
import time
import traceback
from collections import Counter
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from warcio.archiveiterator import ArchiveIterator

import lagotto
from lagotto.engine import checkpoints
from lagotto.store import warc

PAGES = 8
"""On each of two sites. Every second page changes between the crawl and the refresh."""
MOST_KILLS = 8
"""Of one command in one folder."""
EDITION = mmap.mmap(-1, 1)


def body(url, edition):
    number = int(url.rpartition("/")[2])
    words = random.Random(f"{url} {edition * (number % 2)}").choices("abcdefgh  ", k=300)
    links = "".join(f"<a href={n}>on</a>" for n in (2 * number + 1, 2 * number + 2) if n < PAGES)
    return f"<title>Page {number}</title><p>{''.join(words)}</p>{links}".encode()


class Handler(BaseHTTPRequestHandler):
    protocol_version, wbufsize = "HTTP/1.1", -1

    def do_GET(self):
        url = f"http://{self.headers['Host']}{self.path}"
        data = b"" if self.path == "/robots.txt" else body(url, EDITION[0])
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)

    def log_message(self, *arguments):
        pass


def fork(work):
    if pid := os.fork():
        return pid
    try:
        work()
    except BaseException:
        traceback.print_exc()
        os._exit(1)
    os._exit(0)


def serve():
    """A site in a process of its own, since a process with threads cannot safely fork."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *arguments: None
        return f"http://127.0.0.1:{server.server_port}", fork(server.serve_forever)


def run(work, allowance):
    """Whether it was killed, and the CPU time that it took."""
    pid = fork(work)
    clock = ~pid << 3 | 2  # Linux's id for the CPU clock of a process.
    while not (ended := os.wait4(pid, os.WNOHANG))[0]:
        if time.clock_gettime(clock) > allowance:
            os.kill(pid, signal.SIGKILL)
        time.sleep(0.001)
    status = os.waitstatus_to_exitcode(ended[1])
    assert status in (0, -signal.SIGKILL), "the command failed"
    return bool(status), ended[2].ru_utime + ended[2].ru_stime


def check(folder, editions):
    """The folder must hold these editions of each URL, once each, and nothing else."""
    wanted = Counter({(url, body(url, e)) for url, some in editions.items() for e in some})
    with closing(sqlite3.connect(folder / "crawl.sqlite")) as db:
        assert db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
        rows = db.execute("SELECT url FROM fetches LEFT JOIN urls ON id = url_id")
        assert Counter(url for (url,) in rows) == Counter(url for url, _ in wanted), "rows"
        size = db.execute("SELECT sum(length) FROM warcs").fetchone()[0]
        waiting = db.execute("SELECT count(*) FROM urls WHERE state < 2").fetchone()[0]
        changes = db.execute("SELECT count(*) FROM revisits WHERE outcome = 1 GROUP BY url_id")
        assert set(changes) <= {(1,)}, "changes"
    files, archived = list((folder / "warc").iterdir()), Counter()
    for path in files:
        with path.open("rb") as file:
            archived.update(
                (record.rec_headers["WARC-Target-URI"], record.raw_stream.read())
                for record in ArchiveIterator(file)
                if record.rec_type == "response"
                and not record.rec_headers["WARC-Target-URI"].endswith("/robots.txt")
            )
    assert archived == wanted, "WARC records"
    assert sum(path.stat().st_size for path in files) == size, "WARC bytes"
    assert not (folder / "set-aside").exists(), "bytes set aside"
    with lagotto.open(folder) as crawl:
        latest = {url: body(url, some[-1]) for url, some in editions.items()}
        assert {page.url: page.content for page in crawl.pages()} == latest, "pages"
        status, by_host = crawl.status(), sum(host.pages for host in crawl.hosts())
    totals = status.pages, by_host, status.errors, status.duplicates, status.queued, waiting
    assert totals == (len(editions), len(editions), 0, 0, 0, 0), "totals"


def scenario(home, origins, drive):
    """`drive` is given each command's name and work, and must see it through."""
    out, copy = home / "crawl", home / "imported"
    urls = [f"{origin}/{number}" for origin in origins for number in range(PAGES)]
    unwanted = origins[1].removeprefix("http://")

    def crawl():
        if (out / "crawl.sqlite").exists():
            lagotto.resume(out).close()
        else:
            lagotto.crawl([f"{origin}/0" for origin in origins], out, delay=0).close()

    def refresh():
        with lagotto.open(out) as folder:
            folder.refresh("100%")

    def import_():
        if (copy / "crawl.sqlite").exists():
            with lagotto.open(copy) as folder:
                if folder.status().ended == "imported":
                    return
        lagotto.import_warc(out / "warc", copy).close()

    def prune():
        with lagotto.open(out) as folder:
            try:
                folder.prune(keep=1, site=unwanted)
            except lagotto.UsageError:  # The site is gone: the kill came after the last commit.
                folder.prune(keep=1)

    EDITION[0] = 0
    drive("crawl", crawl)
    check(out, {url: [0] for url in urls})
    EDITION[0] = 1
    drive("refresh", refresh)
    check(out, {url: [0, 1] for url in urls})
    drive("import", import_)
    check(copy, {url: [0, 1] for url in urls})
    drive("prune", prune)
    check(out, {url: [1] for url in urls[:PAGES]})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    logging.basicConfig(level=logging.WARNING)
    checkpoints.INTERVAL, warc.FILE_SIZE = 0.003, 5000
    rng, kills, costs, faults = random.Random(arguments.seed), Counter(), {}, Counter()

    def measure(name, work):
        costs[name] = run(work, float("inf"))[1]

    def kill(name, work):
        for _ in range(min(MOST_KILLS, arguments.kills - kills.total())):
            if not run(work, rng.uniform(0, costs[name]))[0]:
                return
            kills[name] += 1
        run(work, float("inf"))

    def attempt(drive):
        with tempfile.TemporaryDirectory() as home:
            scenario(Path(home), origins, drive)

    origins, servers = zip(serve(), serve(), strict=True)
    try:
        attempt(lambda name, work: work())  # This imports all that the commands need.
        gc.collect()
        gc.freeze()
        attempt(measure)
        folders = 0
        while kills.total() < arguments.kills:
            folders += 1
            try:
                attempt(kill)
            except AssertionError as error:
                faults[str(error)] += 1
                traceback.print_exc()
                if faults.total() > 5:
                    break
            print(kills.total(), end="\r", file=sys.stderr)
    finally:
        for pid in servers:
            os.kill(pid, signal.SIGKILL)
            os.waitpid(pid, 0)
    print(f"{kills.total():,} kills in {folders} crawls: {dict(kills)}")
    print(f"Faults: {dict(faults) or 'none'}. CPU: {sum(os.times()[:4]):.0f} s")
    sys.exit(bool(faults))


if __name__ == "__main__":
    main()
