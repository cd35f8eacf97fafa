import pytest

from lagotto.core.errors import UsageError
from lagotto.core.seeds import parse_seed_list
from lagotto.core.settings import Settings
from lagotto.policy.scope import Scope

FIGURES = [
    *("4.5", "1.234.567", "25.12.2026", "1.Jan.2026", "9.99EUR", "4.5/5", "3.5GB", "12.30:45"),
    *("v1.2.3", "2.0.rc1", "1.0.0-beta", "1.2.x", "1.2.3.4", "jo.ann@b.org", "Node.js", "N.A."),
]


@pytest.mark.parametrize("figure", FIGURES)
@pytest.mark.parametrize("mark", ",;\t")
@pytest.mark.parametrize("heading", ["x,y\n", ""])
def test_what_stands_beside_a_site_is_no_seed(figure, mark, heading):
    table = f"{heading}{figure},a.org\n{figure},b.test:81\n".replace(",", mark)
    assert parse_seed_list(table, "s.csv") == ["https://a.org/", "http://b.test:81/"]


@pytest.mark.parametrize("figure", [*FIGURES, "shop.com"])
def test_a_row_with_an_empty_cell_gives_no_seed(figure, caplog):
    table = "name,url,x\n" + f"Soon,,{figure}\n" * 6 + f"A,http://a.org/,1\nTotal,,{figure}\n"
    assert parse_seed_list(table, "s.csv") == ["http://a.org/"]
    assert not caplog.text


def test_a_row_with_words_for_a_url_is_named(caplog):
    assert parse_seed_list("name,url\nA,a.org\nB,none yet\n", "s.csv") == ["https://a.org/"]
    assert "skipped 1 row with no URL, the first on line 3" in caplog.text


def test_a_semicolon_in_the_first_row_does_not_change_the_delimiter():
    table = "name,site\nA &amp; Co,a.org\nB,b.org\n"
    assert parse_seed_list(table, "s.csv") == ["https://a.org/", "https://b.org/"]


def test_the_heading_tells_addresses_from_versions():
    assert parse_seed_list("version,ip\n1.2.3.4,10.0.0.7\n", "s.csv") == ["http://10.0.0.7/"]


def test_hosts_may_have_digits_or_private_names():
    hosts = ["163.com", "wiki.corp", "пример.рф", "localhost:81", "[::1]:81", "10.0.0.7"]
    assert len(parse_seed_list("\n".join(hosts), "s.txt")) == len(hosts)


def test_a_number_in_a_plain_list_is_named():
    with pytest.raises(UsageError, match=r"line 2: '4\.5' is not a URL"):
        parse_seed_list("a.org\n4.5\n", "s.txt")


def test_each_of_many_seeds_has_its_own_prefix():
    scope = Scope(Settings(scope="prefix"), [f"http://a.org/{n}/x/" for n in range(2000)])
    assert not scope.outside("https://a.org/1999/x/y/z")
    assert scope.outside("http://a.org/1999/xy/") and scope.outside("http://b.org/1/x/")
