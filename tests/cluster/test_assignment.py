"""From hosts to partitions, and from partitions to workers."""

from collections import Counter

import pytest

from lagotto.cluster import balance
from lagotto.cluster.partitions import PARTITIONS, Partitioner
from lagotto.cluster.state import ClusterState, Partition, Waiting, Worker
from lagotto.core.errors import UsageError
from lagotto.core.settings import Settings
from tests.cluster.rig import ONE_GROUP

pytestmark = ONE_GROUP


def partitioner(**options):
    return Partitioner(Settings().updated(options))


def worker(epoch, idle=False, region="", hosts=None, behind=False):
    hosts = {str(number): count for number, count in (hosts or {}).items()}
    report = {"region": region, "hosts": hosts, "behind": behind}
    return Worker(epoch, f"w{epoch}", idle, 0.0, report)


def survey(workers, owners, waiting=(), regions=None):
    regions = regions or [""] * len(owners)
    partitions = [
        Partition(number, region, owner and f"w{owner}", owner)
        for number, (owner, region) in enumerate(zip(owners, regions, strict=True))
    ]
    return ClusterState(workers, partitions, list(waiting))


def test_a_domain_keeps_its_partition_in_every_release():
    known = partitioner().known
    assert known("example.org") == known("www.example.org:8080") == 69
    assert known("a.example.co.uk") == known("b.example.co.uk") != known("other.co.uk")


def test_domains_spread_evenly():
    known = partitioner().known
    counts = Counter(known(f"site{n}.example") for n in range(100 * PARTITIONS))
    assert set(counts) == set(range(PARTITIONS))
    assert min(counts.values()) > 60 and max(counts.values()) < 140


def test_rules_choose_the_region():
    rules = partitioner(region=[".de=eu", ".РФ=asia", "192.0.2.0/24=asia"], proxy="http://[::1]:1")
    hosts = ["www.example.de", "xn--80a.xn--p1ai", "192.0.2.7:81", "example.code", "192.0.3.7"]
    assert [rules.region_of(rules.known(host)) for host in hosts] == ["eu", "asia", "asia", "", ""]
    with pytest.raises(UsageError, match="neither a suffix"):
        partitioner(region=["germany=eu"])


def test_a_worker_that_joins_takes_its_share_and_nothing_else_moves():
    before = survey([worker(1), worker(2), worker(3)], [1, 2] * 6)
    assert list(balance.spread(before).values()) == ["w3"] * 4
    assert balance.spread(before, only_unassigned=True) == {}


def test_only_the_partitions_of_a_worker_that_leaves_move():
    before = survey([worker(1), worker(2)], [1, 2, 3] * 4)
    moves = balance.spread(before)
    assert set(moves) == {2, 5, 8, 11} and Counter(moves.values()) == {"w1": 2, "w2": 2}
    assert balance.spread(before, only_unassigned=True) == {}


def test_a_region_goes_only_to_its_workers():
    workers = [worker(1), worker(2, region="eu")]
    moves = balance.spread(survey(workers, [None] * 5, regions=["", "", "eu", "eu", "asia"]))
    assert moves == {0: "w1", 1: "w2", 2: "w2", 3: "w2"}


def test_a_worker_that_is_behind_is_relieved_until_the_load_is_even():
    hosts = {0: 10, 1: 10, 2: 10, 3: 10}
    helper = worker(2, idle=True)
    owners = [1, 1, 1, 1, 2]
    assert len(balance.relieve(survey([worker(1, hosts=hosts, behind=True), helper], owners))) == 2
    assert balance.relieve(survey([worker(1, hosts=hosts), helper], owners)) == {}
    assert balance.relieve(survey([worker(1, hosts={0: 40}, behind=True), helper], owners)) == {}


def test_crossing_over_waits_until_the_owner_is_done_with_the_partition():
    links, idle = [Waiting(0, "w2", 3)], worker(2, idle=True)
    assert balance.cross_over(survey([worker(1, hosts={0: 1}), idle], [1, 1], links)) == {}
    assert balance.cross_over(survey([worker(1), worker(2)], [1, 1], links)) == {}
    assert balance.cross_over(survey([worker(1, hosts={1: 1}), idle], [1, 1], links)) == {0: "w2"}


def test_the_crawl_is_over_only_when_no_work_can_be_anywhere():
    idle = [worker(1, idle=True), worker(2, idle=True)]
    assert survey(idle, [1, 2]).exhausted()
    assert not survey(idle, [1, None]).exhausted()
    assert not survey(idle, [1, 2], [Waiting(0, None, 1)]).exhausted()
    assert not survey([idle[0], worker(2)], [1, 2]).exhausted()
