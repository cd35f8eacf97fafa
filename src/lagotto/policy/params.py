"""Query parameters that make one page look like many: session ids and tracking tags."""

import re
from collections.abc import Iterable
from fnmatch import translate
from urllib.parse import unquote_plus

from lagotto.core.settings import Settings

_TRACKING = (
    "utm_* pk_campaign pk_kwd pk_source pk_medium mtm_* hsa_* gclid gclsrc gad_source dclid gbraid "
    "wbraid srsltid fbclid igshid msclkid twclid ttclid yclid li_fat_id mc_cid mc_eid mkt_tok _ga "
    "_gl _hsenc _hsmi __hstc __hssc __hsfp _openstat oly_anon_id oly_enc_id vero_id s_kwcid"
)
_SESSIONS = "jsessionid phpsessid phpsessionid aspsessionid* asp.net_sessionid cfid cftoken oscsid"
# These also name real things, such as a story or a conference session, so the value decides.
_MAYBE_SESSION = re.compile(r"s|(?:zen|sess?|session|s)[_-]?(?:id|key|token)|session|sess")
_TOKEN = re.compile(r"(?=.*\d)(?=.*[a-zA-Z])[\w,.%-]{16,}|[0-9a-fA-F]{24,}", re.A)
_HEX_TOKEN = re.compile(r"[0-9a-f]{32}")
_IN_PATH = re.compile(
    r"(?:;|%3B)(?:jsessionid|phpsessid|sessionid|session_id|sessid|sid)(?:=|%3D)[^/;]*"
    r"|/\((?:[a-z]\([\w-]{20,}\))+\)(?=/)",  # ASP.NET without cookies: /(S(...))/
    re.I,
)


def _any_of(globs: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(translate(glob.lower()) for glob in globs) or "(?!)")


class Params:
    """Strips session ids and tracking tags, and applies --query, --keep-param and --drop-param."""

    def __init__(self, settings: Settings) -> None:
        self._keep = _any_of(settings.keep_param)
        dropped = [*_TRACKING.split(), *_SESSIONS.split(), *settings.drop_param]
        self._drop = _any_of(["*"] if settings.query == "drop" else dropped)

    def clean(self, url: str) -> str:
        """A normalised URL without those parameters. The others keep their order and spelling."""
        if "?" not in url and ";" not in url and "(" not in url:
            return url
        path, mark, query = url.partition("?")
        path = _IN_PATH.sub(self._in_path, path)
        pairs = query.split("&")
        kept = [pair for pair in pairs if self._stays(pair)]
        if len(kept) < len(pairs) and not any(kept):
            return path
        return path + mark + "&".join(_IN_PATH.sub(self._in_path, pair) for pair in kept)

    def _in_path(self, found: re.Match[str]) -> str:
        name, _, value = found[0][1:].lower().partition("=")
        is_real = name == "sid" and not _TOKEN.fullmatch(value)
        return found[0] if is_real or self._keep.match(name) else ""

    def _stays(self, pair: str) -> bool:
        name, _, value = pair.partition("=")
        name = unquote_plus(name).lower().removeprefix("amp;")
        if self._keep.match(name):
            return True
        token = _HEX_TOKEN if name == "s" else _TOKEN
        if _MAYBE_SESSION.fullmatch(name) and token.fullmatch(value):
            return False
        return not self._drop.match(name)
