"""The cells of an xlsx workbook, as a spreadsheet shows them.

openpyxl reads it, because python-calamine, though faster, gives neither a number's format nor a cell's formula.
"""

import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from datetime import datetime, time
from decimal import ROUND_HALF_UP, Decimal
from io import BytesIO
from typing import Any

from decap.core import limits
from decap.core.errors import DecapError
from decap.core.limits import MAX_COLUMNS
from decap.data.text import MAX_LINES, Upload

# Counted in XML tags, which decide openpyxl's time and memory.
_MOST_STYLE_TAGS = 50_000
_MOST_ROW_TAGS = 50_000
_MOST_TAGS = 8_000_000

_ROW = re.compile(rb"<(?:\w+:)?row\b")
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')
_UNCALCULATED = re.compile(
    rb'<(?:\w+:)?c r="([A-Z]+\d+)"(?![^<>]*t="str")[^<>]*><f\b[^<>]*(?:/>|>[^<]*</f>)(?:<v ?/>|<v></v>)?</c>'
)
_DIGITS = re.compile(r'(?P<before>(?:"[^"]*"|\\.|[^"\\#0?])*)(?P<whole>[#0,]+)(?:\.(?P<places>[#0]+))?(?P<after>.*)')


class Unreadable(str):
    """Stands in a cell that shows no value, and says why. It is an error only if the cell is used."""


def sheets(upload: Upload) -> dict[str, list[tuple[int, list[str]]]]:
    """The numbered rows of each visible sheet, without the blank ones."""
    import openpyxl

    with _refusing_damage(upload), zipfile.ZipFile(BytesIO(upload.data)) as archive:
        _check_size(archive, upload.name)
        with closing(openpyxl.load_workbook(BytesIO(upload.data), read_only=True, data_only=True)) as book:
            visible = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            # A read-only sheet tells neither of merged cells nor of formulas, so they are looked for in its XML.
            return {sheet.title: _rows(sheet, archive.read(sheet._worksheet_path), upload.name) for sheet in visible}


@contextmanager
def _refusing_damage(upload: Upload) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # About styles and extensions, which are not read.
            yield
    except DecapError:
        raise
    except Exception:  # openpyxl lets through whatever zipfile and the XML parser raise.
        raise DecapError(f"{upload.name} is damaged or is not an xlsx workbook: save it again, or as CSV.") from None


def _check_size(archive: zipfile.ZipFile, name: str) -> None:
    if (unpacked := sum(member.file_size for member in archive.infolist())) > limits.MAX_UNPACKED_BYTES:
        raise DecapError(
            f"{name} is too large: it unpacks to {unpacked >> 20:,} MB, "
            f"and the limit is {limits.MAX_UNPACKED_BYTES >> 20} MB."
        )
    tags = 0
    for part in (part for part in archive.namelist() if part.endswith((".xml", ".rels"))):
        xml = archive.read(part)
        if (tags := tags + xml.count(b"<")) > _MOST_TAGS:
            raise DecapError(f"{name} has too many cells, empty ones included: save it as CSV.")
        if part.endswith("styles.xml") and xml.count(b"<") > _MOST_STYLE_TAGS:
            raise DecapError(f"{name} has too many cell styles: save it as CSV, or paste its values into a new file.")
        start = None
        for row in _ROW.finditer(xml):
            if start and xml.count(b"<", start, row.start()) > _MOST_ROW_TAGS:
                break
            start = row.start()
        else:
            if not start or xml.count(b"<", start, xml.rfind(b"sheetData>")) <= _MOST_ROW_TAGS:
                continue
        raise DecapError(f"{name} has a row with too many cells: save it as CSV.")


def _rows(sheet: Any, xml: bytes, name: str) -> list[tuple[int, list[str]]]:
    from openpyxl.utils.cell import coordinate_to_tuple, range_boundaries

    sheet.reset_dimensions()  # Some programs state a size that is too small, which would drop rows.
    table: dict[int, list[str]] = {}
    for number, cells in enumerate(sheet.iter_rows(max_row=_last_row(xml)), 1):
        if len(cells) > MAX_COLUMNS and any(cell.value is not None for cell in cells[MAX_COLUMNS:]):
            raise DecapError(f"{name}, line {number}: too many columns. The limit is {MAX_COLUMNS:,}.")
        if any(shown := [_shown(cell) for cell in cells[:MAX_COLUMNS]]):
            table[number] = shown

    def put(row: int, column: int, text: str) -> None:
        if row in table and column <= MAX_COLUMNS:
            table[row] += [""] * (column - len(table[row]))
            table[row][column - 1] = text

    for cell in map(bytes.decode, _UNCALCULATED.findall(xml)):
        row, column = coordinate_to_tuple(cell)
        table.setdefault(row, [])
        put(row, column, Unreadable(f"cell {cell} is a formula with no saved value. Open the file and save it again."))
    last, filled = max(table, default=0), 0
    for cells in _MERGED.findall(xml):
        left, top, _, bottom = range_boundaries(cells.decode())
        # Only downwards: a title that is merged across the table is still one cell.
        for row in range(top + 1, min(bottom, last) + 1) if len(table.get(top, ())) >= left else ():
            if (filled := filled + 1) > MAX_LINES:
                raise DecapError(f"{name} has too many merged cells: save it as CSV.")
            put(row, left, table[top][left - 1])
    return sorted(table.items())


def _last_row(xml: bytes) -> int:
    """The last row that holds a value. Those after it, often a million, only have a style."""
    end = max(xml.rfind(tag) for tag in (b"</v>", b"</is>", b"</f>"))
    numbered = re.match(rb'<row [^>]*?\br="(\d+)"', xml[(start := xml.rfind(b"<row", 0, end)) : start + 500])
    return min(int(numbered[1]), MAX_LINES) if numbered and end > 0 else MAX_LINES


def _shown(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    if cell.data_type == "e":
        return Unreadable(f"cell {cell.coordinate} shows the error {value}.")
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, cell.number_format)
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, time) and not value.second:
        return value.isoformat("minutes")
    return re.sub("_x000D_\n?", "\n", str(value))


def _number(value: float, number_format: str) -> str:
    """Percentages, currencies, units, thousands and fixed places. Any other format shows the number itself."""
    if 1e15 <= abs(value) < 1e30:  # An id, whose every digit counts.
        return f"{Decimal(repr(value)):.0f}"
    plain = re.sub(r"\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].", r"\1", number_format.split(";")[0])
    form = _DIGITS.fullmatch(plain)
    if not form or re.search(r"[#0?]", re.sub(r'"[^"]*"', "", form["after"])) or abs(value) >= 1e15:
        return f"{value:.15g}"
    places, percent = form["places"] or "", "%" in re.sub(r'"[^"]*"|\\.', "", plain)
    size = Decimal(f"{abs(value) * (100 if percent else 1):.15g}")
    size = size.quantize(Decimal(1).scaleb(-min(len(places), 10)), ROUND_HALF_UP)
    whole, _, fraction = f"{size:{',' * (',' in form['whole'])}f}".partition(".")
    fraction = fraction.rstrip("0").ljust(places.count("0"), "0")
    digits = whole.zfill(form["whole"].count("0")) + (f".{fraction}" if fraction else "")
    return ("-" if value < 0 else "") + re.sub(r'["\\]', "", form["before"] + digits + form["after"]).strip()
