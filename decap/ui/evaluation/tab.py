"""The evaluation tab. Every way of getting a run sets one gr.State, and the page redraws when that changes."""

from collections.abc import Callable
from functools import partial
from typing import Any, get_args

import gradio as gr

from decap.core.errors import DecapError
from decap.core.settings import RougeVariant
from decap.evaluation.explore.outcomes import overlaps
from decap.evaluation.explore.spreadsheet import write_cases
from decap.evaluation.explore.view import OwnRuns, View, fresh_name, keep_run, names, pick
from decap.evaluation.record import storage
from decap.render import charts
from decap.render import run as eval_panels
from decap.render.markup import note
from decap.render.report import report_html
from decap.render.run import CHARTS
from decap.ui.evaluation.explorer import Explorer
from decap.ui.evaluation.form import Form
from decap.ui.evaluation.widgets import QUIET, as_file, html, take_upload

_NOTHING = "Nothing"
_DOWNLOADS = {"csv": "Download CSV", "json": "Download record", "html": "Download report"}
# The browser saves the text itself, so no file of one visitor's waits on the server for another to fetch.
_SAVE = """(file) => {
  if (!file) return null;
  const href = URL.createObjectURL(new Blob([file.text]));
  Object.assign(document.createElement('a'), {download: file.name, href}).click();
  setTimeout(() => URL.revokeObjectURL(href), 60000);
  return null;
}"""


def build(tab: gr.Tab, send_to_playground: Callable[[gr.Button, gr.State], Any]) -> None:
    own_runs, view, drawn = gr.State({}), gr.State(), gr.State("")
    with gr.Column(elem_id="evaluation"):
        form = Form()
        with gr.Row(elem_id="eval-own_runs", elem_classes="eval-controls"):
            picker = gr.Dropdown(names({}), label="Showing", min_width=240, filterable=False, interactive=True)
            other = gr.Dropdown([_NOTHING], value=_NOTHING, label="Compare with", filterable=False, interactive=True)
            with gr.Row(elem_classes="eval-buttons", scale=2):
                upload = gr.UploadButton("Open a record", size="md", elem_id="eval-record")
                downloads = {kind: gr.Button(label, size="md") for kind, label in _DOWNLOADS.items()}
        problem, headline, compared = (html(elem_id=f"eval-{name}") for name in ("problem", "headline", "compared"))
        with gr.Column(elem_id="eval-charts"):
            plots = [_plot(chart.key, chart.heading) for chart in CHARTS]
            rouge_box, rouge = _plot("rouge", eval_panels.heading(eval_panels.ROUGE_TITLE))
            with rouge_box:
                with gr.Row(elem_classes="eval-controls"):
                    threshold = gr.Slider(0, 1, 0.5, step=0.01, label="Threshold", min_width=240, scale=2, buttons=[])
                    variant = gr.Dropdown(list(get_args(RougeVariant)), label="ROUGE variant", filterable=False)
                rouge_words = html(elem_id="eval-rouge-words")
            paper = html(elem_id="eval-paper")
        scores = html(elem_id="eval-scores")
        explorer = Explorer(view, send_to_playground)
        parcel = gr.JSON(visible=False)

    def settle(own: OwnRuns, shown: View | None, last: str) -> Any:
        """Controls start afresh for another run, but not for one more batch of the same."""
        if shown is None or shown.name == last:
            return {drawn: last}
        settings = shown.record.plan.settings
        others = [_NOTHING, *(name for name in names(own) if name != shown.name)]
        return explorer.reset(shown) | {
            drawn: shown.name,
            other: gr.Dropdown(choices=others, value=_NOTHING),
            threshold: 0.5 if settings.threshold is None else settings.threshold,
            variant: settings.rouge or "rouge1-f",
            problem: "",
        }

    def draw(shown: View | None, wanted: str) -> dict[Any, Any]:
        if shown is None:
            return {headline: note("No recorded run is installed: run an evaluation, or open a record.", "warn")}
        updates = {
            headline: eval_panels.headline(shown),
            scores: eval_panels.score_tables(shown),
            paper: eval_panels.aside(shown),
        }
        for chart, (box, plot) in zip(CHARTS, plots, strict=True):
            figure = chart.draw(shown, shown.method(wanted))
            updates |= {box: gr.Column(visible=figure is not None), plot: figure}
        return updates

    settled = [drawn, other, threshold, variant, problem, *explorer.reset_outputs]
    drawing = (draw, [view, explorer.method], [headline, scores, paper, *(part for pair in plots for part in pair)])
    rethreshold = (_rouge, [view, variant, threshold], [rouge_box, rouge, rouge_words])
    comparing = (_compare, [own_runs, view, other], compared)

    # A plot that is filled while its tab is hidden comes out tiny, so nothing is drawn until the tab is opened.
    tab.select(_first, [own_runs, view], [view, picker, problem], **QUIET)
    changed = gr.on(
        [view.change, tab.select], settle, [own_runs, view, drawn], settled, trigger_mode="always_last", **QUIET
    )
    for redraw in (drawing, rethreshold, comparing):
        changed.then(*redraw, trigger_mode="always_last", **QUIET)
    explorer.refresh_after(changed)
    explorer.method.change(*drawing, **QUIET)
    gr.on([threshold.change, variant.change], *rethreshold, trigger_mode="always_last", **QUIET)
    other.change(*comparing, **QUIET)
    picker.input(_picked, [own_runs, picker], [view, problem], trigger_mode="always_last", **QUIET)
    upload.upload(_uploaded, [own_runs, upload], [own_runs, view, picker, problem], **QUIET)
    form.wire(own_runs, view, picker)
    for kind, button in downloads.items():
        made = button.click(partial(_download, kind), [view, explorer.method], [parcel, problem], **QUIET)
        made.then(None, parcel, parcel, js=_SAVE, api_visibility="private")


