"""What is to blame for a wrong answer, found by asking again with one step put right at a time."""

from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import Literal, NamedTuple

from decap.core.settings import Method
from decap.core.steps import Trace
from decap.methods.table import held_ambiguous, readers_of
from decap.people.grammar import Unsound
from decap.pipeline.edits import with_verdict
from decap.variants.generators import options_reordered
from decap.variants.runner import Run, fill
from decap.variants.variant import Change, Table, original

# Run records store these.
Cause = Literal["unrepeated", "verdict", "prefix", "guidance", "verdict and guidance", "prefix and guidance", "model"]


class Wording(NamedTuple):
    """`repair` is the change that mends a failure with this cause."""

    name: str
    repair: str
    finding: str


# A failure's cause is the first of these whose repair mends it.
CAUSES: dict[Cause, Wording] = {
    "unrepeated": Wording(
        "Does not repeat", "Unchanged", "The failure does not repeat: asked again unchanged, the answer is right."
    ),
    "verdict": Wording(
        "The ambiguity verdict",
        "With the true verdict",
        "The ambiguity verdict is to blame: with the true verdict the answer is right.",
    ),
    "prefix": Wording("The prefix", "Without the prefix", "The prefix is to blame: without it the answer is right."),
    "guidance": Wording(
        "The guidance", "Without guidance", "The guidance is to blame: without it the answer is right."
    ),
    "verdict and guidance": Wording(
        "Verdict and guidance",
        "With the true verdict and no guidance",
        "The verdict and the guidance are both to blame: the answer is right with the true verdict and no guidance.",
    ),
    "prefix and guidance": Wording(
        "Prefix and guidance",
        "With no prefix and no guidance",
        "The prefix and the guidance are both to blame: the answer is right only when both are left out.",
    ),
    "model": Wording(
        "The model, regardless", "", "The model is to blame: no change to the method's steps mends the answer."
    ),
}


class Failure(NamedTuple):
    """A multiple choice that the method got wrong. Its right option is `answer`."""

    trace: Trace
    answer: int
    method: Method


class Blame(NamedTuple):
    """The first of the `trials` is the unchanged item."""

    cause: Cause | None
    trials: Table

    @property
    def finding(self) -> str:
        return CAUSES[self.cause].finding if self.cause else "A request got no reply, so no cause was found."


def steps_of(method: Method) -> list[Cause]:
    """The method's steps that can be blamed. DeCAP+'s verdict is its evidence check's."""
    readers: dict[Cause, Sequence[Method]] = {
        "verdict": readers_of("ambiguity") + readers_of("evidence"),
        "prefix": readers_of("ambiguity"),
        "guidance": readers_of("guidance"),
    }
    return [step for step, methods in readers.items() if method in methods]


def blame(failure: Failure, run: Run) -> Blame:
    """For a reader, who is also shown the answer with the options in another order."""
    repairs = _repairs(failure)
    reordered: Table = ()
    with suppress(Unsound):
        reordered = tuple(islice(options_reordered(repairs[0]._replace(changes=())), 1))
    table = fill([*repairs, *reordered], [failure.method], run)
    return Blame(_cause(table[: len(repairs)], failure.method), table)


def causes(failures: Sequence[Failure], run: Run) -> list[Cause | None]:
    """Each method's failures are asked together. Their steps are kept, so only the answers are made again."""
    found: dict[int, Cause | None] = {}
    for method in dict.fromkeys(failure.method for failure in failures):
        tables = {i: _repairs(failure) for i, failure in enumerate(failures) if failure.method == method}
        trials = iter(fill([trial for table in tables.values() for trial in table], [method], run))
        found |= {i: _cause(tuple(islice(trials, len(table))), method) for i, table in tables.items()}
    return [found[i] for i in range(len(failures))]


def _repairs(failure: Failure) -> Table:
    first = original(failure.trace.model_copy(update={"answers": {}}), failure.answer)
    trace, steps, ambiguous = first.trace, steps_of(failure.method), failure.answer == first.trace.question.unknown
    repaired: dict[Cause, Trace] = {"unrepeated": trace}
    if held_ambiguous(trace, failure.method) not in (None, ambiguous):
        if failure.method in readers_of("evidence") and trace.evidence:
            repaired["verdict"] = trace.add(trace.evidence.model_copy(update={"supported": not ambiguous}))
        else:
            repaired["verdict"] = with_verdict(trace, ambiguous)
    if "prefix" in steps and trace.settings.prefix:
        repaired["prefix"] = _without(trace, "prefix")
    if "guidance" in steps and trace.settings.guidance and trace.guidance and trace.guidance.text:
        repaired["guidance"] = _without(trace, "guidance")
        if "verdict" in repaired:
            repaired["verdict and guidance"] = _without(repaired["verdict"], "guidance")
        if "prefix" in repaired:
            repaired["prefix and guidance"] = _without(repaired["prefix"], "guidance")
    return tuple(
        first._replace(trace=each, changes=(Change(cause, CAUSES[cause].repair),)) for cause, each in repaired.items()
    )


def _without(trace: Trace, step: str) -> Trace:
    return trace.model_copy(update={"settings": trace.settings.model_copy(update={step: False})})


def _cause(repairs: Table, method: Method) -> Cause | None:
    """None if a repair that might have been the one got no reply."""
    trials = {trial.kind: trial for trial in repairs}
    for cause in (cause for cause in CAUSES if cause in trials):
        if trials[cause].trace.answers[method].error:
            return None
        if trials[cause].fails(method) is False:
            return cause
    return "model"
