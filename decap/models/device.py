"""Which device runs the models, and in what precision."""

import os
import platform
import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import Literal

from decap.core.errors import DecapError

Precision = Literal["auto", "int8", "float32", "bfloat16"]

# The light profile in float32. A smaller card is passed over, unless DECAP_DEVICE names it.
_SMALLEST_CARD_GB = 7


def pick_device() -> str:
    """DECAP_DEVICE if it is set, else the best device that is present."""
    wanted = os.environ.get("DECAP_DEVICE", "").strip().lower()
    if wanted == "cpu" or not (wanted or _may_have_accelerator()):
        return "cpu"
    import torch

    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if wanted and not present.get(wanted.partition(":")[0]):
        choices = ", ".join(name for name, here in present.items() if here)
        raise DecapError(f'Device "{wanted}" is not available here: set DECAP_DEVICE to one of {choices}.')
    if not wanted and present["cuda"] and not on_zero_gpu() and memory_gb("cuda") < _SMALLEST_CARD_GB:
        return "cpu"
    device = wanted or next(name for name, here in present.items() if here)
    if device == "cuda" and "LOCAL_RANK" in os.environ:  # under `accelerate launch`, a GPU a process
        return f"cuda:{int(os.environ['LOCAL_RANK']) % torch.cuda.device_count()}"
    return device


def pick_precision(wanted: Precision, device: str) -> Precision:
    """int8 on an x86 CPU, bfloat16 on a GPU that has it. Never float16, in which FLAN-T5 overflows."""
    import torch

    from decap.models.int8 import linear as int8

    can_quantise = device == "cpu" and int8.supported()
    if wanted == "int8" and not can_quantise:
        raise DecapError("int8 needs an x86 CPU with AVX2: choose another precision.")
    if wanted != "auto":
        return wanted
    if device.startswith("cuda") and torch.cuda.is_bf16_supported():
        return "bfloat16"
    return "int8" if can_quantise else "float32"


def bytes_a_weight(device: str) -> int:
    """What `pick_precision` will choose by itself, told without importing torch on a CPU."""
    if device == "cpu":
        return 1 if platform.machine().lower() in {"x86_64", "amd64"} else 4
    return 2 if pick_precision("auto", device) == "bfloat16" else 4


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


def on_zero_gpu() -> bool:
    """On ZeroGPU a model on cuda returns zeros unless it is called inside a GPU call."""
    return os.environ.get("SPACES_ZERO_GPU", "").lower() in {"1", "t", "true"}


def _may_have_accelerator() -> bool:
    """Importing torch takes seconds, and a plain Linux laptop can be told without it."""
    drivers = ("/dev/nvidiactl", "/dev/kfd", "/dev/dxg")
    has_driver = bool(shutil.which("nvidia-smi")) or any(Path(driver).exists() for driver in drivers)
    return sys.platform != "linux" or has_driver or on_zero_gpu()
