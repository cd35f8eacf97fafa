"""Language tags, and which of them stand for the same language."""

import re

from lagotto.core.errors import UsageError

_PRIMARY = re.compile(r"\s*([a-z]{2,3})(?![a-z])", re.I)
_TAG = re.compile(r"[a-z]{2,3}([-_][a-z0-9]{2,8})*", re.I)
_SAME = {"nb": "no", "nn": "no", "iw": "he", "fil": "tl"}


def language_code(tag: str | None) -> str | None:
    """The primary part of a language tag: `pt` for `pt-BR`."""
    found = _PRIMARY.match(tag or "")
    return found[1].lower() if found and found[1].lower() != "und" else None


def usual_code(tag: str | None) -> str | None:
    """Like `language_code`, with one code for a language that has several."""
    code = language_code(tag)
    return None if code in (None, "zxx", "mul") else _SAME.get(code or "", code)


def checked_code(typed: str) -> str:
    """`eng` is refused: pages declare the two-letter code of a language that has one."""
    code = usual_code(typed) if _TAG.fullmatch(typed) else None
    if code is None or code not in KNOWN:
        raise UsageError(f"{typed!r} is not a language code, such as en or de.")
    return code


TWO_LETTER = frozenset(
    """aa ab af ak am an ar as av ay az ba be bg bi bm bn bo br bs ca ce ch co cr cs cu cv cy da de
    dv dz ee el en eo es et eu fa ff fi fj fo fr fy ga gd gl gn gu gv ha he hi ho hr ht hu hy hz ia
    id ie ig ii ik io is it iu ja jv ka kg ki kj kk kl km kn ko kr ks ku kv kw ky la lb lg li ln lo
    lt lu lv mg mh mi mk ml mn mr ms mt my na nd ne ng nl no nr nv ny oc oj om or os pa pi pl ps pt
    qu rm rn ro ru rw sa sc sd se sg si sk sl sm sn so sq sr ss st su sv sw ta te tg th ti tk tl tn
    to tr ts tt tw ty ug uk ur uz ve vi vo wa wo xh yi yo za zh zu""".split()  # noqa: SIM905
)
"""The living languages of ISO 639-1, with Latin and a few others."""
KNOWN = TWO_LETTER | {"arz", "ast", "ceb", "ckb", "gsw", "haw", "kab", "nds", "sco", "wuu", "yue"}
