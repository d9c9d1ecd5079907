"""Flagging an uploaded file of prompts: a preview, progress, a table to sort, and a CSV to download."""

import tempfile
import time
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import gradio as gr

from decap.core.errors import DecapError
from decap.data import text
from decap.detector.batch import tally, verdicts, write_verdicts
from decap.render import detector as views
from decap.serving import BATCH_EVENT, executor
from decap.ui.detector.job import SORTS, Job
from decap.ui.detector.widgets import html
from decap.ui.kept import Kept
from decap.ui.layout import LayoutPicker, chosen

CHUNK, LARGEST_CHUNK = 32, 256
REDRAW_SECONDS = 3

Updates = Iterator[dict[Any, Any]]

# The table is drawn anew after a press, so the keyboard is put back on the button that it was on.
_PRESSES = """
let pressed;
element.addEventListener('click', (event) => {
  const button = event.target.closest('button[data-act]');
  if (!button || button.ariaDisabled === 'true') return;
  pressed = button.dataset.key;
  trigger('click', {act: button.dataset.act, value: button.value});
});
new MutationObserver(() => {
  if (pressed && document.activeElement === document.body) element.querySelector(`[data-key="${pressed}"]`)?.focus();
}).observe(element, {childList: true, subtree: true});
"""


class FilePart:
    def __init__(self) -> None:
        self.job = gr.State(Job())
        with gr.Row():
            with gr.Column(min_width=300):
                upload = gr.File(label="File of prompts", height=150, elem_id="detector-upload")
                self.picker = LayoutPicker("detector")
            with gr.Column(min_width=300):
                self.status = html(views.file_status(Job(), "", ""), "detector-status")
                with gr.Row():
                    self.start = gr.Button("Flag the file", variant="primary", interactive=False, min_width=120)
                    self.stop = gr.Button("Stop", interactive=False, min_width=80)
                    self.download = gr.DownloadButton("Download CSV", interactive=False, min_width=120)
        self.kept_file, self.kept = Kept("detector-file"), Kept("detector-results")
        self.search = gr.Textbox(label="Search the results", max_lines=1, visible=False, elem_id="detector-search")
        self.table = gr.HTML(apply_default_css=False, js_on_load=_PRESSES, elem_id="detector-results")

        outputs = [*self.picker.boxes, self.status, self.start, self.stop, self.download, self.search, self.table]
        outputs += [self.kept_file.parcel, self.kept.parcel]
        self.event = event = {"outputs": outputs, "api_visibility": "private", "show_progress": "hidden"}
        # Gradio's default drops a press that comes while the last one is still being answered.
        every, latest = {**event, "trigger_mode": "multiple"}, {**event, "trigger_mode": "always_last"}
        running = self.start.click(self._run, self.job, **every, **BATCH_EVENT)
        self.stop.click(self._stop, self.job, **every, cancels=running)
        upload.change(self._open, [self.job, upload], **latest)
        gr.on(self.picker.changes, self._choose, [self.job, *self.picker.boxes], preprocess=False, **latest)
        self.search.change(self._search, [self.job, self.search], **latest)
        self.table.click(self._press, self.job, **every)

    def restore_on(self, opening: Any) -> None:
        stored = [self.kept_file.stored, self.kept.stored]
        brought = f"(job) => [job, {self.kept_file.collect}, {self.kept.collect}]"
        opening(self._restore, [self.job, *stored], js=brought, **self.event)

    def _restore(self, job: Job, file: str, results: str) -> Updates:
        if job.upload is None:
            job.restore(self.kept_file.read(file).get("file"), self.kept.read(results).get("results"))
            if job.upload:
                yield from self._afresh(job)
                return
        yield gr.skip()

    def _open(self, job: Job, path: str | None) -> Updates:
        try:
            job.open(text.load(path) if path else None)
        except DecapError as error:
            job.open(None)
            job.problem = str(error)
        yield from self._afresh(job)

    def _choose(self, job: Job, *boxes: Any) -> Updates:
        job.open(job.upload, chosen(job.look.chosen, *boxes))
        yield from self._afresh(job)

    def _afresh(self, job: Job) -> Updates:
        search = gr.Textbox(value=job.search, visible=bool(job.results))
        more = {self.search: search, self.kept_file.parcel: self.kept_file.put({"file": job.kept_file()})}
        yield from (updates | self.picker.updates(job.look) | more for updates in self._drawn(job, keep=True))

    def _run(self, job: Job) -> Updates:
        if job.file is None or job.run is not None:
            yield from self._drawn(job)
            return
        job.run = run = object()
        job.results, job.problem, job.started, job.page = [], "", True, 0
        drawn = 0.0
        try:
            yield from self._drawn(job)
            for chunk in verdicts(job.file, executor().flag, executor().per_call(CHUNK, LARGEST_CHUNK)):
                if job.run is not run:
                    break
                job.results += chunk
                if time.monotonic() - drawn > REDRAW_SECONDS:
                    drawn = time.monotonic()
                    yield from self._drawn(job, keep=True)
                else:
                    yield {self.status: views.file_status(job, tally(job.words()), "")}
        except DecapError as error:
            job.problem = str(error) if job.run is run else job.problem
        finally:
            job.run = None if job.run is run else job.run
        yield from self._drawn(job, keep=True)

    def _stop(self, job: Job) -> Updates:
        job.run = None
        yield from self._drawn(job, keep=True)

    def _search(self, job: Job, words: str | None) -> Updates:
        job.search, job.page = words or "", 0
        yield from self._drawn(job)

    def _press(self, job: Job, event: gr.EventData) -> Updates:
        value = str(event.value)
        if event.act == "sort":
            job.sort_by(value)
        elif value.isdecimal():
            job.page = int(value)
        yield from self._drawn(job)

    def _drawn(self, job: Job, keep: bool = False) -> Updates:
        """Everything, from the job alone. Gradio copies the CSV when it is yielded, and ours is then deleted."""
        shown, idle, path, note = job.shown(), job.run is None, None, ""
        with tempfile.TemporaryDirectory() as folder:
            if job.file and shown and idle:
                part = f"-{len(shown)}-of-{job.file.count}" if len(shown) < job.file.count else ""
                name = f"{Path(job.file.table.file).stem[:60]}-flags{part}-{datetime.now(UTC):%Y%m%d-%H%M%S}.csv"
                note = write_verdicts(path := Path(folder) / name, job.file, shown, job.empty_rows)
            yield {
                self.status: views.file_status(job, tally(job.words()), note),
                self.kept.parcel: self.kept.put({"results": job.kept_results()}) if keep else gr.skip(),
                self.table: views.file_results(job, shown, list(SORTS))
                if job.results
                else views.file_preview(job.look),
                self.start: gr.Button(interactive=idle and job.file is not None),
                self.stop: gr.Button(interactive=not idle),
                self.download: gr.DownloadButton(value=path and str(path), interactive=path is not None),
                self.search: gr.Textbox(visible=bool(job.results)),
            }
