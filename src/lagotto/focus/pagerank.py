"""PageRank by the power method on sparse arrays (Page, Brin, Motwani and Winograd, 1999)."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from lagotto.core.errors import UsageError

DAMPING = 0.85
TOLERANCE = 1e-9
MAX_DAMPING = 0.999
MIN_TOLERANCE = 1e-14

Graph: TypeAlias = Any
"""A square scipy CSR array with a true entry at [source, target] for each link."""


def link_graph(sources: ArrayLike, targets: ArrayLike, size: int) -> Graph:
    """The graph on pages 0 to size - 1, with each distinct link once and no self-links."""
    rows, columns = np.asarray(sources, np.int32), np.asarray(targets, np.int32)
    graph = sparse.csr_array((rows != columns, (rows, columns)), shape=(size, size))
    graph.eliminate_zeros()
    return graph


def pagerank(
    graph: Graph,
    damping: float = DAMPING,
    tolerance: float = TOLERANCE,
    personalisation: ArrayLike | None = None,
    start: ArrayLike | None = None,
) -> NDArray[np.float64]:
    """Each page's rank. The ranks sum to 1, and their L1 error is below `tolerance`.

    The random jump, and the rank of pages with no links out, follow `personalisation`: a
    weight for each page, equal by default. `start` is a guess, such as the last result.
    """
    check_parameters(damping, tolerance)
    size = graph.shape[0]
    if size == 0:
        return np.zeros(0)
    jump = _distribution(personalisation, size)
    ranks = jump if start is None else _distribution(start, size)
    flow = flow_matrix(graph)
    # Each step shrinks the error by the damping factor at least, which bounds both the number
    # of steps and the error left after a step of a given length.
    most_steps = math.ceil(math.log(tolerance / 2, damping)) if damping else 1
    for _ in range(most_steps):
        previous, ranks = ranks, step(flow, ranks, damping)
        ranks += (1 - ranks.sum()) * jump
        if np.abs(ranks - previous).sum() * damping < tolerance * (1 - damping):
            break
    return ranks


def flow_matrix(graph: Graph) -> Any:
    """At [A, T], the share 1/C(T) of its rank that page T passes to page A."""
    links_out = np.diff(graph.indptr)
    shares = np.repeat(1 / np.maximum(links_out, 1), links_out)
    return sparse.csc_array((shares, graph.indices, graph.indptr), shape=graph.shape)


def step(flow: Any, ranks: NDArray[np.float64], damping: float) -> NDArray[np.float64]:
    """d·Σ PR(T)/C(T) for each page: what it gets by links in one step, before the jump."""
    passed: NDArray[np.float64] = flow @ ranks
    passed *= damping
    return passed


def check_parameters(damping: float, tolerance: float) -> None:
    if not 0 <= damping <= MAX_DAMPING:
        raise UsageError(f"The damping must be from 0 to {MAX_DAMPING}, not {damping}.", "damping")
    if not MIN_TOLERANCE <= tolerance < 1:
        raise UsageError(
            f"The tolerance must be at least {MIN_TOLERANCE} and below 1, not {tolerance}.",
            "tolerance",
        )


def _distribution(weights: ArrayLike | None, size: int) -> NDArray[np.float64]:
    values = np.ones(size) if weights is None else np.asarray(weights, np.float64)
    if values.shape != (size,) or not (values >= 0).all() or not 0 < values.sum() < math.inf:
        raise ValueError("Expected one weight for each page: none negative, and not all zero.")
    return np.asarray(values / values.sum())
