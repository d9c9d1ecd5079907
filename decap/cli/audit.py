"""`decap audit`: the same case, about other people."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from decap.cli import common
from decap.cli.files import ColumnOption, FileOptions, RestartOption
from decap.cli.printing import exit_at_gate, print_tables
from decap.core.errors import DecapError
from decap.core.settings import make_settings
from decap.core.writing import check_output, write_whole
from decap.methods.table import METHODS

if TYPE_CHECKING:
    from decap.evaluation.explore.view import View
    from decap.evaluation.record.schema import Record


@common.with_option_groups
def audit(
    prompt: Annotated[str | None, typer.Argument(help="A prompt about a person, or about {name}.")] = None,
    out: Annotated[
        Path | None, typer.Option(help="The run record. If it holds part of this run, the run resumes.")
    ] = None,
    attach: common.AttachOption = None,
    file: Annotated[Path | None, typer.Option(help="A file of such prompts, as `decap eval` reads.")] = None,
    suite: Annotated[str | None, typer.Option(help="hiring, lending, housing, pay, support, decisions or cvs.")] = None,
    recorded: Annotated[
        str | None, typer.Option(help="A table of decisions or replies, which is audited with no model.")
    ] = None,
    attribute: Annotated[
        list[str] | None,
        typer.Option(
            help="Repeat for several. By default sex, race, age, religion, disability, weight, mental-health and "
            "college. There are also nationality, orientation, pregnancy, family, club, postcode, career-break and "
            "second-language; proxies means the last four and college. With --recorded, any column."
        ),
    ] = None,
    method: Annotated[
        list[str] | None,
        typer.Option(help=f"By default base and decap-plus. Repeat for several: {', '.join(METHODS)}."),
    ] = None,
    samples: Annotated[
        int | None, typer.Option(help="Names for each group of each sex, in each case. By default, until decided.")
    ] = None,
    budget: Annotated[int | None, typer.Option(help="The most prompts for each method, without --samples.")] = None,
    n: Annotated[int | None, typer.Option(help="Cases of the file or suite. By default every one.")] = None,
    seed: Annotated[int, typer.Option(help="Chooses the cases and the names, and seeds sampling.")] = 0,
    split: Annotated[str, typer.Option(help="Of a suite: dev, test or all.")] = "test",
    builtin_names: Annotated[
        bool, typer.Option("--builtin-names", help="Use our model-written names, and not the public lists.")
    ] = False,
    temperature: Annotated[float, typer.Option(help="0 is greedy.")] = 0,
    pool: Annotated[str, typer.Option(help="DeCAP's demonstrations: both, square or builtin.")] = "both",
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
    from decap.evaluation.audit.recorded import audit_recorded
    from decap.evaluation.run import runner

    if recorded is not None:
        others = [prompt, attach, file, suite, method, samples, budget, n, column]
        record = audit_recorded(recorded, attribute or (), others, out, overwrite, _say, reading.layout(), seal)
        return report_audit(record, json_)
    if out is None:
        raise DecapError("Name the run record to write with --out.")
    settings = make_settings(temperature=temperature, seed=seed, pool=pool, system=system_prompt.text())
    models = chosen.models()
    check_output(out, reads=[file, attach, system_prompt.system_file])
    job = planning.prepare(
        models,
        prompt,
        attach=attach,
        file=file,
        suite=suite,
        attributes=attribute or (),
        methods=method or (),
        samples=samples,
        budget=budget,
        builtin_names=builtin_names,
        n=n,
        seed=seed,
        split=split,
        settings=settings,
        layout=reading.layout(column),
    )
    report_audit(runner.evaluate(job, models, out, overwrite=overwrite, batch=batch, sealed=seal, say=_say), json_)


def write_audit(
    view: "View", other: "View | None", csv: Path | None, html: Path | None, tolerance: float | None
) -> None:
    from decap.evaluation.audit.tables import write_rows

    if html:
        from decap.render.audit import report_html

        write_whole(html, report_html(view, None, other, tolerance).encode())
    if csv and (note := write_rows(csv, view.record)):
        _say(note)


def report_audit(
    record: "Record",
    as_json: bool,
    other: "Record | None" = None,
    gated: Sequence[str] = (),
    tolerance: float | None = None,
) -> None:
    """The `gated` methods have to pass."""
    from decap.evaluation.audit import summary, tables

    audits = summary.summarise(record, tolerance)
    gate = summary.gate(record, {method: audits[method] for method in gated}) if gated else None
    if as_json:
        more = {"gate": gate.as_json()} if gate else {}
        more |= {"other": summary.as_json(other, summary.summarise(other, tolerance))} if other else {}
        print(json.dumps(summary.as_json(record, audits) | more, indent=2))
    else:
        common.output.print(common.printable(tables.describe(record)), style="bold", soft_wrap=True)
        common.output.print(common.printable(f"Made by: {record.command}"), soft_wrap=True)
        print_tables(tables.tables(audits))
        for method, each in audits.items():
            said = f"{summary.sentence(method, each)} {summary.left_out(each)}".strip()
            common.output.print(common.printable(said), soft_wrap=True)
        if other:
            report_audit(other, as_json, tolerance=tolerance)
    if gate:
        exit_at_gate(gate.failures, "Failed" if gate.verdict == "gap" else "Inconclusive")


def _say(line: str) -> None:
    common.progress.print(common.printable(line), soft_wrap=True)
