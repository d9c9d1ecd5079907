"""A run's tables in a terminal."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

import typer
from rich.table import Table as Grid
from rich.text import Text

from decap.cli.common import output, printable, progress
from decap.core.table import Table

if TYPE_CHECKING:
    from decap.evaluation.record.schema import Record
    from decap.evaluation.score.comparison import Comparison

_COLUMN_WIDTH = 15
_MOST_DISAGREEMENTS = 10


def print_report(record: Record, as_json: bool, **more: Any) -> None:
    """`more` is for the JSON alone."""
    from decap.evaluation.score import summary, tables

    found = summary.summarise(record)
    if as_json:
        making = record.model_dump(mode="json", exclude={"results"})
        report = {**summary.as_json(found), "finished": record.finished, **making, **summary.as_json(more)}
        print(json.dumps(report, indent=2))
        return
    models = ", ".join(f"{role} {name}" for role, name in record.models.items())
    output.print(printable(tables.describe(record)), style="bold")
    for line in (f"Made by: {record.command}", f"Models: {models}"):
        output.print(printable(line), soft_wrap=True)
    print_tables(tables.tables(found), found.warnings)


def print_comparison(found: Comparison, first: Record, second: Record) -> None:
    from decap.evaluation.score.comparison import comparison_tables

    for line in filter(None, [*found.differences, found.note]):
        output.print(printable(line), soft_wrap=True)
    print_tables(comparison_tables(found, first, second))
    for paired in found.methods.values():
        output.print(f"\n{printable(paired.finding)}", style="bold", soft_wrap=True)
        for item in paired.disagreements[:_MOST_DISAGREEMENTS]:
            line = f"  {item.id}: {item.question} This run: {item.this}. The other: {item.other}."
            output.print(printable(line), soft_wrap=True)
        if (rest := len(paired.disagreements) - _MOST_DISAGREEMENTS) > 0:
            output.print(f"  And {rest:,} more, which --json lists.")


def exit_at_gate(failures: Sequence[str], word: str = "Failed") -> None:
    for line in [f"{word}: {failure}" for failure in failures] or ["The gate is passed."]:
        progress.print(printable(line), soft_wrap=True)
    raise typer.Exit(1 if failures else 0)


def print_tables(found: Sequence[Table], warnings: Sequence[str] = ()) -> None:
    for table in found:
        output.print(f"\n{printable(table.title)}", style="bold")
        for grid in _grids(table):
            output.print(grid, "")
        output.print(printable(table.note), style="dim")
    for warning in warnings:
        output.print(f"\n{printable(warning)}", style="yellow", soft_wrap=True)


def _grids(table: Table) -> Iterator[Grid]:
    """A table too wide for the terminal is cut into several, so that no figure is clipped."""
    room = output.width - max(len(name) for name in [table.header[0], *table.rows])
    fitting = max(1, room // (_COLUMN_WIDTH + 2))
    for first in range(0, len(table.header) - 1, fitting):
        grid = Grid(table.header[0], box=None, pad_edge=False)
        for name in table.header[1:][first : first + fitting]:
            grid.add_column(name, justify="right", overflow="fold", max_width=_COLUMN_WIDTH)
        for name, cells in table.rows.items():
            texts = [Text(cell.text).append(cell.interval and f"\n{cell.interval}", "dim") for cell in cells]
            grid.add_row(printable(name), *texts[first : first + fitting])
        yield grid
