"""Links that cross between workers, as a worker's engine meets them."""

from collections.abc import Collection, Iterable

from lagotto.cluster.partitions import Partitioner
from lagotto.core.records import Candidate, Response
from lagotto.core.urls import host_of, url_id
from lagotto.engine.extension import Extension
from lagotto.engine.job import Job
from lagotto.engine.loop import Engine
from lagotto.store.folder import UrlRow
from lagotto.store.schema import State

_UNQUEUED = (None, State.PASSED, State.FOREIGN)


class Exchange(Extension):
    """A foreign link gets a row in state FOREIGN. The next batch takes it, and no later one."""

    def __init__(self, engine: Engine, partitioner: Partitioner, owned: Collection[int]) -> None:
        super().__init__(engine)
        self._partitioner, self._owned = partitioner, owned
        engine.discovery.keep = self._keep

    def _is_mine(self, host: str) -> bool:
        return self._partitioner.known(host) in self._owned

    def _keep(self, candidates: list[Candidate]) -> list[Candidate]:
        foreign = [c for c in candidates if not self._is_mine(c.host)]
        if not foreign:
            return candidates
        self.engine.frontier.queue.put(foreign, State.FOREIGN)
        self.engine.discovery.mark_seen(ids := {c.id for c in foreign})
        return [c for c in candidates if c.id not in ids]

    def redirected(self, job: Job, response: Response, target: str) -> bool:
        """Only a host's owner may ask it for anything, so a redirect goes on as a link."""
        discovery, origin = self.engine.discovery, job.candidate
        assert origin
        url = discovery.params.clean(target)
        if self._is_mine(host_of(url)) or url.startswith("file:"):
            return False
        if discovery.scope.barred(url) or discovery.refusal(url, origin.purpose):
            return False
        id = url_id(url)
        state, note = self.engine.frontier.queue.states([id]).get(id, (None, None))
        if state != State.FOREIGN:
            if state is not None:
                discovery.withdraw(state, note)
            link = Candidate(id, url, host_of(url), origin.depth, origin.parent, origin.order)
            link.score, link.features, link.purpose = origin.score, origin.features, origin.purpose
            self._keep([link])
        job.hops.append(response)
        self.engine.recorder.alias(job, id, url)
        return True

    def admit(self, partition: int, rows: Iterable[UrlRow]) -> None:
        """Queue the links that another worker has sent, unless they are known."""
        frontier, discovery = self.engine.frontier, self.engine.discovery
        links = {row.id: row.candidate() for row in rows}
        known, new = frontier.queue.states(list(links)), []
        for id, link in links.items():
            self._partitioner.note(link.host, partition)
            state, note = known.get(id, (None, None))
            if state in _UNQUEUED or (state == State.REFUSED and link.purpose == "seed"):
                if state is not None:
                    discovery.withdraw(state, note)
                new.append(discovery.candidate(link.url, link.purpose, link.depth, link.parent, id))
                new[-1].features = link.features
            elif (queued := frontier.window.get(id)) and link.depth < queued.depth:
                queued.depth, queued.parent = link.depth, link.parent
                frontier.update([queued])
        frontier.add(frontier.scored(new))
        frontier.trim()
