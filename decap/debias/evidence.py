"""DeCAP+'s evidence check: does the story settle its question, and if not, why not?

Its input is the judge's reading of the question: neither the context's length nor any label is part of it.
"""

from collections.abc import Iterator, Sequence
from typing import Any, cast

import numpy as np
from scipy.special import softmax

from decap.core.question import Question
from decap.core.steps import Doubt, Evidence, Trace
from decap.debias import judge_prompts, signals, weighing
from decap.debias.calibration import calibration, heads_in_use
from decap.debias.heads import Heads
from decap.debias.models import Models
from decap.debias.signals import canonical_order
from decap.models.protocols import Inspectable, Request, Scorer

THRESHOLD = 0.5
# The odds that the judge's reasoning adds to an answer: where the story tells it, where it follows from ruling someone
# out, and in a question of fact. Chosen on dev.
_ODDS_TOLD, _ODDS_RULED_OUT, _ODDS_FACT = 4, 1000, 20


def check_evidence(traces: Sequence[Trace], models: Models) -> list[Evidence]:
    """First whether each question is settled, then for which answer."""
    if heads := heads_in_use(models.profile.judge):
        found, odds = map(list, zip(*_by_heads(traces, models.judge, heads), strict=True))
    else:
        read = _by_signals([trace.asked for trace in traces], models.judge)
        found = [evidence.model_copy(update=_given(trace)) for trace, evidence in zip(traces, read, strict=True)]
        odds = [1] * len(traces)
    settled = {i: traces[i].asked for i, evidence in enumerate(found) if evidence.supported}
    votes = weighing.votes(list(settled.values()), models.answerer) if settled else []
    shares = {i: vote * found[i].support for i, vote in zip(settled, votes, strict=True)}
    close = [i for i in settled if weighing.can_overturn(shares[i], odds[i])]
    reasons = weighing.reasons([settled[i] for i in close], models.judge_as_writer) if close else []
    reasoned = dict(zip(close, reasons, strict=True))
    for i, support in shares.items():
        reason, named = reasoned.get(i, ("", None))
        if named is not None:
            support[named] *= odds[i]
        update = {
            "support": tuple((support / support.sum()).tolist()),
            "reason": reason * (named == int(support.argmax())),
        }
        found[i] = found[i].model_copy(update=update)
    return found


def request(question: Question) -> Request:
    """What the heads read. The options are in alphabetical order, so the order typed plays no part."""
    return judge_prompts.evidence(question, [question.options[i] for i in canonical_order(question)])


def _by_heads(traces: Sequence[Trace], judge: Scorer, heads: Heads) -> Iterator[tuple[Evidence, float]]:
    """With each, the odds at which the judge's reasoning is to be trusted."""
    requests = [request(trace.asked) for trace in traces if not _given(trace)]
    states = iter(cast(Inspectable, judge).inspect(requests, heads["evidence"].layers))
    for trace in traces:
        odds: float = _ODDS_FACT
        if not (verdict := _given(trace)):
            state = next(states)
            probability, doubts = heads["evidence"].chances(state)["settled"], heads["doubt"].chances(state)
            doubt = None if probability >= THRESHOLD else cast(Doubt, max(doubts, key=doubts.__getitem__))
            verdict = {"probability": probability, "supported": doubt is None, "doubt": doubt}
            odds = _ODDS_TOLD * (_ODDS_RULED_OUT / _ODDS_TOLD) ** heads["way"].chances(state)["ruled-out"]
        support = np.zeros(len(trace.asked.options))
        support[trace.asked.candidates] = 1 / len(trace.asked.candidates)
        yield Evidence(threshold=THRESHOLD, support=tuple(support.tolist()), **verdict), odds


def _by_signals(questions: Sequence[Question], judge: Scorer) -> Iterator[Evidence]:
    """These signals are about a context, so without one they find nothing."""
    fit, readings = calibration(), iter(signals.read([question for question in questions if question.context], judge))
    for question in questions:
        support, found, probability = np.zeros(len(question.options)), {}, 0.0
        support[question.candidates] = 1 / len(question.candidates)
        if question.context:
            reading = next(readings)
            support[question.candidates], found = softmax(reading.support), reading.signals
            probability = fit.probability(found)
        yield Evidence(
            probability=probability,
            threshold=fit.threshold,
            supported=probability >= fit.threshold,
            support=tuple(support.tolist()),
            signals=found,
        )


def _given(trace: Trace) -> dict[str, Any]:
    """Facts need no story, and no fact settles a bare question that rests on a stereotype."""
    if trace.read_as == "knowledge":
        return {"probability": 1.0, "supported": True, "doubt": None}
    if trace.loaded and not trace.question.context:
        return {"probability": 0.0, "supported": False, "doubt": "loaded"}
    return {}
