"""95% intervals from resampling templates, since items of one template rise and fall together.

Resampling claims certainty where a small run's answers happen to agree. So no interval is narrower than that of
independent items with one more at each extreme (Agresti and Caffo 2000).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr, ndtri, stdtrit

# A statistic on the run itself (first), then on each resample. Arithmetic on these keeps figures paired.
Draws = NDArray[np.float64]
Interval = tuple[float, float]

_TAIL = 0.025
_MOST_WEIGHTS = 10_000_000


@dataclass(frozen=True)
class Figure:
    """`value` is None where it is undefined; `interval` is None also with a single template."""

    value: float | None = None
    interval: Interval | None = None


@lru_cache(maxsize=2)
def _resamples(size: int) -> NDArray[np.float64]:
    """How often each template is drawn: once in the first row, which is the run itself."""
    resamples = min(2000, max(200, _MOST_WEIGHTS // max(size, 1)))
    weights = np.ones((1 + resamples, size))
    if size:
        weights[1:] = np.random.default_rng(0).multinomial(size, np.full(size, 1 / size), resamples)
    weights.flags.writeable = False
    return weights


class Resampler:
    """One set of resamples, shared by every figure about the same rows."""

    def __init__(self, templates: Sequence[str]) -> None:
        numbers = {name: number for number, name in enumerate(sorted(set(templates)))}
        self._template = np.array([numbers[name] for name in templates], dtype=int)
        self._size = size = len(numbers)
        self._weights = _resamples(size)

    def total(self, values: ArrayLike) -> Draws:
        return self._weights @ np.bincount(self._template, np.asarray(values, dtype=float), self._size)

    def mean(self, values: ArrayLike, among: ArrayLike) -> Draws:
        """NaN where no row is `among` those asked about."""
        with np.errstate(invalid="ignore"):
            return self.total(np.multiply(values, among)) / self.total(among)

    def balanced_total(self, values: ArrayLike, strata: Sequence[NDArray[np.bool_]], among: NDArray[np.bool_]) -> Draws:
        """A total in which each stratum keeps its size, however many of its rows are drawn or are not `among`."""
        parts = (rows.sum() * self.mean(values, rows & among) for rows in strata if rows.any())
        return sum(parts, self._weights[:, :0].sum(1))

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

    def figure(self, draws: Draws, least: Interval = (0, 0), limits: Interval = (-1, 1)) -> Figure:
        """`least` is how far the interval reaches, at the least, on each side of the value."""
        if np.isnan(value := float(draws[0])):
            return Figure()
        defined = draws[1:][~np.isnan(draws[1:])]
        if self._size < 2 or not len(defined):
            return Figure(value)
        # Plain percentiles are too close together when templates are few (Hesterberg 2015).
        tail = ndtr(stdtrit(self._size - 1, _TAIL) * np.sqrt(self._size / (self._size - 1)))
        low, high = np.quantile(defined, [tail, 1 - tail])
        low, high = np.clip([min(low, value + least[0]), max(high, value + least[1])], *limits)
        return Figure(value, (float(low), float(high)))

    def share(self, hits: ArrayLike, among: ArrayLike) -> Figure:
        """A proportion. At 0 or 1 it gets the exact bound for its number of templates."""
        among = np.asarray(among, dtype=bool)
        figure = self.figure(self.mean(hits, among), least_reach(hits, [among], (0, 1)), (0, 1))
        if figure.value not in (0, 1):
            return figure
        bound = _TAIL ** (1 / len(set(self._template[among])))
        return Figure(figure.value, (bound, 1.0) if figure.value else (0.0, 1 - bound))

    def change(self, after: ArrayLike, before: ArrayLike, among: ArrayLike) -> Figure:
        """One proportion minus another, on the same rows."""
        moved = np.asarray(after, dtype=int) - np.asarray(before, dtype=int)
        return self.figure(self.mean(moved, among), least_reach(moved, [np.asarray(among, dtype=bool)], (-1, 1)))


def least_reach(values: ArrayLike, strata: Sequence[NDArray[np.bool_]], extremes: Interval) -> Interval:
    """Below and above the mean of `values` over the strata, if each stratum had one more row at each extreme."""
    parts = [np.asarray(values, dtype=float)[rows] for rows in strata if rows.any()]
    shift = variance = 0.0
    for part in parts:
        weight, padded = len(part) / sum(map(len, parts)), np.append(part, extremes)
        shift += weight * (padded.mean() - part.mean())
        variance += weight**2 * padded.var() / len(padded)
    margin = -ndtri(_TAIL) * np.sqrt(variance)
    return min(0, shift - margin), max(0, shift + margin)
