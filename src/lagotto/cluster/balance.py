"""Which worker should hold which partition. Each function returns only the moves."""

import math
from collections import Counter, defaultdict

from lagotto.cluster.state import ClusterState, Partition, Worker

Moves = dict[int, str]
_LIGHTER = 0.8
"""A move interrupts two workers, so a smaller difference in load is left alone."""


def _may_hold(worker: Worker, partition: Partition) -> bool:
    return partition.region in ("", worker.region)


def spread(cluster: ClusterState, only_unassigned: bool = False) -> Moves:
    """Even out each region's partitions over its workers, and move as few as that takes."""
    moves: Moves = {}
    regions = defaultdict(list)
    for partition in cluster.partitions:
        regions[partition.region].append(partition)
    for partitions in regions.values():
        if not (held := {w.name: 0 for w in cluster.workers if _may_hold(w, partitions[0])}):
            continue
        share, loose = math.ceil(len(partitions) / len(held)), []
        for partition in partitions:
            name = partition.assigned
            if name in held and held[name] < share:
                held[name] += 1
            elif name is None or not only_unassigned:
                loose.append(partition.number)
        for number in loose:
            moves[number] = name = min(held, key=held.__getitem__)
            held[name] += 1
    return moves


def relieve(cluster: ClusterState) -> Moves:
    """Pass work from each worker that has fallen behind to one that has not, until they are even.

    A host gives only so many pages a second, so work is measured in hosts.
    """
    moves: Moves = {}
    load = Counter({worker.name: sum(worker.hosts.values()) for worker in cluster.workers})
    helpers = [worker for worker in cluster.workers if not worker.report.get("behind")]
    for worker in [worker for worker in cluster.workers if worker.report.get("behind")]:
        lighter = [h for h in helpers if load[h.name] < _LIGHTER * load[worker.name]]
        for number, hosts in sorted(worker.hosts.items(), key=lambda item: -item[1]):
            partition = cluster.partitions[number]
            able = [helper.name for helper in lighter if _may_hold(helper, partition)]
            helper = min(able, key=load.__getitem__, default=None)
            even = helper and load[helper] + hosts <= load[worker.name] - hosts
            if helper and even and partition.assigned == worker.name:
                moves[number] = helper
                load.update({helper: hosts, worker.name: -hosts})
    return moves


def cross_over(cluster: ClusterState) -> Moves:
    """Give an idle worker the partitions that its links lead into, if their owners can spare them.

    So it follows them with the partition's lease and its history: politely, and none twice.
    """
    by_epoch = {worker.epoch: worker for worker in cluster.workers}
    idle = {worker.name for worker in cluster.workers if worker.idle}
    holders = defaultdict(set)
    for waiting in cluster.waiting:
        holders[waiting.partition].add(waiting.holder)
    moves: Moves = {}
    for number, names in holders.items():
        partition = cluster.partitions[number]
        owner = by_epoch.get(partition.owner or 0)
        if owner is None or owner.name != partition.assigned or names & {None, owner.name}:
            continue
        if (owner.idle or number not in owner.hosts) and (takers := idle.intersection(names)):
            moves[number] = min(takers)
    return moves
