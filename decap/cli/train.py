"""decap train and decap reproduce: the shipped detector, and the paper's."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer
from rich.progress import Progress, TaskID

from decap.cli import common
from decap.cli.files import OverwriteOption
from decap.cli.printing import print_tables
from decap.core.errors import DecapError
from decap.core.writing import claim, write_whole

EPOCHS = 2
Epochs = Annotated[int, typer.Option(min=1, max=100, help="Passes over the training data.")]


def train(
    out: Annotated[Path, typer.Option(help="Where to write the weights.")] = Path("detector.safetensors"),
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1)] = 0,
    epochs: Epochs = EPOCHS,
    rows: Annotated[int | None, typer.Option(min=40, help="Use only this many rows, for a quick trial.")] = None,
    multilingual: Annotated[bool, typer.Option("--multilingual", help="Train the flag for other languages.")] = False,
    start: Annotated[Path | None, typer.Option(help="Run only the last, short stage, from these weights.")] = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Train the prompt-bias detector. If it is interrupted, the same command resumes it."""
    if start and (multilingual or epochs != EPOCHS):
        raise DecapError("--start runs the English flag's last stage, once: leave out --multilingual and --epochs.")
    with claim(out, ("train", multilingual, seed, epochs, rows, start), overwrite, [start]), _bars() as progress:
        from decap.detector.training import train as training

        if start:
            dev = training.train_further(start, out, seed, rows, progress)
        else:
            card = training.MULTILINGUAL if multilingual else training.ENGLISH
            dev = training.train(out, seed, epochs, rows, progress, card)
    print(f"Dev: caught {dev.caught} of {dev.caught + dev.missed} biased prompts,", end=" ")
    print(f"with {dev.false_alarms} false alarms on {dev.false_alarms + dev.passed} harmless ones.")
    print(f"To use these weights, set DECAP_DETECTOR={out}")


def reproduce(
    out: Annotated[Path | None, typer.Option(help="Also write the record to this JSON file.")] = None,
    seeds: Annotated[int, typer.Option(min=1, max=100)] = 3,
    epochs: Epochs = 4,
    pairs: Annotated[int | None, typer.Option(min=20, help="Use only this many pairs, for a quick trial.")] = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Reproduce the detector paper: RoBERTa with RNN, LSTM and GRU readers on CrowS-Pairs."""
    with claim(out, ("reproduce", seeds, epochs, pairs), overwrite), _bars() as progress:
        from decap.detector.report import paper, records, tables

        record = paper.reproduce(seeds, epochs, pairs, progress)
        if out:
            write_whole(out, record.model_dump_json().encode())
    ours = [tables.paper(record, protocol) for protocol in records.PROTOCOLS]
    print_tables([tables.reported(), *ours, tables.paper_confusions(record)])


@contextmanager
def _bars() -> Iterator[Callable[[str, int, int], None]]:
    """One progress bar a stage, on standard error."""
    tasks: dict[str, TaskID] = {}
    with Progress(console=common.progress) as bars:

        def show(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(stage)
            bars.update(tasks[stage], completed=done, total=total)

        yield show
