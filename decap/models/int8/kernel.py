"""A matrix product in 8-bit integers for x86, with weights of 8 or 4 bits, compiled by Numba.

Each row of inputs is rotated, rounded and multiplied in one call. VNNI sums products of bytes in 32 bits, exactly.

AVX2 multiplies bytes into 16-bit sums, and the libraries widen each to 32 bits at once, which takes a second
multiplication. Rotated numbers are small and evenly spread, so this adds up a chunk of 16 such sums before widening.

Two things do make rotated numbers large: one huge channel fills its block, and a mean that is not zero lands in every
block's first place. So that neither overflows, each of the 16 comes from another block and another place in it. In
real models about one result in a million overflows all the same, which adds far less error than the rounding does.
4-bit weights cannot overflow, so with them a chunk is one block, which has a scale of its own.
"""

import math
import threading
from typing import Any, NamedTuple

import numpy as np
import torch
from numba import njit, prange, uint64
from torch import Tensor
from torch.nn import functional

from decap.core.locks import fork_safe
from decap.models.int8 import simd
from decap.models.int8.simd import BLOCK, LANES, VNNI, add, dot8, load, mask, prefetch, repeat, shift, store

# A tile of results fills the registers. A chunk of inputs is so many steps, and a step is a quad of channels.
_ROWS, COLUMNS, _STEPS = 6, 2 * LANES, BLOCK // 4
# In a narrower layer, too many of a chunk's steps would fall in one block.
_LEAST_WIDTH_WITHOUT_VNNI = 512
# Without VNNI inputs get seven bits: pairs of products are added in 16 bits, which eight could overflow.
LEVELS = 127 if VNNI else 63
# Prefetching counts in quads: how far ahead, a cache line, and the parts of a quad in its fixed-point stride.
_AHEAD, _LINE, _FRACTIONS = 1024, 16, 64
_inlined = njit(forceinline=True)
_compiled = njit(cache=True, nogil=True, fastmath={"reassoc", "nsz"})
# Not every thread pool of Numba's takes two callers.
_pool_lock = fork_safe(threading.Lock())


class Packed(NamedTuple):
    """`weight` is (panel of columns, step, column) quads of unsigned bytes, which meet the inputs' quads in `order`.

    With 4 bits, a byte holds a weight of each half of the panel, and `blocks` has a scale a (panel, chunk, column).
    """

    weight: Tensor
    order: Tensor
    scales: Tensor
    blocks: Tensor


def suits_int8(width: int) -> bool:
    return suits_int4(width) and (VNNI or width >= _LEAST_WIDTH_WITHOUT_VNNI)


def suits_int4(*sizes: int) -> bool:
    return simd.AVX2 and not any(size % BLOCK for size in sizes)


