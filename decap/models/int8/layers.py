"""The layers of a Llama-shaped model, in float32 or quantised, whichever their weights are."""

from collections.abc import Callable
from copy import copy
from functools import partial
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

from decap.models.int8 import kernel
from decap.models.int8.checkpoint import Weights
from decap.models.int8.linear import Int8Linear, rounded_int4

# Given a layer's number and its queries, keys and values, a row a token: what each token reads.
Attend = Callable[[int, Tensor, Tensor, Tensor], Tensor]

# Nine tenths of a layer. Keys and values stay in 8 bits, since every later token reads them.
_IN_INT4 = ("out", "up", "down")


def int4_copy(weights: Weights, target: kernel.Target) -> Weights:
    """Of a quantised layer, for `Block.with_int4`."""
    found = {
        name: kernel.packed_int4(*rounded_int4(weights[name], weights[f"{name}.scales"]), target) for name in _IN_INT4
    }
    return {f"{name}.{part}": tensor for name, matrix in found.items() for part, tensor in matrix._asdict().items()}


def _linear(weights: Weights, name: str) -> Callable[[Tensor], Tensor]:
    if f"{name}.scales" in weights:
        return Int8Linear(weights[name], weights[f"{name}.scales"]).forward
    return partial(functional.linear, weight=weights[name])


def _norm(weight: Tensor, config: Any) -> Callable[[Tensor], Tensor]:
    """It holds a copy, so that the weight's file can be unmapped."""
    return partial(functional.rms_norm, normalized_shape=weight.shape, weight=weight.clone(), eps=config.rms_norm_eps)


class Top:
    def __init__(self, weights: Weights, config: Any) -> None:
        self.norm, self.head = _norm(weights["norm"], config), _linear(weights, "head")

    def __call__(self, x: Tensor) -> Tensor:
        return self.head(self.norm(x))


class Block:
    def __init__(self, weights: Weights, config: Any, number: int) -> None:
        self.attention_norm, self.mlp_norm = (_norm(weights[name], config) for name in ("attention_norm", "mlp_norm"))
        self.qkv, self.out, self.up, self.down = (_linear(weights, name) for name in ("qkv", "out", "up", "down"))
        self.number, self.heads = number, config.num_key_value_heads
        self.turns = config.model_type != "smollm3" or config.no_rope_layers[number]  # 0 there means no rotation

    def with_int4(self, weights: Weights, target: kernel.Target) -> "Block":
        block = copy(self)
        for name in _IN_INT4:
            matrix = kernel.Packed(*(weights[f"{name}.{part}"].clone() for part in kernel.Packed._fields))
            setattr(block, name, kernel.Product(matrix, len(matrix.scales), target))
        return block

    def __call__(self, x: Tensor, turn: tuple[Tensor, Tensor], attend: Attend) -> Tensor:
        (cos, sin), heads = turn, self.heads
        qkv = self.qkv(self.attention_norm(x)).unflatten(-1, (-1, cos.shape[-1]))
        qk = qkv[:, :-heads]
        if self.turns:
            qk = torch.addcmul(qk * cos, qk.roll(cos.shape[-1] // 2, -1), sin)
        x = self.out(attend(self.number, qk[:, :-heads], qk[:, -heads:], qkv[:, -heads:])).add_(x)
        gate, value = self.up(self.mlp_norm(x)).chunk(2, -1)
        return self.down(functional.silu(gate).mul_(value)).add_(x)
