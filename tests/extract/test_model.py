import pickle

import numpy as np
import pytest

from lagotto.core.records import Block, Document
from lagotto.extract.model.page import Selectors, model_file
from lagotto.extract.model.template import MAX_PAGES, Template, Templates
from lagotto.extract.model.trees import LEAVES, Forest
from lagotto.extract.readers import read

URL = "http://birds.example/notes/wren"
MENU = '<nav><a href="/">Home</a> <a href="/birds">Birds</a> <a href="/join">Join</a></nav>'
FOOTER = "<footer><p>© The bird club. All rights reserved.</p></footer>"
BIRDS = ["wren", "robin", "swift", "heron", "crane", "finch", "owl", "rook"]


def prose(bird, part=0):
    return (
        f"The {bird} was seen on {part + 2} days near the mill, where it feeds in the reeds. "
        "It is shy, and most members know it only by its call, which carries across the water."
    )


def article(inner="", bird="wren"):
    return f"<h1>The {bird}</h1><p>{prose(bird)}</p>{inner}<p>{prose(bird, 1)}</p>"


def model(body, url=URL, title="Notes", **selectors):
    html = f"<title>{title}</title><body>{body}".encode()
    document = read(url, [("Content-Type", "text/html")], html, model=Selectors(**selectors))
    assert not document.problem or document.truncated
    return document


def test_the_main_text_leaves_out_the_furniture_and_the_text_keeps_it():
    document = model(f"{MENU}<main>{article()}</main>{FOOTER}")
    assert document.main_text == f"The wren\n{prose('wren')}\n{prose('wren', 1)}"
    assert "Join" in document.text and "reserved" in document.text
    assert pickle.loads(pickle.dumps(document)) == document


def test_nothing_is_modelled_unless_it_is_asked_for():
    document = read(URL, [("Content-Type", "text/html")], f"{MENU}{article()}".encode())
    assert (document.blocks, document.kind) == ([], None) and document.main_text == document.text


def test_blocks_have_their_kind_level_and_anchor():
    inner = (
        '<section id="song"><h2>Song</h2><ul><li id="trill">A trill</ul></section>'
        '<h3><a name="size"></a>Size</h3><table><tr><th>Wing<th>Tail<tr><td>48<td>31</table>'
        '<pre>count(wrens)</pre><math display="block" alttext="n^2"></math><img src="/wren.png">'
    )
    blocks = model(f"{MENU}<main>{article(inner)}</main>").content[2:-1]
    assert [(block.kind, block.text, block.level, block.anchor) for block in blocks] == [
        ("heading", "Song", 2, "song"),
        ("list", "A trill", 0, "trill"),
        ("heading", "Size", 3, "size"),
        ("table", "Wing | Tail\n48 | 31", 0, ""),
        ("code", "count(wrens)", 0, ""),
        ("formula", "n^2", 0, ""),
        ("image", "", 0, ""),
    ]


def test_a_link_knows_whether_it_stands_in_furniture():
    inner = '<p>It is among the <a href="/birds">smallest birds</a> that breed by the river.</p>'
    links = model(f"{MENU}<main>{article(inner)}</main>").links
    assert [link.anchor for link in links if not link.furniture] == ["smallest birds"]
    assert len(links) == 4


def test_exponents_stay_apart_and_readings_stay_out():
    document = model("<p>2<sup>31</sup> <ruby>野<rt>や</rt></ruby><ruby>鳥<rt>ちょう</rt></ruby>")
    assert document.main_text == "2^31 野鳥" and document.text.endswith(" 野鳥")


@pytest.mark.parametrize(
    "page",
    [
        '<div id="menu">{}</div>',
        "<form>{}</form>",
        '<div class="has-sidebar"><aside>{}</aside></div>',
        MENU + "<div>{}</div>" + FOOTER,
        '<div id="cookie-banner"><p>' + "We and our partners store data on your device. " * 9
        + "</p><button>Accept</button></div><div>{}</div>",
    ],
)  # fmt: skip
def test_a_short_page_comes_out_whole_whatever_its_elements_are_called(page):
    document = model(page.format("<h1>Hide shut</h1><p>Back in May.</p>"))
    assert document.main_text == "Hide shut\nBack in May."


def test_what_a_reader_can_open_is_content():
    inner = (
        '<div><button aria-expanded="false">Does it migrate?</button><div hidden>No.</div></div>'
        '<div role="tabpanel" style="display:none"><pre>wren --count</pre></div>'
    )
    text = model(f"{MENU}<main>{article(inner)}</main>{FOOTER}").main_text
    assert "Does it migrate?\nNo.\nwren --count" in text


def test_selectors_overrule_the_model():
    page = f"{MENU}<main>{article('<p class=aside>Sold out.</p>')}</main>{FOOTER}"
    assert model(page, content="nav a[href='/join'], footer").main_text.startswith("Join\n©")
    assert "Sold out" not in model(page, content="main", drop=".aside").main_text
    assert model(page, content="#absent").main_text == model(page).main_text


def list_page(birds, pager=""):
    card = '<article><h2><a href="/notes/{0}">The {0} in winter</a></h2><p>{1}</p>{2}</article>'
    tag = '<a href="/tags/winter">winter</a>'
    cards = "".join(card.format(bird, prose(bird), tag) for bird in birds)
    return f"{MENU}<main><h1>Winter</h1>{cards}{pager}</main>{FOOTER}"


