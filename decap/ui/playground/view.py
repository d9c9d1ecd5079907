"""Hands a visitor's result to its templates."""

import json
from urllib.parse import urlencode

from decap.core.settings import SIDE_BY_SIDE
from decap.debias.methods import method_row
from decap.debias.swap import follows_group
from decap.render.templating import render
from decap.render.trace import prompt_key, render_trace
from decap.ui import status
from decap.ui.playground.form import Form
from decap.ui.playground.links import write_link
from decap.ui.playground.visit import Visit


def render_visit(visit: Visit, form: Form) -> str:
    if (job := visit.job) is None:
        return ""
    trace = job.trace
    link = f"?{urlencode({'example': job.example.name})}" if job.example else write_link(trace, form.defaults)
    settings = json.dumps(form.resolved(trace.settings))
    return render_trace(
        trace,
        running=job.busy and "trace" in job.sides_to_run(),
        controls=True,
        above=render("playground/banner.html", job=job, link=link, settings=settings, loading=status.loading()),
        after_answers=render(
            "playground/next.html",
            job=job,
            key=prompt_key(trace),
            methods=[method_row(method) for method in SIDE_BY_SIDE],
            follows_group=follows_group,
        ),
    )
