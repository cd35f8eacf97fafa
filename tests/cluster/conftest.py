import tempfile
import uuid
from pathlib import Path

import pytest

from tests.cluster.rig import Rig
from tests.support.services import S3, Postgres, Ray


@pytest.fixture(scope="package")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(scope="package")
def s3():
    with S3() as server:
        yield server


@pytest.fixture(scope="package")
def ray():
    with Ray() as cluster:
        yield cluster


@pytest.fixture
def short_folder():
    """Ray puts sockets in its folder, and the path of a socket has at most 107 bytes."""
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        yield Path(folder)


@pytest.fixture
def rig(postgres, ray, tmp_path):
    """A crawl on the shared Ray, with a folder as its store."""
    return Rig(tmp_path / "crawl", postgres.url, tmp_path / "store", ray)


@pytest.fixture
def s3_rig(postgres, ray, s3, tmp_path):
    store = f"s3://crawls/{uuid.uuid4().hex}"
    return Rig(tmp_path / "crawl", postgres.url, store, ray, s3.environment)
