import pytest
from hypothesis import given
from hypothesis import strategies as st

from lagotto.extract.forms import read_forms

URL = "http://example.org/shop/page?old=1"


def form(html, encoding="utf-8"):
    return read_forms(URL, html, encoding)[0]


def test_a_form_is_sent_as_a_browser_would_send_it():
    found = form("""<base href="/base/"><form id=f action="find?dropped#x">
        <input type=hidden name=token value="a&amp;b"><input name=q value=old>
        <input name=off disabled><input type=checkbox name=no><input type=checkbox name=yes checked>
        <input type=radio name=r value=1><input type=radio name=r value=2 checked>
        <select name=s><option disabled>Pick<option> first  one <option value=2>second</select>
        <button name=go value=1>Go</button><input type=submit name=other value=2>
        </form><input form=f name=outside value=x>""")
    query = "token=a%26b&q=two+words&yes=on&r=2&s=first+one&go=1&outside=x"
    assert found.query_url({"q": "two words"}) == f"http://example.org/base/find?{query}"
    assert {f.name: f.options for f in found.fields if len(f.options) > 1} == {
        "r": ("1", "2"),
        "s": ("first one", "2"),
    }


@pytest.mark.parametrize(
    ("attribute", "query"),
    [("", "q=%E9%26%239733%3B"), ("accept-charset=UTF-8", "q=%C3%A9%E2%98%85")],
)
def test_a_query_is_in_the_encoding_of_its_page(attribute, query):
    found = form(f"<form {attribute}><input name=q></form>", "windows-1252")
    assert found.query_url({"q": "é★"}) == f"http://example.org/shop/page?{query}"


def test_a_form_between_table_rows_keeps_its_fields():
    assert form("<table><form><tr><td><input name=q></td></tr></form></table>").names == {"q"}


@pytest.mark.parametrize(
    ("html", "is_search"),
    [
        ("<form><input name=q>", True),
        ("<form action=/cartography><select name=year><option>1999</select>", True),
        ("<form method=POST><input name=q>", False),
        ("<form><input name=u><input type=password name=p>", False),
        ("<form><input type=email name=address><input name=name>", False),
        ("<form action=/cart/add><input name=quantity>", False),
        ("<form><input name=id><button>Delete</button>", False),
        ("<form><input name=id><input type=hidden name=do value=unsubscribe>", False),
        ("<form><input type=hidden name=a value=b>", False),
    ],
)
def test_only_harmless_get_forms_count_as_searches(html, is_search):
    assert form(html).is_search is is_search


PIECES = ["<form>", "<form action='", "<select name=s>", "<option", "<input name=q", ">", "<table>"]


@given(st.lists(st.sampled_from([*PIECES, " type=radio", "javascript:"]) | st.text(max_size=4)))
def test_any_markup_gives_queries_that_can_be_sent(pieces):
    for found in read_forms(URL, "".join(pieces)):
        url = found.query_url({})
        assert url.startswith("http")
        assert url.isascii()
