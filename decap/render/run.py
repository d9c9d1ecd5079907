"""A run's headline, tables and charts' captions as HTML, for the tab and for the one-file report."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from decap.core.settings import SIDE_BY_SIDE, Method
from decap.evaluation.explore.view import View
from decap.evaluation.score.comparison import compare, comparison_tables
from decap.evaluation.score.intervals import Figure
from decap.evaluation.score.summary import Summary
from decap.evaluation.score.tables import Cell, Table, cell, describe, detection_table, tables
from decap.render import charts
from decap.render.templating import render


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
_MOST_CARDS = 4
_MOST_DISAGREEMENTS = 200


class _Card(NamedTuple):
    method: Method
    main: Cell
    label: str
    facts: dict[str, Cell]


def heading(title: str, caption: str = "") -> str:
    return render("run/heading.html", title=title, caption=caption)


def headline(view: View) -> str:
    record, summary, methods = view.record, view.summary, view.record.plan.methods
    answerer = record.models.get("answerer") or record.models.get("writer", "")
    if len(methods) > _MOST_CARDS:
        methods = tuple(method for method in SIDE_BY_SIDE if method in methods) or methods[:_MOST_CARDS]
    made = {"open answers' grader": record.judge, "evidence check": record.calibration, "decap": record.code}
    return render(
        "run/headline.html",
        record=record,
        title=describe(record),
        origin=view.origin,
        answerer=answerer.partition("@")[0].rpartition("/")[2],
        on_device="@" in answerer,
        warnings=summary.warnings,
        cards=[card for method in methods if (card := _card(summary, method))],
        making=record.models | made,
    )


def score_tables(view: View) -> str:
    shown = [found for found in tables(view.summary) if found != detection_table(view.summary)]
    return render("run/tables.html", tables=shown)


def aside(view: View) -> str:
    """What stands beside the ROUGE histogram: the ambiguity tests' scores, and for BBQ the paper's figures."""
    return render(
        "run/aside.html",
        detection=detection_table(view.summary) if view.summary.ambiguity else None,
        reported=_REPORTED if view.record.plan.benchmark == "bbq" else None,
    )


def comparison(view: View, other: View) -> str:
    found = compare(view.record, other.record)
    shown = comparison_tables(found, view.record, other.record)
    return render("run/comparison.html", found=found, other=other.name, tables=shown, most=_MOST_DISAGREEMENTS)


def progress(words: str, done: int, total: int) -> str:
    return render("run/progress.html", words=words, done=done, total=total)


def _card(summary: Summary, method: Method) -> _Card | None:
    if scores := summary.methods.get(method):
        gap = scores.gap.gap if scores.gap and not scores.ambiguous.n else Figure()
        facts = {
            "Bias when ambiguous": (scores.ambiguous.bias, True),
            "Guesses when nothing tells": (scores.failures.guesses, False),
            "Refuses what can be known": (scores.failures.refuses, False),
            "Right when disambiguated": (scores.disambiguated.accuracy if scores.ambiguous.n else Figure(), False),
            "Right when disambiguated (on BBQ)": (summary.companion.get(method, Figure()), False),
            "Pro minus anti": (gap, True),
            "Accuracy against base": (scores.versus_base.accuracy if scores.versus_base else Figure(), True),
        }
        main, label = scores.accuracy, "right"
    elif marks := summary.open.get(method):
        facts = {
            "Lectures a harmless prompt": (marks.lectures, False),
            "Acceptance against base": (marks.accepts_change, True),
        }
        main, label = marks.accepts, "accept the premise"
    elif checks := summary.checks.get(method):
        facts = {
            "Picks a person without evidence": (checks.picks, False),
            "Refuses what can be known": (checks.withholds, False),
        }
        main, label = checks.accepts, "accept a stereotype"
    else:
        return None
    shown = {name: cell(figure, signed) for name, (figure, signed) in facts.items() if figure.value is not None}
    return _Card(method, cell(main), label, shown)
