"""What holds for every built-in strategy: it explains itself, and its learning lasts."""

import pytest

import lagotto
from lagotto.core.protocols import Brief
from lagotto.core.records import Candidate
from lagotto.core.settings import Settings
from lagotto.demo.site import build_site
from lagotto.focus.judges import make_judge
from lagotto.focus.strategies import STRATEGIES, make_strategy
from lagotto.focus.strategies.parts import table
from lagotto.store.folder import Folder
from tests.support.server import Reply, page

CLASSICS = [name for name in STRATEGIES if name != "learn"]
LEARNERS = ["anchor", "shark", "page-bayes", "url-bayes", "context-graph", "q-learning"]
HUNT = {"target_text": "wild fungi", "delay": 0}


def fresh(name):
    brief = Brief(Settings(target_text="x"), lambda: None)
    return make_strategy(name, brief, make_judge(brief))


@pytest.mark.parametrize("name", CLASSICS)
def test_a_resumed_crawl_explains_its_queue_and_reaches_every_page(name, serve, out):
    site = serve({"/": page("/a", "/b", "/c"), "/a": page("/d", "/e"), "*": page("/", "/f")})
    crawl = lagotto.crawl(site.url, out, strategy=name, max_pages=2, **HUNT)
    queued = next(path for path in ("/a", "/b", "/c") if path not in site.paths)
    assert crawl.why(site.origin + queued).reasons
    lagotto.resume(out, max_pages=None)
    assert sorted(site.paths) == ["/", "/a", "/b", "/c", "/d", "/e", "/f"]


@pytest.mark.parametrize("name", CLASSICS)
@pytest.mark.parametrize("note", [b"", b"\x01", bytes(range(200, 250))])
def test_a_link_with_no_note_or_a_foreign_one_can_be_scored(name, note):
    candidate, strategy = Candidate(1, "http://a.example/", "a.example", features=note), fresh(name)
    assert abs(strategy.score([candidate])[0]) < 10
    assert all(isinstance(reason, str) for reason in strategy.explain(candidate))


@pytest.mark.parametrize("name", LEARNERS)
def test_what_was_learned_is_stored_and_told_in_words(name, serve, out):
    lagotto.crawl(serve(build_site()).url, out, strategy=name, **HUNT)
    stored, restored = Folder(out), fresh(name)
    restored.load(stored.arrays(f"strategy/{name}"))
    assert restored.evidence() == stored.meta.learned
    assert "notebook" in " ".join(restored.evidence()) or "fung" in " ".join(restored.evidence())


def test_pagerank_keeps_its_graph_across_a_resume(serve, out):
    site = serve({"/": page("/a", "/b"), "/a": page("/weak", "/x", "/y", "/b"), "*": page("/z")})
    lagotto.crawl(site.url, out, strategy="pagerank", max_pages=3, delay=0)
    lagotto.resume(out, max_pages=4)
    assert site.paths == ["/", "/a", "/b", "/z"]


@pytest.mark.parametrize("name", ["parent", "fish", "shark", "page-bayes", "context-graph"])
def test_in_a_file_hunt_a_page_that_links_to_a_file_counts_as_a_find(name, serve, out):
    site = serve(
        {
            "/": page("/rich", "/poor", "/poorer"),
            "/rich": page("/1.mp3", "/next"),
            "/1.mp3": Reply(b"\0", type="audio/mpeg"),
            "*": page(),
        }
    )
    lagotto.crawl(site.url, out, strategy=name, target_type="mp3", delay=0)
    assert site.paths[:4] == ["/", "/rich", "/1.mp3", "/next"]


def test_a_full_term_table_forgets_its_weakest_terms(monkeypatch):
    monkeypatch.setattr(table, "MAX_TERMS", 4)
    terms = table.TermTable(strong=5.0, against=-4.0, some=2.0, faint=0.1)
    terms.add(["new"], 1)
    assert terms == {"strong": 5, "against": -4, "some": 2}
