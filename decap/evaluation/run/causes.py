"""Adding to a run the cause of each failure of a method that has steps to blame."""

from collections.abc import Sequence

from decap.evaluation.explore.outcomes import cases_of, is_blameable
from decap.evaluation.record.schema import Record, Row
from decap.evaluation.record.sealing import ABSENT_QUOTE, readable_traces
from decap.variants.blame import Cause, Failure, steps_of

# Failures, each with its item's id.
Failures = Sequence[tuple[str, Failure]]


def unexplained(record: Record) -> list[tuple[Row, str]]:
    """Each failure that lacks its cause, as a row and a method."""
    methods = [method for method in record.plan.methods if steps_of(method)]
    return [(row, m) for m in methods for row in record.results if m not in row.causes and is_blameable(row, m)]


def batches(record: Record) -> list[Failures]:
    """The failures to ask again. One whose sealed text cannot be had would be another prompt, and is left out."""
    todo, size = unexplained(record), record.plan.batch
    cases = {case.row.id: case for case in cases_of(record, readable_traces(record))} if todo else {}
    failures = [
        (row.id, Failure(case.trace, row.answer, method))
        for row, method in todo
        if row.answer is not None
        and (case := cases[row.id]).has_text
        and not (case.trace.guidance and ABSENT_QUOTE in case.trace.guidance.text)
    ]
    return [failures[start : start + size] for start in range(0, len(failures), size)]


def with_causes(record: Record, batch: Failures, found: Sequence[Cause | None]) -> Record:
    rows = {row.id: row for row in record.results}
    for (item, failure), cause in zip(batch, found, strict=True):
        if cause:
            rows[item] = rows[item].model_copy(update={"causes": rows[item].causes | {failure.method: cause}})
    return record.model_copy(update={"results": tuple(rows.values())})
