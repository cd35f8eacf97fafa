"""Crawls of sites that are functions, in this process and on a clock that never waits."""

import lagotto
from lagotto.core.records import Response
from lagotto.core.settings import Settings
from lagotto.engine.assembly import assemble
from lagotto.engine.parts import Parts
from lagotto.net.recorded import Replay
from lagotto.store import writer

ORIGIN = "http://site.example"


def crawl_replayed(show, out, start="/", outages=(), **options):
    """The paths that were answered, in order, and the crawl. `show` gives a path's HTML or None.

    Each outage is the number of answers after which it begins, its seconds and its status, where
    0 is no answer at all.
    """
    paths, waiting, down = [], sorted(outages), [0.0, 0]

    def answer(request):
        path = request.url.removeprefix(ORIGIN)
        if waiting and len(paths) >= waiting[0][0]:
            _, seconds, status = waiting.pop(0)
            down[:] = network.now() + seconds, status
        if network.now() < down[0]:
            error = "" if down[1] else "could not connect"
            return Response(request, down[1], error=error, transient=bool(error))
        if path == "/robots.txt":
            return Response(request, 404)
        paths.append(path)
        if (body := show(path)) is None:
            return Response(request, 404)
        return Response(request, 200, headers=[("Content-Type", "text/html")], body=body.encode())

    network = Replay(answer)
    settings = Settings().updated({"delay": 0, "processes": 1, **options})
    writer.create(out, {"settings": settings.stored(), "seeds": [ORIGIN + start], "tree": ""})
    parts = Parts(network=network, clock=network, extensions=False)
    with writer.Writer(out) as store, assemble(store, settings, parts) as engine:
        engine.run()
    return paths, lagotto.open(out)
