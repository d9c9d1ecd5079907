"""The playground tab: its layout and its events.

An action is two events. The first is instant and outside the queue: it maps the tab's session to the next. The second
waits its turn for the models, and streams whatever that session lacks.
"""

from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl
from weakref import WeakValueDictionary

import gradio as gr
from gradio.context import LocalContext
from pydantic import BaseModel, ValidationError

from decap.core.errors import DecapError
from decap.data.casebook import Case
from decap.render.markup import note
from decap.serving import PROMPT_EVENT, executor, offers
from decap.serving.queue import Place
from decap.ui import picker, theme
from decap.ui.playground import actions, casebook, gallery, links
from decap.ui.playground import session as sessions
from decap.ui.playground.compute import Compute
from decap.ui.playground.form import Form, Updates
from decap.ui.playground.session import Session, Source, methods_in
from decap.ui.playground.typed import Entry, Memory, Typed, as_typed
from decap.ui.playground.view import render_session

_QUIET = {"show_progress": "hidden", "api_visibility": "private", "trigger_mode": "multiple"}
_INSTANT = {**_QUIET, "queue": False}
_NOT_SERVED = "The server did not start this: its queue may be full. Your prompt is kept, so try again in a moment."
# Runs in the browser before the load event, and takes the place of its last input. playground.js does the saving.
_COLLECT = """(slot) => {
  let saved = null;
  try { saved = JSON.parse(sessionStorage.getItem("decap-form")); } catch {}
  return [slot, JSON.stringify({ query: location.search, fragment: location.hash, saved })];
}"""


class _Saved(BaseModel):
    address: str
    entry: Entry
    memory: str | None = None
    snapshot: str | None = None


class _Arrival(BaseModel):
    """What a browser brings: the address, and the form and the session as they stood before a reload."""

    query: str = ""
    fragment: str = ""
    saved: _Saved | None = None


@dataclass
class Slot:
    """The server's copy of a tab's session. Each action takes a new `turn`, which ends the work of the one before."""

    session: Session | None = None
    turn: int = 0
    working: int = -1


