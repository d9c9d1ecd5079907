"""A matrix product in 8-bit integers for AVX2, with weights of 8 or 4 bits, compiled by Numba.

AVX2 multiplies bytes into 16-bit sums, and the libraries widen each to 32 bits at once, which takes a second
multiplication. Rotated numbers are small and evenly spread, so this adds up a chunk of 16 such sums before widening.

Two things do make rotated numbers large: one huge channel fills its block, and a mean that is not zero lands in every
block's first place. So that neither overflows, each of the 16 comes from another block and another place in it. In
real models about one result in a million overflows all the same, which adds far less error than the rounding does.
4-bit weights cannot overflow, so with them a chunk is one block, which has a scale of its own.
"""

import threading
from typing import Any, NamedTuple

import numpy as np
import torch
from numba import njit, prange, uint64
from torch import Tensor
from torch.nn import functional

from decap.core.locks import fork_safe
from decap.models.int8.simd import add16, add32, dot8, dot16, load, mask, multiply32, prefetch, repeat, shift32, store

# A tile of results fills the registers. A chunk of inputs is 16 steps, and a step is a quad of channels.
_ROWS, _COLUMNS, _STEPS, _CHUNK = 6, 16, 16, 64
# In a narrower layer, too many of a chunk's steps would fall in one block.
_LEAST_WIDTH = 512
_AHEAD = 1024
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
    """A processor with VNNI sums exactly in one instruction, which torch's operators use."""
    has = torch.cpu.get_capabilities()
    return width >= _LEAST_WIDTH and suits_int4(width) and not (has.get("avx512_vnni") or has.get("avx_vnni"))


def suits_int4(*sizes: int) -> bool:
    return bool(torch.cpu.get_capabilities().get("avx2")) and not any(size % _CHUNK for size in sizes)


def packed(weight: Tensor, scales: Tensor) -> Packed:
    chunks, step = weight.shape[1] // _CHUNK, torch.arange(_STEPS)
    order = ((torch.arange(chunks)[:, None] + step) % chunks * _STEPS + step).flatten()
    unsigned = _panels(weight).index_select(1, order).view(torch.uint8).bitwise_xor_(128)
    return Packed(unsigned.view(torch.int32), order, scales.float().clone(), torch.empty(0, dtype=torch.int8))


