"""--language: which pages are finds, which links wait or are refused, and which copy is kept."""

import pytest

import lagotto
from tests.support.nginx import docs, serve_folders
from tests.support.running import paths_of
from tests.support.server import Reply

TEXTS = {
    "en": "The server listens on every address of the machine unless it is told otherwise.",
    "de": "Der Server lauscht an allen Adressen der Maschine, wenn nichts anderes bestimmt wird.",
    "fr": "Le serveur écoute sur toutes les adresses de la machine, sauf indication contraire.",
}


def written(language, name, *links, head="", declared=True):
    own = " ".join(f"{name}{letter}" for letter in "abc") if declared else name
    anchors = "".join(f'<a href="{link}">.</a>' for link in links)
    lang = f' lang="{language}"' if declared else ""
    return f"<html{lang}><title>{name}</title>{head}<p>{TEXTS[language]} {own}</p>{anchors}"


def test_finds_are_in_the_wanted_languages_whether_declared_or_guessed(serve, out):
    routes = {f"/{n}": written(code, f"n{n}", declared=False) for n, code in enumerate(TEXTS)}
    routes["/said"] = written("de", "said").replace('"de"', '"de-AT"')
    routes["/served"] = Reply("<p>Server</p>", headers={"Content-Language": "fr"})
    routes["/short"] = "<p>Server</p>"
    site = serve({"/": written("fr", "home", *routes), **routes})
    crawl = lagotto.crawl(site.url, out, target_text="(?i)serve", language="EN,de-CH", delay=0)
    assert sorted(paths_of(crawl, relevant=True)) == ["/0", "/1", "/said", "/short"]
    assert crawl.why(f"{site.url}2").evidence == "its language seems to be fr, not en or de"
    crawl.adjust(language="fr")
    assert sorted(paths_of(crawl, relevant=True)) == ["/", "/2", "/served", "/short"]


@pytest.mark.parametrize("typed", ["english", "eng", "e", "en de"])
def test_what_is_no_language_code_is_refused(out, typed):
    with pytest.raises(lagotto.UsageError, match="not a language code"):
        lagotto.crawl("http://127.0.0.1:1/", out, language=typed)


@pytest.mark.parametrize(
    ("english", "french"),
    [
        ("/en/p{}", "/fr/p{}"),
        ("/p{}", "/fr-FR/p{}"),
        ("/p{}?lang=en", "/p{}?lang=fr"),
        ("/p{}", "/p{}?hl=fr"),
        ("/p{}.en.html", "/p{}.fr.html"),
    ],
)
def test_translations_are_tried_twice_and_then_refused(serve, out, english, french):
    routes = {french.format(n): written("fr", f"f{n}") for n in range(8)}
    routes |= {english.format(n): written("en", f"e{n}") for n in range(8)}
    site = serve({"/": written("en", "home", *routes), **routes})
    crawl = lagotto.crawl(site.url, out, language="en", delay=0)
    assert {english.format(n) for n in range(8)} <= set(site.paths)
    assert 2 <= sum("fr" in path for path in site.paths) <= 4
    assert crawl.why(site.origin + french.format(7)).rule == "language: a translation into fr"
    lagotto.resume(out, language="none")
    assert sorted(site.paths) == sorted(["/", *routes])


def test_hreflang_tells_translations_whose_urls_do_not(serve, out):
    routes = {f"/seite{n}": written("de", f"d{n}") for n in range(8)}
    for n in range(8):
        head = f'<link rel="alternate" hreflang="de" href="/seite{n}">'
        routes[f"/page{n}"] = written("en", f"e{n}", f"/page{n + 1}", f"/seite{n}", head=head)
    site = serve(routes)
    crawl = lagotto.crawl(f"{site.url}page0", out, language="en", max_pages=9, delay=0)
    assert site.paths == [f"/page{n}" for n in range(9)]
    assert "another language" in crawl.why(f"{site.url}seite3").reasons[0]
    lagotto.resume(out, max_pages="none")
    assert len(site.paths) <= 13


def test_no_page_in_the_wanted_language_is_lost(serve, out):
    """/it/ is a department, and one English page can be reached only through French ones."""
    routes = {
        f"/{part}/{n}": written("en", f"{part}{n}") for part in ("it", "en") for n in range(5)
    }
    routes |= {f"/fr/a{n}": written("fr", f"f{n}", f"/fr/a{n + 1}") for n in range(6)}
    site = serve({"/": written("en", "home", *routes), **routes, "/fr/a6": written("en", "last")})
    lagotto.crawl(site.url, out, language="en", delay=0)
    assert sorted(site.paths) == sorted(site.routes)


def test_the_wanted_languages_copy_is_the_original(serve, out):
    copies = {f"/{code}/a": written("en", "same") for code in ("da", "ru", "en")}
    site = serve(copies)
    crawl = lagotto.crawl([site.origin + path for path in copies], out, language="en", delay=0)
    assert [page.duplicate_of for page in crawl.pages()] == [f"{site.url}en/a"] * 2 + [None]
    assert crawl.status().duplicates == 2


def test_the_apache_manual_is_fetched_in_english_alone(out):
    manual = docs("apache2-doc")
    with serve_folders(manual) as (root,):
        crawl = lagotto.crawl(root, out, language="en", scope="host", delay=0, per_host=4)
    pages = [page for page in crawl.pages() if page.status == 200]
    english = [page for page in pages if page.url.startswith(f"{root}en/")]
    assert len(english) > 235 and len(pages) < 1.3 * len(english)
    assert [page.url for page in english if page.duplicate_of] == []
