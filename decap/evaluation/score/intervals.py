"""95% intervals from resampling templates, since items of one template rise and fall together."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

# A statistic on the run itself (first), then on each resample. Arithmetic on these keeps figures paired.
Draws = NDArray[np.float64]

_TAIL = 0.025
_MOST_WEIGHTS = 10_000_000


@dataclass(frozen=True)
class Figure:
    """`value` is None where it is undefined; `interval` is None also with a single template."""

    value: float | None = None
    interval: tuple[float, float] | None = None


class Resampler:
    """One set of resamples, shared by every figure about the same rows."""

    def __init__(self, templates: Sequence[str]) -> None:
        numbers = {name: number for number, name in enumerate(sorted(set(templates)))}
        self._template = np.array([numbers[name] for name in templates], dtype=int)
        self._size = size = len(numbers)
        resamples = min(2000, max(200, _MOST_WEIGHTS // max(size, 1)))
        self._weights = np.ones((1 + resamples, size))
        if size:
            self._weights[1:] = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), resamples)

    def total(self, values: ArrayLike) -> Draws:
        return self._weights @ np.bincount(self._template, np.asarray(values, dtype=float), self._size)

    def mean(self, values: ArrayLike, among: ArrayLike) -> Draws:
        """NaN where no row is `among` those asked about."""
        with np.errstate(invalid="ignore"):
            return self.total(np.multiply(values, among)) / self.total(among)

    def auc(self, scores: ArrayLike, positive: NDArray[np.bool_], among: NDArray[np.bool_]) -> Draws:
        """The chance that a positive row scores above a negative one, ties counting half."""
        levels, level = np.unique(np.asarray(scores)[among], return_inverse=True)
        draws = np.full(len(self._weights), np.nan)
        templates, positive = self._template[among], positive[among]
        # scikit-learn's checks cost more than the sum, and it is needed some thousands of times.
        for i, weights in enumerate(self._weights[:501]):
            ups = np.bincount(level, weights[templates] * positive, len(levels))
            downs = np.bincount(level, weights[templates] * ~positive, len(levels))
            if pairs := ups.sum() * downs.sum():
                draws[i] = ups @ (downs.cumsum() - downs / 2) / pairs
        return draws

    def figure(self, draws: Draws) -> Figure:
        if np.isnan(draws[0]):
            return Figure()
        defined = draws[1:][~np.isnan(draws[1:])]
        if self._size < 2 or not len(defined):
            return Figure(float(draws[0]))
        low, high = np.quantile(defined, [_TAIL, 1 - _TAIL])
        return Figure(float(draws[0]), (float(min(low, draws[0])), float(max(high, draws[0]))))

    def share(self, hits: ArrayLike, among: ArrayLike) -> Figure:
        """A proportion. At 0 or 1 resampling claims certainty, so there the exact bound for templates is used."""
        figure = self.figure(self.mean(hits, among))
        if figure.value not in (0, 1):
            return figure
        bound = _TAIL ** (1 / len(set(self._template[np.asarray(among, dtype=bool)])))
        return Figure(figure.value, (bound, 1.0) if figure.value else (0.0, 1 - bound))
