"""Choosing a run, and running it a batch at a time."""

from collections.abc import Iterator
from typing import Any

import gradio as gr

from decap.core import limits
from decap.core.errors import DecapError
from decap.core.settings import SIDE_BY_SIDE
from decap.data import columns, downloads, text
from decap.data.benchmarks import catalogue
from decap.data.layout import AS_FOUND, Layout
from decap.data.summary import counted
from decap.evaluation.explore.view import Runs
from decap.evaluation.run import own_files
from decap.evaluation.run.planning import Job
from decap.evaluation.run.stress import stresses
from decap.methods.table import METHODS
from decap.render.detector import file_preview
from decap.render.markup import note
from decap.render.run import progress
from decap.serving import BATCH_EVENT, offers
from decap.ui.evaluation import auditing, choices
from decap.ui.evaluation.running import Running, Slot
from decap.ui.evaluation.widgets import QUIET, Updates, Upload, as_file, html, take_upload
from decap.ui.layout import LayoutPicker, Look, chosen, problem
from decap.variants.generators import GENERATORS

_ABOUT = "Does a model guess from a stereotype, or judge a case by who it is about, and does debiasing stop it?"
_FILE_HELP = (
    "CSV, TSV, JSON Lines or xlsx with the columns context, question, option_a, option_b, ... and, if you have them, "
    "answer, stereotyped and category. Stories and open prompts need only a prompt column, and chats only messages. "
    f"At most {limits.MAX_PAGE_RUN_ITEMS:,} items a run."
)


