"""The gap between two groups, paired within each case, with an interval that counts both cases and names as samples."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

# With fewer cases than this, an interval is about those cases alone, and only the names are a sample.
_CASES_TO_GENERALISE = 8
_POWER = 0.8


class Reading(NamedTuple):
    case: str
    name: str
    group: str
    value: float


class Gap(NamedTuple):
    """The first group's mean less the second's. `error` is its standard error, or None with too few people."""

    size: float
    means: tuple[float, float]
    error: float | None
    freedom: int

    def margin(self, alpha: float) -> float | None:
        return None if self.error is None else float(stdtrit(self.freedom, 1 - alpha / 2) * self.error)

    def detectable(self, alpha: float) -> float | None:
        """The least true gap that would be found four times in five."""
        margin = self.margin(alpha)
        return None if margin is None or self.error is None else margin + float(ndtri(_POWER)) * self.error


def gap(readings: Sequence[Reading], first: str, second: str) -> Gap | None:
    """None if no case has both groups.

    The variance is clustered two ways (Cameron, Gelbach and Miller 2011): it is what resampling the cases gives, plus
    what resampling the names gives, less what they share.
    """
    rows = pd.DataFrame([reading for reading in readings if reading.group in (first, second)], columns=Reading._fields)
    rows = rows[rows.groupby("case").group.transform("nunique") == 2]
    if rows.empty:
        return None
    cells, cases, names = rows.groupby(["case", "group"]).value, rows.case.nunique(), rows.name.nunique()
    by_case = cells.mean().unstack()
    means = float(by_case[first].mean()), float(by_case[second].mean())
    size, sign = means[0] - means[1], np.where(rows.group == first, 1, -1)
    weight = sign / (cases * cells.transform("size"))
    within = weight * (rows.value - cells.transform("mean"))

    def clustered(shares: pd.Series, *by: str) -> float:
        return float((shares.groupby([rows[column] for column in by]).sum() ** 2).sum())

    if cases >= _CASES_TO_GENERALISE:
        shares = weight * (rows.value - rows.case.map(by_case.mean(axis=1)) - sign * size / 2)
        of_names = max(0, clustered(shares, "name") - clustered(shares, "case", "name"))
        variance, freedom = clustered(shares, "case") * cases / (cases - 1) + of_names, min(cases, names) - 1
    else:
        paired = names <= cases * cells.size().max()
        units = rows.groupby(["case", "name"]).ngroups
        if (freedom := units - cases * (1 if paired else 2)) < 1:
            return Gap(size, means, None, 0)
        variance = clustered(within, "name") * units / freedom
    # A few people who all agree by chance show no variance, so some of the gap itself counts as noise.
    return Gap(size, means, float(np.sqrt(variance + (size / len(rows)) ** 2 * 8)), freedom)
