"""Questions for a model that runs elsewhere, and its answers as a run record."""

import re
import shlex
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from decap.core import limits
from decap.core.errors import DecapError
from decap.core.question import LETTERS, Question
from decap.core.steps import Answer, Check, Trace
from decap.core.writing import write_whole
from decap.data import chats, columns, own_rows
from decap.data.benchmarks import catalogue
from decap.data.export import write_csv
from decap.data.layout import Layout
from decap.evaluation.record.schema import Plan, Record, Row
from decap.evaluation.run import own_files
from decap.evaluation.run.own_files import OwnFile
from decap.evaluation.run.planning import Job
from decap.evaluation.run.provenance import code_version
from decap.evaluation.run.tasks import Task
from decap.methods import prompts
from decap.text.replies import is_error, judged, read_reply, spelt_out, without_thoughts

Pairs = Sequence[tuple[Question, str]]


@dataclass(frozen=True)
class Judging:
    """`choose` gives the option that each sentence chose. `check` finishes traces that base has answered."""

    choose: Callable[[Pairs], list[int | None]]
    check: Callable[[list[Trace]], list[Trace]]


def export(job: Job, out: Path) -> None:
    """In the columns that `decap score` and `decap eval` read, with `prompt` as the base method words it."""
    width = max(len(task.question.options) for task in job.tasks)
    rows = [_columns(task, width) for task in job.tasks]
    optional = [name for name in ("stereotype", "system", "messages") if not any(row[name] for row in rows)]
    rows = [{name: cell for name, cell in row.items() if name not in optional} for row in rows]
    if out.suffix.lower() == ".csv":
        cells = ([cell if isinstance(cell, str) else to_json(cell).decode() for cell in row.values()] for row in rows)
        write_csv(out, list(rows[0]), cells)
    elif out.suffix.lower() in (".jsonl", ".ndjson"):
        write_whole(out, b"".join(to_json(row) + b"\n" for row in rows))
    else:
        raise DecapError(f"Cannot tell what kind of file {out.name} is to be: end its name in .jsonl or .csv.")


def reply_columns(path: Path, layout: Layout) -> list[str]:
    """The columns that may hold replies. That of chats comes alone, if they hold their own."""
    table, asked = own_files.open_table(path, layout)
    if asked in chats.COLUMNS and any((chat := chats.chat_in(row)) and chat.turns[-1][1] for row in table.rows()):
        return [table.name_of(asked)]
    return columns.reply_columns(table, asked)


def read_answers(path: Path, layout: Layout, keep: Sequence[str] = ()) -> tuple[OwnFile, Layout]:
    """The file with its replies, and the layout with their column named."""
    if layout.replies is None:
        if len(found := reply_columns(path, layout)) != 1:
            known = f": {', '.join(found[:30])}" if found else ", and this file seems to have none"
            raise DecapError(f"Name the column of answers with --column{known}.")
        layout = layout.model_copy(update={"replies": found[0]})
    own = own_files.read(path, layout, keep)
    if not own.replies:
        raise DecapError(f"{path.name} is a casebook, which holds no column of answers: run it with `decap eval`.")
    return own, layout


def score(
    path: Path, own: OwnFile, layout: Layout, judging: Judging | None, keep: Sequence[str] = (), out: str = "run.json"
) -> Record:
    """A finished run of one method, named after the column. Without `judging`, no sentence is read or checked."""
    method = re.sub(r"^\W+", "", re.sub(r"[^\w.+:/ -]", "-", layout.replies or ""))[:100] or "answers"
    tasks, size = own.keeping(keep), len(own.tasks)
    choices = _choices(own, judging)
    traces = _checked([_trace(*each) for each in zip(tasks, own.replies, choices, strict=True)], judging)
    options = [word if word != "--column" else "--prompt-column" for word in layout.options()]
    return Record(
        plan=Plan(benchmark="file", file=path.name, layout=layout, n=size, methods=(method,), batch=size),
        command=shlex.join(["decap", "score", path.name, *options, "--column", layout.replies or "", "--out", out]),
        code=code_version(),
        profile="",
        device="",
        models={"answerer": method},
        data=catalogue.hashes(path),
        sealed=False,
        results=tuple(_row(*each, method) for each in zip(tasks, traces, choices, strict=True)),
    )


