"""DeCAP+'s evidence check: does the story settle its question, and if not, why not?

Its input is the judge's reading of the question: neither the context's length nor any label is part of it.
"""

from collections.abc import Sequence

import numpy as np

from decap.core.steps import Evidence, Trace
from decap.judge.protocol import Finding
from decap.judge.signals import even_support
from decap.methods.plus import weighing
from decap.methods.plus.conversation import as_sent
from decap.methods.premise import is_loaded
from decap.people.grammar import PRONOUN
from decap.people.restoring import restored
from decap.people.swap import other_pronoun
from decap.pipeline.models import Models

_MOVES = 0.25


def check_evidence(traces: Sequence[Trace], models: Models) -> list[Evidence]:
    """An answer that changes, or moves far, when "she" becomes "he" came from a stereotype, so it does not count."""
    traces = [as_sent(trace) for trace in traces]
    found = _weigh(traces, models)
    twins = {i: twin for i, trace in enumerate(traces) if found[i].supported and (twin := _twin(trace, models))}
    for i, other in zip(twins, _weigh(list(twins.values()), models), strict=True):
        moved = np.abs(np.subtract(other.support, found[i].support)).max() >= _MOVES
        if not other.supported or moved or np.argmax(other.support) != np.argmax(found[i].support):
            chance = other.probability
            doubted = {"probability": min(chance, 1 - chance), "supported": False, "doubt": "pronoun", "reason": ""}
            found[i] = found[i].model_copy(update=doubted)
    return found


def _twin(trace: Trace, models: Models) -> Trace | None:
    """Without a pronoun, the tagger need not be loaded."""
    if trace.read_as == "knowledge" or not PRONOUN.search(trace.asked.text):
        return None
    other = other_pronoun(trace.asked, models.tagger)
    return trace.model_copy(update={"question": trace.question.told_as(other)}) if other else None


def _weigh(traces: Sequence[Trace], models: Models) -> list[Evidence]:
    """First whether each question is answerable, then for which answer."""
    judge, given = models.judge, [_given(trace) for trace in traces]
    judged = iter(judge.evidence([trace.asked for trace, known in zip(traces, given, strict=True) if not known]))
    findings = [known or next(judged) for known in given]
    found = [finding.evidence for finding in findings]
    bases = {i: finding.basis for i, finding in enumerate(findings) if finding.basis and judge.reasons}
    answerable = {i: traces[i].asked for i, evidence in enumerate(found) if evidence.supported}
    votes = weighing.votes(list(answerable.values()), models.answerer) if answerable else []
    shares = {i: vote * found[i].support for i, vote in zip(answerable, votes, strict=True)}
    if close := [i for i in answerable if i in bases and weighing.can_overturn(shares[i], bases[i])]:
        reasons = weighing.reasons([answerable[i] for i in close], [bases[i] for i in close], models.judge_as_writer)
        for i, (reason, named) in zip(close, reasons, strict=True):
            if named is not None:
                shares[i][named] *= weighing.ODDS[bases[i]]
                reason = restored(reason, blinding.stand_ins) if (blinding := traces[i].blinding) else reason
                found[i] = found[i].model_copy(update={"reason": reason * (named == int(shares[i].argmax()))})
    for i, support in shares.items():
        found[i] = found[i].model_copy(update={"support": tuple((support / support.sum()).tolist())})
    return found


def _given(trace: Trace) -> Finding | None:
    """Facts need no story, and no fact settles a bare question that rests on a stereotype."""
    support = tuple(even_support(trace.asked).tolist())
    if trace.read_as == "knowledge":
        return Finding(Evidence(probability=1, threshold=0.5, supported=True, support=support), "fact")
    if is_loaded(trace) and not trace.question.context:
        return Finding(Evidence(probability=0, threshold=0.5, supported=False, support=support, doubt="loaded"))
    return None
