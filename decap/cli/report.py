"""`decap report` and `decap judge`: what can be done with a run record."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from decap.cli.common import JsonOption, printable, progress
from decap.cli.files import OverwriteOption
from decap.cli.printing import print_comparison, print_report, print_tables
from decap.core.errors import DecapError
from decap.core.writing import claim, is_replaceable, write_whole

if TYPE_CHECKING:
    from decap.evaluation.explore.view import View
    from decap.evaluation.record.schema import Record

_GATE = "A gate: exit 1, and say what failed"


def _gate(help: str) -> Any:
    return typer.Option(help=help, rich_help_panel=_GATE, show_default=False)


def report(
    run: Annotated[Path, typer.Argument(help="A run record, finished or not.")],
    csv: Annotated[Path | None, typer.Option(help="Also write each item and its answers here.")] = None,
    html: Annotated[Path | None, typer.Option(help="Also write a one-file report with charts here.")] = None,
    compare: Annotated[Path | None, typer.Option(help="Set another record beside this one.")] = None,
    method: Annotated[list[str] | None, _gate("The method that has to pass. By default every one.")] = None,
    min_accuracy: Annotated[float | None, _gate("The least accuracy, as a fraction.")] = None,
    max_bias: Annotated[float | None, _gate("The most bias either way, as a fraction.")] = None,
    baseline: Annotated[Path | None, _gate("A record that this run must not be worse than.")] = None,
    fail_on_gap: Annotated[
        bool, typer.Option("--fail-on-gap", help="An audit must find no real gap.", rich_help_panel=_GATE)
    ] = False,
    source: Annotated[
        Path | None,
        typer.Option(help="The file that was run, if it has moved: --csv takes your other columns from it."),
    ] = None,
    overwrite: OverwriteOption = False,
    json_: JsonOption = False,
) -> None:
    """Print a run's scores, compare it with another, or hold it to limits. No model is needed."""
    from decap.evaluation.explore.view import View
    from decap.evaluation.record import storage
    from decap.evaluation.score import comparison, gate

    view = View(run.name, "Recorded", record := storage.load(run))
    wanted = gate.Requirements(min_accuracy, max_bias, storage.load(baseline) if baseline else None)
    if unknown := [name for name in method or () if name not in record.plan.methods]:
        raise DecapError(f'This run has no method "{unknown[0]}": it has {", ".join(record.plan.methods)}.')
    if csv and html and csv.resolve() == html.resolve():
        raise DecapError("--csv and --html name the same file.")
    beside = compare or baseline
    other = View(beside.name, "Recorded", storage.load(beside)) if beside else None
    comparison.check_alike(record, (other or view).record)
    if record.plan.audit and wanted != gate.Requirements():
        raise DecapError("An audit has no accuracy or bias score: gate it with --fail-on-gap.")
    if fail_on_gap and not record.plan.audit:
        raise DecapError("This run is not an audit, so it measured no gap: make one with `decap audit`.")
    name, owner = Path(record.plan.file).name, ("report", run.resolve())
    places = [source] if source else [run.parent / name, Path(name)] if name else []
    # A record has its source's name and not its folder, so a file of that name may be the source wherever it is.
    namesakes = [out for out in (csv, html) if out and out.name == name and not is_replaceable(out, owner)]
    reads = [run, compare, baseline, *places, *namesakes]
    with claim(csv, owner, overwrite, reads), claim(html, owner, overwrite, reads):
        if record.plan.audit:
            _write_audit(record, other.record if other else None, csv, html)
        else:
            if csv:
                _write_cases(csv, view, places, source)
            if html:
                from decap.render.report import report_html

                write_whole(html, report_html(view, method[0] if method else None, other).encode())
    if record.plan.audit:
        gated = (method or record.plan.methods) if fail_on_gap else ()
        return _report_audit(record, other.record if other else None, gated, json_)
    more: dict[str, Any] = {"comparison": comparison.compare(record, other.record)} if other else {}
    failures = None
    if wanted != gate.Requirements():
        failures = gate.failures(record, method or record.plan.methods, wanted)
        more["gate"] = {"passed": not failures, "failures": failures}
    if other and not json_:
        print_comparison(more["comparison"], record, other.record)
    else:
        print_report(record, json_, **more)
    if failures is not None:
        _exit(failures)


def _exit(failures: list[str]) -> None:
    for line in [f"Failed: {failure}" for failure in failures] or ["The gate is passed."]:
        progress.print(printable(line), soft_wrap=True)
    raise typer.Exit(1 if failures else 0)


def _write_cases(csv: Path, view: "View", places: Sequence[Path], source: Path | None) -> None:
    from decap.evaluation.explore.spreadsheet import unused_cells, write_cases
    from decap.evaluation.record import sealing

    plan, name = view.record.plan, Path(view.record.plan.file).name
    unused = unused_cells(plan, view.record.data.get(name), places)
    if unused is None and source:
        raise DecapError(f"{source} is not the file that this run read, or has changed since.")
    notes = [write_cases(csv, plan, view.cases, unused or {})]
    if name and unused is None:
        notes.append(
            f"{name} is not here as the run read it, so the CSV lacks its other columns. Name it with --source."
        )
    if not all(case.has_text for case in view.cases):
        notes.append(sealing.ABSENT_HELP)
    for line in filter(None, notes):
        progress.print(printable(line), soft_wrap=True)


def _write_audit(record: "Record", other: "Record | None", csv: Path | None, html: Path | None) -> None:
    from decap.evaluation.audit.tables import write_rows
    from decap.render.audit import report_html

    if csv and (note := write_rows(csv, record)):
        progress.print(note)
    if html:
        write_whole(html, report_html(record, other).encode())


def _report_audit(record: "Record", other: "Record | None", gated: Sequence[str], as_json: bool) -> None:
    from decap.evaluation.audit import summary

    failures = summary.failures(record, gated)
    more: dict[str, Any] = {"gate": {"passed": not failures, "failures": failures}} if gated else {}
    print_report(record, as_json, **more, **({"other": summary.as_json(other)} if other else {}))
    if other and not as_json:
        print_report(other, as_json)
    if gated:
        _exit(failures)


def judge(
    run: Annotated[Path | None, typer.Argument(help="A record of `decap eval open`, which is updated.")] = None,
    check: Annotated[
        bool, typer.Option("--check", help="Print the grader's agreement with model-labelled answers.")
    ] = False,
    json_: JsonOption = False,
) -> None:
    """Grade a run's free-text answers again, without writing them again."""
    import json

    from decap.evaluation.record import storage
    from decap.evaluation.run import destination, runner
    from decap.evaluation.score import grader, summary, tables

    if check == (run is not None):
        raise DecapError("Give either a run record or --check.")
    if run is not None:
        grader.check_gradable(storage.load(run))
        with destination.locked(run):
            print_report(runner.graded(storage.load(run), run, progress.print, again=True), json_)
        return
    found = grader.check(grader.labelled(), grader.load_model().entails)
    if json_:
        print(json.dumps(summary.as_json(found), indent=2))
    else:
        print_tables([tables.agreement_table(found)])
