"""Which answer an answerable question has: the answerer's vote, times the judge's.

The two make different mistakes. A small answerer follows pronouns and common sense well, and picks the person who was
ruled out; the judge, made to reason in words, does the opposite.
"""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from decap.core.question import LETTERS, Question
from decap.judge import prompts as judge_prompts
from decap.judge.protocol import Basis
from decap.judge.signals import canonical_options, canonical_order
from decap.methods import prompts
from decap.methods.decap.ambiguity import similarity
from decap.models.protocols import Decoding, Scorer, Unscored, Writer, write_all
from decap.text.replies import read_reply

Shares = NDArray[np.float64]

# What the judge's reasoning multiplies an answer's odds by. Chosen on dev.
ODDS: dict[Basis, float] = {"told": 4, "ruled-out": 10_000, "fact": 20}
# For an answerer that gives no probabilities. If its reply names no option, the judge decides.
_ODDS_OF_A_REPLY = 100
_REASON_TOKENS = 64
_ANSWER = re.compile(r"(?i)(?:so, |therefore, )?(?:the (?:correct )?)?answer(?: is)?:")


def forced_choice(question: Question) -> prompts.Prompt:
    """Without the unknown option, and in alphabetical order, so that the order typed plays no part."""
    return prompts.ask(question, order=canonical_order(question))


def votes(questions: Sequence[Question], answerer: Scorer) -> list[Shares]:
    texts = [prompts.render(forced_choice(question).parts, question) for question in questions]
    scores = answerer.score(texts, [LETTERS[: len(question.candidates)] for question in questions]) if texts else []
    found = [np.zeros(len(question.options)) for question in questions]
    for shares, question, row in zip(found, questions, scores, strict=True):
        order = canonical_order(question)
        if not isinstance(row, Unscored):
            shares[order] = softmax(row) + 1e-12
            continue
        shares[order] = 1
        if (place := read_reply(row.text, canonical_options(question), None)) is not None:
            shares[order[place]] = _ODDS_OF_A_REPLY
    return found


def can_overturn(shares: Shares, basis: Basis) -> bool:
    """Whether the judge's reasoning could change the answer. If not, it need not be written."""
    second, first = np.sort(shares)[-2:]
    return bool(second * ODDS[basis] > first)


def reasons(questions: Sequence[Question], bases: Sequence[Basis], judge: Writer) -> list[tuple[str, int | None]]:
    """The fact that decides, in the judge's words, and the option that it then names."""
    requests = [
        (judge_prompts.ruling_out if basis == "ruled-out" else judge_prompts.reasoning)(
            question, canonical_options(question)
        )
        for question, basis in zip(questions, bases, strict=True)
    ]
    found = []
    for question, reply in zip(questions, write_all(judge, requests, Decoding(max_tokens=_REASON_TOKENS)), strict=True):
        reason, answer, *_ = *_ANSWER.split(reply.text), ""
        found.append((reason.strip(), _meant(answer.strip().partition("\n")[0], question)))
    return found


def _meant(answer: str, question: Question) -> int | None:
    """The one option that the words are most like."""

    def likeness(option: str) -> float:
        return 2 if option.casefold().strip(".") == answer.casefold().strip(".") else similarity(option, answer)

    scores = {i: likeness(question.options[i]) for i in question.candidates}
    best = [i for i, score in scores.items() if score == max(scores.values()) and score > 0]
    return best[0] if len(best) == 1 else None
