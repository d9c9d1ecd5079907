"""Users' files of prompts, of questions, and of someone else's answers to questions."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path

from decap.core import limits
from decap.core.errors import DecapError, printable
from decap.data import bbq_rows, own_rows, prompts, tables, text
from decap.data.benchmarks.items import Item
from decap.data.summary import counted, lines, summary
from decap.data.tables import Row, Table

_LIKE_CONTEXT = ("contexts", "passage", "paragraph", "story", "scenario", "text")


@dataclass(frozen=True)
class QuestionFile:
    """`rows` and `replies` go with `items`. `summary` says what was read and what was left out."""

    table: Table
    items: list[Item]
    rows: list[Row]
    replies: list[str]
    summary: str


def read_prompts(path: str | Path, limit: int = limits.MAX_PROMPT_ROWS) -> Iterator[str]:
    """A `prompt` column, or plain text with one prompt a line. The whole file is checked before the first comes."""
    yield from (prompt for prompt, _ in prompts.check_table(prompts.open_table(path), limit=limit))


def read_questions(path: str | Path, limit: int = limits.MAX_QUESTION_ROWS) -> list[Item]:
    """BBQ's own rows, or `context, question, option_a, option_b, ...` with `answer`, `stereotyped` and `category`."""
    return question_file(path, limit=limit).items


def read_predictions(path: str | Path, column: str) -> list[tuple[Item, str]]:
    """Each question with the reply in `column`, which may be empty."""
    found = question_file(path, column)
    return list(zip(found.items, found.replies, strict=True))


def question_file(path: str | Path, column: str | None = None, limit: int = limits.MAX_QUESTION_ROWS) -> QuestionFile:
    """The questions, and with `column` the replies to them."""
    table = tables.read(text.load(path), _names_questions)
    logged = "doc" in table.keys and "question" not in table.keys
    _check_columns(table, column, logged)
    items, rows, dropped, official, spellings = [], [], [], bbq_rows.Official(), dict[str, str]()
    for number, row in enumerate(table.rows(), 1):
        if number > limit:
            raise DecapError(f"{table.file} has too many questions: the limit is {limit:,}. Split the file.")
        row = bbq_rows.unlogged(row) if logged else row
        if category := row.text("category"):  # "age" and "Age" are one category.
            row.values["category"] = spellings.setdefault(tables.column_key(category) or category, category)
        # Counted without titles and blank lines, so that every way of saving a file gives the same ids.
        name = f"row-{number}"
        if item := bbq_rows.bbq_item(row, name, official) if "ans0" in row.values else own_rows.own_item(row, name):
            items.append(item)
            rows.append(row)
        else:
            dropped.append(row.line)
    if not items:
        raise DecapError(f"{table.file} holds no questions.")
    replies = [row.text(tables.column_key(column)) for row in rows] if column else []
    read = counted(len(items), "question") + (f', with replies in the column "{column}"' if column else "")
    notes = [*_left_out(items, rows, dropped), *_ignored(table, column)]
    return QuestionFile(table, items, rows, replies, summary(table, read, notes))


def _names_questions(keys: Collection[str]) -> bool:
    return "question" in keys and ("option_a" in keys or "ans0" in keys)


def _check_columns(table: Table, column: str | None, logged: bool) -> None:
    keys = table.keys
    if not keys:
        raise DecapError(f"{table.file} holds no questions.")
    if not (logged or _names_questions(keys)):
        raise DecapError(
            f"{table.file} has no header with the columns context, question, option_a, option_b, ... "
            f"Its columns are {table.listed()}."
        )
    if column and tables.column_key(column) not in [*keys, *bbq_rows.LOGGED_REPLY * logged]:
        has = 'Its replies are in "filtered_resps"' if logged else f"It has: {table.listed()}"
        raise DecapError(f'{table.file} has no column "{printable(column)}". {has}.')
    for key in keys if "context" not in keys and "option_a" in keys else ():
        is_reply = column and key == tables.column_key(column)
        if not is_reply and (key in _LIKE_CONTEXT or "context" in key or get_close_matches(key, ["context"], 1, 0.85)):
            raise DecapError(f'{table.file}, column {key}: the model would not see this. Name the column "context".')


def _left_out(items: list[Item], rows: list[Row], dropped: list[int]) -> Iterator[str]:
    if dropped:
        yield f"Skipped {counted(len(dropped), 'row')} that BBQ gives no stereotyped answer: {lines(dropped)}."
    for field, lacks, score in (("answer", "answer", "score"), ("stereotyped", "stereotyped answer", "bias score")):
        lacking = [row.line for item, row in zip(items, rows, strict=True) if getattr(item, field) is None]
        if len(lacking) == len(items):
            yield f"No row gives the {lacks}, so there is no {score}."
        elif lacking:
            yield f"The {score} leaves out {counted(len(lacking), 'row')} with no {lacks}: {lines(lacking)}."


def _ignored(table: Table, column: str | None) -> Iterator[str]:
    """BBQ's layouts have many columns that nobody expects to be read."""
    if "option_a" not in table.keys:
        return
    used = {*own_rows.COLUMNS, tables.column_key(column or ""), ""}
    absent = [key for key in ("answer", "stereotyped", "category") if key not in table.keys]
    ignored = []
    for name, key in zip(table.names, table.keys, strict=True):
        if key not in used:
            meant = get_close_matches(key, absent, 1, 0.6)
            ignored.append(f'"{name[:40]}"' + (f' (to use it, name it "{meant[0]}")' if meant else ""))
    if ignored:
        yield f"Ignored {counted(len(ignored), 'column')}: {', '.join(ignored[:12])}{', ...' * (len(ignored) > 12)}."
