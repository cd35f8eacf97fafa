import pytest
from hypothesis import given
from hypothesis import strategies as st

from lagotto.core.settings import Settings
from lagotto.policy.params import Params

HEX = "0123456789abcdef" * 2


def clean(path, **settings):
    return Params(Settings().updated(settings)).clean(f"http://a.org{path}")[12:]


@pytest.mark.parametrize(
    ("path", "cleaned"),
    [
        (f"/item;jsessionid={HEX}.node2?id=5", "/item?id=5"),
        (f"/a;JSESSIONID={HEX};v=2/b", "/a;v=2/b"),
        (f"/a?id=5;jsessionid={HEX}", "/a?id=5"),
        ("/(S(lit3py55t21z5v55vlm25s55))/a.aspx", "/a.aspx"),
        ("/a?PHPSESSID=x&b=1", "/a?b=1"),
        (f"/a?b=%26+&sid={HEX}&a", "/a?b=%26+&a"),
        (f"/a?s={HEX}", "/a"),
        (f"/a?session_id={HEX}&", "/a"),
        ("/a?utm_source=x&UTM_Medium=y&fbclid=z", "/a"),
    ],
)
def test_session_ids_and_tracking_go(path, cleaned):
    assert clean(path) == cleaned


@pytest.mark.parametrize(
    "path",
    [
        "/a?sid=42",
        "/a?s=wrens+of+1990s+europe",
        "/a?session=2024-spring",
        f"/a?id={HEX}",
        "/a?",
        "/a_(b);c",
    ],
)
def test_real_parameters_stay_as_written(path):
    assert clean(path) == path


def test_the_user_has_the_last_word():
    path = "/a?id=1&sort_by=x&utm_source=y"
    assert clean(path, drop_param="sort*") == "/a?id=1"
    assert clean(path, keep_param="utm_*") == path
    assert clean(path, query="drop") == "/a"
    assert clean(path, query="drop", keep_param="ID") == "/a?id=1"


@given(st.lists(st.sampled_from([*"/?&;=a", "utm_x", "sid=", ";jsessionid=", HEX])).map("".join))
def test_cleaning_twice_changes_nothing_more(rest):
    assert clean(clean(f"/{rest}")) == clean(f"/{rest}")
