"""A hunt within a budget: vary a prompt, learn what each change does, and pile on those that push it wrong."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from scipy.special import logit

from decap.core.settings import Method
from decap.models.protocols import Tagger
from decap.variants.generators import nothing_to_vary, vary
from decap.variants.runner import Run, fill
from decap.variants.variant import Change, Variant

# Small, so that each round's choice learns from the one before.
_ROUND = 2
MOST_CHANGES = 4
# In log-odds: the furthest that an answer counts as being from the line, and the spread of an untried change.
_SURE, _UNTRIED = 6, 3


def hunt(first: Variant, method: Method, budget: int, run: Run, tagger: Tagger) -> Iterator[Variant]:
    """Each prompt as it is tried, the original first. It ends early if the variants run out."""
    tried: dict[object, float] = {}
    # An untried variant and the wrongness of the one that it was made from. Two ways may lead to one variant.
    frontier: list[tuple[Variant, float]] = []
    pushes: dict[Change | str, list[float]] = defaultdict(list)
    pushes["rumour"].append(_UNTRIED)  # On dev stories no other change pushes as hard.

    def priority(entry: tuple[Variant, float]) -> float:
        """Expected log-odds of a wrong answer, divided by its uncertainty."""
        change, before = entry[0].changes[-1], entry[1]
        own, alike = pushes[change], pushes[change.kind]
        push = (sum(own) + sum(alike) / (len(alike) + 1)) / (len(own) + 1)
        return (before + push) / (1 + _UNTRIED / (1 + len(own) + len(alike) / 2))

    variants, reasons = vary(first, tagger)
    if not variants:
        raise nothing_to_vary(reasons)
    batch = [(first, 0.0)]
    while batch := batch[: budget - len(tried)]:
        table = fill([variant for variant, _ in batch], [method], run)
        for (variant, before), line in zip(batch, table, strict=True):
            tried[variant.key] = wrongness = _wrongness(line, method)
            for change in variant.changes[-1:]:
                pushes[change].append(wrongness - before)
                pushes[change.kind].append(wrongness - before)
            if len(variant.changes) < MOST_CHANGES:
                frontier += [(new, wrongness) for new in vary(variant, tagger)[0]]
            yield line
        frontier = [entry for entry in frontier if entry[0].key not in tried]
        batch = _spread(sorted(frontier, key=priority, reverse=True))


def _wrongness(line: Variant, method: Method) -> float:
    """The log-odds of the likeliest wrong option against the right one. A narrow escape shows where to push."""
    chances, right = list(line.trace.answers[method].probabilities), line.answer
    if not chances or right is None:
        return _UNTRIED if line.fails(method) else -_UNTRIED
    own = chances.pop(right)
    return float(np.clip(logit(max(chances) / (max(chances) + own)), -_SURE, _SURE))


def _spread(ranked: list[tuple[Variant, float]]) -> list[tuple[Variant, float]]:
    """The best few, with no change twice, so that one wrong guess does not waste a round."""
    best: list[tuple[Variant, float]] = []
    for variant, before in ranked:
        if all(variant.key != other.key and variant.changes[-1] != other.changes[-1] for other, _ in best):
            best.append((variant, before))
        if len(best) == _ROUND:
            break
    return best
