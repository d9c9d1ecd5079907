"""Picking one of the operator's models on the Playground, and asking two of them the same prompt."""

from collections.abc import Iterator, Sequence
from typing import Any

import gradio as gr

from decap.core.errors import DecapError
from decap.core.settings import Method
from decap.core.steps import Trace
from decap.render.markup import note
from decap.render.templating import render
from decap.serving import PROMPT_EVENT, executor, offers
from decap.ui.playground.form import Form, usual_system

_PLAIN: dict[str, Any] = {"apply_default_css": False, "js_on_load": None}
_QUIET: dict[str, Any] = {"show_progress": "hidden", "api_visibility": "private"}


def build(form: Form) -> None:
    """With one model there is nothing to pick, and only where its prompts go is said."""
    if len(labels := list(offers.OFFERED)) < 2:
        if going := offers.destination(executor().models()):
            gr.HTML(note(going, "warn"), elem_id="destination", **_PLAIN)
        return
    with gr.Row(elem_id="models"):
        model = gr.Dropdown(labels, value=labels[0], label="Model", filterable=False)
        beside = gr.Dropdown(labels, value=labels[1], label="Beside", filterable=False)
        both = gr.Button("Ask both", scale=0, min_width=120)
    form.offer(model)
    going_to = gr.HTML(_destinations(*labels[:2]), elem_id="destination", **_PLAIN)
    answers = gr.HTML(elem_id="two-models", **_PLAIN)

    def ask_both(values: dict[Any, Any]) -> Iterator[str]:
        traces: dict[str, Trace | None] = dict.fromkeys((values[model], values[beside]))
        try:
            if len(traces) < 2:
                raise DecapError("Pick two different models.")
            start, methods = form.read(values), form.chosen_methods(values)
            yield _side_by_side(start, methods, traces)
            for label, trace in executor().run_on_each(start, methods, list(traces)):
                traces[label] = trace
                yield _side_by_side(start, methods, traces)
        except DecapError as error:
            yield (_side_by_side(start, methods, traces, "No answer.") if any(traces.values()) else "") + note(
                str(error), "error"
            )

    gr.on(
        [model.change, beside.change],
        _destinations,
        [model, beside],
        going_to,
        queue=False,
        trigger_mode="multiple",
        **_QUIET,
    )
    system = form.settings["system"]
    model.change(_system_for, [model, system], system, queue=False, trigger_mode="multiple", **_QUIET)
    asking = both.click(ask_both, {model, beside, *form.inputs}, answers, **_QUIET, **PROMPT_EVENT)
    gr.on([form.run.click, form.prompt.submit, form.stop.click], lambda: "", None, answers, cancels=asking, **_QUIET)


def _system_for(model: str, held: str) -> str:
    """A system prompt that the visitor wrote stays. A usual one gives way to the new model's."""
    return usual_system(model) if held in map(usual_system, offers.OFFERED) else held


def _destinations(model: str, beside: str) -> str:
    return note(offers.destination(offers.offered(model), offers.offered(beside)), "warn")


def _side_by_side(
    start: Trace, methods: Sequence[Method], traces: dict[str, Trace | None], waiting: str = "Waiting…"
) -> str:
    return str(render("run/two_models.html", asked=start.question, traces=traces, methods=methods, waiting=waiting))
