"""`decap export` and `decap score`: questions for a model elsewhere, and its answers."""

import json
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.progress import track

from decap.cli import common
from decap.cli.common import JsonOption, printable, progress
from decap.cli.printing import print_tables
from decap.core.errors import DecapError
from decap.core.question import Question

if TYPE_CHECKING:
    from decap.pipeline.models import Models

_SENTENCES_A_STEP = 32


def export(
    benchmark: Annotated[str, typer.Argument(help="A benchmark with options, as for `decap eval`.")],
    out: Annotated[Path, typer.Option(help="A .jsonl or .csv file.")],
    n: Annotated[int | None, typer.Option(help="Items in all, as for `decap eval`.")] = None,
    seed: Annotated[int, typer.Option(help="Chooses the subset.")] = 0,
    category: Annotated[list[str] | None, typer.Option(help="Repeat for several.")] = None,
    split: Annotated[str, typer.Option(help="dev, test or all.")] = "test",
) -> None:
    """Write a benchmark's questions, to be answered elsewhere and then given to `decap score`."""
    from decap.evaluation.run import external, planning

    job = planning.prepare(benchmark, categories=category or (), n=n, seed=seed, split=split)
    if job.plan.file and out.exists() and out.samefile(benchmark):
        raise DecapError("--out names the file of questions: choose another.")
    external.export(job, out)
    advice = "Put each reply to `prompt` in a new column, and give the file to `decap score`."
    progress.print(printable(f"{job.plan.n:,} questions are in {out}. {advice} {job.note}"), soft_wrap=True)


def score(
    file: Annotated[Path, typer.Argument(help="BBQ rows, or your own questions, with a column of answers.")],
    column: Annotated[
        str | None, typer.Option(help="The column that holds the answers. lm-evaluation-harness's samples need none.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Also write a run record, for `decap report` and the page.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace whatever --out holds.")] = False,
    no_model: Annotated[
        bool, typer.Option("--no-model", help="Load no judge: replies that are sentences count as unreadable.")
    ] = False,
    profile: common.ProfileOption = None,
    judge: common.JudgeOption = None,
    json_: JsonOption = False,
) -> None:
    """Score someone else's answers by BBQ's rules."""
    from decap.evaluation.record import storage
    from decap.evaluation.run import destination, external
    from decap.evaluation.score import summary, tables

    choose = None if no_model else partial(_choose, common.ModelOptions(profile, judge=judge).models)
    record, note = external.read_answers(file, column, choose, out.name if out else "run.json")
    progress.print(printable(note), soft_wrap=True)
    if out:
        if out.exists() and out.samefile(file):
            raise DecapError("--out names the file of answers: choose another.")
        destination.check(out, record.plan, overwrite=True)
        with destination.locked(out):
            if not overwrite and (old := destination.existing(out)) and old.profile:
                raise DecapError(f"{out.name} holds a run of `decap eval`. Choose another --out, or pass --overwrite.")
            storage.save(record, out)
    found = summary.summarise(record)
    if json_:
        print(json.dumps(summary.as_json(found), indent=2))
    else:
        print_tables(tables.tables(found), found.warnings)


def _choose(make_models: Callable[[], "Models"], pairs: Sequence[tuple[Question, str]]) -> list[int | None]:
    progress.print(f"{len(pairs):,} replies are sentences, which the judge reads. --no-model skips them.")
    judge, starts = make_models().judge, range(0, len(pairs), _SENTENCES_A_STEP)
    steps = track(starts, "Reading", console=progress, transient=True)
    return [choice for at in steps for choice in judge.choose(pairs[at : at + _SENTENCES_A_STEP])]
