"""What an element's tag, role, id and classes say about its job. These are hints, not rules."""

import re
from functools import lru_cache

# A word with a hyphen after it stands for every word that begins so.
_WORDS = {
    "nav": "nav- menu- topbar toolbar dropdown",
    "header": "header masthead head top",
    "footer": "footer- foot bottom colophon copyright legal",
    "sidebar": "sidebar- side aside rail secondary",
    "widget": "widget-",
    "breadcrumb": "breadcrumb- crumb- path trail",
    "consent": "cookie- consent gdpr cky onetrust ot cmp- cmplz cybot- ccpa",
    "dialog": "modal- popup- dialog overlay drawer offcanvas lightbox popover tooltip flyout",
    "share": "share- sharing social- follow addtoany sharedaddy",
    "related": "related- recommend- similar popular trending recent latest more also upsell-",
    "comment": "comment- disqus respond discussion",
    "reply": "reply replies message- answer- thread- topic- forum- bbp postbit cooked",
    "signup": "newsletter- subscri- signup login signin register optin mailchimp account",
    "advert": "ad ads advert- sponsor- promo- banner cta adsense affiliate",
    "byline": "author- byline bio avatar profile user- signature",
    "meta": "meta metadata date time published posted timestamp stats info",
    "tags": "tag tags taglist tagcloud categor- cat label- badge- chip- topics",
    "paging": "pagin- pager paging prev- next",
    "toc": "toc tableofcontents jump",
    "search": "search- filter- facet- sort- refine-",
    "body": "content body text prose richtext rte wysiwyg markdown editor copy",
    "post": "article- post entry story blog hentry",
    "main": "main primary",
    "manual": "doc docs document- refentry sect- chapter reference api admonition note",
    "product": "product- price- pricing cart sku buy pdp",
    "detail": "description desc detail- spec- overview feature- summary excerpt intro- abstract",
    "card": "card- item tile teaser result- preview thumb-",
    "grid": "grid list listing- collection- archive- loop feed posts products articles",
    "slider": "carousel slide- swiper slick gallery owl",
    "review": "review- rating- testimonial- stars vote- quote",
    "panel": "faq- accordion- tab tabs tabpanel collaps- toggle question panel",
    "title": "title heading headline subtitle",
    "hero": "hero jumbotron cover",
    "caption": "caption credit- figure image media video",
    "action": "btn button- action- control- skip feedback print edit",
    "unseen": "hidden hide sr visually screenreader invisible mobile noprint",
    "notes": "footnote- references citation- bibliography sources disclaimer disclosure",
}
_ELEMENTS = (
    "nav header footer aside main article section form dialog button label figure figcaption "
    "blockquote details li ol dl table noscript address time"
)
_ROLES = {
    **dict.fromkeys(("navigation", "menu", "menubar", "search"), "<nav>"),
    **dict.fromkeys(("dialog", "alertdialog"), "<dialog>"),
    "banner": "<header>",
    "contentinfo": "<footer>",
    "complementary": "<aside>",
    "main": "<main>",
    "article": "<article>",
    "button": "<button>",
    "tab": "panel",
    "tabpanel": "panel",
}
HINTS = (*_WORDS, *(f"<{tag}>" for tag in _ELEMENTS.split()), "not shown", "opens")
BIT = {hint: 1 << number for number, hint in enumerate(HINTS)}
OF_TAG = {tag: BIT[f"<{tag}>"] for tag in _ELEMENTS.split()}
OF_ROLE = {role: BIT[hint] for role, hint in _ROLES.items()}
_HINT_OF = {word: BIT[hint] for hint, line in _WORDS.items() for word in line.split()}
_STEM = re.compile("|".join(word[:-1] for word in _HINT_OF if word.endswith("-")))
_COMPOUND_END = re.compile("(?:nav|menu|sidebar|footer|header|content)$")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Classes that tell of a state, or that differ between the pages of one template.
_PASSING = re.compile(r"\d|active|current|selected|first|last|odd|even|open|^(?:is|has|js)-")


def words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def bits(*hints: str) -> int:
    return sum(BIT[hint] for hint in hints)


@lru_cache(maxsize=20_000)
def _of_word(word: str) -> int:
    word = word.lower()
    if word in _HINT_OF:
        return _HINT_OF[word]
    found = _STEM.match(word) or _COMPOUND_END.search(word)
    return _of_stem(found[0]) if found else 0


def _of_stem(stem: str) -> int:
    return _HINT_OF.get(f"{stem}-") or _HINT_OF[stem]


@lru_cache(maxsize=20_000)
def _of_name(name: str) -> tuple[int, str]:
    hints = 0
    # Such as Tailwind's `md:hidden` and `text-sm`, or WordPress's `tag-menu`.
    if ":" not in name and not name.startswith(("text-", "tag-", "category-", "has-", "no-")):
        for word in _WORD.findall(name.replace("table-of-c", "tableofc")):
            hints |= _of_word(word)
    return hints, "" if _PASSING.search(name) else name[:30]


def hints_of_id(identity: str, tag: str) -> int:
    """None for an id that is made from a heading, and so tells of the subject."""
    is_subject = tag in ("section", "dt", "a") or identity.isupper() or identity.count("-") > 2
    return 0 if is_subject or (len(tag) == 2 and tag[0] == "h") else _of_name(identity[:100])[0]


def read_names(names: str) -> tuple[int, str]:
    """The hints in a `class` or an `id`, and its first lasting name."""
    hints, lasting = 0, ""
    for name in names.split():
        more, stays = _of_name(name)
        hints, lasting = hints | more, lasting or stays
    return hints, lasting
