"""The evaluation tab. Every way of getting a run sets one gr.State, and the page redraws when that changes."""

import time
from collections.abc import Callable
from functools import partial
from typing import Any, get_args
from urllib.parse import parse_qsl

import gradio as gr

from decap.core.errors import DecapError
from decap.core.settings import RougeVariant
from decap.evaluation.explore.outcomes import overlaps
from decap.evaluation.explore.view import Runs, View
from decap.render import causes, charts
from decap.render import run as panels
from decap.render.markup import note
from decap.render.report import panels_for
from decap.render.run import CHARTS
from decap.ui.evaluation import keeping, saving
from decap.ui.evaluation.explorer import Explorer
from decap.ui.evaluation.form import Form
from decap.ui.evaluation.opening import NOTHING, Opener
from decap.ui.evaluation.people import People
from decap.ui.evaluation.widgets import QUIET, Updates, html
from decap.ui.kept import Kept

_DOWNLOADS = {"csv": "Download CSV", "json": "Download record", "html": "Download report"}
_FOLLOW_LINK = """() => {
  const followed = performance.getEntriesByType('navigation')[0]?.type === 'navigate';
  if (!followed || !new URLSearchParams(location.search).has('run')) return;
  try { sessionStorage.removeItem('decap-showing'); } catch {}
  document.querySelector('[role=tab][data-tab-id=evaluation-tab]')?.click();
}"""
# Gradio reloads the page after a cut in the network, so the browser remembers which run it shows.
_REMEMBER = "(name) => { try { sessionStorage.setItem('decap-showing', name); } catch {} }"
_REMEMBERED = "(() => { try { return sessionStorage.getItem('decap-showing'); } catch {} })()"
# A server that has restarted has never met the page. A touch on a control asks whether that is so.
_TOUCHES = """
for (const kind of ['pointerdown', 'keydown']) addEventListener(kind, ({target}) => {
  if (target.closest?.('#evaluation :is(button, input, tr[data-id])') && document.querySelector('.eval-head'))
    trigger('input');
}, true);
"""
_COUNT_CLICKS = """
element.addEventListener('click', (event) => {
  const count = event.target.closest('button.cause-count');
  if (count) trigger('click', {...count.dataset});
});
"""
# Plotly measures a chart whose tab is hidden as 700 pixels wide, and does not measure it again by itself.
_MEASURE_AGAIN = "() => setTimeout(() => dispatchEvent(new Event('resize')), 100)"


