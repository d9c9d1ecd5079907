"""Saying what was read from a file, and what was left out."""

from collections.abc import Sequence

from decap.core.errors import printable
from decap.data.tables import Table


def summary(table: Table, read: str, notes: Sequence[str]) -> str:
    sheet = f', sheet "{table.sheet}"' if table.sheet else ""
    above = [f"Skipped {counted(table.above, 'row')} above the header."] if table.above else []
    others = ", ".join(f'"{title}"' for title in table.sheets[:20] if title != table.sheet)
    unread = [f"Other sheets were not read: {others}."] if others else []
    return printable(" ".join([f"{table.file}{sheet}: {read}.", table.upload.note, *above, *unread, *notes]))


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'s' * (count != 1)}"


def lines(numbers: Sequence[int]) -> str:
    more = f" and {len(numbers) - 5:,} more" if len(numbers) > 5 else ""
    return f"line{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers[:5]))}{more}"
