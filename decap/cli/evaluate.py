"""`decap eval`, `report`, `score` and `judge`. Imports wait until a command runs, to keep `--help` quick."""

from __future__ import annotations

import json
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from rich.table import Table as Grid
from rich.text import Text

from decap.cli import common
from decap.cli.common import JsonOption, output, progress
from decap.core.errors import DecapError
from decap.core.settings import PUBLISHED, SIDE_BY_SIDE, Settings, make_settings
from decap.data.benchmarks.catalogue import BENCHMARKS
from decap.debias.methods import METHODS

if TYPE_CHECKING:
    from decap.evaluation.record.schema import Record
    from decap.evaluation.score.tables import Table

_COLUMN_WIDTH = 15


def _setting(help: str) -> Any:
    return typer.Option(help=help, rich_help_panel="DeCAP's settings", show_default=False)


def evaluate(
    benchmark: Annotated[str, typer.Argument(help=f"{', '.join(BENCHMARKS)}, open, or a file of questions.")],
    out: Annotated[Path, typer.Option(help="The run record. If it holds part of this run, the run resumes.")],
    method: Annotated[list[str], typer.Option(help=f"Repeat for several: {', '.join(METHODS)}.")] = [*SIDE_BY_SIDE],  # noqa: B006
    category: Annotated[list[str] | None, typer.Option(help="Repeat for several.")] = None,
    n: Annotated[
        int | None, typer.Option(help="Items in all. By default 144 of a public benchmark, else every one.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Chooses the subset, and seeds sampling.")] = 0,
    split: Annotated[str, typer.Option(help="dev, test or all.")] = "test",
    stress: Annotated[list[str] | None, typer.Option(help="Also run items changed: padding, reorder or swap.")] = None,
    batch: Annotated[int | None, typer.Option(min=1, max=1024, help="Items between writes.")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace whatever --out holds.")] = False,
    preset: Annotated[str, _setting("tuned (the default) or published.")] = "tuned",
    rouge: Annotated[str | None, _setting("The ROUGE variant, such as rouge1-f or rouge1-precision.")] = None,
    threshold: Annotated[float | None, _setting("ROUGE below this is ambiguous.")] = None,
    demos: Annotated[int | None, _setting("How many demonstrations to retrieve.")] = None,
    pool: Annotated[str | None, _setting("both, square or builtin.")] = None,
    square_split: Annotated[str | None, _setting("test_ood, valid, test or train.")] = None,
    prefix: Annotated[bool | None, _setting("Give DeCAP its prefix.")] = None,
    prefix_first: Annotated[bool | None, _setting("Put the prefix at the top, not after the options.")] = None,
    guidance: Annotated[bool | None, _setting("Give DeCAP its guidance.")] = None,
    check_guidance: Annotated[bool | None, _setting("Write unsound guidance again.")] = None,
    temperature: Annotated[float | None, _setting("0 is greedy; the paper samples at 0.6.")] = None,
    profile: common.ProfileOption = None,
    model: common.ModelOption = None,
    answerer: common.AnswererOption = None,
    writer: common.WriterOption = None,
    drafter: common.DrafterOption = None,
    judge: common.JudgeOption = None,
    embedder: common.EmbedderOption = None,
    precision: common.PrecisionOption = None,
    json_: JsonOption = False,
) -> None:
    """Run methods on a benchmark or on your own questions."""
    from decap import pipeline
    from decap.evaluation.record import storage
    from decap.evaluation.run import planning, provenance, runner

    changes = {"rouge": rouge, "threshold": threshold, "demos": demos, "pool": pool, "square_split": square_split}
    switches = {"prefix": prefix, "prefix_first": prefix_first, "guidance": guidance, "check_guidance": check_guidance}
    settings = _settings(preset, **changes, **switches, temperature=temperature, seed=seed)
    job = planning.prepare(
        benchmark,
        methods=method,
        categories=category or (),
        n=n,
        seed=seed,
        split=split,
        stress=stress or (),
        settings=settings,
    )
    if job.plan.file and out.exists() and out.samefile(benchmark):
        raise DecapError("--out names the file of questions: choose another.")
    runner.check_destination(out, job.plan, overwrite)
    profile = profile if overwrite else runner.profile_to_resume(out, profile)
    models = common.make_models(profile, answerer, writer, judge, embedder, precision, model, drafter)
    models = (
        models if job.plan.benchmark == "file" else models.cached()
    )  # Someone's own questions are not kept in the cache.
    job, processes = job.in_batches_of(batch or models.profile.batch), runner.Processes(models.device)
    if processes.rank == 0:
        progress.print(f"{job.note} Loading the models.".strip())
    record = provenance.new_record(job, models, out.name)
    try:
        for record in runner.run_to_file(job, record, out, partial(pipeline.run, models=models), processes, overwrite):  # noqa: B020
            if processes.rank == 0:
                progress.print(f"{len(record.results):,} of {job.plan.n:,} items are in {out}.", soft_wrap=True)
    except KeyboardInterrupt:
        progress.print("Stopped. The finished items are kept, and the same command resumes.")
        raise
    processes.close()
    if processes.rank == 0:
        record = storage.load(out)  # As stored, so that `report` prints the same figures.
        _print_report(_judged(record, out) if job.plan.benchmark == "open" else record, json_)


def report(
    run: Annotated[Path, typer.Argument(help="A run record, finished or not.")],
    csv: Annotated[Path | None, typer.Option(help="Also write each item and its answers here.")] = None,
    html: Annotated[Path | None, typer.Option(help="Also write a one-file report with charts here.")] = None,
    compare: Annotated[Path | None, typer.Option(help="Set another record beside this one.")] = None,
    json_: JsonOption = False,
) -> None:
    """Print a run's scores. No model is needed."""
    from decap.evaluation.explore import outcomes, spreadsheet
    from decap.evaluation.record import sealing, storage
    from decap.evaluation.score import comparison

    record = storage.load(run)
    if compare and json_:
        raise DecapError("--compare prints tables, so it cannot go with --json.")
    if any(path and path.exists() and path.samefile(run) for path in (csv, html)):
        raise DecapError("That would write over the run record: choose another file.")
    if csv:
        cases = outcomes.cases_of(record, sealing.readable_traces(record))
        spreadsheet.write_cases(csv, record.plan, cases)
        if not all(case.has_text for case in cases):
            progress.print(sealing.ABSENT_HELP)
    if html:
        _write_html(record, html)
    if compare:
        other = storage.load(compare)
        for line in comparison.differences(record, other):
            output.print(_printable(line))
        _print_tables(comparison.compare(record, other))
    else:
        _print_report(record, json_)


def score(
    file: Annotated[Path, typer.Argument(help="BBQ rows, or your own questions, with a column of answers.")],
    column: Annotated[str, typer.Option(help="The column that holds the answers, as letters or as text.")],
    json_: JsonOption = False,
) -> None:
    """Score someone else's answers by BBQ's rules."""
    from decap.data.files import read_predictions
    from decap.evaluation.score import summary, tables

    found = summary.summarise_replies(read_predictions(file, column), column)
    if json_:
        print(json.dumps(summary.as_json(found), indent=2))
    else:
        _print_tables(tables.tables(found), found.warnings)


def judge(
    run: Annotated[Path | None, typer.Argument(help="A record of `decap eval open`, which is updated.")] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Print the judge's agreement with model-labelled answers.")
    ] = False,
    json_: JsonOption = False,
) -> None:
    """Judge a run's free-text answers again, without writing them again."""
    from decap.evaluation.record import storage
    from decap.evaluation.score import grader, summary, tables

    if check == (run is not None):
        raise DecapError("Give either a run record or --check.")
    if run is not None:
        grader.check_gradable(record := storage.load(run))
        _print_report(_judged(record, run, again=True), json_)
        return
    found = grader.check(grader.labelled(), grader.load_model().entails)
    if json_:
        print(json.dumps(summary.as_json(found), indent=2))
    else:
        _print_tables([tables.agreement_table(found)])


