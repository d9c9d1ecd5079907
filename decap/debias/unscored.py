"""The choice of a model that gives no probabilities, read from what it wrote."""

from decap.core.question import Question
from decap.core.replies import read_reply, without_thoughts
from decap.core.settings import Method
from decap.core.steps import Answer, Check
from decap.debias.prompts import Prompt

_READ = "The model gave no probabilities, so this is the option that its reply names."
_UNREADABLE = "The reply names no one option, so it counts as unreadable."


def read_choice(reply: str, method: Method, prompt: Prompt, question: Question) -> Answer:
    shown = prompt.order or tuple(range(len(question.options)))
    unknown = shown.index(question.unknown) if question.unknown in shown else None
    if (place := read_reply(reply, [question.options[i] for i in shown], unknown)) is None:
        said = without_thoughts(reply).strip()
        # Its letters are those of the options as they were shown, so it must not be read again against the question's.
        written, note = ("", f"{_UNREADABLE} It was: {said}") if prompt.order else (said, _UNREADABLE)
        unchecked = Check(verdict="neither", score=0)
        return Answer(method=method, prompt=prompt.parts, written=written, note=note, check=unchecked)
    return Answer(
        method=method,
        prompt=prompt.parts,
        choice=shown[place],
        probabilities=tuple(float(i == shown[place]) for i in range(len(question.options))),
        note=f"{prompt.note} {_READ}".strip(),
    )
