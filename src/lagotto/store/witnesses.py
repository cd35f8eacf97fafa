"""What has worked before, and so can show whether a host or the network is up."""

from lagotto.core.urls import first_id, host_of, last_id
from lagotto.store.folder import Folder

_MOST = 3
_LARGEST = 1_000_000


def pages_that_worked(folder: Folder, origin: str) -> list[str]:
    """A few small pages of an origin."""
    query = """
        SELECT url FROM urls CROSS JOIN fetches ON seq = urls.fetch
        WHERE id BETWEEN ?1 AND ?2 AND substr(url, 1, length(?3)) = ?3
            AND status = 200 AND error = '' AND size < ?4
        LIMIT ?5"""
    host = host_of(origin)
    rows = folder.db.execute(query, (first_id(host), last_id(host), f"{origin}/", _LARGEST, _MOST))
    return [url for (url,) in rows]


def origins_that_worked(folder: Folder) -> list[str]:
    """Those whose robots.txt was asked for last, and was had or known to be missing."""
    query = "SELECT origin FROM robots WHERE error = '' ORDER BY fetched_at DESC LIMIT ?"
    return [origin for (origin,) in folder.db.execute(query, (_MOST,))]
