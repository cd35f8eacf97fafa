"""Markdown is checked by what a CommonMark parser makes of it."""

import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from selectolax.lexbor import LexborHTMLParser

from lagotto.core.records import Block
from lagotto.extract.markdown import escape, to_markdown
from lagotto.extract.model.plain import blocks_from_html, blocks_from_markdown

URL = "http://a.example/notes/"
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])
SIGNS = [*"\\`*_~[]()<>&#!|-+=.:;1a é", " ", "a", "**", "```", "&amp;", "<b>", "](x)", "1. ", "---"]
texts = st.lists(st.sampled_from(SIGNS), min_size=1, max_size=9).map("".join)
seeded = settings(max_examples=300, derandomize=True, deadline=None, database=None)
INLINE = ["{}", "{}", "<b>{}</b>", "<i>{}</i>", "<s>{}</s>", "<code>{}</code>", "{}<br>"]
INLINE += ['<a href="/x">{}</a>', "<b><i>{}</i></b>", "<sub>{}</sub>"]
AROUND = ["<p>{}</p>", "<h2>{}</h2>", "<ul><li>{}</ul>", "<blockquote>{}</blockquote>"]
AROUND += ["<table><tr><th>a<th>b<tr><td>{}<td>c</table>"]


def markdown(source):
    return to_markdown(blocks_from_html(source, URL))


def shown(source):
    return LexborHTMLParser(source).body


@seeded
@given(st.lists(texts, min_size=1, max_size=3))
def test_plain_text_comes_back_as_it_was_and_makes_no_element(lines):
    lines = [" ".join(line.split()) for line in lines if line.strip()]
    body = shown(PARSER.render(to_markdown([Block("paragraph", "\n".join(lines))])))
    assert body.text().strip() == "\n".join(lines)
    assert {node.tag for node in body.traverse()} <= {"body", "p", "br"}


@seeded
@given(st.sampled_from(AROUND), st.lists(st.tuples(st.sampled_from(INLINE), texts), max_size=4))
def test_text_in_any_style_and_place_comes_back_with_no_new_link(around, parts):
    source = around.format("".join(form.format(html.escape(text)) for form, text in parts))
    before, after = shown(source), shown(PARSER.render(markdown(source)))
    assert "".join(after.text().split()) == "".join(before.text().split())
    assert {node.attributes["href"] for node in after.css("a")} <= {"http://a.example/x"}
    assert not after.css("img, b, hr, pre")


@pytest.mark.parametrize(
    "text",
    [
        "A well-rotted mulch (about 7.5 cm) lasts until 2031.",
        "snake_case_name, __init and 3 * 4 * 5 = 60",
        "See [1] and a[i][j], or C:\\Users\\me.",
        "AT&T, R&D; 1 < 2 > 0, a<b, x -> y | z",
        "#hashtag, C# and issue #7!",
        "-5 degrees, about ~3 days, *nix, one ` tick",
        "1.5 litres + 2) more",
    ],
)
def test_what_means_nothing_to_markdown_gets_no_backslash(text):
    assert to_markdown([Block("paragraph", text)]) == escape(text) == text


