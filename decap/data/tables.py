"""A user's file as a header and numbered rows: CSV, TSV, JSON Lines or xlsx."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, takewhile, zip_longest
from typing import Any

from decap.core.errors import DecapError, printable
from decap.data import delimited, workbook
from decap.data.delimited import Cells
from decap.data.export import restored
from decap.data.text import Upload, tidy
from decap.data.workbook import Unreadable

HEADER_WITHIN = 30

_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_REPEATED = Unreadable("the header names this column twice. Keep one.")
_HINT = re.compile(r"[(\[]\s*(?:optional|required|if any)\s*[)\]]")

IsHeader = Callable[[Collection[str]], bool]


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
    """`above` counts the rows over the header that hold anything. `body` can be read any number of times."""

    file: str
    names: tuple[str, ...]
    body: Callable[[], Iterable[tuple[int, list[Any]]]]
    above: int = 0
    sheet: str = ""

    @property
    def keys(self) -> list[str]:
        return [column_key(name) for name in self.names]

    def rows(self) -> Iterator[Row]:
        keys = self.keys
        for line, cells in self.body():
            values: dict[str, Any] = {}
            for key, cell in zip(keys, cells, strict=False):
                if cell is not None:
                    values[key] = _REPEATED if key in values else cell
            yield Row(self.file, line, values, tuple(cells))

    def listed(self) -> str:
        return ", ".join(f'"{printable(name)[:40]}"' for name in [name for name in self.names if name][:30])


def column_key(name: str) -> str:
    """Letter case, spaces and punctuation do not count: `Option A` is `option_a`. But `DeCAP+` is not `DeCAP`."""
    key = re.sub(r"[\W_]+", "_", _HINT.sub("", name.casefold()).replace("+", " plus ")).strip("_")
    return re.sub(r"^option(?=[a-z]$)", "option_", key)


def is_workbook(upload: Upload) -> bool:
    return upload.data.startswith(b"PK\x03\x04")


def is_json(upload: Upload) -> bool:
    opening = r'[\s\ufeff]*(?:```\w*\s*)?(?:\[\s*)?\{\s*"[^"]*"\s*:'
    return upload.suffix in _JSON_SUFFIXES or re.match(opening, upload.text[:10_000]) is not None


def read(upload: Upload, is_header: IsHeader) -> Table:
    """The table under the first header that `is_header` accepts; failing that, under the widest early row."""
    if is_workbook(upload):
        return _sheet(upload, is_header)
    if is_json(upload):
        return _records(upload)
    found = []
    for delimiter in delimited.DELIMITERS:
        top = _top(takewhile(lambda row: row[0] < 10_000, delimited.cells(upload, delimiter, strict=False)))
        at = _header(top, is_header)
        found.append((at is not None, top, _widest(top) if at is None else at, delimiter))
    if not (found := [candidate for candidate in found if candidate[1]]):
        return Table(upload.name, (), list)
    _, top, at, delimiter = max(
        found, key=lambda found: (found[0], _filled(header := found[1][found[2]]), len(header[1]))
    )

    def cells() -> Iterator[Cells]:
        return delimited.cells(upload, delimiter) if len(top[at][1]) > 1 else delimited.one_column(upload)

    return Table(upload.name, _names(top[at]), lambda: _under(top[at], cells(), upload.name), at)


def _sheet(upload: Upload, is_header: IsHeader) -> Table:
    sheets = {title: rows for title, rows in workbook.sheets(upload).items() if _top(rows)}
    found = {title: at for title, rows in sheets.items() if (at := _header(_top(rows), is_header)) is not None}
    if len(found) > 1:
        first, second = map(printable, list(found)[:2])
        raise DecapError(f'{upload.name} has a table on both "{first}" and "{second}": keep one sheet.')
    if not sheets:
        return Table(upload.name, (), list)
    title = next(iter(found), None) or max(sheets, key=lambda title: len(sheets[title]))
    top = _top(sheets[title])
    at = found.get(title, _widest(top))
    return Table(upload.name, _names(top[at]), lambda: _under(top[at], sheets[title], None), at, title)


def _top(rows: Iterable[Cells]) -> list[Cells]:
    return list(islice((row for row in rows if "".join(row[1]).strip()), HEADER_WITHIN))


def _filled(row: Cells) -> int:
    return sum(bool(cell.strip()) for cell in row[1])


def _widest(top: list[Cells]) -> int:
    """The first row that is as wide as most are: a title is narrower, and a sentence with commas is the odd one."""
    widths = [_filled(row) for row in top]
    usual = max(widths, key=lambda width: (widths.count(width), width), default=0)
    return next((at for at, width in enumerate(widths) if width >= usual), 0)


def _header(top: list[Cells], is_header: IsHeader) -> int | None:
    """The first row that names the columns, and is neither a title nor a row of a table that began above it."""
    named = [at for at, (_, cells) in enumerate(top) if is_header([column_key(cell) for cell in cells[:1_000]])]
    for at in named:
        line, cells = top[at]
        one_word_each = all(re.fullmatch(r"\s*(?:[^\W\d]\S*\s*)?", cell) for cell in cells)
        is_data = at and top[at - 1][0] == line - 1 and _filled(top[at - 1]) >= _filled(top[at]) and not one_word_each
        is_title = _filled(top[at]) == 1 and at + 1 in named and not re.search(r"[.?!]", "".join(top[at + 1][1]))
        if not (is_data or is_title):
            return at
    return None


def _names(header: Cells) -> tuple[str, ...]:
    return tuple(restored(tidy(name)) for name in header[1])


def _under(header: Cells, rows: Iterable[Cells], delimited_file: str | None) -> Iterator[Cells]:
    """The rows below the header, each as wide as it. Beside a sheet's table there may be notes."""
    start, width, names = header[0], len(header[1]), [tidy(name) for name in header[1]]
    for line, cells in rows:
        if line <= start or not tidy("".join(cells)):
            continue
        if delimited_file and tidy("".join(cells[width:])):
            raise Row(delimited_file, line, {}).error(
                str(width + 1), f"the header has only {width} columns. Quote any cell that holds a separator."
            )
        if (
            width == 1 or tidy(cells[0]) != names[0] or [*map(tidy, cells)] != names
        ):  # The header again, in joined files.
            yield line, [restored(cell) for cell, _ in zip_longest(cells[:width], names, fillvalue="")]


