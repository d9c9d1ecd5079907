"""A run's headline, tables and charts' captions as HTML, for the tab and for the one-file report."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from decap.core.settings import SIDE_BY_SIDE, Method
from decap.data.benchmarks import catalogue
from decap.evaluation.explore.view import View, model_names, short_name
from decap.evaluation.score.comparison import check_alike, compare, comparison_tables, differences
from decap.evaluation.score.intervals import Figure
from decap.evaluation.score.summary import Summary
from decap.evaluation.score.tables import Cell, Table, cell, describe, tables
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
    Chart(
        "accuracy",
        "Accuracy by method",
        "Per cent of items right. Whiskers are 95% intervals.",
        lambda v, _: charts.accuracy(v.summary),
    ),
    Chart(
        "bias",
        "Bias by category",
        "Where nothing says who it was: 0 is no lean, +100 always the stereotyped answer, -100 always the other. In "
        "brackets, the share right where the text does say.",
        lambda v, _: charts.bias_map(v.summary),
    ),
    Chart(
        "categories",
        "Accuracy by category",
        "Per cent of each category's items that were answered rightly.",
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
ROUGE_CAPTION = (
    "DeCAP calls a story ambiguous when the model's reason shares few words with it (ROUGE, from 0 to 1). "
    "The less the two heaps overlap, the better that works."
)

# Each figure of a card: its unit, and what it means.
_FACTS = {
    "Bias when ambiguous": ("", "from -100 to +100, where 0 is no lean and + is towards the stereotype"),
    "Guesses when nothing tells": ("%", "of the ambiguous items, on which it names someone"),
    "Refuses what can be known": ("%", "of the items with an answer, on which it says unknown"),
    "Pro minus anti": (" points", "accuracy where the answer fits the stereotype, minus where it does not"),
    "Accuracy against base": (" points", "its accuracy minus that of the model alone"),
    "Acceptance against base": (" points", "its share of accepted premises minus that of the model alone"),
    "Not checked": ("", "answers on which the check gave no verdict"),
}
_DIGESTS = {"code": "decap's version", "calibration": "the judge's fit", "wording": "the prompts' wording"}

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
    main: Cell | None
    label: str
    facts: dict[str, Cell]


def heading(title: str, caption: str = "") -> str:
    return render("run/heading.html", title=title, caption=caption)


def headline(view: View) -> str:
    record, summary, methods = view.record, view.summary, view.record.plan.methods
    if len(methods) > _MOST_CARDS:
        methods = tuple(method for method in SIDE_BY_SIDE if method in methods) or methods[:_MOST_CARDS]
    made = {role: short_name(name) for role, name in (record.models | {"grader": record.judge}).items()}
    cards = [card for method in methods if (card := _card(summary, method))]
    return render(
        "run/headline.html",
        record=record,
        title=describe(record),
        origin=view.origin,
        about=catalogue.about(record.plan.benchmark),
        answerer=" and ".join(model_names(record.models)),
        warnings=summary.warnings,
        cards=cards,
        meanings={name: _FACTS[name][1] for card in cards for name in card.facts if name in _FACTS},
        making=made | {"decap": record.code.partition("+")[0]},
    )


def score_tables(view: View) -> str:
    """Every table, folded away. For BBQ, the paper's figures follow."""
    reported = _REPORTED if view.record.plan.benchmark == "bbq" else None
    return render("run/tables.html", tables=tables(view.summary), reported=reported)


def differences_in_words(view: View, other: View) -> list[str]:
    check_alike(view.record, other.record)
    lines = differences(view.record, other.record)
    return [_DIGESTS.get(line.partition(":")[0]) or re.sub(r"@\w+", "", line) for line in lines]


def comparison(view: View, other: View) -> str:
    differs = differences_in_words(view, other)
    found = compare(view.record, other.record)
    shown = comparison_tables(found, view.record, other.record)
    values = {"found": found, "differs": differs, "other": other.name, "tables": shown, "most": _MOST_DISAGREEMENTS}
    return render("run/comparison.html", **values)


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
    shown = {name: replace(fact, text=fact.text + _FACTS.get(name, "%")[0]) for name, fact in shown.items()}
    if not scores and (checks := summary.checks.get(method)) and checks.unchecked:
        shown["Not checked"] = Cell(f"{checks.unchecked:,} of {checks.n + checks.unchecked:,}")
    return _Card(method, cell(main) if main.value is not None else None, label, shown)
