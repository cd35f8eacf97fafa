import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from lagotto.core.urls import normalise
from lagotto.policy.robots import MAX_SIZE, Robots


def refusal(rules, path):
    return Robots(f"User-agent: *\n{rules}".encode(), "bot").refusal(
        normalise(path, "http://a.org")
    )


@pytest.mark.parametrize(
    ("rules", "forbidden", "allowed"),
    [
        ("Disallow: /*sort=", "/list?sort=up", "/sort/"),
        ("Disallow: /*.pdf$", "/a.pdf.pdf", "/a.pdf?b"),
        ("Disallow: /$", "/", "/a"),
        ("Disallow: /a?", "/a?", "/a"),
        ("Disallow: /a\nAllow: /a/b\nDisallow: /a/b", "/a/c", "/a/b"),
        ("Disallow: /%62", "/b", "/B"),
        ("Disallow: /b", "/%62", "/a/b"),
        ("Disallow: /a%2fb", "/a%2Fb", "/a/b"),
        ("Disallow: /é ü", "/%c3%a9 ü", "/e"),
        ("Disallow: /a%2Ab", "/a*b", "/axb"),
        ("Disallow: /a$b", "/a$b", "/a"),
        ("Disallow: /a|{b}", "/a|{b}", "/a"),
        ("Disallow: /a # /b", "/a", "/b"),
        ("Disallow: private", "/private", "/public"),
        ("Disallow: https://a.org/b", "/b", "/c"),
        ("Disallow: /", "/robots.txt.bak", "/robots.txt"),
    ],
)
def test_rules_match_as_the_rfc_says(rules, forbidden, allowed):
    assert refusal(rules, forbidden).startswith("Disallow: ")
    assert refusal(rules, allowed) == ""


@pytest.mark.parametrize(
    ("agents", "binds"),
    [
        ("NewBot", True),
        ("newbot/2.1", True),
        ("a, newbot", True),
        ("new", False),
        ("newbots", False),
    ],
)
def test_only_the_whole_token_matches(agents, binds):
    robots = Robots(f"User-agent: {agents}\nDisallow: /".encode(), "newbot")
    assert bool(robots.refusal("http://a.org/")) is binds


@pytest.mark.parametrize("codec", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_any_encoding_and_line_end_is_read(codec, end):
    body = end.join(["User-agent: *", "", "Crawl-delay: 0.5", "Disallow: /é"]).encode(codec)
    robots = Robots(body, "bot")
    assert (robots.refusal("http://a.org/%C3%A9"), robots.delay) == ("Disallow: /é", 0.5)


@pytest.mark.parametrize("value", ["soon", "-1", "nan", "inf", "9" * 400, ""])
def test_a_delay_that_is_no_number_is_ignored(value):
    assert Robots(f"User-agent: *\nCrawl-delay: {value}".encode(), "bot").delay == 0


def test_the_rule_that_the_size_limit_cuts_is_left_out():
    rules = "#" * (MAX_SIZE - 39) + "\nDisallow: /a\nDisallow: /private"
    assert (refusal(rules, "/a"), refusal(rules, "/public")) == ("Disallow: /a", "")


def test_many_wildcards_do_not_backtrack():
    assert refusal(f"Disallow: /{'*a' * 500}b$", "/" + "a" * 5000) == ""


patterns = st.builds("/{}{}".format, st.text("ab/*", max_size=5), st.sampled_from(["", "$"]))


@given(st.lists(st.tuples(st.booleans(), patterns), max_size=5), st.text("ab/", max_size=6))
def test_the_longest_match_wins_and_allow_wins_a_tie(rules, rest):
    path = f"/a{rest}"
    matches = [(len(p), allows) for allows, p in rules if re.match(p.replace("*", ".*"), path)]
    text = "\n".join(f"{'Allow' if allows else 'Disallow'}: {p}" for allows, p in rules)
    assert (not refusal(text, path)) == max(matches, default=(0, True))[1]


@given(st.binary())
def test_rubbish_adds_no_rule(body):
    assert Robots(body, "bot").refusal("http://a.org/") == ""
