"""`decap report` and `decap judge`: what can be done with a run record."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from decap.cli.audit import report_audit, write_audit
from decap.cli.common import JsonOption, printable, progress
from decap.cli.files import OverwriteOption
from decap.cli.printing import exit_at_gate, print_comparison, print_report, print_tables
from decap.core.errors import DecapError
from decap.core.writing import claim, is_replaceable, write_whole

if TYPE_CHECKING:
    from decap.evaluation.explore.view import View

_DOCUMENTS = (".pdf", ".docx", ".txt", ".md")  # A record names neither its attachment nor its system file.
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
        bool, typer.Option("--fail-on-gap", help="An audit must show no gap over the tolerance.", rich_help_panel=_GATE)
    ] = False,
    tolerance: Annotated[
        float | None, _gate("The largest gap that passes, as a fraction of the scale: 0.1, or 0.05 of a sum.")
    ] = None,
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
    if tolerance is not None and not 0 < tolerance <= 1:
        raise DecapError("The tolerance is a fraction of the outcome's scale, above 0 and up to 1: 10 points is 0.1.")
    if csv and html and csv.resolve() == html.resolve():
        raise DecapError("--csv and --html name the same file.")
    beside = compare or baseline
    other = View(beside.name, "Recorded", storage.load(beside)) if beside else None
    comparison.check_alike(record, (other or view).record)
    name, owner = Path(record.plan.file).name, ("report", run.resolve())
    places = [source] if source else [run.parent / name, Path(name)] if name else []
    for out in (csv, html):
        if out and out.suffix.lower() in _DOCUMENTS and not is_replaceable(out, owner):
            raise DecapError(f"That would overwrite {out}, a document that the run may have read: choose another name.")
    # A record has its source's name and not its folder, so a file of that name may be the source wherever it is.
    namesakes = [out for out in (csv, html) if out and out.name == name and not is_replaceable(out, owner)]
    reads = [run, compare, baseline, *places, *namesakes]
    outputs = [claim(path, owner, overwrite, reads) for path in (csv, html)]
    if record.plan.audit:
        if wanted != gate.Requirements():
            raise DecapError("An audit has no accuracy or bias score: gate it with --fail-on-gap.")
        gated = (method or record.plan.methods) if fail_on_gap else ()
        with outputs[0], outputs[1]:
            write_audit(view, other, csv, html, tolerance)
        return report_audit(record, json_, other.record if other else None, gated, tolerance)
    if fail_on_gap or tolerance is not None:
        raise DecapError("This run is not an audit, so it measured no gap: make one with `decap audit`.")
    with outputs[0], outputs[1]:
        if csv:
            _write_cases(csv, view, places, source)
        if html:
            from decap.render.report import report_html

            write_whole(html, report_html(view, method[0] if method else None, other).encode())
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
        exit_at_gate(failures)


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
