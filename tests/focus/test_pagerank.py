import networkx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lagotto.core.errors import UsageError
from lagotto.focus.pagerank import flow_matrix, link_graph, pagerank, step

SIZE = 12
edge_lists = st.lists(st.tuples(*[st.integers(0, SIZE - 1)] * 2), max_size=60)


def graph_of(edges, size=SIZE):
    return link_graph([s for s, _ in edges], [t for _, t in edges], size)


def test_one_step_gives_the_textbook_figure():
    a, b, c = 0, 1, 2
    graph = graph_of([(b, a), (b, 3), (b, 4), (b, 5), (c, a), (c, 3), (c, 4)], 6)
    passed = step(flow_matrix(graph), np.array([0, 0.6, 0.3, 0, 0, 0]), 0.85)
    assert (1 - 0.85) + passed[a] == pytest.approx(0.3625)


@given(
    edge_lists,
    st.sampled_from([0, 0.5, 0.85, 0.99]),
    st.none() | st.lists(st.integers(0, 3), min_size=SIZE, max_size=SIZE).filter(any),
)
def test_agrees_with_networkx(edges, damping, jump):
    peer = networkx.empty_graph(SIZE, networkx.DiGraph)
    peer.add_edges_from((s, t) for s, t in edges if s != t)
    weights = jump and dict(enumerate(jump))
    expected = networkx.pagerank(peer, damping, weights, max_iter=10_000, tol=1e-14)
    ranks = pagerank(graph_of(edges), damping, personalisation=jump)
    assert np.abs(ranks - list(expected.values())).sum() < 1e-8
    assert ranks.sum() == pytest.approx(1)


@given(edge_lists, st.sampled_from([1e-2, 1e-4]))
def test_the_error_is_within_the_tolerance_from_any_start(edges, tolerance):
    graph = graph_of(edges)
    rough = pagerank(graph, tolerance=tolerance, start=np.eye(SIZE)[0])
    assert np.abs(rough - pagerank(graph, tolerance=1e-13)).sum() < tolerance


def test_repeated_links_and_self_links_count_for_nothing():
    plain = [(0, 1), (0, 2), (1, 2)]
    noisy = [*plain, *[(0, 1)] * 255, (1, 1), (2, 2)]
    assert pagerank(graph_of(noisy, 3)).tolist() == pagerank(graph_of(plain, 3)).tolist()


def test_an_empty_graph_has_no_ranks():
    assert pagerank(graph_of([], 0)).size == 0


@pytest.mark.parametrize("name", ["damping", "tolerance"])
@pytest.mark.parametrize("value", [-0.1, 1, float("nan"), float("inf")])
def test_a_parameter_out_of_range_is_named(name, value):
    with pytest.raises(UsageError, match=name):
        pagerank(graph_of([]), **{name: value})
