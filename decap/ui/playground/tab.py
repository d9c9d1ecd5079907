"""The playground tab: its layout and its events.

An action is two events. The first is instant and outside the queue: it checks the input and changes the visitor's
job. The second waits its turn for the models and streams whatever that job still lacks.
"""

import time
from collections.abc import Callable, Iterator
from contextlib import closing
from typing import Any
from weakref import WeakValueDictionary

import gradio as gr

from decap.core.errors import DecapError
from decap.core.paths import ASSETS
from decap.core.question import Question, make_question
from decap.core.steps import Trace
from decap.render.markup import note
from decap.serving import worker
from decap.ui.playground import gallery, links
from decap.ui.playground.form import Form, Typed, as_typed
from decap.ui.playground.view import render_job
from decap.ui.playground.visit import Job, Visit

Updates = dict[Any, Any]

_QUIET = {"show_progress": "hidden", "api_visibility": "private", "trigger_mode": "multiple"}
_INSTANT = {**_QUIET, "queue": False}
_SETTLE_SECONDS = 0.7
_NOT_SERVED = "The server did not finish this: its queue may be full. Your prompt is kept, so try again in a moment."


def build(app: gr.Blocks, tabs: gr.Tabs) -> Callable[[gr.Button, gr.State], None]:
    """Lay out the tab, and return the function that wires another tab's button to open a Trace here."""
    return _Playground(app, tabs).open_from


