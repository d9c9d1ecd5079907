"""Quantised weights, kept on disk for the next start."""

import logging
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save_file
from torch import Tensor

from decap.core.errors import DecapError
from decap.core.writing import replacing
from decap.models.int8.linear import rounded

log = logging.getLogger(__name__)

FORMAT = 1
Weights = dict[str, Tensor]


def quantised(weights: Weights) -> Weights:
    """Each matrix as integers, beside NAME.scales."""
    result = dict(weights)
    for name, weight in weights.items():
        if weight.dim() == 2:
            result[name], result[f"{name}.scales"] = rounded(weight)
    return result


def kept(path: Path, make: Callable[[], Weights], layout: str = "") -> Weights:
    """What `make` gave last time, if that is on disk, undamaged and in this `layout`. A file appears whole or never."""
    with suppress(OSError, SafetensorError), safe_open(path, "pt") as file:
        if (file.metadata() or {}).get("checksum") == _checksum(weights := load_file(path), layout):
            return weights
    weights = make()
    try:
        with replacing(path) as draft:
            save_file(weights, draft, {"checksum": _checksum(weights, layout)})
    except (DecapError, SafetensorError):
        log.info("The int8 weights cannot be cached in %s, so the next start converts them again.", path.parent)
    return weights


def _checksum(weights: Weights, layout: str) -> str:
    total = zlib.crc32(layout.encode())
    for name, tensor in sorted(weights.items()):
        total = zlib.crc32(f"{name} {tensor.dtype} {tuple(tensor.shape)}".encode(), total)
        total = zlib.crc32(tensor.flatten().view(torch.uint8).numpy(), total)
    return f"{total:08x}"
