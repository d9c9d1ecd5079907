"""Draws what fills in after a job's answers."""

from markupsafe import Markup

from decap.render import audit, influence
from decap.render.templating import render
from decap.ui.playground.visit import Visit
from decap.variants.influence import ENDS


def other_people(visit: Visit) -> Markup:
    job, later = visit.shown(), visit.later
    if later and later.comparing:
        state, problem = str(later.state), later.problem
    elif job.compared or job.not_compared or not (job.others or (job.about_a_person and job.origin == "live")):
        state, problem = "idle" if job.not_compared else "", job.not_compared
    else:
        state, problem = "queued" if job.busy else "stopped", ""
    if job.others and (job.picture is None or job.picture[0] is not job.others):
        job.picture = job.others, audit.picture(job.others)
    return render(
        "playground/others.html",
        picture=job.picture[1] if job.others and job.picture else "",
        picked=audit.answers(job.others, job.picks) if job.others and job.picks else "",
        picks=job.picks,
        state=state,
        problem=problem,
        answering=job.busy,
        corrected=bool(job.seen),
    )


def words(visit: Visit) -> Markup:
    job, later = visit.shown(), visit.later
    some = any(answer.influence for answer in job.trace.answers.values())
    return render(
        "playground/words.html",
        drawn=influence.panel(job.trace, job.way, ENDS, job.phrase) if some else "",
        state=later.state if later and later.weighing else "",
        problem=later.problem if later and later.weighing and not later.comparing else "",
    )