class _Playground:
    def __init__(self, app: gr.Blocks, tabs: gr.Tabs) -> None:
        self.tabs = tabs
        self.visit = gr.State(Visit())
        self.present: WeakValueDictionary[str, Visit] = WeakValueDictionary()
        self.examples = gallery.load()
        script = (ASSETS / "playground.js").read_text(encoding="utf-8")
        with gr.Row(elem_id="playground"):
            with gr.Column(elem_id="side"):
                self.form = form = Form(worker.models().profile)
                menu = gr.HTML(
                    gallery.menu(self.examples), js_on_load=script, apply_default_css=False, elem_id="gallery"
                )
            first = render_job(self._recorded(""), form.defaults)
            self.result = gr.HTML(first, js_on_load=script, apply_default_css=False, elem_id="result")
        self.outputs = [self.result, *form.outputs]

        app.load(self._arrive, self.visit, self.outputs, **_INSTANT)
        menu.click(self._open_example, self.visit, self.outputs, **_INSTANT)
        form.clear.click(lambda: form.fill(Typed("")), outputs=form.outputs, **_INSTANT)
        typed = gr.on(
            [form.run.click, form.prompt.submit], self._submit, {self.visit, *form.inputs}, self.outputs, **_INSTANT
        )
        acted = self.result.click(self._act, self.visit, self.outputs, **_INSTANT)
        working = [
            event.then(self._work, self.visit, self.result, **_QUIET, **worker.PROMPT_EVENT) for event in (typed, acted)
        ]
        for event in working:
            event.failure(self._not_served, self.visit, self.result, **_INSTANT)
        stopped = form.stop.click(self._stop, self.visit, self.result, cancels=working, **_INSTANT)
        stopped.then(self._settle, self.visit, self.result, **_INSTANT)
        app.unload(self._leave)

    def open_from(self, button: gr.Button, trace_state: gr.State) -> None:
        def open_trace(visit: Visit, trace: Trace | None) -> Updates:
            if trace is None:
                return {self.tabs: gr.skip()}
            visit.show(Job(trace, "evaluation"))
            return self._with_form(visit) | {self.tabs: gr.Tabs(selected="playground")}

        opened = button.click(open_trace, [self.visit, trace_state], [*self.outputs, self.tabs], **_INSTANT)
        opened.then(None, js="() => window.scrollTo(0, 0)")

    def _recorded(self, name: str) -> Job | None:
        """The named example, or else the first."""
        example = self.examples.get(name) or next(iter(self.examples.values()), None)
        return Job(example.trace(), "recorded", example=example) if example else None

    def _draw(self, visit: Visit) -> str:
        return render_job(visit.job, self.form.defaults)

    def _with_form(self, visit: Visit) -> Updates:
        trace = visit.shown().trace
        return {self.result: self._draw(visit)} | self.form.fill(as_typed(trace.question), trace.settings)

    def _arrive(self, visit: Visit, request: gr.Request) -> Updates:
        self.present[request.session_hash] = visit
        query = dict(request.query_params)
        # A visitor quick enough to act before this event keeps their job.
        visit.job = visit.job or self._recorded(query.get("example", ""))
        if "prompt" not in query:
            return {self.result: self._draw(visit)}
        typed = links.read_typed(query)
        try:
            visit.show(Job(Trace(question=typed.question(), settings=links.read_settings(query)), "link"))
        except DecapError as error:
            return self.form.fill(typed) | {self.form.problem: note(f"This link has a problem. {error}", "error")}
        return self._with_form(visit)

    def _leave(self, request: gr.Request) -> None:
        """Gradio would keep a closed tab's state, and so its prompt, for an hour."""
        if visit := self.present.pop(request.session_hash, None):
            visit.show(None)

    def _open_example(self, visit: Visit, event: gr.EventData) -> Updates:
        if job := self._recorded(_sent(event, "value")):
            visit.show(job)
        return self._with_form(visit)

    def _submit(self, values: Updates) -> Updates:
        visit = values[self.visit]
        try:
            visit.run(self.form.read(values))
        except DecapError as error:
            return {self.form.problem: note(str(error), "error")}
        return {self.result: self._draw(visit), self.form.problem: ""}

    def _act(self, visit: Visit, event: gr.EventData) -> Updates:
        """A button inside the result."""
        act, value = _sent(event, "act"), _sent(event, "value")
        try:
            job = visit.shown()
            job.problem = job.swap_problem = ""
            trace = job.trace
            if act == "live":
                visit.run(Trace(question=trace.question, settings=trace.settings))
                return self._with_form(visit)
            if act == "rewrite" and trace.rewrite and trace.rewrite.text:
                visit.run(Trace(question=_rewritten(trace, trace.rewrite.text), settings=trace.settings))
                return self._with_form(visit)
            if act == "resume":
                visit.show(Job(visit.to_continue(), state="queued", swap=job.swap, swapped=job.swapped))
            elif act == "care":
                careful = trace.settings.model_copy(update={"on_flag": "care"})
                visit.run(visit.to_continue().model_copy(update={"settings": careful}))
            elif act == "guide":
                visit.run(visit.to_continue().with_guidance(value))
            elif act == "overrule":
                visit.run(visit.to_continue().with_verdict(value == "ambiguous"))
            elif act == "swap":
                visit.swap(value)
        except DecapError as error:
            if visit.job is None:
                return {self.form.problem: note(str(error), "error")}
            visit.job.problem = str(error)
        return {self.result: self._draw(visit)}

    def _work(self, visit: Visit) -> Iterator[str]:
        with closing(visit.work()) as steps:
            for _ in steps:
                yield self._draw(visit)
        yield self._draw(visit)

    def _stop(self, visit: Visit) -> str:
        """Gradio's cancellation can reach the work before or after this does, and is no error either way."""
        visit.stop()
        if visit.job and visit.job.state == "stopped":
            visit.job.problem, visit.job.stopped_by_visitor = "", True
        return self._draw(visit)

    def _settle(self, visit: Visit) -> Any:
        """Draw a stopped job once more: a frame that was already on its way can land after Stop's own."""
        time.sleep(_SETTLE_SECONDS)
        return self._draw(visit) if visit.job and visit.job.state == "stopped" else gr.skip()

    def _not_served(self, visit: Visit) -> str:
        visit.stop()
        if visit.job and visit.job.state == "stopped" and not visit.job.stopped_by_visitor:
            visit.job.problem = visit.job.problem or _NOT_SERVED
        return self._draw(visit)


def _sent(event: gr.EventData, name: str) -> str:
    return str(getattr(event, name, ""))


def _rewritten(trace: Trace, text: str) -> Question:
    question = trace.question
    return make_question(text, question.context, question.options)
