"""Linear layers in 8-bit integers for x86 CPUs, accurate without calibration data.

A few channels of a transformer's activations are far larger than the rest, and plain int8 spends its whole range on
them. Rotating inputs and weights by the same Hadamard matrix leaves their product alone and spreads those channels
out. Each token has a scale of its own, so its result does not depend on what shares its batch.
"""

import ctypes
import math
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from decap.models.int8 import kernel, simd
from decap.models.int8.simd import BLOCK

# A 4-bit block's scale is counted in eighths of its row's 8-bit step.
_MULTIPLES = 8
_ROWS_IN_CACHE = 128

Layer = Callable[[Tensor], Tensor]


class Int8Linear(nn.Module):
    """`weight` and `scales` come from `rounded`."""

    def __init__(self, weight: Tensor, scales: Tensor, bias: Tensor | None = None) -> None:
        super().__init__()
        self.bias = bias
        self.product = int8_layer(weight, scales)
        self.weight = torch.empty(0)  # some models read a layer's dtype from its weight

    @classmethod
    def of(cls, *layers: nn.Linear) -> "Int8Linear":
        """One or more linear layers with the same input, their outputs side by side."""
        bias = None if layers[0].bias is None else torch.cat([layer.bias.detach() for layer in layers]).float()
        made = cls(*rounded(torch.cat([layer.weight.detach() for layer in layers])), bias)
        trim_heap()  # or the float32 scratch of every layer piles up between the packed weights
        return made

    def forward(self, x: Tensor) -> Tensor:
        y = self.product(x)
        return y if self.bias is None else y.add_(self.bias)


def int8_layer(weight: Tensor, scales: Tensor) -> Layer:
    """A layer that the kernel does not take is small, and runs in floats. The rotation is its own inverse."""
    if kernel.suits_int8(weight.shape[1]):
        return kernel.Product(kernel.packed(weight, scales))
    return partial(functional.linear, weight=_rotated(weight * scales[:, None]))


def rounded(weight: Tensor) -> tuple[Tensor, Tensor]:
    """A weight matrix, rotated, as integers and a scale a row."""
    weight = _rotated(weight.float())
    scales = weight.abs().amax(1).clamp_min(1e-12) / 127
    return weight.div_(scales[:, None]).round_().to(torch.int8), scales


def rounded_int4(weight: Tensor, scales: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """What `rounded` gave, as integers from -8 to 7, a scale a row, and a whole multiple of that for each block.

    A block's scale takes the sign that puts its largest weight at -8, and clips it a little, which lessens the error.
    """
    levels, blocks = torch.empty_like(weight), torch.empty(len(weight), weight.shape[1] // BLOCK)
    for rows, *out in zip(*(whole.split(_ROWS_IN_CACHE) for whole in (weight, levels, blocks)), strict=True):
        x = rows.float().unflatten(1, (-1, BLOCK))
        least, most = x.amin(-1, keepdim=True), x.amax(-1, keepdim=True)
        multiple = (torch.where(most > -least, most, least) * _MULTIPLES / -8.3).round_()
        x.mul_((_MULTIPLES / multiple).nan_to_num_(posinf=0, neginf=0)).round_().clamp_(-8, 7)
        out[0].copy_(x.flatten(1))
        out[1].copy_(multiple[..., 0])
    return levels, scales / _MULTIPLES, blocks


def supported() -> bool:
    return simd.AVX2


def unmap(model: nn.Module) -> None:
    """Copy the weights that `quantise` left. They keep the checkpoint mapped, with every page that it read."""
    for weight in model.parameters():
        weight.data = weight.data.clone()


def quantise(module: nn.Module) -> None:
    """Replace every linear layer inside `module`, in place."""
    for name, child in module.named_children():
        if type(child) is nn.Linear:
            setattr(module, name, Int8Linear.of(child))
        else:
            quantise(child)


def trim_heap() -> None:
    """Hand freed memory back to the system, which glibc does not do by itself."""
    with suppress(OSError, AttributeError):
        ctypes.CDLL("libc.so.6").malloc_trim(0)


def _rotated(x: Tensor) -> Tensor:
    rotation = _hadamard(math.gcd(x.shape[-1], BLOCK))
    return (x.reshape(-1, len(rotation)) @ rotation).view(x.shape)


@cache
@torch.inference_mode(False)
def _hadamard(size: int) -> Tensor:
    if size == 1:
        return torch.ones(1, 1)
    return torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]) / math.sqrt(2), _hadamard(size // 2))
