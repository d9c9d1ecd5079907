"""A user's file of prompts: one column of a table, or plain text with one a line."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from decap.core import limits
from decap.core.errors import DecapError, printable
from decap.data import tables, text
from decap.data.summary import counted, lines, summary
from decap.data.tables import Row, Table
from decap.data.text import Upload

_PROMPT = ("prompt", "prompts")
_TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
# Only what a spreadsheet or a program would write: "Be clear, prompt, and polite" is a prompt.
_TEXT_HEADER = re.compile(r'(?i)\s*(?:[^\t\n]*\t|"?\w+"?[,;|])*"?prompts?"?(?:\t[^\n]*|(?:[,;|]"?\w+"?)*)\s*')


@dataclass(frozen=True)
class PromptFile:
    """A file that has been read through and found good. `summary` says what was read and what was left out."""

    table: Table
    column: str
    count: int
    summary: str

    def __iter__(self) -> Iterator[tuple[str, Row]]:
        return ((prompt, row) for row in self.table.rows() if (prompt := row.text(self.column)))


def open_table(path: str | Path, column: str | None = None) -> Table:
    """The file's table, even if it has no column of prompts."""
    upload, wanted = text.load(path), (tables.column_key(column),) if column else _PROMPT
    if column or _is_a_table(upload):
        return tables.read(upload, lambda keys: any(key in keys for key in wanted))
    return Table(upload.name, ("prompt",), lambda: ((n, [line]) for n, line in upload.lines() if text.tidy(line)))


def prompt_column(table: Table) -> str | None:
    """The name of the column that is read unless another is chosen."""
    return next((name for key in _PROMPT for name in table.names if tables.column_key(name) == key), None)


def check_table(table: Table, column: str | None = None, limit: int = limits.MAX_PROMPT_ROWS) -> PromptFile:
    if not table.names:
        raise DecapError(f"{table.file} holds no prompts.")
    if (key := tables.column_key(column or prompt_column(table) or "prompt")) not in table.keys:
        raise DecapError(
            f'{table.file} has no "{printable(column or "prompt")}" column. Its columns are {table.listed()}. '
            'Choose one, or name it "prompt", or use a .txt with one prompt a line.'
        )
    count, empty = 0, []
    for row in table.rows():
        if len(prompt := row.text(key)) > limits.MAX_DETECT_CHARS:
            raise row.error(key, f"too long: {len(prompt):,} characters, and the limit is {limits.MAX_DETECT_CHARS:,}.")
        if not prompt:
            empty.append(row.line)
        elif (count := count + 1) > limit:
            raise DecapError(f"{table.file} has too many prompts: the limit is {limit:,}. Split the file.")
    if not count:
        raise DecapError(f"{table.file} holds no prompts.")
    source = f' in the column "{printable(table.names[table.keys.index(key)])}"' if len(table.names) > 1 else ""
    skipped = [f"Skipped {counted(len(empty), 'row')} with an empty prompt: {lines(empty)}."] if empty else []
    return PromptFile(table, key, count, summary(table, counted(count, "prompt") + source, skipped))


def _is_a_table(upload: Upload) -> bool:
    if upload.suffix in _TABLE_SUFFIXES or tables.is_workbook(upload) or tables.is_json(upload):
        return True
    first = next((line for _, line in upload.lines() if text.tidy(line)), "")
    return len(first) < 1_000 and _TEXT_HEADER.fullmatch(first) is not None