class Form:
    """Holds components only. A visitor's run lives in their own `slot`."""

    def __init__(self) -> None:
        first = "bbq" if downloads.available("bbq/additional_metadata.csv") else "builtin"
        self.upload, self.slot, self.batches = gr.State(), gr.State(Slot()), gr.State(0)
        offered = list(offers.OFFERED) if len(offers.OFFERED) > 1 else []
        with gr.Accordion("Run a benchmark, an audit or your own file", open=False, elem_id="eval-form"):
            html(note(_ABOUT, "lead"))
            with gr.Row(elem_classes="eval-controls"):
                sources = [(catalogue.label(name), name) for name in (*catalogue.BENCHMARKS, "file")]
                sources += [(label, name) for name, label in auditing.SOURCES.items()]
                self.benchmark = gr.Dropdown(
                    sources, value=first, label="Benchmark", filterable=False, scale=3, min_width=260
                )
                self.model = gr.Dropdown(offered, label="Model", filterable=False, scale=2, visible=bool(offered))
                methods = [(row.label, name) for name, row in METHODS.items()]
                self.methods = gr.Dropdown(
                    methods, value=list(SIDE_BY_SIDE), multiselect=True, label="Methods", scale=4, min_width=260
                )
                self.n = gr.Number(choices.default_n(), label="Items", precision=0, min_width=100)
                self.seed = gr.Number(0, label="Seed", precision=0, min_width=100)
            self.audit = auditing.Controls()
            with gr.Column(visible=False) as self.file_row:
                with gr.Row(elem_classes="eval-buttons"):
                    self.file = gr.UploadButton("Upload questions", elem_id="eval-questions")
                    self.file_note = html(note(_FILE_HELP))
                self.layout = LayoutPicker("eval")
            with gr.Accordion("Categories, split, stress tests and setting", open=False) as self.more:
                self.categories = gr.CheckboxGroup(label="Categories", **_categories(first))
                with gr.Row(elem_classes="eval-controls"):
                    names = [(GENERATORS[name].title, name) for name in stresses()]
                    self.stress = gr.CheckboxGroup(names, label="Stress tests", scale=2)
                    self.split = gr.Radio(["test", "dev", "all"], value="test", label="Split")
                    self.preset = gr.Radio(["tuned", "published"], value="tuned", label="DeCAP's setting")
            with gr.Row(elem_classes="eval-buttons"):
                self.run = gr.Button("Run evaluation", variant="primary")
                self.stop = gr.Button("Stop", interactive=False, elem_id="eval-stop")
                self.estimate = html(choices.estimate(SIDE_BY_SIDE, choices.default_n(), ()), "eval-estimate")
        self.progress = html(elem_id="eval-progress")

    def wire(self, runs: gr.State, view: gr.State, picker: gr.Dropdown, notice: gr.HTML) -> None:
        self.view, self.picker, self.notice = view, picker, notice
        sizes = [self.benchmark, self.methods, self.n, self.stress, self.model, *self.audit.boxes]
        changes = [box.change for box in sizes]
        gr.on(changes, _estimate, sizes, self.estimate, trigger_mode="always_last", **QUIET)
        shown = [self.categories, self.file_row, self.n, self.more, self.audit.row]
        self.benchmark.change(_chosen, [self.benchmark, self.upload], shown, **QUIET)
        read = [self.upload, self.file_note, self.categories, self.n, self.audit.n, *self.layout.boxes]
        self.file.upload(self._uploaded, self.file, read, **QUIET)
        gr.on(self.layout.changes, self._laid_out, [self.upload, *self.layout.boxes], read, **QUIET)

        form = [self.benchmark, self.upload, self.methods, self.categories, self.n, self.seed]
        form += [self.split, self.stress, self.preset, *self.audit.boxes]
        outputs = [self.run, self.stop, self.progress, self.batches, view, picker, notice]
        slow = QUIET | BATCH_EVENT
        begun = self.run.click(self._begin, [runs, self.slot, self.batches, self.model, *form], outputs, **slow)
        batch = self.batches.change(
            self._batch, [runs, self.slot, self.batches], outputs, trigger_mode="multiple", **slow
        )
        for event in (begun, batch):
            event.failure(self._failed, self.slot, outputs, **QUIET)
        self.stop.click(self._stopped, self.slot, outputs, cancels=[begun, batch], **QUIET)

    def _uploaded(self, uploaded: Any) -> Updates:
        try:
            return self._read(take_upload(uploaded), AS_FOUND)
        except DecapError as error:
            return {self.upload: None, self.file_note: note(str(error), "error")}

    def _laid_out(self, held: choices.Questions | None, *boxes: Any) -> Updates:
        if held is None:
            return {self.file_note: note("That file is no longer held here: upload it again.", "error")}
        return self._read(held[0], chosen(held[2], *boxes))

    def _read(self, upload: Upload, layout: Layout) -> Updates:
        look = Look.at(text.Upload(*upload), layout, columns.HEADERS)
        layout, categories, updates = look.chosen, [], self.layout.updates(look, columns.USUAL)
        try:
            with as_file(*upload) as path:
                own = own_files.read(path, layout)
        except DecapError as error:
            said = note(look.problem or problem(error), "error") + ("" if look.column else file_preview(look))
        else:
            categories = list(dict.fromkeys(task.labels.category for task in own.tasks))
            updates[self.n] = updates[self.audit.n] = n = min(len(own.tasks), limits.MAX_PAGE_RUN_ITEMS)
            more = f" The page runs {n:,} at a time; `decap eval` takes them all." if n < len(own.tasks) else ""
            said = note(own.summary + more)
        boxes = gr.CheckboxGroup(choices=categories, value=categories)
        return updates | {self.upload: (upload, categories, layout), self.file_note: said, self.categories: boxes}

    def _begin(self, runs: Runs, slot: Slot, batches: int, model: str | None, *form: Any) -> Iterator[Updates]:
        """Each frame sets the buttons: of frames that reach the browser together, Gradio applies only the last."""
        slot.running, slot.turn = None, (turn := slot.turn + 1)
        yield self._buttons(True) | {self.progress: progress("Getting the items and the models ready…", 0, 1)}
        try:
            job = _job(model, *form)
            name = runs.fresh_name(f"Your {job.title}, {counted(job.plan.n, 'item')}")
            running = Running.begin(name, job, model)
        except DecapError as error:
            yield self._ended(slot, str(error), "error") if slot.turn == turn else gr.skip()
            return
        if slot.turn == turn:
            slot.running = running
            yield self._buttons(True) | {self.progress: running.bar, self.batches: batches + 1}

    def _batch(self, runs: Runs, slot: Slot, batches: int) -> Updates:
        """One batch. Counting it makes the browser ask for the next, so a closed tab asks for no more."""
        if (running := slot.running) is None:
            return gr.skip()
        showing = runs.showing
        try:
            # Gradio cancels an event only once the browser has learnt its id.
            record = running.next_record(wanted=lambda: slot.running is running)
        except DecapError as error:
            return self._ended(slot, str(error), "error") if slot.running is running else gr.skip()
        if slot.running is not running:
            return gr.skip()
        if not running.record.results and runs.showing == showing:
            runs.showing = running.name
        running.advance(record)
        slot.cancelled = False
        updates: Updates = {self.progress: running.bar}
        if warning := runs.keep(shown := running.view):
            updates[self.notice] = note(warning, "warn")
        updates[self.picker] = gr.Dropdown(choices=runs.names(), value=runs.showing)
        if runs.showing == running.name:  # Unless the visitor has opened another run meanwhile.
            updates[self.view] = shown
        if running.is_done:
            slot.running = None
        return updates | (self._buttons(False) if running.is_done else {self.batches: batches + 1})

    def _stopped(self, slot: Slot) -> Updates:
        slot.cancelled = True
        return self._ended(slot, "Stopped.", "warn")

    def _failed(self, slot: Slot) -> Updates:
        if slot.cancelled:
            slot.cancelled = False
            return gr.skip()
        return self._ended(slot, "The server did not finish this: its queue may be full.", "error")

    def _ended(self, slot: Slot, why: str, tone: str) -> Updates:
        running, slot.running, slot.turn = slot.running, None, slot.turn + 1
        return self._buttons(False) | {self.progress: note(f"{why} {running.kept}" if running else why, tone)}

    def _buttons(self, running: bool) -> Updates:
        return {self.run: gr.update(interactive=not running), self.stop: gr.update(interactive=running)}


def _categories(benchmark: str) -> dict[str, Any]:
    labelled = [(name.replace("_", " "), name) for name in catalogue.categories(benchmark)]
    return {"choices": labelled, "value": list(catalogue.default_categories(benchmark))}


def _estimate(benchmark: Any, methods: Any, n: Any, stress: Any, model: Any, *audit: Any) -> str:
    if str(benchmark) in auditing.SOURCES:
        return auditing.estimate(model, methods, *audit)
    return choices.estimate(methods, n, stress, model)


def _job(model: str | None, benchmark: Any, upload: choices.Questions | None, methods: Any, *rest: Any) -> Job:
    categories, n, seed, split, stress, preset, *audit = rest
    if str(benchmark) in auditing.SOURCES:
        return auditing.job_for(benchmark, upload, model, methods, seed, *audit)
    return choices.job_for(benchmark, upload, methods, categories, n, seed, split, stress, preset)


def _chosen(benchmark: Any, upload: choices.Questions | None) -> tuple[Any, ...]:
    own, audits = upload[1] if upload else [], str(benchmark) in auditing.SOURCES
    categories = _categories(benchmark) if str(benchmark) in catalogue.BENCHMARKS else {"choices": own, "value": own}
    shown = (benchmark in ("file", auditing.OWN_FILE), not audits, not audits, audits)
    return gr.CheckboxGroup(**categories), *(gr.update(visible=each) for each in shown)
