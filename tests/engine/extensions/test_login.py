import secrets
from urllib.parse import parse_qs

import pytest

import lagotto
from lagotto.core.errors import LagottoError
from tests.net.folders import run, stored_bytes
from tests.support.server import Reply, page, redirect, text

PASSWORD = "c0rrect h&rse"
PAGES = [f"/private/{letter}" for letter in "abcdefgh"]
FORM = """<form action=/search><input name=q></form>
<form method=post action="{action}"><input type=hidden name=csrf value="{token}">
<input name=user><input type=password name=password><button name=do value=in>Go</button></form>"""


class Members:
    """A site whose sessions last for a few pages. `sign` is how it shows that one has ended."""

    def __init__(self, serve, sign="redirect", lasts=99):
        self.sign, self.lasts, self.action, self.password = sign, lasts, "/session", PASSWORD
        self.sessions = {}
        routes = {"/door": self.form, "/session": self.sign_in, "*": self.private}
        self.site = serve(routes)

    def form(self, hit):
        token = secrets.token_hex(12)
        html = FORM.format(action=self.action, token=token)
        return Reply(html, headers={"Set-Cookie": f"csrftoken={token}; Path=/"})

    def sign_in(self, hit):
        data = {name: values[0] for name, values in parse_qs(hit.body.decode()).items()}
        forged = f"csrftoken={data.pop('csrf')}" not in hit.headers["Cookie"]
        if forged or data != {"user": "ann", "password": self.password, "do": "in"}:
            return self.form(hit)
        self.sessions[session := secrets.token_hex(12)] = self.lasts
        return redirect("/welcome", 303, **{"Set-Cookie": f"sid={session}; Path=/"})

    def private(self, hit):
        session = next((s for s in self.sessions if s in hit.headers.get("Cookie", "")), None)
        if not self.sessions.get(session):
            ended = {"redirect": redirect("/door?next=x"), "status": text("who?", 401)}
            return ended.get(self.sign) or self.form(hit)
        self.sessions[session] -= 1
        return page(*PAGES, "/logout", title=hit.path, text=f"{hit.path} {session} {PASSWORD}")

    def crawl(self, out, fields=("user=env:USER_NAME", "password=env:PASSWORD"), **options):
        url = self.site.url
        return run(url, out, login_url=url + "door", login_field=fields, **options)


@pytest.fixture(autouse=True)
def account(monkeypatch):
    monkeypatch.setenv("USER_NAME", "ann")
    monkeypatch.setenv("PASSWORD", PASSWORD)


@pytest.mark.parametrize("per_host", [1, 3])
@pytest.mark.parametrize("sign", ["redirect", "status", "form"])
def test_it_signs_in_again_whenever_the_session_ends(serve, out, sign, per_host):
    members = Members(serve, sign, lasts=5)
    pages = members.crawl(out, per_host=per_host)
    assert sorted(page.title for page in pages.values()) == ["/", *PAGES]
    assert len(members.sessions) == 3
    assert "/logout" not in members.site.paths
    stored = stored_bytes(out)
    assert not [secret for secret in ("c0rrect", *members.sessions) if secret.encode() in stored]


def test_the_sitemap_of_a_site_with_a_login_is_read(serve, out):
    members = Members(serve)
    members.site.routes["/robots.txt"] = text("Sitemap: /map.txt")
    members.site.routes["/map.txt"] = text(members.site.url + "unlinked")
    assert "unlinked" in members.crawl(out)


def test_a_resumed_crawl_signs_in_by_itself(serve, out):
    members = Members(serve)
    members.crawl(out, max_pages=2)
    with lagotto.resume(out, max_pages=None) as crawl:
        assert [page.title for page in crawl.pages()] == ["/", *PAGES]


def test_pages_closed_to_this_user_cause_few_sign_ins(serve, out):
    members = Members(serve)
    members.site.routes |= {path: text("admins only", 403) for path in PAGES}
    assert [page.status for page in members.crawl(out).values()] == [200] + [403] * len(PAGES)
    assert len(members.sessions) == 4


def test_a_wrong_password_is_tried_once_and_can_be_corrected(serve, out, monkeypatch):
    members = Members(serve)
    monkeypatch.setenv("PASSWORD", "wrong one")
    with pytest.raises(LagottoError, match="Check the values of --login-field"):
        members.crawl(out)
    assert members.site.paths == ["/door", "/session"]
    monkeypatch.setenv("PASSWORD", PASSWORD)
    assert len(members.crawl(out)) == 1 + len(PAGES)


def test_a_failure_later_on_keeps_the_crawl_resumable(serve, out):
    members = Members(serve, lasts=3)
    members.site.routes[PAGES[0]] = lambda hit: setattr(members, "password", "new") or "changed"
    with pytest.raises(LagottoError, match="lagotto resume"):
        members.crawl(out)
    members.password = PASSWORD
    with lagotto.resume(out) as crawl:
        assert [page.status for page in crawl.pages()] == [200] * (1 + len(PAGES))


def test_a_misnamed_field_is_answered_with_the_right_names(serve, out):
    with pytest.raises(LagottoError, match=r"no field pass\. .*: password, user"):
        Members(serve).crawl(out, ["user=env:USER_NAME", "pass=env:PASSWORD"])


def test_the_secrets_are_not_posted_to_another_origin(serve, out):
    members, other = Members(serve), serve({"*": "thanks"})
    members.action = other.url
    with pytest.raises(LagottoError, match="another origin"):
        members.crawl(out)
    members.action, members.site.routes["/session"] = "/session", redirect(other.url, 307)
    members.site.routes["/"] = "public"
    members.crawl(out)
    assert {(hit.method, hit.body) for hit in other.hits} == {("GET", b"")}
