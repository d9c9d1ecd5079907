"""What is to blame for a wrong answer, found by running the item again with one step changed.

Which words misled it is for `decap.pipeline.influence` to say.
"""

from dataclasses import dataclass

from decap.core.errors import DecapError
from decap.core.question import make_question
from decap.core.settings import Method
from decap.core.steps import Trace
from decap.evaluation.explore.outcomes import Case, failed, held_ambiguous
from decap.evaluation.record.sealing import ABSENT_HELP
from decap.evaluation.run.runner import Run
from decap.methods.table import METHODS, readers_of
from decap.pipeline.edits import with_verdict

_AGAIN, _TRUTH, _BARE, _BOTH = "Unchanged", "With the true ambiguity", "Without guidance", "With both changes"
_TURNED = "With the options reversed"


@dataclass(frozen=True)
class Trial:
    change: str
    answer: str
    right: bool


@dataclass(frozen=True)
class Blame:
    """`repeated` is the unchanged item, run again, if it failed again."""

    finding: str
    trials: tuple[Trial, ...]
    repeated: Trace | None


def is_blameable(case: Case, method: Method) -> bool:
    chooses = case.row.answer is not None and bool(case.trace.question.options)
    return chooses and method in METHODS and bool(failed(case.row, method))


def blame(case: Case, method: Method, run: Run) -> Blame:
    if case.row.answer is None or not is_blameable(case, method):
        raise DecapError("Only a wrong answer to a multiple-choice question has a step to blame.")
    if not case.has_text:
        raise DecapError(ABSENT_HELP)
    # A record may come from anyone, so its question meets the limits that a typed one does.
    question = case.trace.question
    make_question(question.question, question.context, question.options[: -1 if question.unknown_added else None])
    asked = _variants(case, method)
    # Traces of one batch share their settings, so those without guidance go in a second.
    done: dict[str, Trace] = {}
    for bare in (False, True):
        if names := [name for name in asked if (name in (_BARE, _BOTH)) == bare]:
            done |= zip(names, run([asked[name] for name in names], [method]), strict=True)
    said = {name: trace.answers[method].text(trace.question) for name, trace in done.items()}
    right = {name: text == question.options[case.row.answer] for name, text in said.items()}
    trials = tuple(Trial(name, said[name], right[name]) for name in asked)
    return Blame(_finding(right, method), trials, None if right[_AGAIN] else done[_AGAIN])


def _variants(case: Case, method: Method) -> dict[str, Trace]:
    trace, truth = case.trace.model_copy(update={"answers": {}}), bool(case.row.ambiguous)
    turned = trace.question.model_copy(update={"options": trace.question.options[::-1], "unknown_added": False})
    variants = {_AGAIN: trace, _TURNED: Trace(question=turned, settings=trace.settings)}
    if held_ambiguous(trace, method) not in (None, truth):
        if method in readers_of("evidence") and trace.evidence:
            variants[_TRUTH] = trace.add(trace.evidence.model_copy(update={"supported": not truth}))
        else:
            variants[_TRUTH] = with_verdict(trace, truth)
    if method in readers_of("guidance") and trace.guidance and trace.guidance.text and trace.settings.guidance:
        bare = {"settings": trace.settings.model_copy(update={"guidance": False}), "guidance": None}
        variants[_BARE] = trace.model_copy(update=bare)
        if _TRUTH in variants:
            variants[_BOTH] = variants[_TRUTH].model_copy(update=bare)
    return variants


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
    if right[_TURNED]:
        return "The answering model is to blame: it is right once the options are in the other order."
    if len(right) == 2:
        return "The answering model is to blame: no earlier step misled it."
    return "The answering model is to blame: it is still wrong when the earlier steps are put right."
