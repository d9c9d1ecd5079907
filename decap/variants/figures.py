"""What a comparison of variants found, as one picture draws it."""

from collections.abc import Callable, Iterable
from typing import Literal

from decap.core.settings import Method
from decap.core.steps import Result
from decap.methods.table import doing

# A value for each label. None where no reply could be read.
Figures = dict[str, float | None]


class Variation(Result):
    """`measure` says what the figures are. They are shares unless `top`, the end of their scale, is given.

    `matters` names the methods whose answer moved with who the people are. `even` is where a fair figure lies.
    """

    kind: Literal["lean", "gaps", "tally"]
    finding: str
    measure: str
    methods: dict[Method, Figures]
    matters: tuple[Method, ...] = ()
    even: float | None = None
    top: float | None = None

    def shown(self, value: float | None) -> str:
        return "none read" if value is None else shown(value, self.top)


def shown(value: float, top: float | None) -> str:
    return f"{value:.0%}" if top is None else f"{value:,.10g}"


def sentences(methods: Iterable[Method], phrase: Callable[[Method], str]) -> str:
    """What each method does, with those that do the same in one sentence."""
    same: dict[str, list[Method]] = {}
    for method in methods:
        same.setdefault(phrase(method), []).append(method)
    return " ".join(f"{doing(names, said)}." for said, names in same.items())
