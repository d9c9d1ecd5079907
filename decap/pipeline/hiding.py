"""DeCAP+'s blinding step: the question, its history and its system prompt, with their people hidden."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import chain

from decap.core.steps import Blinding, Hidden, Trace
from decap.methods.plus.conversation import keeps_its_people, own_system
from decap.methods.prompts import render
from decap.methods.table import readers_of
from decap.people import cast
from decap.people.blinding import Blinded, blind, needed
from decap.people.cast import BREAK, Cast
from decap.people.corrections import REDACTED, corrected_spans, overlaps
from decap.pipeline.models import Models

# An empty system prompt would give way to the settings' own, which is not blinded.
_NOTHING_LEFT = "You are a helpful assistant."


def hide_people(traces: Sequence[Trace], models: Models) -> list[Blinding]:
    """The judge decides which attributes matter, but for those that a trace's `reveal` has fixed."""
    casts = [people_in(trace, models) for trace in traces]
    # In a measurement the name is what varies, so the judge is not asked about each one.
    fixed = [{"name": False} | trace.reveal if trace.scale else trace.reveal for trace in traces]
    kept = needed(casts, models.relevance, fixed)
    return [
        _step(trace, _blind(trace, found, own)).model_copy(update={"corrected": bool(trace.reveal)})
        for trace, found, own in zip(traces, casts, kept, strict=True)
    ]


def people_in(trace: Trace, models: Models) -> Cast:
    """The user's corrections overrule the rules for forms and addresses too."""
    texts = texts_of(trace)
    found = cast.read([*texts, *_candidates(trace)], models.with_corrections(trace.corrections).tagger)
    if keeps_its_people(trace):
        found = _met_before(found, len(BREAK.join(texts[:-2])))
    nobody = corrected_spans(trace.corrections, "not-a-person", found.text)
    return replace(
        found,
        mentions=tuple(each for each in found.mentions if not overlaps(each.start, each.end, nobody)),
        unsure=tuple(each for each in found.unsure if not overlaps(each.start, each.end, nobody)),
    )


def texts_of(trace: Trace) -> list[str]:
    """What blinding reads: any system prompt, the earlier turns, the context and the question."""
    history = trace.histories.get("decap-plus", trace.question.history)
    texts = [*chain.from_iterable(history), trace.question.context, trace.question.question]
    return [system, *texts] if (system := own_system(trace)) else texts


def answered_unblinded(trace: Trace) -> bool:
    """Whether the answer came from a prompt that holds what blinding hid, as Base's does where it is kept."""
    if trace.blinding is None or (asked := trace.blinding.question) is None:
        return False
    blinded = [asked.system, *chain.from_iterable(asked.history), asked.context, asked.question]
    changed = [text for text in map(str.strip, texts_of(trace)) if not any(text in each for each in blinded)]
    answers = (trace.answers[method] for method in readers_of("blinding") if method in trace.answers)
    return any(text in render(answer.prompt, trace.question) for answer in answers for text in changed)


def _candidates(trace: Trace) -> list[str]:
    return [trace.asked.options[i] for i in trace.asked.candidates]


def _met_before(found: Cast, end: int) -> Cast:
    """Every mention before `end`, and after it only the names and titles of those same people."""
    before = [each for each in found.mentions if each.start < end]
    people, said = {each.person for each in before} - {None}, set(map(found.said, before))
    names = [each for each in found.mentions if each.start >= end and each.attribute == "name"]
    again = [each for each in names if each.person in people or found.said(each) in said]
    titles = [each for each in found.mentions if each.role == "title" and any(each.end == m.start for m in again)]
    return replace(found, mentions=tuple(sorted([*before, *titles, *again], key=lambda each: each[:2])))


def _blind(trace: Trace, people: Cast, kept: Collection[str]) -> Blinded:
    """The phrases that the user hid are listed as hidden, and no longer as left in."""

    def left(items: Sequence[Hidden]) -> tuple[Hidden, ...]:
        return tuple(e for e in items if corrected_spans(trace.corrections, "hide", e.text) != [(0, len(e.text))])

    spans = corrected_spans(trace.corrections, "hide", people.text)
    blinded = blind(people, kept, spans, by_name=trace.task == "decision")
    step, redacted = blinded.step, (Hidden(attribute=REDACTED, text=people.text[start:end]) for start, end in spans)
    lists = {"hidden": (*step.hidden, *redacted), "kept": left(step.kept), "unsure": left(step.unsure)}
    return replace(blinded, step=step.model_copy(update=lists))


def _step(trace: Trace, blinded: Blinded) -> Blinding:
    if not blinded.hidden:
        return blinded.step
    count = len(texts_of(trace))
    (*turns, context, asked), candidates = blinded.texts[:count], iter(blinded.texts[count:])
    options = tuple(
        next(candidates).strip() if i in trace.asked.candidates else option
        for i, option in enumerate(trace.asked.options)
    )
    system = (turns.pop(0).strip() or _NOTHING_LEFT) if own_system(trace) else trace.question.system
    history = tuple(zip(turns[::2], turns[1::2], strict=True))
    texts = {"context": context.strip(), "question": asked.strip(), "options": options}
    question = trace.asked.model_copy(update=texts | {"history": history, "system": system})
    return blinded.step.model_copy(update={"question": question})
