"""A run's downloads. The browser saves the text itself, so no visitor's file waits on the server for another."""

import re
from pathlib import Path
from typing import Any

from decap.core.errors import DecapError
from decap.data.summary import counted
from decap.evaluation.audit.tables import write_rows
from decap.evaluation.explore.spreadsheet import write_cases
from decap.evaluation.explore.view import Runs, View
from decap.evaluation.record import storage
from decap.render.explorer import Order, in_order
from decap.render.markup import note
from decap.render.report import panels_for, report_html
from decap.ui.evaluation.explorer import matching
from decap.ui.evaluation.opening import NOTHING
from decap.ui.evaluation.widgets import as_file

SAVE = """(file) => {
  if (!file) return null;
  const href = URL.createObjectURL(new Blob([file.text]));
  Object.assign(document.createElement('a'), {download: file.name, href}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
  return null;
}"""


def download(
    kind: str, runs: Runs, view: View | None, other: Any, order: Order, wanted: Any, *filters: Any
) -> tuple[dict[str, str] | None, str]:
    """The CSV follows the explorer's filters and order, and the report holds the comparison that is on show."""
    if view is None:
        return None, note("The server holds no run to download: reload the page, or open a record.", "error")
    plan, method, said = view.record.plan, view.method(wanted), ""
    stem = view.stem or f"{Path(plan.file).stem or plan.benchmark}-run-{view.name.partition('.')[0]}"
    name = re.sub(r"[^\w-]+", "-", f"decap-{stem}")[:100]
    try:
        with as_file(f"download.{kind}") as path:
            if kind == "csv" and not panels_for(view).scored:
                said = write_rows(path, view.record)
            elif kind == "csv":
                cases = in_order(matching(view, wanted, *filters), method, order)
                said = write_cases(path, plan, cases, view.columns)
                if len(cases) < len(view.cases):
                    name += f"-{len(cases)}-of-{len(view.cases)}"
                    said = f"The CSV holds the {counted(len(cases), 'item')} that the filters let through. {said}"
            elif kind == "json":
                storage.save(view.record, path)
            else:
                path.write_bytes(
                    report_html(view, method, None if other in (None, NOTHING) else runs.pick(other)).encode()
                )
            return {"name": f"{name}.{kind}", "text": path.read_bytes().decode()}, note(said)
    except DecapError as error:
        return None, note(str(error), "error")
