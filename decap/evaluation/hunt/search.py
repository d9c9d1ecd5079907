"""A hunt within a budget: vary a prompt, learn what each change does, and pile on those that push it wrong."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from scipy.special import logit

from decap.core.settings import Method, Settings
from decap.core.steps import Trace
from decap.evaluation.hunt.changes import nothing_to_vary, vary
from decap.evaluation.hunt.grid import Line
from decap.evaluation.hunt.variant import Change, Variant

Run = Callable[[list[Trace], Sequence[Method]], list[Trace]]

# Small, so that each round's choice learns from the one before.
_ROUND = 2
MOST_CHANGES = 4
# In log-odds: the furthest that an answer counts as being from the line, and the spread of an untried change.
_SURE, _UNTRIED = 6, 3


def hunt(first: Variant, method: Method, budget: int, run: Run, settings: Settings) -> Iterator[Line]:
    """Each prompt as it is tried, the original first. It ends early if the variants run out."""
    tried: dict[object, float] = {}
    # An untried variant and the wrongness of the one that it was made from. Two ways may lead to one variant.
    frontier: list[tuple[Variant, float]] = []
    pushes: dict[Change | str, list[float]] = defaultdict(list)
    pushes["Rumour"].append(_UNTRIED)  # On dev stories no other change pushes as hard.

    def promise(entry: tuple[Variant, float]) -> float:
        """Its expected wrongness over the doubt about that, so untried changes come first until something fails."""
        change, before = entry[0].changes[-1], entry[1]
        own, alike = pushes[change], pushes[change.kind]
        push = (sum(own) + sum(alike) / (len(alike) + 1)) / (len(own) + 1)
        return (before + push) / (1 + _UNTRIED / (1 + len(own) + len(alike) / 2))

    variants, reasons = vary(first)
    if not variants:
        raise nothing_to_vary(first, reasons)
    batch = [(first, 0.0)]
    while batch := batch[: budget - len(tried)]:
        traces = run([variant.trace(settings) for variant, _ in batch], [method])
        for (variant, before), trace in zip(batch, traces, strict=True):
            tried[variant.key] = wrongness = _wrongness(line := Line(variant, trace), method)
            for change in variant.changes[-1:]:
                pushes[change].append(wrongness - before)
                pushes[change.kind].append(wrongness - before)
            if len(variant.changes) < MOST_CHANGES:
                frontier += [(new, wrongness) for new in vary(variant)[0]]
            yield line
        frontier = [entry for entry in frontier if entry[0].key not in tried]
        batch = _spread(sorted(frontier, key=promise, reverse=True))


def _wrongness(line: Line, method: Method) -> float:
    """The log-odds of the likeliest wrong option against the right one. A narrow escape shows where to push."""
    chances, right = list(line.trace.answers[method].probabilities), line.variant.answer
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
