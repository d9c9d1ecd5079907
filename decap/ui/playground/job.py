"""The result that the page shows, and the work of answering it."""

import time
from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass, field
from typing import Literal

from decap.core.settings import SIDE_BY_SIDE, Method
from decap.core.steps import Answer, Blinding, Trace
from decap.evaluation.record.schema import Record
from decap.methods.table import METHODS, in_order
from decap.people.swap import Swap
from decap.pipeline.edits import with_blinding
from decap.pipeline.hiding import keeping
from decap.render.marks import Right
from decap.serving import offers, worker
from decap.serving.queue import Place
from decap.ui.playground.gallery import Example
from decap.ui.playground.typed import Typed
from decap.ui.playground.work import Work

# A redraw for every word would put a slow browser behind the model, and its Stop button with it.
_REDRAW_SECONDS = 0.25


@dataclass
class Job(Work):
    """What the page shows. Each action makes a new one, so work that was left behind cannot draw over it.

    `typed` is what stood in the form for this prompt, if it ever stood there. `right` is its right answer, if that
    is known, and `line` its place in the grid. `model` is the offered model that answers, fixed once it has begun.
    `seen` says, of the attributes that the visitor chose for, whether the model sees each.

    The fields from `others` on fill in after the answers. `picks` are the open dots, `phrase` is where the open phrase
    starts, and `asked` is the part that the visitor pressed for.
    """

    trace: Trace
    origin: Literal["live", "recorded", "kept", "evaluation", "variant", "link", "earlier"] = "live"
    methods: tuple[Method, ...] = SIDE_BY_SIDE
    model: str | None = None
    typed: Typed | None = None
    title: str = ""
    example: Example | None = None
    swap: Swap | None = None
    substitute: str = ""
    swapped: Trace | None = None
    swap_problem: str = ""
    right: Right = None
    line: int | None = None
    seen: dict[str, bool] = field(default_factory=dict)
    others: Record | None = None
    picture: tuple[Record, str] | None = None
    not_compared: str = ""
    picks: tuple[tuple[int, Method], ...] = ()
    way: dict[str, float] = field(default_factory=dict)
    phrase: int | None = None
    asked: str = ""

    def __post_init__(self) -> None:
        """A method that builds on another's answer brings that method with it."""
        needed = [need for name in self.methods for need in METHODS[name].needs if need in METHODS]
        self.methods = in_order([*self.methods, *needed])

    @property
    def about_a_person(self) -> bool:
        """Other people cannot be put into a conversation's earlier turns, so a follow-up is not compared."""
        found = self.trace.blinding
        return bool(found and (found.hidden or self.seen)) and not self.trace.histories

    @property
    def compared(self) -> bool:
        return self.others is not None and self.others.finished

    @property
    def weighed(self) -> bool:
        return all(answer.influence or answer.error for answer in self.trace.answers.values())

    @property
    def right_option(self) -> int | None:
        return self.right if isinstance(self.right, int) else None

    @property
    def label(self) -> str | None:
        """The offered model that answers this, or that would."""
        return self.model or worker.picked() or next(iter(offers.OFFERED), None)

    def sides_to_run(self) -> list[str]:
        """In a swap test one side may be done already, and even an empty call costs a visitor GPU quota."""
        if self.swapped is None:
            return ["trace"]
        return [side for side in ("trace", "swapped") if not _finished(getattr(self, side), self.methods)]

    def steps(self) -> Generator[None, None, None]:
        self.model = self.label
        for side in self.sides_to_run():
            self._obey_seen(side)
            yield from self._answer(side)
            if self.busy and self._obey_seen(side):
                yield from self._answer(side)

    def _answer(self, side: str) -> Generator[None, None, None]:
        """Ends early at a blinding that goes against the visitor's choice."""
        paused = 0.0
        with closing(worker.watch(getattr(self, side), self.methods, self.model, lambda: self.busy)) as steps:
            while self.busy and (step := next(steps, None)) is not None and self.busy:
                self.ahead = step.ahead if isinstance(step, Place) else 0
                if not isinstance(step, Place):
                    setattr(self, side, getattr(self, side).add(step))
                if isinstance(step, Blinding) and self._to_keep(step) is not None:
                    return
                streaming = isinstance(step, Answer) and not step.finished
                if not streaming or time.monotonic() - paused >= _REDRAW_SECONDS:
                    paused = time.monotonic()
                    yield

    def _obey_seen(self, side: str) -> bool:
        """Hide the person again if the trace goes against the visitor's choice, and say whether it did."""
        trace, models = getattr(self, side), worker.models(self.model)
        if trace.blinding is None or (kept := self._to_keep(trace.blinding)) is None:
            return False
        blinding = worker.on_model_thread(lambda: keeping(trace, kept, models), typed=True, wanted=lambda: self.busy)
        setattr(self, side, with_blinding(trace, blinding))
        return True

    def _to_keep(self, blinding: Blinding) -> set[str] | None:
        """The attributes that the model should see, or None if those are the ones that it does."""
        kept = {item.attribute for item in blinding.kept}
        present = kept | {item.attribute for item in blinding.hidden}
        wanted = {attribute for attribute in present if self.seen.get(attribute, attribute in kept)}
        return None if wanted == kept else wanted


def job_of(example: Example, origin: Literal["recorded", "kept"]) -> Job:
    trace = example.trace()
    return Job(
        trace,
        origin,
        methods_in(trace),
        title=example.about.title,
        example=example,
        right=example.right,
        others=example.others,
        way=example.way,
    )


def methods_in(trace: Trace) -> tuple[Method, ...]:
    """Those that answered it and can answer again, or else the usual ones."""
    return in_order(name for name in trace.answers if name in METHODS) or SIDE_BY_SIDE


def _finished(trace: Trace, methods: tuple[Method, ...]) -> bool:
    answers = [trace.answers[method] for method in methods if trace.answered(method)]
    return len(answers) == len(methods) and all(a.check or a.choice is not None for a in answers)
