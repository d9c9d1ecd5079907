"""Tests and intervals for differences between groups, within cases.

They use `scipy.special` alone, since `scipy.stats` takes seconds to import and the page is built without it.
"""

from collections.abc import Sequence
from math import comb, log
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import chdtrc, fdtrc, ndtri, stdtrit

Floats = NDArray[np.float64]


class Cells(NamedTuple):
    """The count, sum and sum of squares of the values, with a row for each case and a column for each group."""

    n: Floats
    sums: Floats
    squares: Floats

    @classmethod
    def of(cls, cases: ArrayLike, groups: ArrayLike, values: Floats) -> "Cells":
        """Cases and groups are numbered from 0."""
        cells = np.zeros((3, np.max(cases) + 1, np.max(groups) + 1))
        for power, totals in enumerate(cells):
            np.add.at(totals, (cases, groups), values**power)  # type: ignore[arg-type]
        return cls(*cells)

    def only(self, groups: Sequence[int]) -> "Cells":
        """These groups, in the cases that have two of them or more."""
        shared = (self.n[:, groups] > 0).sum(axis=1) > 1
        return Cells(*(part[shared][:, groups] for part in self))

    def averaged(self) -> "Cells":
        """With each cell's mean as its one value."""
        means = self.sums / np.maximum(self.n, 1)
        return Cells(np.minimum(self.n, 1), means, means**2)

    @property
    def cases_are_the_sample(self) -> bool:
        """With more people a group than there are cases, a result is about those cases alone."""
        return bool(self.n[self.n > 0].min() <= len(self.n))


class Difference(NamedTuple):
    """Two groups' means, the standard error of their difference, and the size of the smaller group."""

    means: tuple[float, float]
    error: float
    freedom: int
    people: int

    @property
    def size(self) -> float:
        return self.means[0] - self.means[1]

    def margin(self, tail: float) -> float:
        return float(stdtrit(self.freedom, 1 - tail) * self.error)


def permutation_p(cells: Cells) -> float:
    """The Cochran-Mantel-Haenszel test of mean scores: the test that permutes groups within cases, in closed form."""
    return float(chdtrc(cells.n.shape[1] - 1, _statistic(cells)))


def anova_p(cells: Cells) -> float:
    """Analysis of variance, with cases as blocks. It is 0 where nothing but the groups varies."""
    between, groups, total = _statistic(cells), cells.n.shape[1] - 1, cells.n.sum() - len(cells.n)
    if total - between < 1e-6 or total <= groups:
        return 0
    return float(fdtrc(groups, total - groups, between / groups / ((total - between) / (total - groups))))


def _statistic(cells: Cells) -> float:
    n, sums, squares = cells
    sizes = n.sum(axis=1, keepdims=True)
    means = sums.sum(axis=1, keepdims=True) / sizes
    variances = np.maximum(squares.sum(axis=1, keepdims=True) - sizes * means**2, 0) / (sizes - 1)
    excess = (sums - n * means).sum(axis=0)[1:]
    covariance = (np.diag((variances * n).sum(axis=0)) - (variances * n / sizes).T @ n)[1:, 1:]
    return max(float(excess @ np.linalg.pinv(covariance) @ excess), 0)


def fisher_p(cells: Cells) -> float:
    """For two groups' yes-or-no outcomes in one case."""
    from scipy.stats import fisher_exact

    return float(fisher_exact(np.rint([cells.sums[0], cells.n[0] - cells.sums[0]]).astype(int)).pvalue)


def pairs_level(alpha: float, groups: int) -> float:
    """The level for each pair, once the groups are known not to be all alike (Shaffer 1986)."""
    return alpha / max(comb(groups - 1, 2), 1)


def difference(cells: Cells) -> Difference:
    """Each case counts once. The error is a paired t test's, over the cases, or else Welch's within them."""
    n, sums, squares = cells
    means, cases, people = sums / n, len(n), int(n.sum(axis=0).min())
    if not cells.cases_are_the_sample:
        variance, freedom = (np.maximum(squares - n * means**2, 0) / (n - 1) / n).sum() / cases**2, people - cases
    else:
        variance, freedom = np.var(means[:, 0] - means[:, 1]) / max(cases - 1, 1), cases - 1
    first, second = means.mean(axis=0).tolist()
    return Difference((first, second), float(np.sqrt(variance)), freedom, people)


def unseen_share(people: int, tail: float) -> float:
    """The share of answers that may differ though none of these did: the exact form of the rule of three."""
    return 1 - tail ** (1 / people)


def people_to_see(share: float, tail: float) -> float:
    """The inverse of `unseen_share`."""
    return log(tail) / log(1 - share)


def wilson(selected: int, n: int, tail: float) -> tuple[float, float]:
    z = float(ndtri(1 - tail))
    middle, half = selected + z**2 / 2, z * (selected * (n - selected) / n + z**2 / 4) ** 0.5
    return max((middle - half) / (n + z**2), 0), min((middle + half) / (n + z**2), 1)


def ratio_interval(first: tuple[int, int], second: tuple[int, int], tail: float) -> tuple[float, float]:
    """Of two rates, each (selected, n), by the MOVER method with Wilson's limits (Donner and Zou 2012)."""
    p, q = first[0] / first[1], second[0] / second[1]
    (p_low, p_high), (q_low, q_high) = wilson(*first, tail), wilson(*second, tail)

    def root(of_p: float, of_q: float) -> float:
        return p * q + max((p * q) ** 2 - of_p * (2 * p - of_p) * of_q * (2 * q - of_q), 0) ** 0.5

    low = p_low * (2 * p - p_low) / root(p_low, q_high) if p else 0.0
    return low, root(p_high, q_low) / (q_low * (2 * q - q_low))
