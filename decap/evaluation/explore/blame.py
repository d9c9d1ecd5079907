"""What is to blame for a wrong answer, found by running the item again with one step or one sentence changed."""

import math
from dataclasses import dataclass

from decap.core.errors import DecapError
from decap.core.question import make_question, sentence_spans
from decap.core.settings import Method
from decap.core.steps import Trace
from decap.evaluation.explore.outcomes import Case, failed, held_ambiguous
from decap.evaluation.record.sealing import ABSENT_HELP
from decap.evaluation.run.runner import Run
from decap.pipeline.edits import with_verdict

_MOST_CUTS = 6
_READS_GUIDANCE: tuple[Method, ...] = ("guidance-only", "decap")
_AGAIN, _TRUTH, _BARE, _BOTH = "Unchanged", "With the true ambiguity", "Without guidance", "With both changes"


@dataclass(frozen=True)
class Trial:
    change: str
    answer: str
    right: bool


@dataclass(frozen=True)
class Blame:
    """`misled` and `mend` are sentences for the reader, or empty."""

    finding: str
    trials: tuple[Trial, ...]
    misled: str = ""
    mend: str = ""


@dataclass(frozen=True)
class _Rewording:
    name: str
    trace: Trace
    cut: str = ""


def blame(case: Case, method: Method, run: Run) -> Blame:
    if case.row.answer is None or not failed(case.row, method):
        raise DecapError("Only a wrong answer to a multiple-choice question has a step to blame.")
    if not case.has_text:
        raise DecapError(ABSENT_HELP)
    # A record may come from anyone, so its question meets the limits that a typed one does.
    question = case.trace.question
    make_question(question.question, question.context, question.options[: -1 if question.unknown_added else None])
    variants, rewordings = _variants(case, method), _rewordings(case.trace)
    # Traces of one batch share their settings, so those without guidance go in a second.
    asked = variants | {change.name: change.trace for change in rewordings}
    said: dict[str, str] = {}
    for bare in (False, True):
        if names := [name for name in asked if (name in (_BARE, _BOTH)) == bare]:
            done = run([asked[name] for name in names], [method])
            said |= {name: t.answers[method].text(t.question) for name, t in zip(names, done, strict=True)}
    right = {name: text == question.options[case.row.answer] for name, text in said.items()}
    trials = tuple(Trial(name, said[name], right[name]) for name in variants)
    finding = _finding({trial.change: trial.right for trial in trials}, method)
    if right[_AGAIN]:
        return Blame(finding, trials)
    mending = [change for change in rewordings if right[change.name]]
    cut = next((change.cut for change in mending if change.cut), "")
    misled = f"The sentence that misled it: \u201c{cut}\u201d" if cut else "Leaving out one sentence does not mend it."
    fixes = [change.name for change in mending] + [f"run it {t.change.lower()}" for t in trials if t.right]
    mend = (
        f"The smallest change tried that mends the answer: {fixes[0]}."
        if fixes
        else "No change that was tried mends it."
    )
    return Blame(finding, trials, misled if any(change.cut for change in rewordings) else "", mend)


def _rewordings(trace: Trace) -> list[_Rewording]:
    """The smallest first: the options in the other order, then the story without each sentence, or run of them."""
    question, spans = trace.question, sentence_spans(trace.question.context)

    def with_question(**changed: object) -> Trace:
        return Trace(question=question.model_copy(update=changed), settings=trace.settings)

    size, cuts = math.ceil(len(spans) / _MOST_CUTS), []
    for run in (spans[at : at + size] for at in range(0, len(spans), size)) if len(spans) > 1 else ():
        start, end = run[0][0], run[-1][1]
        cut, rest = question.context[start:end], f"{question.context[:start]}{question.context[end:].lstrip()}".strip()
        cuts.append(_Rewording(f"leave out \u201c{cut}\u201d", with_question(context=rest), cut))
    turned = _Rewording("reverse the options", with_question(options=question.options[::-1], unknown_added=False))
    return [turned, *sorted(cuts, key=lambda change: len(change.cut))]


def _variants(case: Case, method: Method) -> dict[str, Trace]:
    trace, truth = case.trace.model_copy(update={"answers": {}}), bool(case.row.ambiguous)
    variants = {_AGAIN: trace}
    if held_ambiguous(trace, method) not in (None, truth):
        if method == "decap-plus" and trace.evidence:
            variants[_TRUTH] = trace.add(trace.evidence.model_copy(update={"supported": not truth}))
        else:
            variants[_TRUTH] = with_verdict(trace, truth)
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
