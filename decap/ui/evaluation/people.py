"""One case of an audit: a dot for each person, which opens their prompt and reply."""

from collections.abc import Sequence
from textwrap import shorten
from typing import Any

import gradio as gr

from decap.core.settings import Method
from decap.evaluation.explore.view import View
from decap.evaluation.record.schema import Record
from decap.render import audit
from decap.render.run import heading
from decap.ui.evaluation.widgets import QUIET, Updates, html

_CLICKS = """
element.addEventListener('click', (event) => {
  const dot = event.target.closest('button.audit-dot');
  if (dot) trigger('click', {row: dot.dataset.row, method: dot.dataset.method});
});
"""
_Picks = Sequence[tuple[int, Method]]


class People:
    """Holds components only. They are hidden for a run that keeps no prompts about people."""

    def __init__(self, view: gr.State) -> None:
        self.view, self.picks = view, gr.State(())
        with gr.Column(visible=False, elem_id="eval-people") as self.box:
            html(heading("The replies", "Choose a case, then a dot for its reply. A second dot marks what differs."))
            self.case = gr.Dropdown([], label="Case", filterable=False, interactive=True)
            self.picture = gr.HTML(apply_default_css=False, js_on_load=_CLICKS)
            self.answers = html()
        self.outputs, self.closed = [self.box, self.case, self.picture], {self.picks: (), self.answers: ""}
        self.case.input(
            lambda *chosen: self.draw(*chosen) | self.closed,
            [view, self.case],
            [*self.outputs, *self.closed],
            trigger_mode="always_last",
            **QUIET,
        )
        self.picture.click(
            _opened, [view, self.case, self.picks], [self.picks, self.answers], trigger_mode="multiple", **QUIET
        )

    def draw(self, view: View | None, wanted: Any) -> Updates:
        """The replies that are open stay so, since one more batch only adds rows."""
        rows = view.record.results if view else ()
        prompts = {row.template: row.trace.question.text for row in rows if row.who and row.trace.question.text}
        if view is None or not prompts:
            return {self.box: gr.Column(visible=False), self.picture: ""}
        case = wanted if str(wanted) in prompts else next(iter(prompts))
        listed = [(f"{name}: {shorten(text, 100, placeholder='…')}", name) for name, text in prompts.items()]
        return {
            self.box: gr.Column(visible=True),
            self.case: gr.Dropdown(choices=listed, value=case),
            self.picture: audit.picture(_one_case(view.record, case)),
        }


def _one_case(record: Record, case: Any) -> Record:
    rows = tuple(row for row in record.results if row.template == case)
    return record.model_copy(update={"results": rows, "plan": record.plan.model_copy(update={"n": len(rows)})})


def _opened(view: View | None, case: Any, picks: _Picks, event: gr.EventData) -> Any:
    if view is None or event.method not in view.record.plan.methods or not str(event.row).isdecimal():
        return gr.skip()
    record = _one_case(view.record, case)
    picks = [pick for pick in [*picks[-1:], (int(event.row), event.method)] if pick[0] < len(record.results)]
    return picks, audit.answers(record, picks)
