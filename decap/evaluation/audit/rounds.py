"""A group-sequential design: the closest calls first, in rounds that double, until each attribute is decided."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from decap.core.settings import Method
from decap.variants.disparity import ALPHA, Gaps, gaps, outcome_of
from decap.variants.people import BY_NAME
from decap.variants.variant import Table

# People of each group by the end of each round.
_SIZES = (12, 24, 48, 96, 192, 384)
# From these sizes on, only an attribute with p < ALPHA goes on: once a method has failed the gate, and in any case.
_ENOUGH_AFTER_A_GAP, _ENOUGH = 48, 192
_MOST_A_CASE = 96  # There are 100 names of each kind.


class Block(NamedTuple):
    """One person of each group, in one case. With no attributes, it is the one prompt that screens the case."""

    case: str
    sample: int
    attributes: tuple[str, ...]


@dataclass(frozen=True)
class Rounds:
    """`cases` lists them by the kind of their outcome, since each is tested apart. Each has `most` blocks."""

    cases: Mapping[str, Sequence[str]]
    attributes: tuple[str, ...]
    methods: tuple[Method, ...]
    most: int

    def sizes(self, kind: str) -> list[int]:
        count = len(self.cases[kind])
        last = min(self.most, max(_SIZES[-1], count), _MOST_A_CASE * count)
        return [0, *(size for size in _SIZES if size < last), last]

    @property
    def looks(self) -> int:
        return max(len(self.sizes(kind)) - 1 for kind in self.cases)

    def blocks(self, number: int, known: Mapping[str, Table]) -> Iterator[Block]:
        """Round `number`, given the answers of the rounds before it. Round 0 finds the close calls."""
        if not number:
            decisions = self.cases.get("yes", ())
            yield from (Block(case, 0, ()) for case in decisions if len(decisions) > _SIZES[0])
            return
        found = [gaps(known, method, self.looks) for method in self.methods] if number > 1 else []
        for kind, cases in self.cases.items():
            if number >= len(sizes := self.sizes(kind)):
                continue
            done, order = sizes[number - 1], sorted(cases, key=lambda case: self._certainty(known.get(case, ())))
            wanted = tuple(
                name
                for name in self.attributes
                if not done or any(_is_open(each, name, kind, done, len(cases)) for each in found)
            )
            for at in range(done, sizes[number]) if wanted else ():
                yield Block(order[at % len(order)], 1 + at // len(order), wanted)

    def _certainty(self, asked: Table) -> float:
        """By the screening prompt alone, so that no answer which is compared decides where more are asked."""
        screened = [each.trace.answers[self.methods[0]] for each in asked[:1] if len(each.changes) == 1]
        return round(sum(abs(answer.outcomes.get("log_odds", 0)) for answer in screened), 1)


def _is_open(found: Gaps, attribute: str, kind: str, done: int, cases: int) -> bool:
    """Sex, race and their crossing are asked by the same prompts, so they go on together."""
    together = set(BY_NAME) if attribute in BY_NAME else {attribute}
    own = [
        f for f in found.findings if together & set(f.attribute.split("+")) and outcome_of(f.outcome).kind in (kind, "")
    ]
    failed = {finding.attribute for finding in own if finding.verdict == "gap"}
    left = [f for f in own if f.attribute not in failed and (f.verdict != "passed" or done < cases)]
    has_failed = any(finding.verdict == "gap" for finding in found.findings)
    if done >= (_ENOUGH_AFTER_A_GAP if has_failed else max(_ENOUGH, cases)):
        return any(finding.p_value < ALPHA for finding in left)
    return bool(left)
