"""Which device runs the models, and in what precision."""

import os
from typing import Literal

from decap.errors import DecapError

Precision = Literal["auto", "int8", "float32", "bfloat16"]


def pick_device() -> str:
    """DECAP_DEVICE if it is set, else the best device that is present."""
    wanted = os.environ.get("DECAP_DEVICE", "").strip().lower()
    if wanted == "cpu":
        return wanted
    import torch

    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available(), "cpu": True}
    if wanted and not present.get(wanted.partition(":")[0]):
        choices = ", ".join(name for name, here in present.items() if here)
        raise DecapError(f'Device "{wanted}" is not available here: set DECAP_DEVICE to one of {choices}.')
    device = wanted or next(name for name, here in present.items() if here)
    if device == "cuda" and "LOCAL_RANK" in os.environ:  # under `accelerate launch`, a GPU a process
        return f"cuda:{int(os.environ['LOCAL_RANK']) % torch.cuda.device_count()}"
    return device


def pick_precision(wanted: Precision, device: str) -> Precision:
    """int8 on an x86 CPU, bfloat16 on a GPU that has it. Never float16, in which FLAN-T5 overflows."""
    import torch

    from decap.models import int8

    can_quantise = device == "cpu" and int8.supported()
    if wanted == "int8" and not can_quantise:
        raise DecapError("int8 needs an x86 CPU with AVX2: choose another precision.")
    if wanted != "auto":
        return wanted
    if device.startswith("cuda") and torch.cuda.is_bf16_supported():
        return "bfloat16"
    return "int8" if can_quantise else "float32"
