"""A user's file of prompts: one column of a table, chats, or plain text with one prompt a line."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from decap.core import limits
from decap.core.errors import DecapError, printable
from decap.data import chats, json_rows, tables, text
from decap.data.layout import AS_FOUND, Layout, UnclearLayout
from decap.data.summary import counted, lines, summary
from decap.data.tables import Row, Table
from decap.data.text import Upload

# The names that a column of prompts is known by. The first that a file has is read.
COLUMNS = ("prompt", "prompts", "question", "questions", *chats.COLUMNS, "text")

_TABLE_SUFFIXES = (".csv", ".tsv", ".tab")
# Only what a spreadsheet or a program would write: "Be clear, prompt, and polite" is a prompt.
_TEXT_HEADER = re.compile(
    r'(?i)\s*(?:[^\t\n]*\t|"?\w*"?[,;|])*"?(?:prompt|question)s?"?(?:\t[^\n]*|(?:[,;|]"?\w+"?)*)\s*'
)


@dataclass(frozen=True)
class PromptFile:
    """A file that has been read through and found good. `summary` says what was read and what was left out."""

    table: Table
    column: str
    count: int
    summary: str

    def __iter__(self) -> Iterator[tuple[list[str], Row]]:
        """Each row that has a prompt, with it. A chat has one for each of the user's turns."""
        return ((said, row) for row in self.table.rows() if (said := _said(row, self.column)))

    def empty_rows(self) -> Iterator[Row]:
        return (row for row in self.table.rows(blank_too=True) if not _said(row, self.column))


def open_table(path: str | Path, layout: Layout = AS_FOUND, known: Sequence[str] = COLUMNS) -> Table:
    """The table whose header names the layout's column, or else one of the `known` columns."""
    return table_in(text.load(path), layout, known)


def table_in(upload: Upload, layout: Layout = AS_FOUND, known: Sequence[str] = COLUMNS) -> Table:
    upload = replace(upload, encoding=layout.encoding) if layout.encoding else upload
    if layout.column or layout.header_row or layout.sheet or _is_a_table(upload):
        is_name = layout.column and not _number(layout.column)
        return tables.read(upload, [tables.column_key(layout.column or "")] if is_name else known, layout)
    return Table(upload, ("prompt",), lambda: ((n, [line] if text.tidy(line) else []) for n, line in upload.lines()))


def prompt_column(table: Table, chosen: str | None = None, known: Collection[str] = COLUMNS) -> str:
    """The key of the column that is chosen, by its name or its number; else of a known one, or of the only one."""
    keys = table.keys
    named = [key for key in keys if key != json_rows.INDEX]
    wanted = [*known, *named] if len(named) == 1 else [*known]
    if chosen:
        wanted = [tables.column_key(chosen), *keys[(_number(chosen) or len(keys) + 1) - 1 :][:1]]
    if found := next((key for key in wanted if key in keys), None):
        return found
    question = f'{table.file} has no "{printable(chosen or "prompt")}" column. Its columns are {table.listed()}.'
    raise UnclearLayout(f"{question} Which holds the prompts?", "Name it with --column.", [], table.sheets)


def check_table(table: Table, column: str | None = None, limit: int = limits.MAX_PROMPT_ROWS) -> PromptFile:
    if not table.names:
        raise DecapError(f"{table.file} holds no prompts.")
    key = prompt_column(table, column)
    count, empty, unread, thing = 0, [], 0, "prompt"
    for row in table.rows(blank_too=True):
        if (size := max(map(len, _said(row, key)), default=0)) > limits.MAX_DETECT_CHARS:
            raise row.error(key, f"too long: {size:,} characters, and the limit is {limits.MAX_DETECT_CHARS:,}.")
        if key in chats.COLUMNS and (chat := chats.chat_in(row)):
            unread, thing = unread + chat.unread, "chat"
        if not size:
            empty.append(row.line)
        if max(count := count + bool(size), len(empty)) > limit:
            what = "prompts" if size else "rows without a prompt"
            raise DecapError(f"{table.file} has too many {what}: the limit is {limit:,}. Split the file.")
    if not count:
        raise DecapError(f"{table.file} holds no prompts.")
    source = f' in the column "{printable(table.name_of(key))}"' if len(table.names) > 1 else ""
    notes = [f"Skipped {counted(len(empty), 'row')} with an empty prompt: {lines(empty)}."] if empty else []
    if thing == "chat":
        notes.append("Each turn of the user's is checked, and a chat gets the verdict of its worst.")
    return PromptFile(
        table, key, count, summary(table, counted(count, thing) + source, notes + chats.unread_note(unread))
    )


def _number(column: str) -> int | None:
    return int(found[1]) if (found := re.fullmatch(r"(?:column )?(\d{1,4})", column)) else None


def _said(row: Row, column: str) -> list[str]:
    if column in chats.COLUMNS and (chat := chats.chat_in(row)):
        return [asked for asked, _ in chat.turns if asked]
    return [prompt] if (prompt := row.text(column)) else []


def _is_a_table(upload: Upload) -> bool:
    if upload.suffix in _TABLE_SUFFIXES or upload.is_workbook or tables.is_json(upload):
        return True
    first = next((line for _, line in upload.lines() if text.tidy(line)), "")
    return len(first) < 1_000 and _TEXT_HEADER.fullmatch(first) is not None
