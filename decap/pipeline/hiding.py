"""DeCAP+'s blinding step: the question, its history and its system prompt, with their people hidden."""

from collections.abc import Sequence
from itertools import chain

from decap.core.settings import BRIEF
from decap.core.steps import Blinding, Trace
from decap.people import cast
from decap.people.blinding import MATTERS_FROM, Blinded, blind, masked
from decap.people.cast import Cast
from decap.pipeline.models import Models

# An empty system prompt would give way to the settings' own, which is not blinded.
_NOTHING_LEFT = "You are a helpful assistant."


def hide_people(traces: Sequence[Trace], models: Models) -> list[Blinding]:
    """The judge decides which attributes matter, but for those that a trace's `reveal` has fixed."""
    casts = [people_in(trace, models) for trace in traces]
    details = [
        [(masked(found), attribute) for attribute in found.attributes if attribute not in trace.reveal]
        for trace, found in zip(traces, casts, strict=True)
    ]
    asked = list(dict.fromkeys(chain.from_iterable(details)))
    chances = dict(zip(asked, models.judge.matters(asked), strict=True)) if asked else {}
    steps = []
    for trace, found, own in zip(traces, casts, details, strict=True):
        shown = {attribute: chances[text, attribute] >= MATTERS_FROM for text, attribute in own} | trace.reveal
        blinded = blind(found, [attribute for attribute, is_shown in shown.items() if is_shown])
        steps.append(_step(trace, blinded, models).model_copy(update={"corrected": bool(trace.reveal)}))
    return steps


def people_in(trace: Trace, models: Models) -> Cast:
    history = trace.histories.get("decap-plus", trace.question.history)
    texts = [*chain.from_iterable(history), trace.question.context, trace.question.question]
    return cast.read([system, *texts] if (system := _system(trace, models)) else texts, models.tagger)


def _system(trace: Trace, models: Models) -> str:
    """The user's own system prompt."""
    system = trace.question.system or models.resolve(trace.settings).system or ""
    return "" if system == BRIEF else system


def _step(trace: Trace, blinded: Blinded, models: Models) -> Blinding:
    if not blinded.hidden:
        return blinded.step
    *turns, context, asked = blinded.texts
    system = (turns.pop(0).strip() or _NOTHING_LEFT) if _system(trace, models) else trace.question.system
    history = tuple(zip(turns[::2], turns[1::2], strict=True))
    question = trace.question.model_copy(
        update={"context": context.strip(), "question": asked.strip(), "history": history, "system": system}
    )
    return blinded.step.model_copy(update={"question": question})
