"""Links that cross between workers, as a worker's engine meets them."""

from lagotto.cluster.shared import unpack
from lagotto.cluster.staging import Sender, Trails
from lagotto.core.records import Candidate, Response, Visit
from lagotto.core.urls import host_of
from lagotto.engine.extension import Extension
from lagotto.engine.job import MAX_REDIRECTS, Job
from lagotto.engine.loop import Engine
from lagotto.store.folder import UrlRow
from lagotto.store.states import State

_UNQUEUED = (None, State.PASSED, State.FOREIGN)


class Exchange(Extension):
    """A foreign link gets a row in state FOREIGN. The next batch takes it, and no later one."""

    def __init__(self, engine: Engine, sender: Sender) -> None:
        super().__init__(engine)
        self._partitioner, self._is_mine = sender.partitioner, sender.owns
        self._trails_in: Trails = {}
        self._trails_out: Trails = {}

    def redirected(self, job: Job, response: Response, target: str) -> bool:
        """Only a host's owner may ask it for anything, so a redirect goes on as a link."""
        discovery, origin = self.engine.discovery, job.candidate
        assert origin
        url = discovery.params.clean(target)
        if self._is_mine(host_of(url)) or url.startswith("file:"):
            return False
        if discovery.scope.barred(url) or discovery.refusal(url, origin.purpose):
            return False
        id = self.engine.store.id_of(url)
        trail = [*self._trails_in.pop(origin.id, []), origin.id, *(c.id for c in job.claimed)]
        if id in trail or len(trail) > MAX_REDIRECTS:
            response.error = "redirects from site to site without an end"
            self.engine.jobs.deliver(job, response)
            return True
        state, note = self.engine.store.queue.state(id)
        if state != State.FOREIGN:
            self.engine.store.queue.withdraw(state, note)
            link = Candidate(id, url, host_of(url), origin.depth, origin.parent, origin.order)
            link.score, link.features, link.purpose = origin.score, origin.features, origin.purpose
            discovery.keep([link])
            self._trails_out[id] = trail
        job.hops.append(response)
        self.engine.recorder.alias(job, id, url)
        self.engine.jobs.drop(job)
        return True

    def visited(self, visit: Visit, response: Response) -> None:
        self._trails_in.pop(visit.candidate.id, None)

    def take_trails(self) -> Trails:
        """Those of the links that the next batch will take."""
        trails, self._trails_out = self._trails_out, {}
        return trails

    def admit(self, partition: int, post: bytes) -> None:
        """Queue the links that another worker has sent, unless they are known."""
        frontier, discovery = self.engine.frontier, self.engine.discovery
        rows, trails = unpack(post)
        sent, new = {row.url: row.candidate() for row in map(UrlRow._make, rows)}, []
        # The sender does not know which ids are taken here.
        for id, link in zip(self.engine.store.ids_of(sent), sent.values(), strict=True):
            self._partitioner.note(link.host, partition)
            state, note = frontier.queue.state(id)
            if state in _UNQUEUED or (state == State.REFUSED and link.purpose == "seed"):
                frontier.queue.withdraw(state, note)
                new.append(discovery.candidate(id, link.url, link.purpose, link.depth, link.parent))
                new[-1].features = link.features
                if link.id in trails:
                    self._trails_in[id] = trails[link.id]
            elif (queued := frontier.window.get(id)) and link.depth < queued.depth:
                queued.depth, queued.parent = link.depth, link.parent
                frontier.update([queued])
        frontier.add(frontier.scored(new))
        frontier.trim()
