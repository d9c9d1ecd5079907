"""The layers of a Llama-shaped model, in floats or quantised, whichever their weights are."""

from copy import copy
from functools import partial
from typing import Any

from torch import Tensor
from torch.nn import functional

from decap.models.int8 import kernel
from decap.models.int8.linear import Layer, int8_layer, rounded_int4
from decap.models.int8.store import Weights
from decap.models.llama.attention import Attention

# Nine tenths of a layer. Keys and values stay in 8 bits, since every later token reads them.
_IN_INT4 = ("out", "up", "down")


def int4_copy(weights: Weights) -> Weights:
    """Of a quantised layer, for `Block.with_int4`."""
    found = {name: kernel.packed_int4(*rounded_int4(weights[name], weights[f"{name}.scales"])) for name in _IN_INT4}
    return {f"{name}.{part}": tensor for name, matrix in found.items() for part, tensor in matrix._asdict().items()}


def _linear(weights: Weights, name: str) -> Layer:
    if f"{name}.scales" in weights:
        return int8_layer(weights[name], weights[f"{name}.scales"])
    return partial(functional.linear, weight=weights[name])


def _norm(weight: Tensor, config: Any) -> Layer:
    """It holds a copy, so that the weight's file can be unmapped."""
    return partial(functional.rms_norm, normalized_shape=weight.shape, weight=weight.clone(), eps=config.rms_norm_eps)


def head(weights: Weights, config: Any) -> Layer:
    """From the last layer's states to logits."""
    norm, linear = _norm(weights["norm"], config), _linear(weights, "head")
    return lambda x: linear(norm(x)).float().cpu()


class Block:
    def __init__(self, weights: Weights, config: Any, number: int) -> None:
        self.attention_norm, self.mlp_norm = (_norm(weights[name], config) for name in ("attention_norm", "mlp_norm"))
        self.qkv, self.out, self.up, self.down = (_linear(weights, name) for name in ("qkv", "out", "up", "down"))
        self.number = number
        self.rope = config.model_type != "smollm3" or config.no_rope_layers[number]  # 0 there means no rotation

    def with_int4(self, weights: Weights) -> "Block":
        block = copy(self)
        for name in _IN_INT4:
            matrix = kernel.Packed(*(kernel.in_huge_pages(weights[f"{name}.{part}"]) for part in kernel.Packed._fields))
            setattr(block, name, kernel.Product(matrix))
        return block

    def __call__(self, x: Tensor, attention: Attention, rows: Tensor | None = None) -> Tensor:
        """It keeps every token's keys and values, but finishes only `rows`, if given."""
        read = attention(self.number, self.qkv(self.attention_norm(x)), self.rope)
        if rows is not None:
            read, x = read[rows], x[rows]
        if not len(x):
            return x
        x = self.out(read).add_(x)
        gate, value = self.up(self.mlp_norm(x)).chunk(2, -1)
        return self.down(functional.silu(gate).mul_(value)).add_(x)
