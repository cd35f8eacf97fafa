"""A site that can be edited between a crawl and its refreshes."""

import hashlib
import time
from datetime import UTC, datetime

import lagotto
from tests.support.server import Reply, page, text


class ChangingSite:
    """A home page that links to /p0, /p1 and so on. Each answers conditional requests."""

    def __init__(self, serve, count, sitemap=False, etags=True):
        self.server, self._etags = serve({"*": self._answer}), etags
        self.pages, self.modified = {}, {}
        self.outage = None
        """A reply that stands in for every page."""
        paths = [f"/p{number}" for number in range(count)]
        self.put("/", page(*paths, title="Home"), time.time() - 9e6)
        for number, path in enumerate(paths):
            words = f"Article {number} is about topic{number}."
            self.put(path, page(title=f"Page {number}", text=words), time.time() - 9e6)
        if sitemap:
            self.server.routes["/robots.txt"] = text(f"Sitemap: {self.url('/sitemap.xml')}")
            self.server.routes["/sitemap.xml"] = self._sitemap

    def url(self, path):
        return self.server.origin + path

    def crawl(self, out, **options):
        crawl = lagotto.crawl(self.url("/"), out, **{"delay": 0, "retries": 0, **options})
        self.server.hits.clear()
        return crawl

    def put(self, path, content, when=None):
        self.pages[path], self.modified[path] = content, when or time.time()

    def edit(self, path, words, *links):
        self.put(path, page(*links, title=f"Page {path[2:]}", text=words))

    def asked(self):
        """The pages asked for since the last call."""
        paths = [path for path in self.server.paths if path != "/sitemap.xml"]
        self.server.hits.clear()
        return paths

    def _answer(self, hit):
        content = self.outage or self.pages.get(hit.path)
        if not (isinstance(content, str) and self._etags):
            return content
        etag = f'"{hashlib.sha256(content.encode()).hexdigest()[:12]}"'
        return Reply(content, 304 if hit.headers["If-None-Match"] == etag else 200, {"ETag": etag})

    def _sitemap(self, hit):
        entries = "".join(
            f"<url><loc>{self.url(path)}</loc>"
            f"<lastmod>{datetime.fromtimestamp(self.modified[path], UTC).date()}</lastmod></url>"
            for path in self.pages
        )
        namespace = "http://www.sitemaps.org/schemas/sitemap/0.9"
        return Reply(f'<urlset xmlns="{namespace}">{entries}</urlset>', type="application/xml")


def found(crawl):
    """The changes so far, as path and kind."""
    return sorted(("/" + c.url.split("/", 3)[3], c.kind) for c in crawl.changes())


def warc_records(folder):
    """The type, path and profile of every record, whose digests are checked on the way."""
    from warcio import ArchiveIterator

    listed = []
    for path in sorted((folder / "warc").iterdir()):
        with path.open("rb") as file:
            for record in ArchiveIterator(file, check_digests="raise"):
                record.content_stream().read()
                url = record.rec_headers["WARC-Target-URI"] or ""
                profile = (record.rec_headers["WARC-Profile"] or "").rpartition("/")[2]
                listed.append((record.rec_type, "/" + "".join(url.split("/", 3)[3:]), profile))
    return listed
