"""The HTTP API, against real crawls in processes of their own."""

import csv
import io
import json
import zipfile

import networkx
import pyarrow.parquet
from prometheus_client.parser import text_string_to_metric_families

import lagotto
from lagotto.workspace.crawls import Workspace
from lagotto.workspace.slots import Slot, TaskRecord
from tests.support.running import background, run, tree_site, wait_for
from tests.web.serving import QUICK, serving


def status(app, name):
    return app.get(f"/crawls/{name}")["status"]


def test_a_crawl_from_the_command_line_shows_up_and_obeys(app, serve):
    site, other = serve(tree_site(5000, wait=0.01)), serve({"/": "<title>Other</title>"})
    with background("crawl", site.url, "--out", app.folder / "cli", "--delay", "0") as process:
        wait_for(lambda: "cli" in [crawl["name"] for crawl in app.get("/crawls")["items"]])
        wait_for(lambda: status(app, "cli")["pages"])
        app.call("POST", "/crawls/cli/pause")
        assert status(app, "cli")["state"] == "paused"
        assert app.send("POST", "/api/crawls/cli/resume", {}).status_code == 409
        app.call("PATCH", "/crawls/cli/settings", {"settings": {"max_pages": 4000}})
        app.call("POST", "/crawls/cli/seeds", {"seeds": [other.url]})
        app.call("POST", "/crawls/cli/blocks", {"site": site.url})
        app.call("POST", "/crawls/cli/unpause")
        assert process.wait(60) == 0
    ended = status(app, "cli")
    assert (ended["ended"], ended["max_pages"], other.paths) == ("exhausted", 4000, ["/"])
    assert app.send("POST", "/api/crawls/cli/pause").status_code == 409


def test_every_problem_is_reported_with_its_field_and_nothing_is_made(app):
    settings = {"seeds": ["no such place"], "max_pages": "many", "target_url": "(", "scope": "far"}
    problems = app.call("POST", "/check", {"name": "birds", "settings": settings})
    assert [problem["field"] for problem in problems] == ["name", *settings]
    assert sorted(path.name for path in app.folder.iterdir()) == ["birds"]


def test_an_error_that_only_the_crawl_can_find_comes_back_with_its_field(app, site):
    settings = {"seeds": [site.url], "like": ["missing.txt"], **QUICK}
    answer = app.send("POST", "/api/crawls", {"name": "new", "settings": settings})
    assert (answer.status_code, answer.json()["field"]) == (422, "like")
    assert not (app.folder / "new").exists()


def test_a_crawl_whose_seed_failed_gives_its_name_to_a_corrected_one(app, site):
    app.send("POST", "/api/crawls", {"name": "new", "settings": {"seeds": [site.url + "typo"]}})
    assert app.settled("new")["status"]["ended"] == "seeds"
    app.start("new", site.url, max_pages=3)
    assert app.settled("new")["status"]["pages"] == 3


def test_a_saved_configuration_is_the_command_lines(app, site):
    settings = {"seeds": [site.url], "out": "made", "max_pages": 2, "deny": ["*wren"], "delay": 0}
    app.call("PUT", "/configs/two pages", {"settings": settings})
    assert (app.get("/configs"), app.get("/configs/two pages")) == (["two pages"], settings)
    assert run("crawl", "--config", app.folder / "two pages.toml").returncode == 0
    assert status(app, "made")["pages"] == 2
    app.call("DELETE", "/configs/two pages")
    assert app.get("/configs") == []


def test_saving_keeps_passwords_out_and_other_files_whole(app):
    (app.folder / "pyproject.toml").write_text('[project]\nname = "mine"')
    for method in ("GET", "PUT", "DELETE"):
        assert not app.send(method, "/api/configs/pyproject", {"settings": {}}).ok
    assert "mine" in (app.folder / "pyproject.toml").read_text()
    proxy = {"settings": {"proxy": "http://me:hunter2@127.0.0.1:1"}}
    answer = app.send("PUT", "/api/configs/mine", proxy)
    assert (answer.status_code, answer.json()["field"]) == (422, "proxy")


def test_lists_are_paged_in_every_order(app):
    for order in ("fetched", "newest", "relevance", "uncertain"):
        whole = app.get("/crawls/birds/pages", order=order)["items"]
        parts = [app.get("/crawls/birds/pages", order=order, limit=4, offset=n) for n in (0, 4, 8)]
        assert [page for part in parts for page in part["items"]] == whole
        assert [part["more"] for part in parts] == [True, True, False]
    doubts = [abs(page["relevance"] - 0.5) for page in whole]
    assert doubts == sorted(doubts)


def test_a_labelled_page_is_no_longer_in_doubt(app, site):
    first = app.get("/crawls/birds/pages", order="uncertain")["items"][0]["url"]
    app.call("POST", "/crawls/birds/labels", {"url": first, "relevant": True})
    assert app.get("/crawls/birds/page", url=first)["label"] is True
    assert first not in str(app.get("/crawls/birds/pages", order="uncertain")["items"][0])
    unknown = {"url": site.url + "nowhere", "relevant": True}
    assert app.send("POST", "/api/crawls/birds/labels", unknown).status_code == 404
    assert app.send("DELETE", "/api/crawls/birds/labels", params={"url": first}).status_code == 204
    assert app.get("/crawls/birds/page", url=first)["label"] is None


