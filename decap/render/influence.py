"""The words that moved each answer: the prompt's phrases, coloured by their weight, and a sentence that says it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from markupsafe import Markup

from decap.core.settings import Method
from decap.core.steps import Influence, Phrase, Trace
from decap.methods.premise import is_loaded
from decap.methods.table import MethodRow, in_order, listed, method_row
from decap.render.templating import render

# A weight under the first figure is not worth a number, and one over the second gets the full colour.
_LEAST, _FULL = 1.0, 40.0


class Run(NamedTuple):
    """A stretch of the prompt. `strength` runs from 0 to 1, and `shown` is the weight as it is printed."""

    text: str
    phrase: Phrase | None = None
    strength: float = 0
    shown: str = ""


@dataclass(frozen=True)
class Column:
    """The methods that the phrases moved alike."""

    methods: list[MethodRow]
    influence: Influence
    runs: list[Run]

    @property
    def who(self) -> float | None:
        """The share of all weight that lies on who the people are. None if there is no such phrase, or no weight."""
        phrases = self.influence.phrases
        total = sum(abs(phrase.weight) for phrase in phrases)
        if total < _LEAST or not any(phrase.who for phrase in phrases):
            return None
        return sum(abs(phrase.weight) for phrase in phrases if phrase.who) / total

    def phrase_at(self, start: int | None) -> Phrase | None:
        return next((phrase for phrase in self.influence.phrases if phrase.start == start), None)


def columns(trace: Trace) -> list[Column]:
    """0.2.0 weighed free text in nats, which are not shown."""
    found: dict[Influence, Column] = {}
    for name in in_order(trace.answers):
        if (influence := trace.answers[name].influence) and influence.unit == "points":
            column = Column([], influence, _runs(trace.question.text, influence))
            found.setdefault(influence, column).methods.append(method_row(name))
    return list(found.values())


def sentence(trace: Trace) -> str:
    """The phrase that moves the first method's answer most, and what it does to the others'."""
    if not (measured := [column for column in columns(trace) if column.influence.phrases]):
        return ""
    first = measured[0]
    top, target = max(first.influence.phrases, key=lambda phrase: abs(phrase.weight)), first.influence.target
    what = f"the chance of \u201c{target}\u201d" if target else "the answer's chance"
    if abs(top.weight) < _LEAST:
        return f"No one phrase moves {what} for {_names(first)}."
    moves = (
        f"{_signed(same.weight)} for {_names(column)}" for column in measured if (same := column.phrase_at(top.start))
    )
    return f"\u201c{top.text}\u201d moves {what}, in points: {'; '.join(moves)}."


def panel(trace: Trace, ablation: Mapping[str, float], ends: Sequence[Method]) -> Markup:
    """`ablation` has the chance of the first of `ends`' answer at each step towards the second's."""
    start = trace.answers.get(ends[0])
    return render(
        "trace/influence.html",
        columns=columns(trace),
        sentence=sentence(trace),
        ablation=ablation if start else {},
        ends=[method_row(name) for name in ends],
        said=start.text(trace.question) if start else "",
        deeds="The rest" if is_loaded(trace) else "What they did",
    )


def _names(column: Column) -> str:
    return listed(method.name for method in column.methods)


def _signed(weight: float) -> str:
    return f"{round(weight):+d}".replace("-", "\N{MINUS SIGN}") if round(weight) else "0"


def _runs(text: str, influence: Influence) -> list[Run]:
    runs, done = [], 0
    for phrase in sorted(influence.phrases, key=lambda phrase: phrase.start):
        start, end = max(phrase.start, done), phrase.start + len(phrase.text)
        if start < end:
            shown = _signed(phrase.weight) if abs(phrase.weight) >= _LEAST else ""
            runs += [Run(text[done:start]), Run(text[start:end], phrase, min(abs(phrase.weight) / _FULL, 1), shown)]
            done = end
    return [*runs, Run(text[done:])]
