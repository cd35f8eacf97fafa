import numpy as np
import pytest

from lagotto.core.records import Document
from lagotto.text.taxonomy.classifier import Classifier
from lagotto.text.taxonomy.feedback import Profiles
from lagotto.text.taxonomy.tree import parse_tree
from lagotto.text.vectors import unit
from tests.support.articles import ARTICLES, KEYWORD_TREE
from tests.support.model import model


def bare(*paths):
    return "".join(f'[[category]]\npath = "{path}"\n' for path in paths)


def sort(tree, articles=ARTICLES, embedder=None, examples=()):
    classifier = Classifier(parse_tree(tree, "tree"), embedder)
    for path, title, text in examples:
        classifier.teach(classifier.read(title, Document(title=title, text=text)), path)
    pages = [
        classifier.read(name, Document(title=title, text=text))
        for name, (title, text) in articles.items()
    ]
    classifier.learn(pages)
    return {name: s.categories for name, s in zip(articles, classifier.sort(pages), strict=True)}


def paths(*arguments, **options):
    sorted_pages = sort(*arguments, **options).items()
    return {name: {place.path for place in places} for name, places in sorted_pages}


def test_keywords_give_a_page_several_categories_or_none_without_a_model():
    assert paths(KEYWORD_TREE) == {
        **{name: {"Nature/Birds"} for name in ("wren", "eagle", "swallow")},
        **{name: {"Cooking"} for name in ("bread", "soup")},
        **{name: {"Nature/Space"} for name in ("mars", "comet")},
        "goose": {"Nature/Birds", "Cooking"},
        "tax": set(),
    }


def test_the_evidence_names_the_words_and_more_of_them_score_higher():
    found = sort(KEYWORD_TREE)
    assert found["eagle"][0].evidence.startswith("words: bird, plumage")
    assert found["wren"][0].evidence.startswith("words: songbird")
    assert 1 > found["eagle"][0].score > found["wren"][0].score > 0.5


def test_a_higher_confidence_keeps_only_the_surer_pages():
    found = sort(KEYWORD_TREE)
    between = (found["eagle"][0].score + found["wren"][0].score) / 2
    strict = paths(KEYWORD_TREE.replace("synonyms", f"confidence = {between}\nsynonyms"))
    assert (strict["eagle"], strict["wren"]) == ({"Nature/Birds"}, set())


def test_bare_names_are_enough_with_the_model():
    found = paths(bare("Birds", "Cooking", "Astronomy"), embedder=model())
    assert found["wren"] == found["swallow"] == {"Birds"}
    assert found["soup"] == found["bread"] == {"Cooking"}
    assert found["mars"] == found["comet"] == {"Astronomy"}
    assert found["tax"] == set()


def test_a_tree_that_is_about_something_else_gets_no_page():
    assert not any(paths(bare("Football", "Jazz"), embedder=model()).values())


def test_a_parent_is_listed_only_when_no_child_is():
    tree = bare("Animals") + 'keywords = ["bird", "nest"]\n'
    found = paths(tree + bare("Animals/Raptors") + 'keywords = ["bird of prey"]')
    assert (found["eagle"], found["wren"]) == ({"Animals/Raptors"}, {"Animals"})


@pytest.mark.parametrize("with_model", [False, True])
def test_an_example_defines_a_category_whose_name_says_nothing(with_model):
    example = ("Box 7", "Rye bread", "Mix rye flour, salt and water, knead well, and bake it.")
    found = sort(bare("Box 7"), embedder=model() if with_model else None, examples=[example])
    assert found["bread"][0].evidence.startswith("like its examples")
    assert not found["mars"] and not found["tax"]


@pytest.mark.parametrize(
    ("keyword", "text", "belongs"),
    [
        ("migrate", "They were migrating south.", True),
        ("café", "All the CAFES of Vienna.", True),
        ("птица", "Весной птицы возвращаются.", True),
        ("候鸟", "每年秋天候鸟飞往南方。", True),
        ("C++", "A book on C and Pascal.", False),
        ("art", "The party will start.", False),
        ("sea bird", "A bird over the sea.", False),
        ("bird", "The tax is due, as a little bird says." + " Pay the sum in time." * 400, False),
        ("bird", "Home\nBirds\nContact\nThe tax is due by the end of the month.", False),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_keyword_counts_in_its_forms_and_not_in_passing(keyword, text, belongs):
    found = paths(bare("K") + f'keywords = ["{keyword}"]', {"page": ("", text)})
    assert bool(found["page"]) == belongs


def test_plain_members_draw_in_a_page_that_barely_has_the_keyword():
    shared = "It has a long beak, broad wings and grey feathers, and lays eggs."
    birds = {f"b{n}": (f"Species {n}", f"This is a bird. {shared}") for n in range(12)}
    others = {f"o{n}": (f"Form {n}", f"Pay tax {n} to the office by post.") for n in range(200)}
    heron, tree = {"heron": ("Heron", f"Birds\n{shared}")}, bare("K") + 'keywords = ["bird"]'
    assert not sort(tree, heron | others)["heron"]
    found = sort(tree, heron | birds | others)
    assert found["heron"][0].evidence == "words: bird; like its other pages"
    assert not any(found[name] for name in others)


def test_a_page_does_not_vouch_for_itself():
    random = np.random.default_rng(0)
    pages = unit(random.normal(size=(200, 2000)))
    membership = (np.arange(200) < 10).astype(np.float32)[:, None]
    profiles = Profiles.learn(pages, membership)
    assert abs(profiles.likeness(pages, membership, np.ones((200, 1)))[:10].mean()) < 0.03
    assert profiles.likeness(pages, membership, np.zeros((200, 1)))[:10].mean() > 0.15
