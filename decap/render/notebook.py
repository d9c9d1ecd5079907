"""A trace and a run, as a notebook's cell shows them."""

from decap.core.question import LETTERS
from decap.core.steps import Trace
from decap.evaluation.record.schema import Record
from decap.evaluation.score import tables
from decap.evaluation.score.summary import Summary
from decap.render import influence
from decap.render.answers import cards
from decap.render.steps import shown_steps
from decap.render.templating import render


def trace_html(trace: Trace) -> str:
    steps = [step for step in shown_steps(trace) if step.result]
    values = {
        "trace": trace,
        "question": trace.question,
        "steps": steps,
        "cards": cards(trace),
        "weighed": influence.columns(trace),
        "sentence": influence.sentence(trace),
        "LETTERS": LETTERS,
    }
    return str(render("notebook/trace.html", **values))


def run_html(record: Record, summary: Summary) -> str:
    values = {"title": tables.describe(record), "tables": tables.tables(summary), "warnings": summary.warnings}
    return str(render("notebook/run.html", **values))
