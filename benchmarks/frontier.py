"""The memory and disk that a frontier of 10 million URLs on 200,000 hosts takes.

    python -m benchmarks.frontier [--urls N] [--strategy bfs|learn]

Made-up pages are shown to the real engine, which queues their links. Nothing is fetched.
"""

import argparse
import random
import resource
import tempfile
import time
from pathlib import Path

from lagotto.core.records import Candidate, Document, Link, Verdict, Visit
from lagotto.core.settings import Settings
from lagotto.core.urls import host_of, url_id
from lagotto.engine.assembly import offline
from lagotto.store import writer

URLS_PER_HOST, LINKS_PER_PAGE, PAGES_PER_COMMIT = 50, 10, 2000
SECTIONS = ("news", "products", "articles", "archive", "people", "events")


def pages(urls):
    """Each host has several pages, far apart in time, with links to its own URLs."""
    chance = random.Random(0)
    for visit in range(URLS_PER_HOST // LINKS_PER_PAGE):
        for host in range(urls // URLS_PER_HOST):
            folder = f"https://www.site{host}.example/{chance.choice(SECTIONS)}/"
            names = [f"story-{visit}{n}{chance.getrandbits(24):x}" for n in range(LINKS_PER_PAGE)]
            yield f"{folder}{visit}", [Link(f"{folder}{name}.html", "A story") for name in names]


def fill(engine, urls):
    for number, (url, links) in enumerate(pages(urls)):
        page = Candidate(url_id(url), url, host_of(url))
        visit = Visit(page, page.id, url, 200, Document("text/html", links=links), Verdict())
        engine.discovery.follow(visit, links, [url_id(link.url) for link in links])
        if number % PAGES_PER_COMMIT == 0:
            engine.checkpoints.commit()
    engine.checkpoints.commit(models=True)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("--urls", type=int, default=10_000_000)
    parser.add_argument("--strategy", choices=("bfs", "learn"), default="bfs")
    arguments = parser.parse_args()
    wish = {"target_type": "mp3"} if arguments.strategy == "learn" else {}
    settings = Settings().updated({"scope": "web", **wish})
    with tempfile.TemporaryDirectory() as folder:
        writer.create(folder, {"settings": settings.stored(), "seeds": []})
        with writer.Writer(folder) as store, offline(store) as engine:
            fill(engine, arguments.urls)
            queued, hosts = store.totals.queued, len(engine.hosts.by_name)
        disk = sum(file.stat().st_size for file in Path(folder).iterdir() if file.is_file())
        memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        print(f"{queued:,} URLs on {hosts:,} hosts, in {time.process_time():.0f} s of CPU")
        print(f"Peak memory: {memory:.0f} MB. Disk: {disk / queued:.0f} bytes a URL.")


if __name__ == "__main__":
    main()
