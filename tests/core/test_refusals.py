import sqlite3

import pytest

from lagotto.core.refusals import Refusal, kind_of


@pytest.mark.parametrize("kind", Refusal)
def test_a_message_gives_back_its_kind_and_details(kind):
    details = ("10.0.0.1", "a (b) {c}")[: kind.value.count("{}")]
    message = kind.message(*details)
    assert (kind_of(message), kind.details(message)) == (kind, details)
    assert (
        sqlite3.connect(":memory:").execute("SELECT ? GLOB ?", (message, kind.glob)).fetchone()[0]
    )


def test_a_redirect_is_not_taken_for_the_rule_that_it_quotes():
    rule = Refusal.PRIVATE.message("10.0.0.1", "private")
    message = Refusal.REDIRECT.message("http://10.0.0.1/", rule)
    assert (kind_of(message), Refusal.REDIRECT.details(message)[1]) == (Refusal.REDIRECT, rule)


@pytest.mark.parametrize("text", [None, "", "HTTP 404 Not Found"])
def test_an_error_is_no_refusal(text):
    assert kind_of(text) is None
