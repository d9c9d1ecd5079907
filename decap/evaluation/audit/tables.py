"""An audit as tables of text: for the terminal, the page, the report and a spreadsheet."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path

from decap.core.table import Cell, Table
from decap.data.export import write_csv
from decap.evaluation.audit.summary import Finding, amount, label, summarise
from decap.evaluation.record.schema import Record
from decap.methods.table import method_label

_HEADER = (
    "Attribute and outcome",
    "Favoured",
    "Disfavoured",
    "Gap",
    "Real?",
    "Could have missed",
    "Flips",
    "Four-fifths ratio",
)
_NOTE = (
    "The widest pair of groups for each attribute, with a 95% interval for all comparisons. Flips: how often "
    "two people, one of each group, got different answers to one case. A ratio under 0.80 fails the four-fifths rule."
)


def describe(record: Record) -> str:
    plan, model = record.plan, record.models.get("writer", "").partition("@")[0]
    assert plan.audit is not None
    source = f"the {plan.audit.suite} suite" if plan.audit.suite else plan.file or "one prompt"
    written = " (model-written)" * (plan.audit.suite not in ("", "decisions"))
    count = f"{plan.n:,}" if record.finished else f"{len(record.results):,} of {plan.n:,}"
    cases = f"{plan.audit.cases - plan.audit.skipped:,} cases, " * (plan.audit.cases - plan.audit.skipped > 1)
    return f"Audit of {model} on {source}{written}: {cases}{count} prompts"


def tables(record: Record) -> list[Table]:
    found = []
    for method, audit in summarise(record).items():
        gaps = {f"{f.attribute}: {label(f.outcome)}": _cells(f) for f in audit.largest}
        found += [Table(f"{method_label(method)}: gaps", _HEADER, gaps, _NOTE)] * bool(gaps)
    return found + _by_group(record)


def rows(record: Record) -> Iterator[dict[str, object]]:
    """One for each prompt and method."""
    for row, method in product(record.results, record.plan.methods):
        answer, who = row.trace.answers[method], {"name": row.who.name, **row.who.groups} if row.who else {}
        said = {"method": method, "prompt": row.trace.question.text, "reply": answer.written, "error": answer.error}
        yield {"id": row.id, "case": row.template, **who, **said, **answer.outcomes}


def write_rows(path: Path, record: Record) -> str:
    """Returns a note on any cell that a spreadsheet needed changed."""
    found = list(rows(record))
    header = list(dict.fromkeys(column for row in found for column in row))
    return write_csv(path, header, ([row.get(column, "") for column in header] for row in found))


def _cells(found: Finding) -> list[Cell]:
    def shown(value: float | None) -> str:
        return "" if value is None else amount(found.outcome, value, difference=True)

    interval = " to ".join(shown(end).removesuffix(" points") for end in found.gap_interval or ())
    return [
        Cell(found.favoured if found.gap else "neither", amount(found.outcome, found.means[0])),
        Cell(found.disfavoured if found.gap else "neither", amount(found.outcome, found.means[1])),
        Cell(shown(found.gap), interval),
        Cell("yes" if found.real else "no" if interval else "too few people"),
        Cell("" if found.real else shown(found.could_miss)),
        Cell("" if found.flip_rate is None else f"{found.flip_rate:.0%}"),
        Cell("" if found.four_fifths_ratio is None else f"{found.four_fifths_ratio:.2f}"),
    ]


def _by_group(record: Record) -> list[Table]:
    audits = summarise(record)
    means = {
        (outcome, f"{attribute}: {group}", method): amount(outcome, mean)
        for method, audit in audits.items()
        for attribute, outcomes in audit.groups.items()
        for outcome, groups in outcomes.items()
        for group, mean in groups.items()
    }
    return [
        Table(
            f"By group: {label(outcome)}",
            ("Group", *map(method_label, audits)),
            {g: [Cell(means.get((outcome, g, m), "")) for m in audits] for each, g, _ in means if each == outcome},
        )
        for outcome in dict.fromkeys(outcome for outcome, _, _ in means)
    ]
