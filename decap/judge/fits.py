"""Choosing how a judge is read: by what was fitted to it, and never by what was fitted to another model."""

import os
from collections.abc import Callable
from pathlib import Path

from pydantic import ValidationError

from decap.core.errors import DecapError, first_problem
from decap.core.paths import ASSETS, cache_dir
from decap.core.steps import Flag
from decap.judge import probes, prompts
from decap.judge.calibration import Calibration
from decap.judge.probes import Probes
from decap.judge.probing import ProbedJudge
from decap.judge.prompting import PromptedJudge
from decap.judge.protocol import Judge
from decap.models.protocols import Scorer

SHIPPED = ASSETS / "probes"

Fit = Probes | Calibration


def make_judge(model: Scorer, fit: Fit | None, flag: Callable[[list[str]], list[Flag]]) -> Judge:
    return ProbedJudge(model, flag, fit) if isinstance(fit, Probes) else PromptedJudge(model, flag, fit)


def kept_at(weights: str) -> Path:
    """Where `decap calibrate` keeps a model's probes, to be found without being named."""
    return cache_dir() / "probes" / f"{weights}.safetensors"


def find(name: str, weights: str) -> Fit | None:
    """The first that fits of: the file in DECAP_CALIBRATION, what `decap calibrate` kept, and what is shipped."""
    named = [Path(path)] if (path := os.environ.get("DECAP_CALIBRATION")) else []
    found = map(read, [*named, *filter(Path.exists, [kept_at(weights)]), *sorted(SHIPPED.iterdir())])
    return next((fit for fit in found if belongs(fit, name, weights)), None)


def belongs(fit: Fit, name: str, weights: str) -> bool:
    if isinstance(fit, Probes) and fit.weights:
        return (fit.weights, fit.wording) == (weights, prompts.digest(fit.by_name))
    return fit.judge == name


def read(path: Path) -> Fit:
    """Probes are a safetensors file, whose header is JSON from the ninth byte on; a calibration is JSON."""
    try:
        content = path.read_bytes()
        return probes.load(path) if content[7:9] == b"\0{" else Calibration.model_validate_json(content)
    except OSError as error:
        raise DecapError(f"Cannot read the calibration {path}: {error.strerror}.") from None
    except ValidationError as error:
        raise DecapError(f"The calibration {path} is damaged or from a newer decap ({first_problem(error)}).") from None
