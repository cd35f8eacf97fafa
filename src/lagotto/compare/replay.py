"""One crawl through the real engine, with answers from a function in place of the network."""

import tempfile
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from lagotto.core.protocols import Embedder
from lagotto.core.records import Request, Response, Visit
from lagotto.engine.assembly import assemble
from lagotto.engine.extension import Extension
from lagotto.engine.loop import Engine
from lagotto.engine.plan import Plan
from lagotto.net.recorded import Replay
from lagotto.store import writer

MAX_VECTORS = 100_000


class Remembering(Embedder):
    """Embeds each text once, however many replays meet it."""

    def __init__(self, model: Embedder) -> None:
        self.name, self._model = model.name, model
        self._vectors: dict[tuple[str, int], NDArray[np.float32]] = {}

    def embed(self, texts: Sequence[str], max_tokens: int = 128) -> NDArray[np.float32]:
        if not texts:
            return self._model.embed(texts, max_tokens)
        if len(self._vectors) > MAX_VECTORS:
            self._vectors.clear()
        if new := [t for t in dict.fromkeys(texts) if (t, max_tokens) not in self._vectors]:
            keys = [(text, max_tokens) for text in new]
            self._vectors.update(zip(keys, self._model.embed(new, max_tokens), strict=True))
        return np.stack([self._vectors[text, max_tokens] for text in texts])


class _Onlooker(Extension):
    def __init__(self, engine: Engine, on_visit: Callable[[Visit], bool | None]) -> None:
        super().__init__(engine)
        self._on_visit = on_visit

    def visited(self, visit: Visit, response: Response) -> None:
        if self._on_visit(visit):
            self.engine.stop("stopped")


def replay(
    plan: Plan, answer: Callable[[Request], Response], on_visit: Callable[[Visit], bool | None]
) -> None:
    """Crawl into a folder that is thrown away. `on_visit` ends the crawl by returning True."""
    settings = replace(plan.settings, delay=0.0, processes=1)
    network = Replay(answer)
    parts = replace(plan.parts, network=network, clock=network, extensions=False)
    meta = {"settings": settings.stored(), "seeds": plan.seeds, "tree": plan.tree or ""}
    with tempfile.TemporaryDirectory(prefix="lagotto-") as folder:
        writer.create(folder, meta)
        with writer.Writer(Path(folder)) as store, assemble(store, settings, parts) as engine:
            engine.extensions.append(_Onlooker(engine, on_visit))
            engine.run()