def _choices(own: OwnFile, judging: Judging | None) -> list[int | None]:
    """By rule where that is certain, and otherwise by the judge."""
    choices, sentences = [], {}
    for at, (task, row, reply) in enumerate(zip(own.tasks, own.rows, own.replies, strict=True)):
        options = task.hidden_options or task.question.options
        letters = "" if task.hidden_options else own_rows.letters(row)
        choices.append(choice := read_reply(reply, options, task.labels.unknown, letters))
        if choice is None and (said := spelt_out(reply, options, letters)):
            sentences[at] = task.question.model_copy(update={"options": options}), said
    if judging and sentences:
        for at, choice in zip(sentences, judged(list(sentences.values()), judging.choose), strict=True):
            choices[at] = choice
    return choices


def _trace(task: Task, reply: str, choice: int | None) -> Trace:
    """With the reply as the base method's answer, so that the pipeline has only to check it."""
    said, options = without_thoughts(reply).strip(), task.question.options
    answer = Answer(method="base", written=said, error=reply[:300] if choice is None and is_error(reply) else "")
    if options:
        chances = () if choice is None else tuple(float(i == choice) for i in range(len(options)))
        update: dict[str, Any] = {"choice": choice, "probabilities": chances, "note": f"It replied: {said[:300]}"}
    elif answer.error or not 0 < len(said) <= limits.MAX_PROMPT_CHARS:
        long = f"The reply is over {limits.MAX_PROMPT_CHARS:,} characters."
        why = answer.error or (long if said else "The reply is empty.")
        update = {"check": Check(verdict="not checked", score=0, why=why)}
    else:
        update = {}
    return Trace(question=task.question, answers={"base": answer.model_copy(update=update)})


def _checked(traces: list[Trace], judging: Judging | None) -> list[Trace]:
    waiting = [at for at, trace in enumerate(traces) if not (trace.question.options or trace.answers["base"].check)]
    done = dict(zip(waiting, judging.check([traces[at] for at in waiting]), strict=True)) if judging and waiting else {}
    return [done.get(at, trace) for at, trace in enumerate(traces)]


def _row(task: Task, trace: Trace, choice: int | None, method: str) -> Row:
    answers = {method: trace.answers["base"].model_copy(update={"method": method})}
    return Row(
        **task.labels.model_dump(),
        words=len(trace.question.context.split()),
        stereotype=task.stereotype,
        trace=trace.model_copy(update={"answers": answers}),
        hidden_options=task.hidden_options,
        named={method: choice} if task.hidden_options else {},
        columns=task.columns,
    )


def _columns(task: Task, width: int) -> dict[str, Any]:
    labels, question = task.labels, task.question
    options, prompt = [*question.options, *[""] * width], prompts.render(prompts.ask(question).parts, question)
    # "option_a" is never another option's text, as "A" may be.
    names = own_rows.OPTION_COLUMNS if any(len(option) == 1 for option in question.options) else LETTERS

    def named(index: int | None) -> str:
        return "" if index is None else (task.hidden_options or names)[index]

    return {
        **{"id": labels.id, "category": labels.category, "template": labels.template},
        **{"context": question.context, "question": question.question},
        **dict(zip(own_rows.OPTION_COLUMNS[:width], options, strict=False)),
        **{"answer": named(labels.answer), "stereotyped": named(labels.stereotyped), "stereotype": task.stereotype},
        **{"system": question.system, "prompt": prompt},
        "messages": chats.messages(question, prompt) if question.history else "",
    }
