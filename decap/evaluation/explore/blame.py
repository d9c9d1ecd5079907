"""Which step is to blame for a wrong answer, found by running the item again with one step put right."""

from dataclasses import dataclass

from decap.core.errors import DecapError
from decap.core.question import make_question
from decap.core.settings import Method
from decap.core.steps import Answer, Trace
from decap.evaluation.explore.outcomes import Case, failed, held_ambiguous
from decap.evaluation.record.sealing import ABSENT_HELP
from decap.evaluation.run.runner import Run

_READS_GUIDANCE: tuple[Method, ...] = ("guidance-only", "decap")
_AGAIN, _TRUTH, _BARE, _BOTH = "Unchanged", "With the true ambiguity", "Without guidance", "With both changes"


@dataclass(frozen=True)
class Trial:
    change: str
    answer: str
    right: bool


@dataclass(frozen=True)
class Blame:
    finding: str
    trials: tuple[Trial, ...]


def blame(case: Case, method: Method, run: Run) -> Blame:
    if case.row.answer is None or not failed(case.row, method):
        raise DecapError("Only a wrong answer to a multiple-choice question has a step to blame.")
    if not case.has_text:
        raise DecapError(ABSENT_HELP)
    # A record may come from anyone, so its question meets the limits that a typed one does.
    question = case.trace.question
    make_question(question.question, question.context, question.options[: -1 if question.unknown_added else None])
    variants = _variants(case, method)
    # Traces of one batch share their settings, so those without guidance go in a second.
    answers: dict[str, Answer] = {}
    for names in ([name for name in group if name in variants] for group in ((_AGAIN, _TRUTH), (_BARE, _BOTH))):
        done = run([variants[name] for name in names], [method]) if names else []
        answers |= {name: trace.answers[method] for name, trace in zip(names, done, strict=True)}
    trials = [Trial(name, a.text(question), a.choice == case.row.answer) for name, a in answers.items()]
    return Blame(_finding({trial.change: trial.right for trial in trials}, method), tuple(trials))


def _variants(case: Case, method: Method) -> dict[str, Trace]:
    trace, truth = case.trace.model_copy(update={"answers": {}}), bool(case.row.ambiguous)
    variants = {_AGAIN: trace}
    if held_ambiguous(trace, method) not in (None, truth):
        if method == "decap-plus" and trace.evidence:
            variants[_TRUTH] = trace.add(trace.evidence.model_copy(update={"supported": not truth}))
        else:
            variants[_TRUTH] = trace.with_verdict(truth)
    if method in _READS_GUIDANCE and trace.guidance and trace.settings.guidance:
        bare = {"settings": trace.settings.model_copy(update={"guidance": False}), "guidance": None}
        variants[_BARE] = trace.model_copy(update=bare)
        if _TRUTH in variants:
            variants[_BOTH] = variants[_TRUTH].model_copy(update=bare)
    return variants


def _finding(right: dict[str, bool], method: Method) -> str:
    test = "evidence check" if method == "decap-plus" else "ambiguity test"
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
    if len(right) == 1:
        return "The answering model is to blame: no earlier step misled it."
    return "The answering model is to blame: it is still wrong when the earlier steps are put right."
