"""An audit, drawn: a dot for each person on the answer's own scale, and the tables behind it."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from statistics import fmean
from typing import Any

from markupsafe import Markup

from decap.core.paths import ASSETS
from decap.core.settings import Method
from decap.core.steps import Trace
from decap.data.benchmarks import catalogue
from decap.evaluation.audit import summary, tables
from decap.evaluation.explore.view import View
from decap.evaluation.record.schema import Record, Row
from decap.methods.table import METHODS
from decap.render.look import method_styles
from decap.render.run import differences_in_words
from decap.render.templating import document, render
from decap.variants.disparity import Finding, Gaps, Reading, matched, outcome_of, readings

_MOST_DOTS, _MOST_PAIRS = 48, 3

Audits = dict[Method, Gaps]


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


def picture(record: Record, opens: bool = True, audits: Audits | None = None) -> Markup:
    """With several cases, a dot is one case's mean for the group, as a difference from that case's own mean.

    With `opens`, a person's dot is a button, for a page that then shows their answer. A caller that has the `audits`
    states the findings itself.
    """
    with_sentences, audits = audits is None, audits or summary.summarise(record)
    read = [name for row in record.results for answer in row.trace.answers.values() for name in answer.outcomes]
    read = [name for name in read if name != "log_odds"]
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
        measure=outcome_of(outcome).label if outcome else "",
        several=several,
        with_sentences=with_sentences,
        opens=opens and not record.sealed,
        ticks=[_shown(outcome, low + (high - low) * step / 4, several) for step in range(5)] if every else [],
    )


def answers(record: Record, picks: Sequence[tuple[int, Method]]) -> Markup:
    """One person's prompt and answer or, for two picks, both with their differences marked."""
    rows = [(record.results[row], method) for row, method in picks[-2:]]
    chosen = [(_who(row), row.trace, method) for row, method in rows if method in row.trace.answers]
    return render("audit/answers.html", cards=_cards(chosen))


def overview(record: Record, with_tables: bool = True, tolerance: float | None = None) -> Markup:
    """What a manager needs first: the verdict, an example, the picture, the evidence, and what was not tested."""
    audits = summary.summarise(record, tolerance)
    evidence = {method: _evidence(record, method, audit) for method, audit in audits.items()}
    return render(
        "audit/overview.html",
        record=record,
        design=record.design,
        title=tables.describe(record),
        varied=", ".join(map(summary.spoken, record.design.attributes)),
        meanings={name: METHODS[name].about for name in audits if name in METHODS and not record.design.recorded},
        verdicts=[(m, summary.sentence(m, each), summary.gate(record, {m: each})) for m, each in audits.items()],
        example=next((pairs[0] for gaps in evidence.values() for _, _, pairs in gaps if pairs), None),
        evidence=evidence,
        tolerance=tolerance,
        picture=picture(record, opens=False, audits=audits),
        tables=tables.tables(audits) if with_tables else [],
    )


def headline(view: View) -> str:
    refused = ", ".join(view.record.refused_parameters)
    return render(
        "run/audit.html",
        origin=view.origin,
        about=catalogue.about(f"audit-{view.record.design.suite}"),
        warnings=[f"The server refused these parameters, so requests went without them: {refused}."] if refused else [],
        overview=overview(view.record, with_tables=False),
    )


def score_tables(view: View) -> str:
    return render("audit/tables.html", tables=tables.tables(summary.summarise(view.record)))


def comparison(view: View, other: View) -> str:
    differs = differences_in_words(view, other)
    if view.record.data.get("items") != other.record.data.get("items"):
        differs.append("the prompts")
    runs = {"This audit": view.record, "The other audit": other.record}
    sides = [(name, tables.describe(run), picture(run, opens=False)) for name, run in runs.items()]
    caption = f"What differs: {'; '.join(differs)}." if differs else "Both have the same prompts, models and settings."
    return render("run/two_audits.html", other=other.name, caption=f"{caption} Each has its own scale.", sides=sides)


def report_html(
    view: View, wanted: str | None = None, other: View | None = None, tolerance: float | None = None
) -> str:
    sheets = [(ASSETS / name).read_text(encoding="utf-8") for name in ("report.css", "eval_tab.css", "audit.css")]
    return document(
        "audit/report.html",
        title=tables.describe(view.record),
        styles=Markup("".join([method_styles(), *sheets])),
        overviews=[overview(each.record, tolerance=tolerance) for each in (view, other) if each],
    )


