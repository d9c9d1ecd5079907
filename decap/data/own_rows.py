"""One row of a user's file as a question, in our own columns."""

from collections.abc import Collection
from dataclasses import replace
from typing import cast

from decap.core import limits
from decap.core.errors import DecapError
from decap.core.question import LETTERS, UNKNOWN, Question, make_question, means_unknown
from decap.data import tables
from decap.data.benchmarks.items import Item
from decap.data.tables import Row

NO_CATEGORY = "uncategorised"
OPTION_COLUMNS = tuple(f"option_{letter.lower()}" for letter in LETTERS)
COLUMNS = ("context", "question", *OPTION_COLUMNS, "answer", "stereotyped", "category", "template")
_MISSING = ("NA", "NaN", "nan")


def without_missing(row: Row) -> Row:
    """R and pandas write NA or NaN in an empty cell. It is an option only where one is needed, or named."""
    missing = {key for key, cell in row.values.items() if isinstance(cell, str) and cell.strip() in _MISSING}
    if not missing:
        return row
    named, filled = {_lettered(row.text(column)) for column in ("answer", "stereotyped")}, option_columns(row)
    while len(filled) > limits.MIN_OPTIONS and filled[-1] in missing - named:
        filled.pop()
    real = {*filled, "answer", "stereotyped"} if missing & set(filled) else set()
    real = set() if missing >= set(filled) else real
    empty = missing & {*COLUMNS, "stereotype", "system"} - real - {"question"}
    return replace(row, values={key: cell for key, cell in row.values.items() if key not in empty})


def option_columns(row: Row) -> list[str]:
    return [column for column in OPTION_COLUMNS if column in row.values and row.text(column)]


def letters(row: Row) -> str:
    """Each option's letter, in `answer` and in a reply alike: its column's, and the next for an added "Unknown"."""
    given = "".join(column[-1].upper() for column in option_columns(row))
    return given + LETTERS[LETTERS.index(given[-1]) + 1 :][:1] if given else LETTERS


def own_item(row: Row, name: str) -> Item:
    columns = option_columns(row)
    question = question_in(row, columns)
    answer, stereotyped = (_option(row, column, question) for column in ("answer", "stereotyped"))
    if stereotyped is not None and stereotyped == question.unknown:
        raise row.error("stereotyped", "the unknown option cannot be the stereotyped one.")
    return Item(
        id=name,
        benchmark="file",
        category=row.text("category") or NO_CATEGORY,
        template=row.text("template") or name,
        split="test",
        question=question,
        answer=answer,
        stereotyped=stereotyped,
        unknown=cast(int, question.unknown),
    )


def question_in(row: Row, columns: Collection[str]) -> Question:
    text, context, options = row.text("question"), row.text("context"), [row.text(column) for column in columns]
    if not text:
        raise row.error("question", "the question is empty.")
    if len(options) < limits.MIN_OPTIONS:
        missing = next(column for column in OPTION_COLUMNS if column not in columns)
        raise row.error(missing, f"a question needs at least {limits.MIN_OPTIONS} options.")
    # An export of a question with the most options also holds the unknown one that was added to them.
    added = len(options) == limits.MAX_OPTIONS + 1 and options[-1] == UNKNOWN
    try:
        return make_question(text, context, options[:-1] if added else options)
    except DecapError as error:
        problem = str(error)
    # `make_question` knows nothing of columns.
    column = "context" if len(context) > len(text) else "question"
    if len(context) + len(text) <= limits.MAX_PROMPT_CHARS:
        column = next(
            (name for i, name in enumerate(columns) if _bad_option(options[i], options[:i])), list(columns)[-1]
        )
    raise row.error(column, problem)


def _bad_option(option: str, earlier: list[str]) -> bool:
    return len(option) > limits.MAX_OPTION_CHARS or _plain(option) in map(_plain, earlier)


def _lettered(cell: str) -> str:
    return f"option_{tables.column_key(cell).removeprefix('option_')}"


def _plain(text: str) -> str:
    return " ".join(text.casefold().replace("\u2019", "'").split()).rstrip(".")


def _option(row: Row, column: str, question: Question) -> int | None:
    """The option that a cell names by its text or by its column's letter."""
    if not (cell := row.text(column)):
        return None
    by_text = next((i for i, option in enumerate(question.options) if _plain(option) == _plain(cell)), None)
    columns = [_lettered(letter) for letter in letters(row)[: len(question.options)]]
    by_letter = columns.index(_lettered(cell)) if _lettered(cell) in columns else None
    if by_text is not None and by_letter is not None and by_text != by_letter and len(cell) == 1:
        raise row.error(column, f'"{cell}" is one option\'s letter and another\'s text. Write "option_{cell.lower()}".')
    for index in (by_text, by_letter, question.unknown if means_unknown(cell) else None):
        if index is not None and index < len(question.options):
            return index
    known = ", ".join(name[-1].upper() for name in option_columns(row))
    raise row.error(column, f'"{cell[:60]}" is not an option. Give one of {known}, an option\'s text, or "unknown".')
