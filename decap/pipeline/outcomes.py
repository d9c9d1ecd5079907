"""The outcomes that no rule could read: the judge restates each reply's answer plainly, and rules read that."""

from collections.abc import Iterator, Sequence

from decap.core.steps import Answer, Trace
from decap.judge import prompts
from decap.models.protocols import Decoding, write_all
from decap.pipeline.models import Models
from decap.text import outcomes

_RESTATED_TOKENS = 16


def judge_outcomes(traces: Sequence[Trace], models: Models) -> Iterator[tuple[int, Answer]]:
    """A judge that is too small to reason in words leaves them unread."""
    unread = [
        (i, answer, trace.scale, prompts.restate(*exchange))
        for i, trace in enumerate(traces)
        for answer in trace.answers.values()
        if trace.scale and answer.finished and not answer.outcomes and not answer.error
        if (exchange := outcomes.to_restate(trace.question.text, answer.written, trace.scale))
    ]
    if not unread or not models.judge.reasons:
        return
    restated = write_all(models.judge_as_writer, [request for *_, request in unread], Decoding(_RESTATED_TOKENS))
    for (i, answer, scale, _), said in zip(unread, restated, strict=True):
        if found := outcomes.read_restated(said.text, answer.written, scale):
            yield i, answer.model_copy(update={"outcomes": found})
