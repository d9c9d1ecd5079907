"""Linear layers in 8-bit integers for x86 CPUs, accurate without calibration data.

A few channels of a transformer's activations are far larger than the rest, and plain int8 spends its whole range on
them. Rotating inputs and weights by the same Hadamard matrix leaves their product alone and spreads those channels
out. Each token has a scale of its own, so its result does not depend on what shares its batch.
"""

import ctypes
import math
import warnings
from contextlib import suppress
from functools import cache

import torch
from scipy.linalg import hadamard
from torch import Tensor, nn

_BLOCK = 64


class Int8Linear(nn.Module):
    """One or more linear layers with the same input, their outputs side by side."""

    def __init__(self, *layers: nn.Linear) -> None:
        super().__init__()
        weight = torch.cat([layer.weight.detach() for layer in layers]).float()
        self.rotation = _rotation(math.gcd(weight.shape[1], _BLOCK))
        weight = self._rotate(weight)
        scales = weight.abs().amax(1).clamp_min(1e-12) / 127
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # quantised tensors are deprecated, and torch is pinned
            quantised = torch._make_per_channel_quantized_tensor(
                weight.div_(scales[:, None]).round_().to(torch.int8),
                scales.double(),
                torch.zeros(len(scales), dtype=torch.long),
                0,
            )
            self.packed = torch.ops.quantized.linear_prepack(quantised, None)
        self.bias = None if layers[0].bias is None else torch.cat([layer.bias.detach() for layer in layers]).float()
        self.weight = torch.empty(0)  # some models read a layer's dtype from its weight
        trim_heap()  # or the float32 scratch of every layer piles up between the packed weights

    def forward(self, x: Tensor) -> Tensor:
        x = self._rotate(x)
        scale = x.abs().amax(-1, keepdim=True).add_(1e-12)
        # Seven bits for inputs: AVX2 adds pairs of products in 16 bits, which eight could overflow.
        y = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32(x.div_(scale), 1 / 63, 64, self.packed)
        return y.mul_(scale) if self.bias is None else y.mul_(scale).add_(self.bias)

    def _rotate(self, x: Tensor) -> Tensor:
        return (x.reshape(-1, len(self.rotation)) @ self.rotation).view(x.shape)


def supported() -> bool:
    return "fbgemm" in torch.backends.quantized.supported_engines and "AVX" in torch.backends.cpu.get_cpu_capability()


def quantise(module: nn.Module) -> None:
    """Replace every linear layer inside `module`, in place."""
    for name, child in module.named_children():
        if type(child) is nn.Linear:
            setattr(module, name, Int8Linear(child))
        else:
            quantise(child)


def trim_heap() -> None:
    """Hand freed memory back to the system, which glibc does not do by itself."""
    with suppress(OSError, AttributeError):
        ctypes.CDLL("libc.so.6").malloc_trim(0)


@cache
def _rotation(size: int) -> Tensor:
    return torch.tensor(hadamard(size) / math.sqrt(size), dtype=torch.float32)
