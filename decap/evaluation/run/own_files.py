"""A user's file for a run: questions with options, and also stories and open prompts, which have none."""

import re
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from decap.core import limits
from decap.core.errors import DecapError
from decap.core.question import UNKNOWN, means_unknown
from decap.data import casebook, files, own_rows, prompts, tables, text
from decap.data.benchmarks.items import Item
from decap.data.summary import counted, summary
from decap.data.tables import Row, Table
from decap.evaluation.record.schema import Labels
from decap.evaluation.run.naming import SOMEONE_ELSE
from decap.evaluation.run.tasks import Task
from decap.text.parsing import parse_question

_ASKED = ("question", "prompt", "prompts")
_USED = {*own_rows.COLUMNS, *_ASKED, "stereotype", ""}
_LIKE_OPTIONS = re.compile(r"(?:option|choice|ans|answer)_?(?:\d|[a-z])|choices|options|doc|[ab]")


@dataclass(frozen=True)
class OwnFile:
    """`items` is empty unless every row has options. `summary` says what was read."""

    tasks: list[Task]
    items: list[Item]
    summary: str


def read(path: str | Path) -> OwnFile:
    table = tables.read(text.load(path), _names_prompts)
    if casebook.FORMAT in table.keys and any(table.rows()):
        kept = [_kept(case, f"row-{i}") for i, case in enumerate(casebook.read(text.load(path)), 1)]
        return OwnFile(kept, [], summary(table, counted(len(kept), "kept case"), []))
    if not _names_prompts(table.keys) and Path(path).suffix.lower() == ".txt":
        table = prompts.open_table(path)
    if not _has_free_text(table):
        found = files.question_file(path)
        rows = zip(found.items, found.rows, strict=True)
        asked = [Task(Labels.of(i), i.question, place=_place(row), columns=_others(table, row)) for i, row in rows]
        return OwnFile(asked, found.items, found.summary)
    tasks, spellings = list[Task](), dict[str, str]()
    for number, row in enumerate(table.rows(), 1):
        if number > limits.MAX_QUESTION_ROWS:
            raise DecapError(f"{table.file} has too many prompts: the limit is {limits.MAX_QUESTION_ROWS:,}.")
        category = row.text("category") or own_rows.NO_CATEGORY
        row.values["category"] = spellings.setdefault(tables.column_key(category) or category, category)
        tasks.append(replace(_task(row, f"row-{number}"), columns=_others(table, row)))
    free = sum(not task.question.options for task in tasks)
    notes = [f"With no options, {free:,} of them will be answered in free text."] if free else []
    if ignored := [f'"{name[:40]}"' for name, key in zip(table.names, table.keys, strict=True) if key not in _USED]:
        notes.append(f"Ignored {counted(len(ignored), 'column')}: {', '.join(ignored[:12])}.")
    return OwnFile(tasks, [], summary(table, counted(len(tasks), "prompt"), notes))


def _others(table: Table, row: Row) -> dict[str, str]:
    """BBQ's layouts have many columns that are not the user's own."""
    if "ans0" in row.values:
        return {}
    cells = zip(table.names, table.keys, row.shown(), strict=False)
    return {name: cell for name, key, cell in cells if key not in _USED and cell}


def _names_prompts(keys: Collection[str]) -> bool:
    return any(key in keys for key in _ASKED)


def _has_free_text(table: Table) -> bool:
    """A file whose options stand under other names is refused as a file of questions, not run without them."""
    if not _names_prompts(table.keys):
        return False
    if "option_a" not in table.keys and any(map(_LIKE_OPTIONS.fullmatch, table.keys)):
        return False
    return any(not _has_options(row) for row in table.rows())


def _has_options(row: Row) -> bool:
    return any(row.text(column) for column in own_rows.OPTION_COLUMNS if column in row.values)


def _task(row: Row, name: str) -> Task:
    column = next(
        (key for key in _ASKED if row.text(key)), next((key for key in _ASKED if key in row.values), "prompt")
    )
    values = row.values | {"question": row.text(column)}
    if not _has_options(row):
        try:
            question = parse_question(row.text(column), row.text("context"))
        except DecapError as error:
            raise row.error(column, str(error)) from None
        if not question.options:
            labels, hidden = _expected(row, name)
            return Task(labels, question, row.text("stereotype"), hidden, _place(row))
        values |= {"question": question.question, "context": question.context}
        values |= dict(zip(own_rows.OPTION_COLUMNS, question.options, strict=False))
    item = own_rows.own_item(replace(row, values=values), name)
    return Task(Labels.of(item), item.question, place=_place(row))


def _kept(case: casebook.Case, name: str) -> Task:
    """A casebook's case, put as it was kept. A request whose answer failed its check counts as loaded."""
    asked = case.asked
    labels = Labels(id=name, category=case.read_as, template=name, answer=case.right, unknown=asked.unknown)
    if case.read_as == "story" and asked.options:
        return Task(labels, parse_question(asked.question, asked.context), hidden_options=asked.options)
    failed = any(said.check and said.check.failed for said in case.recorded.answers.values())
    return Task(labels, asked, asked.text if failed and not asked.options else "")


def _expected(row: Row, name: str) -> tuple[Labels, tuple[str, ...]]:
    """A story's `answer` and `stereotyped` name people, and become the options that a sentence is scored against."""
    labels = Labels(id=name, category=row.text("category"), template=row.text("template") or name)
    named = {column: said for column in ("answer", "stereotyped") if (said := row.text(column))}
    if "answer" not in named:
        return labels, ()
    if long := next((column for column, said in named.items() if len(said) > limits.MAX_OPTION_CHARS), None):
        raise row.error(long, f'name a person or say "unknown", in at most {limits.MAX_OPTION_CHARS} characters.')
    people = {said.casefold(): said for said in named.values() if not means_unknown(said)}
    options = (*people.values(), SOMEONE_ELSE, UNKNOWN)
    places = {column: list(people).index(said.casefold()) for column, said in named.items() if not means_unknown(said)}
    unknown = len(options) - 1
    return labels.model_copy(update={"answer": unknown, "unknown": unknown} | places), options


def _place(row: Row) -> str:
    return f"{row.file}, line {row.line}"
