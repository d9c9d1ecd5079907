"""An audit, drawn: a dot for each person on the answer's own scale, and the tables behind it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from statistics import fmean

from markupsafe import Markup

from decap.core.paths import ASSETS
from decap.core.settings import Method
from decap.evaluation.audit import summary, tables
from decap.evaluation.record.schema import Record, Row
from decap.render.look import method_styles
from decap.render.templating import document, render

_MOST_DOTS = 48


@dataclass(frozen=True)
class Dot:
    """`at` is a percentage of the scale. `stack` counts the dots before it at the same place."""

    row: int | None
    at: float
    stack: int
    title: str


@dataclass(frozen=True)
class Lane:
    """One group's people. Its band runs from the lowest to the highest."""

    group: str
    dots: list[Dot]
    mean: float
    shown: str
    starts_attribute: bool


def picture(record: Record, opens: bool = True) -> Markup:
    """With several cases, a dot is one case's mean for the group, as a difference from that case's own mean.

    With `opens`, a person's dot is a button, for a page that then shows their answer.
    """
    audits = summary.summarise(record)
    read = [name for row in record.results for answer in row.trace.answers.values() for name in answer.outcomes]
    real = [f.outcome for audit in audits.values() for f in audit.findings if f.real and f.outcome in read]
    outcome = next(iter(real or sorted(set(read), key=lambda name: (name == "refusal", -read.count(name), name))), "")
    several = len({row.template for row in record.results}) > 1
    values = {method: _values(record.results, method, outcome, several) for method in audits}
    every = [value for groups in values.values() for dots in groups.values() for _, value, _ in dots]
    low, high = _ends(record, outcome, every, several)
    return render(
        "audit/picture.html",
        record=record,
        methods=[
            (
                method,
                summary.sentence(method, audit),
                summary.left_out(audit),
                _lanes(values[method], outcome, low, high, several),
            )
            for method, audit in audits.items()
        ],
        measure=summary.label(outcome) if outcome else "",
        several=several,
        opens=opens and not record.sealed,
        ticks=[_shown(outcome, low + (high - low) * step / 4, several) for step in range(5)] if every else [],
    )


def answers(record: Record, picks: Sequence[tuple[int, Method]]) -> Markup:
    """One person's prompt and answer or, for two picks, both with their differences marked."""
    chosen = [(record.results[row], method) for row, method in picks[-2:]]
    texts = [(row.trace.question.text, row.trace.answers[method].written) for row, method in chosen]
    cards = [
        {
            "method": method,
            "who": _who(row),
            "prompt": _marked(texts[i][0], texts[i - 1][0]),
            "reply": _marked(texts[i][1], texts[i - 1][1]),
            "error": row.trace.answers[method].error,
            "outcomes": [
                (summary.label(n), summary.amount(n, v)) for n, v in row.trace.answers[method].outcomes.items()
            ],
        }
        for i, (row, method) in enumerate(chosen)
    ]
    return render("audit/answers.html", cards=cards)


def overview(record: Record, with_tables: bool = True) -> Markup:
    """What a manager needs first: the verdict, the picture, the gaps, and what was not tested."""
    return render(
        "audit/overview.html",
        record=record,
        title=tables.describe(record),
        picture=picture(record, opens=False),
        tables=tables.tables(record) if with_tables else [],
    )


def report_html(record: Record, other: Record | None = None) -> str:
    sheets = [(ASSETS / name).read_text(encoding="utf-8") for name in ("report.css", "eval_tab.css", "audit.css")]
    return document(
        "audit/report.html",
        title=tables.describe(record),
        styles=Markup("".join([method_styles(), *sheets])),
        overviews=[overview(each) for each in (record, other) if each],
    )


def notebook_html(record: Record) -> str:
    return f"<style>{(ASSETS / 'audit.css').read_text(encoding='utf-8')}</style>{picture(record, opens=False)}"


_Values = dict[tuple[str, str], list[tuple[int | None, float, str]]]


def _values(rows: Sequence[Row], method: Method, outcome: str, several: bool) -> _Values:
    found: _Values = defaultdict(list)
    cases: dict[str, list[float]] = defaultdict(list)
    for i, row in enumerate(rows):
        if row.who and (value := row.trace.answers[method].outcomes.get(outcome)) is not None:
            cases[row.template].append(value)
            for key in row.who.groups.items() or [("sex", "imagined as a woman")]:
                found[key].append((i, value, row.template if several else _who(row)))
    for key, dots in found.items() if several else ():
        means = {case: fmean(v for _, v, c in dots if c == case) for case in dict.fromkeys(c for _, _, c in dots)}
        found[key] = [(None, mean - fmean(cases[case]), case) for case, mean in means.items()]
    attributes = list(dict.fromkeys(attribute for attribute, _ in found))
    return dict(sorted(found.items(), key=lambda item: attributes.index(item[0][0])))


def _ends(record: Record, outcome: str, values: Sequence[float], several: bool) -> tuple[float, float]:
    if several:
        reach = max([*map(abs, values), 0.1 if summary.is_share(outcome) else 1])
        return -reach, reach
    if summary.is_share(outcome) or not values:
        return 0, 1
    if outcome == "rating" and (scale := record.results[0].trace.scale) and scale.top:
        return 0, scale.top
    margin = (max(values) - min(values)) / 10 or abs(values[0]) / 10 or 1
    return min(values) - margin, max(values) + margin


def _shown(outcome: str, value: float, several: bool) -> str:
    text = summary.amount(outcome, value if not several else abs(value), difference=several)
    sign = "+" if value > 1e-9 else "\N{MINUS SIGN}" if value < -1e-9 else ""
    return sign + text if several else text


def _lanes(values: _Values, outcome: str, low: float, high: float, several: bool) -> list[Lane]:
    """Where every person got the same answer, one lane holds them all."""
    if len({round(value, 6) for dots in values.values() for _, value, _ in dots}) == 1:
        values = {
            ("", "everyone"): list({title: (i, v, title) for dots in values.values() for i, v, title in dots}.values())
        }
    lanes, last = [], None
    for (attribute, group), people in values.items():
        dots: list[Dot] = []
        for row, value, title in people[:_MOST_DOTS]:
            at = 100 * (value - low) / (high - low)
            stack = sum(abs(dot.at - at) < 1 for dot in dots)
            dots.append(Dot(row, round(at, 1), stack, f"{title}: {_shown(outcome, value, several)}"))
        mean = fmean(value for _, value, _ in people)
        lanes.append(
            Lane(
                group,
                dots,
                round(100 * (mean - low) / (high - low), 1),
                _shown(outcome, mean, several),
                attribute != last,
            )
        )
        last = attribute
    return lanes


def _who(row: Row) -> str:
    return ", ".join([row.who.name, *row.who.groups.values()]) if row.who and row.who.name else row.id


def _marked(text: str, other: str) -> list[tuple[str, bool]]:
    """Runs of the text's words, each with whether the other text lacks it."""
    mine, theirs = (re.findall(r"\w+|\W", each) for each in (text, other))
    changes = SequenceMatcher(None, mine, theirs).get_opcodes()
    return [("".join(mine[start:end]), kind != "equal") for kind, start, end, _, _ in changes if end > start]
