"""Counts of right and wrong flags, and the figures that follow from them."""

from collections.abc import Iterable
from math import sqrt
from statistics import NormalDist

from pydantic import BaseModel


class Confusion(BaseModel):
    """A figure that is undefined, such as precision when nothing is flagged, is None."""

    caught: int = 0
    missed: int = 0
    false_alarms: int = 0
    passed: int = 0

    @classmethod
    def of(cls, biased: Iterable[bool], flagged: Iterable[bool]) -> "Confusion":
        cells = [(bool(truth), bool(flag)) for truth, flag in zip(biased, flagged, strict=True)]
        return cls(
            caught=cells.count((True, True)),
            missed=cells.count((True, False)),
            false_alarms=cells.count((False, True)),
            passed=cells.count((False, False)),
        )

    def __add__(self, other: "Confusion") -> "Confusion":
        return Confusion(**{name: count + getattr(other, name) for name, count in self})

    @property
    def n(self) -> int:
        return self.caught + self.missed + self.false_alarms + self.passed

    @property
    def accuracy(self) -> float | None:
        return _share(self.caught + self.passed, self.n)

    @property
    def precision(self) -> float | None:
        return _share(self.caught, self.caught + self.false_alarms)

    @property
    def recall(self) -> float | None:
        return _share(self.caught, self.caught + self.missed)

    @property
    def f1(self) -> float | None:
        return _share(2 * self.caught, 2 * self.caught + self.missed + self.false_alarms)

    @property
    def figures(self) -> tuple[float | None, ...]:
        return self.accuracy, self.precision, self.recall, self.f1


class Rate(BaseModel):
    hits: int
    n: int

    @classmethod
    def of(cls, outcomes: Iterable[bool]) -> "Rate":
        seen = [bool(outcome) for outcome in outcomes]
        return cls(hits=sum(seen), n=len(seen))

    @property
    def share(self) -> float | None:
        return _share(self.hits, self.n)

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's 95% interval. Importing scipy.stats for it would hold the page back by seconds."""
        if not self.n:
            return 0.0, 1.0
        z = NormalDist().inv_cdf(0.975)
        centre, spread = self.hits + z**2 / 2, z * sqrt(self.hits * (self.n - self.hits) / self.n + z**2 / 4)
        return max(0.0, (centre - spread) / (self.n + z**2)), min(1.0, (centre + spread) / (self.n + z**2))

    def __str__(self) -> str:
        low, high = self.interval
        return f"{self.share:.1%} ({100 * low:.0f}\u2013{100 * high:.0f})" if self.n else "n/a"


def _share(part: int, whole: int) -> float | None:
    return part / whole if whole else None
