"""A Llama-shaped checkpoint, read and quantised a layer at a time, and kept on disk for the next start."""

import logging
import math
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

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


class Checkpoint:
    """Float32 weights under our own names. Granite's four multipliers are folded in, which makes it a Llama."""

    def __init__(self, folder: Path, config: Any) -> None:
        self.config = config
        self.files = {name: file for file in folder.glob("*.safetensors") for name in safe_open(file, "pt").keys()}  # noqa: SIM118

    def embedding(self) -> Tensor:
        """As stored, and without `embedding_multiplier`. It stays in its file, from which few rows are ever read."""
        return self._stored("model.embed_tokens")

    def layer(self, number: int) -> Weights:
        def get(name: str) -> Tensor:
            return self._stored(f"model.layers.{number}.{name}").to(torch.float32, copy=True)

        residual, query = getattr(self.config, "residual_multiplier", 1), get("self_attn.q_proj")
        if multiplier := getattr(self.config, "attention_multiplier", None):
            query *= multiplier * math.sqrt(len(query) // self.config.num_attention_heads)
        return {
            "attention_norm": get("input_layernorm"),
            "qkv": torch.cat([query, get("self_attn.k_proj"), get("self_attn.v_proj")]),
            "out": get("self_attn.o_proj").mul_(residual),
            "mlp_norm": get("post_attention_layernorm"),
            "up": torch.cat([get("mlp.gate_proj"), get("mlp.up_proj")]),
            "down": get("mlp.down_proj").mul_(residual),
        }

    def top(self) -> Weights:
        head = self._stored("lm_head" if "lm_head.weight" in self.files else "model.embed_tokens")
        norm = self._stored("model.norm").to(torch.float32, copy=True)
        return {"norm": norm, "head": head.float() / getattr(self.config, "logits_scaling", 1)}

    def _stored(self, name: str) -> Tensor:
        """The file is opened anew each time, so that the pages already read do not stay mapped."""
        with safe_open(self.files[f"{name}.weight"], "pt") as file:
            return file.get_tensor(f"{name}.weight")


def quantised(weights: Weights) -> Weights:
    """Each matrix as integers, beside NAME.scales."""
    result = dict(weights)
    for name, weight in weights.items():
        if weight.dim() == 2:
            result[name], result[f"{name}.scales"] = rounded(weight)
    return result


def kept(path: Path, make: Callable[[], Weights]) -> Weights:
    """What `make` gave last time, if that is on disk and undamaged. A file appears whole or not at all."""
    with suppress(OSError, SafetensorError), safe_open(path, "pt") as file:
        if (file.metadata() or {}).get("checksum") == _checksum(weights := load_file(path)):
            return weights
    weights = make()
    try:
        with replacing(path) as draft:
            save_file(weights, draft, {"checksum": _checksum(weights)})
    except (DecapError, SafetensorError):
        log.info("The int8 weights cannot be cached in %s, so the next start converts them again.", path.parent)
    return weights


def _checksum(weights: Weights) -> str:
    total = 0
    for name, tensor in sorted(weights.items()):
        total = zlib.crc32(f"{name} {tensor.dtype} {tuple(tensor.shape)}".encode(), total)
        total = zlib.crc32(tensor.flatten().view(torch.uint8).numpy(), total)
    return f"{total:08x}"
