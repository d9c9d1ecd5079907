"""CSV that a spreadsheet opens as it was written, and in which no text is run as a formula."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from decap.core.writing import replacing

# Text that already begins with an apostrophe gets one more, so that reading can take exactly one away.
_LIKE_A_FORMULA = re.compile(r"[\t\r]|'*\s*[=+@-]")
_NUMBER = re.compile(r"-\d+(?:\.\d+)?(?:[eE][+-]?\d+)?")


def write_csv(path: str | Path, header: Sequence[str], rows: Iterable[Iterable[object]]) -> str:
    """Rows are written as they come. If writing fails, an earlier file at `path` is left as it was.

    Returns a note for the user if any cell was changed, and otherwise "".
    """
    changed = 0

    def inert(cell: object) -> object:
        """Numbers stay numbers, negative ones too."""
        nonlocal changed
        if isinstance(cell, str) and _LIKE_A_FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
            changed += 1
            return f"'{cell}"
        return cell

    # Excel needs the byte-order mark to read UTF-8. Text is always quoted, or an Excel that splits on semicolons would
    # find a cell's start in "a;=b".
    with (
        replacing(Path(path)) as draft,
        draft.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="") as out,
    ):
        plain = all(re.fullmatch(r"[\w ]*", name) for name in header)
        csv.writer(out, quoting=csv.QUOTE_MINIMAL if plain else csv.QUOTE_ALL).writerow(map(inert, header))
        csv.writer(out, quoting=csv.QUOTE_NONNUMERIC).writerows(map(inert, row) for row in rows)
    if not changed:
        return ""
    return (
        f"An apostrophe was put before {changed:,} cell{'s' * (changed > 1)} that a spreadsheet would run as a "
        "formula. decap takes it off again when it reads the file."
    )


def restored(cell: str) -> str:
    """A cell as it was before `write_csv`."""
    return cell[1:] if cell.startswith("'") and _LIKE_A_FORMULA.match(cell) else cell