@seeded
@given(st.lists(st.sampled_from([*"*_[]()<>&#!|-+=.:1\\", "a", "b_c"]), min_size=1, max_size=6))
def test_words_that_a_parser_leaves_alone_get_no_backslash(signs):
    text = f"So {' '.join(signs)} it is"
    assert to_markdown([Block("paragraph", text)]) == text


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("2<sup>31</sup> and H<sub>2</sub>O, 1<sup>st</sup>",
         "2<sup>31</sup> and H<sub>2</sub>O, 1st"),
        ("Was <del>$9</del>, now<b> $7 </b>each", "Was ~~$9~~, now **$7** each"),
        ("<s>9.</s><b>a!</b>b", "<del>9.</del>a!b"),
        ('<span style="text-decoration: line-through">9</span> 7', "~~9~~ 7"),
        ("<ruby>漢<rt>かん</rt></ruby><ruby>字<rp>(</rp><rt>じ</rt></ruby>です",
         "漢字(かんじ)です"),
        ('<a href="javascript:go()">Go</a> <a href="b c#d">on</a>', f"Go [on]({URL}b%20c#d)"),
        ('<h2>Soil<a class="headerlink" href="#soil">¶</a></h2>', "## Soil"),
        ("<ol start=9><li>a<ul><li>b</ul><li>c<pre>d\n\ne</pre></ol>",
         "9. a\n   - b\n10. c\n\n    ```\n    d\n\n    e\n    ```"),
        ("<blockquote><p>a<p>b</blockquote>", "> a\n>\n> b"),
        ("<table><tr><th>a<th>b<th>c<tr><td rowspan=2>1<td colspan=2>2|3<tr><td>4<td>5</table>",
         "| a | b | c |\n| --- | --- | --- |\n| 1 | 2\\|3 |  |\n|  | 4 | 5 |"),
        ("<table><tr><td><h1>Hens</h1><p>Four.</table>", "# Hens\n\nFour."),
        ("<noscript><p>Open at nine.</p></noscript><noscript>Enable JavaScript</noscript>",
         "Open at nine."),
        ("<details><summary>Why?</summary>Frost.</details><button>How?</button><p>Dig.",
         "Why?\n\nFrost.\n\nHow?\n\nDig."),
        ('<img alt=a src="data:," data-src="/a.png"><noscript><img src="/a.png"></noscript>',
         "![a](http://a.example/a.png)"),
        ('<picture><source srcset="/s.png 1x, /l.png 2x"><img alt=a></picture>',
         "![a](http://a.example/l.png)"),
    ],
)  # fmt: skip
def test_markup_keeps_its_meaning(source, expected):
    assert markdown(source) == expected


@pytest.mark.parametrize(
    "source",
    [
        '<pre class="language-c line-numbers"><code>a\n  7</code><button>Copy</button></pre>',
        '<div class="highlight-c"><pre><span class=linenos>1</span>a\n'
        '<span class=linenos>2</span>  7',
        '<table><tr><td><pre>1\n2</pre><td><pre><code data-lang=c>a\n  7</code></pre></table>',
        '<pre lang=c><div class=line>a</div><div class=line>  7</div></pre>',
        '<pre lang=c><span class=line><span class=ln>1</span>a</span>\n<span class=line>  7</span>',
        '<pre class="brush: c">a<br>&nbsp; 7</pre>',
        '<table data-lang=c><tr><td class=blob-num>1<td class=blob-code>a'
        "<tr><td class=blob-num>2<td class=blob-code>  7</table>",
    ],
)  # fmt: skip
def test_code_keeps_its_lines_and_language_and_loses_its_gutter(source):
    assert markdown(source) == "```c\na\n  7\n```"


def test_code_cannot_close_its_own_fence():
    assert shown(PARSER.render(markdown("<pre>```\n&lt;b></pre>"))).text().strip() == "```\n<b>"


@pytest.mark.parametrize(
    "source",
    [
        "<math><msup><mi>x</mi><mn>2</mn></msup></math>",
        '<span class=katex><math><annotation encoding="application/x-tex">x^2</annotation></math>'
        "<span class=katex-html>x2</span></span>",
        '<span class=MathJax>x2</span><script type="math/tex">x^2</script>',
        '<span class="math notranslate">\\(x^2\\)</span>',
        '<span class=mwe-math-element><math alttext="x^2"></math><img src="/x.svg"></span>',
    ],
)
def test_a_formula_comes_once_as_tex(source):
    assert markdown(f"<p>So {source} grows") == "So $x^2$ grows"


def test_a_formula_cannot_carry_a_tag_or_a_link():
    text = markdown('<p class="math">\\[&lt;img src=x> [a](http://b.example)\\]</p>')
    assert re.fullmatch(r"\$\$.*\$\$", text) and not shown(PARSER.render(text)).css("img, a")


def test_markdown_from_a_reader_comes_back_as_it_was():
    text = (
        "# Rota\n\n- **Ann**\n- Bo\n\n| Day | Who |\n| --- | --- |\n| Mon | Ann |\n\n```sh\nls\n```"
    )
    blocks = blocks_from_markdown(text, URL)
    assert [block.kind for block in blocks] == ["heading", "list", "list", "table", "code"]
    assert to_markdown(blocks) == text
