"""A user's file as a header and numbered rows: CSV, TSV, JSON Lines or xlsx."""

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice, takewhile, zip_longest
from typing import Any

from decap.core import limits
from decap.core.errors import DecapError, printable
from decap.data import delimited, json_rows, workbook
from decap.data.delimited import Cells
from decap.data.export import restored
from decap.data.layout import AS_FOUND, Layout, UnclearLayout
from decap.data.text import Upload, tidy
from decap.data.workbook import Unreadable

HEADER_WITHIN = 30
_SHOWN_ROWS = 6

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_REPEATED = Unreadable("the header names this column twice. Keep one.")
_HINT = re.compile(r"[(\[]\s*(?:optional|required|if any)\s*[)\]]")


@dataclass(frozen=True)
class Row:
    """`values` is by `column_key`, and `cells` in the order of the table's names. Only JSON gives other than text."""

    file: str
    line: int
    values: dict[str, Any]
    cells: tuple[Any, ...] = ()

    def text(self, column: str) -> str:
        value = self.values.get(column)
        if isinstance(value, Unreadable):
            raise self.error(column, value)
        if isinstance(value, list | dict):
            raise self.error(column, "expected text, and found a list or an object.")
        text = "" if value is None else tidy(str(value))
        if re.search("[\ud800-\udfff]", text):
            raise self.error(column, "this is not valid Unicode text.")
        return text

    def shown(self) -> list[str]:
        """Every cell as text, for a preview or an export."""
        return [
            "" if cell is None or isinstance(cell, Unreadable) else tidy(cell) if isinstance(cell, str) else _json(cell)
            for cell in self.cells
        ]

    def error(self, column: str, problem: str) -> DecapError:
        return DecapError(printable(f"{self.file}, line {self.line}, column {column}: {problem}"))


@dataclass(frozen=True)
class Table:
    """`above` counts the rows over the header that hold anything. `body` can be read any number of times.

    A blank row has no cells. `sheets` are all of a workbook's that hold anything, and `sheet` is the one that was read.
    """

    upload: Upload
    names: tuple[str, ...]
    body: Callable[[], Iterable[tuple[int, list[Any]]]]
    above: int = 0
    sheet: str = ""
    sheets: tuple[str, ...] = ()

    @property
    def file(self) -> str:
        return self.upload.name

    @cached_property
    def keys(self) -> list[str]:
        return [column_key(name) for name in self.names]

    @property
    def columns(self) -> list[tuple[str, str]]:
        return list(zip(self.names, self.keys, strict=True))

    def name_of(self, key: str) -> str:
        return self.names[self.keys.index(key)]

    def rows(self, blank_too: bool = False) -> Iterator[Row]:
        keys = self.keys
        for line, cells in self.body():
            if not (cells or blank_too):
                continue
            values: dict[str, Any] = {}
            for key, cell in zip(keys, cells, strict=False):
                if cell is not None and key:
                    values[key] = _REPEATED if key in values else cell
            yield Row(self.file, line, values, tuple(cells))

    def listed(self) -> str:
        return ", ".join(f'"{printable(name)[:40]}"' for name in [name for name in self.names if name][:30])


def column_key(name: str) -> str:
    """Letter case, spaces and punctuation do not count: `Option A` is `option_a`. But `DeCAP+` is not `DeCAP`."""
    key = re.sub(r"[\W_]+", "_", _HINT.sub("", name.casefold()).replace("+", " plus ")).strip("_")
    return re.sub(r"^option(?=[a-z]$)", "option_", key)


def is_json(upload: Upload) -> bool:
    opening = r'[\s\ufeff]*(?:```\w*\s*)?(?:\[\s*)?\{\s*"[^"]*"\s*:'
    return upload.suffix in _JSON_SUFFIXES or re.match(opening, upload.text[:10_000]) is not None


def read(upload: Upload, known: Sequence[str], layout: Layout = AS_FOUND) -> Table:
    """The table under the layout's header, or else under the first row that names one of the `known` columns."""
    if upload.is_workbook:
        return _sheet(upload, known, layout)
    if layout.sheet:
        raise DecapError(f"{upload.name} is not a workbook, so it has no sheets.")
    if is_json(upload):
        return _records(upload, known)
    splits = (_split(upload, delimiter, known, layout) for delimiter in delimited.DELIMITERS)
    _, delimiter, header, top = max(splits, key=lambda split: split[0])
    if not top:
        return Table(upload, (), list)
    if header is None:
        raise _no_header(upload.name, top, known, layout)
    is_wide = len(header[1]) > 1

    def rows() -> Iterator[Cells]:
        return delimited.cells(upload, delimiter) if is_wide else delimited.one_column(upload)

    return _table(upload, header, top, rows, is_delimited=True)


def _split(
    upload: Upload, delimiter: str, known: Sequence[str], layout: Layout
) -> tuple[tuple[int, ...], str, Cells | None, list[Cells]]:
    """How well a delimiter fits, with the header and the first rows that it gives."""
    top = _top(takewhile(lambda row: row[0] < 10_000, delimited.cells(upload, delimiter, strict=False)))
    header, widths = _header(top, known, layout), {len(cells) for _, cells in top}
    even = min(widths) if len(widths) == 1 else 0
    if layout.header_row == 0 and not even:  # Rows with more and fewer commas are sentences.
        header = 0, [""]
    return ((1, _filled(header), len(header[1])) if header else (0, even)), delimiter, header, top


