import re

from hypothesis import given, settings
from hypothesis import strategies as st

from lagotto.core.records import Block
from lagotto.export.chunks import chunks_of, count_tokens
from lagotto.extract.model.plain import blocks_from_html

URL = "http://site.test/guide"


def chunked(html, size=512):
    return list(chunks_of(URL, "Guide", blocks_from_html(html, URL), size))


def table(rows, header="<tr><th>Name<th>Grams"):
    return f"<table>{header}{''.join(f'<tr><td>{a}<td>{b}' for a, b in rows)}</table>"


def test_tokens_are_counted_by_the_documented_rule():
    texts = "the wren", "troglodytes", "2026", "a.b()", "птица", "鳥の歌", "a\n\nb", " " * 16 + "a"
    assert list(map(count_tokens, texts)) == [2, 2, 2, 5, 3, 3, 3, 3]


def test_a_chunk_is_a_section_with_its_headings_and_link():
    chunks = chunked("""<p>Before.<h1>Birds</h1><h2 id="wren é">Wren</h2><p>Small.
        <h3>Song</h3><p>Loud.<h2 id=none>Empty</h2><h2 id=owl>Owl</h2><p>Large.""")
    assert [(c.url.removeprefix(URL), c.headings, c.text) for c in chunks] == [
        ("", [], "Before."),
        ("#wren%20%C3%A9", ["Birds", "Wren"], "# Birds\n\n## Wren\n\nSmall."),
        ("#wren%20%C3%A9", ["Birds", "Wren", "Song"], "### Song\n\nLoud."),
        ("#none", ["Birds", "Empty"], "## Empty"),
        ("#owl", ["Birds", "Owl"], "## Owl\n\nLarge."),
    ]


def test_a_chunk_of_a_pdf_links_to_its_page():
    blocks = [Block("paragraph", "word " * 30, anchor=f"page={n}") for n in (1, 2)]
    assert [c.url for c in chunks_of(URL, "", blocks, 40)] == [f"{URL}#page=1", f"{URL}#page=2"]


def test_long_text_starts_under_its_heading_and_is_cut_between_sentences():
    chunks = chunked("<h2>Wren</h2><p>" + "It sings <b>very loud</b> at dawn. " * 20, 40)
    assert chunks[0].text.startswith("## Wren\n\nIt sings")
    assert all(chunk.text.endswith("**very loud** at dawn.") for chunk in chunks)
    assert sum(chunk.text.count("It sings") for chunk in chunks) == 20


def test_a_boxed_note_begins_no_section_and_a_term_stays_with_its_meaning():
    chunks = chunked(f"""<h2>Calls</h2><div class=note><h3>Note</h3><p>{"Hush. " * 9}</div>
        <dl><dt>Alarm<dd>{"Tick. " * 9}</dl><h4>At night</h4><p>None.""", 40)  # fmt: skip
    assert [chunk.headings for chunk in chunks] == [["Calls"], ["Calls"], ["Calls", "At night"]]
    assert "Alarm" in chunks[1].text.split("\n")[0]


def test_code_that_fits_is_whole():
    code = "\n".join(f"sing({n})" for n in range(8))
    chunks = chunked(f"<h2>Song of the wren</h2><ul><li><pre>{code}</pre></ul>", 47)
    assert [chunk.text for chunk in chunks] == ["## Song of the wren", f"```\n{code}\n```"]


def test_split_code_repeats_its_fence():
    lines = [f"    sing({n})" for n in range(40)]
    code = "\n".join(["if dawn:", *lines])
    chunks = chunked(f"<pre><code class=language-python>{code}</code></pre>", 50)
    parts = [re.fullmatch(r"```python\n(.*)\n```", chunk.text, re.S)[1] for chunk in chunks]
    assert len(parts) > 3
    assert "\n".join(parts) == code


def test_a_split_table_repeats_its_header_and_keeps_its_rows_whole():
    chunks = chunked(table((f"Bird {n}", n) for n in range(30)), 60)
    assert len(chunks) > 3
    assert all(c.text.startswith("| Name | Grams |\n| --- | --- |\n") for c in chunks)
    rows = [line for chunk in chunks for line in chunk.text.split("\n")[2:]]
    assert rows == [f"| Bird {n} | {n} |" for n in range(30)]


def test_a_row_that_is_too_large_keeps_the_names_of_its_columns():
    chunks = chunked(table([("Wren", 9), ("Owl", "heavy " * 60), ("Tit", 11)]), 40)
    text = "\n".join(chunk.text for chunk in chunks)
    assert text.count("heavy") == 60
    assert all(part in text for part in ("Name: Owl", "Grams: heavy", "| Wren | 9 |", "| Tit |"))


WORDS = st.lists(
    st.sampled_from(["Q", "Q. ", "Q ", "*Q_ ", "Q|", "Q鳥。", "Q```", "Q\n"]), max_size=9
)
TEXT = st.builds(lambda words, times: "".join(words) * times, WORDS, st.sampled_from([1, 1, 12]))
SHAPES = [
    "<p>{0}<b>{1}</b><br>{2}</p>",
    "<h2>{0}</h2><h3>{1}</h3><p><code>{2}</code></p>",
    "<pre>{0}{1}{2}</pre>",
    "<ol><li>{0}<ul><li><blockquote><p>{1}</p><pre>{2}</pre></blockquote></ul></ol>",
    "<p><a href='/" + "far/" * 30 + "'>{0}</a><a href=/near>{1}</a><img src=/a.png alt='{2}'></p>",
    "<table><tr><th>{0}<th>b<tr><td>{1}<td>c<tr><td>d<td>{2}</table>",
]
HTML = st.builds(str.format, st.sampled_from(SHAPES), TEXT, TEXT, TEXT)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(HTML, max_size=3), st.sampled_from([32, 50, 200]))
def test_no_chunk_is_too_large_and_nothing_is_lost(parts, size):
    whole = sum(chunk.text.count("Q") for chunk in chunked("".join(parts), 10**6))
    chunks = chunked("".join(parts), size)
    assert all(0 < chunk.tokens == count_tokens(chunk.text) <= size for chunk in chunks)
    kept = sum(chunk.text.count("Q") for chunk in chunks)
    assert kept >= whole if "<table>" in "".join(parts) else kept == whole
