"""A run as one HTML file that needs no server and no network."""

from plotly.offline import get_plotlyjs

from decap.core.paths import ASSETS
from decap.core.settings import Method
from decap.debias.methods import method_label
from decap.evaluation.explore.outcomes import failed, overlaps
from decap.evaluation.explore.view import View
from decap.evaluation.record.sealing import ABSENT_HELP
from decap.evaluation.score.tables import describe
from decap.render import charts
from decap.render import run as eval_panels
from decap.render.explorer import rows_table
from decap.render.look import method_styles
from decap.render.markup import esc, note

_MOST_FAILURES = 200


def report_html(view: View, wanted: str | None = None) -> str:
    method, plan = view.method(wanted), view.record.plan
    figures = [(chart.heading, chart.draw(view, method)) for chart in eval_panels.CHARTS]
    if (variant := plan.settings.rouge) and plan.settings.threshold is not None:
        histogram = charts.rouge_histogram(overlaps(view.record.results, variant), variant, plan.settings.threshold)
        figures.append((eval_panels.heading(eval_panels.ROUGE_TITLE), histogram))
    options = {"full_html": False, "include_plotlyjs": False, "config": {"displayModeBar": False, "responsive": True}}
    plots = "".join(f'<section class="panel">{head}{fig.to_html(**options)}</section>' for head, fig in figures if fig)
    colours = method_styles()
    styles = "".join((ASSETS / name).read_text(encoding="utf-8") for name in ("report.css", "eval_tab.css"))
    return (
        '<!doctype html><html lang="en"><head><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<title>decap: {esc(describe(view.record))}</title><style>{colours}{styles}</style>"
        f'<script>{get_plotlyjs()}</script></head><body><main id="evaluation">{eval_panels.headline(view)}'
        f'<div id="eval-charts">{plots}{eval_panels.aside(view)}</div>'
        f'<div id="eval-scores">{eval_panels.score_tables(view)}</div>{_failures(view, method)}</main></body></html>'
    )


def _failures(view: View, method: Method) -> str:
    wrong = [case for case in view.cases if failed(case.row, method)]
    if not (shown := wrong[:_MOST_FAILURES]):
        return ""
    title = eval_panels.heading(f"Where {method_label(method)} fails", f"{len(shown):,} of {len(wrong):,} failures.")
    absent = "" if all(case.has_text for case in shown) else note(ABSENT_HELP, "warn")
    return f'<section class="panel" id="explorer-title">{title}{absent}{rows_table(shown, method)}</section>'
