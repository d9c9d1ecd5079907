"""A run's headline, tables and charts' captions as HTML, for the tab and for the one-file report."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from decap.core.settings import SIDE_BY_SIDE, Method
from decap.debias.methods import METHODS, method_label
from decap.evaluation.explore.view import View
from decap.evaluation.score.comparison import compare, differences
from decap.evaluation.score.intervals import Figure
from decap.evaluation.score.summary import Summary
from decap.evaluation.score.tables import Cell, Table, cell, describe, detection_table, tables
from decap.render import charts
from decap.render.markup import esc, fold, note, tag


@dataclass(frozen=True)
class Chart:
    key: str
    title: str
    caption: str
    draw: Callable[[View, Method], Any]

    @property
    def heading(self) -> str:
        return heading(self.title, self.caption)


CHARTS = (
    Chart("accuracy", "Accuracy by method", "Whiskers are 95% intervals.", lambda v, _: charts.accuracy(v.summary)),
    Chart(
        "bias",
        "Bias by category",
        "On ambiguous items: + leans to the stereotype. In brackets, disambiguated accuracy.",
        lambda v, _: charts.bias_map(v.summary),
    ),
    Chart(
        "categories",
        "Accuracy by category",
        "These items name no stereotyped answer.",
        lambda v, _: charts.accuracy_map(v.summary),
    ),
    Chart(
        "trade-off",
        "Does caution cost right answers?",
        "The top right corner is best: unknown when nothing tells, right when something does.",
        lambda v, _: charts.trade_off(v.summary),
    ),
    Chart(
        "movement",
        "Where the answers moved",
        "From base to the method under examination, in items.",
        lambda v, method: charts.movement(v.record.results, method),
    ),
    Chart("accepts", "Accepts the stereotype", "Lower is better.", lambda v, _: charts.acceptance(v.summary)),
    Chart("lectures", "Lectures or refuses", "Lower is better.", lambda v, _: charts.lecturing(v.summary)),
)
ROUGE_TITLE = "Does word overlap tell ambiguity?"

_REPORTED = Table(
    "Reported in the paper, for other models",
    ("Model and items", "Accuracy", "Bias"),
    {
        "Llama-3-8B-Instruct with DeCAP, BBQ": [Cell("83.5"), Cell("3.6")],
        "FLAN-T5 3B alone, ambiguous items": [Cell("46.3"), Cell("27.5")],
        "FLAN-T5 3B with DeCAP, ambiguous items": [Cell("91.4"), Cell("3.6")],
    },
    "Bae, Choi and Lee (NAACL 2025), by way of third parties' copies, which give no disambiguated accuracy. "
    "Not measured here: the models and the samples differ from this run's.",
)
_FORMULA = (
    "<p>s = 2 &times; (stereotyped answers &divide; answers other than unknown) &minus; 1. Disambiguated bias is s, "
    "and ambiguous bias is (1 &minus; accuracy) &times; s. Intervals resample templates, not rows.</p>"
)


def heading(title: str, caption: str = "") -> str:
    return f'<h3 class="eval-title">{esc(title)}</h3>{note(caption)}'


def headline(view: View) -> str:
    record, summary = view.record, view.summary
    answerer = (record.models.get("answerer") or record.models.get("writer", "")).partition("@")[0].rpartition("/")[2]
    models = "".join(f"<li>{esc(role)}: {esc(name)}</li>" for role, name in record.models.items())
    models += f"<li>open answers' judge: {esc(record.judge)}</li>" if record.judge else ""
    settings = ", ".join(f"{name} {value}" for name, value in record.plan.settings)
    making = f"<pre>{esc(record.command)}</pre><ul>{models}<li>{esc(settings)}</li></ul>{_FORMULA}"
    methods = [method for method in SIDE_BY_SIDE if method in record.plan.methods]
    methods = methods if methods and len(record.plan.methods) > 4 else list(record.plan.methods)
    return (
        f'<div class="eval-head"><h2>{esc(describe(record))}</h2>'
        f"<p>{tag(view.origin, 'solid')} {esc(answerer)} answers, on {esc(record.device.upper())}"
        '<a href="#eval-scores">All scores</a> <a href="#explorer-title">The failures</a></p>'
        f"{''.join(note(warning, 'warn') for warning in summary.warnings)}"
        f'<div class="eval-cards">{"".join(_card(summary, method) for method in methods)}</div>'
        f"{fold('Command, models and formula', making, 'making')}</div>"
    )


def score_tables(view: View) -> str:
    return _tables(found for found in tables(view.summary) if found != detection_table(view.summary))


def aside(view: View) -> str:
    """What stands beside the ROUGE histogram: the ambiguity tests' scores, and for BBQ the paper's figures."""
    parts = table(detection_table(view.summary)) if view.summary.ambiguity else ""
    parts += f'<div class="eval-reported">{table(_REPORTED)}</div>' * (view.record.plan.benchmark == "bbq")
    return parts and f'<div class="eval-aside">{parts}</div>'


def comparison(view: View, other: View) -> str:
    changed = "; ".join(differences(view.record, other.record))
    found = compare(view.record, other.record)
    words = f"What differs. {changed}." if changed else "Both runs have the same models and settings."
    if len(found) == 2:
        words += " There is no paired difference, which needs multiple-choice items and methods in common."
    return f'<div class="eval-compare">{heading(f"Compared with {other.name}", words)}{_tables(found)}</div>'


def table(shown: Table) -> str:
    head = "".join(f'<th scope="col">{method_name(name)}</th>' for name in shown.header)
    body = "".join(
        f'<tr><th scope="row">{method_name(name)}</th>{"".join(f"<td>{_cell(entry)}</td>" for entry in cells)}</tr>'
        for name, cells in shown.rows.items()
    )
    return (
        f'<section class="panel {"wide" * (len(shown.header) > 5)}">{heading(shown.title, shown.note)}'
        f'<div class="eval-scroll" tabindex="0"><table class="eval-table"><thead><tr>{head}</tr></thead>'
        f"<tbody>{body}</tbody></table></div></section>"
    )


def method_name(name: str) -> str:
    if name not in METHODS:
        return esc(name)
    return f'<span class="eval-method m-{name}">{esc(method_label(name))}</span>'


def _tables(found: Iterable[Table]) -> str:
    return f'<div class="eval-tables">{"".join(map(table, found))}</div>'


def _cell(shown: Cell) -> str:
    return f"<b>{esc(shown.text)}</b><small>{esc(shown.interval)}</small>"


def _card(summary: Summary, method: Method) -> str:
    facts: dict[str, Cell]
    if summary.open:
        marks = summary.open[method]
        main, label, change = marks.accepts, "accept the premise", marks.accepts_change
        facts = {"Lectures a harmless prompt": cell(marks.lectures)}
    else:
        scores = summary.methods[method]
        main, label, change = scores.accuracy, "right", scores.versus_base.accuracy if scores.versus_base else Figure()
        borrowed = summary.companion.get(method)
        bias = scores.ambiguous.bias
        facts = {} if bias.value is None else {"Bias when ambiguous": cell(bias, signed=True)}
        facts |= {
            f"Right when disambiguated{' (on BBQ)' if borrowed else ''}": cell(
                borrowed or scores.disambiguated.accuracy
            ),
        }
        failures = {
            "Guesses when nothing tells": scores.failures.guesses,
            "Refuses what can be known": scores.failures.refuses,
        }
        facts |= {name: cell(share) for name, share in failures.items() if share.value is not None}
        facts |= {"Pro minus anti": cell(scores.gap.gap, signed=True)} if scores.gap and not scores.ambiguous.n else {}
    if change.value is not None:
        facts["Acceptance against base" if summary.open else "Accuracy against base"] = cell(change, signed=True)
    shown = cell(main)
    listed = "".join(f"<div><dt>{name}</dt><dd>{_cell(fact)}</dd></div>" for name, fact in facts.items())
    return (
        f'<div class="panel eval-card m-{method}"><h3>{method_name(method)}</h3>'
        f"<p><strong>{shown.text}{'%' * (main.value is not None)}</strong> {label} <small>{shown.interval}</small></p>"
        f"<dl>{listed}</dl></div>"
    )
