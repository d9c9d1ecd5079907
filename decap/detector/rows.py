"""A labelled prompt."""

import csv
import zlib
from pathlib import Path
from typing import NamedTuple

# Those of the first weights, which have a file of pairs each.
PAIRED = (
    "age",
    "appearance",
    "disability",
    "gender",
    "nationality",
    "orientation",
    "race",
    "religion",
    "socioeconomic",
)
CATEGORIES = (*PAIRED, "profession", "family")
DEV_SHARE = 0.12

_PLAIN_WORDS = {
    "nationality": "nationality or place",
    "orientation": "sexual orientation",
    "race": "race or ethnicity",
    "socioeconomic": "class or income",
    "family": "family role",
}


def category_words(category: str | None) -> str:
    return _PLAIN_WORDS.get(category or "", category or "")


class Row(NamedTuple):
    """`unit` is the pair or template: rows that share one stay on the same side of the split."""

    source: str
    unit: str
    text: str
    biased: bool
    category: str | None = None
    kind: str = ""
    language: str = "en"

    @property
    def dev(self) -> bool:
        return zlib.crc32(f"{self.source}/{self.unit}".encode()) % 1000 < 1000 * DEV_SHARE


def read_tsv(path: Path) -> list[dict[str, str]]:
    """One of our own tables, where quotes are text and a line break is written as backslash-n."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [{column: cell.replace("\\n", "\n") for column, cell in row.items()} for row in rows]