def build(tab: gr.Tab, send_to_playground: Callable[..., Any]) -> None:
    runs, view, drawn, link = gr.State(Runs()), gr.State(), gr.State(""), gr.State({})
    with gr.Column(elem_id="evaluation"):
        touched = gr.HTML("<p hidden></p>", apply_default_css=False, js_on_load=_TOUCHES)
        form, opener, kept = Form(), Opener(runs, view), Kept("runs")
        headline = html(elem_id="eval-headline")
        why = gr.HTML(apply_default_css=False, js_on_load=_COUNT_CLICKS, elem_id="eval-causes")
        with gr.Row(elem_classes="eval-buttons"):
            downloads = {kind: gr.Button(label, size="md") for kind, label in _DOWNLOADS.items()}
        compared = html(elem_id="eval-compared")
        people = People(view)
        with gr.Column(elem_id="eval-explorer") as exploring:
            explorer = Explorer(view, send_to_playground)
        with gr.Column(elem_id="eval-charts"):
            plots = [_plot(chart.key, chart.heading) for chart in CHARTS]
            rouge_box, rouge = _plot("rouge", panels.heading(panels.ROUGE_TITLE, panels.ROUGE_CAPTION))
            with rouge_box:
                with gr.Row(elem_classes="eval-controls"):
                    threshold = gr.Slider(0, 1, 0.5, step=0.01, label="Threshold", min_width=240, scale=2, buttons=[])
                    variant = gr.Dropdown(list(get_args(RougeVariant)), label="ROUGE variant", filterable=False)
                rouge_words = html(elem_id="eval-rouge-words")
        scores = html(elem_id="eval-scores")
        parcel, forgotten = gr.JSON(visible=False), gr.JSON(visible="hidden")
        address, remembered = gr.Textbox(visible=False), gr.Textbox(visible=False)

    def arrive(own: Runs, shown: View | None, query: Any, before: Any, stored: Any) -> Updates:
        if shown is not None:
            return {link: {}}
        keeping.restore(own, kept.read(stored))
        linked = dict(parse_qsl(str(query).removeprefix("?")))
        first = opener.first(own, str(before), linked.get("run", ""))
        return (first if view in first else {}) | {link: linked}

    def restore(own: Runs, shown: View | None, name: Any, stored: Any) -> Updates:
        """The run that the page still shows, with its controls left as they are."""
        if own.restored and shown:
            return gr.skip()
        keeping.restore(own, kept.read(stored))
        return opener.picked(own, name) | ({} if shown else {drawn: str(name)})

    def keep(own: Runs) -> Any:
        return kept.put(changed) if (changed := keeping.changes(own)) else gr.skip()

    def settle(own: Runs, shown: View | None, last: str, linked: dict[str, str]) -> Updates:
        """Controls start afresh for another run, but not for one more batch of the same."""
        others = [NOTHING, *(name for name in own.names() if not shown or name != shown.name)]
        if shown is None or shown.name == last:
            return {opener.other: gr.Dropdown(choices=others)}
        settings = shown.record.plan.settings
        return explorer.reset(shown, linked if linked.get("run") == shown.stem and not last else {}) | {
            **people.closed,
            drawn: shown.name,
            opener.other: gr.Dropdown(choices=others, value=NOTHING),
            threshold: 0.5 if settings.threshold is None else settings.threshold,
            variant: settings.rouge or "rouge1-f",
        }

    def draw(shown: View | None, wanted: str) -> Updates:
        if shown is None:
            return {headline: note("No run is open: run an evaluation, or open a record.", "warn")}
        kind = panels_for(shown)
        updates = {headline: kind.headline(shown), scores: kind.tables(shown)}
        updates[why] = causes.picture(shown.record, shown.method(wanted))
        updates[exploring] = gr.Column(visible=kind.scored)
        for chart, (box, plot) in zip(CHARTS, plots, strict=True):
            figure = chart.draw(shown, shown.method(wanted)) if kind.scored else None
            updates |= {box: gr.Column(visible=figure is not None), plot: figure}
        return updates

    redrawn = [drawn, opener.other, threshold, variant, *explorer.reset_outputs, *people.closed]
    panes = [headline, why, scores, exploring, *(part for pair in plots for part in pair)]
    drawing = (draw, [view, explorer.method], panes)
    rethreshold = (_rouge, [view, variant, threshold], [rouge_box, rouge, rouge_words])
    comparing = (_compare, [runs, view, opener.other], compared)

    # A plot that is filled while its tab is hidden comes out tiny, so nothing is drawn until the tab is opened.
    gr.context.get_blocks_context().root_block.load(None, js=_FOLLOW_LINK, api_visibility="private")
    brought = f"(runs, view) => [runs, view, location.search, {_REMEMBERED}, {kept.collect}]"
    tab.select(arrive, [runs, view, address, remembered, kept.stored], [link, *opener.outputs], js=brought, **QUIET)
    opener.picker.change(None, opener.picker, js=_REMEMBER, api_visibility="private")
    restoring = (restore, [runs, view, opener.picker, kept.stored], [drawn, *opener.outputs])
    with_stored = QUIET | {"js": f"(runs, view, name) => [runs, view, name, {kept.collect}]"}
    touched.input(_if_forgotten, [runs, view], forgotten, queue=False, **QUIET)
    explorer.reopen_after(forgotten.change(*restoring, **with_stored))
    gr.on([view.change, form.progress.change], keep, runs, kept.parcel, trigger_mode="always_last", **QUIET)
    tab.select(None, js=_MEASURE_AGAIN, api_visibility="private")
    changed = gr.on(
        [view.change, tab.select], settle, [runs, view, drawn, link], redrawn, trigger_mode="always_last", **QUIET
    )
    for redraw in (drawing, rethreshold, comparing, (people.draw, [view, people.case], people.outputs)):
        changed.then(*redraw, trigger_mode="always_last", **QUIET)
    explorer.refresh_after(changed)
    explorer.list_from(why)
    explorer.method.change(*drawing, **QUIET)
    gr.on([threshold.change, variant.change], *rethreshold, trigger_mode="always_last", **QUIET)
    opener.other.change(*comparing, **QUIET)
    form.wire(runs, view, opener.picker, opener.notice)
    saved = [runs, view, opener.other, explorer.order, *explorer.filters]
    for kind, button in downloads.items():
        restored = button.click(*restoring, **with_stored)
        made = restored.then(partial(saving.download, kind), saved, [parcel, opener.notice], **QUIET)
        made.then(None, parcel, parcel, js=saving.SAVE, api_visibility="private")


def _plot(key: str, heading: str) -> tuple[gr.Column, gr.Plot]:
    with gr.Column(visible=False, elem_id=f"chart-{key}", elem_classes="eval-chart") as box:
        html(heading)
        return box, gr.Plot(show_label=False, container=False)


def _if_forgotten(runs: Runs, view: View | None) -> Any:
    """A new value, which makes the browser send its runs."""
    return gr.skip() if runs.restored and view else [time.time()]


def _compare(runs: Runs, view: View | None, name: str | None) -> str:
    if view is None or name is None or name == NOTHING:
        return ""
    try:
        return panels_for(view).comparison(view, runs.pick(name))
    except DecapError as error:
        return note(str(error), "error")


def _rouge(view: View | None, variant: Any, threshold: Any) -> tuple[Any, ...]:
    if variant not in get_args(RougeVariant) or not isinstance(threshold, int | float) or not 0 <= threshold <= 1:
        return gr.skip(), gr.skip(), note("The threshold is a number from 0 to 1.", "warn")
    scores = overlaps(view.record.results if view else (), variant)
    figure = charts.rouge_histogram(scores, variant, threshold)
    below, above = sum(score < threshold for score in scores[True]), sum(score >= threshold for score in scores[False])
    words = (
        f"At {threshold:.2f} the test is right about {below:,} of {len(scores[True]):,} ambiguous and {above:,} of "
        f"{len(scores[False]):,} disambiguated items. No model runs, so the answers stay as they were."
    )
    return gr.Column(visible=figure is not None), figure, note(words)
