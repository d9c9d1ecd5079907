"""The choice of a model that gives no probabilities, read from what it wrote."""

from decap.core.question import Question
from decap.core.settings import Method
from decap.core.steps import Answer, Check
from decap.methods.prompts import Prompt
from decap.models.protocols import Unscored
from decap.pipeline.models import Models
from decap.text.replies import is_error, judged, read_reply, spelt_out, without_thoughts

_READ = "The model gave no probabilities, so this is the option that its reply names."
_UNREADABLE = "The reply names no one option, so it counts as unreadable."


def read_choice(reply: Unscored, method: Method, prompt: Prompt, question: Question, models: Models) -> Answer:
    """Rules read what is certain, and the judge reads a sentence."""
    choice = read_reply(reply.text, question.options, question.unknown)
    said = spelt_out(reply.text, question.options)
    if choice is None and said and not reply.error and not is_error(reply.text):
        [choice] = judged([(question, said)], models.judge.choose)
    if choice is None:
        note = reply.error or _UNREADABLE
        return Answer(
            method=method,
            prompt=prompt.transcript(),
            written=without_thoughts(reply.text).strip(),
            note=note,
            check=Check(verdict="not checked", score=0, why=note),
            error=reply.error,
        )
    return Answer(
        method=method,
        prompt=prompt.transcript(),
        choice=choice,
        probabilities=tuple(float(i == choice) for i in range(len(question.options))),
        note=f"{prompt.note} {_READ}".strip(),
    )
