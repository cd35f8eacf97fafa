import csv
import io
import os
import shutil

import pytest

import lagotto
from lagotto.store import model
from tests.support.server import Site

APPEAL = "Our club depends on the gifts of its members, so please remember us in your will."
BIRDS = ["wren", "robin", "swift", "heron", "crane"]


def note(bird):
    links = " ".join(f'<a href="/{other}">{other}</a>' for other in BIRDS)
    return (
        f"<title>The {bird} | Bird club</title><nav>{links}</nav><div><h1>The {bird}</h1>"
        f"<p>The {bird} was seen near the mill, where the {bird} feeds among the reeds.</p>"
        f"<p class=when>In May, says the {bird} warden.</p><p>{APPEAL}</p></div>"
    )


@pytest.fixture(scope="module")
def site():
    site = Site({f"/{bird}": note(bird) for bird in BIRDS})
    yield site
    site.close()


def crawled(site, folder, **options):
    return lagotto.crawl(site.url.rstrip("/") + "/wren", folder, delay=0, **options)


def main_texts(folder):
    return [page.main_text for page in lagotto.open(folder).pages()]


def test_a_stored_page_loses_its_sites_template_whatever_became_of_the_cache(site, tmp_path):
    crawl = crawled(site, tmp_path)
    texts = main_texts(tmp_path)
    assert len(texts) == 5 and all(text.endswith("warden.") for text in texts)
    assert all(APPEAL in page.text and APPEAL not in page.markdown for page in crawl.pages())
    (cache,) = (tmp_path / "index" / "templates").iterdir()
    written = cache.stat().st_mtime_ns
    assert main_texts(tmp_path) == texts and cache.stat().st_mtime_ns == written
    for damage in (b"", b"[1]", cache.read_bytes()[:200]):
        cache.write_bytes(damage)
        assert main_texts(tmp_path) == texts
    shutil.rmtree(tmp_path / "index")
    (tmp_path / "index").touch()
    assert main_texts(tmp_path) == texts


def test_a_read_only_folder_gets_its_template_and_is_not_written(site, tmp_path, monkeypatch):
    crawled(site, tmp_path)
    monkeypatch.setattr(os, "access", lambda path, mode: mode != os.W_OK)
    assert all(APPEAL not in text for text in main_texts(tmp_path))
    assert not (tmp_path / "index" / "templates").exists()


def test_the_template_is_learned_once_the_crawl_has_enough_pages(site, tmp_path):
    crawl = crawled(site, tmp_path, max_pages=model.MIN_PAGES - 1)
    assert APPEAL in next(crawl.pages()).main_text
    lagotto.resume(tmp_path, max_pages=10)
    assert APPEAL not in next(crawl.pages()).main_text


def test_selectors_overrule_the_template(site, tmp_path):
    crawled(site, tmp_path, content_selector="div p", drop_selector=".when")
    assert main_texts(tmp_path)[0].endswith(f"reeds.\n{APPEAL}")


def test_a_users_field_keeps_its_name_and_place_before_the_models_columns(site, tmp_path):
    file = io.BytesIO()
    crawled(site, tmp_path).export(file, "csv", fields={"kind": "h1"})
    row = next(csv.DictReader(io.StringIO(file.getvalue().decode())))
    names = list(row)
    assert names[names.index("json_ld") :][:4] == ["json_ld", "kind", "main_text", "page_kind"]
    assert row["kind"] == "The wren" and row["main_text"].startswith("The wren\n")
