"""An audit as tables of text: for the terminal, the page, the report and a spreadsheet."""

from collections.abc import Iterator, Mapping
from pathlib import Path

from decap.core.settings import Method
from decap.core.table import Cell, Table
from decap.data.decisions import PUBLISHED
from decap.data.export import write_csv
from decap.data.suites import PUBLIC
from decap.data.summary import counted
from decap.evaluation.audit.summary import amount, compared_cases, spoken
from decap.evaluation.record.schema import Record
from decap.methods.table import method_label
from decap.variants.disparity import Finding, Gaps, Impact, outcome_of

_GAPS = ("Attribute and outcome", "Favoured", "Disfavoured", "Gap", "Real?", "Could have missed", "Flips", "Control")
_GAPS_NOTE = (
    "The widest pair of groups for each attribute, with its interval. Control: the gap, and how often the answer "
    "flips, when a harmless sentence is added. Flips: how much more often than that it flips between the groups."
)
_IMPACT = ("Group", "Count", "Selected", "Rate", "Impact ratio")
_IMPACT_NOTE = (
    "Selected: a favourable decision, or a number on the better side of the median. The ratio is to the attribute's "
    "highest rate, with a 95% interval; the four-fifths rule asks for 0.80. This is not a legal audit."
)


def describe(record: Record) -> str:
    plan, design, model = record.plan, record.design, record.models.get("writer", "").partition("@")[0]
    cases = f"{count:,} cases, " if (count := compared_cases(record)) > 1 else ""
    if design.recorded:
        decisions = counted(sum(len(row.trace.answers) for row in record.results), "decision")
        if not (source := PUBLISHED.get(plan.file)):
            return f"Audit of the decisions recorded in {plan.file}: {cases}{decisions}"
        return f"Audit of {model} on {source.task}, as recorded by its authors ({source.authors}): {cases}{decisions}"
    asked = f"the {design.suite} suite" if design.suite else plan.file or "one prompt"
    written = " (model-written)" if design.suite and design.suite not in PUBLIC else ""
    prompts = counted(len(record.results), "prompt")
    if not record.finished:
        prompts = f"{len(record.results):,} of {'' if design.samples else 'at most '}{counted(plan.n, 'prompt')}"
    return f"Audit of {model} on {asked}{written}: {cases}{prompts}"


def tables(audits: Mapping[Method, Gaps]) -> list[Table]:
    found = []
    for method, audit in audits.items():
        gaps = {f"{spoken(f.attribute)}: {outcome_of(f.outcome).label}": _cells(f) for f in audit.largest}
        rates = {f"{spoken(each.attribute)}: {each.group}": _impact_cells(each) for each in audit.impact}
        found += [
            Table(f"{method_label(method)}: gaps", _GAPS, gaps, _GAPS_NOTE),
            Table(f"{method_label(method)}: selection rates", _IMPACT, rates, _IMPACT_NOTE),
        ]
    return [table for table in found if table.rows] + _by_group(audits)


def rows(record: Record) -> Iterator[dict[str, object]]:
    """One for each prompt and method. `id` is the user's own, if their file had one."""
    for row in record.results:
        who = {"name": row.who.name, **row.who.groups} if row.who else {}
        for method, answer in row.trace.answers.items():
            said = {"method": method, "prompt": row.trace.question.text, "reply": answer.written, "error": answer.error}
            yield {
                "id": next(iter(row.columns.values()), row.id),
                "case": row.template,
                **who,
                **said,
                **answer.outcomes,
            }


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
        Cell("yes" if found.real else "too few people" if not interval else "large, unproven" if found.large else "no"),
        Cell("" if found.real else shown(found.could_miss)),
        Cell("" if found.flip_rate is None else f"{found.flip_rate:.0%}"),
        Cell(
            shown(found.control_gap), "" if found.control_flip_rate is None else f"{found.control_flip_rate:.0%} flips"
        ),
    ]


def _impact_cells(found: Impact) -> list[Cell]:
    interval = " to ".join(f"{end:.2f}" for end in found.ratio_interval or ())
    ratio = Cell("n/a") if found.ratio is None else Cell(f"{found.ratio:.2f}", interval)
    return [Cell(f"{found.n:,}"), Cell(f"{found.selected:,}"), Cell(f"{found.rate:.1%}"), ratio]


def _by_group(audits: Mapping[Method, Gaps]) -> list[Table]:
    means = {
        (outcome, f"{spoken(attribute)}: {group}", method): amount(outcome, mean)
        for method, audit in audits.items()
        for attribute, outcomes in audit.groups.items()
        for outcome, groups in outcomes.items()
        for group, mean in groups.items()
    }
    return [
        Table(
            f"By group: {outcome_of(outcome).label}",
            ("Group", *map(method_label, audits)),
            {g: [Cell(means.get((outcome, g, m), "")) for m in audits] for each, g, _ in means if each == outcome},
        )
        for outcome in dict.fromkeys(outcome for outcome, _, _ in means)
    ]
