"""A Llama-shaped checkpoint, read a layer at a time."""

import math
from pathlib import Path
from typing import Any

import torch
from safetensors import safe_open
from torch import Tensor

from decap.models.int8.store import Weights


def fits(config: Any, folder: Path) -> bool:
    """Llama, SmolLM2, SmolLM3 and Granite do."""
    shaped = config.model_type in ("llama", "granite", "smollm3") and config.hidden_act == "silu"
    unusual = ("attention_bias", "mlp_bias", "use_sliding_window", "quantization_config")
    return shaped and not any(getattr(config, name, None) for name in unusual) and any(folder.glob("*.safetensors"))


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
