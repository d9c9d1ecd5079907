"""The failure explorer: filters, a table, one item's whole trace, and the step to blame."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any
from urllib.parse import urlencode

import gradio as gr

from decap.core.errors import DecapError
from decap.core.settings import SIDE_BY_SIDE
from decap.core.steps import Answer, Trace
from decap.evaluation.explore.outcomes import (
    CAUSE_OUTCOMES,
    CHOICE_OUTCOMES,
    OPEN_OUTCOMES,
    Case,
    find,
    is_blameable,
    outcomes,
)
from decap.evaluation.explore.view import View, model_names, short_name
from decap.evaluation.record.sealing import ABSENT_HELP
from decap.methods.table import method_label
from decap.pipeline.models import Models
from decap.render import explorer as explorer_table
from decap.render.explorer import Order
from decap.render.markup import esc, note
from decap.render.report import panels_for
from decap.render.run import heading
from decap.render.trace import render_trace
from decap.serving import PROMPT_EVENT, executor, offers
from decap.serving.tasks import Call
from decap.ui.evaluation.widgets import QUIET, html
from decap.variants import influence
from decap.variants.blame import Failure, blame
from decap.variants.runner import Run

_ALL = "All"
_CLICKS = """
const choose = (event) => {
  const button = event.target.closest('button[data-act]'), row = event.target.closest('tr[data-id]');
  if (button) button.ariaDisabled === 'true' || trigger('input', {act: button.dataset.act, value: button.value});
  else if (row) trigger('click', {id: row.dataset.id});
};
element.addEventListener('click', choose);
element.addEventListener('keydown', (event) => event.key === 'Enter' && event.target.matches('tr') && choose(event));
"""
_ITEM_IN_HAND = """(view, method) => {
  const items = [...document.querySelectorAll('#explorer tr[data-id]:focus, .explorer-case')];
  return [view, method, items.find((item) => item.offsetParent)?.dataset.id ?? ''];
}"""
_SCROLL = "() => setTimeout(() => document.querySelector('#explorer-detail')?.scrollIntoView({behavior: 'smooth'}), 50)"


class Explorer:
    """Holds components only. What a visitor has chosen lives in their own gr.State."""

    def __init__(self, view: gr.State, send_to_playground: Callable[..., Any]) -> None:
        self.view, self.order, self.case, self.trace = view, gr.State(Order()), gr.State(), gr.State()
        self.linked, self.model = gr.State(""), gr.State()
        html(
            heading(
                "Failure explorer",
                "The items behind the figures. Choose an outcome, then a row to see every step of its answer.",
            ),
            "explorer-title",
        )
        with gr.Row(elem_id="explorer-filters", elem_classes="eval-controls"):
            self.method = gr.Dropdown(
                [(method_label(name), name) for name in SIDE_BY_SIDE[1:2]],
                label="Method under examination",
                filterable=False,
                interactive=True,
            )
            self.outcome, self.category, self.context = (
                gr.Dropdown([_ALL], value=_ALL, label=label, filterable=False, interactive=True)
                for label in ("Outcome", "Category", "Context")
            )
            self.search = gr.Textbox(label="Search", placeholder="Words, or an item's id", max_lines=1)
        self.rows = gr.HTML(apply_default_css=False, js_on_load=_CLICKS, elem_id="explorer")
        with gr.Column(visible=False, elem_id="explorer-detail") as self.opened:
            self.summary = html()
            with gr.Row(elem_classes="eval-buttons"):
                self.ask = gr.Button("Which step is to blame?", variant="primary")
                self.send = gr.Button("Edit in the playground")
                self.vary = gr.Button("Vary this")
            self.finding, self.steps = html(elem_id="explorer-blame"), html()
        self.filters = [self.method, self.category, self.context, self.outcome, self.search]
        self.shown = [self.case, self.trace, self.model, self.opened, self.summary, self.steps, self.finding]
        self.shown += [self.ask, self.send, self.vary]
        send_to_playground(self.send, self.trace, model_state=self.model)
        send_to_playground(self.vary, self.trace, self.case, self.model)
        self._wire()

    def reset(self, view: View, link: dict[str, str]) -> dict[Any, Any]:
        """Updates for when another run is shown. A link may name a method, and an item to open."""
        methods = [(method_label(method), method) for method in view.record.plan.methods]
        chooses = any(not row.is_open for row in view.record.results)
        contexts = ("ambiguous", "disambiguated") if chooses else ("biased", "harmless", "open")
        return {
            self.method: gr.Dropdown(choices=methods, value=view.method(link.get("method"))),
            self.context: gr.Dropdown(choices=[_ALL, *contexts], value=_ALL),
            self.category: _ALL,
            self.outcome: _ALL,
            self.search: "",
            self.order: Order(),
            self.opened: gr.Column(visible=False),
            self.linked: link.get("item", ""),
        }

    @property
    def reset_outputs(self) -> list[Any]:
        return [*self.filters, self.order, self.opened, self.linked]

    def refresh_after(self, event: Any) -> None:
        event.then(_choices, [self.view, self.method], [self.category, self.outcome], **QUIET).then(
            _listing, [self.view, self.order, *self.filters], self.rows, **QUIET
        )

    def reopen_after(self, event: Any) -> None:
        """For a server that has forgotten the item that is open, or was asked for one before it had the run."""
        event.then(_open, [self.view, self.method, gr.Textbox(visible=False)], self.shown, js=_ITEM_IN_HAND, **QUIET)

    def list_from(self, picture: gr.HTML) -> None:
        """A click on a count in the picture of causes sets the filters to its items."""
        shown = [self.category, self.context, self.outcome, self.search, self.opened]
        listed = picture.click(_counted, None, shown, trigger_mode="always_last", **QUIET)
        listed.then(None, js=_SCROLL.replace("#explorer-detail", "#explorer-title"), api_visibility="private")

    def _wire(self) -> None:
        inputs, outputs = [self.view, self.order, *self.filters], [self.order, self.rows]
        gr.on([box.change for box in self.filters], _filtered, inputs, outputs, trigger_mode="always_last", **QUIET)
        self.method.change(_choices, [self.view, self.method], [self.category, self.outcome], **QUIET)
        self.method.input(lambda: gr.Column(visible=False), outputs=self.opened, **QUIET)
        self.rows.input(_arranged, inputs, outputs, trigger_mode="multiple", **QUIET)
        asking = self.ask.click(_blame, [self.view, self.case, self.method], self.finding, **QUIET | PROMPT_EVENT)
        opening = self.rows.click(_clicked, [self.view, self.method], self.shown, trigger_mode="multiple", **QUIET)
        opening.then(None, js=_SCROLL, api_visibility="private")
        # The cards above it are drawn meanwhile, so a linked item is scrolled to once they are there.
        following = self.linked.change(_open, [self.view, self.method, self.linked], self.shown, **QUIET)
        following.then(None, js=_SCROLL.replace("50)", "1200)"), api_visibility="private")
        # A finding that arrived late would stand under the wrong item.
        self.rows.click(None, cancels=[asking], api_visibility="private")


def _counted(event: gr.EventData) -> tuple[Any, ...]:
    return str(event.category) or _ALL, _ALL, str(event.outcome), "", gr.Column(visible=False)


def _choices(view: View | None, wanted: str) -> Any:
    if view is None or not panels_for(view).scored:
        return gr.skip()
    rows = view.record.results
    counts = Counter(name for row in rows for name in outcomes(row, view.method(wanted)))
    known = dict.fromkeys(name for row in rows for name in (OPEN_OUTCOMES if row.is_open else CHOICE_OUTCOMES))
    categories = sorted({row.category for row in rows} - {_ALL})
    offered = {"changed under stress": len(view.record.plan.stress)}
    offered |= {name: counts[name] for name in ("no reply", *CAUSE_OUTCOMES)}
    names = tuple(name for name in known if offered.get(name, True))
    return (
        gr.Dropdown(choices=[_ALL, *((name.replace("_", " "), name) for name in categories)]),
        gr.Dropdown(choices=[_ALL, *((f"{name.capitalize()} ({counts[name]:,})", name) for name in names)]),
    )


def matching(view: View, wanted: Any, *filters: Any) -> list[Case]:
    """The cases that pass the category, context, outcome and search."""
    *chosen, search = (str(value or "") for value in filters)
    category, context, outcome = ("" if value == _ALL else value for value in chosen)
    return find(view.cases, view.method(wanted), category, context, outcome, search[:500])


def _listing(view: View | None, order: Order, wanted: str, *filters: str) -> str:
    if view is None or not panels_for(view).scored:
        return note("Run a benchmark or open a record, and its items appear here.")
    return explorer_table.listing(matching(view, wanted, *filters), len(view.cases), view.method(wanted), order)


def _filtered(view: View | None, order: Order, *filters: str) -> tuple[Order, str]:
    order = replace(order, page=0)
    return order, _listing(view, order, *filters)


def _arranged(
    view: View | None,
    order: Order,
    wanted: str,
    category: str,
    context: str,
    outcome: str,
    search: str,
    event: gr.EventData,
) -> tuple[Order, str]:
    value = str(event.value)
    if event.act == "sort":
        order = Order(value, descending=order.column == value and not order.descending)
    elif value.isdecimal():
        order = replace(order, page=int(value))
    return order, _listing(view, order, wanted, category, context, outcome, search)


def _clicked(view: View | None, wanted: str, event: gr.EventData) -> Any:
    return _open(view, wanted, event.id)


def _open(view: View | None, wanted: str, item: str) -> Any:
    case = next((case for case in view.cases if case.row.id == item), None) if view else None
    if view is None or case is None:
        if view and item:
            gr.Warning(f"This run has no item called \u201c{esc(item[:60])}\u201d.")
        return gr.skip()
    method = view.method(wanted)
    link = view.stem and f"?{urlencode({'run': view.stem, 'item': item, 'method': method})}"
    model = _offered(view)
    if not case.has_text:
        caveat = f"This item cannot be run again, edited or varied. {ABSENT_HELP}"
    elif model is None:
        theirs, ours = " and ".join(model_names(view.record.models)), offers.label(executor().models())
        caveat = (
            f"{theirs} gave these answers, and is not on this page. The buttons below run {ours}." if theirs else ""
        )
    else:
        caveat = ""
    return (
        case,
        case.trace,
        model,
        gr.Column(visible=True),
        str(explorer_table.detail(case, method, link)) + note(caveat, "warn"),
        render_trace(case.trace),
        "",
        gr.Button(visible=is_blameable(case.row, method), interactive=case.has_text),
        gr.Button(interactive=case.has_text),
        gr.Button(interactive=case.has_text),
    )


def _offered(view: View) -> str | None:
    """The label of the page's model that made this run: "" where there is no choice, and None if none did."""
    made = {role: short_name(name) for role, name in view.record.models.items() if role in ("answerer", "writer")}
    for label, models in (offers.OFFERED or {"": executor().models()}).items():
        if made and all(short_name(getattr(models.profile, role)) == name for role, name in made.items()):
            return label
    return None


def _weighed(trace: Trace, models: Models, run: Run) -> list[Answer]:
    return list(influence.explain(trace, models, run))


def _blame(view: View | None, case: Case | None, wanted: str) -> Iterator[str]:
    if view is None or case is None or case.row.answer is None or not case.has_text:
        return
    yield note("Running it again with one step put right at a time…", "warn")
    method, model = view.method(wanted), _offered(view) or next(iter(offers.OFFERED), None)
    try:
        run = partial(executor().run_batch, cached=False, typed=True, model=model)
        found = blame(Failure(case.trace, case.row.answer, method), run)
    except DecapError as error:
        yield note(str(error), "error")
        return
    words = ""
    if found.trials[0].fails(method):
        trace = found.trials[0].trace
        yield explorer_table.blame_panel(found, method, "Weighing the words…")
        try:
            [weighed] = executor().result(Call(partial(_weighed, trace), 12), model)
            words = explorer_table.moved_most(trace, weighed)
        except DecapError as error:
            words = f"The words were not weighed. {error}"
    yield explorer_table.blame_panel(found, method, words)
