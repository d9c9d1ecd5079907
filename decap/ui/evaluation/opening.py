"""The row that chooses the run on show: a recorded one, a visitor's own, a record, or a file of answers."""

from typing import Any

import gradio as gr

from decap.core.errors import DecapError
from decap.data import columns, text
from decap.data.decisions import OUTCOME_COLUMNS
from decap.data.layout import AS_FOUND, Layout
from decap.evaluation.audit import recorded
from decap.evaluation.explore.view import Runs, View, recorded_name, with_models
from decap.evaluation.record import storage
from decap.evaluation.record.schema import FORMAT
from decap.evaluation.run import external
from decap.render.detector import file_preview
from decap.render.markup import note
from decap.serving import BATCH_EVENT
from decap.ui.evaluation.judging import JUDGING
from decap.ui.evaluation.widgets import QUIET, Updates, Upload, as_file, html, take_upload
from decap.ui.layout import LayoutPicker, Look, chosen, problem

NOTHING = "Nothing"
_GONE = "That file is no longer held here: upload it again."

# A file of answers, how it is read, and whether they are recorded decisions.
Answers = tuple[Upload, Layout, bool]


class Opener:
    def __init__(self, runs: gr.State, view: gr.State) -> None:
        self.view, self.answers = view, gr.State()
        listed: dict[str, Any] = {"filterable": False, "interactive": True}
        with gr.Row(elem_id="eval-runs", elem_classes="eval-controls"):
            self.picker = gr.Dropdown(Runs().names(), label="Showing", min_width=240, scale=2, **listed)
            self.other = gr.Dropdown([NOTHING], value=NOTHING, label="Compare with", **listed)
            with gr.Row(elem_classes="eval-buttons", scale=2):
                upload = gr.UploadButton("Open a record or answers", size="md", elem_id="eval-record")
                decisions = gr.UploadButton("Audit recorded decisions", size="md", elem_id="eval-decisions")
        self.layout = LayoutPicker("answers")
        self.column = gr.Dropdown([], label="Column of answers", visible=False, **listed)
        self.notice = html(elem_id="eval-problem")
        self.outputs = [view, self.picker, self.notice, self.column, self.answers, *self.layout.boxes]
        self.picker.input(self.picked, [runs, self.picker], self.outputs, trigger_mode="always_last", **QUIET)
        slow = QUIET | BATCH_EVENT
        upload.upload(self._uploaded, [runs, upload], self.outputs, **slow)
        decisions.upload(self._audited, [runs, decisions], self.outputs, **QUIET)
        gr.on(self.layout.changes, self._laid_out, [runs, self.answers, *self.layout.boxes], self.outputs, **slow)
        # A dropdown's `input` comes twice for one choice.
        self.column.change(self._scored, [runs, self.answers, self.column], self.outputs, **slow)

    def first(self, runs: Runs, before: str, stem: str) -> Updates:
        """The run shown `before` a reload, or the recorded one that a link names, or the first in the list."""
        if not (listed := runs.names()):
            return {}
        if before in listed:
            return self.picked(runs, before)
        try:
            return self.picked(runs, recorded_name(stem) if stem else listed[0])
        except DecapError as error:
            return self.picked(runs, listed[0]) | {self.notice: note(str(error), "error")}

    def picked(self, runs: Runs, name: str) -> Updates:
        try:
            return self._show(runs, runs.pick(name))
        except DecapError as error:
            picker = gr.Dropdown(choices=runs.names(), value=runs.showing or None)
            return {self.notice: note(str(error), "error"), self.picker: picker}

    def _uploaded(self, runs: Runs, uploaded: Any) -> Updates:
        cleared = self.layout.updates(Look(AS_FOUND)) | {self.column: gr.Dropdown(value=None, visible=False)}
        try:
            upload = take_upload(uploaded)
            if FORMAT.encode() not in upload[1][:200]:
                return self._read(runs, upload, AS_FOUND)
            with as_file(*upload) as path:
                record = storage.load(path)
        except DecapError as error:
            return cleared | {self.notice: note(str(error), "error")}
        name = runs.fresh_name(with_models(f"Uploaded: {path.name}", record.models))
        return cleared | self._kept(runs, View(name, "Uploaded", record))

    def _audited(self, runs: Runs, uploaded: Any) -> Updates:
        try:
            return self._read_decisions(runs, take_upload(uploaded), AS_FOUND)
        except DecapError as error:
            return {self.notice: note(str(error), "error")}

    def _read_decisions(self, runs: Runs, upload: Upload, layout: Layout) -> Updates:
        look = Look.at(text.Upload(*upload), layout, OUTCOME_COLUMNS)
        updates = self.layout.updates(look) | {self.layout.column: gr.Radio(value=None, visible=False)}
        updates |= {self.answers: (upload, look.chosen, True), self.column: gr.Dropdown(value=None, visible=False)}
        try:
            with as_file(*upload) as path:
                record, read = recorded.read(path, layout=look.chosen)
        except DecapError as error:
            return updates | {self.notice: note(problem(error), "error")}
        view = next((each for each in runs.own.values() if each.record == record), None)
        view = view or View(runs.fresh_name(f"Uploaded: {upload[0]}"), "Uploaded", record)
        return updates | self._kept(runs, view, read)

    def _laid_out(self, runs: Runs, held: Answers | None, *boxes: Any) -> Updates:
        if held is None:
            return {self.notice: note(_GONE, "error")}
        upload, layout, are_decisions = held
        return (self._read_decisions if are_decisions else self._read)(runs, upload, chosen(layout, *boxes))

    def _read(self, runs: Runs, upload: Upload, layout: Layout) -> Updates:
        look = Look.at(text.Upload(*upload), layout, columns.HEADERS)
        held, replies = (upload, look.chosen, False), list[str]()
        try:
            with as_file(*upload) as path:
                replies = external.reply_columns(path, look.chosen)
            if not replies:
                raise DecapError(f"{upload[0]} is not a run record, and has no column of answers beside its questions.")
            said = note(f"Choose the column of {upload[0]} that holds the answers.", "warn")
        except DecapError as error:
            said = note(look.problem or problem(error), "error") + ("" if look.column else file_preview(look))
        box = gr.Dropdown(choices=replies[:100], value=None, visible=len(replies) > 1)
        updates = self.layout.updates(look, columns.USUAL) | {self.answers: held, self.column: box, self.notice: said}
        return updates | self._scored(runs, held, replies[0]) if len(replies) == 1 else updates

    def _scored(self, runs: Runs, held: Answers | None, column: str | None) -> Updates:
        if column is None:
            return gr.skip()
        if held is None:
            return {self.notice: note(_GONE, "error")}
        upload, layout, _ = held
        try:
            with as_file(*upload) as path:
                own, layout = external.read_answers(path, layout.model_copy(update={"replies": str(column)}))
                record = external.score(path, own, layout, JUDGING)
        except DecapError as error:
            return {self.notice: note(problem(error), "error")}
        view = next((each for each in runs.own.values() if each.record == record), None)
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
