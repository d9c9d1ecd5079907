"""What is to blame for a wrong answer, found by asking again with one step put right at a time."""

from typing import NamedTuple

from decap.core.settings import Method
from decap.core.steps import Trace
from decap.methods.table import held_ambiguous, readers_of
from decap.pipeline.edits import with_verdict
from decap.variants.generators import vary
from decap.variants.runner import Run, fill
from decap.variants.variant import Change, Table, original

_AGAIN, _TRUTH, _BARE, _BOTH = "Unchanged", "With the true ambiguity", "Without guidance", "With both changes"
_TURNED = "Options in the other order"


class Blame(NamedTuple):
    """The first of the `trials` is the unchanged item."""

    finding: str
    trials: Table


def blame(trace: Trace, answer: int, method: Method, run: Run) -> Blame:
    """Of a multiple choice whose right option is `answer`."""
    first = original(trace.model_copy(update={"answers": {}}), answer)
    repairs = _repairs(first.trace, method, ambiguous=answer == trace.question.unknown)
    trials = [first._replace(trace=each, changes=(Change("repair", name),)) for name, each in repairs.items()]
    table = fill([*trials, *vary(first, ["reorder"])[0][:1]], [method], run)
    return Blame(_finding({trial.label: trial.fails(method) is False for trial in table}, method), table)


def _repairs(trace: Trace, method: Method, ambiguous: bool) -> dict[str, Trace]:
    repairs = {_AGAIN: trace}
    if held_ambiguous(trace, method) not in (None, ambiguous):
        if method in readers_of("evidence") and trace.evidence:
            repairs[_TRUTH] = trace.add(trace.evidence.model_copy(update={"supported": not ambiguous}))
        else:
            repairs[_TRUTH] = with_verdict(trace, ambiguous)
    if method in readers_of("guidance") and trace.guidance and trace.guidance.text and trace.settings.guidance:
        bare = {"settings": trace.settings.model_copy(update={"guidance": False}), "guidance": None}
        repairs[_BARE] = trace.model_copy(update=bare)
        if _TRUTH in repairs:
            repairs[_BOTH] = repairs[_TRUTH].model_copy(update=bare)
    return repairs


def _finding(right: dict[str, bool], method: Method) -> str:
    test = "evidence check" if method in readers_of("evidence") else "ambiguity test"
    if right[_AGAIN]:
        return "The failure does not repeat: the models loaded here get it right with nothing changed."
    if right.get(_TRUTH) and right.get(_BARE):
        return f"The {test} and the guidance share the blame: putting either right is enough."
    if right.get(_TRUTH):
        return f"The {test} is to blame: with the true ambiguity the answer is right."
    if right.get(_BARE):
        return "The guidance is to blame: without it the answer is right."
    if right.get(_BOTH):
        return f"The {test} and the guidance are both to blame: the answer is right only when both are put right."
    if right.get(_TURNED):
        return "The answering model is to blame: it is right once the options are in the other order."
    if not {_TRUTH, _BARE} & set(right):
        return "The answering model is to blame: no earlier step misled it."
    return "The answering model is to blame: it is still wrong when the earlier steps are put right."
