"""Finite sites of ordinary shapes are fetched whole, and none of their pages is called a copy."""

import random
import uuid
from datetime import date, timedelta
from itertools import pairwise, product

import pytest

import lagotto
from tests.support.replayed import crawl_replayed
from tests.support.server import Reply


class Site(dict):
    """Pages by path, in one template. The seed decides its size, its titles and its URLs."""

    def __init__(self, seed):
        super().__init__()
        self.rng = rng = random.Random(seed)
        self.template = self.words(rng.choice([0, 80, 300, 1100]))
        self.has_one_title = rng.random() < 0.6

    def words(self, count):
        letters = "abcdefghiklmnoprstuvy"
        return " ".join("".join(self.rng.choices(letters, k=6)) for _ in range(count))

    def addresses(self, kind, count):
        scheme = self.rng.choice(
            [
                lambda n: f"/{kind}/{n + 1900}",
                lambda n: f"/{kind}/{self.words(2).replace(' ', '-')}",
                lambda n: f"/index.php?view={kind}&lang=en&id={n}",
                lambda n: f"/{kind}?sid={uuid.UUID(int=self.rng.getrandbits(128))}",
                lambda n: f"/{kind}?ref=R{n}&source=list",
            ]
        )
        return [scheme(number) for number in range(count)]

    def add(self, path, heading, content="", links=()):
        title = "Acme" if self.has_one_title else f"{heading} | Acme"
        anchors = "".join(f'<li><a href="{link}">more</a>' for link in links)
        self[path] = (
            f"<title>{title}</title><nav><a href=/>Home</a></nav><h1>{heading}</h1>{content}"
            f"<ul>{anchors}</ul><footer>{self.template}</footer>"
        )

    def add_list(self, items):
        size = self.rng.choice([1, 10, 50])
        address = self.rng.choice(["/list?page={}", "/list/page/{}/", "/list?offset={}0"]).format
        starts = range(0, len(items), size)
        for number, start in enumerate(starts):
            following = [address(number + 1)] * (start != starts[-1])
            links = [*items[start : start + size], *following]
            self.add(address(number) if number else "/", f"Page {number + 1}", links=links)

    def day_address(self):
        forms = ["/on/{:%Y/%m/%d}/", "/on?date={:%Y-%m-%d}", "/on/{:%Y%m%d}.html"]
        return self.rng.choice(forms).format


def archive(site):
    """Years, months and days, of which the first years and many days have no story."""
    rng, address = site.rng, site.day_address()
    years, share = range(2012, rng.randint(2017, 2020)), rng.choice([0.03, 0.3, 1])
    site.add("/", "Archive", links=[f"/on/{year}/" for year in years])
    for year in years:
        site.add(f"/on/{year}/", year, links=[f"/on/{year}/{m:02}/" for m in range(1, 13)])
        for month in range(1, 13):
            days = [date(year, month, day) for day in (3, 14, 25)]
            site.add(f"/on/{year}/{month:02}/", f"{days[0]:%B %Y}", links=map(address, days))
            for day in days:
                stories = [f"/story/{day:%Y/%m}/{day.day}7"] * (
                    year > 2015 and rng.random() < share
                )
                site.add(address(day), f"{day:%d %B %Y}", links=stories)
                for story in stories:
                    site.add(story, site.words(3), site.words(30))


def diary(site):
    """Each day leads only to the next, and a long break follows the first entries."""
    rng, address = site.rng, site.day_address()
    pause = range(30, rng.randint(140, 300))
    days = [date(2019, 3, 1) + timedelta(n) for n in range(pause.stop + 20)]
    site.add("/", "Diary", links=[address(days[0])])
    for number, day in enumerate(days):
        entries = [f"/entry/{day:%Y/%m/%d}/text"] * (number not in pause)
        following = map(address, days[number + 1 : number + 2])
        site.add(address(day), f"{day:%d %B %Y}", links=[*entries, *following])
        for entry in entries:
            site.add(entry, site.words(2), site.words(20))


