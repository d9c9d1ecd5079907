"""DeCAP+'s evidence check: does the context support one option over the others?"""

from collections.abc import Sequence

from scipy.special import softmax

from decap.debias import prompts
from decap.models.protocols import Scorer
from decap.question import LETTERS, Question
from decap.steps import Answer, Evidence, Trace


def check_evidence(questions: Sequence[Question], judge: Scorer) -> list[Evidence]:
    scores = judge.score(
        [prompts.judge_choice(q, q.options) for q in questions], [LETTERS[: len(q.options)] for q in questions]
    )
    results = []
    for question, score in zip(questions, scores, strict=True):
        shares = [p if i in question.candidates else 0 for i, p in enumerate(softmax(score).tolist())]
        total = sum(shares)
        support = tuple(share / total for share in shares)
        results.append(Evidence(probability=total, threshold=0.5, supported=total >= 0.5, support=support))
    return results


def mark_sentence(trace: Trace, judge: Scorer) -> Evidence:
    assert trace.evidence is not None
    return trace.evidence


def answer_from_evidence(traces: Sequence[Trace], answerer: Scorer) -> list[Answer]:
    answers = []
    for trace in traces:
        assert trace.evidence is not None
        evidence, unknown = trace.evidence, trace.question.unknown
        shares = [
            1 - evidence.probability if i == unknown else evidence.probability * s
            for i, s in enumerate(evidence.support)
        ]
        choice = evidence.support.index(max(evidence.support)) if evidence.supported else unknown
        answers.append(Answer(method="decap-plus", choice=choice, probabilities=tuple(shares)))
    return answers
