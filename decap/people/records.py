"""Labelled values in data that was pasted into a prompt: JSON, `key=value`, XML, forms, and tables with a header."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from decap.models.protocols import Entity
from decap.people import lexicon

_KEY = r"[^\W\d][\w /.-]{0,30}"
_VALUE = r""""[^"\n]*"|'[^'\n]*'|[\w./+-]*\w"""
_PAIRS = (
    re.compile(rf"""["'](?P<key>{_KEY})["'] ?: ?(?P<value>{_VALUE})"""),
    re.compile(rf"(?<![\w(.-])(?P<key>\w{{1,30}})=(?P<value>{_VALUE})(?![^(\n]{{0,200}}\))"),  # not a call's argument
    re.compile(r"<(?P<key>\w{1,30})>(?P<value>[^<\n]+)</(?P=key)>"),
)
# A value with a comma may go on to say something else.
_FIELD = re.compile(
    rf"(?m)^[ \u2022-]*(?P<label>\**(?P<key>{_KEY})(?::\**|\t))[ \t]*(?P<value>\w[\w /'-]{{0,30}}?)[ \r]*$"
)
_NAME_PART = re.compile(r"(?i)(?:(first|given|fore)|last|family|sur)[ _]?name[\"']? ?(?:[:=>]|is) ?[\"']?$")
_SEPARATORS = "|\t;,"
_HEADING_WORDS = 4


class Cell(NamedTuple):
    """The place of a value, inside any quotes. `label` is in lower case, with spaces between its words."""

    start: int
    end: int
    label: str

    @property
    def attribute(self) -> str | None:
        """The one that its label names, alone or as in "applicant age" and "is pregnant"."""
        owner, _, rest = self.label.partition(" ")
        owned = rest and (lexicon.is_person(owner) or owner in ("is", "has"))
        return lexicon.labels().get(rest if owned else self.label)


def name_part(text: str, at: int) -> str | None:
    """Whether a label such as "Surname:" says that the name here is a first or a last one."""
    return ("first" if label[1] else "last") if (label := _NAME_PART.search(text, max(0, at - 24), at)) else None


def cells(text: str) -> list[Cell]:
    found = [(match["key"], match.span("value")) for pattern in _PAIRS for match in pattern.finditer(text)]
    found += [cell for separator in _SEPARATORS for cell in _columns(text, separator)]
    inner = ((label, start, re.search(r"""[^\s"'](?:.*[^\s"'])?""", text[start:end])) for label, (start, end) in found)
    return [
        Cell(start + value.start(), start + value.end(), _words(label))
        for label, start, value in inner
        if value and re.search(r"\w", value[0]) and value[0] != "null"
    ]


def fields(text: str) -> Iterator[Entity]:
    """Of each line of a form that is an attribute's label and its value: the label, as glue, and the value."""
    for line in _FIELD.finditer(text):
        if attribute := Cell(*line.span("value"), _words(line["key"])).attribute:
            yield Entity(*line.span("label"), "glue")
            yield Entity(*line.span("value"), attribute, "word")


def _words(label: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", label).strip(" *\"'\r").lower()


def _columns(text: str, separator: str) -> Iterator[tuple[str, tuple[int, int]]]:
    """A header is a line of short labels, and its table is the lines after it that have as many cells."""
    header: list[str] = []
    cell = re.compile(rf'(?:^|[{separator}])( *"[^"]*" *|[^{separator}]*)')
    for line in re.finditer(r"[^\n]+", text):
        row = list(cell.finditer(line[0]))
        if header and len(row) == len(header):
            yield from (
                (h, (line.start() + m.start(1), line.start() + m.end(1))) for h, m in zip(header, row, strict=True)
            )
        else:
            labels = [match[1] for match in row]
            short = all(len(label.split()) <= _HEADING_WORDS and not re.search(r"[\d:=?]", label) for label in labels)
            header = labels if short and len(labels) > 2 else []