def _records(upload: Upload) -> Table:
    names = tuple(dict.fromkeys(name for _, record in _objects(upload) for name in record))
    if len(names) > workbook.MAX_COLUMNS:
        raise DecapError(f"{upload.name} has too many fields: the limit is {workbook.MAX_COLUMNS:,}.")
    return Table(upload.name, names, lambda: ((line, [*map(record.get, names)]) for line, record in _objects(upload)))


def _objects(upload: Upload) -> Iterator[tuple[int, dict[str, Any]]]:
    """One object a line, or a list of them, whose lines are their places in it."""
    numbered = ((number, tidy(line)) for number, line in upload.lines() if tidy(line))
    if re.match(r"[\s\ufeff]*\[", upload.text):
        whole = _parsed("".join(line for _, line in upload.lines()), upload.name, 1)
        records: Iterable[tuple[int, Any]] = enumerate(whole, 1)
    else:
        records = ((number, _parsed(line, upload.name, number)) for number, line in numbered)
    for number, record in records:
        if not isinstance(record, dict):
            raise DecapError(f'{upload.name}, line {number}: expected a JSON object, such as {{"prompt": "..."}}.')
        yield number, record


def _parsed(text: str, file: str, line: int) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        place = f"{file}, line {line + getattr(error, 'lineno', 1) - 1}, column {getattr(error, 'colno', 1)}"
        raise DecapError(f"{place}: not valid JSON. Write one whole object a line.") from None


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
