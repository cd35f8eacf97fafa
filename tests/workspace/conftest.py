"""A workspace is tested through the server that exposes it."""

from tests.web.conftest import app, articles, folder, site  # noqa: F401
