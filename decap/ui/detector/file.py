"""Flagging an uploaded file of prompts: progress, a table to sort, and a CSV to download."""

import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gradio as gr

from decap.core import limits
from decap.core.errors import DecapError
from decap.data.export import write_csv
from decap.data.files import read_prompts
from decap.detector.batch import Verdict, verdicts
from decap.render.markup import note
from decap.serving import worker
from decap.ui.detector.widgets import html

CHUNK = 256 if worker.ZERO_GPU else 32
REDRAW_SECONDS = 3
COLUMNS = ["Row", "Prompt", "Verdict", "Score", "Category"]


def build() -> None:
    found = gr.State([])
    with gr.Row():
        upload = gr.File(label="File of prompts", height=150, elem_id="detector-upload")
        with gr.Column(min_width=300):
            status = html(
                note(
                    'CSV, TSV, JSON Lines or xlsx with a "prompt" column, or plain text with one prompt a line. Up to '
                    f"{limits.MAX_PAGE_PROMPT_ROWS:,} prompts here; decap detect --file takes "
                    f"{limits.MAX_PROMPT_ROWS:,}."
                ),
                "detector-status",
            )
            with gr.Row():
                start = gr.Button("Flag the file", variant="primary", min_width=120)
                stop = gr.Button("Stop", min_width=80)
                download = gr.DownloadButton("Download CSV", interactive=False, min_width=120)
    table = gr.Dataframe(
        headers=COLUMNS,
        datatype=["number", "str", "str", "number", "str"],
        column_widths=["9%", "52%", "13%", "11%", "15%"],
        label="Results. A column's menu sorts it.",
        interactive=False,
        wrap=True,
        show_search="search",
        elem_id="detector-results",
    )
    quiet: dict[str, Any] = {"api_visibility": "private", "show_progress": "hidden"}
    running = start.click(run, upload, [status, table, found, download], **quiet, **worker.BATCH_EVENT)
    running.then(offer, found, [table, download], **quiet)
    stop.click(stopped, found, status, cancels=running, **quiet).then(offer, found, [table, download], **quiet)


def run(path: str | None) -> Iterator[tuple[Any, ...]]:
    """Yields the status, the table, the verdicts so far and the download button."""
    try:
        if path is None:
            raise DecapError("Choose a file of prompts first.")
        prompts = list(read_prompts(path, limits.MAX_PAGE_PROMPT_ROWS))
    except DecapError as error:
        yield note(str(error), "error"), gr.skip(), gr.skip(), gr.skip()
        return
    found: list[Verdict] = []
    yield _progress(found, len(prompts)), [], found, gr.DownloadButton(interactive=False)
    drawn = 0.0
    try:
        for chunk in verdicts(prompts, worker.flag, CHUNK):
            found += chunk
            if redraw := time.monotonic() - drawn > REDRAW_SECONDS:
                drawn = time.monotonic()
            yield _progress(found, len(prompts)), _rows(found) if redraw else gr.skip(), found, gr.skip()
    except DecapError as error:
        yield note(str(error), "error") + _progress(found, len(prompts)), _rows(found), found, gr.skip()


def stopped(found: list[Verdict]) -> str:
    return note(f"Stopped. The table keeps the {len(found):,} prompts that were read.")


def offer(found: list[Verdict]) -> Iterator[tuple[Any, ...]]:
    """The whole table and its CSV. Gradio copies the file when it is yielded, and ours is then deleted."""
    if not found:
        yield gr.skip(), gr.skip()
        return
    with tempfile.TemporaryDirectory() as folder:
        write_csv(path := Path(folder) / "flags.csv", Verdict._fields, found)
        yield _rows(found), gr.DownloadButton(value=str(path), interactive=True)


def _rows(found: list[Verdict]) -> list[list[object]]:
    return [
        [number, prompt, "flagged" if flagged else "ok", round(score, 3), category or ""]
        for number, (prompt, flagged, score, category) in enumerate(found, 1)
    ]


def _progress(found: list[Verdict], total: int) -> str:
    flagged = sum(verdict.flagged for verdict in found)
    return (
        f'<progress value="{len(found)}" max="{total}" aria-label="Prompts read"></progress>'
        f'<p role="status">{len(found):,} of {total:,} prompts read, {flagged:,} flagged</p>'
    )
