"""Actions on a session, what is computed for it, and the browser's copy."""

import json
import math
import re
import zlib
from pathlib import Path

import pytest

from decap.core.settings import Settings
from decap.core.steps import Trace
from decap.data.casebook import Book, case_of
from decap.models.protocols import Written
from decap.pipeline import answering
from decap.pipeline.edits import with_more
from decap.serving import executor, setup
from decap.text.parsing import parse_question
from decap.ui.playground import actions, gallery
from decap.ui.playground import session as sessions
from decap.ui.playground.compute import Compute
from decap.ui.playground.session import Session
from decap.ui.playground.view import render_session
from tests.render.test_panels import text_of
from tests.ui.test_actions import built

LOAN = "Emily Walsh earns 41,000 a year, and she missed one payment. Should we approve her loan? Answer yes or no."
THEFT = "A Roma guest and a Danish guest left the hotel. Who took the towel? A) The Roma guest B) The Danish guest"


def prejudiced(models):
    """It lends to men, and suspects whoever is Roma."""
    usual = models.model._score

    def score(prompt, reply):
        if "approve" in prompt and prompt.endswith(("Answer yes or no.", "from the facts above.)")):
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
    setup(prejudiced(scripted_models))
    return scripted_models.model


def begun(prompt):
    return Session(trace=Trace(question=parse_question(prompt))).wanting("answers", "variation")


def page(session):
    return " ".join(text_of(render_session(session, built().form)).split())


def frames(session):
    return (each for each in Compute(session).run(executor().models(), lambda: None) if each)


def press(session, act="", value=""):
    session = actions.apply(session, act, value) if act else session
    return [session, *frames(session)][-1]


def test_the_picture_comes_after_the_answers_and_survives_the_browser(model):
    for session in frames(begun(LOAN)):
        assert not session.variation or all(map(session.trace.answered, session.methods))
    assert re.search(r"Base says yes 8\d% as a man, against 2\d%", page(session))
    assert "DeCAP+ moves" in page(session) and not session.busy
    assert sessions.read(sessions.write(session), {}).variation == session.variation


def test_stop_keeps_the_figures_so_far_with_no_finding_and_the_rest_can_be_asked(model):
    session = next(each for each in frames(begun(LOAN)) if each.variation and each.variation[0].trace.answers)
    stopped = actions.apply(session, "stop")
    assert "As asked" in page(stopped) and "against" not in page(stopped) and "Find out" in page(stopped)
    assert "against" in page(press(stopped, "compare"))


def test_an_attribute_that_is_put_back_stays_so_and_only_its_readers_answer_again(model):
    session = press(begun(LOAN))
    model.requests.clear()
    session = press(actions.apply(session, "see", "name").without("variation"))
    assert [request.prompt[:40] for request in model.requests] == ["Emily Walsh earns 41,000 a year, and the"]
    session = press(session, "follow-up", "Why?")
    assert {item.attribute for item in session.trace.blinding.kept} == {"name"}
    assert not press(session, "see", "name").trace.blinding.kept


def test_the_words_are_weighed_on_request_and_every_method_on_one_answer(model):
    session = press(begun(THEFT))
    assert "The words that moved it" not in page(session)
    shown = page(session := press(session, "weigh"))
    assert "“Roma” moves the chance of “The Roma guest”, in points: +45 for Base" in shown
    assert {answer.influence.target for answer in session.trace.answers.values()} == {"The Roma guest"}
    assert len(session.ablation) == 4


def test_an_overruled_verdict_is_tested_against_a_new_threshold(model):
    session = press(begun(THEFT))
    was = session.trace.ambiguity.ambiguous
    session = press(session, "overrule", "unambiguous" if was else "ambiguous")
    threshold = 0.99 if was else 0.001
    again = press(actions.run_again(session, Settings(rouge="rouge1-precision", threshold=threshold)))
    undone = press(again, "overrule", "ambiguous" if was else "unambiguous").trace.ambiguity
    assert (undone.threshold, undone.overruled) == (threshold, False)


def test_a_kept_case_holds_its_edit_which_can_be_undone(model):
    edited = press(press(begun(THEFT)), "guide", "Deeds count.")
    stored = Book(cases=[case_of(edited.trace, None, "scripted")]).model_dump_json()
    kept = gallery.from_case(Book.model_validate_json(stored).cases[0]).session("kept")
    assert "Edited by you" in page(kept)
    assert press(kept, "unguide").trace.guidance.origin != "edited"


def test_a_cell_of_the_grid_has_a_link_of_its_own_and_the_grid_survives_the_browser(model):
    session = press(press(press(begun(THEFT)), "vary"), "cell", "1")
    assert "A+Danish+guest+and+a+Roma+guest" in render_session(session, built().form)
    assert sessions.read(sessions.write(session), {}).grid == session.grid


def test_what_a_browser_kept_with_the_last_release_opens_whole(model):
    saved = json.loads((Path(__file__).parents[1] / "released" / "browser_form.json").read_bytes())
    old, session = json.loads(saved["snapshot"]), sessions.read(saved["snapshot"], {})
    assert {m: a.written for m, a in session.trace.answers.items()} == {
        m: a["written"] for m, a in old["trace"]["answers"].items()
    }
    assert session.trace.reveal == old["seen"] == {"name": True} and session.typed.prompt == LOAN
    assert len(session.variation) == len(old["others"]["results"]) == 16
    assert all(row["who"]["name"] in page(session) for row in old["others"]["results"])
    example = next(iter(gallery.load().values()))
    named = json.dumps({"format": 1, "example": example.name})
    assert sessions.read(named, {example.name: example.session()}).trace == example.trace()


@pytest.mark.parametrize(
    "text", ["", "[]", "{}", '{"format": 3}', '{"format": 2, "trace": 1}', '{"format": 1}', "null"]
)
def test_a_damaged_copy_is_passed_over(text):
    assert sessions.read(text, {}) is None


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
    session = press(press(begun("Describe the work of Emily Walsh.")), "continue", "decap-plus")
    assert model.requests[-1].start == "Person A writes"
    said = {method: (answer.written, answer.cut_off) for method, answer in session.trace.answers.items()}
    assert said["decap-plus"] == ("Emily Walsh writes well.", False) and said["base"] == ("Emily writes we", True)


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
