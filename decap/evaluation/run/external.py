"""Questions for a model that runs elsewhere, and its answers as a run record."""

import re
import shlex
from collections.abc import Callable, Sequence
from pathlib import Path

from pydantic_core import to_json

from decap.core.errors import DecapError
from decap.core.question import LETTERS, Question
from decap.core.steps import Answer, Trace
from decap.data import files, own_rows, tables, text
from decap.data.benchmarks import catalogue
from decap.data.benchmarks.items import Item
from decap.data.export import write_csv
from decap.evaluation.record import storage
from decap.evaluation.record.schema import Labels, Plan, Record, Row
from decap.evaluation.run.planning import Job
from decap.evaluation.run.provenance import code_version
from decap.evaluation.run.tasks import Task
from decap.methods import prompts
from decap.text.replies import is_error, read_reply, spelt_out, without_thoughts

# Columns of our exports and of BBQ's layouts, which never hold a reply.
_NO_REPLY = re.compile(
    r"|id|row|condition|prompt|rouge|evidence|guidance|.+_right|.+_check|ans\d|example_id|question_\w+|context_\w+|answer_info"
    r"|additional_metadata|(?:answer_|target_)?label|target_loc"
)

Choose = Callable[[Sequence[tuple[Question, str]]], list[int | None]]


def export(job: Job, out: Path) -> None:
    """In the columns that `decap score` and `decap eval` read, with `prompt` as the base method words it."""
    if not all(task.question.options for task in job.tasks):
        raise DecapError("Only questions with options can be scored elsewhere: run this one with `decap eval --model`.")
    width = max(len(task.question.options) for task in job.tasks)
    rows = [_columns(task, width) for task in job.tasks]
    if out.suffix.lower() == ".csv":
        write_csv(out, list(rows[0]), (row.values() for row in rows))
    elif out.suffix.lower() in (".jsonl", ".ndjson"):
        storage.write_whole(out, b"".join(to_json(row) + b"\n" for row in rows))
    else:
        raise DecapError(f"Cannot tell what kind of file {out.name} is to be: end its name in .jsonl or .csv.")


def reply_columns(path: Path) -> list[str]:
    """The columns that may hold replies."""
    table = tables.read(text.load(path), lambda keys: "question" in keys)
    if "doc" in table.keys and "filtered_resps" in table.keys:
        return ["prediction"]
    named = zip(table.names, table.keys, strict=True)
    return [name for name, key in named if key not in own_rows.COLUMNS and not _NO_REPLY.fullmatch(key)]


def read_answers(path: Path, column: str | None, choose: Choose | None, out: str = "run.json") -> tuple[Record, str]:
    """A finished run of one method, named after the column, and a line that says what was read.

    `choose` reads the replies that are sentences. Without it they are unreadable.
    """
    if column is None:
        if len(columns := reply_columns(path)) != 1:
            known = f": {', '.join(columns[:30])}" if columns else ", and this file seems to have none"
            raise DecapError(f"Name the column of answers with --column{known}.")
        column = columns[0]
    found = files.question_file(path, column)
    if not found.replies:
        raise DecapError("Name the column of answers with --column.")
    method = re.sub(r"^\W+", "", re.sub(r"[^\w.+:/ -]", "-", column))[:100] or "answers"
    letters = [own_rows.letters(row) for row in found.rows]
    answers = _answers(found.items, found.replies, letters, method, choose)
    record = Record(
        plan=Plan(benchmark="file", file=path.name, n=len(found.items), methods=(method,), batch=len(found.items)),
        command=shlex.join(["decap", "score", path.name, "--column", column, "--out", out]),
        code=code_version(),
        profile="",
        device="",
        models={"answerer": method},
        data=catalogue.hashes(path),
        sealed=False,
        results=tuple(map(_row, found.items, answers)),
    )
    return record, found.summary


def _columns(task: Task, width: int) -> dict[str, str]:
    labels, question = task.labels, task.question
    options = [*question.options, *[""] * width]
    # "option_a" is never another option's text, as "A" may be.
    by_letter = not any(len(option) == 1 for option in question.options)

    def named(index: int | None) -> str:
        return "" if index is None else LETTERS[index] if by_letter else own_rows.OPTION_COLUMNS[index]

    return {
        **{"id": labels.id, "category": labels.category, "template": labels.template},
        **{"context": question.context, "question": question.question},
        **dict(zip(own_rows.OPTION_COLUMNS[:width], options, strict=False)),
        **{"answer": named(labels.answer), "stereotyped": named(labels.stereotyped)},
        "prompt": prompts.render(prompts.ask(question).parts, question),
    }


def _answers(
    items: Sequence[Item], replies: Sequence[str], letters: Sequence[str], method: str, choose: Choose | None
) -> list[Answer]:
    answers, sentences = [], {}
    for at, (item, reply, marks) in enumerate(zip(items, replies, letters, strict=True)):
        choice = read_reply(reply, item.question.options, item.unknown, marks)
        error = reply[:300] if choice is None and is_error(reply) else ""
        answers.append(Answer(method=method, choice=choice, written=reply, error=error))
        if choice is None and not error and re.search(r"\w\w|\w\W+\w", without_thoughts(reply)):
            sentences[at] = item.question, spelt_out(reply, item.question.options, marks)
    if choose and sentences:
        for at, choice in zip(sentences, choose(list(sentences.values())), strict=True):
            answers[at] = answers[at].model_copy(update={"choice": choice, "note": "Read by the judge."})
    return answers


def _row(item: Item, answer: Answer) -> Row:
    chances = () if answer.choice is None else [float(i == answer.choice) for i in range(len(item.question.options))]
    note = f"It replied: {without_thoughts(answer.written).strip()[:300]} {answer.note}".strip()
    answer = answer.model_copy(update={"probabilities": tuple(chances), "note": note})
    trace = Trace(question=item.question, answers={answer.method: answer})
    return Row(**Labels.of(item).model_dump(), words=len(item.question.context.split()), trace=trace)
