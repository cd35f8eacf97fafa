"""Pages that answer without giving what was asked for: soft 404s and bot checks."""

import re

from lagotto.core.records import Document

SOFT_404, BOT_CHECK = "soft 404", "bot check"
_MISSING = (
    r"(?:(?:the |this |that )?(?:requested )?"
    r"(?:page|file|article|product|item|post|content|document|resource|url)s? "
    r"(?:\S*/\S* )?(?:(?:that )?you(?: are| were|['’]re)? (?:requested|looking for|asked for) )?"
    r"(?:(?:was |is |could |can)?(?: ?not|n['’]t|['’]t) (?:be )?found"
    r"|(?:does not|doesn['’]t|no longer) exists?|is no longer available)"
    r"|(?:we )?(?:could ?not|couldn['’]t|can ?not|can['’]t) find (?:the|that|this) page"
    r"(?: you(?: are| were|['’]re)? (?:requested|looking for))?"
    r"|not found|nothing (?:was )?found|no such (?:page|product|item|article)"
    r"|no (?:more )?results|no (?:more )?(?:results|items|posts|products|entries) (?:were )?found"
    r"|seite (?:wurde )?nicht gefunden|page (?:non trouvée|introuvable)"
    r"|p[áa]gina (?:no encontrada|não encontrada|non trovata|niet gevonden)"
    r"|страница не найдена|sayfa bulunamadı|nie znaleziono strony"
    r"|ページが見つかりません(?:でした)?|页面不存在|页面未找到|페이지를 찾을 수 없습니다)"
)
_CODE = r"(?:(?:http |error )?404(?: error)?)"
_APOLOGY = r"(?:(?:oops|whoops|sorry|error|we['’]re sorry)\W+(?:but )?)*"
_NOT_FOUND = re.compile(
    rf"{_APOLOGY}(?:(?:{_CODE}\W+)?{_MISSING}(?:\W+{_CODE})?|error 404|404 error)"
    r"(?: on this (?:server|site))?(?:[.!。].*|\W*)"
)
_TITLE_PARTS = re.compile(r" [|–—·:-]+ |: ")
_CHALLENGE_TITLE = re.compile(
    r"(?:just a moment|attention required|one more step|are you (?:a )?(?:robot|human)"
    r"|(?:human|bot|security) (?:verification|check)|robot check|pardon our interruption"
    r"|ddos-guard|captcha|checking your browser|making sure you['’]re not a bot)\W*"
)
_CHALLENGE = re.compile(
    r"checking (?:your browser|if the site connection is secure)"
    r"|(?:verify(?:ing)?|confirm|prove|make sure) (?:that )?you(?: are|['’]re) "
    r"(?:a human|human|not a (?:ro)?bot)|enable javascript and cookies to continue"
    r"|unusual traffic from your|complete the (?:security check|captcha)|incapsula incident"
)


def dud(status: int, document: Document) -> str:
    """`soft 404`, `bot check` or an empty string. A long page only writes about such things."""
    if len(document.text) > 3_000 or document.listing:
        return ""
    titles = _TITLE_PARTS.split(document.title.lower())
    text = document.text.lower()
    is_bare = len(text) < 600 and len(document.links) < 10
    if is_bare and _CHALLENGE.search(text) and not (document.has_form and len(text) > 300):
        return BOT_CHECK
    if len(text) < 1_000 and any(map(_CHALLENGE_TITLE.fullmatch, titles)):
        return BOT_CHECK
    if not 200 <= status < 300:
        return ""
    lines = text.split("\n", 6)[:6] if len(text) < 500 else []
    if len(text) < 1_500 and "page" in text:
        # Further down, after the menus, only a line about the page itself is clear enough.
        lines += [line for line in text.split("\n") if "page" in line]
    return SOFT_404 if any(map(_NOT_FOUND.fullmatch, titles + lines)) else ""
