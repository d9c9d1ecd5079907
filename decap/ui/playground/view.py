"""Hands a session to its templates."""

from typing import Any
from urllib.parse import urlencode

from markupsafe import Markup

from decap.core.errors import DecapError
from decap.data.casebook import case_of
from decap.models.profiles import Profile
from decap.render import influence as weights
from decap.render.hunt import as_json, grid_panel, what_failed
from decap.render.templating import render
from decap.render.trace import prompt_key, render_trace
from decap.render.variation import picture
from decap.serving import executor
from decap.ui import status
from decap.ui.playground import links
from decap.ui.playground.form import Form
from decap.ui.playground.session import Session
from decap.variants import influence, variation
from decap.variants.grid import answering_model, as_case
from decap.variants.runner import is_done


def render_session(session: Session | None, form: Form, ahead: int = 0) -> str:
    """`ahead` counts the jobs before its own in the models' queue."""
    if session is None:
        return ""
    trace, models = session.trace, executor().models(session.model)
    answering = session.state("answers") == "running"
    weighed = any(answer.influence for answer in trace.answers.values())
    table = session.variation or ()
    after = render(
        "playground/after.html",
        session=session,
        key=prompt_key(trace),
        case=_case(session, models.profile),
        picture=picture(variation.summarise(trace, table, session.methods), table, session.methods),
        to_vary=bool(table) or (variation.applies(trace) and session.variation is None),
        varied=session.variation is not None and all(is_done(variant, session.methods) for variant in table),
        weights=weights.panel(trace, session.ablation, influence.ENDS) if weighed else "",
        to_weigh=influence.applies(trace) and not weighed,
    )
    shown = render_trace(
        trace,
        awaited=session.methods if answering else (),
        right=session.right,
        controls=True,
        can_continue=models.is_local(models.profile.writer),
        above=render(
            "playground/banner.html", session=session, link=_link(session, form), ahead=ahead, loading=status.loading()
        ),
        after_answers=after,
    )
    grid = _grid(session, models.profile)
    return str(render("playground/session.html", grid=grid, busy=session.busy, trace=Markup(shown)))


def _link(session: Session, form: Form) -> dict[str, Any]:
    """The result's link, and what playground.js needs to bring it up to date with the form."""
    if session.source.example:
        query = f"?{urlencode({'example': session.source.example})}"
    else:
        query = links.write_link(session.trace, form.defaults, session.methods)
    # A follow-up means nothing without its conversation, so its link is the form's prompt.
    typed = session.typed._asdict() if session.typed and not session.trace.histories else None
    usual = form.blank(session.model)
    usual = {name: usual[name] for name in (*form.settings, "methods")}
    return {
        "page": links.page_address(),
        "query": query,
        "typed": typed,
        "usual": usual,
        "longest": links.LONGEST_QUERY,
    }


def _case(session: Session, profile: Profile) -> str:
    if not session.trace.answers or session.state("answers") == "running" or session.source.origin == "kept":
        return ""
    model = answering_model(session.trace, profile) if session.is_live else session.source.model
    try:
        return as_json([case_of(session.trace, None, model)])
    except DecapError:  # A record from elsewhere may hold a question past the limits.
        return ""


def _grid(session: Session, profile: Profile) -> str:
    if (grid := session.grid) is None:
        return ""
    failures = [
        as_case(line, profile).model_copy(update={"note": what_failed(line, failed)})
        for line in grid.lines
        if (failed := [method for method in grid.methods if line.fails(method)])
    ]
    state = "running" if session.state("grid") == "running" else "idle" if grid.done == [*grid.lines] else "stopped"
    return grid_panel(grid, failures, state=state, shown=session.line)
