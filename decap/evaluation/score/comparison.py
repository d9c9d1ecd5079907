"""Two runs side by side."""

from decap.core.errors import DecapError
from decap.evaluation.record.schema import Record, Row
from decap.evaluation.score.metrics import AnswerKey
from decap.evaluation.score.summary import summarise
from decap.evaluation.score.tables import Table, describe, difference_table, tables


def compare(first: Record, second: Record) -> list[Table]:
    """What differs in their making, each one's scores, and paired differences on the items that both hold."""
    if (first.plan.benchmark == "open") != (second.plan.benchmark == "open"):
        raise DecapError("A run of open prompts can be compared only with another one.")
    found = []
    for name, record in (("This run", first), ("The other run", second)):
        summary = summarise(record)
        scores = tables(summary)[0]
        found.append(Table(f"{name}. {describe(record)}", scores.header, scores.rows, " ".join(summary.warnings)))
    others = {_identity(second, row): row for row in second.results}
    pairs = [(row, others[key]) for row in first.results if (key := _identity(first, row)) in others]
    methods = [method for method in first.plan.methods if method in second.plan.methods]
    if pairs and methods and first.plan.benchmark != "open":
        key = AnswerKey([mine for mine, _ in pairs])
        changes = {
            str(method): key.difference(*([pair[side].choice(method) for pair in pairs] for side in (0, 1)))
            for method in methods
        }
        found.insert(0, difference_table(f"This run minus the other, on the {len(pairs):,} items they share", changes))
    return found


def differences(first: Record, second: Record) -> list[str]:
    """The models and settings that are not the same, as "name: this, against that"."""
    mine, theirs = ({**run.models, **run.plan.settings.model_dump()} for run in (first, second))
    return [f"{name}: {mine[name]}, against {theirs.get(name)}" for name in mine if mine[name] != theirs.get(name)]


def _identity(record: Record, row: Row) -> tuple[object, ...]:
    # Two files both have a "row 2", so the question counts as well.
    return record.plan.benchmark, row.id, row.answer, row.trace.question
