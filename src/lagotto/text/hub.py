"""Finds a model's files: in a folder, in the Hugging Face cache, or on the hub."""

from pathlib import Path
from typing import Any

from lagotto.core.errors import LagottoError

TOKENIZER, CONFIG = "tokenizer.json", "config.json"
# Smallest and fastest first. These are the layouts of Transformers.js and sentence-transformers.
WEIGHTS = (
    "onnx/model_quantized.onnx",
    "onnx/model_quint8_avx2.onnx",
    "onnx/model.onnx",
    "model_quantized.onnx",
    "model.onnx",
    "model.safetensors",
)
_PATIENCE = 15.0


def companions(weights: str) -> list[str]:
    """The files that must lie beside these weights."""
    return [TOKENIZER, CONFIG] if weights.endswith(".safetensors") else [TOKENIZER]


def weights_in(folder: Path) -> Path | None:
    """The best weights file of a folder that holds a whole model."""
    for weights in WEIGHTS:
        if all((folder / file).is_file() for file in [weights, *companions(weights)]):
            return folder / weights
    return None


def cached(name: str) -> Path | None:
    """The model's folder in the hub's cache, if it is all there."""
    from huggingface_hub import try_to_load_from_cache

    try:
        tokenizer = try_to_load_from_cache(name, TOKENIZER)
    except (OSError, ValueError):
        return None
    if isinstance(tokenizer, str) and weights_in(Path(tokenizer).parent):
        return Path(tokenizer).parent
    return None


def download(name: str, progress: bool) -> Path:
    """Fetch a model into the hub's cache and return its folder."""
    from huggingface_hub import hf_hub_download

    try:
        if not _offered(name, TOKENIZER):
            raise FileNotFoundError(f"the hub has no such model, or it lacks a {TOKENIZER}")
        weights = next((file for file in WEIGHTS if _offered(name, file)), None)
        if not weights:
            raise FileNotFoundError("it has neither ONNX nor safetensors weights")
        for file in [weights, *companions(weights)]:
            bar = _bar(f"Downloading {name}", progress and file == weights)
            path = hf_hub_download(name, file, tqdm_class=bar)
    except Exception as error:  # The client lets its HTTP library's errors through.
        reason = str(error).strip().partition("\n")[0].rstrip(".") or type(error).__name__
        raise LagottoError(f"The model {name} cannot be downloaded: {reason}.") from error
    return Path(path).parent


def _offered(name: str, file: str) -> bool:
    """Ask once. With no network, `hf_hub_download` was measured to try again for 23 s."""
    from huggingface_hub import constants, get_hf_file_metadata, hf_hub_url
    from huggingface_hub.errors import HfHubHTTPError

    try:
        timeout = min(constants.HF_HUB_ETAG_TIMEOUT, _PATIENCE)
        get_hf_file_metadata(hf_hub_url(name, file), timeout=timeout)
    except HfHubHTTPError as error:
        if error.response.status_code in (401, 403, 404):
            return False
        raise
    return True


def _bar(label: str, shown: bool) -> Any:
    from tqdm import tqdm  # type: ignore[import-untyped]

    class Bar(tqdm):  # type: ignore[misc]
        def __init__(self, *args: Any, **options: Any) -> None:
            options.pop("name", None)
            super().__init__(*args, **options | {"desc": label, "disable": not shown})

    return Bar
