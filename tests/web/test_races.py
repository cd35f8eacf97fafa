"""Someone who is quicker than the server, or than the browser's next frame, loses nothing."""

import pytest
from playwright.sync_api import expect

from tests.web.browsing import browsing, card, held, press, visit

LATE_FRAMES = """() => {
    const later = setTimeout;
    window.requestAnimationFrame = (action) => later(action, 1000);
    window.setTimeout = (action, delay) => later(action, Math.max(delay ?? 0, 1000));
}"""
"""A machine so busy that whatever waits for a frame or a timer comes a second late."""


@pytest.mark.parametrize(
    ("place", "source", "field"),
    [
        ("trees?crawl=birds", "**/api/crawls/birds/tree", "Path"),
        ("new?copy=birds", "**/api/crawls/birds", "What are you looking for?"),
    ],
)
def test_a_form_is_not_offered_until_its_values_have_come(app, place, source, field):
    with browsing(app) as tab:
        with held(tab, source):
            with tab.expect_request(source):
                tab.goto(f"{app.origin}/#/{place}")
            assert tab.get_by_label(field).count() == 0
        expect(tab.get_by_label(field).first).not_to_have_value("")


def test_what_is_typed_while_a_tree_is_being_saved_stays(app):
    with browsing(app) as tab:
        visit(tab, app, "trees")
        tab.get_by_label("Path").fill("Cooking")
        with held(tab, "**/api/trees/categories"):
            press(tab, "Save")
            tab.get_by_label("Keywords").fill("bake")
        expect(tab.get_by_text("Saved as categories.toml.")).to_be_visible()
        assert tab.get_by_label("Keywords").input_value() == "bake"


def test_the_focus_and_the_keys_are_ready_as_soon_as_they_show(app):
    with browsing(app) as tab:
        visit(tab, app, "trees")
        tab.evaluate(LATE_FRAMES)
        press(tab, "Add a category")
        assert tab.get_by_label("Path").nth(1).evaluate("field => field.matches(':focus')")
        tab.goto(f"{app.origin}/#/crawl/birds/review")
        tab.get_by_role("button", name="Skip S").wait_for()
        tab.keyboard.press("n")
        expect(card(tab, "Your marks")).to_be_visible()
