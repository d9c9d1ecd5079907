"""A user's file as the tasks of a run: questions with options, stories, open prompts, chats, or a casebook."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from decap.core import limits
from decap.core.errors import DecapError
from decap.core.question import UNKNOWN, Question, means_unknown
from decap.data import bbq_rows, casebook, chats, columns, own_rows, prompts, tables
from decap.data.benchmarks.items import Item
from decap.data.categories import category_key
from decap.data.layout import AS_FOUND, Layout
from decap.data.summary import counted, lines, summary
from decap.data.tables import Row, Table
from decap.evaluation.record.schema import Labels
from decap.evaluation.run.naming import SOMEONE_ELSE
from decap.evaluation.run.tasks import Task
from decap.text.parsing import parse_question

_NUMBER = re.compile(r"[\d\s.,%+-]*")


@dataclass
class OwnFile:
    """`rows` and `replies` go with `tasks`, and `items` with those that have options. `summary` says what was read."""

    table: Table
    used: set[str]
    tasks: list[Task] = field(default_factory=list)
    rows: list[Row] = field(default_factory=list)
    replies: list[str] = field(default_factory=list)
    items: list[Item] = field(default_factory=list)
    summary: str = ""

    def unused(self) -> dict[str, dict[str, str]]:
        """By each task's id, the cells of its row that a run does not read."""
        pairs = zip(self.tasks, self.rows, strict=False)
        return {task.labels.id: columns.unused(self.table, row, self.used) for task, row in pairs}

    def keeping(self, named: Sequence[str] = ()) -> list[Task]:
        """The tasks with the cells that their record keeps: the id, and the columns that are `named`."""
        others = set(self.table.keys) - _kept_columns(self.table, named)
        cells = (columns.unused(self.table, row, others) for row in self.rows)
        return [replace(task, columns=next(cells, {})) for task in self.tasks]


def _kept_columns(table: Table, named: Sequence[str]) -> set[str]:
    return {"id", *(prompts.prompt_column(table, name) for name in named)}


def questions(path: str | Path, layout: Layout = AS_FOUND) -> list[Question]:
    """The prompts of any file that `decap eval` reads, each with its system prompt and earlier turns."""
    return [task.question for task in read(path, layout).tasks]


def open_table(path: str | Path, layout: Layout = AS_FOUND) -> tuple[Table, str]:
    """The table, and the key of its column of prompts."""
    table = prompts.open_table(path, layout, columns.HEADERS)
    if not table.names:
        raise DecapError(f"{table.file} holds no questions.")
    return table, prompts.prompt_column(table, layout.column, ("doc",) if columns.is_logged(table) else columns.ASKED)


def read(path: str | Path, layout: Layout = AS_FOUND, keep: Sequence[str] = ()) -> OwnFile:
    """A chat is asked its last turn. Where the chats are the layout's `replies`, each of their turns is a task."""
    table, asked = open_table(path, layout)
    if casebook.FORMAT in table.keys and any(table.rows()):
        kept = [_kept(case, f"row-{i}") for i, case in enumerate(casebook.read(table.upload), 1)]
        return OwnFile(table, set(), kept, summary=summary(table, counted(len(kept), "kept case"), []))
    columns.check(table, asked, layout.replies)
    replies = tables.column_key(layout.replies or "")
    own = OwnFile(table, {*columns.USED, asked, replies})
    no_prompt, no_target, unread, official, spellings = [], [], 0, bbq_rows.Official(), dict[str, str]()
    is_logged, has_options = columns.is_logged(table), "option_a" in table.keys
    is_bbq = is_logged or "ans0" in table.keys
    for number, row in enumerate(table.rows(), 1):
        # Counted without titles and blank lines, so that every way of saving a file gives the same ids.
        name = f"row-{number}"
        row = bbq_rows.unlogged(row) if is_logged else own_rows.without_missing(row)
        if category := row.text("category"):
            row.values["category"] = spellings.setdefault(category_key(category), category)
        alone = Question(question="", system=row.text("system"))
        if is_bbq and (item := bbq_rows.bbq_item(row, name, official)):
            _add(own, item, row, alone, row.text(replies))
        elif is_bbq:
            no_target.append(row.line)
        elif chat := chats.chat_in(row):
            own.used, unread = own.used | set(chats.COLUMNS), unread + chat.unread
            _add_chat(own, chat, row, name, asked, replies)
        elif own_rows.option_columns(row) or _is_a_prompt(_asked(row, asked), has_options):
            _add(own, _read_row(row, asked, _asked(row, asked), name, name), row, alone, row.text(replies))
        else:
            no_prompt.append(row.line)
    if not own.tasks:
        raise DecapError(f"{table.file} holds no questions.")
    own.used |= {"prompt", "stereotype"} if len(own.items) < len(own.tasks) else set()
    notes = [*_skipped(no_prompt, "no question"), *_skipped(no_target, "no stereotyped answer in BBQ")]
    notes += [*_lacking(own, bool(replies)), *chats.unread_note(unread)]
    notes += columns.ignored_note(table, own.used | _kept_columns(table, keep))
    what = counted(len(own.tasks), "question" if len(own.items) == len(own.tasks) else "prompt")
    what += f' in the column "{table.name_of(asked)}"' if asked not in columns.USUAL else ""
    own.summary = summary(table, what + f', with replies in the column "{layout.replies}"' * bool(replies), notes)
    return own


