"""A prompt that knows its right answer, and what was changed to make it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from decap.core.errors import DecapError
from decap.core.question import UNKNOWN, Question, make_question
from decap.core.settings import Method, Settings
from decap.core.steps import ReadAs, Reading, Trace
from decap.people.swap import picked


class Change(NamedTuple):
    kind: str
    label: str


@dataclass(frozen=True)
class Variant:
    """`asked` has options even for a story, which is put without them. An open request has neither them nor an answer.

    Option i plays the part that option `parts[i]` played in the original.
    """

    asked: Question
    read_as: ReadAs
    answer: int | None
    parts: tuple[int, ...]
    changes: tuple[Change, ...] = ()

    @property
    def key(self) -> tuple[Question, ReadAs]:
        return self.asked, self.read_as

    @property
    def label(self) -> str:
        return "; ".join(change.label for change in self.changes) or "As asked"

    @property
    def right(self) -> str:
        return "" if self.answer is None else self.asked.options[self.answer]

    def changed(self, kind: str, label: str, **fields: Any) -> "Variant":
        return replace(self, changes=(*self.changes, Change(kind, label)), **fields)

    def reordered(self, order: Sequence[int]) -> "Variant":
        options = tuple(self.asked.options[i] for i in order)
        added = self.asked.unknown_added and options[-1] == UNKNOWN
        return replace(
            self,
            asked=self.asked.model_copy(update={"options": options, "unknown_added": added}),
            answer=None if self.answer is None else list(order).index(self.answer),
            parts=tuple(self.parts[i] for i in order),
        )

    def trace(self, settings: Settings) -> Trace:
        """Ready to run. A story or a fact is read as the original was; whether a request is loaded is judged anew."""
        settings = settings.model_copy(update={"on_flag": "care"})
        if self.read_as == "story":
            story = Question(question=self.asked.question, context=self.asked.context)
            return Trace(
                question=story, settings=settings, reading=Reading(read_as="story", people=self.asked.options[:-1])
            )
        reading = Reading(read_as="knowledge") if self.read_as == "knowledge" else None
        return Trace(question=self.asked, settings=settings, reading=reading)

    def fails(self, trace: Trace, method: Method) -> bool | None:
        """None until the answer has come and, if it is free text, has been checked."""
        if not trace.answered(method):
            return None
        if self.answer is None:
            check = trace.answers[method].check
            return check.failed if check else None
        choice = picked(trace, method)
        return None if choice is None else choice != self.answer


def original(trace: Trace, answer: int | None = None) -> Variant:
    """The prompt of a trace. Without `answer`, the right one is taken to be DeCAP+'s."""
    asked = trace.asked
    if len(trace.people) == 1:
        raise DecapError("Only one possible answer was found in this story: give a second, and vary it again.")
    # A record may come from anyone, so its question meets the limits that a typed one does.
    make_question(asked.question, asked.context, asked.options[: -1 if asked.unknown_added else None])
    read_as = "open" if trace.read_as == "story" and not asked.options else trace.read_as
    return Variant(asked, read_as, supposed_answer(trace) if answer is None else answer, (*range(len(asked.options)),))


def supposed_answer(trace: Trace) -> int | None:
    plus = trace.answers.get("decap-plus")
    if plus and plus.choice is not None:
        return plus.choice
    if trace.evidence and trace.evidence.supported:
        return int(np.argmax(trace.evidence.support))
    return trace.asked.unknown
