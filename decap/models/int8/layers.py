"""The layers of a Llama-shaped model, in float32 or quantised, whichever their weights are."""

from copy import copy
from functools import partial
from typing import Any

from torch import Tensor
from torch.nn import functional

from decap.models.int8 import kernel
from decap.models.int8.attention import Attention
from decap.models.int8.checkpoint import Weights
from decap.models.int8.linear import Layer, int8_layer, rounded_int4, stepwise

# Nine tenths of a layer. Keys and values stay in 8 bits, since every later token reads them.
_IN_INT4 = ("out", "up", "down")


def int4_copy(weights: Weights, target: kernel.Target) -> Weights:
    """Of a quantised layer, for `Block.with_int4`."""
    found = {
        name: kernel.packed_int4(*rounded_int4(weights[name], weights[f"{name}.scales"]), target) for name in _IN_INT4
    }
    return {f"{name}.{part}": tensor for name, matrix in found.items() for part, tensor in matrix._asdict().items()}


def _layer(weights: Weights, name: str, before: kernel.Before) -> Layer:
    if f"{name}.scales" in weights:
        return int8_layer(weights[name], weights[f"{name}.scales"], before)
    return stepwise(partial(functional.linear, weight=weights[name]), before)


def _norm(weight: Tensor, config: Any) -> kernel.Before:
    """It holds a copy, so that the weight's file can be unmapped."""
    return kernel.Before(weight.clone(), config.rms_norm_eps)


def head(weights: Weights, config: Any) -> Layer:
    """From the last layer's states to logits."""
    return _layer(weights, "head", _norm(weights["norm"], config))


class Block:
    def __init__(self, weights: Weights, config: Any, number: int) -> None:
        self.before = {
            "qkv": _norm(weights["attention_norm"], config),
            "out": kernel.PLAIN,
            "up": _norm(weights["mlp_norm"], config),
            "down": kernel.Before(gated=True),
        }
        self.qkv, self.out, self.up, self.down = (_layer(weights, *each) for each in self.before.items())
        self.number = number
        self.turns = config.model_type != "smollm3" or config.no_rope_layers[number]  # 0 there means no rotation

    def with_int4(self, weights: Weights, target: kernel.Target) -> "Block":
        block = copy(self)
        for name in _IN_INT4:
            matrix = kernel.Packed(*(weights[f"{name}.{part}"].clone() for part in kernel.Packed._fields))
            setattr(block, name, kernel.Product(matrix, len(matrix.scales), target, self.before[name]))
        return block

    def __call__(self, x: Tensor, attention: Attention, rows: Tensor | None = None) -> Tensor:
        """It keeps every token's keys and values, but finishes only `rows`, if given. `x` may be overwritten."""
        read = attention(self.number, self.qkv(x), self.turns)
        if rows is not None:
            read, x = read[rows], x[rows]
        if not len(x):
            return x
        x = self.out(read, x)
        return self.down(self.up(x), x)
