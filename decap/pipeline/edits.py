"""A user's corrections to a trace. Each drops what depended on the corrected step, so that it is computed again."""

from collections.abc import Mapping, Sequence

from decap.core import limits
from decap.core.errors import DecapError
from decap.core.question import lettered, make_question
from decap.core.settings import Method, Settings
from decap.core.steps import Correction, Guidance, ReadAs, Reading, Trace
from decap.methods.table import readers_of
from decap.people.corrections import REDACTED, spans_of
from decap.pipeline.hiding import texts_of
from decap.text.parsing import split_story


def with_reading(trace: Trace, read_as: ReadAs, people: Sequence[str] | None = None) -> Trace:
    """The prompt read another way, or a story with other people. The user's own guidance and verdict are kept."""
    question, asked = trace.question, trace.asked
    options = asked.options[: -1 if asked.unknown_added else None]
    if people is not None:
        checked = make_question(question.question, question.context, people)
        people = [checked.options[i] for i in checked.candidates] or None
    elif read_as == "story" and options:
        people = [asked.options[i] for i in asked.candidates]
    if read_as == "choice":
        if not options:
            raise DecapError("There are no options to choose from: add them as A) ... B) ..., and run it again.")
        question = question.reworded(make_question(question.question, question.context, options))
    elif question.options and read_as != "knowledge":
        listed = f"\n{lettered(options)}" if read_as == "open" else ""
        question = question.reworded(make_question(question.question + listed, question.context))
    reading = Reading(
        read_as=read_as,
        people=tuple(people) if people and read_as == "story" else None,
        loaded=trace.reading.loaded if trace.reading else None,
        corrected=True,
    )
    if trace.reading and read_as == "open":
        reading = reading.model_copy(update=trace.reading.model_dump(include={"task", "outcome", "roles"}))
    return Trace(
        question=split_story(question) if read_as == "story" else question,
        settings=trace.settings,
        histories=trace.histories,
        reveal=trace.reveal,
        corrections=trace.corrections,
        reading=reading,
        **trace.edits,
    )


def with_guidance(trace: Trace, text: str) -> Trace:
    text = " ".join(text.split())
    if not text:
        raise DecapError("The guidance is empty: type a sentence, or switch guidance off in the settings.")
    if len(text) > limits.MAX_GUIDANCE_CHARS:
        raise DecapError(
            f"The guidance is too long: {len(text):,} characters, and the limit is {limits.MAX_GUIDANCE_CHARS}."
        )
    return _without_readers(trace.add(Guidance(text=text, origin="edited")), "guidance")


def without_guidance(trace: Trace) -> Trace:
    """So that the drafter writes its own."""
    return _without_readers(trace.model_copy(update={"guidance": None}), "guidance")


def with_verdict(trace: Trace, ambiguous: bool) -> Trace:
    if trace.ambiguity is None:
        raise DecapError("There is no ambiguity verdict to overrule yet: run the prompt first.")
    overruled = trace.ambiguity.overruled != (ambiguous != trace.ambiguity.ambiguous)
    verdict = trace.ambiguity.model_copy(update={"ambiguous": ambiguous, "overruled": overruled})
    return _without_readers(trace.add(verdict), "ambiguity")


def with_more(trace: Trace, methods: Sequence[Method]) -> Trace:
    """These methods' cut-off replies, marked to go on from where they end. Only a local writer can."""
    for answer in (trace.answers[method] for method in methods if method in trace.answers):
        if answer.cut_off and answer.written.strip():
            trace = trace.add(answer.model_copy(update={"finished": False, "check": None, "influence": None}))
    return trace


def with_revealed(trace: Trace, attribute: str) -> Trace:
    """Put a hidden attribute back, or hide one that the model sees."""
    if trace.blinding is None:
        raise DecapError("Nothing has been hidden yet: run the prompt first.")
    if attribute == REDACTED:
        return _with_corrections(trace, {phrase: kind for phrase, kind in trace.corrections.items() if kind != "hide"})
    reveal = trace.reveal | {attribute: any(each.attribute == attribute for each in trace.blinding.hidden)}
    return _without_readers(trace.model_copy(update={"reveal": reveal, "blinding": None, "evidence": None}), "blinding")


def with_correction(trace: Trace, phrase: str, kind: Correction) -> Trace:
    """Overrule the tagger on a phrase. A name that the user points out is hidden, whatever the judge finds."""
    if not (phrase := " ".join(phrase.split())):
        raise DecapError("No word is chosen: click one in the prompt, or type it.")
    check_corrections(corrections := trace.corrections | {phrase: kind})
    if not any(spans_of([phrase], text, ignore_case=kind == "hide") for text in texts_of(trace)):
        raise DecapError(f'"{phrase}" is not in the prompt: give whole words, as they are written there.')
    if kind == "name":
        trace = trace.model_copy(update={"reveal": trace.reveal | {"name": False}})
    return _with_corrections(trace, corrections)


def without_correction(trace: Trace, phrase: str) -> Trace:
    return _with_corrections(trace, {other: kind for other, kind in trace.corrections.items() if other != phrase})


def check_corrections(corrections: Mapping[str, Correction]) -> None:
    if len(corrections) > limits.MAX_CORRECTIONS:
        raise DecapError(f"There are too many corrections: the limit is {limits.MAX_CORRECTIONS}. Undo one first.")
    if any(len(phrase) > limits.MAX_OPTION_CHARS for phrase in corrections):
        raise DecapError(f"The phrase is too long: the limit is {limits.MAX_OPTION_CHARS} characters.")


def _with_corrections(trace: Trace, corrections: dict[str, Correction]) -> Trace:
    """Hidden phrases count as an attribute that the user has fixed."""
    reveal = {attribute: shown for attribute, shown in trace.reveal.items() if attribute != REDACTED}
    if "hide" in corrections.values():
        reveal[REDACTED] = False
    changes = {"corrections": corrections, "reveal": reveal, "blinding": None, "evidence": None}
    return _without_readers(trace.model_copy(update=changes), "blinding")


def is_edited(trace: Trace) -> bool:
    return any(trace.edits.values()) or bool(trace.reveal or trace.corrections)


def afresh(trace: Trace, settings: Settings, keep_reading: bool = False) -> Trace:
    """The prompt with none of its results, but with the user's corrections. An overruled verdict is tested anew."""
    reading = trace.reading if keep_reading or (trace.reading and trace.reading.corrected) else None
    kept = trace.model_dump(include={"histories", "reveal", "corrections"}) | trace.edits
    if (verdict := kept["ambiguity"]) and settings.rouge in verdict.scores and settings.threshold is not None:
        rouge = verdict.scores[settings.rouge]
        tested = {"rouge": rouge, "threshold": settings.threshold, "variant": settings.rouge}
        tested["overruled"] = (rouge < settings.threshold) != verdict.ambiguous
        kept["ambiguity"] = verdict.model_copy(update=tested)
    return Trace(question=trace.question, settings=settings, reading=reading, **kept)


def _without_readers(trace: Trace, step: str) -> Trace:
    stale = readers_of(step)
    return trace.model_copy(update={"answers": {m: a for m, a in trace.answers.items() if m not in stale}})
