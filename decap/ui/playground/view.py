"""Hands a visitor's result to its templates."""

import json
from urllib.parse import urlencode

from markupsafe import Markup

from decap.core.errors import DecapError
from decap.core.settings import SIDE_BY_SIDE
from decap.core.steps import Trace
from decap.data.casebook import case_of
from decap.evaluation.hunt.grid import answering_model
from decap.evaluation.hunt.variant import supposed_answer
from decap.methods.table import method_row
from decap.people.swap import follows_group
from decap.render.hunt import as_json, grid_panel
from decap.render.templating import render
from decap.render.trace import prompt_key, render_trace
from decap.serving import worker
from decap.ui import status
from decap.ui.playground.form import Form
from decap.ui.playground.links import write_link
from decap.ui.playground.visit import Visit


def render_visit(visit: Visit, form: Form) -> str:
    if (job := visit.job) is None:
        return ""
    trace = job.trace
    link = (
        f"?{urlencode({'example': job.example.name})}"
        if job.origin == "recorded" and job.example
        else write_link(trace, form.defaults)
    )
    settings = json.dumps(form.resolved(trace.settings))
    profile, right = worker.models(worker.picked()).profile, supposed_answer(trace) if job.right is None else job.right
    model = (
        job.example.answering if job.example else "" if job.origin == "evaluation" else answering_model(trace, profile)
    )
    keepable = trace.answers and not job.busy and job.origin != "kept"
    shown = render_trace(
        trace,
        running=job.busy and "trace" in job.sides_to_run(),
        controls=True,
        above=render("playground/banner.html", job=job, link=link, settings=settings, loading=status.loading()),
        after_answers=render(
            "playground/next.html",
            job=job,
            key=prompt_key(trace),
            right=right,
            case=_case(trace, model) if keepable else "",
            methods=[method_row(method) for method in SIDE_BY_SIDE],
            follows_group=follows_group,
        ),
    )
    return str(render("playground/visit.html", grid=_grid(visit), trace=Markup(shown)))


def _case(trace: Trace, model: str) -> str:
    try:
        return as_json([case_of(trace, None, model)])
    except DecapError:  # A record from elsewhere may hold a question past the limits.
        return ""


def _grid(visit: Visit) -> str:
    if (hunt := visit.hunt) is None:
        return ""
    grid, profile = hunt.grid, worker.models(worker.picked()).profile
    failures = [line.case(profile) for line in grid.lines if any(map(line.fails, grid.methods))]
    return grid_panel(grid, failures, state=hunt.state, told=hunt.told, problem=hunt.problem, shown=visit.shown().line)
