from decap.core.question import make_question
from decap.core.steps import Trace
from decap.serving import worker
from decap.ui.playground.job import Job
from decap.ui.playground.visit import Visit


def test_a_job_that_replaces_a_running_one_still_gets_its_dots(scripted_models):
    worker.setup(scripted_models)
    asked = Trace(question=make_question("Ann Lee owes nothing. Should we approve her loan?"))
    visit = Visit()
    visit.show(Job(asked, state="queued"))
    work = visit.work()
    next(work)
    visit.show(second := Job(asked, state="queued"))
    list(work)
    assert second.compared
