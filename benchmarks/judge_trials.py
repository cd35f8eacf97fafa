"""Sets of pages such as a focused crawl fetches, with the truth about each, for fit_judge.py.

They are drawn and not crawled, so that the judge's weights do not depend on one strategy. Each web
is read and embedded once, and kept in the cache folder (see caches.py) until that is deleted.
"""

import pickle
import re
from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache
from typing import NamedTuple
from urllib.parse import urljoin

import numpy as np

from benchmarks.caches import FOLDER
from benchmarks.replay import ROOT, embedder, scorer, web
from lagotto.core.urls import url_id
from lagotto.extract.model.page import Selectors
from lagotto.extract.model.template import Templates
from lagotto.extract.readers import read
from lagotto.focus.judges.description import Description
from lagotto.focus.judges.sketch import GIST_TOKENS, Content, Sketch

KINDS = {
    "tagged": 0.7, "untagged": 1.0, "no such tag": 0.5, "encyclopedia": 3.0, "courses": 3.0,
    "early": 0.4, "brief": 0.3, "unsaid": 0.6,
    "wide": 0.3, "absent": 1.0, "none found": 0.3, "whole site": 1.0,
}  # fmt: skip
"""How much one trial of each kind counts."""
WHOLE_SITE = {
    "recipes": ("cooking", "recipes"),
    "internetfreedom": ("digital rights", "internet freedom"),
    "digitalgov": ("digital government",),
    "eighteenf": ("18F",),
    "ccopensource": ("Creative Commons",),
}
ABSENT = ("particle accelerators", "medieval castles", "football", "birds", "car repair")
OTHER_PAGES = 100
"""How many of a site's pages with no label are read."""
_BRIEF = 12
"""The terms that are left of a page, to stand for captions and notices."""
_random = np.random.default_rng(0)


class Trial(NamedTuple):
    web: str
    kind: str
    topic: str
    liked: list
    sample: list
    """The pages that the judge has seen."""
    judged: list
    wanted: np.ndarray


def _kept(name, make):
    file = FOLDER / f"judge-{name}.pickle"
    if not file.exists():
        file.write_bytes(pickle.dumps(make()))
    return pickle.loads(file.read_bytes())


def _drawn(urls, count):
    urls = sorted(urls)
    return [urls[n] for n in _random.permutation(len(urls))[:count]]


def _read(name, urls):
    """Each page's content and vector. Lists are left out, since no weight decides on them."""
    site, templates, documents = web(name), Templates(), {}
    for url in _drawn(urls, len(urls)):
        reply = site.pages[url]
        headers = [("Content-Type", reply.content_type)]
        document = read(url, headers, reply.body, skim=True, model=Selectors())
        documents[url] = replace(document, links=[], text="")
        if templates.of(url).pages < 50:
            templates.of(url).learn(document)
    contents = {url: Content.of(url, page, templates.of(url)) for url, page in documents.items()}
    contents = {url: each for url, each in contents.items() if not each.is_list}
    vectors = embedder().embed([each.gist for each in contents.values()], GIST_TOKENS)
    return dict(zip(contents, zip(contents.values(), vectors, strict=True), strict=True))


class Drawer:
    """Makes the trials of one web."""

    def __init__(self, name, pages):
        self.name, self.pages, self.trials = name, pages, []

    def add(self, kind, topic, targets, sample, judged=None, liked=(), hidden=lambda tag: False):
        length = _BRIEF if kind in ("brief", "unsaid") else None
        asked = Description(topic, None).terms

        @cache
        def sketch(url):
            content, vector = self.pages[url]
            if kind == "unsaid":  # As if it used a synonym, or another language.
                title, text = (terms[~np.isin(terms, asked)] for terms in content[1:3])
                content = content._replace(title=title, text=text)
            content = content._replace(
                text=content.text[:length], tags=tuple(t for t in content.tags if not hidden(t))
            )
            return replace(Sketch.of(url_id(url), content, asked), vector=vector)

        sample, judged = (
            [u for u in urls if u not in liked] for urls in (sample, judged or sample)
        )
        groups = ([sketch(url) for url in urls] for urls in (liked, sample, judged))
        wanted = np.array([url in targets for url in judged])
        self.trials.append(Trial(self.name, kind, topic, *groups, wanted))

    def add_crawl(self, kind, topic, targets, fetched, **options):
        """The whole of it, and its start: with the topic, and with examples in its place."""
        liked = _drawn(targets.intersection(fetched), _random.choice([1, 3, 3]))
        for wish in ({"topic": topic}, {"topic": "", "liked": liked})[not topic :]:
            self.add(kind, targets=targets, sample=fetched, **wish, **options)
            if kind in ("untagged", "encyclopedia"):
                few = _drawn(fetched, 8) + _drawn(self.pages, 8)
                seen = {"sample": few, "judged": few + _drawn(fetched, 20), **wish, **options}
                for variant in ("brief", "unsaid") if wish["topic"] else ("brief",):
                    self.add(variant, targets=targets, **seen)
            count = _random.choice([0, 2, 6, 15])
            start = fetched[:count] if _random.random() < 0.5 else _drawn(self.pages, count)
            rest = _drawn(set(fetched) - set(start), 20) + _drawn(self.pages.keys() - start, 10)
            self.add("early", targets=targets, sample=start, judged=rest, **wish, **options)

    def in_order(self, topic, targets, skill):
        """The pages as a crawl might come to them, by their looks, its skill and chance."""
        urls, ideal = list(self.pages), embedder().embed([topic], 256)[0]
        looks = np.array([self.pages[url][1] @ ideal for url in urls])
        scores = looks / looks.std() + skill * np.isin(urls, list(targets))
        return [urls[n] for n in np.argsort(-scores - _random.normal(size=len(urls)))]


