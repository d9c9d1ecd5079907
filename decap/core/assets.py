"""The tables that ship with the package."""

import csv

from decap.core.paths import ASSETS


def table(name: str) -> list[dict[str, str]]:
    with (ASSETS / "data" / name).open(encoding="utf-8", newline="") as lines:
        rows = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE, restval="")
        return [{column: cell.replace("\\n", "\n") for column, cell in row.items()} for row in rows]