def shop(site):
    products = site.addresses("product", site.rng.randint(110, 220))
    site.add_list(products)
    for path, following in pairwise([*products, products[0]]):
        site.add(path, site.words(2), f"<p>Price {site.rng.randint(1, 99)}.99", [following])


def variants(site):
    """Products whose variants differ in a word or two that all products share."""
    colours, sizes = site.words(6).split(), ["S", "M", "L", "XL", "XXL"]
    name = site.rng.choice(["id", "sku", "model"])
    items = {f"/item?{name}={number}": site.words(2) for number in range(site.rng.randint(5, 8))}
    site.add("/", "Shop", links=items)
    for path, heading in items.items():
        choices = {f"{path}&colour={c}&size={s}": f"{c}, {s}" for c, s in product(colours, sizes)}
        site.add(path, heading, links=choices)
        for variant, text in choices.items():
            site.add(variant, heading, f"<p>{text}<p>Price 20", choices)


def forum(site):
    threads = site.addresses("thread", site.rng.randint(110, 220))
    site.add_list(threads)
    for number, path in enumerate(threads):
        post = f"<p>{site.words(site.rng.randint(1, 6))}"
        site.add(path, "Forum", post, threads[number + 1 : number + 2])


def daily_figures(site):
    """Weather or exchange rates, each day leading only to the next."""
    rng, address = site.rng, site.day_address()
    content = rng.choice(
        [
            lambda day: f"<table><tr><td>{rng.randint(0, 9)}<td>{rng.randint(0, 30)}</table>",
            lambda day: f"<p>{day:%A %d %B %Y}: 1 EUR = {1 + rng.random() / 9:.4f} USD",
            lambda day: f"<p>On {day} there fell {rng.randint(0, 9)} mm",
            lambda day: f"<img src=/maps/{day}.png>",
        ]
    )
    days = [date(2001, 1, 1) + timedelta(n) for n in range(rng.randint(200, 280))]
    site.add("/", "Records", links=[address(days[0])])
    for number, day in enumerate(days):
        site.add(address(day), day, content(day), map(address, days[number + 1 : number + 2]))


def tables(site):
    """Tables of whole numbers under one heading, chosen by three parameters."""
    rng = site.rng
    choices = product(site.words(rng.randint(5, 8)).split(), site.words(6).split(), "abcde")
    paths = [f"/table?region={a}&trade={b}&age={c}" for a, b, c in choices]
    site.add("/", "Statistics", links=rng.sample(paths, len(paths)))
    for path in paths:
        cells = "".join(f"<tr><td>{rng.randint(0, 999)}<td>{rng.randint(0, 99)}" for _ in range(4))
        site.add(path, "Employment", f"<table>{cells}</table>")


SHAPES = [archive, diary, shop, variants, forum, daily_figures, tables]


def built(shape, seed):
    site = Site(f"{shape.__name__} {seed}")
    shape(site)
    return site


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("shape", SHAPES)
def test_every_page_is_fetched_through_outages_and_none_is_a_duplicate(shape, seed, out):
    site = built(shape, seed)
    rng = site.rng
    outages = [
        (rng.randrange(2, len(site)), rng.randint(5, 90), rng.choice([0, 429, 502, 503]))
        for _ in range(rng.randint(1, 2))
    ]
    paths, crawl = crawl_replayed(site.get, out, outages=outages)
    status = crawl.status()
    assert sorted(site.keys() - set(paths)) == []
    assert (status.ended, status.duplicates) == ("exhausted", 0)
    assert not [rule for rule in status.refused if rule.startswith("trap")]


@pytest.mark.parametrize("shape", [archive, shop])
def test_a_real_server_with_a_busy_moment_gives_every_page(shape, serve, out):
    site, busy = built(shape, "served"), iter([False] * 40 + [True] * 2)
    server = serve(
        {
            "*": lambda hit: (
                Reply(status=503) if next(busy, 0) else site.get(hit.path, Reply(status=404))
            )
        }
    )
    crawl = lagotto.crawl(server.url, out, delay=0, per_host=4)
    fetched = {page.url.removeprefix(server.origin) for page in crawl.pages() if not page.error}
    assert (fetched, crawl.status().duplicates) == (set(site), 0)
