import pytest

from lagotto.core.errors import UsageError
from lagotto.core.textfiles import decode_text
from lagotto.text.taxonomy.tree import MAX_CATEGORIES, Category, find_path, parse_tree

FULL = """[[category]]
path = "Science/Biology/Birds"
description = "bird species, café birds too"
keywords = ["bird", "plumage"]
synonyms = { bird = ["fowl", "avian"] }
examples = ["https://example.org/wren"]
confidence = 0.6

[[category]]
path = "Art"

[[category]]
path = "Science/Physics"
"""


def test_every_field_is_read_and_a_bare_path_is_enough():
    birds, art, _ = parse_tree(FULL, "tree.toml")
    assert birds == Category(
        "Science/Biology/Birds",
        "bird species, café birds too",
        ("bird", "plumage"),
        {"bird": ("fowl", "avian")},
        ("https://example.org/wren",),
        0.6,
    )
    assert art == Category("Art")


def test_parents_are_implied_and_stand_just_before_their_children():
    assert parse_tree(FULL, "tree.toml").paths == [
        *("Science", "Science/Biology", "Science/Biology/Birds", "Science/Physics", "Art")
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r", " \t\n"])
def test_any_editor_gives_the_same_tree(encoding, line_end):
    saved = FULL.replace("\n", line_end).encode(encoding)
    assert parse_tree(decode_text(saved), "tree.toml") == parse_tree(FULL, "tree.toml")


def test_loose_spelling_of_paths_and_lists_is_tidied():
    (category,) = parse_tree(
        '[[category]]\npath = " /A / B c/"\nkeywords = "x, y z"\nconfidence = "0.6"', "t"
    )
    assert category == Category("A/B c", keywords=("x", "y z"), confidence=0.6)


@pytest.mark.parametrize(
    ("third_entry", "line", "cause"),
    [
        ('path = "C"\nkeyword = ["x"]', 8, "Did you mean 'keywords'"),
        ('path = "C"\nconfidence = 60', 8, "from 0 to 1"),
        ('path = "C"\nconfidence = nan', 8, "from 0 to 1"),
        ('path = "C"\nkeywords = [1]', 8, "list of texts"),
        ('path = "C"\nkeywords = ["*"]', 8, "no letter"),
        ('path = "C"\nsynonyms = ["x"]', 8, "needs a table"),
        ('path = "C"\n[category.synonyms]\nx = 3', 8, "list of texts"),
        ('keywords = ["x"]', 6, "no path"),
        ("path = 7", 7, "text in quotes"),
        ('path = "C//D"', 7, "empty name"),
        ('path = "B"', 7, "listed twice"),
        ('path = "a/x"', 7, "spelled 'A' above"),
        ("path = “C”", 7, "straight quotes"),
        ('path = "C', 7, "not valid TOML"),
        ('path = "C"\n[[categories]]\npath = "D"', 8, "does not belong"),
    ],
)
def test_a_fault_is_named_with_its_line(third_entry, line, cause):
    text = f'[[category]]\npath = "A"\n\n[[category]]\npath = "B"\n[[category]]\n{third_entry}'
    with pytest.raises(UsageError, match=rf"^tree\.toml.*line {line}\b") as raised:
        parse_tree(text, "tree.toml")
    assert cause in str(raised.value)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# nothing\n", "lists no categories"),
        ('[category]\npath = "A"', "line 1: category needs double brackets"),
        ("".join(f'[[category]]\npath="{n}"\n' for n in range(MAX_CATEGORIES + 1)), "more than"),
    ],
    ids=["empty", "single brackets", "too many"],
)
def test_a_file_of_the_wrong_shape_is_refused(text, cause):
    with pytest.raises(UsageError, match=cause):
        parse_tree(text, "tree.toml")


def test_a_typed_category_may_be_a_name_in_any_case():
    paths = ["Art", "Art/Artists", "People", "People/Artists", "People/Poets"]
    assert find_path("poets", paths) == "People/Poets"
    with pytest.raises(UsageError, match="Art/Artists or People/Artists"):
        find_path("Artists", paths)
    with pytest.raises(UsageError, match="Did you mean 'People'"):
        find_path("Peeple", paths)
