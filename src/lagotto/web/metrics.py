"""Prometheus metrics, read from the crawl folders at each scrape."""

from collections.abc import Iterator
from typing import get_args, get_type_hints

from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from lagotto.api import LagottoError, Status
from lagotto.workspace.crawls import Workspace

# Totals that a label or a retry can lower are gauges: a counter that falls counts as reset.
_FIGURES = (
    (GaugeMetricFamily, "pages", "pages", "URLs fetched"),
    (GaugeMetricFamily, "finds", "finds", "Relevant pages and files"),
    (GaugeMetricFamily, "errors", "errors", "Fetches that failed"),
    (GaugeMetricFamily, "duplicates", "duplicates", "Pages that repeat another"),
    (GaugeMetricFamily, "queued_urls", "queued", "URLs in the frontier"),
    (GaugeMetricFamily, "parked_urls", "parked", "URLs on sites that could not be reached"),
    (GaugeMetricFamily, "harvest_ratio", "harvest_rate", "The relevant share of the pages"),
    (GaugeMetricFamily, "pages_per_second", "pages_per_second", "The speed now, or overall"),
    (CounterMetricFamily, "downloaded_bytes", "bytes", "Bytes downloaded"),
    (CounterMetricFamily, "run_seconds", "seconds", "Time spent running"),
)
_STATES = get_args(get_type_hints(Status)["state"])


class Crawls(Collector):
    def __init__(self, workspace: Workspace) -> None:
        self._workspace = workspace

    def _statuses(self) -> Iterator[tuple[str, Status]]:
        for name in self._workspace.names():
            try:
                yield name, self._workspace.open(name).status()
            except LagottoError:
                continue

    def collect(self) -> Iterator[Metric]:
        statuses = dict(self._statuses())
        for family, name, attribute, meaning in _FIGURES:
            metric = family(f"lagotto_{name}", meaning, labels=["crawl"])
            for crawl, status in statuses.items():
                metric.add_metric([crawl], getattr(status, attribute))
            yield metric
        states = GaugeMetricFamily("lagotto_state", "1 for its state", labels=["crawl", "state"])
        for crawl, status in statuses.items():
            for state in _STATES:
                states.add_metric([crawl, state], status.state == state)
        yield states
