"""Our LLVM assembly, compiled at load and run on torch's threads.

A function takes a job, which is an array of 64-bit numbers and addresses. Its last places are counters, from which each
thread takes the next piece of work.
"""

import ctypes
import sys
from array import array
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
import numpy as np
import torch

# As LLVM names them.
AVX2, VNNI = "haswell", "cascadelake"

Function = Callable[["array[int]", bool], None]


def processor() -> str | None:
    """The one to compile for, if our code can run here."""
    has = torch.cpu.get_capabilities()
    return None if not _parallel() else VNNI if has.get("avx512_vnni") else AVX2 if has.get("avx2") else None


@cache
def function(file: str, name: str, processor: str, **constants: int) -> Function:
    """Call it with a job, and with whether that is large enough for more than one thread."""
    address, start = _compiled(file, processor, **constants).get_function_address(name), _parallel()
    # One thread or all: a team of any other size would make OpenMP end threads, and start them again.
    return lambda job, large: start(address, job.buffer_info()[0], torch.get_num_threads() if large else 1, 0)


@cache
def _parallel() -> Any:
    """torch's own OpenMP, if it is GNU's. Threads of our own would compete with torch's."""
    start = getattr(ctypes.CDLL(torch._C.__file__), "GOMP_parallel", None) if sys.platform == "linux" else None
    if start:
        start.argtypes, start.restype = [ctypes.c_void_p, ctypes.c_void_p, ctypes.c_uint, ctypes.c_uint], None
    return start


@cache
def _compiled(file: str, processor: str, **constants: int) -> Any:
    from llvmlite import binding as llvm

    templates = jinja2.Environment(loader=jinja2.FileSystemLoader(Path(__file__).parent), line_statement_prefix="#")
    templates.filters["real"] = lambda number: f"0x{np.float64(np.float32(number)).view(np.uint64):016X}"
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    machine = llvm.Target.from_default_triple().create_target_machine(processor, opt=3)
    module = llvm.parse_assembly(templates.get_template(file).render(constants, VNNI=processor == VNNI))
    module.verify()
    code = llvm.create_mcjit_compiler(module, machine)
    code.finalize_object()
    return code
