"""Our own int8 matrix product for AVX2 and for AVX-512 VNNI, compiled at load by LLVM.

It normalises, rotates and rounds its inputs in one pass, and fetches the next weights from memory while it multiplies.

VNNI sums exactly. AVX2 multiplies bytes into 16-bit sums, and the libraries widen each to 32 bits at once, which takes
a second multiplication. Rotated numbers are small and evenly spread, so we add up 16 such sums before widening.

Two things do make rotated numbers large: one huge channel fills its block, and a mean that is not zero lands in every
block's first place. So that neither overflows, each of the 16 comes from another block and another place in it. In
real models about one result in a million overflows all the same, which adds far less error than the rounding does.
4-bit weights cannot overflow, so with them the 16 are one block, which has a scale of its own.
"""

import math
from array import array
from functools import cache
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from decap.models.int8 import native

# A chunk of inputs is 16 steps of 4 channels.
_STEPS, _CHUNK = 16, 64
# In a narrower layer, too many of a chunk's steps would fall in one block.
_LEAST_WIDTH = 512


class Target(NamedTuple):
    """A processor as LLVM names it, and the tile of results that fills its registers."""

    processor: str
    rows: int
    columns: int
    bits: int = 8


AVX2, VNNI = Target(native.AVX2, 6, 16), Target(native.VNNI, 12, 32)
AVX2_INT4, VNNI_INT4 = AVX2._replace(bits=4), VNNI._replace(bits=4)


class Packed(NamedTuple):
    """A matrix as kernel.ll reads it. Only 4-bit weights have `blocks`."""

    weight: Tensor
    scales: Tensor
    blocks: Tensor


class Before(NamedTuple):
    """What a layer does to its inputs first: an RMS norm with `gain`, or SwiGLU if they are `gated`.

    `Product` does the same while it rotates them.
    """

    gain: Tensor | None = None
    epsilon: float = 0.0
    gated: bool = False

    def __call__(self, x: Tensor) -> Tensor:
        if self.gated:
            gate, value = x.chunk(2, -1)
            return functional.silu(gate).mul_(value)
        return x if self.gain is None else functional.rms_norm(x, self.gain.shape, self.gain, self.epsilon)


PLAIN = Before()


def target_for(width: int) -> Target | None:
    """None leaves the layer to torch. So does AVX-VNNI, as on Intel's laptops, for which we have no code."""
    if width < _LEAST_WIDTH or width % _CHUNK or not (processor := native.processor()):
        return None
    return VNNI if processor == native.VNNI else None if torch.cpu.get_capabilities().get("avx_vnni") else AVX2


def int4_target(*sizes: int) -> Target | None:
    """For matrices with these sides, if there is one."""
    if any(size % _CHUNK for size in sizes) or not (processor := native.processor()):
        return None
    return VNNI_INT4 if processor == native.VNNI else AVX2_INT4


def packed(weight: Tensor, scales: Tensor, target: Target) -> Packed:
    spare, chunks, step = -len(weight) % target.columns, weight.shape[1] // _CHUNK, torch.arange(_STEPS)
    order = (torch.arange(chunks)[:, None] + step) % chunks * _STEPS + step
    panels = _panels(functional.pad(weight, (0, 0, 0, spare)) if spare else weight, target)
    unsigned = panels.index_select(1, order.flatten()).view(torch.uint8).bitwise_xor_(128)
    return Packed(unsigned, functional.pad(scales.float(), (0, spare)), torch.empty(0))


def packed_int4(weight: Tensor, scales: Tensor, blocks: Tensor, target: Target) -> Packed:
    """`weight` runs from -8 to 7, and `blocks` has a whole number for each 64 of a row."""
    low, high = _panels(weight + 8, target).view(torch.uint8).chunk(2, -1)
    return Packed(low | high << 4, scales.float(), blocks.short().unflatten(0, (-1, target.columns)).mT.contiguous())


def _panels(weight: Tensor, target: Target) -> Tensor:
    """(panel, step, column) quads of bytes."""
    return weight.contiguous().view(torch.int32).unflatten(0, (-1, target.columns)).mT.contiguous()


class Product:
    """Rotates its inputs, rounds them to seven bits with a scale a row, and multiplies them by `matrix`."""

    def __init__(self, matrix: Packed, outputs: int, target: Target, before: Before = PLAIN) -> None:
        self.matrix, self.outputs, self.target = matrix, outputs, target
        self.chunks, self.height = matrix.weight.shape[1] // _STEPS, target.rows
        self.width, self.padded = self.chunks * _CHUNK * (2 if before.gated else 1), matrix.scales.numel()
        self.norm = before.gain if before.gain is not None else torch.empty(0), torch.tensor(before.epsilon)
        self.rounding = "round_gated" if before.gated else "round_plain" if before.gain is None else "round_normed"

    def __call__(self, x: Tensor, onto: Tensor | None = None) -> Tensor:
        """With `onto`, a matrix of the result's shape, the result is added to that in place."""
        *sides, width = x.shape
        if width != self.width or not x.is_cpu:
            raise ValueError(f"This layer takes rows of {self.width} numbers on the CPU.")
        if onto is not None and not (onto.is_contiguous() and onto.shape == (*sides, self.padded)):
            return onto.add_(self(x))
        x, rows = x.float().contiguous(), math.prod(sides)
        tiles = -(-rows // self.height)
        steps = torch.empty(tiles * self.chunks * (_STEPS + 1) * self.height + rows)
        y = torch.empty(*sides, self.padded) if onto is None else onto
        addresses = [tensor.data_ptr() for tensor in (x, steps, y, *self.norm, *self.matrix)]
        panels, shares = self.matrix.weight.shape[0], 2 * torch.get_num_threads()
        job = array("q", (*addresses, rows, onto is not None, self.chunks, panels, shares, 0, 0))
        _function(self.target, self.rounding)(job, tiles > 1)
        _function(self.target, "multiply")(job, True)
        return y if self.padded == self.outputs else y[..., : self.outputs]


@cache
def _function(target: Target, name: str) -> native.Function:
    sizes = {"ROWS": target.rows, "COLUMNS": target.columns, "STEPS": _STEPS}
    return native.function("kernel.ll", name, target.processor, INT4=target.bits == 4, **sizes)
