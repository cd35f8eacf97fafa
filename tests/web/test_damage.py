"""The app on a folder that is damaged."""

import sqlite3
from contextlib import closing

VIEWS = ("", "/pages", "/page", "/why", "/links", "/versions", "/export", "/broken", "/history")


def statuses(app, url):
    answers = (app.send("GET", f"/api/crawls/birds{view}", params={"url": url}) for view in VIEWS)
    return {answer.status_code for answer in answers}


def test_a_lost_warc_spoils_no_view_and_a_damaged_table_is_explained(app, site):
    (app.folder / "birds" / "warc" / "00000.warc.gz").unlink()
    assert statuses(app, site.url) == {200}
    assert (
        app.send("GET", "/api/crawls/birds/original", params={"url": site.url}).status_code == 409
    )
    with closing(sqlite3.connect(app.folder / "birds" / "crawl.sqlite")) as db, db:
        db.execute("UPDATE fetches SET categories = '[oops'")
    assert "is damaged" in app.send("GET", "/api/crawls/birds/pages").json()["detail"]
    assert app.get("/crawls")["items"]
