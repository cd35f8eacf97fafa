"""A service that cannot be used gives a clear error, with no password in it and nothing left."""

import pytest

import lagotto
from lagotto.cluster import database
from tests.cluster.rig import ONE_GROUP, Rig
from tests.support.ports import free_port
from tests.support.server import page
from tests.support.services import PASSWORD

pytestmark = ONE_GROUP


@pytest.fixture
def site(serve):
    return serve({"/": page(title="Home")})


def refused(rig, site, *options, status=1):
    done = rig.crawl(site.url, *options, status=status)
    assert PASSWORD not in done.stdout + done.stderr
    assert not rig.out.exists() and not site.hits
    return done.stderr


@pytest.mark.parametrize(
    ("url", "status", "message"),
    [
        ("postgresql://lagotto:{password}@127.0.0.1:{closed}/postgres", 1, "Connection refused"),
        ("postgresql://127.0.0.1:{closed}/postgres?password={password}", 1, "Connection refused"),
        ("postgresql://lagotto:{password}x@127.0.0.1:{port}/postgres", 1, "authentication failed"),
        ("postgresql://lagotto:{password}@127.0.0.1:{port}/missing", 1, "does not exist"),
        ("postgresql://lagotto:a@{password}@127.0.0.1:{port}/postgres", 2, "percent-encoded"),
        ("mysql://lagotto:{password}@127.0.0.1:{port}/postgres", 2, "expected postgresql://"),
    ],
)
def test_a_database_that_cannot_be_used(url, status, message, postgres, site, out, tmp_path):
    url = url.format(password=PASSWORD, port=postgres.port, closed=free_port())
    assert message in refused(Rig(out, url, tmp_path / "store"), site, status=status)


@pytest.mark.parametrize("fault", ["endpoint", "secret"])
def test_an_s3_store_that_cannot_be_used(fault, postgres, s3, site, out):
    wrong = {
        "endpoint": {"AWS_ENDPOINT_URL": f"http://127.0.0.1:{free_port()}"},
        "secret": {"AWS_SECRET_ACCESS_KEY": f"{PASSWORD}x"},
    }
    rig = Rig(out, postgres.url, "s3://crawls/refused", variables=s3.environment | wrong[fault])
    assert "Cannot use the store s3://crawls/refused" in refused(rig, site)


def test_a_store_with_credentials_in_its_address(postgres, site, out):
    rig = Rig(out, postgres.url, f"s3://lagotto:{PASSWORD}@crawls/a")
    assert "AWS_ACCESS_KEY_ID" in refused(rig, site, status=2)


def test_the_command_can_be_typed_again_after_a_wrong_ray_but_a_store_holds_one_crawl(
    rig, site, tmp_path
):
    assert "Check --ray" in refused(rig, site, "--ray", f"127.0.0.1:{free_port()}")
    rig.crawl(site.url, "--delay", 0, "--workers", 1)
    assert rig.urls() == [site.url]
    assert "never stored" in rig.run("resume", rig.out, status=2).stderr
    rig.out = tmp_path / "other"
    assert "holds another crawl" in rig.crawl(site.url, status=1).stderr


def test_a_database_that_stays_away_ends_the_waiting(postgres, monkeypatch):
    monkeypatch.setattr(database, "MAX_OUTAGE", 0.3)
    db = database.Database(postgres.url, "0" * 16)
    postgres.stop()
    try:
        with pytest.raises(lagotto.ClusterError, match="PostgreSQL is up") as caught:
            db.query("SELECT 1")
    finally:
        postgres.start()
    assert PASSWORD not in str(caught.value) and caught.value.__cause__ is None
    assert db.query("SELECT 1") == [(1,)]
    db.close()
