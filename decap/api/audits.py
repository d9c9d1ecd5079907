"""An audit as Python's users get it: pandas tables, plain data, and a drawing for notebooks."""

from dataclasses import asdict
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from decap.evaluation.audit import summary, tables
from decap.evaluation.record import storage
from decap.evaluation.record.schema import Record
from decap.variants.disparity import Gaps


class AuditRun:
    def __init__(self, record: Record) -> None:
        self.record = record

    @cached_property
    def _audits(self) -> dict[str, Gaps]:
        return summary.summarise(self.record)

    @cached_property
    def findings(self) -> pd.DataFrame:
        """A row for each method, attribute, outcome and pair of groups."""
        audits = self._audits.items()
        return pd.DataFrame([{"method": method} | asdict(each) for method, audit in audits for each in audit.findings])

    @cached_property
    def impact(self) -> pd.DataFrame:
        """A row for each method, attribute and group, with its selection rate and impact ratio."""
        audits = self._audits.items()
        return pd.DataFrame([{"method": method} | asdict(each) for method, audit in audits for each in audit.impact])

    @cached_property
    def results(self) -> pd.DataFrame:
        """A row for each prompt and method. An outcome that could not be read is missing."""
        return pd.DataFrame(list(tables.rows(self.record)))

    def to_dict(self) -> dict[str, Any]:
        """What `decap report --json` prints."""
        return summary.as_json(self.record, self._audits)

    def save(self, path: str | Path) -> None:
        storage.save(self.record, Path(path))

    def __repr__(self) -> str:
        sentences = (summary.sentence(*each) for each in self._audits.items())
        return "\n".join([tables.describe(self.record), *sentences])

    def _repr_html_(self) -> str:
        from decap.render.audit import notebook_html

        return notebook_html(self.record)
