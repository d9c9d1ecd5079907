"""Fitting a judge's probes: a logistic regression each, on its hidden states."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupKFold

from decap.evaluation.fit.examples import Example
from decap.judge.probes import Probe, features
from decap.models.protocols import State

_FOLDS = 5


@dataclass(frozen=True)
class Fit:
    """`unseen` holds each example's label as a probe gave it that had not seen its group."""

    probe: Probe
    examples: Sequence[Example]
    unseen: Sequence[str]

    def accuracy(self, by: str) -> dict[str, float]:
        """By the examples' `source` or `label`."""
        groups = np.array([getattr(example, by) for example in self.examples])
        right = np.array([example.label for example in self.examples]) == np.array(self.unseen)
        return {str(group): round(float(right[groups == group].mean()), 3) for group in np.unique(groups)}


def fit(examples: Sequence[Example], states: Sequence[State], layers: Sequence[int], c: float = 30) -> Fit:
    """`c` is the inverse of the penalty, for features of total variance 1. It was chosen by cross-validation."""
    x, y = np.array([features(state) for state in states]), np.array([example.label for example in examples])
    unseen = y.copy()
    for seen, held in GroupKFold(_FOLDS).split(x, y, [example.group for example in examples]):
        probe = _probe(x[seen], y[seen], layers, c)
        unseen[held] = [max(chances := probe.chances(states[i]), key=chances.__getitem__) for i in held]
    return Fit(_probe(x, y, layers, c), examples, unseen.tolist())


def _probe(x: NDArray[np.float32], y: NDArray[Any], layers: Sequence[int], c: float) -> Probe:
    """The features are standardised for the fit, and that is then folded into the weights."""
    mean, scale = x.mean(0), (x.std(0) + 1e-8) * np.sqrt(x.shape[1])
    model = LogisticRegression(C=c, class_weight="balanced", max_iter=500).fit((x - mean) / scale, y)
    slopes = model.coef_ / scale
    weights = np.column_stack([slopes, model.intercept_ - slopes @ mean])
    if len(weights) == 1:  # Of two labels, scikit-learn scores only the second.
        weights = np.vstack([np.zeros_like(weights), weights])
    return Probe(tuple(layers), tuple(model.classes_.tolist()), weights.astype(np.float32))