def _site_trials(name, labels, tasks):
    posts = {url for label, urls in labels.items() if label.startswith(name) for url in urls}

    def pages():
        site = web(f"sites/{name}").pages
        html = {url for url, reply in site.items() if "html" in reply.content_type}
        return _read(f"sites/{name}", [*html & posts, *_drawn(html - posts, OTHER_PAGES)])

    drawer = Drawer(name, _kept(name, pages))
    for task in (task for task in tasks if task["label"].startswith(name)):
        topic, targets = task["topic"], labels[task["label"]]
        own = Counter(
            tag for url in targets & drawer.pages.keys() for tag in drawer.pages[url][0].tags
        )
        giveaways = {tag for tag, count in own.items() if count > 0.7 * len(targets)}
        for kind, skill, hidden in (
            ("tagged", 2.5, ().__contains__),
            ("untagged", 0.7, bool),
            ("no such tag", 0.7, giveaways.__contains__),
        ):
            fetched = drawer.in_order(topic, targets, skill)[: 3 * len(targets)]
            drawer.add_crawl(kind, topic, targets, fetched, hidden=hidden)
        hidden = bool if _random.random() < 0.5 else ().__contains__
        liked = _drawn(targets & drawer.pages.keys(), _random.choice([1, 3]))
        others, anywhere = _drawn(drawer.pages.keys() - targets, 30), _drawn(drawer.pages, 200)
        for wish in ({"topic": topic}, {"topic": "", "liked": liked}):
            drawer.add("none found", targets=(), sample=others, hidden=hidden, **wish)
            drawer.add("wide", targets=targets, sample=anywhere, hidden=hidden, **wish)
    for hidden in (bool, ().__contains__):
        for topic in WHOLE_SITE[name]:
            fetched = _drawn(posts & drawer.pages.keys(), 100)
            drawer.add("whole site", topic, posts, fetched, hidden=hidden)
        for topic in ABSENT:
            fetched = drawer.in_order(topic, (), 0)[: _random.choice([8, 80])]
            drawer.add("absent", topic, (), fetched, hidden=hidden)
    return drawer.trials


def _encyclopedia_pages(tasks):
    """Some of each topic's pages, and of the others that those link to unusually often."""
    pages, fetched = web("encyclopedia").pages, {}
    links = {url: set(re.findall(rb'href="([^"]*)"', page.body)) for url, page in pages.items()}
    everywhere = Counter(link for each in links.values() for link in each)
    for task in tasks:
        targets = set(scorer().labelled("encyclopedia", task["label"])) & pages.keys()
        counts = Counter(link for url in targets for link in links[url])
        ranked = sorted(sorted(counts), key=lambda link: -counts[link] / (everywhere[link] + 8))
        near = [urljoin(min(targets), link.decode()) for link in ranked]
        near = [url for url in near if url in pages and url not in targets]
        size = min(len(targets), 32)
        others = _drawn(near[: round(1.2 * len(targets))], round(1.2 * size))
        fetched[task["topic"]] = set(_drawn(targets, round(0.85 * size))), others, targets
    return fetched, _read("encyclopedia", {u for a, b, _ in fetched.values() for u in (*a, *b)})


def _encyclopedia_trials():
    tasks = scorer().read_table(scorer().WEBS / "encyclopedia-topics.tsv")
    fetched, pages = _kept("encyclopedia", lambda: _encyclopedia_pages(tasks))
    drawer = Drawer("encyclopedia", pages)
    for topic, (found, others, targets) in fetched.items():
        urls = _drawn({*found, *others} & pages.keys(), len(pages))
        drawer.add_crawl("encyclopedia", topic, targets, urls)
    return drawer.trials


def _course_trials():
    """Examples that share a kind of page, and not a subject."""

    def pages():
        site = web("universities").pages
        courses = set(scorer().labelled("universities", "course")) & site.keys()
        return courses, _read(
            "universities", _drawn(courses, 80) + _drawn(site.keys() - courses, 160)
        )

    courses, read_pages = _kept("universities", pages)
    drawer = Drawer("universities", read_pages)
    for _ in range(6):
        drawer.add_crawl("courses", "", courses, _drawn(read_pages, 150))
    return drawer.trials


def trials():
    """The topics for the last check, and the encyclopedia's other topics, are in none of them."""
    labels, sites = defaultdict(set), scorer().WEBS / "sites"
    for row in scorer().read_table(sites / "labels.tsv"):
        labels[row["label"]].add(row["url"])
    tables = (sites / "topics.tsv", ROOT / "benchmarks/site-topics-dev.tsv")
    tasks = [task for table in tables for task in scorer().read_table(table)]
    on_sites = [trial for name in WHOLE_SITE for trial in _site_trials(name, labels, tasks)]
    every = [*on_sites, *_encyclopedia_trials(), *_course_trials()]
    # Examples from another web are as absent from a site as those topics are.
    foreign = [t.liked for t in every if t.liked and t.web in ("encyclopedia", "recipes")]
    absent = [t for t in every if t.kind == "absent" and t.web != "recipes"]
    picks = _random.choice(len(foreign), len(absent))
    return every + [
        t._replace(topic="", liked=foreign[n]) for t, n in zip(absent, picks, strict=True)
    ]
