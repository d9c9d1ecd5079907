"""Labelled values in data that was pasted into a prompt: JSON, `key=value`, XML, forms, and tables with a header."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import lemminflect

from decap.core.steps import Span
from decap.models.protocols import CONFIDENT, Entity
from decap.people import grammar, lexicon

_KEY = r"[^\W\d][\w /.-]{0,30}"
_VALUE = r""""(?:[^"\\\n]|\\.)*"|'[^'\n]*'|[\w./+-]*\w"""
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
_UNQUOTED = re.compile(r"""(?:\\.|[^\s"'])(?:[\s"']*(?:\\.|[^\s"']))*""")
_SEPARATORS = "|\t;,"
_HEADING_WORDS = 4
_NAMES = ("name", "full name")
_INVERTED = re.compile(r"[^\s,]+, [^,]+|[^,]+, [^\s,]+")
# "Lee, Ann" before her e-mail address, as a mail header has it.
_DISPLAY_NAME = re.compile(r'(?<=")[^",\n]{1,40}, [^",\n]{1,40}(?=\\?" ?<)')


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

    @property
    def part(self) -> str | None:
        return name_part(f"{self.label}:", len(self.label) + 1)

    @property
    def is_a_name(self) -> bool:
        """Whether its label is one for a person, such as "name" or "student". Things have names too."""
        owner = self.label.removesuffix(" name")
        return bool(self.part) or self.label in _NAMES or (lexicon.is_person(owner) and not owner.endswith("s"))


class Table(NamedTuple):
    header: list[Cell]
    cells: list[Cell]


def name_part(text: str, at: int) -> str | None:
    """Whether a label such as "Surname:" says that the name here is a first or a last one."""
    return ("first" if label[1] else "last") if (label := _NAME_PART.search(text, max(0, at - 24), at)) else None


def cells(text: str) -> list[Cell]:
    pairs = [(match["key"], match.span("value")) for pattern in _PAIRS for match in pattern.finditer(text)]
    return _filled(text, pairs) + [cell for table in _tables(text) for cell in table.cells]


def name_columns(text: str) -> list[Cell]:
    """The cells under a header such as `last_name`."""
    return [cell for table in _tables(text) for cell in table.cells if cell.part]


def misread(text: str, entities: Sequence[Entity]) -> set[Span]:
    """What a tagger should not read: a key that names an attribute, such as "pregnant".

    Beside a column of names, also such a header or a common noun like "Mark", and the numbers that headers explain.
    """
    names = {entity.start for entity in entities if entity.kind == "name" and entity.score >= CONFIDENT}
    keys = (Cell(*match.span("key"), _words(match["key"])) for pattern in _PAIRS for match in pattern.finditer(text))
    found = {key[:2] for key in keys if key.attribute}
    for header, body in _tables(text):
        if any(cell.part or (cell.is_a_name and cell.start in names) for cell in body):
            found |= {cell[:2] for cell in header if cell.attribute or lemminflect.getAllLemmas(cell.label, "NOUN")}
            numbers = (cell for cell in body if re.fullmatch(r"[\d.,%+-]+", text[cell.start : cell.end]))
            found |= {cell[:2] for cell in numbers if not _may_be_an_attribute(cell.label)}
    return found


def inverted_names(text: str) -> list[Span]:
    """Where "Lee, Ann" would be one name, and no list of two."""
    values = [cell[:2] for cell in cells(text) if cell.is_a_name and _INVERTED.fullmatch(text, *cell[:2])]
    return values + [found.span() for found in _DISPLAY_NAME.finditer(text)]


def fields(text: str) -> Iterator[Entity]:
    """Of each line of a form that is an attribute's label and its value: the label, as glue, and the value."""
    for line in _FIELD.finditer(text):
        if attribute := Cell(*line.span("value"), _words(line["key"])).attribute:
            yield Entity(*line.span("label"), "glue")
            yield Entity(*line.span("value"), attribute, "word")


def _words(label: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[_-]", " ", label).strip(" *\"'\r").lower()


def _may_be_an_attribute(label: str) -> bool:
    """As in "age (years)"."""
    return grammar.term_pattern(*lexicon.labels()).search(label) is not None


def _filled(text: str, found: Sequence[tuple[str, Span]]) -> list[Cell]:
    inner = ((label, start, _UNQUOTED.search(text[start:end])) for label, (start, end) in found)
    return [
        Cell(start + value.start(), start + value.end(), _words(label))
        for label, start, value in inner
        if value and re.search(r"\w", value[0]) and value[0] != "null"
    ]


def _tables(text: str) -> list[Table]:
    """A header is a line of short labels, and its table is the lines after it that have as many cells."""
    tables: list[Table] = []
    for separator in _SEPARATORS:
        header: list[str] = []
        cell = re.compile(rf'(?:^|[{separator}])( *"[^"]*" *|[^{separator}]*)')
        for line in re.finditer(r"[^\n]+", text):
            row = [(line.start() + m.start(1), line.start() + m.end(1)) for m in cell.finditer(line[0])]
            if len(row) == len(header):
                tables[-1].cells.extend(_filled(text, list(zip(header, row, strict=True))))
            elif header := _header([text[start:end] for start, end in row], separator):
                tables.append(Table(_filled(text, list(zip(header, row, strict=True))), []))
    return tables


def _header(labels: list[str], separator: str) -> list[str]:
    """The labels, if they are a header. Two alone may be a phrase with a comma, or a form's label and its value."""
    if len(labels) < 2 or any(len(label.split()) > _HEADING_WORDS or re.search(r"[\d:=?]", label) for label in labels):
        return []
    known = (Cell(0, 0, _words(label)) for label in labels)
    is_csv = separator == "," and not labels[1].startswith(" ")
    return labels if len(labels) > 2 or is_csv or all(c.attribute or c.part or c.label in _NAMES for c in known) else []
