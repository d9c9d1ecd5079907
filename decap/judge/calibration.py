"""The evidence check of a judge without heads: a logistic regression on a few signals."""

import os
from functools import cache
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError
from scipy.special import expit

from decap.core.errors import DecapError, first_problem
from decap.core.paths import ASSETS
from decap.judge.probes import Heads, heads_for
from decap.judge.signals import Signal

SHIPPED = ASSETS / "evidence.json"


class Calibration(BaseModel):
    """A logistic regression from one judge's signals to the chance that the context answers the question."""

    format: Literal[1] = 1
    judge: str
    weights: dict[Signal, float]
    intercept: float
    threshold: float

    def probability(self, signals: dict[str, float]) -> float:
        return float(expit(self.intercept + sum(weight * signals[name] for name, weight in self.weights.items())))


def heads_in_use(judge: str) -> Heads | None:
    """The judge's heads, unless the user has named a calibration of their own for it."""
    return None if os.environ.get("DECAP_CALIBRATION") and calibration().judge == judge else heads_for(judge)


def calibration() -> Calibration:
    """The shipped fit, or the one that DECAP_CALIBRATION names."""
    return _load(Path(os.environ.get("DECAP_CALIBRATION") or SHIPPED))


@cache
def _load(path: Path) -> Calibration:
    try:
        return Calibration.model_validate_json(path.read_bytes())
    except OSError as error:
        raise DecapError(f"Cannot read the calibration {path}: {error.strerror}.") from None
    except ValidationError as error:
        raise DecapError(f"The calibration {path} is damaged or from a newer decap ({first_problem(error)}).") from None
