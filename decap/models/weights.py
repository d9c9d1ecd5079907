"""Telling models apart by their weights, whatever their name, folder or sharding."""

import hashlib
from pathlib import Path

import torch
from safetensors import safe_open

_SAMPLED = 256


def weights_digest(folder: Path) -> str:
    """Of the start of every matrix, in bfloat16, so that a copy saved in float32 is the same model.

    Empty for weights that are not in safetensors files.
    """
    rows = set()
    for path in folder.glob("*.safetensors"):
        with safe_open(path, "pt") as file:
            for matrix in map(file.get_slice, file.keys()):
                if len(matrix.get_shape()) == 2:
                    rows.add(matrix[:1][0, :_SAMPLED].bfloat16().view(torch.int16).numpy().tobytes())
    return hashlib.sha256(b"".join(sorted(rows))).hexdigest()[:16] if rows else ""
