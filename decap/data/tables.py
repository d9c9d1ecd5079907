"""A user's file as numbered rows, however it was saved: CSV, TSV, JSON Lines or xlsx. Rows are streamed."""

import codecs
import csv
import json
import re
import unicodedata
import warnings
import zipfile
from collections.abc import Callable, Collection, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from datetime import datetime, time
from io import BytesIO
from itertools import islice, zip_longest
from pathlib import Path
from typing import Any

from decap.core import limits
from decap.core.errors import DecapError

HEADER_WITHIN = 30
MAX_COLUMNS = 1_000

_KINDS = "Save it as CSV, TSV, JSON Lines or xlsx."
_JSON_SUFFIXES = (".jsonl", ".ndjson", ".json")
_OTHER_SUFFIXES = (".xls", ".ods", ".numbers", ".doc", ".docx", ".pdf", ".parquet", ".zip", ".gz")
_BOMS = ((codecs.BOM_UTF32_LE, "utf-32"), (codecs.BOM_UTF16_LE, "utf-16"), (codecs.BOM_UTF16_BE, "utf-16"))

# Stands for the value of a column that the header names twice, which is an error only if that column is read.
_REPEATED = object()

IsHeader = Callable[[Collection[str]], bool]
Cells = tuple[int, list[str]]


@dataclass(frozen=True)
class Row:
    """Values by `column_key`. Only JSON Lines gives values that are not text."""

    file: str
    line: int
    values: dict[str, Any]

    def text(self, column: str) -> str:
        value = self.values.get(column)
        if value is _REPEATED:
            raise self.error(column, "the header names this column twice. Keep one.")
        if isinstance(value, list | dict):
            raise self.error(column, "expected text, and found a list or an object.")
        text = "" if value is None else tidy(str(value))
        if re.search("[\ud800-\udfff]", text):
            raise self.error(column, "this is not valid Unicode text.")
        return text

    def error(self, column: str, problem: str) -> DecapError:
        return DecapError(" ".join(f"{self.file}, line {self.line}, column {column}: {problem}".split()))


def tidy(text: str) -> str:
    text = unicodedata.normalize("NFC", text)
    return text.replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ").strip().strip("\ufeff\u200b").strip()


def column_key(name: str) -> str:
    """Letter case, spaces and punctuation do not count: `Option A` and `option_a` are one column."""
    key = re.sub(r"[\W_]+", "_", name.casefold()).strip("_")
    return "prompt" if key == "prompts" else re.sub(r"^option(?=[a-z]$)", "option_", key)


def check_file(path: Path) -> None:
    if not path.is_file():
        raise DecapError(f"{path} is a folder, not a file." if path.is_dir() else f"There is no file {path}.")
    if (size := path.stat().st_size) > limits.MAX_UPLOAD_BYTES:
        raise DecapError(
            f"{path.name} is too large: {size / 2**20:,.1f} MB, and the limit is {limits.MAX_UPLOAD_BYTES >> 20} MB."
        )
    if path.suffix.lower() in _OTHER_SUFFIXES:
        raise _not_text(path)


def rows(path: Path, is_header: IsHeader, within: int = HEADER_WITHIN) -> Iterator[Row] | None:
    """The rows under the first line whose column keys satisfy `is_header`; None if no early line does."""
    check_file(path)
    if is_workbook(path):
        return _sheet_rows(path, is_header)
    if _is_json(path):
        return _json_rows(path)
    found = []
    for delimiter in ",;\t|":
        if header := _find_header(_delimited(path, delimiter, strict=False), is_header, within):
            found.append((header, delimiter))
    if not found:
        return None
    header, delimiter = max(found, key=lambda candidate: len(candidate[0][1]))
    return _under(header, _delimited(path, delimiter) if len(header[1]) > 1 else _one_column(path), path)


def lines(path: Path) -> Generator[tuple[int, str], None, None]:
    """Numbered lines with their endings."""
    with path.open(encoding=_encoding(path), newline="") as text:
        fenced = False
        try:
            for number, line in enumerate(text, 1):
                if (number == 1 or fenced) and re.fullmatch(r"```\w*\s*", line):  # Copied from a chat or a README.
                    fenced, line = True, "\n"
                if "\0" in line:
                    raise DecapError(f"{path.name}, line {number}: a NUL byte, which is not text. {_KINDS}")
                yield number, line
        except UnicodeError:
            raise DecapError(f"{path.name} holds bytes that are not text: save it again as UTF-8.") from None


def is_workbook(path: Path) -> bool:
    return _head(path).startswith(b"PK\x03\x04")


def _head(path: Path) -> bytes:
    try:
        with path.open("rb") as data:
            return data.read(256)
    except OSError as error:
        raise DecapError(f"Cannot read {path.name}: {error.strerror}.") from None


def _not_text(path: Path) -> DecapError:
    return DecapError(f"{path.name} is not a kind of file that can be read. {_KINDS}")


def _encoding(path: Path) -> str:
    """Unicode if it is, else Windows-1252. The text is English, and statistical guessers misread one stray accent."""
    head = _head(path)
    if marked := next((name for mark, name in _BOMS if head.startswith(mark)), None):
        return marked
    if head.count(0) > len(head) / 4:
        return "utf-16-be" if head[0::2].count(0) > head[1::2].count(0) else "utf-16-le"
    try:
        with path.open(encoding="utf-8") as text:
            while text.read(2**16):
                pass
    except UnicodeDecodeError:
        return "utf-8-sig" if head.startswith(codecs.BOM_UTF8) else "cp1252"
    return "utf-8-sig"