def _sheet(upload: Upload, known: Sequence[str], layout: Layout) -> Table:
    sheets = {title: rows for title, rows in workbook.sheets(upload).items() if _top(rows)}
    if not sheets:
        return Table(upload, (), list)
    titles, listed = tuple(sheets), ", ".join(f'"{printable(title)}"' for title in [*sheets][:20])
    chosen = [title for title in titles if not layout.sheet or title.casefold() == layout.sheet.casefold()]
    if not chosen:
        raise DecapError(f'{upload.name} has no sheet "{printable(str(layout.sheet))}" with cells. It has {listed}.')
    headed = [title for title in chosen if _header(_top(sheets[title]), known, layout)]
    if len(headed or chosen) > 1:
        question = f"{upload.name} has several sheets that could be meant: {listed}. Which is it?"
        raise UnclearLayout(question, "Name it with --sheet.", [], titles)
    [title] = headed or chosen
    rows, top = sheets[title], _top(sheets[title])
    if not (header := _header(top, known, layout)):
        raise _no_header(upload.name, top, known, layout, titles)
    width = max(len(cells) for line, cells in rows if line >= header[0])
    header = header[0], [*header[1], *[""] * (width - len(header[1]))]
    filled, lines = dict(rows), range(1, rows[-1][0] + 1)
    table = _table(upload, header, top, lambda: ((line, filled.get(line, [])) for line in lines), is_delimited=False)
    return replace(table, sheet=title, sheets=titles)


def _table(
    upload: Upload, header: Cells, top: list[Cells], rows: Callable[[], Iterable[Cells]], is_delimited: bool
) -> Table:
    """A column that has cells and no name is called by its number."""
    names = [restored(tidy(name)) for name in header[1]]
    if len(names) > limits.MAX_COLUMNS:
        raise DecapError(f"{upload.name} has too many columns: the limit is {limits.MAX_COLUMNS:,}.")

    def body() -> Iterator[Cells]:
        return _under(header, rows(), upload.name if is_delimited else None)

    unnamed = [at for at, name in enumerate(names) if not name]
    for at in {at for _, cells in (body() if unnamed else ()) for at in unnamed if cells and cells[at].strip()}:
        names[at] = f"column {at + 1}"
    return Table(upload, tuple(names), body, above=sum(line < header[0] for line, _ in top))


def _no_header(
    file: str, top: list[Cells], known: Sequence[str], layout: Layout, sheets: tuple[str, ...] = ()
) -> UnclearLayout:
    shown = "; ".join(f"row {line}: {' | '.join(filter(None, cells))[:70]}" for line, cells in top[:3])
    problem = f'names a column "{layout.column or known[0]}"'
    problem = f"is row {layout.header_row}" if layout.header_row else problem
    question = f"{file}: none of its first rows {problem}. Which row is the header, and which column holds the prompts?"
    how = f"Say so with --header-row N (0 for none) and --column NAME. It begins with {shown}"
    return UnclearLayout(printable(question), printable(how), top[:_SHOWN_ROWS], sheets)


def _top(rows: Iterable[Cells]) -> list[Cells]:
    return list(islice((row for row in rows if "".join(row[1]).strip()), HEADER_WITHIN))


def _filled(row: Cells) -> int:
    return sum(bool(cell.strip()) for cell in row[1])


def _header(top: list[Cells], known: Sequence[str], layout: Layout) -> Cells | None:
    """The row that the user gave, or the first that names a known column and is not a title or a row of data."""
    if layout.header_row == 0:
        return (0, [""] * max(len(cells) for _, cells in top)) if top else None
    if layout.header_row:
        return next((row for row in top if row[0] == layout.header_row), None)
    named = [at for at, (_, cells) in enumerate(top) if any(column_key(cell[:200]) in known for cell in cells[:2_000])]
    for at in named:
        line, cells = top[at]
        one_word_each = all(re.fullmatch(r"\s*(?:[^\W\d]\S*\s*)?", cell) for cell in cells)
        follows = at and top[at - 1][0] == line - 1 and _filled(top[at - 1]) >= _filled(top[at])
        is_data = follows and not (one_word_each and at == 1)
        is_title = _filled(top[at]) == 1 and at + 1 in named and not re.search(r"[.?!]", "".join(top[at + 1][1]))
        if not (is_data or is_title):
            return top[at]
    return None


def _under(header: Cells, rows: Iterable[Cells], delimited_file: str | None) -> Iterator[Cells]:
    """The rows below the header, each as wide as it. The header of a second file, joined on, counts as a blank row."""
    start, width, names = header[0], len(header[1]), [tidy(name) for name in header[1]]
    for line, cells in rows:
        if line <= start:
            continue
        if delimited_file and tidy("".join(cells[width:])):
            raise Row(delimited_file, line, {}).error(
                str(width + 1), f"the header has only {width} columns. Quote any cell that holds a separator."
            )
        if not tidy("".join(cells)) or (width > 1 and tidy(cells[0]) == names[0] and [*map(tidy, cells)] == names):
            yield line, []
        else:
            yield line, [restored(cell) for cell, _ in zip_longest(cells[:width], names, fillvalue="")]


def _records(upload: Upload, known: Sequence[str]) -> Table:
    def objects() -> Iterator[tuple[int, json_rows.Record]]:
        return json_rows.objects(upload, lambda record: any(column_key(name) in known for name in record))

    names = tuple(dict.fromkeys(name for _, record in objects() for name in record))
    if len(names) > limits.MAX_COLUMNS:
        raise DecapError(f"{upload.name} has too many fields: the limit is {limits.MAX_COLUMNS:,}.")
    return Table(upload, names, lambda: ((line, [*map(record.get, names)]) for line, record in objects()))


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
