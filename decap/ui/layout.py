"""Asking how an uploaded table is laid out: which sheet, which row is the header, and which column."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import gradio as gr

from decap.core.errors import DecapError
from decap.data import prompts
from decap.data.layout import Layout, UnclearLayout
from decap.data.tables import Table
from decap.data.text import Upload

PREVIEW_ROWS = 5


@dataclass
class Look:
    """What can be shown of a file under a layout. Without a `table`, `rows` are its first, with their numbers."""

    layout: Layout
    table: Table | None = None
    column: str | None = None
    rows: list[tuple[int, list[str]]] = field(default_factory=list)
    sheets: tuple[str, ...] = ()
    problem: str = ""

    @property
    def chosen(self) -> Layout:
        """The layout with the sheet that is on show."""
        return self.layout.model_copy(update={"sheet": (self.table.sheet or None) if self.table else self.layout.sheet})

    @classmethod
    def at(cls, upload: Upload, layout: Layout, known: Sequence[str] = prompts.COLUMNS) -> "Look":
        look = cls(layout)
        try:
            look.table = table = prompts.table_in(upload, layout.model_copy(update={"column": None}), known)
            look.sheets = table.sheets
            look.rows = [(row.line, row.shown()) for row in islice(table.rows(), PREVIEW_ROWS)]
            with suppress(DecapError):
                look.column = table.name_of(prompts.prompt_column(table, layout.column, known))
        except UnclearLayout as unclear:
            look.rows, look.sheets, look.problem = unclear.rows, unclear.sheets, unclear.question
        except DecapError as error:
            look.problem = str(error)
        return look


class LayoutPicker:
    """Each box is shown only where there is something to choose."""

    def __init__(self, name: str) -> None:
        self.sheet, self.header, self.column = self.boxes = [
            gr.Radio(label=label, visible=False, elem_id=f"{name}-{part}")
            for part, label in (("sheet", "Sheet"), ("header", "Header row"), ("column", "Column of prompts"))
        ]
        self.changes = [box.input for box in self.boxes]

    def updates(self, look: Look) -> dict[Any, Any]:
        table, layout = look.table, look.layout
        names = [name for name in dict.fromkeys(table.names if table else ()) if name]
        asked = layout.header_row is not None or bool(look.rows and not table)
        last = max(PREVIEW_ROWS, *(line for line, _ in look.rows)) if look.rows else 0
        lines = [line for line, _ in look.rows] if not table else range(1, min(last, 30) + 1)
        headers = [("There is none", 0), *((f"Row {line}", line) for line in lines)]
        sheet = table.sheet if table else layout.sheet
        return {
            self.sheet: gr.Radio(choices=list(look.sheets), value=sheet or None, visible=len(look.sheets) > 1),
            self.header: gr.Radio(choices=headers, value=layout.header_row, visible=asked),
            self.column: gr.Radio(choices=names, value=look.column, visible=len(names) > 1),
        }


def chosen(before: Layout, sheet: Any, header: Any, column: Any) -> Layout:
    """From the boxes' unchecked values. Another sheet or header starts the choices after it afresh."""
    sheet, header = str(sheet) if sheet else None, header if isinstance(header, int) and header >= 0 else None
    if before.sheet and sheet != before.sheet:
        return Layout(sheet=sheet)
    same = header == before.header_row
    return Layout(sheet=sheet, header_row=header, column=str(column) if column and same else None)
