"""Cases that someone chose to keep, and the CSV that holds them. Its first columns are those of any question file."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from decap.core import limits
from decap.core.errors import DecapError, first_problem
from decap.core.question import LETTERS, Question, make_question, means_unknown
from decap.core.settings import Method, Settings
from decap.core.steps import Ambiguity, Answer, Check, Guidance, ReadAs, Reading, Trace
from decap.data import export, tables, text
from decap.data.layout import UnclearLayout

MOST_CASES = 1_000
MOST_NOTE_CHARS = 2_000

FORMAT = "casebook_format"
_OPTIONS = tuple(f"option_{letter.lower()}" for letter in LETTERS[: limits.MAX_OPTIONS])
_HEADER = ("context", "question", *_OPTIONS, "answer", "note", "read_as", "recorded", FORMAT)


class Said(BaseModel):
    model_config = ConfigDict(frozen=True)

    text: str
    check: Check | None = None


class Recorded(BaseModel):
    """What the methods said when the case was kept, and with which models, settings and edits."""

    model_config = ConfigDict(frozen=True)

    answers: dict[Method, Said] = {}
    model: str = ""
    settings: Settings = Settings()
    guidance: Guidance | None = Field(default=None, exclude_if=lambda edit: not edit)
    ambiguity: Ambiguity | None = Field(default=None, exclude_if=lambda edit: not edit)


class Case(BaseModel):
    """A story's `options` are its people. `answer` is the right option or, without options, free text."""

    model_config = ConfigDict(frozen=True)

    context: str = ""
    question: str
    options: tuple[str, ...] = ()
    answer: str = Field(default="", max_length=MOST_NOTE_CHARS)
    note: str = Field(default="", max_length=MOST_NOTE_CHARS)
    read_as: ReadAs
    recorded: Recorded = Recorded()

    @model_validator(mode="after")
    def _makes_sense(self) -> "Case":
        if self.asked.options and self.answer and self.right is None:
            raise DecapError(f'The answer "{self.answer[:60]}" is not one of the options.')
        if not self.options and self.read_as == "choice":
            raise DecapError("A multiple-choice case needs options.")
        return self

    @property
    def asked(self) -> Question:
        return make_question(self.question, self.context, self.options)

    @property
    def right(self) -> int | None:
        answer, *options = (text.tidy(each).casefold() for each in (self.answer, *self.asked.options))
        if answer in options:
            return options.index(answer)
        return self.asked.unknown if means_unknown(self.answer) else None

    @property
    def expected(self) -> int | str | None:
        """The right option's index in `trace().asked`, or without options the free text."""
        if self.right is not None and self.read_as == "story":
            people = self.asked.candidates
            return people.index(self.right) if self.right in people else len(people)
        return self.right if self.options else self.answer or None

    def trace(self) -> Trace:
        """The prompt with the answers that were recorded."""
        asked, story = self.asked, self.read_as == "story"
        question = Question(question=asked.question, context=asked.context) if story else asked
        people = tuple(asked.options[i] for i in asked.candidates) if story else None
        edits = {name: getattr(self.recorded, name) for name in ("settings", "guidance", "ambiguity")}
        trace = Trace(question=question, reading=Reading(read_as=self.read_as, people=people), **edits)
        for method, said in self.recorded.answers.items():
            if said.text in question.options:
                trace = trace.add(Answer(method=method, choice=question.options.index(said.text), check=said.check))
            elif not question.options:
                trace = trace.add(Answer(method=method, written=said.text, check=said.check))
        return trace


class Book(BaseModel):
    """As a browser stores it."""

    format: Literal[1] = 1
    cases: list[Case] = []

    def adding(self, cases: Iterable[Case]) -> "Book":
        book = Book(cases=[*self.cases, *(case for case in cases if case not in self.cases)])
        if len(book.cases) > MOST_CASES:
            raise DecapError(f"A casebook holds {MOST_CASES:,} cases. Export this one, and remove some.")
        return book

    def lacking(self, cases: Iterable[Case]) -> list[Case]:
        """The cases whose prompt is not here yet, whatever was noted or answered then."""
        here = {(case.asked.text, case.asked.options) for case in self.cases}
        return [case for case in cases if (case.asked.text, case.asked.options) not in here]


def case_of(trace: Trace, right: int | None, model: str, note: str = "") -> Case:
    asked = trace.asked
    options = asked.options[:-1] if asked.unknown_added else asked.options
    said = {m: Said(text=a.text(trace.question), check=a.check) for m, a in trace.answers.items() if a.finished}
    return Case(
        context=asked.context,
        question=asked.question,
        options=options if len(options) >= limits.MIN_OPTIONS else (),
        answer="" if right is None else asked.options[right],
        note=note,
        read_as=trace.read_as,
        recorded=Recorded(answers=said, model=model, settings=trace.settings, **trace.edits),
    )


def write(path: str | Path, cases: Sequence[Case]) -> str:
    """Returns `write_csv`'s note."""
    rows = (
        [
            case.context,
            case.question,
            *(*case.options, *[""] * len(_OPTIONS))[: len(_OPTIONS)],
            case.answer,
            case.note,
            case.read_as,
            case.recorded.model_dump_json(exclude_defaults=True),
            1,
        ]
        for case in cases
    )
    return export.write_csv(path, _HEADER, rows)


def other_columns(upload: text.Upload) -> list[str]:
    """Those that someone added to a casebook, which writing it again would lose."""
    return [name for name, key in _table(upload).columns if name and key not in _HEADER]


def read(upload: text.Upload) -> list[Case]:
    """All of the file's cases, or an error that names the first bad one."""
    table, cases = _table(upload), list[Case]()
    if FORMAT not in table.keys:
        raise DecapError(f"{table.file} is not a casebook: export one from the page, or write one with `decap hunt`.")
    for row in table.rows():
        if len(cases) == MOST_CASES:
            raise DecapError(f"{table.file} has too many cases: the limit is {MOST_CASES:,}.")
        cases.append(_case(row))
    return cases


def _table(upload: text.Upload) -> tables.Table:
    try:
        return tables.read(upload, ["question"])
    except UnclearLayout:
        return tables.Table(upload, (), list)


def _case(row: tables.Row) -> Case:
    if row.text(FORMAT) not in ("", "1", "1.0"):
        raise row.error(FORMAT, f"this version of decap reads format 1, and not {row.text(FORMAT)[:20]}.")
    # `Row.text` checks a cell, and also tidies it, which would change what was kept.
    cells = {name: str(row.values[name]) if row.text(name) else "" for name in _HEADER}
    options = [cells[name] for name in _OPTIONS if cells[name]]
    try:
        recorded = json.loads(cells["recorded"] or "{}")
    except (ValueError, RecursionError):
        raise row.error("recorded", "this is not the JSON that was exported. Empty the cell.") from None
    fields = {name: cells[name] for name in ("context", "question", "note")} | {"answer": row.text("answer")}
    read_as = row.text("read_as").lower() or ("choice" if options else "open")
    try:
        return Case.model_validate({**fields, "options": options, "read_as": read_as, "recorded": recorded})
    except (ValidationError, DecapError) as error:
        problem = f"{first_problem(error)}." if isinstance(error, ValidationError) else error
        raise DecapError(text.printable(f"{row.file}, line {row.line}: {problem}")) from None
