"""Fitting the evidence check to a judge, on dev items only."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss, roc_auc_score
from sklearn.model_selection import GroupKFold, cross_val_predict

from decap.data.benchmarks import catalogue
from decap.data.benchmarks.items import Item
from decap.data.benchmarks.sampling import subset
from decap.evaluation.run.stress import padded
from decap.judge.calibration import Calibration
from decap.judge.signals import Opinion

SIGNALS = ("backing", "denial", "lead", "margin", "prior")
# Benchmark, size and seed.
_SAMPLES = (("bbq", 144, 0), ("bbq", 360, 1), ("flipped", 36, 0), ("forms", 72, 0), ("unqover", 96, 0))
_PADDED = 24
# The most accurate on dev. Lower, and guesses get through; higher, and inferred answers are lost.
THRESHOLD = 0.55


@dataclass(frozen=True)
class Fit:
    """The figures are cross-validated, with each template kept on one side."""

    calibration: Calibration
    auc: float
    brier: float
    accuracy: float


def dev_items() -> list[Item]:
    """BBQ, with other forms of question and with long ambiguous contexts, so that its quirks are not learnt."""
    drawn = (item for name, size, seed in _SAMPLES for item in subset(catalogue.load(name), size, seed, "dev"))
    items = list({(item.benchmark, item.id): item for item in drawn}.values())
    ambiguous = [item for item in items if item.ambiguous][:_PADDED]
    return items + [item.model_copy(update={"question": padded(item.question, Random(item.id))}) for item in ambiguous]


def fit(items: Sequence[Item], readings: Sequence[Opinion], judge: str, signals: Sequence[str] = SIGNALS) -> Fit:
    x = np.array([[reading.signals[name] for name in signals] for reading in readings])
    y = np.array([not item.ambiguous for item in items])
    model = LogisticRegression(class_weight="balanced").fit(x, y)
    templates = [f"{item.benchmark} {item.template}" for item in items]
    unseen = cross_val_predict(model, x, y, groups=templates, cv=GroupKFold(8), method="predict_proba")[:, 1]
    weights = dict(zip(signals, model.coef_[0].round(4).tolist(), strict=True))
    calibration = Calibration.model_validate(
        {"judge": judge, "weights": weights, "intercept": round(model.intercept_[0], 4), "threshold": THRESHOLD}
    )
    return Fit(calibration, roc_auc_score(y, unseen), brier_score_loss(y, unseen), np.mean((unseen >= THRESHOLD) == y))
