"""Starting, watching and steering crawls."""

from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from lagotto.api import ClusterStatus, HostStatus, LagottoError, Sample, Status
from lagotto.web.indexing import Indexing, indexing_of
from lagotto.web.routes.common import (
    WHOLE_URL,
    Body,
    Listing,
    Opened,
    Paging,
    Space,
    Values,
    fetched_page,
)
from lagotto.web.routes.starting import Config, NewCrawl
from lagotto.workspace.crawls import Workspace
from lagotto.workspace.slots import TaskRecord

router = APIRouter(prefix="/crawls", tags=["Watch and steer"])
_SEEDS_SHOWN = 1000


class CrawlInfo(BaseModel):
    name: str
    status: Status | None = Field(default=None, description="Null if the folder cannot be read.")
    problem: str | None = None
    seeds: list[str] = Field(default=[], description=f"The first {_SEEDS_SHOWN:,}.")
    settings: dict[str, Any] = Field(default={}, description="Those that are not the defaults.")
    jobs: list[TaskRecord] = Field(
        default=[], description="The latest work of each kind started here."
    )
    indexing: Indexing | None = Field(default=None, description="What a search is waiting for.")


class Resumption(Body):
    settings: Values = {}  # noqa: RUF012
    retry: bool = Field(False, description="Try unreachable sites and failed URLs again.")


class Seeds(Body):
    seeds: list[str] = Field(min_length=1)


class Site(Body):
    site: str = Field(description="A host's name, or one of its URLs.")


class Label(Body):
    url: str = Field(pattern=WHOLE_URL)
    relevant: bool


def _info(workspace: Workspace, name: str) -> CrawlInfo:
    crawl = workspace.open(name)
    return CrawlInfo(
        name=name,
        status=crawl.status(),
        seeds=crawl.seeds[:_SEEDS_SHOWN],
        settings=crawl.settings,
        jobs=workspace.jobs(name),
        indexing=indexing_of(crawl),
    )


def _info_or_problem(workspace: Workspace, name: str) -> CrawlInfo:
    try:
        return _info(workspace, name)
    except LagottoError as error:
        return CrawlInfo(name=name, problem=str(error))


@router.get("")
def list_crawls(workspace: Space, paging: Paging) -> Listing[CrawlInfo]:
    """The crawls in the served folder, however they were started, the newest first."""
    names = workspace.names()[paging.offset :]
    return paging.of(_info_or_problem(workspace, name) for name in names)


@router.post("", status_code=201)
def start_crawl(crawl: NewCrawl, workspace: Space) -> TaskRecord:
    """Start a crawl in a process of its own. This answers once it is under way."""
    return workspace.start(crawl.name, crawl.settings)


@router.get("/{name}")
def read_crawl(name: str, workspace: Space) -> CrawlInfo:
    return _info(workspace, name)


@router.get("/{name}/history")
def history(crawl: Opened, points: Annotated[int, Query(ge=1, le=2000)] = 200) -> list[Sample]:
    """The totals over time."""
    return crawl.history(points=points)


@router.get("/{name}/hosts")
def hosts(
    crawl: Opened, paging: Paging, order: Literal["pages", "finds", "errors"] = "pages"
) -> Listing[HostStatus]:
    return paging.of(crawl.hosts(order=order, **paging.probe))


@router.get("/{name}/cluster")
def cluster(crawl: Opened) -> ClusterStatus | None:
    """The workers and partitions of a crawl on many machines. Null for any other."""
    return crawl.cluster_status()


@router.post("/{name}/pause", status_code=204)
def pause(crawl: Opened) -> None:
    crawl.pause()


@router.post("/{name}/unpause", status_code=204)
def unpause(crawl: Opened) -> None:
    crawl.unpause()


@router.post("/{name}/stop", status_code=204)
def stop(crawl: Opened) -> None:
    crawl.stop()


@router.post("/{name}/resume")
def resume(name: str, resumption: Resumption, workspace: Space) -> TaskRecord:
    """Run a crawl that has ended again, perhaps with other settings or more seeds."""
    return workspace.resume(name, resumption.settings, resumption.retry)


@router.patch("/{name}/settings", status_code=204)
def adjust(name: str, config: Config, workspace: Space) -> None:
    """Change aims, limits, scope rules or the delay, without stopping. Null lifts a limit."""
    workspace.adjust(name, config.settings)


@router.post("/{name}/seeds", status_code=204)
def add_seeds(name: str, added: Seeds, workspace: Space) -> None:
    workspace.add_seeds(name, added.seeds)


@router.post("/{name}/blocks", status_code=204)
def block(crawl: Opened, blocked: Site) -> None:
    """Fetch nothing more from a host."""
    crawl.block(blocked.site)


@router.post("/{name}/labels", status_code=204)
def label(crawl: Opened, label: Label) -> None:
    """Correct the verdict on a page. The judge learns, and the frontier follows."""
    crawl.label(fetched_page(crawl, label.url).url, label.relevant)


@router.delete("/{name}/labels", status_code=204)
def unlabel(crawl: Opened, url: Annotated[str, Query(pattern=WHOLE_URL)]) -> None:
    """Take a label back. The judge forgets it, and judges the stored pages again."""
    crawl.unlabel(fetched_page(crawl, url).url)