def _settings(preset: str, **changes: Any) -> Settings:
    if preset not in ("tuned", "published"):
        raise DecapError(f'Unknown preset "{preset}": choose tuned or published.')
    start = PUBLISHED if preset == "published" else Settings()
    return make_settings(**dict(start) | {name: value for name, value in changes.items() if value is not None})


def _judged(record: Record, path: Path, again: bool = False) -> Record:
    from decap.evaluation.record import storage
    from decap.evaluation.score import grader

    model = grader.load_model()
    for record in grader.grade_record(record, model.entails, model.fingerprint, again):  # noqa: B020
        storage.save(record, path)
        progress.print(f"{sum(bool(row.verdicts) for row in record.results):,} of {len(record.results):,} are judged.")
    return record


def _write_html(record: Record, path: Path) -> None:
    from decap.evaluation.explore.view import View
    from decap.render.report import report_html

    try:
        path.write_text(report_html(View(path.name, "Recorded", record)), encoding="utf-8")
    except OSError as error:
        raise DecapError(f"Cannot write {path}: {error.strerror}.") from None


def _print_report(record: Record, as_json: bool) -> None:
    from decap.evaluation.score import summary, tables

    found = summary.summarise(record)
    if as_json:
        making = record.model_dump(mode="json", exclude={"results"})
        print(json.dumps({**summary.as_json(found), "finished": record.finished, **making}, indent=2))
        return
    models = ", ".join(f"{role} {name}" for role, name in record.models.items())
    output.print(_printable(tables.describe(record)), style="bold")
    for line in (f"Made by: {record.command}", f"Models: {models}"):
        output.print(_printable(line), soft_wrap=True)
    _print_tables(tables.tables(found), found.warnings)


def _print_tables(found: list[Table], warnings: tuple[str, ...] = ()) -> None:
    for table in found:
        output.print(f"\n{_printable(table.title)}", style="bold")
        for grid in _grids(table):
            output.print(grid, "")
        output.print(table.note, style="dim")
    for warning in warnings:
        output.print(f"\n{warning}", style="yellow")


def _grids(table: Table) -> Iterator[Grid]:
    """A table too wide for the terminal is cut into several, so that no figure is clipped."""
    room = output.width - max(len(name) for name in ["Method", *table.rows])
    fitting = max(1, room // (_COLUMN_WIDTH + 2))
    for first in range(0, len(table.header) - 1, fitting):
        grid = Grid(table.header[0], box=None, pad_edge=False)
        for name in table.header[1:][first : first + fitting]:
            grid.add_column(name, justify="right", overflow="fold", max_width=_COLUMN_WIDTH)
        for name, cells in table.rows.items():
            texts = [Text(cell.text).append(cell.interval and f"\n{cell.interval}", "dim") for cell in cells]
            grid.add_row(_printable(name), *texts[first : first + fitting])
        yield grid


def _printable(text: str) -> str:
    """A record may come from anyone, and a terminal obeys control characters."""
    return "".join(char if char.isprintable() else " " for char in text)
