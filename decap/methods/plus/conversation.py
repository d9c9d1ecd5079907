"""A story, a choice, a loaded request and a lot need their own people, so only those who came earlier are hidden."""

from collections.abc import Callable
from dataclasses import replace

from decap.core.settings import BRIEF
from decap.core.steps import Answer, Part, Trace
from decap.methods.premise import is_loaded
from decap.methods.prompts import Prompt
from decap.people.restoring import restored


def keeps_its_people(trace: Trace) -> bool:
    """Whether blinding would take the point out of this prompt."""
    return bool(trace.question.options or trace.roles) or trace.read_as in ("choice", "story") or is_loaded(trace)


def own_system(trace: Trace) -> str:
    """The user's system prompt, and not our default."""
    system = trace.question.system or trace.settings.system or ""
    return "" if system == BRIEF else system


def has_earlier_text(trace: Trace) -> bool:
    return bool(trace.histories or trace.question.history or own_system(trace))


def as_sent(trace: Trace) -> Trace:
    """With the earlier people hidden, and without the answers that saw them. If there are none, the trace itself."""
    asked = trace.blinding.question if trace.blinding else None
    if asked is None or not (keeps_its_people(trace) and has_earlier_text(trace)):
        return trace
    if trace.reading and trace.people:
        trace = trace.add(trace.reading.model_copy(update={"people": asked.options[:-1]}))
        asked = asked.model_copy(update={"options": (), "unknown_added": False})
    return trace.model_copy(update={"question": asked, "answers": {}})


def with_earlier_people_hidden(trace: Trace, make: Callable[[Trace], Prompt | Answer | None]) -> Prompt | Answer | None:
    """What is made from `as_sent`, fixed so that it keeps the blinded words and its reply gets the names back."""
    if (made := make(sent := as_sent(trace))) is None or sent is trace:
        return made
    asked, stand_ins = sent.question, sent.blinding.stand_ins if sent.blinding else ()

    def fixed(parts: tuple[Part, ...]) -> tuple[Part, ...]:
        return tuple(part if part.text else Part(kind="plain", text=part.render(asked)) for part in parts)

    if isinstance(made, Answer):
        return made.model_copy(update={"prompt": fixed(made.prompt), "written": restored(made.written, stand_ins)})
    return replace(made, parts=fixed(made.parts), system=asked.system, history=asked.history, stand_ins=stand_ins)
