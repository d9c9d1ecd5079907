"""Linear layers in 8-bit integers for x86 CPUs, accurate without calibration data.

A few channels of a transformer's activations are far larger than the rest, and plain int8 spends its whole range on
them. Rotating inputs and weights by the same Hadamard matrix leaves their product alone and spreads those channels
out. Each token has a scale of its own, so its result does not depend on what shares its batch.

This is the only file that calls torch's integer operators. Where `kernel.py` is faster, none is needed.
"""

import ctypes
import math
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import cache

import torch
from torch import Tensor, nn

from decap.models.int8 import kernel

_BLOCK = 64
# Seven bits for inputs: AVX2 adds pairs of products in 16 bits, which eight could overflow.
_STEPS, _MIDDLE = 63, 64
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
    if kernel.suits_int8(weight.shape[1]):
        return rotating(kernel.Product(kernel.packed(weight, scales)))
    return rotating(_in_torch(weight, scales))


def rotating(product: Layer) -> Layer:
    return lambda x: product(_rotated(x).flatten(0, -2)).unflatten(0, x.shape[:-1])


def _in_torch(weight: Tensor, scales: Tensor) -> Layer:
    multiply = (_fbgemm if has_fbgemm() else _onednn)(weight, scales)

    def product(rows: Tensor) -> Tensor:
        scale = rows.abs().amax(-1, keepdim=True).add_(1e-12)
        return multiply(rows.div_(scale)).mul_(scale)

    return product


def _fbgemm(weight: Tensor, scales: Tensor) -> Layer:
    """The quicker of torch's two, and deprecated. Like `_onednn`, it takes rows between -1 and 1."""
    warnings.filterwarnings("ignore", ".*quantized.*deprecated")
    zeros = torch.zeros(len(scales), dtype=torch.long)
    packed = torch.ops.quantized.linear_prepack(
        torch._make_per_channel_quantized_tensor(weight, scales.double(), zeros, 0), None
    )
    multiply = torch.ops.quantized.linear_with_input_q_dq_qweight_dq_output_fp32
    return lambda rows: multiply(rows, 1 / _STEPS, _MIDDLE, packed)


def _onednn(weight: Tensor, scales: Tensor) -> Layer:
    """For a torch without fbgemm. It reads as fast, but on AVX2 writes at a third of the speed."""
    scales, zeros = scales / _STEPS, torch.zeros(len(scales), dtype=torch.long)
    offset = weight.sum(1, dtype=torch.int32) * scales * -_MIDDLE  # inputs are unsigned, and this undoes their shift
    packed = torch.ops.onednn.qlinear_prepack(weight, None)

    def multiply(rows: Tensor) -> Tensor:
        steps = rows.mul_(_STEPS).add_(_MIDDLE + 0.5).to(torch.uint8)
        return torch.ops.onednn.qlinear_pointwise(
            steps, 1.0, 0, packed, scales, zeros, offset, 1.0, 0, torch.float32, "none", [], ""
        )

    return multiply


def rounded(weight: Tensor) -> tuple[Tensor, Tensor]:
    """A weight matrix, rotated, as integers and a scale a row."""
    weight = _rotated(weight.float())
    scales = weight.abs().amax(1).clamp_min(1e-12) / 127
    return weight.div_(scales[:, None]).round_().to(torch.int8), scales


def rounded_int4(weight: Tensor, scales: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """What `rounded` gave, as integers from -8 to 7, a scale a row, and a whole multiple of that for each block.

    A block's scale takes the sign that puts its largest weight at -8, and clips it a little, which lessens the error.
    """
    levels, blocks = torch.empty_like(weight), torch.empty(len(weight), weight.shape[1] // _BLOCK)
    for rows, *out in zip(*(whole.split(_ROWS_IN_CACHE) for whole in (weight, levels, blocks)), strict=True):
        x = rows.float().unflatten(1, (-1, _BLOCK))
        least, most = x.amin(-1, keepdim=True), x.amax(-1, keepdim=True)
        multiple = (torch.where(most > -least, most, least) * _MULTIPLES / -8.3).round_()
        x.mul_((_MULTIPLES / multiple).nan_to_num_(posinf=0, neginf=0)).round_().clamp_(-8, 7)
        out[0].copy_(x.flatten(1))
        out[1].copy_(multiple[..., 0])
    return levels, scales / _MULTIPLES, blocks


def supported() -> bool:
    return "AVX" in torch.backends.cpu.get_cpu_capability()


def has_fbgemm() -> bool:
    return "fbgemm" in torch.backends.quantized.supported_engines and hasattr(torch.ops.quantized, "linear_prepack")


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
    rotation = _hadamard(math.gcd(x.shape[-1], _BLOCK))
    return (x.reshape(-1, len(rotation)) @ rotation).view(x.shape)


@cache
@torch.inference_mode(False)
def _hadamard(size: int) -> Tensor:
    if size == 1:
        return torch.ones(1, 1)
    return torch.kron(torch.tensor([[1.0, 1.0], [1.0, -1.0]]) / math.sqrt(2), _hadamard(size // 2))
