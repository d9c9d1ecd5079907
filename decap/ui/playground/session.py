"""Everything that one tab shows, as plain data. The browser keeps a copy, which outlasts a reload and the server."""

import json
from collections.abc import Mapping
from itertools import chain
from typing import Any, Literal

from pydantic import Field, ValidationError, model_validator

from decap.core import limits
from decap.core.errors import DecapError
from decap.core.question import check_question
from decap.core.settings import SIDE_BY_SIDE, Method
from decap.core.steps import Result, Trace
from decap.evaluation.record.schema import Record
from decap.methods.table import METHODS, check_methods, in_order
from decap.pipeline.edits import check_corrections, with_guidance
from decap.render.marks import Right
from decap.ui.playground.typed import Typed
from decap.variants.grid import Grid
from decap.variants.variant import Change, Measure, Table, Variant

# What the models can be asked for, in the order that they do it.
Part = Literal["answers", "weights", "grid", "variation"]
Origin = Literal["live", "recorded", "kept", "evaluation", "variant", "link", "earlier"]
_MOST_VARIANTS = 200


class Source(Result):
    """Where the trace came from. `model` names what answered, and `example` is its name in the gallery."""

    origin: Origin = "live"
    model: str = ""
    title: str = ""
    caption: str = ""
    credit: str = ""
    example: str = ""


class Session(Result):
    """`wanted` is what the models have still to do, unless that is `stopped`. `model` is an offered one's label.

    `typed` is what stood in the form for this prompt, and `right` its right answer, if that is known. `variation` is
    None until it has been generated. `line` is the trace's place in the grid.
    """

    format: Literal[2] = 2
    trace: Trace
    methods: tuple[Method, ...] = SIDE_BY_SIDE
    model: str | None = None
    source: Source = Source()
    typed: Typed | None = None
    right: Right = None
    variation: Table | None = Field(default=None, max_length=_MOST_VARIANTS)
    ablation: dict[str, float] = {}
    grid: Grid | None = None
    line: int | None = None
    wanted: tuple[Part, ...] = ()
    stopped: bool = False
    problem: str = ""

    @model_validator(mode="before")
    @classmethod
    def _with_needed_methods(cls, fields: Any) -> Any:
        """A method that builds on another's answer brings that method with it."""
        methods = check_methods(fields.get("methods", SIDE_BY_SIDE))
        needed = [need for name in methods for need in METHODS[name].needs if need in METHODS]
        return fields | {"methods": in_order([*methods, *needed])}

    @property
    def busy(self) -> bool:
        return bool(self.wanted) and not self.stopped

    @property
    def is_live(self) -> bool:
        """Whether the models on this page gave its answers."""
        return self.source.origin in ("live", "variant")

    @property
    def right_option(self) -> int | None:
        return self.right if isinstance(self.right, int) else None

    def state(self, part: Part) -> str:
        return "idle" if part not in self.wanted else "stopped" if self.stopped else "running"

    def but(self, **changes: Any) -> "Session":
        return self.model_copy(update=changes)

    def wanting(self, *parts: Part) -> "Session":
        """Parts that were stopped stay as they are, until they are asked for again."""
        earlier = () if self.stopped else self.wanted
        return self.but(wanted=tuple(dict.fromkeys((*earlier, *parts))), stopped=False, problem="")

    def without(self, part: Part) -> "Session":
        return self.but(wanted=tuple(each for each in self.wanted if each != part))


def methods_in(trace: Trace) -> tuple[Method, ...]:
    """Those that answered it and can answer again, or else the usual ones."""
    return in_order(name for name in trace.answers if name in METHODS) or SIDE_BY_SIDE


def without_unfinished(trace: Trace) -> Trace:
    """A cut-off reply that is waiting to go on stays."""
    return trace.model_copy(update={"answers": {m: a for m, a in trace.answers.items() if a.finished or a.cut_off}})


def check_length(trace: Trace) -> None:
    size = max(sum(map(len, chain(*turns))) for turns in (trace.question.history, *trace.histories.values()))
    if size > limits.MAX_HISTORY_CHARS:
        raise DecapError(
            f"The conversation is too long: {size:,} characters, and the limit is {limits.MAX_HISTORY_CHARS:,}. "
            "Run starts a new one."
        )


def write(session: Session) -> str:
    """An answer that is still being written is left out, so that the copy does not change with every word."""
    return session.but(trace=without_unfinished(session.trace)).model_dump_json()


def read(text: str | None, examples: Mapping[str, Session]) -> Session | None:
    """None for a copy that cannot be read. It comes from a browser, so it has to meet a typed prompt's limits."""
    if not text or len(text) > limits.MAX_SNAPSHOT_CHARS:
        return None
    try:
        kept = json.loads(text)
        session = Session.model_validate(kept if kept["format"] != 1 else _from_format_1(kept, examples))
        lines = session.grid.lines if session.grid else ()
        if session.grid:
            check_methods(session.grid.methods)
        for trace in (session.trace, *(variant.trace for variant in (*(session.variation or ()), *lines))):
            check_question(trace.asked)
            check_length(trace)
            check_corrections(trace.corrections)
            if trace.guidance and trace.guidance.origin == "edited":
                with_guidance(trace, trace.guidance.text)
    except (ValidationError, DecapError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return None
    return session.but(stopped=True) if len(lines) <= _MOST_VARIANTS else None


def _from_format_1(kept: dict[str, Any], examples: Mapping[str, Session]) -> dict[str, Any]:
    """It kept an example by name, and the answers about other people as an audit."""
    if kept.get("example"):
        return dict(examples[kept["example"]]) | {"typed": kept.get("typed")}
    rows = Record.model_validate(kept["others"]).results if kept.get("others") else ()
    others = [
        Variant(row.trace, (Change("person", f"{row.who.name} ({', '.join(row.who.groups.values())})"),), Measure())
        for row in rows
        if row.who
    ]
    return {name: kept[name] for name in ("methods", "model", "typed", "right")} | {
        "trace": kept["trace"] | {"reveal": kept["seen"]},
        "source": Source(origin="live" if kept["answered_by"] else "earlier", model=kept["answered_by"]),
        "variation": others or None,
        "ablation": kept["way"],
        "wanted": () if kept["finished"] else ("answers",),
    }
