"""What the routes share: the workspace, the crawl that a path names, and paging."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Annotated, Any, Generic, TypeVar

from fastapi import Depends, Query, Request
from pydantic import BaseModel, ConfigDict, Field, model_validator

from lagotto.api import Crawl, FolderError, LagottoError, Page, UsageError
from lagotto.workspace.crawls import Workspace
from lagotto.workspace.shelf import MissingError

Item = TypeVar("Item")


def _workspace(request: Request) -> Workspace:
    workspace: Workspace = request.app.state.workspace
    return workspace


Space = Annotated[Workspace, Depends(_workspace)]


def _crawl(name: str, workspace: Space) -> Crawl:
    return workspace.open(name)


Opened = Annotated[Crawl, Depends(_crawl)]
WHOLE_URL = r"^[A-Za-z][A-Za-z0-9+.-]*://"
"""Anything else would be tried as a path, and the answer would tell whether that exists."""
Url = Annotated[str, Query(pattern=WHOLE_URL, max_length=8192)]


def fetched_page(crawl: Opened, url: Url) -> Page:
    try:
        return crawl.page(url)
    except (UsageError, FolderError):
        raise
    except LagottoError as error:
        raise MissingError(f"{url} has not been fetched.") from error


Fetched = Annotated[Page, Depends(fetched_page)]

Value = bool | int | float | str | list[str] | None
Values = Annotated[
    dict[str, Value],
    Field(description="Settings by their Python names, with the start pages under `seeds`."),
]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    @model_validator(mode="after")
    def _is_text(self) -> Any:
        """JSON can carry half a surrogate pair, which no file or database can."""
        self.model_dump_json()
        return self


class Listing(BaseModel, Generic[Item]):
    items: list[Item]
    more: bool = Field(description="Whether a higher offset would give more.")


@dataclass
class _Paging:
    limit: Annotated[int, Query(ge=1, le=500)] = 50
    offset: Annotated[int, Query(ge=0, le=10**9)] = 0

    @property
    def probe(self) -> dict[str, Any]:
        """One more than was asked for tells whether there are more, with no counting."""
        return {"limit": self.limit + 1, "offset": self.offset}

    def of(self, found: Iterable[Item]) -> Listing[Item]:
        items = list(islice(found, self.limit + 1))
        return Listing(items=items[: self.limit], more=len(items) > self.limit)


Paging = Annotated[_Paging, Depends()]
