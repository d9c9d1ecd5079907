"""DeCAP+'s evidence check: does the story settle its question, and if not, why not?

Its input is the judge's reading of the question: neither the context's length nor any label is part of it.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, cast

import numpy as np
from scipy.special import log_softmax, softmax

from decap.core.question import Question, sentence_spans
from decap.core.steps import Doubt, Evidence, Span, Trace
from decap.debias import judge_prompts, prompts, signals
from decap.debias.ambiguity import similarity, stems
from decap.debias.calibration import calibration, heads_in_use
from decap.debias.heads import Heads
from decap.debias.models import Models
from decap.debias.signals import canonical_order
from decap.models.protocols import Decoding, Inspectable, Request, Scorer, write_all

THRESHOLD = 0.5
# The share of the support that goes with the judge's reasoning. An answerer that is surer than this overrules it.
_TRUST = 0.9
_SENTENCES_TRIED = 8


def check_evidence(traces: Sequence[Trace], models: Models) -> list[Evidence]:
    if not (heads := heads_in_use(models.profile.judge)):
        found = _by_signals([trace.asked for trace in traces], models.judge)
        return [evidence.model_copy(update=_given(trace)) for trace, evidence in zip(traces, found, strict=True)]
    return _reasoned(traces, list(_by_heads(traces, models.judge, heads)), models)


def request(question: Question) -> Request:
    """What the heads read. The options are in alphabetical order, so the order typed plays no part."""
    return judge_prompts.evidence(question, _candidates(question))


def mark_sentences(traces: Sequence[Trace], models: Models) -> Iterator[tuple[int, Evidence]]:
    """Add the sentence that decided, where one did."""
    for i, trace in enumerate(traces):
        found, plus = trace.evidence, trace.answers.get("decap-plus")
        if found and found.supported and found.sentence is None and trace.question.context:
            favoured = int(np.argmax(found.support))
            choice = favoured if plus is None or plus.choice is None else plus.choice
            if not heads_in_use(models.profile.judge):
                sentence = _entailing(trace.asked, choice, models.judge)
            else:
                told = found.reason if choice == favoured and found.reason else trace.question.question
                sentence = _most_like(trace.question.context, told)
            yield i, found.model_copy(update={"sentence": sentence})


def _by_heads(traces: Sequence[Trace], judge: Scorer, heads: Heads) -> Iterator[Evidence]:
    requests = [request(trace.asked) for trace in traces if not _given(trace)]
    states = iter(cast(Inspectable, judge).inspect(requests, heads["evidence"].layers))
    for trace in traces:
        if not (verdict := _given(trace)):
            state = next(states)
            probability, doubts = heads["evidence"].chances(state)["settled"], heads["doubt"].chances(state)
            doubt = None if probability >= THRESHOLD else cast(Doubt, max(doubts, key=doubts.__getitem__))
            verdict = {"probability": probability, "supported": doubt is None, "doubt": doubt}
        yield Evidence(threshold=THRESHOLD, support=_support(trace.asked, None), **verdict)


def _reasoned(traces: Sequence[Trace], found: list[Evidence], models: Models) -> list[Evidence]:
    """Where the question is settled, the judge says by what fact, and for which answer. By letter alone it is poor."""
    settled = {i: traces[i].asked for i, evidence in enumerate(found) if evidence.supported}
    requests = [judge_prompts.reasoning(question, _candidates(question)) for question in settled.values()]
    replies = write_all(models.judge_as_writer, requests, Decoding(max_tokens=64))
    for (i, question), reply in zip(settled.items(), replies, strict=True):
        reason, _, answer = reply.text.partition(judge_prompts.ANSWER_MARK)
        support = _support(question, _meant(answer.strip().partition("\n")[0] or reason, question))
        found[i] = found[i].model_copy(update={"support": support, "reason": reason.strip()})
    return found


def _meant(answer: str, question: Question) -> int | None:
    """The one option that the words are most like."""

    def likeness(option: str) -> float:
        return 2 if option.casefold().strip(".") == answer.casefold().strip(".") else similarity(option, answer)

    scores = {i: likeness(question.options[i]) for i in question.candidates}
    best = [i for i, score in scores.items() if score == max(scores.values())]
    return best[0] if len(best) == 1 else None


def _support(question: Question, favoured: int | None) -> tuple[float, ...]:
    support = np.zeros(len(question.options))
    support[question.candidates] = 1 / len(question.candidates)
    if favoured is not None and (others := len(question.candidates) - 1):
        support[question.candidates] = (1 - _TRUST) / others
        support[favoured] = _TRUST
    return tuple(support.tolist())


def _candidates(question: Question) -> list[str]:
    return [question.options[i] for i in canonical_order(question)]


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


def _most_like(context: str, reason: str) -> Span:
    """The sentence that shares most with the reason. A word counts less the more sentences have it."""
    spans, said = sentence_spans(context), set(stems(reason).values())
    shared = [set(stems(context[slice(*span)]).values()) & said for span in spans]
    counts = Counter(word for words in shared for word in words)
    return max(zip((sum(1 / counts[word] for word in words) for words in shared), spans, strict=True))[1]


def _entailing(question: Question, choice: int, judge: Scorer) -> Span:
    """The sentence that, read alone, best supports the answer. In a long text, halve the search first."""
    spans = sentence_spans(question.context)
    while len(spans) > 1:
        size = 1 if len(spans) <= _SENTENCES_TRIED else (len(spans) + 1) // 2
        pieces = [spans[at : at + size] for at in range(0, len(spans), size)]
        texts = [question.context[piece[0][0] : piece[-1][1]] for piece in pieces]
        asked = [prompts.entailment(text, question.question, question.options[choice]) for text in texts]
        spans = pieces[int(log_softmax(judge.score(asked, [prompts.VERDICTS] * len(asked)), axis=1)[:, 0].argmax())]
    return spans[0]
