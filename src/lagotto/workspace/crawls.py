"""A folder of crawls, for callers that are trusted with nothing outside it."""

import logging
import os
from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache, partial
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import IO, Any, Unpack
from zipfile import ZIP_DEFLATED, ZipFile

from lagotto.api.facade import Crawl
from lagotto.core import plugins
from lagotto.core.errors import FolderBusyError, FolderError, LagottoError, UsageError, unknown
from lagotto.core.settings import AIMS, Settings
from lagotto.core.textfiles import read_text
from lagotto.engine.plan import make_plan
from lagotto.focus.strategies import STRATEGIES
from lagotto.refresh.budget import parse_budget
from lagotto.store.categories import trees_of
from lagotto.store.filters import Filters
from lagotto.store.schema import DATABASE, LOCK
from lagotto.text.taxonomy.tree import parse_tree
from lagotto.workspace.confinement import Confinement
from lagotto.workspace.shelf import Configs, MissingError, Trees, new_name
from lagotto.workspace.slots import Slot, Task, TaskRecord

log = logging.getLogger("lagotto")
_STATE = ".lagotto"
_SLOTS: dict[Task, str] = {
    "crawl": "run",
    "resume": "run",
    "refresh": "run",
    "watch": "watch",
    "categorize": "categorize",
}

Values = Mapping[str, Any]
"""Settings by name, with the start pages under `seeds`."""


def strategies() -> list[str]:
    return [*STRATEGIES, *plugins.declared("strategies")]


def _budget(text: str) -> str:
    parse_budget(text)
    return text.strip()


def _failures(*checks: Callable[[], object]) -> list[UsageError]:
    errors = []
    for check in checks:
        try:
            check()
        except UsageError as error:
            errors.append(error)
    return errors


def _age(folder: Path) -> float:
    """The lock is made with the crawl and never written, while readers touch all else."""
    try:
        return -(folder / LOCK).stat().st_mtime
    except OSError:
        return 0.0


