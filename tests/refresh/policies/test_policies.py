import numpy as np
import pytest

from lagotto.refresh.policies.automata import Automata, PlainAutomata
from lagotto.refresh.policies.history import FEED, HEADER, SITEMAP, History, Visits
from lagotto.refresh.policies.learn import Learn
from lagotto.refresh.policies.policy import POLICIES, make_policy
from lagotto.refresh.policies.rounds import Terms, choose, intervals


def history_of(urls):
    history, count = History(), len(urls)
    history.add(urls, np.zeros(count), np.full(count, 1000.0), np.zeros(count, bool))
    return history


def site(count, folder="http://a.example/"):
    return [f"{folder}{page}x" for page in range(count)]


def visit(policy, history, pages, day, changed):
    pages = np.asarray(pages)
    visits = Visits(pages, np.full(len(pages), float(day)), np.broadcast_to(changed, len(pages)))
    policy.observe(history, visits)
    history.record(visits)


def run(policy, rates, budget, days, terms=None):
    """The history after daily rounds on pages that change at these rates."""
    history, random = history_of(site(len(rates))), np.random.default_rng(0)
    for day in range(1, days + 1):
        pages = choose(policy, history, day, budget, terms or Terms())
        if len(pages):
            unchanged = np.exp(-np.array(rates)[pages] * history.waited(day, pages))
            visit(policy, history, pages, day, random.random(len(pages)) > unchanged)
    return history


def caught_per_visit(share):
    return share * (1 - 0.1 ** (1 / share)) + (1 - share) * (1 - 0.9 ** (1 / (1 - share)))


def test_two_pages_are_best_shared_956_to_44():
    shares = np.arange(1, 1000) / 1000
    assert shares[caught_per_visit(shares).argmax()] == pytest.approx(0.956)
    assert caught_per_visit(0.956) == pytest.approx(0.91, abs=0.005)


@pytest.mark.parametrize(("name", "caught"), [("round-robin", 0.59), ("automata", 0.90)])
def test_changes_caught_on_two_pages(name, caught):
    early, late = (run(make_policy(name), -np.log([0.1, 0.9]), 1, days) for days in (4000, 9000))
    assert (late.changes - early.changes).sum() / 5000 == pytest.approx(caught, abs=0.015)


def test_automata_move_up_only_while_the_knapsack_has_room():
    policy, history = Automata(), history_of(site(2))
    policy.states = np.array([100, 100], np.int16)
    visit(policy, history, [0], 1, True)
    visit(policy, history, [1], 2, False)
    assert policy.states.tolist() == [101, 100]
    policy.states[:] = 400
    visit(policy, history, [0], 3, True)
    visit(policy, history, [1], 4, False)
    assert policy.states.tolist() == [400, 399]


def test_plain_automata_move_by_a_tenth():
    policy, history = PlainAutomata(), history_of(site(3))
    visit(policy, history, [0, 1], 1, np.array([True, False]))
    assert policy.chances == pytest.approx([0.6, 0.4, 0.5])


def test_proportional_visits_follow_the_rates():
    visits = run(make_policy("proportional"), [0.02, 0.06, 0.12], 1, 3000).visits
    assert visits / 3000 == pytest.approx([0.1, 0.3, 0.6], abs=0.06)


@pytest.mark.parametrize("name", ["optimal", "learn"])
def test_a_page_that_changes_too_fast_does_not_eat_the_budget(name):
    visits = run(make_policy(name), [50] + [0.1] * 9, 1, 1000).visits
    assert 10 <= visits[0] < 0.7 * visits[1:].mean()


@pytest.mark.parametrize("name", POLICIES)
def test_a_stored_policy_goes_on_where_it_stopped(name):
    policy, twin, copy = make_policy(name), make_policy(name), History()
    history = run(policy, np.linspace(0.01, 0.5, 30), 5, 20)
    twin.load(policy.state())
    copy.load(history.state())
    assert twin.values(copy, 25) == pytest.approx(policy.values(history, 25))


@pytest.mark.parametrize("name", POLICIES)
def test_intervals_bind_every_policy(name):
    urls = site(20)
    shortest = intervals([("*/0x", 50 * 86400)], urls, 0)
    longest = intervals([("*/1x", 4 * 86400)], urls)
    terms = Terms(shortest=shortest, longest=longest)
    visits = run(make_policy(name), [0.2, 0] + [0.05] * 18, 2, 100, terms).visits
    assert visits[0] <= 2
    assert visits[1] >= 25


def test_important_and_cheap_pages_come_first():
    history = history_of(site(4))
    terms = Terms(importance=np.array([1, 8, 1, 1]), costs=np.array([2.0, 2, 1, 4]))
    assert choose(Learn(), history, 10, 3.5, terms).tolist() == [1, 2]


def test_a_new_page_inherits_the_pace_of_its_folder_and_its_site():
    folders = ("http://a.example/news/", "http://a.example/law/", "http://b.example/law/")
    policy, history = Learn(), history_of([url for f in folders for url in site(10, f)])
    seen = np.flatnonzero(np.arange(30) % 10)
    for day in range(10, 100, 10):
        visit(policy, history, seen, day, (seen < 10) & ((seen + day // 10) % 2 == 0))
    news, law, elsewhere = policy.outlook(history, 100).rates[::10]
    assert news > 3 * law > 3 * elsewhere


def test_a_young_page_is_expected_to_change_more():
    history = history_of(site(5))
    history.add(["http://a.example/new"], np.zeros(1), np.full(1, 1000.0), np.ones(1, bool))
    assert choose(Learn(), history, 5, 1, Terms()).tolist() == [5]


def test_a_few_changed_pages_make_their_unvisited_namesakes_suspect():
    urls = [f"http://a.example/{tongue}/{name}" for name in "abcdefgh" for tongue in range(12)]
    policy, history = Learn(), history_of(urls)
    visit(policy, history, np.arange(96), 30, False)
    pages = np.flatnonzero(np.arange(96) % 12 < 3)
    visit(policy, history, pages, 60, pages < 12)
    assert set(choose(policy, history, 61, 9, Terms())) == set(range(3, 12))


@pytest.mark.parametrize("source", [SITEMAP, FEED])
def test_trust_is_learned_for_each_site(source):
    policy, history = Learn(), history_of(site(40) + site(40, "http://liar.example/"))
    history.claimed[:, source] = 1
    pages = np.flatnonzero(np.arange(80) % 40)
    visit(policy, history, pages, 2, pages < 40)
    history.claimed[:, source] = 3
    stale = -np.expm1(-policy.outlook(history, 3.5).hazards)
    assert stale[1] > 0.9
    assert stale[41] < 0.1


def test_a_page_long_unmodified_waits():
    history = history_of(site(3))
    history.claimed_before[:, HEADER] = [-2000, -2, -100]
    assert choose(Learn(), history, 5, 3, Terms()).tolist() == [1, 2, 0]


def test_a_claim_is_a_flag_if_it_moved_or_else_if_it_follows_the_visit():
    history = history_of(site(4))
    history.visited[:] = 10.6
    history.claimed_before[:, SITEMAP] = [2, 12, np.nan, np.nan]
    history.claimed[:, SITEMAP] = [10, 12, 10, 11]
    assert history.flagged(SITEMAP).tolist() == [True, False, False, True]
