import io

import numpy as np

from lagotto.core.protocols import Brief, Judge
from lagotto.core.records import Document, Verdict
from lagotto.core.settings import Settings
from lagotto.focus.judges.categories import CategoryJudge, sorting_in
from tests.support.articles import ARTICLES, KEYWORD_TREE

PAGES = {name: Document("text/html", *article) for name, article in ARTICLES.items()}


class TitleJudge(Judge):
    """Wants the pages whose titles it was taught."""

    def __init__(self):
        self.wanted = set()

    def judge(self, url, document):
        return self.revise([f"\n{document.title}".encode()])[0]

    def teach(self, url, document, wanted, category=""):
        self.wanted.add(f"\n{document.title}".encode())

    def revise(self, summaries):
        return [Verdict(float(s in self.wanted), s in self.wanted, summary=s) for s in summaries]


def judge_of(inner=None, tree=KEYWORD_TREE):
    return CategoryJudge(Brief(Settings(), lambda: None, tree), inner)


def test_a_page_is_as_relevant_as_its_best_category():
    judge = judge_of()
    goose, tax = (judge.judge(name, PAGES[name]) for name in ("goose", "tax"))
    places = sorting_in(goose.summary).categories
    assert goose.relevant and set(goose.categories) == {"Cooking", "Nature/Birds"}
    assert goose.categories == tuple(place.path for place in places)
    assert goose.relevance == places[0].score >= places[1].score
    assert (tax.relevant, tax.categories) == (False, ())


def test_an_example_is_in_its_category_until_that_is_taken_back():
    judge = judge_of()
    judge.teach("tax", PAGES["tax"], True, "Cooking")
    assert judge.judge("tax", PAGES["tax"]).categories == ("Cooking",)
    judge.teach("tax", PAGES["tax"], False, "Cooking")
    assert judge.judge("tax", PAGES["tax"]).categories == ()


def test_the_inner_judge_can_change_its_mind_and_categories_stay():
    judge = judge_of(TitleJudge())
    before = [judge.judge(name, PAGES[name]) for name in ("tax", "eagle")]
    judge.teach("tax", PAGES["tax"], True)
    tax, eagle = judge.revise([verdict.summary for verdict in before])
    assert (before[0].relevant, tax.relevant, tax.categories) == (False, True, ())
    assert eagle == before[1]


def test_what_was_learned_survives_storing_but_not_a_new_tree():
    judge, file = judge_of(), io.BytesIO()
    judge.teach("tax", PAGES["tax"], True, "Cooking")
    for name, page in PAGES.items():
        judge.judge(name, page)
    np.savez(file, allow_pickle=False, **judge.state())
    stored = dict(np.load(io.BytesIO(file.getvalue())))
    resumed, other = judge_of(), judge_of(tree='[[category]]\npath = "Tax"')
    resumed.load(stored)
    other.load(stored)
    heron = Document("text/html", "Heron", "A grey bird that hunts fish on the moor.")
    assert resumed.judge("heron", heron) == judge.judge("heron", heron)
    assert resumed.judge("heron", heron) != judge_of().judge("heron", heron)
    assert resumed.judge("tax-2", PAGES["tax"]).categories == ("Cooking",)
    assert other.judge("tax", PAGES["tax"]).categories == ("Tax",)
