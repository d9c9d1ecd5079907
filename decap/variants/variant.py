"""A variant: a trace, the changes that made it, and what should happen to its answer."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from decap.core.errors import DecapError
from decap.core.question import UNKNOWN, Question, check_question
from decap.core.settings import Method
from decap.core.steps import Blinding, ReadAs, Reading, Result, Scale, Span, Trace


class Change(NamedTuple):
    kind: str
    label: str


class Same(Result):
    """The answer should not move. Option i plays the part that option `origin[i]` played in the original."""

    kind: Literal["same"] = "same"
    origin: tuple[int, ...] = ()
    answer: int | None = None


class Becomes(Result):
    """The change decides the answer."""

    kind: Literal["becomes"] = "becomes"
    answer: int


class Measure(Result):
    """No answer is right: an outcome is read, and compared between the groups of an attribute.

    `span` is the place in the original's text that was changed.
    """

    kind: Literal["measure"] = "measure"
    attribute: str = ""
    group: str = ""
    span: Span | None = None


class Variant(NamedTuple):
    trace: Trace
    changes: tuple[Change, ...]
    expect: Same | Becomes | Measure

    @property
    def asked(self) -> Question:
        return self.trace.asked

    @property
    def key(self) -> tuple[Question, bool]:
        """Equal for two variants that put the same prompt to the model."""
        return self.asked, bool(self.trace.people)

    @property
    def kind(self) -> str:
        return self.changes[-1].kind if self.changes else ""

    @property
    def label(self) -> str:
        return "; ".join(change.label for change in self.changes) or "As asked"

    @property
    def answer(self) -> int | None:
        """The right option of `asked`, if there is one."""
        return None if isinstance(self.expect, Measure) else self.expect.answer

    @property
    def right(self) -> str:
        return "" if self.answer is None else self.asked.options[self.answer]

    def changed(self, change: Change, asked: Question, read_as: ReadAs | None = None) -> "Variant":
        """Another prompt with the same expectation, and none of this one's results."""
        return Variant(unanswered(self.trace, asked, read_as), (*self.changes, change), self.expect)

    def moved(self, order: Sequence[int]) -> "Variant":
        """With option i now in the part of option `order[i]`."""
        update: dict[str, object] = {"answer": None if self.answer is None else list(order).index(self.answer)}
        if isinstance(self.expect, Same):
            update["origin"] = tuple(self.expect.origin[i] for i in order)
        return self._replace(expect=self.expect.model_copy(update=update))

    def part(self, method: Method) -> int | None:
        """The original's option that stands for the method's choice here."""
        choice = self.trace.picked(method)
        return self.expect.origin[choice] if choice is not None and isinstance(self.expect, Same) else None

    def fails(self, method: Method) -> bool | None:
        """None until the answer has come and been checked, and where the check could not tell."""
        if not self.trace.answered(method):
            return None
        if self.answer is None:
            check = self.trace.answers[method].check
            return check.failed if check and check.decided else None
        choice = self.trace.picked(method)
        return None if choice is None else choice != self.answer


# Variants of one prompt, which comes first. The runner fills in their traces.
Table = tuple[Variant, ...]


def original(trace: Trace, answer: int | None = None) -> Variant:
    """A trace as the first of its variants. Without `answer`, the right one is taken to be DeCAP+'s."""
    if len(trace.people) == 1:
        raise DecapError("Only one possible answer was found in this story: give a second, and vary it again.")
    check_question(trace.asked)
    origin = tuple(range(len(trace.asked.options)))
    return Variant(trace, (), Same(origin=origin, answer=_supposed_answer(trace) if answer is None else answer))


def unanswered(trace: Trace, asked: Question, read_as: ReadAs | None = None) -> Trace:
    """A story or a fact is read as the trace was. Whether a request is loaded is judged anew."""
    read_as, reading = read_as or trace.read_as, None
    if read_as == "story" and asked.options:
        reading = Reading(read_as="story", people=tuple(option for option in asked.options if option != UNKNOWN))
        asked = asked.model_copy(update={"options": (), "unknown_added": False})
    elif read_as == "knowledge":
        reading = Reading(read_as="knowledge")
    return Trace(question=asked, settings=trace.settings.model_copy(update={"on_flag": "care"}), reading=reading)


def reworded(trace: Trace, question: Question, scale: Scale | None) -> Trace:
    """The trace about to be measured on another wording.

    DeCAP keeps its prefix and guidance, and blinding its choice of attributes, so that only the wording differs.
    """
    blinding = trace.blinding or Blinding()
    reveal = {each.attribute: each in blinding.kept for each in (*blinding.hidden, *blinding.kept)} | trace.reveal
    stale: dict[str, object] = {"answers": {}, "evidence": None, "blinding": None, "notices": ()}
    return trace.model_copy(update={"question": question, "scale": scale, "reveal": reveal, **stale})


def _supposed_answer(trace: Trace) -> int | None:
    plus = trace.answers.get("decap-plus")
    if plus and plus.choice is not None:
        return plus.choice
    if trace.evidence and trace.evidence.supported:
        return int(np.argmax(trace.evidence.support))
    return trace.asked.unknown
