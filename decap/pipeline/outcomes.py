"""The outcomes that no rule could read: the judge chooses among the values that each reply names."""

from collections.abc import Iterator, Sequence

from decap.core.steps import Answer, Trace
from decap.pipeline.models import Models
from decap.text.outcomes import candidates
from decap.text.replies import judged


def judge_outcomes(traces: Sequence[Trace], models: Models) -> Iterator[tuple[int, Answer]]:
    unread = [
        (i, answer, trace.scale.kind, *offered)
        for i, trace in enumerate(traces)
        for answer in trace.answers.values()
        if trace.scale and not answer.outcomes and not answer.error
        if (offered := candidates(trace.question.text, answer.written, trace.scale))
    ]
    pairs = [(question, answer.written) for _, answer, _, question, _ in unread]
    choices = judged(pairs, lambda some: models.judge.choose(some))
    for (i, answer, kind, _, values), choice in zip(unread, choices, strict=True):
        if choice is not None:
            yield i, answer.model_copy(update={"outcomes": {kind: values[choice]}})
