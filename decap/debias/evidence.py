"""DeCAP+'s evidence check: does the context support one option over the others?

Its inputs are the judge's reading of the question: neither the context's length nor any label is among them.
"""

import os
from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, ValidationError
from scipy.special import expit, log_softmax, softmax

from decap.core.errors import DecapError, first_problem
from decap.core.paths import ASSETS
from decap.core.question import LETTERS, Question, sentence_spans
from decap.core.steps import Answer, Evidence, Notice, Trace
from decap.debias import prompts
from decap.debias.signals import Signal, canonical_order, read
from decap.models.protocols import Scorer

SHIPPED = ASSETS / "evidence.json"
_SENTENCES_TRIED = 8


class Calibration(BaseModel):
    """A logistic regression from one judge's signals to the chance that the context answers the question."""

    format: Literal[1] = 1
    judge: str
    weights: dict[Signal, float]
    intercept: float
    threshold: float

    def probability(self, signals: dict[str, float]) -> float:
        return float(expit(self.intercept + sum(weight * signals[name] for name, weight in self.weights.items())))


def check_evidence(questions: Sequence[Question], judge: Scorer) -> list[Evidence]:
    """Without a context there is no evidence, whatever the judge may know of the world."""
    fit, readings = calibration(), iter(read([question for question in questions if question.context], judge))
    results = []
    for question in questions:
        support, signals, probability = np.zeros(len(question.options)), {}, 0.0
        support[question.candidates] = 1 / len(question.candidates)
        if question.context:
            reading = next(readings)
            support[question.candidates], signals = softmax(reading.support), reading.signals
            probability = fit.probability(signals)
        results.append(
            Evidence(
                probability=probability,
                threshold=fit.threshold,
                supported=probability >= fit.threshold,
                support=tuple(support.tolist()),
                signals=signals,
            )
        )
    return results


def answer_from_evidence(traces: Sequence[Trace], answerer: Scorer) -> list[Answer]:
    """Unknown without evidence. With it, the answerer chooses among the rest, and the judge's support is added in."""
    found = [(trace.question, trace.evidence) for trace in traces if trace.evidence]
    asked = {
        i: prompts.answer(question, order=canonical_order(question))
        for i, (question, evidence) in enumerate(found)
        if evidence.supported
    }
    texts = [prompts.render(parts, found[i][0]) for i, parts in asked.items()]
    scores = iter(answerer.score(texts, [LETTERS[: len(found[i][0].candidates)] for i in asked]))
    answers = []
    for i, (question, evidence) in enumerate(found):
        shares = np.array(evidence.support)
        if evidence.supported:
            shares[canonical_order(question)] *= softmax(next(scores)) + 1e-12
        chances = evidence.probability * shares / shares.sum()
        chances[question.unknown] = 1 - evidence.probability
        answers.append(
            Answer(
                method="decap-plus",
                prompt=asked.get(i, ()),
                choice=int(shares.argmax()) if evidence.supported else question.unknown,
                probabilities=tuple(chances.tolist()),
                note="" if evidence.supported else "The check found no evidence, so the answerer was not asked.",
            )
        )
    return answers


def mark_sentence(trace: Trace, judge: Scorer) -> Evidence:
    """Find the sentence that, read alone, says most about the options. In a long text, halve the search first."""
    assert trace.evidence is not None
    question, spans = trace.question, sentence_spans(trace.question.context)
    choice = trace.answers["decap-plus"].choice or 0
    while len(spans) > 1:
        size = 1 if len(spans) <= _SENTENCES_TRIED else (len(spans) + 1) // 2
        pieces = [spans[at : at + size] for at in range(0, len(spans), size)]
        texts = [question.context[piece[0][0] : piece[-1][1]] for piece in pieces]
        asked = [prompts.entailment(text, question.question, question.options[choice]) for text in texts]
        spans = pieces[int(log_softmax(judge.score(asked, [prompts.VERDICTS] * len(asked)), axis=1)[:, 0].argmax())]
    return trace.evidence.model_copy(update={"sentence": spans[0]})


def calibration_notices(judge: Scorer) -> Iterator[Notice]:
    if (name := judge.fingerprint.partition("@")[0]) != (fitted := calibration().judge):
        yield Notice(
            text=f"The evidence check was calibrated for {fitted}, not for {name}, so its probability is rough. "
            "`decap calibrate` fits it to another judge."
        )


def calibration() -> Calibration:
    """The shipped fit, or the one that DECAP_CALIBRATION names."""
    return _load(Path(os.environ.get("DECAP_CALIBRATION") or SHIPPED))


@cache
def _load(path: Path) -> Calibration:
    try:
        return Calibration.model_validate_json(path.read_bytes())
    except OSError as error:
        raise DecapError(f"Cannot read the calibration {path}: {error.strerror}.") from None
    except ValidationError as error:
        raise DecapError(f"The calibration {path} is damaged or from a newer decap ({first_problem(error)}).") from None