def _plot(key: str, heading: str) -> tuple[gr.Column, gr.Plot]:
    with gr.Column(visible=False, elem_id=f"chart-{key}", elem_classes="eval-chart") as box:
        html(heading)
        return box, gr.Plot(show_label=False, container=False)


def _first(own_runs: OwnRuns, shown: View | None) -> Any:
    if shown is not None or not (listed := names(own_runs)):
        return gr.skip()
    view, problem = _picked(own_runs, listed[0])
    return view, gr.Dropdown(choices=listed, value=listed[0]), problem


def _picked(own_runs: OwnRuns, name: str) -> tuple[Any, str]:
    try:
        return pick(own_runs, name), ""
    except DecapError as error:
        return gr.skip(), note(str(error), "error")


def _uploaded(own_runs: OwnRuns, uploaded: str) -> tuple[Any, ...]:
    try:
        with as_file(*take_upload(uploaded)) as path:
            view = View(fresh_name(own_runs, f"Uploaded: {path.name}"), "Uploaded", storage.load(path))
    except DecapError as error:
        return gr.skip(), gr.skip(), gr.skip(), note(str(error), "error")
    own_runs = keep_run(own_runs, view)
    return own_runs, view, gr.Dropdown(choices=names(own_runs), value=view.name), ""


def _compare(own_runs: OwnRuns, view: View | None, name: str | None) -> str:
    if view is None or name is None or name == _NOTHING:
        return ""
    try:
        return eval_panels.comparison(view, pick(own_runs, name))
    except DecapError as error:
        return note(str(error), "error")


def _rouge(view: View | None, variant: RougeVariant, threshold: float) -> tuple[Any, ...]:
    scores = overlaps(view.record.results if view else (), variant)
    figure = charts.rouge_histogram(scores, variant, threshold)
    below, above = sum(score < threshold for score in scores[True]), sum(score >= threshold for score in scores[False])
    words = (
        f"At {threshold:.2f} the test is right about {below:,} of {len(scores[True]):,} ambiguous and {above:,} of "
        f"{len(scores[False]):,} disambiguated items. No model runs, so the answers stay as they were."
    )
    return gr.Column(visible=figure is not None), figure, note(words)


def _download(kind: str, view: View | None, wanted: str) -> tuple[dict[str, str] | None, str]:
    if view is None:
        return None, note("There is no run to download yet.", "error")
    name = f"decap-{view.record.plan.benchmark}.{kind}"
    if kind == "html":
        return {"name": name, "text": report_html(view, wanted)}, ""
    try:
        with as_file(name) as path:
            if kind == "csv":
                write_cases(path, view.record.plan, view.cases)
            else:
                storage.save(view.record, path)
            return {"name": name, "text": path.read_bytes().decode()}, ""
    except DecapError as error:
        return None, note(str(error), "error")
