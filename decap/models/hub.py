"""Finding a model's files: a local folder, the Hub's cache, or a download."""

import errno
import hashlib
import json
import shutil
from contextlib import suppress
from functools import cache
from pathlib import Path

from decap.core.errors import DecapError

# The revisions that the recorded figures were measured with. Any other model is taken from its main branch.
REVISIONS = {
    "FacebookAI/roberta-base": "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    "FacebookAI/xlm-roberta-base": "e73636d4f797dec63c3081bb6ed5c7b0bb3f2089",
    "HuggingFaceTB/SmolLM2-135M-Instruct": "12fd25f77366fa6b3b4b768ec3050bf629380bac",
    "HuggingFaceTB/SmolLM2-360M-Instruct": "a10cc1512eabd3dde888204e902eca88bddb4951",
    "google/flan-t5-large": "0613663d0d48ea86ba8cb3d7a44f0f65dc596a2a",
    "google/flan-t5-small": "0fc9ddf78a1e988dac52e2dac162b0ede4fd74ab",
    "ibm-granite/granite-3.3-2b-instruct": "707f574c62054322f6b5b04b6d075f0a8f05e0f0",
    "ibm-granite/granite-3.3-8b-instruct": "51dd4bc2ade4059a6bd87649d68aa11e4fb2529b",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/all-mpnet-base-v2": "e8c3b32edf5434bc2275fc9bab85f82640a19130",
}

_SMALL_FILES = ["*.json", "*.txt", "*.model", "*.jinja"]
_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "runs/*", "original/*", "coreml/*", "consolidated*"]


def locate(name: str) -> tuple[Path, str]:
    """The model's folder and revision. A whole cached copy is used without asking the network."""
    if Path(name).is_dir():
        return _local(Path(name))
    damaged = []
    # Not cached, or not an id at all: the download says which.
    with suppress(OSError, ValueError):
        if not (damaged := _damaged(folder := _cached(name))) and _has_weights(folder):
            return folder, folder.name
    folder = _download(name, REVISIONS.get(name), damaged)
    return folder, folder.name


@cache
def why_unavailable(name: str) -> str:
    """Empty if the model is here, or if the Hub offers its files and the disk has room. It downloads nothing."""
    from huggingface_hub import constants, snapshot_download

    with suppress(OSError, ValueError):
        if Path(name).is_dir() or _has_weights(_cached(name)):
            return ""
    try:
        files = snapshot_download(name, revision=REVISIONS.get(name), dry_run=True, **_patterns("*.safetensors"))
    except Exception as error:  # the Hub client passes on whatever its HTTP library raises
        return f"it cannot be downloaded ({type(error).__name__})"
    size = sum(file.file_size or 0 for file in files if file.will_download)
    folder = Path(constants.HF_HUB_CACHE).absolute()
    free = shutil.disk_usage(next(filter(Path.exists, [folder, *folder.parents]))).free
    return f"its download is {size / 1e9:.0f} GB, and the disk has {free / 1e9:.0f} free" if size > free else ""


def _cached(name: str) -> Path:
    from huggingface_hub import snapshot_download

    patterns = _patterns("*.safetensors")
    return Path(snapshot_download(name, revision=REVISIONS.get(name), local_files_only=True, **patterns))


def _patterns(weights: str) -> dict:
    return {"allow_patterns": [*_SMALL_FILES, weights], "ignore_patterns": _OTHER_RUNTIMES}


def _local(folder: Path) -> tuple[Path, str]:
    if not _has_weights(folder):
        raise DecapError(f'The folder "{folder}" holds no model: it needs a config.json and weights.')
    stamps = sorted((file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in folder.iterdir())
    return folder, hashlib.sha256(repr(stamps).encode()).hexdigest()


def _download(name: str, revision: str | None, damaged: list[Path]) -> Path:
    """Other programs share the cache, so nothing in it is deleted: a damaged file is replaced by a whole copy."""
    from huggingface_hub import errors, snapshot_download

    try:
        if damaged:
            snapshot_download(name, revision=revision, allow_patterns=[f.name for f in damaged], force_download=True)
        for weights in ("*.safetensors", "pytorch_model*.bin"):
            if _has_weights(folder := Path(snapshot_download(name, revision=revision, **_patterns(weights)))):
                return folder
    except errors.GatedRepoError:
        raise DecapError(f'Model "{name}" is gated: accept its terms on the Hub and set HF_TOKEN.') from None
    except (errors.RepositoryNotFoundError, errors.HFValidationError):
        raise DecapError(f'Unknown model "{name}": it is neither a folder nor a public Hub id.') from None
    except Exception as error:  # the Hub client passes on whatever its HTTP library raises
        if getattr(error, "errno", None) == errno.ENOSPC:
            raise DecapError(
                f'The disk filled up while downloading "{name}": free some space or set HF_HOME, and start again.'
            ) from None
        raise DecapError(
            f'Could not download model "{name}" ({type(error).__name__}): check the id and the network, '
            "and start again; finished files are kept."
        ) from error
    raise DecapError(f'Could not get the weights of model "{name}": check the id and the network, and start again.')


def _has_weights(folder: Path) -> bool:
    if not (folder / "config.json").exists():
        return False
    for index in folder.glob("*.index.json"):
        if all((folder / shard).exists() for shard in json.loads(index.read_bytes())["weight_map"].values()):
            return True
    return (folder / "model.safetensors").exists() or (folder / "pytorch_model.bin").exists()


def _damaged(folder: Path) -> list[Path]:
    """Cached files that no longer parse, as after a crash or a full disk."""
    from safetensors import SafetensorError, safe_open

    damaged = []
    for file in [*folder.glob("*.json"), *folder.glob("*.safetensors")]:
        try:
            json.loads(file.read_bytes()) if file.suffix == ".json" else safe_open(file, "numpy")
        except (SafetensorError, OSError, ValueError):
            damaged.append(file)
    return damaged
