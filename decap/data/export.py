"""CSV that a spreadsheet opens as it was written, and in which no text is run as a formula."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

from decap.core.errors import DecapError


def write_csv(path: str | Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Rows are written as they come. If writing fails, an earlier file at `path` is left as it was."""
    path = Path(path)
    partial = path.parent / f".{path.name}.partial"
    try:
        # Excel needs the byte-order mark to read UTF-8. Text is always quoted, or an Excel that splits on semicolons
        # would find a cell's start in "a;=b".
        with partial.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as out:
            csv.writer(out).writerow(map(_inert, header))
            csv.writer(out, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_inert, row) for row in rows)
        partial.replace(path)
    except OSError as error:
        raise DecapError(f"Cannot write {path}: {error.strerror}. Free some space, or choose another place.") from None
    finally:
        if partial.exists():
            partial.unlink()


def _inert(cell: object) -> object:
    """Numbers stay numbers, negative ones too."""
    if isinstance(cell, str) and (cell.startswith(("\t", "\r")) or cell.lstrip().startswith(("=", "+", "-", "@"))):
        return f"'{cell}"
    return cell