def test_new_aims_may_name_only_files_in_the_served_folder(app, tmp_path_factory):
    (outside := tmp_path_factory.mktemp("outside") / "page.txt").write_text("A wren sings.")
    for aim in ("like", "categories"):
        change = {"settings": {aim: str(outside)}}
        assert app.send("PATCH", "/api/crawls/birds/settings", change).status_code == 403
    app.call("PATCH", "/crawls/birds/settings", {"settings": {"match": "all"}})
    assert lagotto.open(app.folder / "birds").settings["match"] == "all"
    app.call("PATCH", "/crawls/birds/settings", {"settings": {"match": None}})


def test_links_and_ranks_are_the_python_apis(app, site):
    ranks = lagotto.open(app.folder / "birds").rank()
    assert [row["url"] for row in app.get("/crawls/birds/rank")["items"]] == [r.url for r in ranks]
    graph = app.get("/crawls/birds/graph")
    assert sorted(graph["edges"]) == [[0, n] for n in range(1, 10)] + [[n, 0] for n in range(1, 10)]
    (dead,) = app.get("/crawls/birds/broken")["items"]
    assert (dead["url"], dead["links"][0]["anchor"]) == (site.url + "dead", "a dead end")


def test_an_export_takes_columns_chunks_and_url_patterns(app, site):
    def rows(**params):
        params |= {"allow": ["*/bread", "*/soup"], "deny": "*/soup", "type": "html"}
        answer = app.send("GET", "/api/crawls/birds/export", params=params)
        return [json.loads(line) for line in answer.content.splitlines()]

    assert rows(columns="url,status") == [{"url": site.url + "bread", "status": 200}]
    chunks = rows(format="chunks", chunk_size=32)
    assert "Knead the flour" in " ".join(chunk["text"] for chunk in chunks)
    assert max(chunk["tokens"] for chunk in chunks) <= 32


def test_every_export_is_a_download_with_the_chosen_pages(app, site):
    def export(format):
        params = {"format": format, "category": "Cooking"}
        answer = app.send("GET", "/api/crawls/birds/export", params=params)
        assert answer.headers["Content-Disposition"].startswith("attachment;")
        return io.BytesIO(answer.content)

    urls = {site.url + name for name in ("bread", "soup", "goose")}
    assert {json.loads(line)["url"] for line in export("jsonl")} == urls
    assert {
        row["url"] for row in csv.DictReader(io.TextIOWrapper(export("csv"), "utf-8-sig"))
    } == urls
    assert set(pyarrow.parquet.read_table(export("parquet"))["url"].to_pylist()) == urls
    assert len(networkx.read_graphml(export("graphml"))) == 3
    assert b"Knead the flour" in export("markdown").read()
    assert sum(name.endswith(".html") for name in zipfile.ZipFile(export("files")).namelist()) == 3
    assert "datapackage.json" in zipfile.ZipFile(export("wacz")).namelist()


def test_a_schedule_refreshes_and_comes_back_after_its_process_was_lost(app, site):
    lost = Slot(app.folder / ".lagotto" / "birds" / "watch")
    lost.path.mkdir(parents=True)
    lost.write(TaskRecord("1", "watch", "running", note="36000/hour"))
    assert [job["state"] for job in app.get("/crawls/birds")["jobs"]] == ["lost"]
    Workspace(app.folder).restore_schedules()
    wait_for(lambda: app.get("/crawls/birds/freshness"))
    app.call("DELETE", "/crawls/birds/schedule")
    Workspace(app.folder).restore_schedules()
    assert [job["state"] for job in app.get("/crawls/birds")["jobs"]] == ["done"]


def test_a_refresh_leaves_the_top_of_the_frontier_on_show(app, site):
    app.start("part", site.url, max_pages=3)
    waiting = app.settled("part")["status"]["next"]
    app.call("POST", "/crawls/part/refresh", {"budget": "2"})
    assert app.settled("part")["status"]["next"] == waiting != []


def test_metrics_hold_each_crawls_totals_and_a_damaged_one_spoils_nothing(app):
    (app.folder / "damaged").mkdir()
    (app.folder / "damaged" / "crawl.sqlite").write_bytes(b"not a database" * 100)
    families = text_string_to_metric_families(app.send("GET", "/metrics").text)
    values = {(s.name, *s.labels.values()): s.value for family in families for s in family.samples}
    assert values["lagotto_pages", "birds"] == 11
    assert values["lagotto_errors", "birds"] == values["lagotto_state", "birds", "ended"] == 1
    problems = {crawl["name"]: bool(crawl["problem"]) for crawl in app.get("/crawls")["items"]}
    assert problems == {"birds": False, "damaged": True}


def test_a_served_folder_may_be_one_crawl(folder, site):
    with serving(folder / "birds") as app:
        hit = app.get("/crawls/birds/search", q="wren")["items"][0]
        assert (hit["title"], hit["section"], hit["section_url"]) == ("Wren", "", hit["url"])
        answer = app.send("POST", "/api/crawls", {"name": "x", "settings": {"seeds": [site.url]}})
        assert "Serve its parent" in answer.json()["detail"]
