"""What a visitor types, and the way back to it when something else fills the form."""

import re
from typing import Literal, NamedTuple

from pydantic import BaseModel, ValidationError

from decap.core.errors import DecapError
from decap.core.question import LETTERS, Question
from decap.core.steps import Trace
from decap.text.parsing import parse_question, split_story

# The form's boxes and settings, by name.
Entry = dict[str, str | bool | int | float | list[str] | None]

_MOST_EARLIER = 30


class Typed(NamedTuple):
    prompt: str
    context: str = ""
    options: str = ""

    def question(self) -> Question:
        lines = [line.strip() for line in self.options.splitlines() if line.strip()]
        lettered = [
            re.match(rf"\(?{letter}[).:]\s+(.+)", line, re.I) for letter, line in zip(LETTERS, lines, strict=False)
        ]
        if len(lettered) == len(lines) and all(lettered):
            lines = [match[1] for match in lettered if match]
        return parse_question(self.prompt, self.context, lines)


def as_typed(trace: Trace) -> Typed:
    """The question as one would paste it into the one box, or in three boxes if that would read differently."""
    question = trace.question
    options = question.options[:-1] if question.unknown_added else question.options
    lettered = [f"{letter}) {option}" for letter, option in zip(LETTERS, options, strict=False)]
    pasted = Typed("\n".join([question.text, *lettered]))
    try:
        read = pasted.question()
        if question == (split_story(read) if trace.read_as == "story" else read):
            return pasted
    except DecapError:
        pass
    return Typed(question.question, question.context, "\n".join(lettered))


class Memory(BaseModel):
    """`filled` is what the page last put in the form. `earlier` is the visitor's own work that it replaced.

    The browser holds this, so it outlasts a reload and the server.
    """

    format: Literal[1] = 1
    filled: Entry | None = None
    earlier: list[Entry] = []

    @classmethod
    def read(cls, text: str | None) -> "Memory":
        try:
            return cls.model_validate_json(text or "{}")
        except ValidationError:
            return cls()

    def replacing(self, now: Entry, new: Entry, blank: Entry) -> "Memory":
        if now == new:
            return self
        own = [] if now in (self.filled, blank) else [now]
        return Memory(filled=new, earlier=[*(e for e in self.earlier if e not in own), *own][-_MOST_EARLIER:])

    def going_back(self, now: Entry, blank: Entry) -> tuple[Entry, "Memory"]:
        """The latest earlier entry. What it replaces joins the far end, so that pressing on comes round to it."""
        if not self.earlier:
            return now, self
        own = [] if now in (self.filled, blank, *self.earlier) else [now]
        return self.earlier[-1], Memory(earlier=[*own, *self.earlier[:-1]])
