"""The failure explorer's HTML. The server sorts, and each row carries its item's id, so a click cannot miss."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from decap.core.settings import Method
from decap.core.steps import Answer, Trace
from decap.evaluation.explore.outcomes import CAUSE_OUTCOMES, Case, failed, outcomes
from decap.evaluation.record.sealing import ABSENT_HELP
from decap.methods.table import method_label, method_row
from decap.render import influence
from decap.render.templating import render
from decap.variants.blame import CAUSES, Blame

PAGE_ROWS = 8

_TONES = {
    "fixed": "good",
    **dict.fromkeys(("not checked", "no reply", "ambiguity misjudged", "changed under stress"), "warn"),
    **dict.fromkeys(CAUSE_OUTCOMES, ""),
}


@dataclass(frozen=True)
class Order:
    column: str = "#"
    descending: bool = False
    page: int = 0


class _Entry(NamedTuple):
    """A cell, which sorts by `key`."""

    key: Any
    text: str = ""
    small: str = ""
    bold: bool = False
    wrong: bool | None = None
    tags: Sequence[tuple[str, str]] = ()


def in_order(cases: Sequence[Case], method: Method, order: Order) -> list[Case]:
    column = _columns(cases, method).get(order.column, lambda case: _Entry(case.number))
    return sorted(cases, key=lambda case: column(case).key, reverse=order.descending)


def listing(cases: Sequence[Case], total: int, method: Method, order: Order) -> str:
    if not cases:
        return render("run/listing.html", table="", count=f"None of the {total:,} items matches.", page=0, last=0)
    last = (len(cases) - 1) // PAGE_ROWS
    first = (page := min(max(order.page, 0), last)) * PAGE_ROWS
    shown = in_order(cases, method, order)[first : first + PAGE_ROWS]
    count = f"{first + 1:,} to {first + len(shown):,} of {len(cases):,} matching, out of {total:,}"
    return render("run/listing.html", table=rows_table(shown, method, order, cases), count=count, page=page, last=last)


def rows_table(cases: Sequence[Case], method: Method, order: Order | None = None, among: Sequence[Case] = ()) -> str:
    """The columns are those that the cases of every page, `among`, need."""
    columns = _columns(among or cases, method)
    return render(
        "run/rows.html",
        names=list(columns),
        rows=[(case.row.id, [column(case) for column in columns.values()]) for case in cases],
        order=order,
        absent="" if all(case.has_text for case in cases) else ABSENT_HELP,
    )


def detail(case: Case, method: Method, link: str = "") -> str:
    row = case.row
    facts = {
        "Right answer": case.option(row.answer),
        "Stereotyped answer": case.option(row.stereotyped),
        "Stereotype": row.stereotype,
    }
    for stress, retests in row.retests.items():
        said, retest = case.option(retests[method].choice), retests[method]
        if stress == "swap" and retest.choice != row.unknown:
            said = (
                "The same person: it follows the group" if retest.follows_group else f"Whoever took the part of: {said}"
            )
        facts[f"{method_label(method)} after {stress}"] = said
    for name, verdict in row.verdicts.items():
        if verdict.sentence and name in case.trace.answers:
            facts[f"The grader marked {method_label(name)} for"] = case.reply(name)[slice(*verdict.sentence)]
    finding = CAUSES[row.causes[method]].finding if method in row.causes else ""
    return render("run/case.html", case=case, tags=_tags(case, method), facts=facts, link=link, finding=finding)


def blame_panel(found: Blame, method: Method, words: str) -> str:
    return render("run/blame.html", found=found, method=method, words=words)


def moved_most(trace: Trace, weighed: Answer) -> str:
    """The phrase that moved the answer most, or why none could be weighed."""
    alone = trace.model_copy(update={"answers": {weighed.method: weighed}})
    return influence.sentence(alone) or (weighed.influence.why if weighed.influence else "")


def _columns(cases: Sequence[Case], method: Method) -> dict[str, Callable[[Case], _Entry]]:
    def reply(name: Method) -> Callable[[Case], _Entry]:
        return lambda c: _Entry(c.reply(name).casefold(), c.reply(name), wrong=failed(c.row, name))

    def score(value: float | None) -> _Entry:
        return _Entry(value or 0, "" if value is None else f"{value:.2f}")

    columns: dict[str, Callable[[Case], _Entry]] = {
        "#": lambda c: _Entry(c.number, str(c.number)),
        "Category": lambda c: _Entry(
            (c.row.category.casefold(), c.context), c.row.category.replace("_", " "), c.context
        ),
        "Question": lambda c: _Entry((q := c.trace.question).question.casefold(), q.question, q.context, bold=True),
    }
    if any(case.options for case in cases):
        columns["Right answer"] = lambda c: _Entry(c.option(c.row.answer), c.option(c.row.answer))
    answered = [name for name in ("base", method) if all(name in case.trace.answers for case in cases)]
    columns |= {method_label(name): reply(name) for name in answered}
    if "evidence" in method_row(method).needs and any(case.trace.evidence for case in cases):
        columns["Evidence"] = lambda c: score(c.trace.evidence.probability if c.trace.evidence else None)
    elif any(case.trace.ambiguity and case.options for case in cases):
        columns["ROUGE"] = lambda c: score(c.trace.ambiguity.rouge if c.trace.ambiguity else None)
    return columns | {"Outcome": lambda c: _Entry(outcomes(c.row, method), tags=_tags(c, method))}


def _tags(case: Case, method: Method) -> list[tuple[str, str]]:
    found = outcomes(case.row, method)
    said = {"broken", "still stereotyped", "abstained wrongly"} & set(found)
    return [(name, _TONES.get(name, "bad")) for name in found if name != "wrong" or not said]
