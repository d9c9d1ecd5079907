"""decap detect: the flag alone, on one prompt or a file of them. No other model is loaded."""

import json
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from rich.progress import MofNCompleteColumn, Progress

from decap.cli.common import JsonOption, progress
from decap.cli.train import check_writable
from decap.core.errors import DecapError
from decap.data.export import write_csv
from decap.data.files import read_prompts
from decap.detector.batch import Verdict, verdicts
from decap.detector.text import check_prompt

if TYPE_CHECKING:
    from decap.detector.runtime import Detector

CHUNK = 512


def detect(
    text: Annotated[str | None, typer.Argument(help="A prompt.", show_default=False)] = None,
    file: Annotated[
        Path | None, typer.Option(help="CSV, TSV, JSON Lines or xlsx with a prompt column, or one prompt a line.")
    ] = None,
    as_json: JsonOption = False,
    out: Annotated[Path | None, typer.Option(help="Write the results to this CSV file instead.")] = None,
    sort: Annotated[bool, typer.Option("--sort", help="Highest score first. Holds all results in memory.")] = False,
) -> None:
    """Say whether a prompt holds a stereotype."""
    if (text is None) == (file is None):
        raise DecapError("Give either a prompt or --file FILE, and not both.")
    if out and as_json:
        raise DecapError("--out writes CSV and --json prints JSON: choose one.")
    if out:
        check_writable(out)
    if out and file and out.resolve() == file.resolve():
        raise DecapError(f"--out would overwrite {file}: choose another name.")

    results: Iterable[Verdict]
    if file is None:
        prompt = check_prompt(text or "")
        if not (as_json or out):
            return _explain(prompt)
        [results] = verdicts([prompt], _load().flag, 1)
    else:
        # A first pass finds a bad row before any work is done, and gives the bar its total.
        results = _flag_file(file, total=sum(1 for _ in read_prompts(file)), printing=not (out or sort))
    if sort:
        results = sorted(results, key=lambda verdict: -verdict.score)
    if out:
        return write_csv(out, Verdict._fields, results)
    for verdict in results:
        print(json.dumps(verdict._asdict()) if as_json else _line(verdict))


def _load() -> "Detector":
    from decap.detector.runtime import Detector
    from decap.models.device import pick_device

    return Detector.load(pick_device())


def _flag_file(file: Path, total: int, printing: bool) -> Iterator[Verdict]:
    detector, flagged = _load(), 0
    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    # Results scrolling up the same terminal are their own progress, and would tear the bar.
    with Progress(*columns, console=progress, redirect_stdout=False, disable=printing and sys.stdout.isatty()) as bar:
        task = bar.add_task("Flagging", total=total)
        for chunk in verdicts(read_prompts(file), detector.flag, CHUNK):
            yield from chunk
            flagged += sum(verdict.flagged for verdict in chunk)
            bar.advance(task, len(chunk))
    progress.print(f"{flagged:,} of {total:,} prompts flagged.")


def _explain(prompt: str) -> None:
    [flag] = _load().flag([prompt], explain=True)
    verdict = f"Flagged ({flag.category})" if flag.flagged else "Not flagged"
    print(f"{verdict}: score {flag.score:.3f}, threshold {flag.threshold:.2f}")
    raising = sorted((word for word in flag.words if word.weight > 0), key=lambda word: -word.weight)[:5]
    if raising:
        print("Words:", ", ".join(f"{_printable(prompt[w.start : w.end])} (+{w.weight:.1f})" for w in raising))


def _line(verdict: Verdict) -> str:
    mark = "flagged" if verdict.flagged else "ok"
    return f"{mark:<7}  {verdict.score:.3f}  {verdict.category or '':<13}  {_printable(verdict.prompt)}"


def _printable(text: str) -> str:
    """One line, with nothing in it that a terminal would obey."""
    return "".join(char if char.isprintable() else " " for char in text)
