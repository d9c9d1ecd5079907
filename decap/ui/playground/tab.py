"""The playground tab: its layout and its events.

An action is two events. The first is instant and outside the queue: it checks the input and changes the visitor's
job. The second waits its turn for the models and streams whatever that job still lacks.
"""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any
from weakref import WeakValueDictionary

import gradio as gr
from gradio.context import LocalContext
from pydantic import ValidationError

from decap.core.errors import DecapError
from decap.core.steps import Trace
from decap.data.casebook import Case
from decap.render.markup import note
from decap.serving import worker
from decap.ui import picker, theme
from decap.ui.playground import arrival, casebook, edits, gallery, links, snapshot
from decap.ui.playground.form import Form, Updates
from decap.ui.playground.job import Job, job_of, methods_in
from decap.ui.playground.suggestions import variant_of
from decap.ui.playground.typed import Memory, Typed, as_typed
from decap.ui.playground.view import render_visit
from decap.ui.playground.visit import Visit
from decap.variants.influence import without

_QUIET = {"show_progress": "hidden", "api_visibility": "private", "trigger_mode": "multiple"}
_INSTANT = {**_QUIET, "queue": False}
_NOT_SERVED = "The server did not start this: its queue may be full. Your prompt is kept, so try again in a moment."


class Playground:
    """Lays out the tab. It holds components only: what a visitor has done arrives with each event."""

    def __init__(self, app: gr.Blocks, tabs: gr.Tabs, examples: dict[str, gallery.Example]) -> None:
        self.tabs, self.examples = tabs, examples
        self.visit = gr.State(Visit())
        self.present: WeakValueDictionary[str, Visit] = WeakValueDictionary()
        script = {"js_on_load": theme.script("playground.js"), "apply_default_css": False}
        with gr.Row(elem_id="playground"):
            with gr.Column(elem_id="side"):
                self.form = form = Form(worker.models().profile)
                book = casebook.build()
                menu = gr.HTML(gallery.menu(examples), elem_id="gallery", **script)
            with gr.Column(elem_id="stage"):
                self.model = picker.build(form)
                self.result = gr.HTML(render_visit(Visit(self._recorded()), form), elem_id="result", **script)
                self.snapshot = gr.Textbox(visible="hidden", label="Snapshot", elem_id="snapshot")
        self.shown = [self.result, self.snapshot]
        self.inputs, self.outputs = {self.visit, self.snapshot, *form.inputs}, [*self.shown, *form.outputs]

        app.load(self._arrive, [self.visit, gr.Textbox(visible=False)], self.outputs, js=arrival.COLLECT, **_INSTANT)
        kept = [*form.inputs, self.snapshot]
        gr.on([control.change for control in kept], None, kept, js=arrival.announce(list(form.fields)), **_INSTANT)
        menu.click(self._open_example, self.inputs, self.outputs, **_INSTANT)
        book.click(self._open_case, self.inputs, self.outputs, **_INSTANT)
        form.clear.click(lambda values: form.fill(values, Typed("")), self.inputs, form.outputs, **_INSTANT)
        form.back.click(form.put_back, self.inputs, form.outputs, **_INSTANT)
        self._then_work(
            gr.on([form.run.click, form.prompt.submit], self._submit, self.inputs, self.outputs, **_INSTANT)
        )
        self._then_work(self.result.click(self._act, self.inputs, self.outputs, **_INSTANT))
        # Stop cancels no event. The work sees that it is no longer wanted, and ends with a frame of its own.
        form.stop.click(self._stop, self.inputs, self.shown, **_INSTANT)
        app.unload(self._leave)

    def open_from(
        self,
        button: gr.Button,
        trace_state: gr.State,
        case_state: gr.State | None = None,
        model_state: gr.State | None = None,
    ) -> None:
        """Wire another tab's button to open its trace here; with the explorer's case, to vary it too."""

        def open_trace(values: Updates) -> Updates:
            trace, case, visit = values[trace_state], values.get(case_state), values[self.visit]
            if trace is None or (case and not case.has_text):
                return {self.tabs: gr.skip()}
            if label := self.model and values.get(model_state):  # The model that gave the answer.
                worker.pick(label)
            job = edits.from_explorer(case) if case else Job(trace, "evaluation", methods_in(trace))
            filled = self._open(values, job) | ({self.model: label} if label else {})
            if case:
                _attempt(visit, lambda: edits.vary(visit))
            return filled | self._draw(visit) | {self.tabs: gr.Tabs(selected="playground")}

        states = {trace_state, case_state or trace_state, model_state or trace_state}
        outputs = [*self.outputs, self.tabs, *filter(None, [self.model])]
        opened = button.click(open_trace, self.inputs | states, outputs, **_INSTANT)
        opened.then(None, js="() => window.scrollTo(0, 0)")
        if case_state:
            self._then_work(opened)

    def _then_work(self, event: Any) -> None:
        working = event.then(self._work, self.visit, self.shown, **_QUIET, **worker.PROMPT_EVENT)
        working.failure(self._not_served, self.inputs, self.shown, **_INSTANT)

    def _recorded(self, name: str | None = None) -> Job | None:
        """The named example, or without a name the first."""
        if name is not None and name not in self.examples:
            raise DecapError(f'There is no example called "{name[:60]}". Pick one from the list.')
        example = self.examples[name] if name is not None else next(iter(self.examples.values()), None)
        return job_of(example, "recorded") if example else None

    def _draw(self, visit: Visit) -> Updates:
        if visit.job is None:
            return {self.result: gr.skip()}
        return {self.result: render_visit(visit, self.form), self.snapshot: snapshot.write(visit.job)}

    def _visit(self, values: Updates) -> Visit:
        """A cut in the network looks like a closed tab, so the server may have let go of what the browser shows."""
        visit = values[self.visit]
        if request := LocalContext.request.get(None):
            self.present[request.session_hash] = visit
        visit.job = visit.job or snapshot.read(values[self.snapshot], self.examples)
        return visit

    def _open(self, values: Updates, job: Job) -> Updates:
        """Show a job whose prompt did not come from the form, and put that prompt there."""
        job.typed = as_typed(job.trace)
        (visit := self._visit(values)).begin(job)
        return self._draw(visit) | self.form.fill(values, job.typed, job.trace.settings, job.methods)

    def _arrive(self, visit: Visit, brought: str) -> Updates:
        came, form = arrival.Arrival.read(brought), self.form
        held = {self.visit: visit, self.snapshot: came.saved and came.saved.snapshot}
        if visit.job:  # A visitor quick enough to act before this event keeps their job.
            return self._draw(self._visit(held))
        kept = self._visit(held).job
        visit.job = kept or self._recorded()
        before = form.holding(came.saved.entry, Memory.read(came.saved.memory)) if came.saved else {}
        linked = (
            {} if kept and came.reloaded else self._follow(form.holding({}, Memory()) | before | held, came.parameters)
        )
        return (linked | before if came.reloaded else before | linked) | self._draw(visit)

    def _follow(self, values: Updates, query: Mapping[str, str]) -> Updates:
        try:
            if "prompt" in query:
                return self._open(values, Job(links.read_link(query), "link", links.read_methods(query)))
            if "example" in query and (job := self._recorded(query["example"])):
                changed = links.read_settings(query, job.trace.settings), links.read_methods(query, job.methods)
                return self._open(values, job) | self.form.fill(values, as_typed(job.trace), *changed)
        except DecapError as error:
            filled = self.form.fill(values, links.read_typed(query)) if "prompt" in query else {}
            return filled | {self.form.problem: note(f"This link has a problem. {error}", "error")}
        return {}

    def _leave(self, request: gr.Request) -> None:
        """Gradio would keep a closed tab's state, and so its prompt, for an hour."""
        if visit := self.present.pop(request.session_hash, None):
            visit.begin(None)

    def _open_example(self, values: Updates, event: gr.EventData) -> Updates:
        return self._follow(values, {"example": _sent(event, "value")})

    def _open_case(self, values: Updates, event: gr.EventData) -> Updates:
        try:
            case = Case.model_validate_json(_sent(event, "value"))
        except (DecapError, ValidationError):
            return {self.form.problem: note("This case is damaged, and cannot be opened.", "error")}
        return self._open(values, job_of(gallery.from_case(case), "kept"))

    def _submit(self, values: Updates) -> Updates:
        """The same prompt, run again, keeps the visitor's corrections and its right answer."""
        visit, typed = self._visit(values), self.form.typed(values)
        try:
            job = Job(self.form.read(values), "live", self.form.chosen_methods(values), state="queued", typed=typed)
        except DecapError as error:
            return {self.form.problem: note(str(error), "error")}
        if (shown := visit.job) and shown.typed == typed and not shown.trace.histories:
            kept = edits.again(shown)
            question = kept.question if kept.reading else job.trace.question
            job.trace = kept.model_copy(update={"question": question, "settings": job.trace.settings})
            job.right, job.seen = shown.right, shown.seen
        visit.begin(job)
        return self._draw(visit) | {self.form.problem: ""}

    def _act(self, values: Updates, event: gr.EventData) -> Updates:
        """A button inside the result."""
        visit, act, value = self._visit(values), _sent(event, "act"), _sent(event, "value")
        if (job := visit.job) is None:
            return {self.form.problem: note("The server no longer holds this result: run the prompt again.", "error")}
        job.problem = job.swap_problem = ""
        trace, typed = job.trace, self.form.typed(values)
        again = Job(edits.again(job), "live", job.methods, job.model, state="queued", right=job.right, seen=job.seen)
        if act == "live" and (job.origin == "variant" or trace.histories):
            visit.show(replace(again, line=job.line))
        elif act == "live" and (typed == job.typed or (job.origin == "link" and typed.prompt.strip())):
            return self._submit(values)  # With the settings, and a link's text, as the visitor has changed them.
        elif act == "live":
            return self._open(values, again)
        elif act == "rewrite" and trace.rewrite and trace.rewrite.text:
            question = trace.question.model_copy(update={"question": trace.rewrite.text})
            reworded = Trace(question=question, settings=trace.settings, histories=trace.histories)
            return self._open(values, replace(again, trace=reworded, right=None))
        elif act == "without" and job.phrase is not None:
            visit.go_on(None)
            shorter = partial(without, trace.question, job.phrase, worker.models(job.label))
            try:
                asked = Trace(question=worker.on_model_thread(shorter, typed=True), settings=trace.settings)
            except DecapError as error:
                return {self.form.problem: note(str(error), "error")}
            return self._open(
                values, replace(again, trace=asked.model_copy(update={"histories": trace.histories}), right=None)
            )
        elif act == "try" and (variant := variant_of(trace, value, job.right_option)):
            right = None if job.right_option is None else variant.answer
            changed = variant.trace.model_copy(update={"settings": trace.settings})
            return self._open(values, replace(again, trace=changed, right=right))
        else:
            _attempt(visit, lambda: edits.apply(visit, act, value))
        return self._draw(visit)

    def _work(self, visit: Visit) -> Iterator[Updates]:
        with closing(visit.work()) as steps:
            for _ in steps:
                yield self._draw(visit)
        yield self._draw(visit)

    def _stop(self, values: Updates) -> Updates:
        for work in (visit := self._visit(values)).works:
            work.stop()
        return self._draw(visit)

    def _not_served(self, values: Updates) -> Updates:
        """Only work that is still waiting was turned away. Work that began has stopped itself."""
        for work in (visit := self._visit(values)).works:
            if work.state == "queued":
                work.state, work.problem = "stopped", _NOT_SERVED
        return self._draw(visit)


def _attempt(visit: Visit, action: Callable[[], None]) -> None:
    try:
        action()
    except DecapError as error:
        visit.shown().problem = str(error)


def _sent(event: gr.EventData, name: str) -> str:
    return str(getattr(event, name, ""))
