"""A run as one HTML file that needs no server and no network, and the one place that knows how each kind is shown."""

from collections.abc import Callable
from typing import NamedTuple

from markupsafe import Markup
from plotly.offline import get_plotlyjs

from decap.core.paths import ASSETS
from decap.evaluation.explore.outcomes import failed, overlaps
from decap.evaluation.explore.view import View
from decap.evaluation.score.comparison import check_alike
from decap.evaluation.score.tables import describe
from decap.render import audit, causes, charts, run
from decap.render.explorer import rows_table
from decap.render.look import method_styles
from decap.render.templating import document

_MOST_FAILURES = 200
_PLOT = {"full_html": False, "include_plotlyjs": False, "config": {"displayModeBar": False, "responsive": True}}


def _scores_html(view: View, wanted: str | None = None, other: View | None = None) -> str:
    """With the failures of the `wanted` method, and a comparison with `other`."""
    method, plan = view.method(wanted), view.record.plan
    figures = [(chart.heading, chart.draw(view, method)) for chart in run.CHARTS]
    if (variant := plan.settings.rouge) and plan.settings.threshold is not None:
        histogram = charts.rouge_histogram(overlaps(view.record.results, variant), variant, plan.settings.threshold)
        figures.append((run.heading(run.ROUGE_TITLE, run.ROUGE_CAPTION), histogram))
    wrong = [case for case in view.cases if failed(case.row, method)]
    sheets = [(ASSETS / name).read_text(encoding="utf-8") for name in ("report.css", "eval_tab.css")]
    return document(
        "run/report.html",
        title=describe(view.record),
        styles=Markup("".join([method_styles(), *sheets])),
        plotly=Markup(get_plotlyjs()),
        headline=run.headline(view),
        causes=causes.picture(view.record, method, opens=False),
        comparison=run.comparison(view, other) if other else "",
        plots=[(heading, Markup(figure.to_html(**_PLOT))) for heading, figure in figures if figure],
        scores=run.score_tables(view),
        method=method,
        count=f"{min(len(wrong), _MOST_FAILURES):,} of {len(wrong):,} failures.",
        failures=rows_table(wrong[:_MOST_FAILURES], method) if wrong else "",
    )


class Panels(NamedTuple):
    """`scored` says whether the run has right answers, and so the explorer and the charts."""

    scored: bool
    headline: Callable[[View], str]
    tables: Callable[[View], str]
    comparison: Callable[[View, View], str]
    html: Callable[[View, str | None, View | None], str]


_SCORES = Panels(True, run.headline, run.score_tables, run.comparison, _scores_html)
_GAPS = Panels(False, audit.headline, audit.score_tables, audit.comparison, audit.report_html)


def panels_for(view: View) -> Panels:
    return _GAPS if view.record.plan.audit else _SCORES


def report_html(view: View, wanted: str | None = None, other: View | None = None) -> str:
    check_alike(view.record, (other or view).record)
    return panels_for(view).html(view, wanted, other)
