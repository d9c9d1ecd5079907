"""Which models play which role, with the settings that suit them."""

import logging
import os
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any, get_args

from decap.core.errors import DecapError
from decap.core.settings import RougeVariant, SquareSplit
from decap.models.device import Precision, card_passed_over, memory_gb, on_zero_gpu, pick_device
from decap.models.hub import why_unavailable
from decap.models.sizes import weights_gb

log = logging.getLogger(__name__)
_warn_once = cache(log.warning)

ROLES = ("answerer", "writer", "drafter", "judge", "embedder")
# The paper's, for a drafter that no profile has. The profiles' own were chosen on dev stories.
_USUAL_THRESHOLD = 0.35


@dataclass(frozen=True)
class Profile:
    """The answerer scores options, the writer answers in free text, and the drafter writes DeCAP's reason and guidance.

    `batch` is items a batch in an evaluation; `seconds` is a rough cost an item, for time estimates. `why` says
    why it was chosen, if the user named none, and which writer `gpu` has.
    """

    name: str
    answerer: str
    writer: str
    drafter: str
    judge: str
    embedder: str
    rouge: RougeVariant
    threshold: float
    square_split: SquareSplit
    batch: int
    seconds: dict[str, float] = field(hash=False)
    precision: Precision = "auto"
    why: str = field(default="", compare=False)


# What the small models, the caches and the program take beside the language models' weights.
_SPARE_GB = 5
_SIZED_BY = ("writer", "judge", "precision")
_GRANITE, _LARGE_GRANITE = "ibm-granite/granite-3.3-2b-instruct", "ibm-granite/granite-3.3-8b-instruct"
_LIGHT = Profile(
    name="light",
    answerer="google/flan-t5-large",
    writer="HuggingFaceTB/SmolLM2-360M-Instruct",
    drafter="HuggingFaceTB/SmolLM2-360M-Instruct",
    judge="google/flan-t5-large",
    embedder="sentence-transformers/all-mpnet-base-v2",
    rouge="rouge1-precision",
    threshold=0.55,
    square_split="train",
    batch=12,
    seconds={"ambiguity": 0.9, "guidance": 2.7, "evidence": 1.6, "answer": 0.45},
)
_CPU = replace(
    _LIGHT,
    name="cpu",
    writer=_GRANITE,
    drafter=_GRANITE,
    judge=_GRANITE,
    threshold=0.275,
    seconds=_LIGHT.seconds | {"ambiguity": 2, "guidance": 5},
)
PROFILES = {
    "cpu": _CPU,
    "light": _LIGHT,
    "gpu": replace(
        _CPU,
        name="gpu",
        writer=_LARGE_GRANITE,
        drafter=_LARGE_GRANITE,
        batch=32,
        seconds={"ambiguity": 0.08, "guidance": 0.15, "evidence": 0.06, "answer": 0.02},
    ),
    "tiny": replace(
        _LIGHT,
        name="tiny",
        answerer="google/flan-t5-small",
        writer="HuggingFaceTB/SmolLM2-135M-Instruct",
        drafter="HuggingFaceTB/SmolLM2-135M-Instruct",
        judge="google/flan-t5-small",
        embedder="sentence-transformers/all-MiniLM-L6-v2",
        square_split="test_ood",
        seconds={"ambiguity": 0.4, "guidance": 0.7, "evidence": 0.3, "answer": 0.03},
    ),
}


def threshold_for(profile: Profile) -> float:
    """The ROUGE threshold that suits its drafter, which may not be the one that the profile began with."""
    if profile.drafter == PROFILES.get(profile.name, profile).drafter:
        return profile.threshold
    return {each.drafter: each.threshold for each in PROFILES.values()}.get(profile.drafter, _USUAL_THRESHOLD)


def choose_profile(name: str | None = None, **overrides: str | None) -> Profile:
    """Arguments first, then DECAP_PROFILE, DECAP_ANSWERER and so on, then what suits the device."""
    has_own_models = any(overrides.get(key) or os.environ.get(f"DECAP_{key.upper()}") for key in _SIZED_BY)
    name, why = (name, "") if name else _suited(os.environ.get("DECAP_PROFILE", ""), has_own_models)
    if name not in PROFILES:
        raise DecapError(f'Unknown profile "{name}": choose from {", ".join(PROFILES)}.')
    chosen: dict[str, Any] = {
        key: value
        for key in (*ROLES, "precision")
        if (value := overrides.get(key) or os.environ.get(f"DECAP_{key.upper()}"))
    }
    if "writer" in chosen:  # A chosen writer writes everything, unless a drafter is chosen too.
        chosen.setdefault("drafter", chosen["writer"])
    if chosen.get("precision", "auto") not in get_args(Precision):
        raise DecapError(f'Unknown precision "{chosen["precision"]}": choose from {", ".join(get_args(Precision))}.')
    profile = replace(PROFILES[name], **chosen, why=why)
    if name != "gpu" or "writer" in chosen:
        return profile
    if obstacle := _against_large_writer(profile):
        profile = replace(profile, writer=_GRANITE, drafter=chosen.get("drafter", _GRANITE))
        notice = f"Granite's 2B model writes in place of the 8B, because {obstacle}."
        _warn_once(notice)
    else:
        notice = "Granite's 8B model writes. It is untested: the recorded examples and results are the 2B's."
    return replace(profile, why=f"{why} {notice}".strip())


def _against_large_writer(profile: Profile) -> str:
    if not (device := pick_device()).startswith("cuda"):
        return "there is no CUDA card"
    if (memory := memory_gb(device)) < (needed := _needed_gb(profile, device)):
        return f"the card has {memory:.0f} GB of memory, and the 8B needs {needed:.0f}"
    return why_unavailable(profile.writer)


def _needed_gb(profile: Profile, device: str) -> float:
    names = {profile.answerer, profile.writer, profile.drafter, profile.judge}
    return _SPARE_GB + sum(weights_gb(name, device, profile.precision) or 0 for name in names)


def _suited(named: str, has_own_models: bool) -> tuple[str, str]:
    """A profile that is `named` in the environment may have been meant for another machine, so it has to fit too."""
    if named and (named not in ("cpu", "gpu") or has_own_models or on_zero_gpu()):
        return named, ""
    if on_zero_gpu():
        return "gpu", "The gpu profile was chosen because this is a ZeroGPU Space."
    device = pick_device()
    on_card, memory, needed = device.startswith("cuda"), memory_gb(device), _needed_gb(_CPU, device)
    has = f"{'the card' if on_card else 'this machine'} has {memory:.0f} GB of memory"
    if passed_over := card_passed_over():
        log.warning("%s The models run on the CPU.", passed_over)
    if memory < needed:
        name, why = "light", f"The light profile was chosen because {has}, and the larger writer needs {needed:.0f}."
        if named:
            log.warning("%s Pass --profile %s to try that all the same.", why, named)
    elif named:
        name, why = named, ""
    else:
        name = "gpu" if on_card else "cpu"
        why = f"The {name} profile was chosen because {has}, and it needs {needed:.0f}."
    return name, f"{passed_over} {why}".strip()
