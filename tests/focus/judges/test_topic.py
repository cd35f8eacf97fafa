"""The judge of topics and examples, with the embedding model and by words alone."""

import random

import pytest

from lagotto.core.protocols import Brief
from lagotto.core.records import Document, Verdict
from lagotto.core.settings import Settings
from lagotto.focus.judges import make_judge
from tests.support.articles import ARTICLES
from tests.support.model import model

PAGES = {name: Document("text/html", *article) for name, article in ARTICLES.items()}
STEW = Document(
    "text/html", "Onion stew", "This recipe simmers onions and beef in stock for hours."
)


@pytest.fixture(params=["meaning", "words"])
def embedder(request):
    return model() if request.param == "meaning" else None


def judge_of(embedder, **settings):
    return make_judge(Brief(Settings(**settings), lambda: embedder))


def relevant(judge, pages=PAGES):
    return {name for name, page in pages.items() if judge.judge(name, page).relevant}


def test_a_description_alone_finds_pages_that_never_use_its_words():
    assert relevant(judge_of(model(), topic="astronomy: planets and comets")) == {"mars", "comet"}
    assert "wren" in relevant(judge_of(model(), topic="birds"))


def test_without_a_model_the_topics_words_decide():
    verdict = judge_of(None, topic="onions").judge("soup", PAGES["soup"])
    assert verdict.relevant and "by its words" in verdict.evidence
    assert relevant(judge_of(None, topic="onions")) == {"soup"}
    assert relevant(judge_of(None, topic="birds")) >= {"eagle", "swallow"}


def test_the_best_of_the_bad_pages_is_not_taken_for_the_topic(embedder):
    judge = judge_of(embedder, topic="steam locomotives")
    assert [relevant(judge) for _ in range(10)] == [set()] * 10
    assert judge.evidence() == []


def test_min_relevance_moves_the_decision_and_not_the_score(embedder):
    usual = judge_of(embedder, topic="onions").judge("soup", PAGES["soup"])
    strict = judge_of(embedder, topic="onions", min_relevance=1.0).judge("soup", PAGES["soup"])
    assert (usual.relevant, strict.relevant, strict.relevance) == (True, False, usual.relevance)


def test_an_example_is_enough(embedder):
    judge = judge_of(embedder, like=("stew",))
    judge.teach("stew", STEW, True)
    found = relevant(judge)
    assert "soup" in found and found <= {"soup", "bread", "goose"}


def test_a_label_carries_over_to_similar_pages_and_can_be_taken_back(embedder):
    judge = judge_of(embedder, topic="onions")
    soup, tax = (judge.judge(name, PAGES[name]) for name in ("soup", "tax"))
    judge.teach("stew", STEW, False)
    assert not judge.judge("stew", STEW).relevant
    assert [v.relevant for v in judge.revise([soup.summary, tax.summary])] == [False, False]
    judge.teach("stew", STEW, True)
    assert [v.relevant for v in judge.revise([soup.summary, tax.summary])] == [True, False]


def test_what_was_learned_is_restored_for_its_own_topic_only(embedder):
    judge = judge_of(embedder, topic="birds")
    relevant(judge)
    judge.teach("stew", STEW, True)
    same, other = judge_of(embedder, topic="birds"), judge_of(embedder, topic="comets")
    same.load(judge.state())
    other.load(judge.state(), warm=True)
    assert same.evidence() == judge.evidence() != []
    expected = judge.judge("soup", PAGES["soup"]).relevance
    assert same.judge("soup", PAGES["soup"]).relevance == pytest.approx(expected, abs=0.02)
    assert not other.judge("stew", STEW).relevant


def test_a_page_with_no_text_or_a_foreign_summary_is_not_relevant(embedder):
    judge = judge_of(embedder, topic="birds")
    assert not judge.judge("empty", Document("image/png")).relevant
    assert judge.revise([b"", b"\x01short", b"x" * 100]) == [Verdict()] * 3


def test_the_model_is_spared_the_pages_that_words_can_settle():
    class Counting:
        name, texts = "counting", 0

        def embed(self, texts, max_tokens=128):
            self.texts += len(texts)
            return model().embed(texts, max_tokens)

    judge, rng = judge_of(counting := Counting(), topic="birds"), random.Random(1)
    words = " ".join(ARTICLES[name][1] for name in ("tax", "bread", "mars")).split()
    for number in range(800):
        page = Document("text/html", "Notice", " ".join(rng.sample(words, 8)))
        assert not judge.judge(str(number), page).relevant
    assert counting.texts < 200
    assert {"wren", "eagle", "swallow"} <= relevant(judge)


def test_the_multilingual_model_judges_across_languages():
    texts = {
        "de": ("Zaunkönig", "Der kleine braune Singvogel baut sein Nest in dichten Hecken."),
        "ru": ("Беркут", "Эта хищная птица гнездится на скалах и охотится на зайцев."),
        "ja": ("ツバメ", "ツバメは春に南から渡ってくる鳥で、軒下に巣を作る。"),
        "steuer": ("Steuererklärung", "Das Formular ist bis Januar beim Finanzamt abzugeben."),
        "pain": ("Pain au levain", "Pétrissez la farine avec l'eau, puis faites cuire au four."),
    }
    pages = {name: Document("text/html", *text) for name, text in texts.items()}
    assert relevant(judge_of(model("multilingual"), topic="Vögel"), pages) == {"de", "ru", "ja"}


def test_a_hunt_and_a_topic_are_both_wanted_also_after_a_label():
    judge = judge_of(None, topic="onions", target_text=r"\d\d years")
    assert relevant(judge) == {"soup", "comet"}
    summaries = [judge.judge(name, PAGES[name]).summary for name in ("comet", "soup")]
    judge.teach("stew", STEW, False)
    comet, soup = judge.revise(summaries)
    assert (comet.relevant, comet.evidence) == (True, "its text holds '76 years'")
    assert not soup.relevant