def packed_int4(weight: Tensor, scales: Tensor, blocks: Tensor) -> Packed:
    """`weight` runs from -8 to 7, and `blocks` has a whole number for each 64 of a row."""
    low, high = _panels(weight + 8).view(torch.uint8).chunk(2, -1)
    blocks = blocks.to(torch.int8).unflatten(0, (-1, _COLUMNS)).mT.flatten()
    return Packed((low | high << 4).view(torch.int32), torch.arange(weight.shape[1] // 4), scales.float(), blocks)


def _panels(weight: Tensor) -> Tensor:
    whole = functional.pad(weight, (0, 0, 0, spare)) if (spare := -len(weight) % _COLUMNS) else weight
    return whole.contiguous().view(torch.int32).unflatten(0, (-1, _COLUMNS)).mT.contiguous()


class Product:
    """Rounds rotated rows to seven bits, with a scale a row, and multiplies them by `matrix`."""

    def __init__(self, matrix: Packed) -> None:
        self.arrays = tuple(tensor.flatten().numpy() for tensor in matrix)
        self.width, self.outputs = 4 * len(matrix.order), len(matrix.scales)

    def __call__(self, x: Tensor) -> Tensor:
        if x.shape[1] != self.width:
            raise ValueError(f"This layer takes rows of {self.width} numbers.")
        rows, y, threads = x.contiguous().numpy(), torch.empty(len(x), self.outputs), torch.get_num_threads()
        steps = np.empty((-(-len(x) // _ROWS), self.width // _CHUNK, 1 + _STEPS, _ROWS), np.int32)
        arguments = rows, steps, np.empty(len(x), np.float32), y.numpy(), *self.arrays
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
    """A chunk's first quad is two 16-bit sums, which undo what was added to the weights to make them unsigned."""
    _, order, _, blocks = matrix
    added, levels = 8 if len(blocks) else 128, np.empty(x.shape[1], np.int8)
    quads, shorts = levels.view(np.int32), steps.view(np.int16)
    for row in range(len(x) * part // parts, len(x) * (part + 1) // parts):
        values, (tile, place), largest = x[row], divmod(row, _ROWS), np.int32(1)
        bits = values.view(np.int32)  # Without their signs, floats sort as their bits do, and that loop is vectorised.
        for i in range(len(bits)):
            largest = max(largest, np.int32(bits[i] & 0x7FFFFFFF))
        row_scales[row] = np.int32(largest).view(np.float32) / 63 + 1e-30
        factor = np.float32(1 / row_scales[row])
        for i in range(len(values)):
            levels[i] = np.int32(np.rint(values[i] * factor))
        for chunk in range(steps.shape[1]):
            low = high = np.int32(0)
            for step in range(_STEPS):
                quad = uint64(order[chunk * _STEPS + step])
                steps[tile, chunk, 1 + step, place] = both = quads[quad]
                low += np.int8(both) + np.int8(both >> 8)
                high += np.int8(both >> 16) + np.int8(both >> 24)
            shorts[tile, chunk, 0, 2 * place], shorts[tile, chunk, 0, 2 * place + 1] = -added * low, -added * high


@_compiled
def _multiply(part: int, parts: int, x: Any, steps: Any, row_scales: Any, y: Any, *matrix: Any) -> None:
    weight, _, scales, blocks = matrix
    panels, sums = -(-len(scales) // _COLUMNS), np.empty(_ROWS * _COLUMNS, np.int32)
    for panel in range(panels * part // parts, panels * (part + 1) // parts):
        first = panel * _COLUMNS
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
                for i in range(min(_COLUMNS, len(scales) - first)):
                    column = uint64(first + i)
                    y[row, column] = np.float32(sums[uint64(place * _COLUMNS + i)]) * scales[column] * scale


@_inlined
def _tile(sums: Any, steps: Any, tile: int, height: int, weight: Any, panel: int, blocks: Any, int4: bool) -> None:
    """A variable a row keeps the sums in registers."""
    for chunk in range(steps.shape[1]):
        a, number = steps[tile, chunk], panel * steps.shape[1] + chunk
        s0, s1, s2 = _twice(a[0, 0]), _twice(a[0, 1]), _twice(a[0, 2])
        s3, s4, s5 = _twice(a[0, 3]), _twice(a[0, 4]), _twice(a[0, 5])
        for step in range(_STEPS):
            w = _weights(weight, number * _STEPS + step, int4)
            s0 = _step(s0, w, a[1 + step, 0])
            if height > 1:
                s1, s2 = _step(s1, w, a[1 + step, 1]), _step(s2, w, a[1 + step, 2])
            if height > 3:
                s3, s4, s5 = _step(s3, w, a[1 + step, 3]), _step(s4, w, a[1 + step, 4]), _step(s5, w, a[1 + step, 5])
        at = number * _COLUMNS
        scale = (_in_halves(load(blocks, at)), _in_halves(load(blocks, at + 8))) if int4 else _twice(0x00010001)
        _widen(sums, 0, s0, scale)
        if height > 1:
            _widen(sums, 1, s1, scale), _widen(sums, 2, s2, scale)
        if height > 3:
            _widen(sums, 3, s3, scale), _widen(sums, 4, s4, scale), _widen(sums, 5, s5, scale)


@_inlined
def _twice(quad: int) -> Any:
    return repeat(quad), repeat(quad)


@_inlined
def _weights(weight: Any, step: int, int4: bool) -> Any:
    prefetch(weight, step * (8 if int4 else _COLUMNS) + _AHEAD)
    if not int4:
        return load(weight, step * _COLUMNS), load(weight, step * _COLUMNS + 8)
    both, nibbles = load(weight, step * 8), repeat(0x0F0F0F0F)
    return mask(both, nibbles), mask(shift32(both, repeat(4)), nibbles)


@_inlined
def _step(sums: Any, weights: Any, quad: int) -> Any:
    return add16(sums[0], dot8(weights[0], repeat(quad))), add16(sums[1], dot8(weights[1], repeat(quad)))


@_inlined
def _widen(sums: Any, row: int, short: Any, scale: Any) -> None:
    at = row * _COLUMNS
    store(sums, at, add32(load(sums, at), dot16(short[0], scale[0])))
    store(sums, at + 8, add32(load(sums, at + 8), dot16(short[1], scale[1])))


@_inlined
def _in_halves(numbers: Any) -> Any:
    return multiply32(mask(numbers, repeat(0xFFFF)), repeat(0x00010001))
