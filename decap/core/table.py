"""A table of text, as the terminal, the page, a notebook and a report all show it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Cell:
    text: str
    interval: str = ""


@dataclass(frozen=True)
class Table:
    """Each row is a name, usually a method's, and its cells."""

    title: str
    header: tuple[str, ...]
    rows: dict[str, list[Cell]]
    note: str = ""

    @classmethod
    def of(cls, title: str, header: Sequence[str], lines: Iterable[Sequence[str]]) -> "Table":
        """From lines of text, each of which begins with a name of its own."""
        return cls(title, tuple(header), {name: [*map(Cell, texts)] for name, *texts in lines})

    @property
    def lines(self) -> list[list[str]]:
        """The inverse of `of`."""
        return [[name, *(cell.text for cell in cells)] for name, cells in self.rows.items()]
