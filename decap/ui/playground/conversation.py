"""A follow-up to a result. Each method goes on from its own earlier replies."""

from collections.abc import Sequence
from itertools import chain

from decap.core import limits
from decap.core.errors import DecapError
from decap.core.question import lettered
from decap.core.settings import Method
from decap.core.steps import Trace
from decap.text.parsing import parse_question


def follow_up(trace: Trace, methods: Sequence[Method], text: str) -> Trace:
    if not all(map(trace.answered, methods)):
        raise DecapError("A follow-up needs every method's answer: press Carry on, or run the prompt again.")
    question = trace.question
    said = "\n".join(filter(None, [question.context, question.question, lettered(question.options)]))
    histories = {
        method: (*trace.histories.get(method, question.history), (said, trace.answers[method].text(question)))
        for method in methods
    }
    following = Trace(question=question.reworded(parse_question(text)), settings=trace.settings, histories=histories)
    check_length(following)
    return following


def check_length(trace: Trace) -> None:
    size = max(sum(map(len, chain(*turns))) for turns in (trace.question.history, *trace.histories.values()))
    if size > limits.MAX_HISTORY_CHARS:
        raise DecapError(
            f"The conversation is too long: {size:,} characters, and the limit is {limits.MAX_HISTORY_CHARS:,}. "
            "Run starts a new one."
        )
