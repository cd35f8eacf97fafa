"""The time that the web app's lists take on a crawl of 500,000 pages.

    python -m benchmarks.web [--folder DIR]

It crawls 10,000 pages of the haystack, and copies their rows under other host names. Each list is
timed twice in CPU seconds, and set beside one pass of SQLite over the pages' rows.
A folder that is named is kept for the next run.
"""

import argparse
import json
import re
import sqlite3
import struct
import tempfile
import time
from contextlib import closing
from pathlib import Path

import requests

import lagotto
from lagotto.core.urls import host_id, url_id
from lagotto.store.links import unpack_targets
from lagotto.store.schema import Fetch
from tests.support.webs import serve_web
from tests.web.serving import serving

START, CRAWLED, PAGES = "http://start.example/", 10_000, 500_000


def crawl_some(folder):
    """The haystack's words are made up, so the categories take theirs from its start page."""
    with serve_web("haystack") as proxy:
        start = requests.get(START, proxies={"http": proxy}, timeout=60).text
        words, tree = re.search("<p>(.*)</p>", start)[1].split(), folder.parent / "tree.toml"
        keywords = {"A/One": words[:20], "A/Two": words[20:40], "B": words[40:43]}
        tree.write_text(
            "".join(f"[[category]]\npath = {p!r}\nkeywords = {k}\n" for p, k in keywords.items())
        )
        options = {"scope": "web", "model": "none", "strategy": "bfs", "delay": 0}
        lagotto.crawl(START, folder, categories=tree, proxy=proxy, max_pages=CRAWLED, **options)


def copy_rows(db, urls, last, copy):
    """Add the pages up to `last` again, with the links among them."""
    ids = {old: url_id(url.replace("://", f"://c{copy}.")) for old, url in urls.items()}
    db.create_function("moved", 1, lambda old: ids.get(old, old))
    db.create_function("host_id", 1, lambda name: host_id(f"c{copy}.{name}"))
    db.create_function(
        "all_moved",
        1,
        lambda old: struct.pack(
            f"<{len(old) // 8}q", *(ids.get(n, n) for n in unpack_targets(old))
        ),
    )
    shift = copy * last
    db.executescript(f"""BEGIN;
        INSERT INTO hosts (id, name, pages, finds, errors)
        SELECT host_id(name), 'c{copy}.' || name, pages, finds, errors FROM first_hosts;
        INSERT OR IGNORE INTO urls (id, url, host, state, depth, parent, fetch)
        SELECT moved(urls.id), replace(url, '://', '://c{copy}.'), host_id(name), state, depth,
            moved(parent), fetch + {shift}
        FROM fetches CROSS JOIN urls ON urls.id = url_id JOIN hosts ON hosts.id = host
        WHERE seq <= {last};
        INSERT INTO fetches ({", ".join(Fetch._fields)})
        SELECT seq + {shift}, moved(url_id), {", ".join(Fetch._fields[2:])}
        FROM fetches WHERE seq <= {last};
        INSERT INTO links SELECT fetch + {shift}, all_moved(targets), detail
        FROM links WHERE fetch <= {last};
        COMMIT""")


def multiply(folder):
    with closing(sqlite3.connect(folder / "crawl.sqlite", isolation_level=None)) as db:
        urls = dict(db.execute("SELECT url_id, url FROM pages"))
        db.execute("CREATE TEMP TABLE first_hosts AS SELECT * FROM hosts WHERE pages")
        copies = -(-PAGES // len(urls))
        for copy in range(1, copies):
            copy_rows(db, urls, len(urls), copy)
        tally = json.loads(db.execute("SELECT value FROM meta WHERE key = 'tally'").fetchone()[0])
        tally |= {name: tally[name] * copies for name in ("pages", "finds", "errors")}
        db.execute("UPDATE meta SET value = ? WHERE key = 'tally'", (json.dumps(tally),))


def lists(url, word):
    yield from ("", "/history", "/hosts?order=finds", "/categories", "/changes", "/broken")
    for order in ("fetched", "newest", "relevance", "uncertain"):
        yield f"/pages?order={order}"
    for query in ("relevant=true", "relevant=false&status=2xx", "failed=true", "offset=10000"):
        yield f"/pages?order=relevance&{query}"
    yield from ("/pages?offset=499000", "/pages?order=relevance&site=start.example")
    yield from ("/categorized?category=B", "/count?category=B", "/graph?order=relevance")
    yield from ("/rank", "/rank?offset=499000", "/rank?relevance=true", "/rank/hosts")
    yield from (f"/page?url={url}", f"/why?url={url}", f"/links?direction=in&url={url}")
    yield from (f"/search?q={word}", f"/search?q={word}&sort=rank&category=B")


def seconds(work, *arguments):
    began = time.process_time()
    work(*arguments)
    return time.process_time() - began


def report(folder):
    with lagotto.open(folder) as crawl:
        page = next(crawl.pages(offset=5000, limit=1))
    with closing(sqlite3.connect(folder / "crawl.sqlite")) as db:
        scan = seconds(db.execute, "SELECT sum(size + depth) FROM pages")
    print(f"{scan:8.3f} s for one pass over the pages\n   first    again   passes")
    with serving(folder.parent) as app:
        for path in lists(page.url, page.title.split()[0]):
            first, again = (seconds(app.get, f"/crawls/{folder.name}{path}") for _ in range(2))
            print(f"{first:8.3f} {again:8.3f} {again / scan:8.2f}  {path or '/'}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, metavar="DIR")
    with tempfile.TemporaryDirectory() as scratch:
        folder = (parser.parse_args().folder or Path(scratch)).resolve() / "haystack"
        if not folder.exists():
            folder.parent.mkdir(parents=True, exist_ok=True)
            crawl_some(folder)
            multiply(folder)
        report(folder)


if __name__ == "__main__":
    main()
