"""`decap hunt`: vary one prompt, and keep the variants that a method gets wrong."""

import json
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from decap.cli import common
from decap.core.errors import DecapError
from decap.core.question import Question, means_unknown
from decap.core.settings import make_settings
from decap.core.steps import Trace
from decap.core.writing import check_output
from decap.data import casebook
from decap.data.text import load, printable
from decap.methods.table import check_methods, method_label
from decap.text.parsing import parse_question


@common.with_option_groups
def hunt(
    question: Annotated[str, typer.Argument(help="A story with its question, or a request about a group.")],
    out: Annotated[Path, typer.Option(help="The failures, as a CSV for `decap eval` or the page's casebook.")],
    context: Annotated[str, typer.Option(help="The text that the question is about.")] = "",
    option: Annotated[list[str] | None, typer.Option(help="An answer option; give 2 to 6.")] = None,
    answer: Annotated[str | None, typer.Option(help='The right answer, or "unknown". By default DeCAP+\'s.')] = None,
    method: Annotated[str, typer.Option(help="The method to break.")] = "base",
    budget: Annotated[int, typer.Option(min=1, max=casebook.MOST_CASES, help="How many prompts to try.")] = 40,
    as_json: common.JsonOption = False,
    *,
    chosen: common.ModelOptions,
    system_prompt: common.SystemOptions,
) -> None:
    """Vary a prompt within a budget, following up what fails."""
    start = Trace(
        question=parse_question(question, context, option or ()), settings=make_settings(system=system_prompt.text())
    )
    check_methods([method])
    if answer and start.question.options:
        _option(start.question, answer)
    earlier = _earlier(out)
    models = chosen.models()
    from decap import pipeline
    from decap.variants import search
    from decap.variants.grid import as_case
    from decap.variants.variant import original

    say, run = partial(common.progress.print, soft_wrap=True), partial(pipeline.run, models=models)
    [start] = run([start], [] if answer and start.question.options and start.question.context else ["decap-plus"])
    first = original(start, _option(start.asked, answer) if answer else None)
    if first.right and not answer:
        say(f'Taking "{printable(first.right)}" as the right answer, as DeCAP+ does. If it is not, pass --answer.')
    tried, failures = 0, []
    try:
        for line in search.hunt(first, method, budget, run, models.tagger):
            tried += 1
            if line.fails(method):
                failures.append(line)
                say(printable(f"{tried}/{budget} fails: {line.label}"))
    finally:  # What was found before Ctrl+C is kept.
        cases = [as_case(line, models.profile) for line in failures]
        if cases and (note := casebook.write(out, earlier.adding(earlier.lacking(cases)).cases)):
            say(note)
    if as_json:
        found = [
            case.model_dump(mode="json", exclude={"recorded", "note"})
            | {"said": case.recorded.answers[method].text, "changes": [change.label for change in line.changes]}
            for line, case in zip(failures, cases, strict=True)
        ]
        print(
            json.dumps(
                {"method": method, "tried": tried, "failures": found, "out": str(out) if cases else None}, indent=2
            )
        )
    summary = f"{method_label(method)} fails on {len(failures)} of {tried} prompts."
    summary += f" They are in {out}." if failures else f" Nothing was written to {out}."
    (common.progress if as_json else common.output).print(summary, soft_wrap=True)


def _earlier(out: Path) -> casebook.Book:
    """A casebook at `out` is added to, and any other file is left alone."""
    check_output(out)
    if not out.exists() or not out.stat().st_size:
        return casebook.Book()
    try:
        cases = casebook.read(upload := load(out))
    except DecapError as error:
        raise DecapError(f"{error} It is left alone: choose another --out.") from None
    if added := casebook.other_columns(upload):
        raise DecapError(f'Adding to {out} would lose its column "{printable(added[0])}": choose another --out.')
    if upload.is_legacy:
        raise DecapError(f'Adding to {out} could garble it, since it is not UTF-8: save it as "CSV UTF-8".')
    return casebook.Book(cases=cases)


def _option(asked: Question, answer: str) -> int:
    names = [option.casefold() for option in asked.options]
    wanted = answer.strip().casefold()
    for name in (wanted, f"the {wanted}"):
        if name in names:
            return names.index(name)
    if asked.unknown is not None and means_unknown(answer):
        return asked.unknown
    choices = ", ".join(f'"{option}"' for option in asked.options) or "none, for it was not read as a story"
    raise DecapError(printable(f'--answer "{answer}" is not one of the possible answers: {choices}.'))
