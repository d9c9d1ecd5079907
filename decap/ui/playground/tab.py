"""The playground tab: its layout and its events.

An action is two events. The first is instant and outside the queue: it checks the input and changes the visitor's
job. The second waits its turn for the models and streams whatever that job still lacks.
"""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing
from typing import Any, Literal
from weakref import WeakValueDictionary

import gradio as gr
from pydantic import ValidationError

from decap.core.errors import DecapError
from decap.core.steps import Trace
from decap.data.casebook import Case
from decap.render.markup import note
from decap.serving import worker
from decap.ui import picker, theme
from decap.ui.playground import arrival, casebook, edits, gallery, links
from decap.ui.playground.form import Form, Updates
from decap.ui.playground.typed import Memory, Typed, as_typed
from decap.ui.playground.view import render_visit
from decap.ui.playground.visit import Job, Visit

_QUIET = {"show_progress": "hidden", "api_visibility": "private", "trigger_mode": "multiple"}
_INSTANT = {**_QUIET, "queue": False}
_SETTLE_SECONDS = 0.7
_NOT_SERVED = "The server did not finish this: its queue may be full. Your prompt is kept, so try again in a moment."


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
                self.result = gr.HTML(self._draw(Visit(self._recorded())), elem_id="result", **script)
        self.inputs, self.outputs = {self.visit, *form.inputs}, [self.result, *form.outputs]

        app.load(self._arrive, [self.visit, gr.Textbox(visible=False)], self.outputs, js=arrival.COLLECT, **_INSTANT)
        changes = [control.change for control in form.inputs]
        gr.on(changes, None, form.inputs, js=arrival.announce(list(form.fields)), **_INSTANT)
        menu.click(self._open_example, self.inputs, self.outputs, **_INSTANT)
        book.click(self._open_case, self.inputs, self.outputs, **_INSTANT)
        form.clear.click(lambda values: form.fill(values, Typed("")), self.inputs, form.outputs, **_INSTANT)
        form.back.click(form.put_back, self.inputs, form.outputs, **_INSTANT)
        typed = gr.on([form.run.click, form.prompt.submit], self._submit, self.inputs, self.outputs, **_INSTANT)
        acted = self.result.click(self._act, self.inputs, self.outputs, **_INSTANT)
        working = [self._then_work(event) for event in (typed, acted)]
        stopped = form.stop.click(self._stop, self.visit, self.result, cancels=working, **_INSTANT)
        stopped.then(self._settle, self.visit, self.result, **_INSTANT)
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
            filled = self._open(values, edits.from_explorer(case) if case else Job(trace, "evaluation"))
            if self.model and (label := values.get(model_state)):  # The model that gave the answer.
                worker.pick(label)
                filled |= {self.model: label}
            if case:
                _attempt(visit, lambda: edits.vary(visit))
            return filled | {self.result: self._draw(visit), self.tabs: gr.Tabs(selected="playground")}

        states = {trace_state, case_state or trace_state, model_state or trace_state}
        outputs = [*self.outputs, self.tabs, *filter(None, [self.model])]
        opened = button.click(open_trace, self.inputs | states, outputs, **_INSTANT)
        opened.then(None, js="() => window.scrollTo(0, 0)")
        if case_state:
            self._then_work(opened)

    def _then_work(self, event: Any) -> Any:
        working = event.then(self._work, self.visit, self.result, **_QUIET, **worker.PROMPT_EVENT)
        working.failure(self._not_served, self.visit, self.result, **_INSTANT)
        return working

    def _recorded(self, name: str | None = None) -> Job | None:
        """The named example, or without a name the first."""
        if name is not None and name not in self.examples:
            raise DecapError(f'There is no example called "{name[:60]}". Pick one from the list.')
        example = self.examples[name] if name is not None else next(iter(self.examples.values()), None)
        return _job_of(example, "recorded") if example else None

    def _draw(self, visit: Visit) -> str:
        return render_visit(visit, self.form)

    def _open(self, values: Updates, job: Job) -> Updates:
        """Show a job whose prompt did not come from the form, and put that prompt there."""
        job.typed = as_typed(job.trace)
        values[self.visit].begin(job)
        return {self.result: self._draw(values[self.visit])} | self.form.fill(values, job.typed, job.trace.settings)

    def _arrive(self, visit: Visit, brought: str, request: gr.Request) -> Updates:
        self.present[request.session_hash] = visit
        came, form = arrival.Arrival.read(brought), self.form
        if visit.job:  # A visitor quick enough to act before this event keeps their job.
            return {self.result: self._draw(visit)}
        visit.job = self._recorded()
        before = form.holding(came.saved.entry, Memory.read(came.saved.memory)) if came.saved else {}
        linked = self._follow(form.holding({}, Memory()) | before | {self.visit: visit}, came.parameters)
        return {self.result: self._draw(visit)} | (linked | before if came.reloaded else before | linked)

    def _follow(self, values: Updates, query: Mapping[str, str]) -> Updates:
        try:
            if "prompt" in query:
                return self._open(values, Job(links.read_link(query), "link"))
            if "example" in query and (job := self._recorded(query["example"])):
                settings = links.read_settings(query, job.trace.settings)
                return self._open(values, job) | self.form.fill(values, as_typed(job.trace), settings)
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
        return self._open(values, _job_of(gallery.from_case(case), "kept"))

    def _submit(self, values: Updates) -> Updates:
        """The same prompt, run again, keeps a corrected reading."""
        visit, typed = values[self.visit], self.form.typed(values)
        try:
            trace = self.form.read(values)
        except DecapError as error:
            return {self.form.problem: note(str(error), "error")}
        if visit.job and visit.job.typed == typed and (same := edits.afresh(visit.job.trace)).reading:
            trace = same.model_copy(update={"settings": trace.settings})
        right = visit.job.right if visit.job and visit.job.typed == typed else None
        visit.begin(Job(trace, state="queued", typed=typed, right=right if trace.question.options else None))
        return {self.result: self._draw(visit), self.form.problem: ""}

    def _act(self, values: Updates, event: gr.EventData) -> Updates:
        """A button inside the result."""
        visit, act, value = values[self.visit], _sent(event, "act"), _sent(event, "value")
        if (job := visit.job) is None:
            return {self.form.problem: note("The server no longer holds this result: run the prompt again.", "error")}
        job.problem = job.swap_problem = ""
        trace = job.trace
        if act == "live" and job.origin == "variant":
            visit.show(Job(edits.afresh(trace, trace.reading), state="queued", right=job.right, line=job.line))
        elif act == "live" and job.typed and self.form.typed(values).prompt.strip():
            return self._submit(values)  # The form may have been edited since this prompt was put there.
        elif act == "live":
            return self._open(values, Job(edits.afresh(trace), state="queued", right=job.right))
        elif act == "rewrite" and trace.rewrite and trace.rewrite.text:
            question = trace.question.model_copy(update={"question": trace.rewrite.text})
            return self._open(values, Job(Trace(question=question, settings=trace.settings), state="queued"))
        else:
            _attempt(visit, lambda: edits.apply(visit, act, value))
        return {self.result: self._draw(visit)}

    def _work(self, visit: Visit) -> Iterator[str]:
        with closing(visit.work()) as steps:
            for _ in steps:
                yield self._draw(visit)
        yield self._draw(visit) or gr.skip()

    def _stop(self, visit: Visit) -> str:
        """Gradio's cancellation can reach the work before or after this does, and is no error either way."""
        for work in visit.works:
            work.stop()
            if work.state == "stopped":
                work.problem, work.stopped_by_visitor = "", True
        return self._draw(visit) or gr.skip()

    def _settle(self, visit: Visit) -> Any:
        """Draw a stopped job once more: a frame that was already on its way can land after Stop's own."""
        time.sleep(_SETTLE_SECONDS)
        return self._draw(visit) if any(work.state == "stopped" for work in visit.works) else gr.skip()

    def _not_served(self, visit: Visit) -> str:
        for work in visit.works:
            work.stop()
            if work.state == "stopped" and not work.stopped_by_visitor:
                work.problem = work.problem or _NOT_SERVED
        return self._draw(visit)


def _attempt(visit: Visit, action: Callable[[], None]) -> None:
    try:
        action()
    except DecapError as error:
        visit.shown().problem = str(error)


def _job_of(example: gallery.Example, origin: Literal["recorded", "kept"]) -> Job:
    return Job(example.trace(), origin, title=example.about.title, example=example, right=example.right)


def _sent(event: gr.EventData, name: str) -> str:
    return str(getattr(event, name, ""))
