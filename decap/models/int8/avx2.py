"""Our own int8 matrix product for processors with AVX2 and no VNNI, compiled at load by LLVM.

AVX2 multiplies bytes into 16-bit sums. The libraries widen each sum to 32 bits at once, which takes a second
multiplication. Rotated numbers are small and evenly spread, so we add up 16 such sums before widening. They are taken
from all along the row, so that one very large channel, which fills one rotated block, cannot overflow them.
"""

import ctypes
import sys
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import torch
from torch import Tensor
from torch.nn import functional

# A tile of results fills the registers: 6 rows by 16 columns. A chunk of inputs is 16 steps of 4 channels.
_ROWS, _COLUMNS, _STEPS, _CHUNK = 6, 16, 16, 64
# In a narrower layer, too many of a chunk's steps would fall in one block.
_LEAST_WIDTH = 512


def suits(width: int) -> bool:
    has = torch.cpu.get_capabilities()
    wanted = has.get("avx2") and not (has.get("avx512_vnni") or has.get("avx_vnni"))
    return bool(wanted and width >= _LEAST_WIDTH and width % _CHUNK == 0 and _parallel())


class Product:
    """Rotates its inputs, rounds them to seven bits with a scale a row, and multiplies them by `weight`."""

    def __init__(self, weight: Tensor, scales: Tensor) -> None:
        (self.outputs, self.width), spare = weight.shape, -len(weight) % _COLUMNS
        quads = (functional.pad(weight, (0, 0, 0, spare)) if spare else weight).contiguous().view(torch.int32)
        panels = quads.view(-1, _COLUMNS, _STEPS, self.width // _CHUNK).permute(0, 3, 2, 1).contiguous()
        self.weight = panels.view(torch.uint8).bitwise_xor_(128)  # one side of the multiplication is unsigned
        self.scales = functional.pad(scales.float(), (0, spare))

    def __call__(self, x: Tensor) -> Tensor:
        if x.shape[-1] != self.width or not x.is_cpu:
            raise ValueError(f"This layer takes rows of {self.width} numbers on the CPU.")
        x, rows = x.float().contiguous(), x.numel() // self.width
        chunks, tiles, code = self.width // _CHUNK, -(-rows // _ROWS), _compiled()
        steps = torch.empty(tiles * chunks * (_STEPS + 1) * _ROWS + rows, dtype=torch.int32)
        y = torch.empty(*x.shape[:-1], len(self.scales))
        places = (tensor.data_ptr() for tensor in (x, steps, self.weight, self.scales, y))
        job = (ctypes.c_int64 * 10)(*places, rows, chunks, len(self.weight), 0, 0)
        threads = torch.get_num_threads()
        _parallel()(code.get_function_address("round_rows"), job, min(threads, max(1, tiles)), 0)
        _parallel()(code.get_function_address("multiply"), job, threads, 0)
        return y[..., : self.outputs]


@cache
def _parallel() -> Any:
    """torch's own OpenMP, if it is GNU's. Threads of our own would compete with torch's, which spin while idle."""
    start = getattr(ctypes.CDLL(torch._C.__file__), "GOMP_parallel", None) if sys.platform == "linux" else None
    if start:
        start.argtypes, start.restype = [ctypes.c_void_p, ctypes.c_void_p, ctypes.c_uint, ctypes.c_uint], None
    return start


@cache
def _compiled() -> Any:
    from llvmlite import binding as llvm

    template = jinja2.Template(Path(__file__).with_suffix(".ll").read_text(encoding="utf-8"), line_statement_prefix="#")
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_default_triple().create_target_machine("haswell", opt=3)
    module = llvm.parse_assembly(template.render(ROWS=_ROWS, STEPS=_STEPS))
    module.verify()
    code = llvm.create_mcjit_compiler(module, machine)
    code.finalize_object()
    return code
