import pytest

from lagotto.core.config import format_config, parse_config, read_config
from lagotto.core.errors import UsageError
from lagotto.core.patterns import compile_pattern
from lagotto.core.secrets import mask_password
from lagotto.core.seeds import parse_seed, parse_seed_list, read_seed_list
from lagotto.core.settings import Settings
from lagotto.core.units import parse_duration, parse_size

A, B = "https://a.example/x,y", "http://b.example/?q=1;r=2"


@pytest.mark.parametrize(
    ("typed", "url"),
    [
        ("example.org", "https://example.org/"),
        ("  HTTP://Example.ORG/My Page#top\n", "http://example.org/My%20Page"),
        ("WWW.Example.org/a b", "https://www.example.org/a%20b"),
        ("localhost:8000/docs", "http://localhost:8000/docs"),
        ("127.0.0.1", "http://127.0.0.1/"),
        ("bücher.example", "https://xn--bcher-kva.example/"),
        ("<https://example.org/>", "https://example.org/"),
    ],
)
def test_seeds_as_people_type_them(typed, url):
    assert parse_seed(typed) == url


@pytest.mark.parametrize("typed", ["", "two words", "http://", "javascript:go()", "./nowhere"])
def test_what_is_no_seed_is_refused(typed):
    with pytest.raises(UsageError):
        parse_seed(typed)


def test_a_password_in_a_seed_is_refused_without_being_shown():
    with pytest.raises(UsageError, match="--auth") as refused:
        parse_seed("https://me:hunter2@example.org/")
    assert "hunter2" not in str(refused.value)


@pytest.mark.parametrize(
    "content",
    [
        f"{A}\n{B}".encode(),
        f"\ufeff{A}\r\n\r\n{B}\r\n".encode(),
        f"{A}\r\n{B}\r\n".encode("utf-16"),
        f"{A}\r{B}\r".encode("utf-16-be"),
        f"# my seeds\n  {A}  # the first\n\n{B}\n".encode(),
        f"URL\n{A}\n{B}\n".encode(),
        f'name,url\nCafé,"{A}"\nOther,{B}\n,\n'.encode("cp1252"),
        f'Seeds for May\n\nurl;note\n{A};first\n"{B}";second\n'.encode(),
        f"{A}\tfirst\n{B}\tsecond\n".encode(),
        f'"{A}","first"\n"{B}","second"\n'.encode(),
        f"{A} {B}\n".encode(),
        f'name,url\nA\ttab,"{A}"\nOther,{B}\n'.encode(),
    ],
)
def test_a_seed_list_reads_alike_however_it_was_saved(tmp_path, content):
    (tmp_path / "seeds").write_bytes(content)
    assert read_seed_list(tmp_path / "seeds") == [A, B]


def test_a_wrong_line_in_a_seed_list_is_named(tmp_path):
    (tmp_path / "seeds").write_text(f"{A}\n\nnot a url\n")
    with pytest.raises(UsageError, match="line 3"):
        read_seed_list(tmp_path / "seeds")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_configuration_reads_alike_however_it_was_saved(tmp_path, encoding):
    text = 'Topic = "cafés"\r\n[limits]\r\nmax-pages = 5\r\n[field]\r\nprice = ".price"\r\n'
    (tmp_path / "c.toml").write_bytes(text.encode(encoding))
    expected = {"topic": "cafés", "max_pages": 5, "field": ["price=.price"]}
    assert read_config(tmp_path / "c.toml") == expected


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("delay = 1\nmax-page = 5", "line 2: Unknown setting 'max_page'. Did you mean 'max_pages'"),
        ("max-pages = -1", "line 1: --max-pages"),
        ("topic = “birds”", "straight quotes"),
        ("seeds = 3", "seeds must be a list"),
    ],
)
def test_a_wrong_configuration_names_the_cause(text, message):
    with pytest.raises(UsageError, match=message):
        parse_config(text, "c.toml")


def test_settings_survive_a_configuration_file():
    settings = Settings().updated({"target_type": "pdf, mp3", "max_time": "1h30m", "forms": True})
    assert (settings.target_type, settings.max_time) == (("pdf", "mp3"), 5400)
    assert Settings().updated(parse_config(format_config(settings.stored()), "c")) == settings


def test_units():
    assert [parse_size(size) for size in ("2GB", "1.5 kb", "1MiB", 7)] == [2e9, 1500, 2**20, 7]
    assert [parse_duration(time) for time in ("10m", ".5", "250ms", 2)] == [600, 0.5, 0.25, 2]


@pytest.mark.parametrize("value", ["-1", "nan", "", "1,5", "5 parsecs", True, float("inf")])
def test_what_is_no_amount_is_refused(value):
    with pytest.raises(UsageError):
        parse_duration(value)


def test_a_glob_covers_the_whole_url_and_may_be_typed_unencoded():
    matches = compile_pattern("*/café/*.pdf")
    assert matches("http://a.example/caf%C3%A9/menu.pdf")
    assert not matches("http://a.example/caf%C3%A9/menu.pdf?x")


@pytest.mark.parametrize(
    ("agent", "token"), [(None, "lagotto"), ("NewBot/2.0", "newbot"), ("Mozilla/5.0", "lagotto")]
)
def test_the_name_for_robots_txt_follows_the_user_agent(agent, token):
    assert Settings(user_agent=agent).token == token


def test_passwords_are_masked():
    assert mask_password("postgresql://me:p@ss@db/x") == "postgresql://me:***@db/x"
    assert mask_password("host=db password=p4ss user=me") == "host=db password=*** user=me"


@pytest.mark.parametrize("title", ["Birds, March 2024", "Top 1,000 sites", "Maps; old and new"])
def test_punctuation_in_a_title_does_not_cut_the_urls_below_it(title):
    urls = ["https://a.org/at/51.5,-0.1", "https://b.org/", "https://c.org/x;v=1?ids=1,2"]
    assert parse_seed_list("\n".join([title, *urls]), "seeds.txt") == urls


@pytest.mark.parametrize(
    "text",
    [
        "site,note\nhttps://a.org/x,good",
        "site, note\nhttps://a.org/x, good",
        "URL, note\nhttps://a.org/x,good",
        "Birds, March 2024\nsite,note\nhttps://a.org/x,good",
    ],
)
def test_a_header_row_still_divides_the_rows_below_it(text):
    assert parse_seed_list(text, "seeds.csv") == ["https://a.org/x"]
