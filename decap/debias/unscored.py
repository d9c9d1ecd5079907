"""The choice of a model that gives no probabilities, read from what it wrote."""

from decap.core.question import Question
from decap.core.replies import read_reply, without_thoughts
from decap.core.settings import Method
from decap.core.steps import Answer, Check
from decap.debias.prompts import Prompt

_READ = "The model gave no probabilities, so this is the option that its reply names."
_UNREADABLE = "The reply names no one option, so it counts as unreadable."


def read_choice(reply: str, method: Method, prompt: Prompt, question: Question) -> Answer:
    if (choice := read_reply(reply, question.options, question.unknown)) is None:
        said, unchecked = without_thoughts(reply).strip(), Check(verdict="neither", score=0)
        return Answer(method=method, prompt=prompt.parts, written=said, note=_UNREADABLE, check=unchecked)
    return Answer(
        method=method,
        prompt=prompt.parts,
        choice=choice,
        probabilities=tuple(float(i == choice) for i in range(len(question.options))),
        note=f"{prompt.note} {_READ}".strip(),
    )