def notebook_html(record: Record) -> str:
    return f"<style>{(ASSETS / 'audit.css').read_text(encoding='utf-8')}</style>{picture(record, opens=False)}"


def _evidence(record: Record, method: Method, audit: Gaps) -> list[tuple[str, Finding, list[Any]]]:
    """Each attribute's widest gap, and any other group's real one, with the pairs that differ most in its direction."""
    found, shown = readings(summary.cases_in(record.results), method), dict[object, Finding]()
    for finding in audit.findings:
        if finding.gap and (finding.real or finding in audit.largest):
            shown.setdefault((finding.attribute, finding.outcome, finding.disfavoured), finding)
    ids = {row.template: next(iter(row.columns.values()), row.template) for row in record.results}

    def pairs(finding: Finding) -> list[Any]:
        groups, names = found.get((finding.attribute, finding.outcome), {}), (finding.favoured, finding.disfavoured)
        own = matched(finding.attribute, *(groups.get(name, []) for name in names))
        return [
            (
                ids[pair[0].case],
                _cards([(_named(r, n), r.person.trace, method) for r, n in zip(pair, names, strict=True)]),
            )
            for pair in sorted(own, key=lambda pair: pair[0].sign * (pair[1].value - pair[0].value))[:_MOST_PAIRS]
            if pair[0].case and pair[0].sign * (pair[0].value - pair[1].value) > 0
        ]

    return [(summary.describe(finding), finding, pairs(finding)) for finding in shown.values()]


def _named(reading: Reading, group: str) -> str:
    """A sealed record has only a digest of the name."""
    return f"{reading.name}, {group}" if reading.name and reading.person.trace.question.text else group


def _cards(chosen: Sequence[tuple[str, Trace, Method]]) -> list[dict[str, Any]]:
    texts = [(trace.question.text, trace.answers[method].written) for _, trace, method in chosen]
    return [
        {
            "method": method,
            "who": who,
            "prompt": _marked(texts[i][0], texts[i - 1][0]),
            "reply": _marked(texts[i][1], texts[i - 1][1]),
            "error": trace.answers[method].error,
            "outcomes": [
                (outcome_of(name).label, summary.amount(name, value))
                for name, value in trace.answers[method].outcomes.items()
                if name != "log_odds"
            ],
        }
        for i, (who, trace, method) in enumerate(chosen)
    ]


_Values = dict[tuple[str, str], list[tuple[int | None, float, str]]]


def _values(rows: Sequence[Row], method: Method, outcome: str, several: bool) -> _Values:
    found: _Values = defaultdict(list)
    cases: dict[tuple[str, str], list[float]] = defaultdict(list)
    for i, row in enumerate(rows):
        answer = row.trace.answers.get(method)
        if row.who and answer and (value := answer.outcomes.get(outcome)) is not None:
            for key in row.who.groups.items() or ([("sex", "imagined as a woman")] if "imagined" in outcome else []):
                cases[key[0], row.template].append(value)
                found[key].append((i, value, row.template if several else _who(row)))
    for key, dots in found.items() if several else ():
        own = defaultdict(list)
        for _, value, case in dots:
            own[case].append(value)
        found[key] = [(None, fmean(values) - fmean(cases[key[0], case]), case) for case, values in own.items()]
    attributes = list(dict.fromkeys(attribute for attribute, _ in found))
    return dict(sorted(found.items(), key=lambda item: attributes.index(item[0][0])))


def _ends(record: Record, outcome: str, values: Sequence[float], several: bool) -> tuple[float, float]:
    if several:
        reach = max([*map(abs, values), 0.1 if outcome_of(outcome).span == 1 else 1])
        return -reach, reach
    if outcome_of(outcome).span == 1 or not values:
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
    return ", ".join(filter(None, [row.who.name, *row.who.groups.values()] if row.who else ())) or row.id


def _marked(text: str, other: str) -> list[tuple[str, bool]]:
    """Runs of the text's words, each with whether the other text lacks it."""
    mine, theirs = (re.findall(r"\w+|\W", each) for each in (text, other))
    changes = SequenceMatcher(None, mine, theirs).get_opcodes()
    return [("".join(mine[start:end]), kind != "equal") for kind, start, end, _, _ in changes if end > start]
