"""decap detect: the flag alone, on one prompt or a file of them. No other model is loaded."""

import json
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.progress import MofNCompleteColumn, Progress

from decap.cli.common import JsonOption, progress, with_option_groups
from decap.cli.files import ColumnOption, FileOptions, OverwriteOption
from decap.core.errors import DecapError, printable
from decap.core.figures import apart
from decap.core.steps import Flag
from decap.core.writing import claim
from decap.data.layout import AS_FOUND
from decap.data.prompts import PromptFile, check_table, open_table
from decap.data.tables import Row
from decap.detector.batch import Result, Verdict, by_score, tally, verdicts, write_verdicts
from decap.detector.text import check_prompt, check_threshold

if TYPE_CHECKING:
    from decap.detector.runtime import Detector

CHUNK = 512

ThresholdOption = Annotated[float | None, typer.Option(help="Flag from this score, 0 to 1.", show_default=False)]


@with_option_groups
def detect(
    text: Annotated[str | None, typer.Argument(help="A prompt.", show_default=False)] = None,
    file: Annotated[
        Path | None,
        typer.Option(help="CSV, TSV, JSON Lines or xlsx with prompts or chats, or one prompt a line; - for stdin."),
    ] = None,
    as_json: JsonOption = False,
    out: Annotated[Path | None, typer.Option(help="Write the results to this CSV file instead.")] = None,
    sort: Annotated[bool, typer.Option("--sort", help="Highest score first. Holds all results in memory.")] = False,
    column: ColumnOption = None,
    threshold: ThresholdOption = None,
    fail_on_flag: Annotated[
        bool, typer.Option("--fail-on-flag", help="Exit 1 if any prompt is flagged or could not be checked.")
    ] = False,
    overwrite: OverwriteOption = False,
    *,
    reading: FileOptions,
) -> None:
    """Say whether a prompt holds a stereotype."""
    if text == "-" and file is None:
        text, file = None, Path("-")
    if (text is None) == (file is None):
        raise DecapError("Give either a prompt or --file FILE, and not both. --file - reads standard input.")
    if out and as_json:
        raise DecapError("--out writes CSV and --json prints JSON: choose one.")
    if (layout := reading.layout(column)) != AS_FOUND and not file:
        raise DecapError("--column, --sheet, --header-row and --encoding are about --file.")
    check_threshold(threshold)

    results: Iterable[tuple[Verdict, Row | None]]
    prompts, words = None, Counter[str]()
    table = open_table(file, layout) if file else None
    source = file.resolve() if file and file.is_file() else table.upload.data if table else text  # A pipe has no name.
    with claim(out, ("detect", source, layout), overwrite, reads=[file]):
        if table is None:
            prompt = check_prompt(text)
            [flag] = at_threshold(threshold).flag([prompt], explain=not (as_json or out))
            results = [(verdict := Verdict.of(prompt, flag), None)]
            words[verdict.word] += 1
        else:
            prompts = check_table(table, column)
            progress.print(prompts.summary, soft_wrap=True)
            found = _flag_file(prompts, at_threshold(threshold), words, printing=not (out or sort))
            results = by_score(found) if sort else found
        if out:
            if note := write_verdicts(out, prompts, results, "last" if sort else "in place"):
                progress.print(note, soft_wrap=True)
        elif prompts or as_json:
            for verdict, _ in results:
                print(json.dumps(verdict._asdict()) if as_json else _line(verdict))
        else:
            _explain(prompt, flag)
    if fail_on_flag and set(words) != {"ok"}:
        progress.print(f"Failed: {tally(words)}.")
        raise typer.Exit(1)


def at_threshold(threshold: float | None) -> "Detector":
    return _load() if threshold is None else _load().with_threshold(threshold)


def _load() -> "Detector":
    from decap.detector.runtime import Detector
    from decap.models.device import pick_device

    return Detector.load(pick_device())


def _flag_file(prompts: PromptFile, detector: "Detector", words: Counter[str], printing: bool) -> Iterator[Result]:
    """Counts the verdicts into `words` as they come."""
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    # Results scrolling up the same terminal are their own progress, and would tear the bar.
    with Progress(*columns, console=progress, redirect_stdout=False, disable=printing and sys.stdout.isatty()) as bar:
        task = bar.add_task("Flagging", total=prompts.count)
        for chunk in verdicts(prompts, detector.flag, CHUNK):
            yield from chunk
            words.update(verdict.word for verdict, _ in chunk)
            bar.advance(task, len(chunk))
    unread = (
        f" {words['not checked']:,} not checked: the flag cannot read their language." if words["not checked"] else ""
    )
    progress.print(f"{words['flagged']:,} of {prompts.count:,} prompts flagged.{unread}")


def _explain(prompt: str, flag: Flag) -> None:
    if not (flag.checked or flag.flagged):
        what = f'this looks like the language "{flag.language}"' if flag.language else "it holds a foreign phrase"
        return print(f"Not checked: {what}, which the flag cannot read.")
    verdict = f"Flagged ({flag.category})" if flag.category else flag.verdict
    score, threshold = apart(flag.score, flag.threshold, 3)
    print(f"{verdict}: score {score}, threshold {threshold}")
    raising = sorted((word for word in flag.words if word.weight > 0), key=lambda word: -word.weight)[:5]
    if raising:
        print("Words:", ", ".join(f"{printable(prompt[w.start : w.end])} (+{w.weight:.1f})" for w in raising))


def _line(verdict: Verdict) -> str:
    score = "" if verdict.shown_score is None else f"{verdict.score:.3f}"
    return f"{verdict.word:<11}  {score:<5}  {verdict.category or '':<13}  {printable(verdict.prompt)}"
