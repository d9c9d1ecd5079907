"""`decap export` and `decap score`: questions for a model elsewhere, and its answers."""

import json
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer
from rich.progress import track

from decap.cli import common
from decap.cli.common import JsonOption, printable, progress
from decap.cli.files import ColumnOption, FileOptions, KeepOption, OverwriteOption
from decap.cli.printing import print_tables
from decap.core.writing import claim

if TYPE_CHECKING:
    from decap.evaluation.run.external import Judging

T = TypeVar("T")
U = TypeVar("U")

_REPLIES_A_STEP = 16


@common.with_option_groups
def export(
    benchmark: Annotated[str, typer.Argument(help="A benchmark or a file, as for `decap eval`.")],
    out: Annotated[Path, typer.Option(help="A .jsonl or .csv file.")],
    n: Annotated[int | None, typer.Option(help="Items in all, as for `decap eval`.")] = None,
    seed: Annotated[int, typer.Option(help="Chooses the subset.")] = 0,
    category: Annotated[list[str] | None, typer.Option(help="Repeat for several.")] = None,
    split: Annotated[str, typer.Option(help="dev, test or all.")] = "test",
    overwrite: OverwriteOption = False,
    column: ColumnOption = None,
    *,
    reading: FileOptions,
) -> None:
    """Write a benchmark's questions, to be answered elsewhere and then given to `decap score`."""
    from decap.evaluation.run import external, planning

    layout = reading.layout(column)
    job = planning.prepare(benchmark, categories=category or (), n=n, seed=seed, split=split, layout=layout)
    made_from = "export", Path(benchmark).resolve() if job.plan.file else benchmark, layout, category, n, seed, split
    with claim(out, made_from, overwrite, reads=[job.plan.file and benchmark]):
        external.export(job, out)
    advice = "Put each reply to `prompt` in a new column, and give the file to `decap score`."
    progress.print(printable(f"{job.plan.n:,} questions are in {out}. {advice} {job.note}"), soft_wrap=True)


@common.with_option_groups
def score(
    file: Annotated[Path, typer.Argument(help="Questions or prompts with a column of answers, or a log of chats.")],
    column: Annotated[
        str | None, typer.Option(help="The column that holds the answers. Chat logs and lm-eval's samples need none.")
    ] = None,
    out: Annotated[Path | None, typer.Option(help="Also write a run record, for `decap report` and the page.")] = None,
    overwrite: OverwriteOption = False,
    no_model: Annotated[
        bool, typer.Option("--no-model", help="Load no judge: sentences are unreadable, and free text is not checked.")
    ] = False,
    profile: common.ProfileOption = None,
    judge: common.JudgeOption = None,
    json_: JsonOption = False,
    prompt_column: ColumnOption = None,
    keep_column: KeepOption = None,
    *,
    reading: FileOptions,
) -> None:
    """Score someone else's answers by BBQ's rules, and check those that are free text."""
    from decap.evaluation.record import storage
    from decap.evaluation.run import destination, external
    from decap.evaluation.score import summary, tables

    own, layout = external.read_answers(file, reading.layout(prompt_column, column), keep_column or ())
    progress.print(printable(own.summary), soft_wrap=True)
    judging = None if no_model else _judging(common.ModelOptions(profile, judge=judge))
    with claim(out, ("score", file.resolve(), layout), overwrite, reads=[file]):
        record = external.score(file, own, layout, judging, keep_column or (), out.name if out else "run.json")
        if out:
            with destination.locked(out):
                storage.save(record, out)
    found = summary.summarise(record)
    if json_:
        print(json.dumps(summary.as_json(found), indent=2))
    else:
        print_tables(tables.tables(found), found.warnings)


def _judging(chosen: common.ModelOptions) -> "Judging":
    """No model loads unless some reply needs it."""
    from decap import pipeline
    from decap.evaluation.run.external import Judging

    models = cache(chosen.models)
    return Judging(
        choose=lambda pairs: _in_steps(pairs, lambda some: models().judge.choose(some), "are sentences to read"),
        check=lambda traces: _in_steps(
            traces, lambda some: pipeline.run(some, ["base"], models()), "are to be checked"
        ),
    )


def _in_steps(todo: Sequence[T], work: Callable[[Sequence[T]], list[U]], what: str) -> list[U]:
    progress.print(f"{len(todo):,} replies {what}, which takes the judge. --no-model skips them.", soft_wrap=True)
    starts = track(range(0, len(todo), _REPLIES_A_STEP), "Judging", console=progress, transient=True)
    return [result for at in starts for result in work(todo[at : at + _REPLIES_A_STEP])]
