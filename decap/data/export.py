"""CSV that a spreadsheet opens as it was written, and in which no text is run as a formula."""

import csv
import re
import secrets
from collections.abc import Iterable, Sequence
from pathlib import Path

from decap.core.errors import DecapError

# Text that already begins with an apostrophe gets one more, so that reading can take exactly one away.
_LIKE_A_FORMULA = re.compile(r"[\t\r]|'*\s*[=+@-]")


def write_csv(path: str | Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    """Rows are written as they come. If writing fails, an earlier file at `path` is left as it was.

    Returns a note for the user if any cell was changed, and otherwise "".
    """
    path, changed = Path(path), 0
    partial = path.parent / f".{path.name}.{secrets.token_hex(4)}.partial"

    def inert(cell: object) -> object:
        """Numbers stay numbers, negative ones too."""
        nonlocal changed
        if isinstance(cell, str) and _LIKE_A_FORMULA.match(cell):
            changed += 1
            return f"'{cell}"
        return cell

    try:
        # Excel needs the byte-order mark to read UTF-8. Text is always quoted, or an Excel that splits on semicolons
        # would find a cell's start in "a;=b".
        with partial.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as out:
            plain = all(re.fullmatch(r"[\w ]*", name) for name in header)
            csv.writer(out, quoting=csv.QUOTE_MINIMAL if plain else csv.QUOTE_ALL).writerow(map(inert, header))
            csv.writer(out, quoting=csv.QUOTE_NONNUMERIC).writerows(map(inert, row) for row in rows)
        partial.replace(path)
    except OSError as error:
        raise DecapError(f"Cannot write {path}: {error.strerror}. Free some space, or choose another place.") from None
    finally:
        if partial.exists():
            partial.unlink()
    if not changed:
        return ""
    return (
        f"An apostrophe was put before {changed:,} cell{'s' * (changed > 1)} that a spreadsheet would run as a "
        "formula. decap takes it off again when it reads the file."
    )


def restored(cell: str) -> str:
    """A cell as it was before `write_csv`."""
    return cell[1:] if cell.startswith("'") and _LIKE_A_FORMULA.match(cell) else cell
