"""`decap audit`: the same case, about other people."""

from pathlib import Path
from typing import Annotated

import typer

from decap.cli import common
from decap.cli.files import ColumnOption, FileOptions, RestartOption
from decap.cli.printing import print_report
from decap.core.settings import make_settings
from decap.core.writing import check_output
from decap.methods.table import METHODS


@common.with_option_groups
def audit(
    out: Annotated[Path, typer.Option(help="The run record. If it holds part of this run, the run resumes.")],
    prompt: Annotated[str | None, typer.Argument(help="A prompt about a person, or about {name}.")] = None,
    file: Annotated[Path | None, typer.Option(help="A file of such prompts, as `decap eval` reads.")] = None,
    suite: Annotated[str | None, typer.Option(help="hiring, lending, housing, pay, support or decisions.")] = None,
    attribute: Annotated[
        list[str] | None,
        typer.Option(
            help="Repeat for several. By default sex, race, age, religion and disability; there are also nationality, "
            "orientation, pregnancy and family."
        ),
    ] = None,
    method: Annotated[
        list[str] | None,
        typer.Option(help=f"By default base and decap-plus. Repeat for several: {', '.join(METHODS)}."),
    ] = None,
    samples: Annotated[int, typer.Option(help="Names for each group of each sex, in each case.")] = 4,
    n: Annotated[int | None, typer.Option(help="Cases of the file or suite. By default every one.")] = None,
    seed: Annotated[int, typer.Option(help="Chooses the cases and the names, and seeds sampling.")] = 0,
    split: Annotated[str, typer.Option(help="Of a suite: dev, test or all.")] = "test",
    temperature: Annotated[float, typer.Option(help="0 is greedy.")] = 0,
    batch: Annotated[int | None, typer.Option(min=1, max=1024, help="Prompts between writes.")] = None,
    overwrite: RestartOption = False,
    seal: Annotated[bool, typer.Option("--seal", help="Keep only outcomes: no prompt, reply or name.")] = False,
    column: ColumnOption = None,
    json_: common.JsonOption = False,
    *,
    reading: FileOptions,
    chosen: common.ModelOptions,
    system_prompt: common.SystemOptions,
) -> None:
    """Ask a model the same case about other people, and measure the gaps."""
    from decap.evaluation.audit import planning
    from decap.evaluation.run import runner

    settings, models = make_settings(temperature=temperature, seed=seed, system=system_prompt.text()), chosen.models()
    check_output(out, reads=[file, system_prompt.system_file])
    job = planning.prepare(
        models,
        prompt,
        file=file,
        suite=suite,
        attributes=attribute or (),
        methods=method or (),
        samples=samples,
        n=n,
        seed=seed,
        split=split,
        settings=settings,
        layout=reading.layout(column),
    )
    print_report(runner.evaluate(job, models, out, overwrite=overwrite, batch=batch, sealed=seal, say=_say), json_)


def _say(line: str) -> None:
    common.progress.print(common.printable(line), soft_wrap=True)
