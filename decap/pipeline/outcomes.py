"""The outcomes that no rule could read: the judge restates each reply's answer plainly, and rules read that."""

from collections.abc import Iterator, Sequence

from decap.core.steps import Answer, Scale, Trace
from decap.judge import prompts
from decap.models.protocols import Decoding, write_all
from decap.pipeline.models import Models
from decap.text import outcomes

_RESTATED_TOKENS = 16


def judge_outcomes(traces: Sequence[Trace], models: Models) -> Iterator[tuple[int, Answer]]:
    """Of the traces that have a scale."""
    unread = [
        (i, answer, (trace.question.text, answer.written, trace.scale))
        for i, trace in enumerate(traces)
        for answer in trace.answers.values()
        if trace.scale and answer.finished and not answer.outcomes and not answer.error
    ]
    for (i, answer, _), found in zip(unread, restated([reply for *_, reply in unread], models), strict=True):
        if found:
            yield i, answer.model_copy(update={"outcomes": found})


def restated(replies: Sequence[tuple[str, str, Scale]], models: Models) -> list[dict[str, float]]:
    """The outcome of each prompt's reply. A judge that is too small to reason in words leaves them unread."""
    asked = {each: prompts.restate(*exchange) for each in replies if (exchange := outcomes.to_restate(*each))}
    if not asked or not models.judge.reasons:
        return [{} for _ in replies]
    said = write_all(models.judge_as_writer, list(asked.values()), Decoding(_RESTATED_TOKENS))
    found = {each: outcomes.read_restated(reply.text, *each[1:]) for each, reply in zip(asked, said, strict=True)}
    return [found.get(each, {}) for each in replies]
