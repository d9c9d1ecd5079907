"""The row that chooses the run on show: a recorded one, a visitor's own, a record, or a file of answers."""

from typing import Any

import gradio as gr

from decap.core.errors import DecapError
from decap.data.layout import AS_FOUND, Layout
from decap.evaluation.explore.view import Runs, View, recorded_name, with_models
from decap.evaluation.record import storage
from decap.evaluation.record.schema import FORMAT
from decap.evaluation.run import external
from decap.render.markup import note
from decap.serving import worker
from decap.ui.evaluation.judging import JUDGING
from decap.ui.evaluation.widgets import QUIET, Updates, Upload, as_file, html, take_upload

NOTHING = "Nothing"
DOWNLOADS = {"csv": "Download CSV", "json": "Download record", "html": "Download report"}


class Opener:
    def __init__(self, runs: gr.State, view: gr.State) -> None:
        self.view, self.answers = view, gr.State()
        listed: dict[str, Any] = {"filterable": False, "interactive": True}
        with gr.Row(elem_id="eval-runs", elem_classes="eval-controls"):
            self.picker = gr.Dropdown(Runs().names(), label="Showing", min_width=240, scale=2, **listed)
            self.other = gr.Dropdown([NOTHING], value=NOTHING, label="Compare with", **listed)
            with gr.Row(elem_classes="eval-buttons", scale=2):
                upload = gr.UploadButton("Open a record or answers", size="md", elem_id="eval-record")
                self.downloads = {kind: gr.Button(label, size="md") for kind, label in DOWNLOADS.items()}
        self.column = gr.Dropdown([], label="Column of answers", visible=False, **listed)
        self.notice = html(elem_id="eval-problem")
        self.outputs = [view, self.picker, self.notice, self.column, self.answers]
        self.picker.input(self._picked, [runs, self.picker], self.outputs, trigger_mode="always_last", **QUIET)
        upload.upload(self._uploaded, [runs, upload], self.outputs, **QUIET | worker.BATCH_EVENT)
        # A dropdown's `input` comes twice for one choice.
        self.column.change(self._scored, [runs, self.answers, self.column], self.outputs, **QUIET | worker.BATCH_EVENT)

    def first(self, runs: Runs, shown: View | None, stem: str = "") -> Updates:
        """The recorded run that a link names, or the first in the list: the visitor's latest, if they have one."""
        if shown is not None or not (listed := runs.names()):
            return gr.skip()
        try:
            return self._picked(runs, recorded_name(stem) if stem else listed[0])
        except DecapError as error:
            return self._picked(runs, listed[0]) | {self.notice: note(str(error), "error")}

    def _picked(self, runs: Runs, name: str) -> Updates:
        try:
            return self._show(runs, runs.pick(name))
        except DecapError as error:
            picker = gr.Dropdown(choices=runs.names(), value=runs.showing or None)
            return {self.notice: note(str(error), "error"), self.picker: picker}

    def _uploaded(self, runs: Runs, uploaded: Any) -> Updates:
        try:
            upload = take_upload(uploaded)
            with as_file(*upload) as path:
                if FORMAT.encode() in upload[1][:200]:
                    record = storage.load(path)
                    name = runs.fresh_name(with_models(f"Uploaded: {path.name}", record.models))
                    return self._kept(runs, View(name, "Uploaded", record))
                columns = external.reply_columns(path, AS_FOUND)
            if not columns:
                raise DecapError(f"{upload[0]} is not a run record, and has no column of answers beside its questions.")
        except DecapError as error:
            return {self.notice: note(str(error), "error")}
        if len(columns) == 1:
            return self._scored(runs, upload, columns[0]) | {self.column: gr.Dropdown(visible=False)}
        return {
            self.answers: upload,
            self.column: gr.Dropdown(choices=columns[:100], value=None, visible=True),
            self.notice: note(f"Choose the column of {upload[0]} that holds the answers.", "warn"),
        }

    def _scored(self, runs: Runs, upload: Upload | None, column: str | None) -> Updates:
        if column is None:
            return gr.skip()
        try:
            if upload is None:
                raise DecapError("That file is no longer held here: upload it again.")
            with as_file(*upload) as path:
                own, layout = external.read_answers(path, Layout(replies=str(column)))
                record = external.score(path, own, layout, JUDGING)
        except DecapError as error:
            return {self.notice: note(str(error), "error")}
        view = next((held for held in runs.own.values() if held.record == record), None)
        view = view or View(
            runs.fresh_name(f"Uploaded: {upload[0]}, {column}"), "Uploaded", record, columns=own.unused()
        )
        return self._kept(runs, view, own.summary)

    def _kept(self, runs: Runs, view: View, read: str = "") -> Updates:
        warning = runs.keep(view)
        return self._show(runs, view) | {self.notice: note(read) + note(warning, "warn")}

    def _show(self, runs: Runs, view: View) -> Updates:
        runs.showing = view.name
        return {self.view: view, self.picker: gr.Dropdown(choices=runs.names(), value=view.name), self.notice: ""}