class Workspace:
    """Each crawl is a folder in `path`. If `path` is itself a crawl, that is the only one."""

    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        allow_paths: Iterable[str | os.PathLike[str]] = (),
        allow_env: Iterable[str] = (),
        allow_all: bool = False,
    ) -> None:
        self.confinement = Confinement(Path(path), allow_paths, allow_env, allow_all)
        self.path = self.confinement.root
        try:
            self.path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise FolderError(f"Cannot use {path} as a folder: {error.strerror}.") from error
        self.configs, self.trees = Configs(self.confinement), Trees(self.confinement)
        # An open crawl remembers what was costly to count.
        self._opened = lru_cache(maxsize=8)(lambda path, inode: Crawl(path))

    @property
    def single(self) -> bool:
        return os.path.isfile(self.path / DATABASE)

    def names(self) -> list[str]:
        """The crawls, the newest first."""
        folders = [self.path] if self.single else sorted(self.path.iterdir())
        crawls = [f for f in folders if f.name.isprintable() and self._is_crawl(f)]
        return [folder.name for folder in sorted(crawls, key=_age)]

    def free_name(self, stem: str) -> str:
        names = (f"{stem}-{number}" for number in count(1))
        return next(name for name in names if not os.path.lexists(self.path / name))

    def _is_crawl(self, folder: Path) -> bool:
        return self.confinement.holds(folder) and os.path.isfile(folder / DATABASE)

    def open(self, name: str) -> Crawl:
        folder = self.path if self.single else self.path / name
        if (
            name != folder.name
            or name == ".."
            or not (name.isprintable() and self._is_crawl(folder))
        ):
            raise MissingError(f"There is no crawl called {name!r}.")
        self.confinement.folder(str(folder))
        crawl: Crawl = self._opened(folder, (folder / DATABASE).stat().st_ino)
        return crawl

    def problems(self, name: str, values: Values) -> list[UsageError]:
        """All that would keep a crawl from starting, as far as can be told without running it."""
        alone = [partial(self._each, {setting: value}) for setting, value in values.items()]
        found = _failures(partial(self._vacant, name), partial(self._seeds, values), *alone)
        return found or _failures(partial(self._checked, values))

    def start(self, name: str, values: Values) -> TaskRecord:
        if problems := self.problems(name, values):
            raise problems[0]
        seeds, options = self._checked(values)
        return self._launch(name, "crawl", path=str(self.path / name), seeds=seeds, options=options)

    def resume(self, name: str, values: Values, retry: bool = False) -> TaskRecord:
        crawl = self._idle(name, values)
        seeds, options = self._checked(values, Settings().updated(crawl.settings))
        path = str(crawl.path)
        return self._launch(name, "resume", path=path, seeds=seeds, retry=retry, options=options)

    def refresh(self, name: str, budget: str) -> TaskRecord:
        """One round."""
        path = str(self._idle(name, {}).path)
        return self._launch(name, "refresh", path=path, budget=_budget(budget))

    def schedule(self, name: str, budget: str) -> TaskRecord:
        """Rounds at a rate such as `2000/day`, until `unschedule`."""
        path, budget = str(self._confined(name, {}).path), _budget(budget)
        self.unschedule(name)
        return self._launch(name, "watch", path=path, budget=budget)

    def unschedule(self, name: str) -> None:
        self.open(name)
        self._slot(name, _SLOTS["watch"]).stop()

    def restore_schedules(self) -> None:
        """Start again those whose process was lost, as at a restart of the machine."""
        for name in self.names():
            try:
                job = self._slot(name, _SLOTS["watch"]).read()
                if job and job.state == "lost":
                    self.schedule(name, job.note)
            except (LagottoError, OSError) as error:
                log.warning("The refresh schedule of %s could not be restored. %s", name, error)

    def adjust(self, name: str, values: Values) -> None:
        """Aims may name files, which a fresh judge reads."""
        options: Any = values
        if AIMS.isdisjoint(values):
            self.open(name).adjust(**options)
            return
        if "seeds" in values:
            raise UsageError("Seeds are added by themselves, and are no setting.", "seeds")
        self._confined(name, values).adjust(**self._each(values)[1])

    def add_seeds(self, name: str, seeds: list[str]) -> None:
        self.open(name).add_seeds(*self.confinement.settings({"seeds": seeds})["seeds"])

    def tree_of(self, name: str) -> str:
        """The text of the category file behind a crawl's categories."""
        return next((tree["text"] for tree in trees_of(self.open(name)._folder)), "")

    def categorize(self, name: str, text: str) -> TaskRecord:
        """Examples count if the crawl holds them. No file is read."""
        parse_tree(text, "The category tree")
        return self._launch(name, "categorize", path=str(self.open(name).path), text=text)

    def zip_files(self, name: str, sink: IO[bytes], **filters: Unpack[Filters]) -> None:
        """The export `files`, which is a folder, as one stream."""
        crawl, scratch = self.open(name), Path(self.confinement.path(_STATE))
        scratch.mkdir(exist_ok=True)
        with TemporaryDirectory(dir=scratch) as folder:
            crawl.export(folder, "files", **filters)
            with ZipFile(sink, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
                for file in Path(folder).rglob("*"):
                    archive.write(file, file.relative_to(folder))

    def jobs(self, name: str) -> list[TaskRecord]:
        """The latest job of each kind that was started here for a crawl."""
        slots = (self._slot(name, slot) for slot in dict.fromkeys(_SLOTS.values()))
        return [job for slot in slots if (job := slot.read())]

    def _slot(self, name: str, slot: str) -> Slot:
        return Slot(Path(self.confinement.folder(os.path.join(_STATE, name, slot))))

    def _launch(self, name: str, task: Task, **arguments: object) -> TaskRecord:
        return self._slot(name, _SLOTS[task]).start(task, arguments, self.path)

    def _vacant(self, name: str) -> None:
        if self.single:
            cause = "The served folder is itself a crawl. Serve its parent to start others."
            raise UsageError(cause, "name")
        if os.path.lexists(self.path / new_name(name)) and not self._never_began(name):
            raise UsageError(f"The name {name!r} is taken. Choose another.", "name")

    def _never_began(self, name: str) -> bool:
        """A crawl whose seeds all failed holds nothing, and gives way to a corrected one."""
        try:
            status = self.open(name).status()
        except LagottoError:
            return False
        return (status.state, status.ended) == ("ended", "seeds") and status.pages <= status.errors

    def _seeds(self, values: Values) -> None:
        if not values.get("seeds"):
            raise UsageError("Give at least one address to start from.", "seeds")

    def _each(self, values: Values) -> tuple[list[str], dict[str, Any]]:
        """Seeds and options, each of which is allowed and makes sense by itself."""
        options = self.confinement.settings(values)
        seeds = options.pop("seeds", None) or []
        if not isinstance(seeds, list) or not all(isinstance(s, str) and s.strip() for s in seeds):
            raise UsageError("The seeds must be a list of addresses.", "seeds")
        settings = Settings().updated(options)
        self.confinement.settings(settings.stored())
        if settings.strategy and settings.strategy not in strategies():
            raise unknown("strategy", settings.strategy, strategies(), "strategy")
        if settings.categories:
            try:
                text = read_text(settings.categories, "category file")
            except UsageError as error:
                raise UsageError(str(error), "categories") from error
            self.confinement.tree(text, settings.categories)
        return seeds, options

    def _checked(
        self, values: Values, earlier: Settings | None = None
    ) -> tuple[list[str], dict[str, Any]]:
        seeds, options = self._each(values)
        make_plan(seeds, options, earlier)
        return seeds, options

    def _idle(self, name: str, values: Values) -> Crawl:
        crawl = self._confined(name, values)
        if crawl.running:
            raise FolderBusyError(f"{name} is running. Wait for it, or stop it first.")
        return crawl

    def _confined(self, name: str, replaced: Values) -> Crawl:
        """A crawl that may fetch. One from the command line can name anything at all."""
        crawl = self.open(name)
        kept = {n: value for n, value in crawl.settings.items() if n not in replaced}
        # The crawl has its own copy of the category file, so only the examples are read.
        file = kept.pop("categories", None)
        self.confinement.settings(kept | {"seeds": crawl.seeds})
        if file:
            self.confinement.tree(crawl.tree, file)
        return crawl
