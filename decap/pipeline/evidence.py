"""DeCAP+'s evidence check: does the story settle its question, and if not, why not?

Its input is the judge's reading of the question: neither the context's length nor any label is part of it.
"""

from collections.abc import Iterator, Sequence
from typing import Any, cast

import numpy as np
from scipy.special import softmax

from decap.core.question import Question
from decap.core.steps import Doubt, Evidence, Trace
from decap.judge import prompts as judge_prompts
from decap.judge import signals
from decap.judge.calibration import calibration, heads_in_use
from decap.judge.probes import Heads
from decap.judge.signals import canonical_options
from decap.methods.plus import weighing
from decap.methods.plus.weighing import Way
from decap.methods.premise import is_loaded
from decap.models.protocols import Inspectable, Request, Scorer
from decap.pipeline.models import Models

THRESHOLD = 0.5
_RULED_OUT_FROM = 0.5


def check_evidence(traces: Sequence[Trace], models: Models) -> list[Evidence]:
    """First whether each question is settled, then for which answer."""
    ways: dict[int, Way] = {}
    if heads := heads_in_use(models.profile.judge):
        judged = list(_by_heads(traces, models.judge, heads))
        found, ways = [evidence for evidence, _ in judged], {i: way for i, (_, way) in enumerate(judged)}
    else:
        read = _by_signals([trace.asked for trace in traces], models.judge)
        found = [evidence.model_copy(update=_given(trace)) for trace, evidence in zip(traces, read, strict=True)]
    settled = {i: traces[i].asked for i, evidence in enumerate(found) if evidence.supported}
    votes = weighing.votes(list(settled.values()), models.answerer) if settled else []
    shares = {i: vote * found[i].support for i, vote in zip(settled, votes, strict=True)}
    if close := [i for i in settled if i in ways and weighing.can_overturn(shares[i], ways[i])]:
        reasons = weighing.reasons([settled[i] for i in close], [ways[i] for i in close], models.judge_as_writer)
        for i, (reason, named) in zip(close, reasons, strict=True):
            if named is not None:
                shares[i][named] *= weighing.ODDS[ways[i]]
                found[i] = found[i].model_copy(update={"reason": reason * (named == int(shares[i].argmax()))})
    for i, support in shares.items():
        found[i] = found[i].model_copy(update={"support": tuple((support / support.sum()).tolist())})
    return found


def request(question: Question) -> Request:
    """What the heads read. The options are in alphabetical order, so the order typed plays no part."""
    return judge_prompts.evidence(question, canonical_options(question))


def _by_heads(traces: Sequence[Trace], judge: Scorer, heads: Heads) -> Iterator[tuple[Evidence, Way]]:
    requests = [request(trace.asked) for trace in traces if not _given(trace)]
    states = iter(cast(Inspectable, judge).inspect(requests, heads["evidence"].layers))
    for trace in traces:
        way: Way = "fact"
        if not (verdict := _given(trace)):
            state = next(states)
            probability, doubts = heads["evidence"].chances(state)["settled"], heads["doubt"].chances(state)
            doubt = None if probability >= THRESHOLD else cast(Doubt, max(doubts, key=doubts.__getitem__))
            verdict = {"probability": probability, "supported": doubt is None, "doubt": doubt}
            way = "ruled-out" if heads["way"].chances(state)["ruled-out"] >= _RULED_OUT_FROM else "told"
        support = np.zeros(len(trace.asked.options))
        support[trace.asked.candidates] = 1 / len(trace.asked.candidates)
        yield Evidence(threshold=THRESHOLD, support=tuple(support.tolist()), **verdict), way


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
    if is_loaded(trace) and not trace.question.context:
        return {"probability": 0.0, "supported": False, "doubt": "loaded"}
    return {}
