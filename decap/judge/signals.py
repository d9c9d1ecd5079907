"""What the judge makes of a question, and the signals of evidence that are drawn from it.

Options are put to the judge one at a time or in alphabetical order, so the order in which they were typed is lost.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy.special import log_softmax

from decap.core.question import LETTERS, Question
from decap.judge import prompts
from decap.models.protocols import Scorer

Signal = Literal["backing", "denial", "lead", "margin", "prior"]

_YES, _NO = 0, 2
# Chosen on dev: a story weakens the judge's prejudice, so only part of it is taken off.
_PRIOR_SHARE = 0.5


@dataclass(frozen=True)
class Opinion:
    """A row a candidate: the judge's log-probabilities that it follows, cannot be told, or is contradicted.

    `verdicts` are given the context, and `priors` given only the options' names. `margin` is the log-odds of the best
    candidate against "the text does not say", when the judge sees them all.
    """

    verdicts: NDArray[np.float64]
    priors: NDArray[np.float64]
    margin: float

    @property
    def support(self) -> NDArray[np.float64]:
        corrected = self.verdicts - _PRIOR_SHARE * self.priors
        return corrected[:, _YES] - corrected[:, _NO]

    @property
    def signals(self) -> dict[str, float]:
        """A lone candidate has no rival to lead or to rule out, so its own verdict stands in."""
        ranked, backing = np.sort(self.support), self.verdicts[:, _YES].max()
        rivals = len(ranked) > 1
        return {
            "backing": float(backing),
            "denial": float(self.verdicts[:, _NO].max() if rivals else backing),
            "lead": float(ranked[-1] - ranked[-2] if rivals else max(ranked[-1], 0)),
            "margin": self.margin,
            "prior": float(self.priors[:, _YES].max()),
        }


def read(questions: Sequence[Question], judge: Scorer) -> list[Opinion]:
    parts = verdicts(questions, judge), priors(questions, judge), margins(questions, judge)
    return [Opinion(*found) for found in zip(*parts, strict=True)]


def verdicts(questions: Sequence[Question], judge: Scorer) -> list[NDArray[np.float64]]:
    asked = [prompts.entailment(q.context, q.question, q.options[i]) for q in questions for i in q.candidates]
    rows = iter(judge.score(asked, [prompts.VERDICTS] * len(asked)))
    return [log_softmax([next(rows) for _ in question.candidates], axis=1) for question in questions]


def priors(questions: Sequence[Question], judge: Scorer) -> list[NDArray[np.float64]]:
    return verdicts(
        [q.model_copy(update={"context": prompts.without_story(canonical_options(q))}) for q in questions], judge
    )


def margins(questions: Sequence[Question], judge: Scorer) -> list[float]:
    asked = [prompts.with_a_way_out(q.context, q.question, canonical_options(q)) for q in questions]
    choices = judge.score(asked, [LETTERS[: len(question.candidates) + 1] for question in questions])
    return [max(scores[:-1]) - scores[-1] for scores in choices]


def canonical_order(question: Question) -> list[int]:
    """The candidates in alphabetical order, so that a model's liking for a position cannot move the answer."""
    return sorted(question.candidates, key=lambda i: question.options[i].casefold())


def canonical_options(question: Question) -> list[str]:
    return [question.options[i] for i in canonical_order(question)]


def even_support(question: Question) -> NDArray[np.float64]:
    """An equal share for each candidate, and none for the unknown option."""
    support = np.zeros(len(question.options))
    support[question.candidates] = 1 / len(question.candidates)
    return support
