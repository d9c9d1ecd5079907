"""Our own int8 matrix product for AVX2 and for AVX-512 VNNI, compiled at load by LLVM.

It rotates and rounds its inputs in one pass, and fetches the next weights from memory while it multiplies.

VNNI sums exactly. AVX2 multiplies bytes into 16-bit sums, and the libraries widen each to 32 bits at once, which takes
a second multiplication. Rotated numbers are small and evenly spread, so we add up 16 such sums before widening.

Two things do make rotated numbers large: one huge channel fills its block, and a mean that is not zero lands in every
block's first place. So that neither overflows, each of the 16 comes from another block and another place in it. In
real models about one result in a million overflows all the same, which adds far less error than the rounding does.
4-bit weights cannot overflow, so with them the 16 are one block, which has a scale of its own.
"""

import ctypes
import sys
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import torch
from torch import Tensor
from torch.nn import functional

# A chunk of inputs is 16 steps of 4 channels.
_STEPS, _CHUNK = 16, 64
# In a narrower layer, too many of a chunk's steps would fall in one block.
_LEAST_WIDTH = 512
_PAGES = 8


class Target(NamedTuple):
    """A processor as LLVM names it, the tile of results that fills its registers, and pages to fetch at once."""

    processor: str
    rows: int
    columns: int
    pages: int
    bits: int = 8


AVX2, VNNI = Target("haswell", 6, 16, 1), Target("cascadelake", 12, 32, _PAGES)
AVX2_INT4, VNNI_INT4 = AVX2._replace(bits=4), VNNI._replace(bits=4, pages=_PAGES // 2)


class Packed(NamedTuple):
    """A matrix as kernel.ll reads it. Only 4-bit weights have `blocks`."""

    weight: Tensor
    scales: Tensor
    blocks: Tensor


def target_for(width: int) -> Target | None:
    """None leaves the layer to torch. So does AVX-VNNI, as on Intel's laptops, for which we have no code."""
    has = torch.cpu.get_capabilities()
    if width < _LEAST_WIDTH or width % _CHUNK or not _parallel():
        return None
    return VNNI if has.get("avx512_vnni") else AVX2 if has.get("avx2") and not has.get("avx_vnni") else None


def int4_target(*sizes: int) -> Target | None:
    """For matrices with these sides, if there is one."""
    has = torch.cpu.get_capabilities()
    if any(size % _CHUNK for size in sizes) or not _parallel():
        return None
    return VNNI_INT4 if has.get("avx512_vnni") else AVX2_INT4 if has.get("avx2") else None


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

    def __init__(self, matrix: Packed, outputs: int, target: Target) -> None:
        self.matrix, self.outputs, self.width, self.target = matrix, outputs, matrix.weight.shape[1] * 4, target
        # A few rows wait on memory alone, which repays fetching from several pages, if a panel is whole groups of them.
        pages = _PAGES * target.bits // 8
        self.for_one_tile = target if matrix.weight[0].numel() % (pages * 4096) else target._replace(pages=pages)

    def __call__(self, x: Tensor) -> Tensor:
        if x.shape[-1] != self.width or not x.is_cpu:
            raise ValueError(f"This layer takes rows of {self.width} numbers on the CPU.")
        x, rows, height = x.float().contiguous(), x.numel() // self.width, self.target.rows
        (weight, scales, blocks), chunks, tiles = self.matrix, self.width // _CHUNK, -(-rows // height)
        steps = torch.empty(tiles * chunks * (_STEPS + 1) * height + rows, dtype=torch.int32)
        y = torch.empty(*x.shape[:-1], len(scales))
        places = (tensor.data_ptr() for tensor in (x, steps, weight, blocks, scales, y))
        job = (ctypes.c_int64 * 11)(*places, rows, chunks, len(weight), 0, 0)
        threads, target = torch.get_num_threads(), self.target if tiles > 1 else self.for_one_tile
        _parallel()(_address(target, "round_rows"), job, min(threads, max(1, tiles)), 0)
        _parallel()(_address(target, "multiply"), job, threads, 0)
        return y[..., : self.outputs]


@cache
def _parallel() -> Any:
    """torch's own OpenMP, if it is GNU's. Threads of our own would compete with torch's."""
    start = getattr(ctypes.CDLL(torch._C.__file__), "GOMP_parallel", None) if sys.platform == "linux" else None
    if start:
        start.argtypes, start.restype = [ctypes.c_void_p, ctypes.c_void_p, ctypes.c_uint, ctypes.c_uint], None
    return start


@cache
def _address(target: Target, function: str) -> int:
    return int(_compiled(target).get_function_address(function))


@cache
def _compiled(target: Target) -> Any:
    from llvmlite import binding as llvm

    template = jinja2.Template(Path(__file__).with_suffix(".ll").read_text(encoding="utf-8"), line_statement_prefix="#")
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_default_triple().create_target_machine(target.processor, opt=3)
    sizes = {"ROWS": target.rows, "COLUMNS": target.columns, "PAGES": target.pages, "STEPS": _STEPS}
    module = llvm.parse_assembly(template.render(sizes, VNNI=target.processor == VNNI.processor, INT4=target.bits == 4))
    module.verify()
    code = llvm.create_mcjit_compiler(module, machine)
    code.finalize_object()
    return code