def packed(weight: Tensor, scales: Tensor) -> Packed:
    panels, order = _panels(weight), torch.arange(weight.shape[1] // 4)
    if not VNNI:
        chunks, step = weight.shape[1] // BLOCK, torch.arange(_STEPS)
        order = ((torch.arange(chunks)[:, None] + step) % chunks * _STEPS + step).flatten()
        panels = panels.index_select(1, order)
    unsigned = in_huge_pages(panels).view(torch.uint8).bitwise_xor_(128)
    return Packed(unsigned.view(torch.int32), order, scales.float().clone(), torch.empty(0, dtype=torch.int8))


def packed_int4(weight: Tensor, scales: Tensor, blocks: Tensor) -> Packed:
    """`weight` runs from -8 to 7, and `blocks` has a whole number for each 64 of a row."""
    low, high = _panels(weight + 8).contiguous().view(torch.uint8).chunk(2, -1)
    blocks = blocks.to(torch.int8).unflatten(0, (-1, COLUMNS)).mT.flatten()
    return Packed((low | high << 4).view(torch.int32), torch.arange(weight.shape[1] // 4), scales.float(), blocks)


def _panels(weight: Tensor) -> Tensor:
    whole = functional.pad(weight, (0, 0, 0, spare)) if (spare := -len(weight) % COLUMNS) else weight
    return whole.contiguous().view(torch.int32).unflatten(0, (-1, COLUMNS)).mT


def in_huge_pages(tensor: Tensor) -> Tensor:
    """A copy that starts on a cache line. NumPy asks the system for huge pages, and torch does not."""
    room = np.empty(tensor.nbytes + 64, np.uint8)
    aligned = torch.from_numpy(room[-room.ctypes.data % 64 :][: tensor.nbytes])
    return aligned.view(tensor.dtype).view(tensor.shape).copy_(tensor)


class Product:
    """Rotates rows, rounds them with a scale a row, and multiplies them by `matrix`."""

    def __init__(self, matrix: Packed) -> None:
        self.arrays = tuple(tensor.flatten().numpy() for tensor in matrix)
        self.width, self.outputs = 4 * len(matrix.order), len(matrix.scales)
        steps = len(matrix.order) if VNNI and not len(matrix.blocks) else _STEPS
        self.tile = len(matrix.order) // steps, 1 + steps, _ROWS

    def __call__(self, x: Tensor) -> Tensor:
        if x.shape[-1] != self.width:
            raise ValueError(f"This layer takes rows of {self.width} numbers.")
        y, threads = torch.empty(*x.shape[:-1], self.outputs), torch.get_num_threads()
        rows, results = x.contiguous().numpy().reshape(-1, self.width), y.numpy().reshape(-1, self.outputs)
        steps = np.empty((-(-len(rows) // _ROWS), *self.tile), np.int32)
        arguments = rows, steps, np.empty(len(rows), np.float32), results, *self.arrays
        if threads == 1:  # As in a forked process, where OpenMP cannot run.
            _round(0, 1, *arguments)
            _multiply(0, 1, *arguments)
        else:
            with _pool_lock:
                _in_parallel(threads, *arguments)
        return y


@njit(cache=True, nogil=True, parallel=True)
def _in_parallel(parts: int, x: Any, steps: Any, row_scales: Any, y: Any, *matrix: Any) -> None:
    weight, order, scales, blocks = matrix
    for part in prange(parts):
        _round(np.int64(part), parts, x, steps, row_scales, y, weight, order, scales, blocks)
    for part in prange(parts):
        _multiply(np.int64(part), parts, x, steps, row_scales, y, weight, order, scales, blocks)


@_compiled
def _round(part: int, parts: int, x: Any, steps: Any, row_scales: Any, y: Any, *matrix: Any) -> None:
    """A chunk's first quad starts its sums, and undoes what was added to the weights to make them unsigned."""
    _, order, _, blocks = matrix
    added, count = 8 if len(blocks) else 128, steps.shape[2] - 1
    values, levels = np.empty(x.shape[1], np.float32), np.empty(x.shape[1], np.int8)
    quads, shorts = levels.view(np.int32), steps.view(np.int16)
    for row in range(len(x) * part // parts, len(x) * (part + 1) // parts):
        (tile, place), largest = divmod(row, _ROWS), np.int32(1)
        for start in range(0, len(values), BLOCK):
            simd.hadamard(x[row], values, start)
        bits = values.view(np.int32)  # Without their signs, floats sort as their bits do, and that loop is vectorised.
        for i in range(len(bits)):
            largest = max(largest, np.int32(bits[i] & 0x7FFFFFFF))
        scale = np.int32(largest).view(np.float32) / LEVELS + 1e-30
        row_scales[row], factor = scale / math.sqrt(BLOCK), np.float32(1 / scale)
        for i in range(len(values)):
            levels[i] = np.int32(np.rint(values[i] * factor))
        for chunk in range(steps.shape[1]):
            low = high = np.int32(0)
            for step in range(count):
                quad = uint64(order[uint64(chunk * count + step)])
                steps[tile, chunk, uint64(1 + step), place] = both = quads[quad]
                low += np.int8(both) + np.int8(both >> 8)
                high += np.int8(both >> 16) + np.int8(both >> 24)
            if VNNI:
                steps[tile, chunk, 0, place] = -added * (low + high)
            else:
                shorts[tile, chunk, 0, 2 * place], shorts[tile, chunk, 0, 2 * place + 1] = -added * low, -added * high


@_compiled
def _multiply(part: int, parts: int, x: Any, steps: Any, row_scales: Any, y: Any, *matrix: Any) -> None:
    weight, _, scales, blocks = matrix
    panels, sums = -(-len(scales) // COLUMNS), np.empty(_ROWS * COLUMNS, np.int32)
    for panel in range(panels * part // parts, panels * (part + 1) // parts):
        first = panel * COLUMNS
        for tile in range(len(steps)):
            height = min(_ROWS, len(x) - tile * _ROWS)
            sums[:] = 0
            # Constants give each call a loop of its own.
            if len(blocks):
                _tile(sums, steps, tile, height, weight, panel, blocks, True)
            elif height == _ROWS:
                _tile(sums, steps, tile, _ROWS, weight, panel, blocks, False)
            else:
                _tile(sums, steps, tile, height, weight, panel, blocks, False)
            for place in range(height):
                row = tile * _ROWS + place
                scale = row_scales[row]
                for i in range(min(COLUMNS, len(scales) - first)):
                    column = uint64(first + i)
                    y[row, column] = np.float32(sums[uint64(place * COLUMNS + i)]) * scales[column] * scale


@_inlined
def _tile(sums: Any, steps: Any, tile: int, height: int, weight: Any, panel: int, blocks: Any, int4: bool) -> None:
    """A variable a row keeps the sums in registers."""
    count = steps.shape[2] - 1 if VNNI and not int4 else _STEPS
    size, whole = LANES if int4 else COLUMNS, count * steps.shape[1]
    # While a panel meets each tile of inputs, a share of the next is fetched from memory.
    stride = size * _FRACTIONS // len(steps)
    ahead = panel * whole * size + _AHEAD if len(steps) == 1 else (panel + 1) * whole * size
    fetched = ahead * _FRACTIONS + tile * whole * stride
    for chunk in range(steps.shape[1]):
        a, number = steps[tile, chunk], panel * steps.shape[1] + chunk
        s0, s1, s2 = _twice(a[0, 0]), _twice(a[0, 1]), _twice(a[0, 2])
        s3, s4, s5 = _twice(a[0, 3]), _twice(a[0, 4]), _twice(a[0, 5])
        for step in range(count):
            for line in range(0, size, _LINE):
                prefetch(weight, fetched // _FRACTIONS + line)
            fetched += stride
            w, at = _weights(weight, (number * count + step) * size, int4), uint64(1 + step)
            s0 = _step(s0, w, a[at, 0])
            if height > 1:
                s1, s2 = _step(s1, w, a[at, 1]), _step(s2, w, a[at, 2])
            if height > 3:
                s3, s4, s5 = _step(s3, w, a[at, 3]), _step(s4, w, a[at, 4]), _step(s5, w, a[at, 5])
        first, one = number * COLUMNS, _for_sums(repeat(1))
        scale = (_for_sums(load(blocks, first)), _for_sums(load(blocks, first + LANES))) if int4 else (one, one)
        _widen(sums, 0, s0, scale)
        if height > 1:
            _widen(sums, 1, s1, scale), _widen(sums, 2, s2, scale)
        if height > 3:
            _widen(sums, 3, s3, scale), _widen(sums, 4, s4, scale), _widen(sums, 5, s5, scale)


@_inlined
def _twice(quad: int) -> Any:
    return repeat(quad), repeat(quad)


@_inlined
def _weights(weight: Any, at: int, int4: bool) -> Any:
    if not int4:
        return load(weight, at), load(weight, at + LANES)
    both, nibbles = load(weight, at), repeat(0x0F0F0F0F)
    return mask(both, nibbles), mask(shift(both, repeat(4)), nibbles)


@_inlined
def _step(sums: Any, weights: Any, quad: int) -> Any:
    return dot8(sums[0], weights[0], repeat(quad)), dot8(sums[1], weights[1], repeat(quad))


@_inlined
def _widen(sums: Any, row: int, found: Any, scale: Any) -> None:
    at = row * COLUMNS
    store(sums, at, add(load(sums, at), simd.widen(found[0], scale[0])))
    store(sums, at + LANES, add(load(sums, at + LANES), simd.widen(found[1], scale[1])))


@_inlined
def _for_sums(numbers: Any) -> Any:
    return numbers if VNNI else simd.multiply(mask(numbers, repeat(0xFFFF)), repeat(0x00010001))
