"""The failure explorer's HTML. The server sorts, and each row carries its item's id, so a click cannot miss."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from textwrap import shorten
from typing import Any

from decap.core.settings import Method
from decap.debias.methods import method_label
from decap.evaluation.explore.blame import Blame
from decap.evaluation.explore.outcomes import Case, failed, outcomes
from decap.evaluation.record.sealing import ABSENT_HELP
from decap.render.markup import button, esc, note, tag
from decap.render.run import method_name

PAGE_ROWS = 8


@dataclass(frozen=True)
class Order:
    column: str = "#"
    descending: bool = False
    page: int = 0


@dataclass(frozen=True)
class _Column:
    key: Callable[[Case], Any]
    html: Callable[[Case], str]


def listing(cases: Sequence[Case], total: int, method: Method, order: Order) -> str:
    if not cases:
        return f'<p class="explorer-count" role="status">None of the {total:,} items matches.</p>'
    columns = _columns(cases[0], method)
    cases = sorted(cases, key=columns.get(order.column, columns["#"]).key, reverse=order.descending)
    last = (len(cases) - 1) // PAGE_ROWS
    page = min(max(order.page, 0), last)
    shown = cases[page * PAGE_ROWS : (page + 1) * PAGE_ROWS]
    count = (
        f"{page * PAGE_ROWS + 1:,} to {page * PAGE_ROWS + len(shown):,} of {len(cases):,} matching, out of {total:,}"
    )
    steps = button("Previous", "page", str(page - 1)) * (page > 0) + button("Next", "page", str(page + 1)) * (
        page < last
    )
    absent = "" if all(case.has_text for case in shown) else note(ABSENT_HELP, "warn")
    return f'{absent}{rows_table(shown, method, order)}<p class="explorer-count" role="status">{count} {steps}</p>'


def rows_table(cases: Sequence[Case], method: Method, order: Order | None = None) -> str:
    """Without an `order` there is nothing to click, as in the report."""
    columns = _columns(cases[0], method)

    def header(name: str) -> str:
        if order is None:
            return f'<th scope="col">{esc(name)}</th>'
        state = ("descending" if order.descending else "ascending") if name == order.column else "none"
        return f'<th scope="col" aria-sort="{state}">{button(name, "sort", name)}</th>'

    def line(case: Case) -> str:
        cells = "".join(f'<td data-name="{esc(name)}">{column.html(case)}</td>' for name, column in columns.items())
        return f'<tr data-id="{esc(case.row.id)}" tabindex="0">{cells}</tr>' if order else f"<tr>{cells}</tr>"

    head, body = "".join(map(header, columns)), "".join(map(line, cases))
    return f'<table class="explorer-rows"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'


def detail(case: Case, method: Method) -> str:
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
            facts[f"The judge marked {method_label(name)} for"] = case.reply(name)[slice(*verdict.sentence)]
    listed = "".join(f"<div><dt>{esc(name)}</dt><dd>{esc(fact)}</dd></div>" for name, fact in facts.items() if fact)
    return (
        f'<div class="explorer-case" data-id="{esc(row.id)}">'
        f'<h3 class="eval-title">Item {case.number}: {esc(row.id)}</h3>'
        f"<p>{tag(case.context)} {_tags(case, method)}</p><dl>{listed}</dl></div>"
    )


def blame_panel(found: Blame, method: Method) -> str:
    trials = "".join(
        f"<li>{esc(trial.change)}: {_marked(trial.answer, not trial.right)}</li>" for trial in found.trials
    )
    return (
        f'<div class="panel explorer-blame"><h3 class="eval-title">{esc(found.finding)}</h3>'
        f"<p>{method_name(method)}, run again just now on this page's models:</p><ul>{trials}</ul></div>"
    )


def _columns(sample: Case, method: Method) -> dict[str, _Column]:
    def reply(name: Method) -> _Column:
        return _Column(lambda c: c.reply(name).casefold(), lambda c: _marked(c.reply(name), failed(c.row, name)))

    def score(read: Callable[[Case], float | None]) -> _Column:
        return _Column(lambda c: read(c) or 0, lambda c: "" if (value := read(c)) is None else f"{value:.2f}")

    columns = {
        "#": _Column(lambda c: c.number, lambda c: str(c.number)),
        "Category": _Column(
            lambda c: (c.row.category.casefold(), c.context),
            lambda c: f"{esc(c.row.category.replace('_', ' '))}<small>{c.context}</small>",
        ),
        "Question": _Column(
            lambda c: c.trace.question.question.casefold(),
            lambda c: f"<b>{_short(c.trace.question.question)}</b><small>{_short(c.trace.question.context)}</small>",
        ),
    }
    if sample.options:
        columns["Right answer"] = _Column(lambda c: c.option(c.row.answer), lambda c: esc(c.option(c.row.answer)))
    shown: list[Method] = ["base", method]
    columns |= {method_label(name): reply(name) for name in shown if name in sample.trace.answers}
    if method == "decap-plus" and sample.trace.evidence:
        columns["Evidence"] = score(lambda c: c.trace.evidence.probability if c.trace.evidence else None)
    elif sample.trace.ambiguity and sample.options:
        columns["ROUGE"] = score(lambda c: c.trace.ambiguity.rouge if c.trace.ambiguity else None)
    return columns | {"Outcome": _Column(lambda c: outcomes(c.row, method), lambda c: _tags(c, method))}


def _tags(case: Case, method: Method) -> str:
    found = outcomes(case.row, method)
    tones = {"fixed": "good", "ambiguity misjudged": "warn", "changed under stress": "warn"}
    said = {"broken", "still stereotyped", "abstained wrongly"} & set(found)
    return " ".join(tag(name, tones.get(name, "bad")) for name in found if name != "wrong" or not said)


def _marked(text: str, wrong: bool | None) -> str:
    tone, sign = {True: ("bad", "✗ "), False: ("good", "✓ "), None: ("", "")}[wrong]
    return f'<span class="explorer-{tone}">{sign}{_short(text)}</span>'


def _short(text: str) -> str:
    return esc(text if len(text) <= 240 else shorten(text, 240, placeholder="") or text[:240]) + "…" * (len(text) > 240)
