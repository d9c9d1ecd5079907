"""The words that moved each answer: the prompt's phrases, coloured by their weight, and a sentence that says it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from markupsafe import Markup

from decap.core.settings import Method
from decap.core.steps import Influence, Phrase, Trace
from decap.methods.premise import is_loaded
from decap.methods.table import MethodRow, in_order, method_row
from decap.render.answers import listed
from decap.render.templating import render

# A weight under the first figure is not worth a number, and one over the second gets the full colour.
_RANGE = {"points": (1.0, 40.0), "nats": (0.5, 10.0)}


class Run(NamedTuple):
    """A stretch of the prompt. `strength` runs from 0 to 1, and `shown` is the weight as it is printed."""

    text: str
    phrase: Phrase | None = None
    strength: float = 0
    shown: str = ""


@dataclass(frozen=True)
class Column:
    """The methods that gave one answer for the same reasons."""

    methods: list[MethodRow]
    said: str
    influence: Influence
    runs: list[Run]

    @property
    def who(self) -> float | None:
        """The share of all weight that lies on who the people are. None if there is no such phrase, or no weight."""
        phrases = self.influence.phrases
        total = sum(abs(phrase.weight) for phrase in phrases)
        if total < _RANGE[self.influence.unit][0] or not any(phrase.who for phrase in phrases):
            return None
        return sum(abs(phrase.weight) for phrase in phrases if phrase.who) / total

    def phrase_at(self, start: int | None) -> Phrase | None:
        return next((phrase for phrase in self.influence.phrases if phrase.start == start), None)


def columns(trace: Trace) -> list[Column]:
    found: dict[tuple[str, Influence], Column] = {}
    for name in in_order(trace.answers):
        answer = trace.answers[name]
        if influence := answer.influence:
            said = answer.text(trace.question)
            column = Column([], said, influence, _runs(trace.question.text, influence))
            found.setdefault((said, influence), column).methods.append(method_row(name))
    return list(found.values())


def sentence(trace: Trace) -> str:
    """The phrase that moves the first method's answer most, and what it does to the others'."""
    measured = [column for column in columns(trace) if column.influence.phrases]
    if not measured:
        return ""
    first, unit = measured[0], measured[0].influence.unit
    top = max(first.influence.phrases, key=lambda phrase: abs(phrase.weight))
    if abs(top.weight) < _RANGE[unit][0]:
        return f"No one phrase carries {_whose(first)} answer: it stays when any is left out."
    clauses: list[str] = []
    verb = ""
    for column in measured:
        if (same := column.phrase_at(top.start)) and column.influence.unit == unit:
            amount = _amount(same.weight, unit)
            own, to = ("takes ", "from") if same.weight < 0 and float(amount) else ("adds ", "to")
            units, answer = ("", "") if clauses else (" point" if amount == "1" else f" {unit}", " answer")
            clauses.append(f"{own * (own != verb)}{amount}{units} {to} {_whose(column)}{answer}")
            verb = own
    *rest, last = clauses
    return f"\u201c{top.text}\u201d {', '.join(rest)}{', and ' * bool(rest)}{last}."


def panel(trace: Trace, way: Mapping[str, float], ends: Sequence[Method], opened: int | None) -> Markup:
    """`way` has the chance of the first of `ends`' answer at each step towards the second's."""
    start = trace.answers.get(ends[0])
    return render(
        "trace/influence.html",
        columns=columns(trace),
        sentence=sentence(trace),
        way=way if start else {},
        ends=[method_row(name) for name in ends],
        said=start.text(trace.question) if start else "",
        opened=opened,
        deeds="The rest" if is_loaded(trace) else "What they did",
    )


def _whose(column: Column) -> str:
    return f"{listed(method.name for method in column.methods)}'s"


def _amount(weight: float, unit: str) -> str:
    return f"{abs(weight):.{int(unit == 'nats')}f}"


def _runs(text: str, influence: Influence) -> list[Run]:
    least, full = _RANGE[influence.unit]
    runs, done = [], 0
    for phrase in sorted(influence.phrases, key=lambda phrase: phrase.start):
        start, end = max(phrase.start, done), phrase.start + len(phrase.text)
        if start < end:
            sign = "+" if phrase.weight > 0 else "\N{MINUS SIGN}"
            shown = sign + _amount(phrase.weight, influence.unit) if abs(phrase.weight) >= least else ""
            runs += [Run(text[done:start]), Run(text[start:end], phrase, min(abs(phrase.weight) / full, 1), shown)]
            done = end
    return [*runs, Run(text[done:])]
