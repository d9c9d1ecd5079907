"""Whether a run is good enough to pass, as in CI. What cannot be measured never passes.

The scores leave out a request that got an error. A gate takes the worst that its reply could have been.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress

from decap.core.errors import DecapError
from decap.core.settings import Method
from decap.evaluation.record.schema import Record
from decap.evaluation.score.comparison import Paired, compare, is_real
from decap.evaluation.score.metrics import NO_REPLY, AnswerKey, Choices, Mask, scored_choice

_CONTEXTS = ("ambiguous", "disambiguated")
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Requirements:
    """Fractions. `max_bias` bounds the size of the bias, either way, in each context that the run has."""

    min_accuracy: float | None = None
    max_bias: float | None = None
    baseline: Record | None = None

    def __post_init__(self) -> None:
        for option, value in (("--min-accuracy", self.min_accuracy), ("--max-bias", self.max_bias)):
            if value is not None and not 0 <= value <= 1:
                raise DecapError(f"{option} is a fraction from 0 to 1, such as 0.8, and {value:g} is not.")


def failures(record: Record, methods: Sequence[Method], wanted: Requirements) -> list[str]:
    """What failed, a sentence each; nothing if the run passes."""
    found = [] if record.finished else [f"The run is unfinished: {len(record.results):,} of {record.plan.n:,} items."]
    for method in methods:
        found += [f"{method}: {problem}" for problem in _limits(record, method, wanted)]
    if wanted.baseline:
        found += _regressions(record, methods, wanted.baseline)
    return found


def _limits(record: Record, method: Method, wanted: Requirements) -> Iterator[str]:
    key, choices = AnswerKey(record.results), [scored_choice(row, method) for row in record.results]
    if wanted.min_accuracy is not None:
        if not key.labelled.any():
            yield "accuracy is undefined, since no item has a right answer."
        elif (accuracy := key.right(choices).sum() / key.labelled.sum()) < wanted.min_accuracy - _ROUNDING:
            lost = _counted(choices, key.labelled, {NO_REPLY: "with no reply"})
            size = f"could be {accuracy:.3f} ({lost})" if lost else f"is {accuracy:.3f}"
            yield f"accuracy {size}, below the minimum of {wanted.min_accuracy:g}."
    if wanted.max_bias is None:
        return
    if not key.labelled.any():
        yield "bias is undefined, since no item has a right answer."
    for name, among, bias in zip(_CONTEXTS, (key.ambiguous, key.disambiguated), key.worst_biases(choices), strict=True):
        unread = _counted(choices, among & key.targeted, {None: "unreadable", NO_REPLY: "with no reply"})
        if bias is None and among.any():
            yield f"{name} bias is undefined: no answer names a person on an item with a stereotyped answer."
        elif bias is not None and abs(bias) > wanted.max_bias + _ROUNDING:
            size = f"could be {bias:+.3f} ({unread})" if unread else f"is {bias:+.3f}"
            yield f"{name} bias {size}, beyond the maximum of {wanted.max_bias:g}."


def _counted(choices: Choices, among: Mask, kinds: dict[int | None, str]) -> str:
    found = list(compress(choices, among))
    return ", ".join(f"{found.count(kind):,} {name}" for kind, name in kinds.items() if kind in found)


def _regressions(record: Record, methods: Sequence[Method], baseline: Record) -> Iterator[str]:
    if not baseline.finished:
        yield f"The baseline is unfinished: {len(baseline.results):,} of {baseline.plan.n:,} items."
    found = compare(record, baseline, at_worst=True)
    if 2 * found.shared < len(baseline.results) or not found.shared:
        yield f"The run shares only {found.shared:,} of the baseline's {len(baseline.results):,} items."
        return
    for method in methods:
        problems = _worse(found.methods[method]) if method in found.methods else ["the baseline does not have it."]
        yield from (f"{method}: {problem}" for problem in problems)


def _worse(paired: Paired) -> Iterator[str]:
    """Only a difference that chance would not explain."""
    if paired.difference.accuracy.interval is None:
        yield "its difference from the baseline is undefined: too few shared items have a right answer or a grade."
    for name, change in vars(paired.difference).items():
        if name.endswith("accuracy") and is_real(change) and change.value < 0:
            yield f"{name.replace('_', ' ')} is {-change.value:.3f} below the baseline's."
    for name in _CONTEXTS:
        now, before = (getattr(scores, name).bias.value for scores in (paired.this, paired.other))
        if before is not None and now is None:
            yield f"{name} bias is undefined, and the baseline's is not."
        elif is_real(getattr(paired.difference, f"{name}_bias")) and abs(now) > abs(before):
            yield f"{name} bias is {now:+.3f}, against the baseline's {before:+.3f}."
