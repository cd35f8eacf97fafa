import lagotto
from tests.support.documents import pdf
from tests.support.server import Reply, page
from tests.web.serving import QUICK, serving


def test_an_original_is_named_as_its_server_names_it_or_by_its_type(serve, tmp_path):
    named = {"Content-Disposition": "attachment; filename*=UTF-8''r%C3%A4te.pdf"}
    routes = {
        "/get.php?id=1": Reply(pdf("One"), type="application/octet-stream", headers=named),
        "/get.php?id=2": Reply(pdf("Two"), type="application/pdf"),
    }
    site = serve({"/": page(*routes), **routes})
    lagotto.crawl(site.url, tmp_path / "files", **QUICK).close()
    with serving(tmp_path) as app:
        answers = [
            app.send(
                "GET", "/api/crawls/files/original", params={"url": site.url.rstrip("/") + path}
            )
            for path in routes
        ]
    names = [answer.headers["Content-Disposition"].rpartition("'")[2] for answer in answers]
    assert names == ["r%C3%A4te.pdf", "get.php.pdf"]