@pytest.mark.parametrize(
    "pager",
    [
        '<a href="?page=1">1</a> <a href="?page=3">3</a> <a href="?page=4">4</a>',
        '<nav><a href="?page=1">Newer</a> <a href="?page=3">Older posts »</a></nav>',
        '<p><a href="?page=3">Next 8 posts</a>',
        '<a rel="next" href="?page=3">Plus</a>',
    ],
)
def test_a_list_has_its_items_and_its_next_page(pager):
    document = model(list_page(BIRDS, pager), "http://birds.example/tags/winter?page=2")
    assert document.kind == "list"
    assert [item[:3] for item in document.items] == [
        (f"http://birds.example/notes/{bird}", f"The {bird} in winter", f"{prose(bird)} winter")
        for bird in BIRDS
    ]
    assert document.next_page == "http://birds.example/tags/winter?page=3"


def test_an_empty_link_over_a_card_belongs_to_its_heading():
    card = '<article><h2>The {0}</h2><p>{1}</p><a href="/notes/{0}"></a></article>'
    cards = "".join(card.format(bird, prose(bird)) for bird in BIRDS)
    items = model(f"<h1>Winter</h1>{cards}", "http://birds.example/tags/winter").items
    assert [(item.url, item.title) for item in items] == [
        (f"http://birds.example/notes/{bird}", f"The {bird}") for bird in BIRDS
    ]


def test_a_long_menu_is_one_block_of_furniture_unless_it_is_all_that_the_page_has():
    menu = "<nav><ul>" + "".join(f'<li><a href="/{n}">Walk {n}</a>' for n in range(30)) + "</nav>"
    document = model(menu + article())
    assert [block.content for block in document.blocks] == [False, True, True, True]
    assert all(link.furniture for link in document.links) and len(document.links) == 30
    assert len(model(menu).content) == 30


def test_a_reader_that_gives_only_text_gets_blocks():
    document = model_file(URL, Document("application/x-notes", text="One\ntwo\n\nThree"))
    assert document.blocks == [Block("paragraph", "One\ntwo"), Block("paragraph", "Three")]
    assert document.kind == "document"


@pytest.mark.parametrize("opening", ["<div>", "<ul><li>", "<table><tr><td>", "<b>", "<math><mrow>"])
def test_deep_nesting_loses_no_text(opening):
    assert "wren" in model(opening * 600 + "wren").main_text


APPEAL = "Our club depends on the gifts of its members, so please remember us in your will."


def site_page(bird, inner="", version=""):
    body = f"<div>{article(inner, bird)}<p>{APPEAL}</p></div>"
    return model(
        body, f"http://birds.example/{version}/{bird}", f"The {bird} | Bird club {version}"
    )


def learned(documents):
    template = Template()
    for document in documents:
        template.learn(document)
    return template


def test_what_repeats_across_a_site_is_furniture_also_in_the_title():
    pages = [site_page(bird) for bird in BIRDS]
    assert APPEAL in pages[0].main_text
    document = Template.restored(learned(pages).state()).apply(pages[0])
    assert document.main_text == pages[0].main_text.removesuffix(f"\n{APPEAL}")
    assert document.title == "The wren"


def test_a_heading_on_every_page_stays_with_what_it_heads():
    pages = [site_page(bird, "<h2>Parameters</h2>") for bird in BIRDS]
    assert "\nParameters\n" in learned(pages).apply(pages[0]).main_text


def test_versions_of_one_page_do_not_make_it_furniture():
    pages = [site_page(bird, version=f"1.{n}") for bird in BIRDS[:2] for n in range(6)]
    assert prose("wren") in learned(pages).apply(pages[0]).main_text


def test_an_opening_that_many_lists_show_stays_on_them_and_on_its_post():
    lists = [
        model(list_page(["wren", *BIRDS[n : n + 3]]), f"http://birds.example/tags/{n}")
        for n in range(1, 5)
    ]
    posts = [site_page(bird) for bird in BIRDS[:3]]
    template = learned(lists + posts)
    assert all(prose("wren") in template.apply(page).main_text for page in (lists[0], posts[0]))


def test_a_running_crawl_learns_each_site_apart_and_within_bounds():
    templates = Templates(most=2)
    texts = [templates.read(URL, site_page(bird)).main_text for bird in BIRDS[:4]]
    assert [APPEAL in text for text in texts] == [True, True, False, False]
    assert APPEAL in templates.read("http://other.example/", site_page("owl")).main_text
    templates.of("http://third.example/")
    assert templates.of(URL).pages == 0
    pages = (
        Document(blocks=[Block("paragraph", f"{n} {k}", place=f" p{k}") for k in range(100)])
        for n in range(MAX_PAGES + 5)
    )
    state = learned(pages).state()
    assert state["pages"] == MAX_PAGES and len(state["texts"]) <= 20_000


def test_a_sample_gets_the_leaf_that_its_tests_lead_to():
    values = np.zeros((1, LEAVES), np.float32)
    values[0, :3] = -1, 0, 2
    # If feature 0 is at most 5, leaf 0. Otherwise feature 1 decides between leaves 1 and 2.
    forest = Forest(np.int16([[0], [1]]), np.float32([[5], [7]]), np.uint16([[1], [2]]), values)
    chances = forest.chances(np.float32([[5, 6, 6], [9, 7, 8]]))
    assert np.log(chances / (1 - chances)) == pytest.approx([-1, 0, 2], abs=1e-5)
