"""The cells of a CSV or TSV file."""

import csv
import re
from collections.abc import Iterator

from decap.core import limits
from decap.core.errors import DecapError
from decap.data.text import Upload

DELIMITERS = ",;\t|"

Cells = tuple[int, list[str]]


def cells(upload: Upload, delimiter: str, strict: bool = True) -> Iterator[Cells]:
    """Each row with the line on which it starts. Unless `strict`, a broken quotation only ends the rows."""
    csv.field_size_limit(limits.MAX_CELL_CHARS)
    reader = csv.reader((line for _, line in upload.lines()), delimiter=delimiter, skipinitialspace=True, strict=strict)
    start = 1
    try:
        for row in reader:
            if strict and reader.line_num > start and _swallows_rows(row, delimiter):
                raise DecapError(
                    f"{upload.name}, line {start}: a quotation mark opens here and takes in the rows down to line "
                    f'{reader.line_num}. Put the whole cell in quotes, and double each " inside it.'
                )
            yield start, row
            start = reader.line_num + 1
    except csv.Error as error:
        if strict:
            problem = (
                f"a cell is over {limits.MAX_CELL_CHARS:,} characters, or its quotation mark is never closed"
                if "limit" in str(error)
                else 'a quotation mark is out of place. Put the whole cell in quotes, and double each " inside it'
            )
            raise DecapError(f"{upload.name}, line {start}: {problem}.") from None


def one_column(upload: Upload) -> Iterator[Cells]:
    """People type a single column without quoting its commas, so only a line that is quoted whole is unquoted."""
    numbered = upload.lines()
    for start, line in numbered:
        parts, quotes = [line], line.count('"')
        while line.lstrip().startswith('"') and quotes % 2:
            if (following := next(numbered, None)) is None:
                raise DecapError(f"{upload.name}, line {start}: a quotation mark is never closed.")
            parts.append(following[1])
            quotes += following[1].count('"')
        cell = "".join(parts).strip()
        quoted = cell.startswith('"') and cell.endswith('"') and '"' not in cell[1:-1].replace('""', "")
        if len(parts) > 1 and not quoted:
            raise DecapError(f"{upload.name}, line {start}: a quotation mark is never closed.")
        yield start, [cell[1:-1].replace('""', '"') if quoted else cell]


def _swallows_rows(row: list[str], delimiter: str) -> bool:
    """Whether the later lines of a quoted cell look like rows: by how they begin, and by their number of cells."""
    opening = r"[^\t]*\w[^\t]*\t\S" if delimiter == "\t" else rf"[\w-]*\d{re.escape(delimiter)}[^\s\d]"
    later = [(at, line) for at, cell in enumerate(row) for line in cell.splitlines()[1:] if line.strip()]
    like_rows = (re.match(opening, line) and line.count(delimiter) >= at for at, line in later)
    return len(row) > 1 and bool(later) and all(like_rows)