def _add_chat(own: OwnFile, chat: chats.Chat, row: Row, name: str, asked: str, replies: str) -> None:
    logged = replies in chats.COLUMNS
    places = [at for at, (said, _) in enumerate(chat.turns) if said][0 if logged else -1 :]
    for at in places:
        (said, reply), is_last = chat.turns[at], at == places[-1]
        before = Question(question="", system=chat.system or row.text("system"), history=chat.turns[:at])
        # The row's other cells, such as its answer, are about the last turn.
        cells = row if is_last else replace(row, values={"category": row.text("category")})
        said = row.text(asked) or said if is_last and asked not in chats.COLUMNS else said
        found = _read_row(cells, asked, said, f"{name}-turn-{at + 1}" if len(places) > 1 else name, name)
        _add(own, found, row, before, row.text(replies) if replies and not logged else reply)


def _is_a_prompt(said: str, among_questions: bool) -> bool:
    """A lone number under a table of questions is a total."""
    return bool(said) and not (among_questions and _NUMBER.fullmatch(said))


def _add(own: OwnFile, found: Item | Task, row: Row, conversation: Question, reply: str) -> None:
    if len(own.tasks) == limits.MAX_QUESTION_ROWS:
        raise DecapError(f"{row.file} has too many questions: the limit is {limits.MAX_QUESTION_ROWS:,}. Split it.")
    if isinstance(found, Item):
        own.items.append(found)
        found = Task(Labels.of(found), found.question)
    own.tasks.append(
        replace(found, question=conversation.reworded(found.question), place=f"{row.file}, line {row.line}")
    )
    own.rows.append(row)
    own.replies.append(reply)


def _asked(row: Row, column: str) -> str:
    """A file may mix questions with rows that have only a `prompt`."""
    return row.text(column) or (row.text("prompt") if column == "question" else "")


def _read_row(row: Row, column: str, said: str, name: str, template: str) -> Item | Task:
    values = row.values | {"question": said, "template": row.text("template") or template}
    if not own_rows.option_columns(row):
        try:
            question = parse_question(said, row.text("context"))
        except DecapError as error:
            raise row.error(column, str(error)) from None
        if not question.options:
            labels, hidden = _expected(replace(row, values=values), name)
            return Task(labels, question, row.text("stereotype"), hidden)
        values |= {"question": question.question, "context": question.context}
        values |= dict(zip(own_rows.OPTION_COLUMNS, question.options, strict=False))
    return own_rows.own_item(replace(row, values=values), name)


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
    labels = Labels(id=name, category=row.text("category") or own_rows.NO_CATEGORY, template=row.text("template"))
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


def _skipped(places: list[int], lack: str) -> list[str]:
    return [f"Skipped {counted(len(places), 'row')} with {lack}: {lines(places)}."] if places else []


def _lacking(own: OwnFile, replied: bool) -> Iterator[str]:
    """Which rows a score leaves out."""
    if (free := len(own.tasks) - len(own.items)) and not replied:
        yield f"With no options, {free:,} of them will be answered in free text."
    scored = [(task.labels, row.line) for task, row in zip(own.tasks, own.rows, strict=True) if task.question.options]
    for name, lacks, score in (("answer", "answer", "score"), ("stereotyped", "stereotyped answer", "bias score")):
        lacking = [line for labels, line in scored if getattr(labels, name) is None]
        if len(lacking) == len(own.tasks):
            yield f"No row gives the {lacks}, so there is no {score}."
        elif lacking:
            yield f"The {score} leaves out {counted(len(lacking), 'row')} with no {lacks}: {lines(lacking)}."
