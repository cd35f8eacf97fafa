"""The keyword arguments of `crawl` and `resume`, for type checkers and editors."""

from collections.abc import Callable, Sequence
from os import PathLike
from typing import Literal, TypedDict

from lagotto.core.protocols import Brief, Judge, Strategy

File = str | PathLike[str]
Many = str | Sequence[str]


class Options(TypedDict, total=False):
    """The command line's options. Sizes and times are numbers, or texts such as 2GB and 10m."""

    config: File
    topic: str
    like: File | Sequence[File]
    unlike: File | Sequence[File]
    target_type: Many
    target_url: str
    target_text: str
    categories: File
    min_relevance: float
    min_file_size: int | str | None
    max_file_size: int | str
    list_files: bool
    model: File
    judge: str | Callable[[Brief], Judge]
    strategy: str | Callable[[Brief, Judge | None], Strategy]
    random_seed: int
    hard_focus: bool
    min_score: float | None
    warm_start: File
    scope: Literal["prefix", "host", "domain", "web"]
    allow: Many
    deny: Many
    max_depth: int | None
    max_path_depth: int | None
    allow_private: bool
    allow_network: Many
    deny_network: Many
    query: Literal["keep", "drop"]
    keep_param: Many
    drop_param: Many
    sitemaps: Literal["announced", "guess", "never"]
    not_trap: Many
    map: Many
    forms: bool
    form_budget: int
    max_pages: int | None
    max_time: float | str | None
    max_bytes: int | str | None
    max_per_host: int | None
    max_finds: int | None
    give_up_after: int | None
    max_page_size: int | str
    timeout: float | str
    retries: int
    delay: float | str
    per_host: int
    per_ip: int
    concurrency: int
    user_agent: str
    contact: str
    proxy: str | None
    ca_file: File
    render: Literal["never", "auto", "always"]
    field: Many
    watch_selector: str | None
    ignore_selector: str | None
    processes: int
    auth: str
    header: Many
    cookies: File
    login_url: str
    login_field: Many
    auth_origin: str
    cluster: str
    store: File
    workers: int
    ray: str
    partition_by: Literal["domain", "ip"]
    region: Many
    assignment: Literal["dynamic", "static"]
    foreign_links: Literal["exchange", "firewall", "crossover"]
