"""Finding a model's files: a local folder, the Hub's cache, or a download."""

import errno
import hashlib
import json
from pathlib import Path

from decap.core.errors import DecapError

_SMALL_FILES = ["*.json", "*.txt", "*.model", "*.jinja"]
_OTHER_RUNTIMES = ["onnx/*", "openvino/*", "runs/*", "original/*", "coreml/*", "consolidated*"]


def locate(name: str) -> tuple[Path, str]:
    """The model's folder and revision. A whole cached copy is used without asking the network."""
    if Path(name).is_dir():
        return _local(Path(name))
    from huggingface_hub import snapshot_download

    try:
        folder = Path(snapshot_download(name, local_files_only=True, **_patterns("*.safetensors")))
        damaged = _damaged(folder)
        if _has_weights(folder) and not damaged:
            return folder, folder.name
        for file in damaged:
            file.resolve().unlink(missing_ok=True)
            file.unlink(missing_ok=True)
    except (OSError, ValueError):
        pass  # not cached, or not an id at all: the download says which
    folder = _download(name)
    return folder, folder.name


def _patterns(weights: str) -> dict:
    return {"allow_patterns": [*_SMALL_FILES, weights], "ignore_patterns": _OTHER_RUNTIMES}


def _local(folder: Path) -> tuple[Path, str]:
    if not _has_weights(folder):
        raise DecapError(f'The folder "{folder}" holds no model: it needs a config.json and weights.')
    stamps = sorted((file.name, file.stat().st_size, file.stat().st_mtime_ns) for file in folder.iterdir())
    return folder, hashlib.sha256(repr(stamps).encode()).hexdigest()


def _download(name: str) -> Path:
    from huggingface_hub import errors, snapshot_download

    try:
        for weights in ("*.safetensors", "pytorch_model*.bin"):
            if _has_weights(folder := Path(snapshot_download(name, **_patterns(weights)))):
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
