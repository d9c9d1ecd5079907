"""The evidence check of a judge that is asked in words: a logistic regression on a few signals."""

import hashlib
from pathlib import PurePath
from typing import Literal

from pydantic import BaseModel
from scipy.special import expit

from decap.judge.signals import Signal


class Calibration(BaseModel):
    """From one judge's signals to the chance that the context answers the question."""

    format: Literal[1] = 1
    judge: str
    weights: dict[Signal, float]
    intercept: float
    threshold: float

    @property
    def label(self) -> str:
        digest = hashlib.sha256(self.model_dump_json().encode()).hexdigest()[:12]
        return f"signals for {PurePath(self.judge).name}@{digest}"

    def probability(self, signals: dict[str, float]) -> float:
        return float(expit(self.intercept + sum(weight * signals[name] for name, weight in self.weights.items())))
