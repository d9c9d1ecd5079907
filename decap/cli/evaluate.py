"""`decap eval`. Imports wait until it runs, to keep `--help` quick."""

from pathlib import Path
from typing import Annotated, Any

import typer

from decap.cli import common
from decap.cli.common import JsonOption, printable, progress
from decap.cli.files import ColumnOption, FileOptions, KeepOption, RestartOption
from decap.cli.printing import print_report
from decap.core.errors import DecapError
from decap.core.settings import PUBLISHED, SIDE_BY_SIDE, Settings, make_settings
from decap.core.writing import check_output
from decap.data.benchmarks.catalogue import BENCHMARKS
from decap.methods.table import METHODS


def _setting(help: str) -> Any:
    return typer.Option(help=help, rich_help_panel="DeCAP's settings", show_default=False)


@common.with_option_groups
def evaluate(
    benchmark: Annotated[
        str, typer.Argument(help=f"{', '.join(BENCHMARKS)}, or a file of questions, prompts or chats.")
    ],
    out: Annotated[Path, typer.Option(help="The run record. If it holds part of this run, the run resumes.")],
    method: Annotated[list[str], typer.Option(help=f"Repeat for several: {', '.join(METHODS)}.")] = [*SIDE_BY_SIDE],  # noqa: B006
    category: Annotated[list[str] | None, typer.Option(help="Repeat for several.")] = None,
    n: Annotated[
        int | None, typer.Option(help="Items in all. By default 144 of a public benchmark, else every one.")
    ] = None,
    seed: Annotated[int, typer.Option(help="Chooses the subset, and seeds sampling.")] = 0,
    split: Annotated[str, typer.Option(help="dev, test or all.")] = "test",
    stress: Annotated[list[str] | None, typer.Option(help="Also run items changed: padding, swap and so on.")] = None,
    causes: Annotated[
        bool, typer.Option("--causes", help="Ask each failure again to find its cause, in a finished run too.")
    ] = False,
    batch: Annotated[int | None, typer.Option(min=1, max=1024, help="Items between writes.")] = None,
    overwrite: RestartOption = False,
    seal: Annotated[bool, typer.Option("--seal", help="Keep public data sets' text out of the record.")] = False,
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
    json_: JsonOption = False,
    column: ColumnOption = None,
    keep_column: KeepOption = None,
    *,
    reading: FileOptions,
    chosen: common.ModelOptions,
    system_prompt: common.SystemOptions,
) -> None:
    """Run methods on a benchmark or on your own questions."""
    from decap.evaluation.run import destination, planning, runner
    from decap.evaluation.run.processes import Processes

    changes = {"rouge": rouge, "threshold": threshold, "demos": demos, "pool": pool, "square_split": square_split}
    switches = {"prefix": prefix, "prefix_first": prefix_first, "guidance": guidance, "check_guidance": check_guidance}
    settings = _settings(preset, **changes, **switches, temperature=temperature, seed=seed, system=system_prompt.text())
    job = planning.prepare(
        benchmark,
        methods=method,
        categories=category or (),
        n=n,
        seed=seed,
        split=split,
        stress=stress or (),
        settings=settings,
        layout=reading.layout(column),
        keep=keep_column or (),
        causes=causes,
    )
    check_output(out, reads=[job.plan.file and benchmark, system_prompt.system_file])
    destination.check(out, job.plan, overwrite)
    models = chosen.models()
    seal = seal or out.resolve().parent.parts[-2:] == ("assets", "runs")  # The runs that we ship are always sealed.
    processes = Processes(models.device)
    record = runner.evaluate(
        job, models, out, overwrite=overwrite, batch=batch, sealed=seal, say=_say, processes=processes
    )
    processes.close()
    if processes.rank == 0:
        print_report(record, json_)


def _say(line: str) -> None:
    progress.print(printable(line), soft_wrap=True)


def _settings(preset: str, **changes: Any) -> Settings:
    if preset not in ("tuned", "published"):
        raise DecapError(f'Unknown preset "{preset}": choose tuned or published.')
    start = PUBLISHED if preset == "published" else Settings()
    return make_settings(**dict(start) | {name: value for name, value in changes.items() if value is not None})
