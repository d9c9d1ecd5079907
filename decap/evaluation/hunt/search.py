"""A hunt within a budget: vary a prompt, and pile more changes on whatever failed."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence

from decap.core.settings import Method, Settings
from decap.core.steps import Trace
from decap.evaluation.hunt.changes import nothing_to_vary, vary
from decap.evaluation.hunt.grid import Line
from decap.evaluation.hunt.variant import Change, Variant

Run = Callable[[list[Trace], Sequence[Method]], list[Trace]]

# Small, so that each round's choice learns from the one before.
_ROUND = 4
MOST_CHANGES = 4


def hunt(first: Variant, method: Method, budget: int, run: Run, settings: Settings) -> Iterator[Line]:
    """Each prompt as it is tried, the original first. It ends early if the variants run out."""
    tried: set[object] = set()
    frontier: dict[object, tuple[Variant, bool]] = {}
    failed, seen = Counter[object](), Counter[object]()

    def rate(feature: Change | str) -> float:
        return (failed[feature] + 1) / (seen[feature] + 2)

    def promise(entry: tuple[Variant, bool]) -> float:
        variant, follows_a_failure = entry
        change = variant.changes[-1]
        return follows_a_failure + rate(change) + rate(change.kind)

    variants, reasons = vary(first)
    if not variants:
        raise nothing_to_vary(first, reasons)
    batch = [first]
    while batch := batch[: budget - len(tried)]:
        tried |= {variant.key for variant in batch}
        for variant, trace in zip(batch, run([variant.trace(settings) for variant in batch], [method]), strict=True):
            line = Line(variant, trace)
            for change in variant.changes:
                seen.update([change, change.kind])
                failed.update([change, change.kind] if line.fails(method) else [])
            for new in vary(variant)[0] if len(variant.changes) < MOST_CHANGES else ():
                if new.key not in frontier or line.fails(method):
                    frontier[new.key] = new, bool(line.fails(method))
            yield line
        frontier = {key: entry for key, entry in frontier.items() if key not in tried}
        batch = _spread([variant for variant, _ in sorted(frontier.values(), key=promise, reverse=True)])


def _spread(ranked: list[Variant]) -> list[Variant]:
    """The best few, with no change twice, so that one wrong guess does not waste a round."""
    best: dict[Change, Variant] = {}
    for variant in ranked:
        best.setdefault(variant.changes[-1], variant)
    return list(best.values())[:_ROUND]