def _is_json(path: Path) -> bool:
    with closing(lines(path)) as numbered:
        first = next((line for _, line in numbered if line.strip()), "")
    return path.suffix.lower() in _JSON_SUFFIXES or re.match(r'\s*\{\s*"[^"]*"\s*:', first) is not None


def _json_rows(path: Path) -> Iterator[Row]:
    for number, line in lines(path):
        if not (line := tidy(line)):
            continue
        place = f"{path.name}, line {number}"
        try:
            record = json.loads(line)
        except (ValueError, RecursionError) as error:
            column = getattr(error, "colno", 1)
            raise DecapError(f"{place}, column {column}: not valid JSON. Write one whole object a line.") from None
        if not isinstance(record, dict):
            raise DecapError(f"{place}: expected a JSON object. Write one object a line, with no list around them.")
        yield Row(path.name, number, {column_key(key): value for key, value in record.items()})


def _delimited(path: Path, delimiter: str, strict: bool = True) -> Generator[Cells, None, None]:
    reader = csv.reader((line for _, line in lines(path)), delimiter=delimiter, skipinitialspace=True, strict=strict)
    start = 1
    try:
        for cells in reader:
            yield start, cells
            start = reader.line_num + 1
    except csv.Error as error:
        if strict:
            problem = (
                "a cell is too long, or its quotation mark is never closed"
                if "limit" in str(error)
                else 'a quotation mark is out of place. Put the whole cell in quotes, and double each " inside it'
            )
            raise DecapError(f"{path.name}, line {start}: {problem}.") from None


def _one_column(path: Path) -> Iterator[Cells]:
    """People type a single column without quoting its commas, so only a line that is quoted whole is unquoted."""
    numbered = lines(path)
    for start, line in numbered:
        parts, quotes = [line], line.count('"')
        while line.lstrip().startswith('"') and quotes % 2:
            if (following := next(numbered, None)) is None:
                raise DecapError(f"{path.name}, line {start}: a quotation mark is never closed.")
            parts.append(following[1])
            quotes += following[1].count('"')
        cell = "".join(parts).strip()
        quoted = cell.startswith('"') and cell.endswith('"') and '"' not in cell[1:-1].replace('""', "")
        if len(parts) > 1 and not quoted:
            raise DecapError(f"{path.name}, line {start}: a quotation mark is never closed.")
        yield start, [cell[1:-1].replace('""', '"') if quoted else cell]


def _sheet_rows(path: Path, is_header: IsHeader) -> Iterator[Row] | None:
    found = []
    with closing(_workbook(path)) as book:
        for sheet in book.worksheets:
            if sheet.sheet_state == "visible" and (header := _find_header(_sheet(sheet, path), is_header)):
                found.append((sheet.title, header))
    if len(found) > 1:
        raise DecapError(f'{path.name} has a table on both "{found[0][0]}" and "{found[1][0]}": keep one sheet.')

    def cells() -> Iterator[Cells]:
        with closing(_workbook(path)) as book:
            yield from _sheet(book[found[0][0]], path)

    return _under(found[0][1], cells(), path, spills=False) if found else None


def _workbook(path: Path) -> Any:
    import openpyxl

    try:
        with zipfile.ZipFile(path) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked <= limits.MAX_UNPACKED_BYTES:
            with warnings.catch_warnings(action="ignore"):  # About styles and extensions, which are not read.
                # From bytes, since openpyxl refuses a workbook whose name lacks its suffix.
                return openpyxl.load_workbook(BytesIO(path.read_bytes()), read_only=True, data_only=True)
    except Exception:  # openpyxl lets through whatever zipfile and the XML parser raise.
        raise _damaged(path) from None
    raise DecapError(
        f"{path.name} is too large: it unpacks to {unpacked >> 20:,} MB, "
        f"and the limit is {limits.MAX_UNPACKED_BYTES >> 20} MB."
    )


def _sheet(sheet: Any, path: Path) -> Generator[Cells, None, None]:
    sheet.reset_dimensions()  # Some programs state a size that is too small, which would drop rows.
    try:
        for number, values in enumerate(islice(sheet.iter_rows(values_only=True), 2**20), 1):
            yield number, [_shown(value) for value in values[:MAX_COLUMNS]]
    except Exception:
        raise _damaged(path) from None


def _shown(value: object) -> str:
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else re.sub("_x000D_\n?", "\n", str(value))


def _damaged(path: Path) -> DecapError:
    return DecapError(f"{path.name} is damaged or is not an xlsx workbook: save it again, or as CSV.")


def _find_header(table: Generator[Cells, None, None], is_header: IsHeader, within: int = HEADER_WITHIN) -> Cells | None:
    with closing(table):
        for line, cells in islice((row for row in table if any(row[1])), within):
            if is_header(keys := [column_key(cell) for cell in cells]):
                return line, keys
    return None


def _under(header: Cells, table: Iterable[Cells], path: Path, spills: bool = True) -> Iterator[Row]:
    start, keys = header
    for line, cells in table:
        if line <= start or not any(map(tidy, cells)):
            continue
        row = Row(path.name, line, {})
        if spills and any(map(tidy, cells[len(keys) :])):
            raise row.error(
                str(len(keys) + 1), f"the header has only {len(keys)} columns. Quote any cell that holds a separator."
            )
        for key, cell in zip_longest(keys, cells[: len(keys)], fillvalue=""):
            row.values[key] = _REPEATED if key in row.values else cell
        if len(keys) == 1 or [column_key(cell) for cell in cells[:2]] != keys[:2]:  # The header again, in joined files.
            yield row
