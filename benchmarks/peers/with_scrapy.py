"""Scrapy, tuned: `with_scrapy.py OUTPUT URL...` writes title, text and links as JSON Lines.

It stays on the hosts of the URLs. BENCHMARK_PROXY names a proxy, and BENCHMARK_PAGES a limit.
"""

import gc
import os
import sys
from urllib.parse import urljoin

import scrapy
from scrapy.crawler import CrawlerProcess

OUTPUT, *SEEDS = sys.argv[1:]
PROXY = os.environ.get("BENCHMARK_PROXY")
MOST = int(os.environ.get("BENCHMARK_PAGES", 10**9))
ORIGINS = tuple("/".join(seed.split("/")[:3]) + "/" for seed in SEEDS)
SKIPPED = tuple(os.environ["BENCHMARK_SKIPPED"].split())
TEXT = "//body//text()[not(parent::script or parent::style)]"


class Spider(scrapy.Spider):
    name = "peer"

    async def start(self):
        self.seen = set(SEEDS)
        for url in SEEDS:
            yield self.request(url)

    def request(self, url):
        return scrapy.Request(url, dont_filter=True, meta={"proxy": PROXY} if PROXY else None)

    def parse(self, response):
        if not isinstance(response, scrapy.http.HtmlResponse):
            return
        root = response.selector.root
        hrefs = {href.partition("#")[0] for href in root.xpath("//a/@href", smart_strings=False)}
        links = [urljoin(response.url, href) for href in hrefs if "[" not in href]
        text = "".join(root.xpath(TEXT, smart_strings=False))
        yield {
            "url": response.url,
            "title": root.findtext(".//title"),
            "text": text,
            "links": links,
        }
        for url in links:
            wanted = url.startswith(ORIGINS) and not url.endswith(SKIPPED)
            if wanted and url not in self.seen and len(self.seen) < MOST:
                self.seen.add(url)
                yield self.request(url)


gc.set_threshold(100_000, 50, 50)
process = CrawlerProcess(
    {
        "ASYNCIO_EVENT_LOOP": "uvloop.Loop",
        "CONCURRENT_ITEMS": 1,
        "CONCURRENT_REQUESTS": 64,
        "CONCURRENT_REQUESTS_PER_DOMAIN": 8,
        "COOKIES_ENABLED": False,
        "DOWNLOAD_DELAY": 0,
        "FEEDS": {OUTPUT: {"format": "jsonlines", "overwrite": True}},
        "LOG_ENABLED": False,
        "LOG_LEVEL": "CRITICAL",
        "METAREFRESH_ENABLED": False,
        "REFERER_ENABLED": False,
        "ROBOTSTXT_OBEY": False,
        "TELNETCONSOLE_ENABLED": False,
    }
)
process.crawl(Spider)
process.start()