class Playground:
    """Lays out the tab. It holds components only: what a visitor has done arrives with each event."""

    def __init__(self, app: gr.Blocks, tabs: gr.Tabs, examples: dict[str, gallery.Example]) -> None:
        self.tabs, self.examples = tabs, examples
        self.slot = gr.State(Slot())
        self.present: WeakValueDictionary[str, Slot] = WeakValueDictionary()
        script = {"js_on_load": theme.script("playground.js"), "apply_default_css": False}
        with gr.Row(elem_id="playground"):
            with gr.Column(elem_id="side"):
                self.form = form = Form(executor().models().profile)
                menu = gr.HTML(gallery.menu(examples), elem_id="gallery", **script)
                book = casebook.build()
            with gr.Column(elem_id="stage"):
                picker.build(form)
                self.result = gr.HTML(render_session(self._recorded(), form), elem_id="result", **script)
                self.snapshot = gr.Textbox(visible="hidden", label="Snapshot", elem_id="snapshot")
        form.wire(self.snapshot)
        self.shown = [self.result, self.snapshot]
        self.inputs, self.outputs = {self.slot, self.snapshot, *form.inputs}, [*self.shown, *form.outputs]

        app.load(self._arrive, [self.slot, gr.Textbox(visible=False)], self.outputs, js=_COLLECT, **_INSTANT)
        menu.click(self._open_example, self.inputs, self.outputs, **_INSTANT)
        book.click(self._open_case, self.inputs, self.outputs, **_INSTANT)
        form.clear.click(lambda values: form.fill(values, Typed("")), self.inputs, form.outputs, **_INSTANT)
        form.attach.click(self._attach, self.inputs, form.outputs, **_INSTANT)
        form.back.click(form.put_back, self.inputs, form.outputs, **_INSTANT)
        self._then_work(
            gr.on([form.run.click, form.prompt.submit], self._submit, self.inputs, self.outputs, **_INSTANT)
        )
        self._then_work(self.result.click(self._act, self.inputs, self.outputs, **_INSTANT))
        # Stop cancels no event. The work sees that its turn is over, and ends with a frame of its own.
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
            trace, case = values[trace_state], values.get(case_state)
            if trace is None or (case and not case.has_text):
                return self._show(values, self._session(values)) | {self.tabs: gr.skip()}
            model = values.get(model_state) if self.form.model else None  # The one that gave the answer.
            session = Session(trace=trace, methods=methods_in(trace), source=Source(origin="evaluation"))
            session = (actions.from_explorer(case) if case else session).but(model=model or self.form.picked(values))
            opened = self._open(values, actions.apply(session, "vary") if case else session)
            return opened | {self.tabs: gr.Tabs(selected="playground")}

        states = {trace_state, case_state or trace_state, model_state or trace_state}
        opened = button.click(open_trace, self.inputs | states, [*self.outputs, self.tabs], **_INSTANT)
        opened.then(None, js="() => window.scrollTo(0, 0)")
        self._then_work(opened)

    def _then_work(self, event: Any) -> None:
        working = event.then(self._work, self.slot, self.shown, **_QUIET, **PROMPT_EVENT)
        working.failure(self._not_served, self.inputs, self.shown, **_INSTANT)

    def _recorded(self, name: str | None = None) -> Session | None:
        """The named example, or without a name the first."""
        if name is not None and name not in self.examples:
            raise DecapError(f'There is no example called "{name[:60]}". Pick one from the list.')
        example = self.examples[name] if name is not None else next(iter(self.examples.values()), None)
        return example.session() if example else None

    def _session(self, values: Updates) -> Session | None:
        """A cut in the network looks like a closed tab, so the server may have let go of what the browser shows."""
        slot = values[self.slot]
        if request := LocalContext.request.get(None):
            self.present[request.session_hash] = slot
        if slot.session is None and (text := values[self.snapshot]):
            examples = {name: each.session() for name, each in self.examples.items() if f'"{name}"' in text[:200]}
            slot.session = (kept := sessions.read(text, examples)) and _on_this_server(kept)
        return slot.session

    def _show(self, values: Updates, session: Session | None) -> Updates:
        self._session(values)
        slot = values[self.slot]
        slot.session, slot.turn = session and _on_this_server(session), slot.turn + 1
        return self._draw(slot.session)

    def _draw(self, session: Session | None, ahead: int = 0) -> Updates:
        written = sessions.write(session) if session else ""
        return {self.result: render_session(session, self.form, ahead), self.snapshot: written}

    def _refuse(self, values: Updates, problem: str) -> Updates:
        """The session, and any work on it, are left alone."""
        return self._draw(self._session(values)) | {self.form.problem: note(problem, "error")}

    def _open(self, values: Updates, session: Session, chosen: Entry | None = None) -> Updates:
        """Show a session whose prompt did not come from the form, and put that prompt there.

        The form takes the session's settings too, unless others are `chosen`.
        """
        typed, model = as_typed(session.trace), session.model or self.form.picked(values)
        if chosen is None:
            chosen = self.form.entry(session.trace.settings, session.methods, model)
        return self._show(values, session.but(typed=typed, model=model)) | self.form.fill(values, typed, chosen)

    def _arrive(self, slot: Slot, brought: str) -> Updates:
        try:
            came = _Arrival.model_validate_json(brought or "{}")
        except ValidationError:
            came = _Arrival()
        saved, form = came.saved, self.form
        entry, memory = (form.blank() | saved.entry, Memory.read(saved.memory)) if saved else (form.blank(), Memory())
        values = form.values(entry, memory) | {self.slot: slot, self.snapshot: saved and saved.snapshot}
        if slot.session:  # A visitor quick enough to act before this event keeps their session.
            return self._draw(self._session(values))
        kept, reloaded = self._session(values), saved is not None and saved.address == came.query + came.fragment
        shown, before = self._show(values, kept or self._recorded()), form.holding(entry, memory) if saved else {}
        # An empty value counts only for the system prompt, where it means none.
        given = parse_qsl(f"{came.query[1:]}&{came.fragment[1:]}", keep_blank_values=True)
        query = {name: value for name, value in given if value or name == "system"}
        linked = {} if kept and reloaded else self._follow(values, query)
        return shown | (linked | before if reloaded else before | linked)

    def _follow(self, values: Updates, query: Mapping[str, str]) -> Updates:
        try:
            if "prompt" in query:
                trace, methods = links.read_link(query), links.read_methods(query)
                return self._open(values, Session(trace=trace, methods=methods, source=Source(origin="link")))
            if "example" in query and (session := self._recorded(query["example"])):
                linked = self.form.entry(links.read_settings(query), links.read_methods(query), None)
                return self._open(values, session, {name: linked[name] for name in linked if name in query})
        except DecapError as error:
            filled = self.form.fill(values, links.read_typed(query)) if "prompt" in query else {}
            return filled | self._refuse(values, f"This link has a problem. {error}")
        return {}

    def _leave(self, request: gr.Request) -> None:
        """Gradio would keep a closed tab's state, and so its prompt, for an hour."""
        executor().leave(request.session_hash)
        if slot := self.present.pop(request.session_hash, None):
            slot.session, slot.turn = None, slot.turn + 1

    def _open_example(self, values: Updates, event: gr.EventData) -> Updates:
        return self._follow(values, {"example": _sent(event, "value")})

    def _open_case(self, values: Updates, event: gr.EventData) -> Updates:
        try:
            case = Case.model_validate_json(_sent(event, "value"))
        except (DecapError, ValidationError):
            return self._refuse(values, "This case is damaged, and cannot be opened.")
        return self._open(values, gallery.from_case(case).session("kept"))

    def _attach(self, values: Updates, event: gr.EventData) -> Updates:
        return self.form.attached(values, *(_sent(event, name) for name in ("text", "message", "encoding", "before")))

    def _submit(self, values: Updates) -> Updates:
        """The same prompt, run again, keeps the visitor's corrections and its right answer."""
        shown, typed, form = self._session(values), self.form.typed(values), self.form
        try:
            trace, methods, model = form.read(values), form.chosen_methods(values), form.picked(values)
        except DecapError as error:
            return self._refuse(values, str(error))
        session = Session(trace=trace, methods=methods, model=model, typed=typed)
        if shown and shown.typed == typed and not shown.trace.histories and shown.source.origin != "variant":
            again = actions.run_again(shown, executor().models(model).resolve(trace.settings)).trace
            question = again.question if again.reading else trace.question
            kept = again.model_copy(update={"question": question, "settings": trace.settings})
            session = session.but(trace=kept, right=shown.right)
        return self._show(values, session.wanting("answers", "variation")) | {form.problem: ""}

    def _act(self, values: Updates, event: gr.EventData) -> Updates:
        """A button inside the result."""
        if (before := self._session(values)) is None:
            return self._refuse(values, "The server no longer holds this result: run the prompt again.")
        act, typed = _sent(event, "act"), self.form.typed(values)
        whole = before.source.origin != "variant" and not before.trace.histories
        if act == "live" and whole and (typed == before.typed or (before.source.origin == "link" and typed.prompt)):
            return self._submit(values)  # With the settings, and a link's text, as the visitor has changed them.
        if not before.is_live:
            before = before.but(model=self.form.picked(values))
        after = actions.apply(before, act, _sent(event, "value"))
        if after.typed != before.typed or (act == "live" and whole):
            return self._open(values, after, {})
        return self._show(values, after)

    def _stop(self, values: Updates) -> Updates:
        session = self._session(values)
        return self._show(values, session and actions.apply(session, "stop"))

    def _work(self, slot: Slot) -> Iterator[Updates]:
        turn, session = slot.turn, slot.session
        if session and session.busy and slot.working != turn:
            slot.working, problem = turn, "The server failed on this. Its output has the details."
            work = executor().stream(
                Compute(session), session.model, typed="answers" in session.wanted, wanted=lambda: slot.turn == turn
            )
            try:
                with closing(work):
                    for found in (found for found in work if slot.turn == turn):
                        slot.session = slot.session if isinstance(found, Place) else found
                        yield self._draw(slot.session, found.ahead if isinstance(found, Place) else 0)
            except DecapError as error:
                problem = str(error)
            finally:
                if slot.turn == turn and slot.session and slot.session.busy:
                    slot.session = slot.session.but(stopped=True, problem=problem)
        if slot.session:
            yield self._draw(slot.session)

    def _not_served(self, values: Updates) -> Updates:
        """Only work that is still waiting was turned away. Work that began has stopped itself."""
        session, slot = self._session(values), values[self.slot]
        if session and session.busy and slot.working != slot.turn:
            return self._show(values, session.but(stopped=True, problem=_NOT_SERVED))
        return self._draw(session)


def _on_this_server(session: Session) -> Session:
    """A live session names its model, so that after a restart it can be told from another model's."""
    model = session.model if session.model in offers.OFFERED else None
    label, source = offers.label(executor().models(model)), session.source
    if session.is_live and source.model not in ("", label):
        return session.but(model=model, source=Source(origin="earlier", model=source.model), wanted=(), grid=None)
    return session.but(model=model, source=source.model_copy(update={"model": label}) if session.is_live else source)


def _sent(event: gr.EventData, name: str) -> str:
    return str(getattr(event, name, ""))
