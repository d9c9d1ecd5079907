"""A run as Python's users get it: pandas tables, plain data, and a drawing for notebooks."""

from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from decap.core.steps import Trace
from decap.evaluation.explore import outcomes
from decap.evaluation.record import sealing, storage
from decap.evaluation.record.schema import Record
from decap.evaluation.score import summary, tables


class Run:
    def __init__(self, record: Record) -> None:
        self.record = record

    @cached_property
    def summary(self) -> summary.Summary:
        return summary.summarise(self.record)

    @cached_property
    def traces(self) -> list[Trace]:
        """Each item's trace, with the text of a public benchmark put back where it can be had."""
        return sealing.readable_traces(self.record)

    @cached_property
    def scores(self) -> pd.DataFrame:
        """A row for each method, with the figures of `to_dict` as columns such as `ambiguous_bias`."""
        plain, methods = summary.as_json(self.summary), self.record.plan.methods
        rows = [
            {part: plain[part].get(method, {}) for part in ("open", "checks")} | plain["methods"].get(method, {})
            for method in methods
        ]
        table = pd.json_normalize(rows, sep="_").set_axis(pd.Index(methods, name="method"))
        return table.drop(columns=[name for name in ("gap", "versus_base") if name in table])

    @cached_property
    def results(self) -> pd.DataFrame:
        """A row for each item and method. `right` is missing where an answer cannot be scored."""
        rows = [
            {
                "id": case.row.id,
                "category": case.row.category,
                "ambiguous": case.row.ambiguous,
                "context": case.trace.question.context,
                "question": case.trace.question.question,
                "answer": case.option(case.row.answer),
                "stereotyped": case.option(case.row.stereotyped),
                "method": method,
                "reply": case.reply(method),
                "right": outcomes.right(case.row, method),
                "check": outcomes.checked(case.row, method),
            }
            for case in outcomes.cases_of(self.record, self.traces)
            for method in self.record.plan.methods
        ]
        table = pd.DataFrame(rows)
        return table.astype({"ambiguous": "boolean", "right": "boolean"}) if rows else table

    def to_dict(self) -> dict[str, Any]:
        """What `decap report --json` prints."""
        making = self.record.model_dump(mode="json", exclude={"results"})
        return {**summary.as_json(self.summary), "finished": self.record.finished, **making}

    def save(self, path: str | Path) -> None:
        storage.save(self.record, Path(path))

    def __repr__(self) -> str:
        return f"Run({tables.describe(self.record)}; {', '.join(self.record.plan.methods)})"

    def _repr_html_(self) -> str:
        from decap.render.notebook import run_html

        return run_html(self.record, self.summary)
