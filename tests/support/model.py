"""The embedding models, for tests that need one. They are downloaded on first use."""

from functools import cache

from lagotto.core.errors import LagottoError
from lagotto.text.embedder import load_embedder
from tests.support.needs import need


@cache
def _load(name):
    try:
        return load_embedder(name, warn=lambda message: None, progress=False)
    except LagottoError:
        return None


def model(name=None):
    """The default model, or one by a name that `--model` takes."""
    return need(_load(name), f"the {name or 'default'} embedding model")
