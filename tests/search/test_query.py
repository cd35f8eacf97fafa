import pytest
from hypothesis import given
from hypothesis import strategies as st

from lagotto.core.errors import UsageError
from lagotto.search.query import parse_query
from lagotto.search.snippets import make_snippet
from lagotto.text.terms import fold, full_analyzer, terms


@pytest.mark.parametrize(
    ("query", "optional", "required", "excluded"),
    [
        ("the migrating Birds", "migrat|bird", "", ""),
        ("to be", "to|be", "", ""),
        ("IT jobs", "it|job", "", ""),
        ('"bird of prey" +moor -hare -"red kite"', "", "bird of prey|moor", "hare|red kite"),
        ("“curly quotes”", "", "cur quot", ""),
        ('"never closed', "", "never close", ""),
        ("cat AND dog NOT fish", "", "cat|dog", "fish"),
        ('"red cat" OR dog', "red cat|dog", "", ""),
        ("bird-watching 3.11 C++", "bird|watch|3 11|c++", "", ""),
        ("鸟类迁徙", "鸟 类|类 迁|迁 徙", "", ""),
        ("title:(x* ^", "titl x", "", ""),
    ],
)
def test_syntax(query, optional, required, excluded):
    parsed = parse_query(query)
    groups = (parsed.optional, parsed.required, parsed.excluded)
    assert ["|".join(map(" ".join, group)) for group in groups] == [optional, required, excluded]


def test_filters_are_no_part_of_the_text():
    parsed = parse_query('owl site:a.org -type:pdf category:"Sea birds" -cat')
    assert parsed.text == "owl"
    assert parsed.filters == [
        *(("site", "a.org", True), ("type", "pdf", False), ("category", "Sea birds", True))
    ]


def test_a_huge_query_is_refused():
    with pytest.raises(UsageError, match="2,000 characters"):
        parse_query("word " * 1000)


@given(st.text(st.characters(max_codepoint=0x700)) | st.text())
def test_a_query_is_stemmed_as_the_index_is(text):
    assert terms(text) == full_analyzer().analyze(fold(text))


def marked(text, query):
    snippet = make_snippet(text, parse_query(query).wanted)
    return [snippet.text[start:end] for start, end in snippet.highlights]


def test_the_snippet_shows_the_passage_with_most_of_the_query():
    text = "Owls\n" + "Nothing here. " * 500 + "🦉 Café owls were hunting. " + "More. " * 500
    assert marked(text, "owl hunts cafe") == ["Café", "owls", "hunting"]
    assert len(make_snippet(text, [("owl",)]).text) < 230


def test_a_phrase_is_marked_only_as_a_whole():
    assert marked("A red fox and a red kite.", '"red kite"') == ["red kite"]
    assert marked("鸟飞。研究鸟类迁徙的人", "鸟类迁徙") == ["鸟类迁徙"]


def test_without_a_match_the_snippet_is_the_start_on_one_line():
    assert make_snippet("Wren\nA small bird.", [("owl",)]) == ("Wren A small bird.", ())


@given(st.text("ab 鸟é\n.\x1b", max_size=600), st.text('ab 鸟é"', max_size=8))
def test_highlights_are_ordered_and_inside_the_snippet(text, query):
    snippet = make_snippet(text, parse_query(query).wanted)
    edges = [edge for span in snippet.highlights for edge in span]
    assert edges == sorted(set(edges))
    assert all(0 <= edge <= len(snippet.text) for edge in edges)
    assert snippet.text.isprintable()
