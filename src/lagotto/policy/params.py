"""Query parameters that make one page look like many: session ids and tracking tags."""

import re
from collections.abc import Container, Iterable
from fnmatch import translate
from typing import NamedTuple
from urllib.parse import unquote_plus

from lagotto.core.settings import Settings

_TRACKING = (
    "utm_* pk_campaign pk_kwd pk_source pk_medium mtm_* hsa_* gclid gclsrc gad_source dclid gbraid "
    "wbraid srsltid fbclid igshid msclkid twclid ttclid yclid li_fat_id mc_cid mc_eid mkt_tok _ga "
    "_gl _hsenc _hsmi __hstc __hssc __hsfp _openstat oly_anon_id oly_enc_id vero_id s_kwcid"
)
_SESSIONS = "jsessionid phpsessid phpsessionid aspsessionid* asp.net_sessionid cfid cftoken oscsid"
# These also name real things, such as a story or a conference session: see `sessions.py`.
_MAYBE_SESSION = re.compile(r"s|(?:zen|sess?|session|s)[_-]?(?:id|key|token)|session|sess")
_TOKEN = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])[\w,.%-]{16,}|[0-9a-fA-F]{24,}", re.A)
_HEX_TOKEN = re.compile(r"[0-9a-f]{32}")
_IN_PATH = re.compile(
    r"(?:;|%3B)(?:jsessionid|phpsessid|sessionid|session_id|sessid|sid)(?:=|%3D)[^/;]*"
    r"|/\((?:[a-z]\([\w-]{20,}\))+\)(?=/)",  # ASP.NET without cookies: /(S(...))/
    re.I,
)
_COOKIELESS = "asp.net_sessionid"


def _any_of(globs: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(translate(glob.lower()) for glob in globs) or "(?!)")


class Dropped(NamedTuple):
    name: str
    token: str = ""
    """Its value, if it only looks like a session id and may be the page's own."""


class Params:
    """Strips session ids and tracking tags, and applies --query, --keep-param and --drop-param."""

    def __init__(self, settings: Settings) -> None:
        self._keep = _any_of(settings.keep_param)
        dropped = [*_TRACKING.split(), *_SESSIONS.split(), *settings.drop_param]
        self._drop = _any_of(["*"] if settings.query == "drop" else dropped)

    def clean(self, url: str, keep: Container[Dropped] = ()) -> str:
        """A normalised URL without those parameters. The others keep their order and spelling."""
        if "?" not in url and ";" not in url and "(" not in url:
            return url
        return self.split(url, keep)[0]

    def keeps(self, name: str) -> bool:
        """Whether a parameter stays, whatever its value."""
        is_suspect = self._drop.match(name) or _MAYBE_SESSION.fullmatch(name)
        return bool(self._keep.match(name)) or not is_suspect

    def with_tokens(self, url: str) -> str:
        """Like `clean`, but what only looks like a session id stays."""
        cleaned, dropped = self.split(url)
        tokens = [one for one in dropped if one.token]
        return self.clean(url, tokens) if tokens else cleaned

    def split(self, url: str, keep: Container[Dropped] = ()) -> tuple[str, list[Dropped]]:
        """The clean URL, and what was dropped from it."""
        dropped: list[Dropped] = []

        def stays(verdict: Dropped | None) -> bool:
            if verdict is None or verdict in keep:
                return True
            dropped.append(verdict)
            return False

        def in_path(found: re.Match[str]) -> str:
            return found[0] if stays(self._judge_in_path(found[0])) else ""

        path, mark, query = url.partition("?")
        path = _IN_PATH.sub(in_path, path)
        pairs = query.split("&")
        kept = [pair for pair in pairs if stays(self._judge(pair))]
        dropped = [one for one in dropped if one.name]
        if len(kept) < len(pairs) and not any(kept):
            return path, dropped
        return path + mark + "&".join(_IN_PATH.sub(in_path, pair) for pair in kept), dropped

    def _judge_in_path(self, part: str) -> Dropped | None:
        name, _, value = unquote_plus(part)[1:].partition("=")
        name = _COOKIELESS if part.startswith("/") else name.lower()
        if self._keep.match(name):
            return None
        if name == "sid":
            return Dropped(name, value) if _TOKEN.fullmatch(value) else None
        return Dropped(name)

    def _judge(self, pair: str) -> Dropped | None:
        name, _, value = pair.partition("=")
        name = unquote_plus(name).lower().removeprefix("amp;")
        if self._keep.match(name):
            return None
        if self._drop.match(name):
            return Dropped(name)
        token = _HEX_TOKEN if name == "s" else _TOKEN
        if _MAYBE_SESSION.fullmatch(name) and token.fullmatch(value):
            return Dropped(name, value)
        return None
