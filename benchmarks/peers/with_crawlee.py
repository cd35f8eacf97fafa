"""Crawlee, tuned: `with_crawlee.py OUTPUT URL...` writes title, text and links as JSON Lines.

It stays on the hosts of the URLs, and keeps its queue in memory.
"""

import gc
import json
import logging
import os
import sys
from urllib.parse import urljoin

import uvloop
from crawlee import ConcurrencySettings
from crawlee.crawlers import ParselCrawler
from crawlee.storage_clients import MemoryStorageClient

OUTPUT, *SEEDS = sys.argv[1:]
ORIGINS = tuple("/".join(seed.split("/")[:3]) + "/" for seed in SEEDS)
SKIPPED = tuple(os.environ["BENCHMARK_SKIPPED"].split())
TEXT = "//body//text()[not(parent::script or parent::style)]"


async def crawl(output):
    seen = set(SEEDS)
    crawler = ParselCrawler(
        storage_client=MemoryStorageClient(),
        concurrency_settings=ConcurrencySettings(40, 64, desired_concurrency=64),
        configure_logging=False,
        max_request_retries=0,
        use_session_pool=False,
    )

    @crawler.router.default_handler
    async def read(context):
        if "html" not in context.http_response.headers.get("content-type", ""):
            return
        url, root = context.request.loaded_url, context.selector.root
        hrefs = {href.partition("#")[0] for href in root.xpath("//a/@href", smart_strings=False)}
        links = [urljoin(url, href) for href in hrefs if "[" not in href]
        text = "".join(root.xpath(TEXT, smart_strings=False))
        row = {"url": url, "title": root.findtext(".//title"), "text": text, "links": links}
        print(json.dumps(row), file=output)
        new = {u for u in links if u.startswith(ORIGINS) and not u.endswith(SKIPPED)} - seen
        seen.update(new)
        if new:
            await context.add_requests(list(new))

    await crawler.run(SEEDS)


gc.set_threshold(100_000, 50, 50)
logging.disable(logging.CRITICAL)
with open(OUTPUT, "w", encoding="utf-8") as file:
    uvloop.run(crawl(file))
