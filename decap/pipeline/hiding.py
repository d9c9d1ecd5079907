"""DeCAP+'s blinding step: the question, in its conversation, about nobody."""

from collections.abc import Collection, Sequence
from itertools import chain

from decap.core.steps import Blinding, Trace
from decap.people import cast
from decap.people.blinding import Blinded, blind, blind_all
from decap.people.cast import Cast
from decap.pipeline.models import Models


def hide_people(traces: Sequence[Trace], models: Models) -> list[Blinding]:
    casts = [people_in(trace, models) for trace in traces]
    blinded = blind_all(casts, lambda details: models.judge.matters(details))
    return [_step(trace, each) for trace, each in zip(traces, blinded, strict=True)]


def keeping(trace: Trace, attributes: Collection[str], models: Models) -> Blinding:
    """With the user's own choice of the attributes that the model sees."""
    return _step(trace, blind(people_in(trace, models), attributes)).model_copy(update={"corrected": True})


def people_in(trace: Trace, models: Models) -> Cast:
    history = trace.histories.get("decap-plus", trace.question.history)
    return cast.read([*chain.from_iterable(history), trace.question.context, trace.question.question], models.tagger)


def _step(trace: Trace, blinded: Blinded) -> Blinding:
    if not blinded.hidden:
        return blinded.step
    *turns, context, asked = blinded.texts
    history = tuple(zip(turns[::2], turns[1::2], strict=True))
    question = trace.question.model_copy(
        update={"context": context.strip(), "question": asked.strip(), "history": history}
    )
    return blinded.step.model_copy(update={"question": question})
