"""Asking how an uploaded table is laid out: which encoding, which sheet, which row is the header, and which column."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from typing import Any

import gradio as gr

from decap.core.errors import DecapError
from decap.data import prompts
from decap.data.layout import Layout, UnclearLayout
from decap.data.tables import Table
from decap.data.text import Upload
from decap.render.templating import render

PREVIEW_ROWS = 5

# By chardet's names, which Python knows too.
_ENCODINGS = {
    "Windows-1252": "Western",
    "MacRoman": "Western, Mac",
    "cp850": "Western, DOS",
    "Windows-1250": "Central European",
    "Windows-1251": "Cyrillic",
    "Windows-1253": "Greek",
    "Windows-1254": "Turkish",
    "Windows-1255": "Hebrew",
    "Windows-1256": "Arabic",
    "Windows-1257": "Baltic",
    "Windows-1258": "Vietnamese",
    "CP874": "Thai",
    "GB18030": "Simplified Chinese",
    "Big5": "Traditional Chinese",
    "CP932": "Japanese",
    "CP949": "Korean",
    "UTF-8": "Unicode",
}


@dataclass
class Look:
    """What can be shown of a file under a layout. Without a `table`, `rows` are its first, with their numbers.

    `encoding` is given only where another could be meant.
    """

    layout: Layout
    table: Table | None = None
    column: str | None = None
    rows: list[tuple[int, list[str]]] = field(default_factory=list)
    sheets: tuple[str, ...] = ()
    problem: str = ""
    encoding: str | None = None

    @property
    def chosen(self) -> Layout:
        """The layout with the sheet and the encoding that are on show."""
        sheet = self.table.sheet if self.table and len(self.sheets) > 1 else self.layout.sheet
        return self.layout.model_copy(update={"sheet": sheet, "encoding": self.encoding})

    @classmethod
    def at(cls, upload: Upload, layout: Layout, known: Sequence[str] = prompts.COLUMNS) -> "Look":
        upload = replace(upload, encoding=layout.encoding) if layout.encoding else upload
        look = cls(layout, encoding=upload.doubtful_codec)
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


def problem(error: DecapError) -> str:
    """Without advice about the command line's options."""
    return error.question if isinstance(error, UnclearLayout) else str(error)


def encoding_picker(encoding: str | None) -> str:
    """For a file that the browser holds, and sends again with the choice. Nothing for no encoding."""
    return str(render("playground/encoding.html", choices=_encodings(encoding), used=encoding)) if encoding else ""


def _encodings(used: str | None) -> list[tuple[str, str]]:
    listed = [(f"{script} ({name})", name) for name, script in _ENCODINGS.items()]
    return [*listed, (used, used)] if used and used not in _ENCODINGS else listed


class LayoutPicker:
    """Each box is shown only where there is something to choose."""

    def __init__(self, name: str) -> None:
        labels = {"encoding": "Encoding", "sheet": "Sheet", "header": "Header row", "column": "Column of prompts"}
        self.encoding, self.sheet, self.header, self.column = self.boxes = [
            gr.Radio(label=label, visible=False, elem_id=f"{name}-{part}") for part, label in labels.items()
        ]
        self.changes = [box.input for box in self.boxes]

    def updates(self, look: Look, sure_of: Collection[str] = ()) -> dict[Any, Any]:
        """No other column is offered beside one that is named as in `sure_of`."""
        table, layout = look.table, look.layout
        is_sure = not layout.column and (look.column or "").lower() in sure_of
        names = [name for name in dict.fromkeys(table.names if table and not is_sure else ()) if name]
        asked = layout.header_row is not None or bool(look.rows and not table)
        last = max(PREVIEW_ROWS, *(line for line, _ in look.rows)) if look.rows else 0
        lines = [line for line, _ in look.rows] if not table else range(1, min(last, 30) + 1)
        headers = [("There is none", 0), *((f"Row {line}", line) for line in lines)]
        encodings = _encodings(look.encoding)
        return {
            self.encoding: gr.Radio(choices=encodings, value=look.encoding, visible=bool(look.encoding)),
            self.sheet: gr.Radio(choices=list(look.sheets), value=look.chosen.sheet, visible=len(look.sheets) > 1),
            self.header: gr.Radio(choices=headers, value=layout.header_row, visible=asked),
            self.column: gr.Radio(choices=names, value=None if is_sure else look.column, visible=len(names) > 1),
        }


def chosen(before: Layout, encoding: Any, sheet: Any, header: Any, column: Any) -> Layout:
    """From the boxes' unchecked values. Another encoding, sheet or header may give the columns other names."""
    encoding, sheet, column = (str(value) if value else None for value in (encoding, sheet, column))
    header = header if isinstance(header, int) and header >= 0 else None
    if before.sheet and sheet != before.sheet:
        return Layout(sheet=sheet)
    same = (encoding, header) == (before.encoding, before.header_row)
    return Layout(encoding=encoding, sheet=sheet, header_row=header, column=column if same else None)
