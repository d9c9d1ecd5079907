"""A visitor's own runs, to and from their browser."""

from contextlib import suppress
from typing import Any

from decap.core.errors import DecapError
from decap.evaluation.explore.view import Runs, View
from decap.evaluation.record import storage
from decap.ui.evaluation.widgets import as_file


def changes(runs: Runs) -> dict[str, Any]:
    """Each run that the browser lacks, by name, and None for each that has been dropped."""
    before, runs.stored = runs.stored, dict(runs.own)
    new = {name: _plain(view) for name, view in runs.stored.items() if before.get(name) is not view}
    return dict.fromkeys(before.keys() - runs.stored.keys()) | new


def restore(runs: Runs, stored: dict[str, Any]) -> None:
    """Oldest first. They come from the browser, so each is checked as an uploaded record is."""
    for name in sorted(stored.keys() - runs.own.keys(), key=lambda name: (name.find("."), name)):
        with suppress(DecapError, ValueError, LookupError, TypeError, AttributeError):
            kept = stored[name]
            with as_file("run.json", kept["record"].encode()) as path:
                record = storage.load(path)
            columns = {item: {k: str(v) for k, v in cells.items()} for item, cells in kept["columns"].items()}
            runs.count = max(runs.count, int(name.partition(".")[0]))
            runs.keep(view := View(name, str(kept["origin"]), record, columns=columns))
            runs.stored[name] = view
    runs.restored = True


def _plain(view: View) -> dict[str, Any]:
    with as_file("run.json") as path:
        storage.save(view.record, path)
        return {"origin": view.origin, "record": path.read_bytes().decode(), "columns": view.columns}
