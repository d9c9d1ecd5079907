"""Which device runs the models, and in what precision."""

import os
import platform
import re
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import Literal

from decap.core.errors import DecapError

Precision = Literal["auto", "int8", "float32", "bfloat16"]
# float16 cannot be asked for, because FLAN-T5 overflows in it.
Dtype = Precision | Literal["float16"]

BYTES_A_WEIGHT: dict[Dtype, int] = {"int8": 1, "float16": 2, "bfloat16": 2, "float32": 4}
# The light profile in float32.
_SMALLEST_CARD_GB = 7


def pick_device() -> str:
    """DECAP_DEVICE if it is set, else the best device that is present and usable."""
    wanted = _wanted()
    if wanted == "cpu" or not (wanted or _may_have_accelerator()):
        return "cpu"
    import torch

    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if wanted and not present.get(wanted.partition(":")[0]):
        choices = ", ".join(name for name, here in present.items() if here)
        raise DecapError(f'Device "{wanted}" is not available here: set DECAP_DEVICE to one of {choices}.')
    if wanted.startswith("cuda") and (reason := _too_old(wanted)):
        raise DecapError(f"{reason} Set DECAP_DEVICE=cpu, or install a build of torch for that card.")
    if card_passed_over():
        return "cpu"
    device = wanted or next(name for name, here in present.items() if here)
    if device == "cuda" and "LOCAL_RANK" in os.environ:  # under `accelerate launch`, a GPU a process
        return f"cuda:{int(os.environ['LOCAL_RANK']) % torch.cuda.device_count()}"
    return device


def card_passed_over() -> str:
    """Why the CPU is used although there is a CUDA card, if that is so."""
    if _wanted() or on_zero_gpu() or not _may_have_accelerator():
        return ""
    import torch

    if not torch.cuda.is_available():
        return ""
    if reason := _too_old("cuda"):
        return reason
    memory = memory_gb("cuda")
    if memory < _SMALLEST_CARD_GB:
        return f"The card has {memory:.0f} GB of memory, and needs {_SMALLEST_CARD_GB}."
    return ""


def pick_precision(wanted: Precision, device: str, decoder_only: bool = False) -> Dtype:
    """int8 on an x86 CPU, and bfloat16 on a GPU that has it. On an older card, float16 for a decoder-only model."""
    import torch

    can_quantise = device == "cpu" and wanted in ("auto", "int8") and _int8_works()
    if wanted == "int8" and not can_quantise:
        raise DecapError("int8 needs an x86 CPU with AVX2: choose another precision.")
    if wanted != "auto":
        return wanted
    if device.startswith("cuda"):
        if on_zero_gpu() or torch.cuda.is_bf16_supported(including_emulation=False):
            return "bfloat16"
        return "float16" if decoder_only else "float32"
    if device == "mps":
        return "bfloat16"
    return "int8" if can_quantise else "float32"


def encoder_precision(wanted: Precision, device: str = "cpu") -> Precision:
    """For the small classifiers, such as the flag and the tagger, which gain too little from 16 bits."""
    return "int8" if pick_precision(wanted, device) == "int8" else "float32"


def bytes_a_weight(device: str, wanted: Precision = "auto", decoder_only: bool = False) -> float:
    """In the precision that `pick_precision` will choose, told without importing torch on a CPU."""
    if device == "cpu" and wanted == "auto":
        if platform.machine().lower() not in {"x86_64", "amd64"}:
            return 4
        return 1.45 if decoder_only else 1  # a decoder may keep a 4-bit copy
    return BYTES_A_WEIGHT[pick_precision(wanted, device, decoder_only) if wanted == "auto" else wanted]


def memory_gb(device: str) -> float:
    """The card's memory, or else the machine's, within a container's limit."""
    if device.startswith("cuda"):
        import torch

        return torch.cuda.get_device_properties(device).total_memory / 1e9
    import psutil

    total = psutil.virtual_memory().total
    with suppress(OSError, ValueError):  # no container, or "max"
        total = min(total, int(Path("/sys/fs/cgroup/memory.max").read_text()))
    return total / 1e9


def is_out_of_memory(error: RuntimeError) -> bool:
    """MPS has no error class of its own for this."""
    import torch

    return isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error)


def on_zero_gpu() -> bool:
    """On ZeroGPU a model on cuda returns zeros unless it is called inside a GPU call."""
    return os.environ.get("SPACES_ZERO_GPU", "").lower() in {"1", "t", "true"}


def _wanted() -> str:
    return os.environ.get("DECAP_DEVICE", "").strip().lower()


def _int8_works() -> bool:
    from decap.models.int8 import linear

    return linear.supported()


def _too_old(device: str) -> str:
    """torch only warns of a card that it has no kernels for, and then the first one fails."""
    import torch

    built = [] if on_zero_gpu() else re.findall(r"(?:sm|compute)_(\d+)", " ".join(torch.cuda.get_arch_list()))
    if not built or (has := torch.cuda.get_device_capability(device)) >= (least := divmod(min(map(int, built)), 10)):
        return ""
    return f"The card has compute capability {has[0]}.{has[1]}, and this torch needs {least[0]}.{least[1]}."


def _may_have_accelerator() -> bool:
    """Importing torch takes seconds, and a plain Linux laptop can be told without it."""
    drivers = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")
    has_driver = bool(shutil.which("nvidia-smi")) or any(Path(driver).exists() for driver in drivers)
    return sys.platform != "linux" or has_driver or on_zero_gpu()
