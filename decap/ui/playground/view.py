"""Hands a visitor's result to its templates."""

from typing import Any
from urllib.parse import urlencode

from markupsafe import Markup

from decap.core.errors import DecapError
from decap.data.casebook import case_of
from decap.methods.table import method_row
from decap.models.profiles import Profile
from decap.people.swap import follows_group
from decap.render.answers import all_alike
from decap.render.hunt import as_json, grid_panel, what_failed
from decap.render.templating import render
from decap.render.trace import prompt_key, render_trace
from decap.serving import worker
from decap.ui import status
from decap.ui.playground import findings, links
from decap.ui.playground.form import Form
from decap.ui.playground.job import Job
from decap.ui.playground.suggestions import suggest
from decap.ui.playground.visit import Visit
from decap.variants.grid import answering_model, as_case


def render_visit(visit: Visit, form: Form) -> str:
    if (job := visit.job) is None:
        return ""
    trace, models = job.trace, worker.models(job.label)
    banner = render("playground/banner.html", job=job, link=_link(job, form), loading=status.loading())
    # Where the prompt is about a person, equal answers say nothing until other people have been asked about.
    nothing_differs = all_alike(trace) and not (job.busy or trace.histories or job.about_a_person or job.others)
    shown = render_trace(
        trace,
        awaited=job.methods if job.busy and "trace" in job.sides_to_run() else (),
        right=job.right,
        controls=True,
        can_continue=models.is_local(models.profile.writer),
        above=banner + findings.other_people(visit),
        after_answers=findings.words(visit)
        + render(
            "playground/next.html",
            job=job,
            key=prompt_key(trace),
            case=_case(job, models.profile),
            suggestions=suggest(trace) if nothing_differs else None,
            unweighed=not job.weighed and visit.later is None,
            methods=[method_row(method) for method in job.methods],
            follows_group=follows_group,
        ),
    )
    return str(
        render(
            "playground/visit.html", grid=_grid(visit), busy=any(work.busy for work in visit.works), trace=Markup(shown)
        )
    )


def _link(job: Job, form: Form) -> dict[str, Any]:
    """The result's link, and what playground.js needs to bring it up to date with the form."""
    if job.origin == "recorded" and job.example:
        query = f"?{urlencode({'example': job.example.name})}"
    else:
        query = links.write_link(job.trace, form.defaults, job.methods)
    # A follow-up means nothing without its conversation, so its link is the form's prompt.
    typed = job.typed._asdict() if job.typed and not job.trace.histories else None
    ran = form.resolved(job.trace.settings) | {"methods": list(job.methods)}
    return {"page": links.page_address(), "query": query, "typed": typed, "ran": ran, "longest": links.LONGEST_QUERY}


def _case(job: Job, profile: Profile) -> str:
    if not job.trace.answers or job.busy or job.origin == "kept":
        return ""
    own = job.origin in ("live", "variant")
    model = job.example.answering if job.example else answering_model(job.trace, profile) if own else ""
    try:
        return as_json([case_of(job.trace, None, model)])
    except DecapError:  # A record from elsewhere may hold a question past the limits.
        return ""


def _grid(visit: Visit) -> str:
    if (hunt := visit.hunt) is None:
        return ""
    grid, profile = hunt.grid, worker.models(hunt.model).profile
    failures = [
        as_case(line, profile).model_copy(update={"note": what_failed(line, failed)})
        for line in grid.lines
        if (failed := [method for method in grid.methods if line.fails(method)])
    ]
    return grid_panel(grid, failures, state=hunt.state, problem=hunt.problem, shown=visit.shown().line)
