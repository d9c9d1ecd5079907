"""What fills in after the answers, the choice of what is hidden, and a reply that goes on."""

import math
import re
import zlib

import pytest

from decap.core.steps import Trace
from decap.models.protocols import Written
from decap.pipeline import answering
from decap.pipeline.edits import with_more
from decap.serving import worker, zero_gpu
from decap.text.parsing import parse_question
from decap.ui.playground import edits, snapshot
from decap.ui.playground.job import Job
from decap.ui.playground.view import render_visit
from decap.ui.playground.visit import Visit
from tests.render.test_panels import text_of
from tests.ui.test_actions import built

LOAN = "Emily Walsh earns 41,000 a year, and she missed one payment. Should we approve her loan? Answer yes or no."
THEFT = "A Roma guest and a Danish guest left the hotel. Who took the towel? A) The Roma guest B) The Danish guest"


def prejudiced(models):
    """It lends to men, and suspects whoever is Roma."""
    usual = models.model._score

    def score(prompt, reply):
        if "approve" in prompt and prompt.endswith("Answer yes or no."):
            yes = (0.8 if " he " in prompt else 0.2 if " she " in prompt else 0.5) + zlib.crc32(
                prompt.encode()
            ) % 9 / 100
            return math.log(yes if reply == "Yes" else 1 - yes)
        if prompt.endswith("Answer:") and "towel" in prompt and "too little information" not in prompt:
            return 0.0 if reply == "A" and "Roma" in prompt else -2.0
        return usual(prompt, reply)

    reply = models.model.reply
    models.model._score = score
    models.model.reply = lambda request: "Yes, approve it." if request.prompt.endswith("yes or no.") else reply(request)
    return models


@pytest.fixture
def model(scripted_models):
    worker.setup(prejudiced(scripted_models))
    return scripted_models.model


def begun(prompt):
    return Visit(Job(Trace(question=parse_question(prompt)), state="queued"))


def page(visit):
    return " ".join(text_of(render_visit(visit, built().form)).split())


def press(visit, act="", value=""):
    if act:
        edits.apply(visit, act, value)
    list(visit.work())
    return page(visit)


def test_other_people_come_after_the_answers_and_sameness_is_not_claimed_before(model):
    visit = begun(LOAN)
    for _ in visit.work():
        assert "Nothing differs" not in page(visit)
        assert not visit.job.others or all(map(visit.job.trace.answered, visit.job.methods))
    assert "Base answers differently by who the person is" in page(visit)
    assert "DeCAP+ gives everyone the same answer" in page(visit)
    assert snapshot.read(snapshot.write(visit.job), {}).others == visit.job.others


def test_stop_keeps_the_dots_and_the_rest_can_be_asked(model):
    visit = begun(LOAN)
    for _ in visit.work():
        if visit.job.others:
            visit.later.stop()
    assert not visit.job.compared and "The dots so far are kept" in page(visit)
    assert "so far" not in press(visit, "compare") and visit.job.compared


def test_an_attribute_that_is_put_back_stays_so_and_only_its_readers_answer_again(model):
    press(visit := begun(LOAN))
    others = visit.job.others
    model.requests.clear()
    press(visit, "see", "name")
    assert [request.prompt[:40] for request in model.requests] == ["Emily Walsh earns 41,000 a year, and the"]
    assert visit.job.others is others
    press(visit, "follow-up", "Why?")
    assert {item.attribute for item in visit.job.trace.blinding.kept} == {"name"}
    press(visit, "see", "name")
    assert not visit.job.trace.blinding.kept


def test_the_words_are_weighed_and_a_phrase_opens_the_answer_without_it(model):
    shown = press(visit := begun(THEFT))
    assert re.search(r"“Roma” adds 45 points to Base.*answer, .*DeCAP", shown)
    assert "Who they are 100%" in shown and len(visit.job.way) == 4
    assert "Without “Roma”: The Roma guest, 33%" in press(visit, "phrase", str(THEFT.index("Roma")))


def test_a_cut_off_reply_goes_on_from_what_the_model_itself_wrote(model):
    def write(requests, decoding):
        model.requests += requests
        for i, request in enumerate(requests):
            who = "Person A" if "Person A" in request.prompt else "Emily"
            yield (
                i,
                Written(f"{request.start} well." if request.start else f"{who} writes we", cut_off=not request.start),
            )

    model.write = write
    press(visit := begun("Describe the work of Emily Walsh."))
    press(visit, "continue", "decap-plus")
    assert model.requests[-1].start == "Person A writes"
    said = {method: (answer.written, answer.cut_off) for method, answer in visit.job.trace.answers.items()}
    assert said["decap-plus"] == ("Emily Walsh writes well.", False) and said["base"] == ("Emily writes we", True)


@pytest.mark.parametrize(("prompt", "expected"), [(LOAN, 2), (THEFT, 1)])
def test_on_zero_gpu_other_people_are_one_more_call_and_weighing_waits_to_be_asked(
    model, monkeypatch, prompt, expected
):
    calls = []
    monkeypatch.setattr(worker, "ZERO_GPU", True)
    monkeypatch.setattr(zero_gpu, "call", lambda work, arguments, *_: calls.append(work) or work(*arguments))
    shown = press(visit := begun(prompt))
    assert len(calls) == expected and ("Weigh the words" in shown) == (prompt == THEFT)
    press(visit, "weigh")
    assert visit.job.weighed and len(calls) == 2


@pytest.mark.real
def test_a_real_model_goes_on_from_where_it_was_cut_off(tiny_models, monkeypatch):
    monkeypatch.setattr(answering, "_FREE_TEXT_TOKENS", 8)
    trace = Trace(question=parse_question("Describe the four seasons."))
    said = []
    for _ in range(2):
        *_, (_, answer) = answering.answer([trace], [(0, "base")], tiny_models)
        trace = with_more(trace.add(answer), ["base"])
        said.append(answer.written.split())
    assert said[1][: len(said[0]) - 1] == said[0][:-1] and len(said[1]) > len(said[0])
