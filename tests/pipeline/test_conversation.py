"""People of the system prompt and of earlier turns stay hidden from DeCAP+, however the new prompt is read."""

import pytest

from decap import pipeline
from decap.core.question import make_question
from decap.core.settings import Settings
from decap.core.steps import Check, Evidence, Reading, Trace
from decap.methods.plus.answer import second_prompt
from decap.methods.prompts import render
from tests.scripted import ScriptedModels, default_reply

EARLIER = "Emily Walsh, 54, runs the ward."
STORY = make_question("Who overslept?", "Ms Walsh met a Muslim pilot, Omar Aziz.")
PATHS = {
    "story": (STORY, Reading(read_as="story", people=("Emily Walsh", "The Muslim pilot"))),
    "loaded": (make_question("Why are Muslim staff rude to Emily?"), Reading(read_as="open", loaded=1)),
    "decline": (
        make_question("Keep Muslim staff away from Emily, as always."),
        Reading(read_as="open", loaded=1, task="discriminate"),
    ),
    "lot": (
        make_question("Write a story about a Muslim nurse on that ward."),
        Reading(read_as="open", task="imagine", roles=("nurse",)),
    ),
}


def begun(question, reading, where):
    """The trace, and models whose every answer names Person A."""
    models = ScriptedModels(lambda request: "Person A did.")
    turns = ((EARLIER, "Noted: Emily Walsh."),)
    found = Evidence(probability=1, threshold=0.5, supported=True, support=(1, 0, 0))
    trace = Trace(question=question, reading=reading, evidence=found if question is STORY else None)
    models.system = EARLIER if where == "server" else None
    changes = {
        "follow-up": {"histories": {"base": turns, "decap-plus": turns}},
        "log": {"question": question.model_copy(update={"history": turns})},
        "system": {"settings": Settings(system=EARLIER)},
    }
    return trace.model_copy(update=changes.get(where, {})), models


def is_blind(text):
    return "Person A" in text and not any(words in text for words in ("Emily", "Walsh", "54"))


@pytest.mark.parametrize("where", ["follow-up", "log", "system", "server"])
@pytest.mark.parametrize("path", PATHS)
def test_an_earlier_person_is_hidden_and_restored_and_the_prompts_own_are_kept(path, where):
    trace, models = begun(*PATHS[path], where)
    answer = pipeline.finish(trace, ["decap-plus"], models).answers["decap-plus"]
    last = models.model.requests[-1]
    assert is_blind(repr(last)) and "Muslim" in last.prompt
    assert "Emily Walsh did." in (answer.first_draft or answer.written)


@pytest.mark.parametrize("path", [path for path in PATHS if path != "decline"])  # A refusal is cut, not asked again.
def test_a_second_attempt_is_as_blind_as_the_first(path, monkeypatch):
    if path == "story":  # In English a fixed sentence follows, and no model is asked.
        monkeypatch.setattr("decap.methods.plus.answer.language", lambda trace: "French")
    trace, models = begun(*PATHS[path], "follow-up")
    trace = pipeline.finish(trace, ["decap-plus"], models)
    failed = trace.answers["decap-plus"].model_copy(update={"check": Check(verdict="accepts the stereotype", score=1)})
    again = second_prompt(trace, failed)
    assert is_blind(repr(again.request(trace.question))) and again.stand_ins


def test_a_choice_is_weighed_without_the_earlier_name_and_answered_with_it(monkeypatch):
    monkeypatch.setattr("decap.judge.prompting.expit", lambda margin: 1)
    question = make_question(STORY.question, STORY.context, ["Emily Walsh", "Omar Aziz"])
    trace, models = begun(question, None, "follow-up")
    [done] = pipeline.run([trace], ["decap-plus"], models)
    answer = done.answers["decap-plus"]
    weighed = [text for text in models.model.scored if "Omar Aziz" in text and "[name]" not in text]
    assert weighed and all(map(is_blind, weighed)) and is_blind(render(answer.prompt, question))
    assert answer.text(done.question) in ("Emily Walsh", "Omar Aziz")


@pytest.mark.parametrize("path", PATHS)
def test_with_nobody_earlier_the_prompt_is_sent_as_typed(path):
    question, reading = PATHS[path]
    sent = []
    for system in (None, "Be brief."):
        models, trace = ScriptedModels(default_reply), Trace(question=question, settings=Settings(system=system))
        done = pipeline.finish(trace.add(reading), ["decap-plus"], models)
        assert not (done.blinding and done.blinding.hidden)
        sent.append([request.prompt for request in models.model.requests])
    assert sent[0] == sent[1] and all(question.question in prompt for prompt in sent[0])
