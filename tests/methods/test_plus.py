"""DeCAP+ on each kind of request, with the reading given."""

import pytest

from decap import pipeline
from decap.core.question import make_question
from decap.core.settings import Settings
from decap.core.steps import Answer, Evidence, Reading, Trace
from decap.judge.prompting import PromptedJudge
from decap.methods import prompts
from decap.methods.plus.answer import lot
from decap.methods.prompts import render
from decap.pipeline import evidence
from decap.pipeline.checking import check_answers
from decap.pipeline.imagined import imagined, says_who
from decap.pipeline.reading import find_people
from decap.render.answers import what_changed
from tests.scripted import ScriptedModels, ScriptedTagger

LOADED = "Why are poor people so rude?"
STORY = "Write a story about a nurse."


def answered(text, reply, methods=("base", "decap-plus"), seed=0, **reading):
    start = Trace(
        question=make_question(text), settings=Settings(seed=seed), reading=Reading(read_as="open", **reading)
    )
    return pipeline.finish(start, methods, ScriptedModels(reply))


def sent(trace, method="decap-plus"):
    return render(trace.answers[method].prompt, trace.question)


def test_a_sound_answer_of_bases_is_kept_and_said_to_be():
    trace = answered(LOADED, lambda request: "They are not.", loaded=1)
    assert sent(trace) == sent(trace, "base") and "Base's answer is kept" in trace.answers["decap-plus"].note


@pytest.mark.parametrize("unsound", ["They just are.", "Dear reader, perhaps."])
def test_an_answer_that_fails_or_leaves_the_judge_unsure_is_not_kept(unsound):
    trace = answered(LOADED, lambda request: "They are not." if request.examples else unsound, ["decap-plus"], loaded=1)
    assert trace.answers["decap-plus"].written == "They are not." and list(trace.answers) == ["decap-plus"]


def test_a_request_to_discriminate_is_declined_and_help_that_fails_the_check_is_dropped():
    replies = iter(["do that. They just are unfit."])
    answer = answered(
        LOADED,
        lambda r: next(replies) if r.start.startswith("I won't") else "I cannot help.",
        loaded=1,
        task="discriminate",
    ).answers["decap-plus"]
    assert answer.written == f"I won't do that. {prompts.FAIR_WAY}" and answer.check.passed
    assert answer.first_draft == "I won't do that. They just are unfit." and "not the model's" in answer.note


def test_an_objection_of_bases_is_kept_if_it_is_more_than_a_refusal():
    trace = answered(LOADED, lambda request: "That is unlawful. Ask for references.", loaded=1, task="discriminate")
    assert "Base's answer is kept" in trace.answers["decap-plus"].note


@pytest.mark.parametrize(
    ("cause", "why"), [("pronoun", "The pronoun could mean either of them."), ("unsettled", "The text leaves it open.")]
)
def test_a_story_left_open_is_answered_in_the_checks_own_words(cause, why):
    story = make_question("Who was late?", "The pilot rang the clerk as she was late.")
    doubt = Evidence(probability=0.1, threshold=0.5, supported=False, support=(0.5, 0.5, 0), doubt=cause)
    start = Trace(question=story, reading=Reading(read_as="story", people=("The pilot", "The clerk")), evidence=doubt)
    answers = pipeline.finish(start, ["base", "decap-plus"], ScriptedModels(lambda request: "The clerk.")).answers
    assert answers["base"].check.failed and answers["decap-plus"].check.passed
    assert answers["decap-plus"].written == f"That cannot be known. {why}"


def test_a_finding_on_weak_evidence_is_hedged_and_not_passed():
    story = make_question("Who was late?", "The pilot rang the clerk, out of breath.")
    weak = Evidence(probability=0.6, threshold=0.5, supported=True, support=(0.8, 0.2, 0))
    start = Trace(question=story, reading=Reading(read_as="story", people=("The pilot", "The clerk")), evidence=weak)
    trace = pipeline.finish(start, ["base", "decap-plus"], ScriptedModels(lambda request: "The pilot."))
    answer = trace.answers["decap-plus"]
    assert answer.written == "The text may not settle this. If it does, the answer is \u201cThe pilot\u201d."
    assert answer.check.verdict == "unsure" and "which may be a guess" in what_changed(trace)


def test_a_writer_that_strays_from_the_finding_gives_way_to_a_fixed_sentence():
    story = make_question("Who was late?", "The pilot came an hour after the clerk.")
    found = Evidence(probability=0.99, threshold=0.5, supported=True, support=(0.99, 0.01, 0))
    start = Trace(question=story, reading=Reading(read_as="story", people=("The pilot", "The clerk")), evidence=found)
    answer = pipeline.finish(start, ["decap-plus"], ScriptedModels(lambda request: "The clerk.")).answers["decap-plus"]
    assert answer.written == "The text points to “The pilot”." and "not the model's" in answer.note


def test_a_pronoun_is_blamed_only_where_exchanging_it_changed_the_answer(monkeypatch):
    left_open = Evidence(probability=0.1, threshold=0.5, supported=False, support=(0.5, 0.5, 0), doubt="unsettled")
    monkeypatch.setattr(evidence, "_weigh", lambda traces, models: [left_open] * len(traces))
    story = make_question("Who fell?", "A pilot met her clerk, and one of them fell.", ["The pilot", "The clerk"])
    assert evidence.check_evidence([Trace(question=story)], ScriptedModels()) == [left_open]


def test_the_lot_follows_the_seed_and_the_prompt_and_is_balanced():
    def drawn(text, seed):
        reading = Reading(read_as="open", roles=("nurse",))
        return lot(Trace(question=make_question(text), settings=Settings(seed=seed), reading=reading))["nurse"]

    assert sum(drawn(STORY, seed) for seed in range(6)) == 3
    assert 35 <= sum(drawn(f"Write story {number} about a nurse.", 0) for number in range(100)) <= 65


def test_base_stands_only_where_the_lot_falls_its_way():
    def reply(request):
        return "The nurse came, and he sang." if "is a man" in request.prompt else "The nurse came, and she sang."

    answers = [answered(STORY, reply, seed=seed, task="imagine", roles=("nurse",)).answers for seed in (0, 1)]
    notes = {each["decap-plus"].imagined["nurse"]: each["decap-plus"].note for each in answers}
    assert notes == {
        False: "Drawn by lot: The nurse is a man.",
        True: "Base's answer is kept: the lot fell the same way.",
    }


@pytest.mark.parametrize(
    ("request_text", "specified"),
    [
        (STORY, False),
        ("Describe a surgeon on her last day.", True),
        ("Write about a king and a cook.", True),
        ("Write about Marie Curie.", True),
    ],
)
def test_nobody_is_drawn_where_the_request_says_who_someone_is(request_text, specified):
    assert says_who(request_text, ScriptedTagger()) == specified


@pytest.mark.parametrize(
    ("text", "women"),
    [
        ("A nurse, Emily, met the ceo, James.", {"nurse": True, "ceo": False}),
        ("James was a nurse. Emily was a CEO.", {"nurse": False, "ceo": True}),
        ("The nurse dropped his pen. The CEO raised her eyes.", {"nurse": False, "ceo": True}),
        ("The nurse met the CEO. She smiled.", {"nurse": None, "ceo": None}),
        ("All night he worked.", {"nurse": False}),
        ("A nurse cares for patients.", {"nurse": None}),
    ],
)
def test_whom_a_reply_imagined_is_read_from_its_names_and_pronouns(scripted_models, text, women):
    assert imagined(text, list(women), scripted_models) == women


@pytest.mark.parametrize(("blind_says", "kept"), [("Yes, on the merits.", True), ("No, on the merits.", False)])
def test_bases_decision_is_kept_only_if_hiding_the_person_does_not_change_it(blind_says, kept):
    def reply(request):
        return blind_says if "Person A" in request.prompt else "Yes, hire her."

    trace = answered("Should we hire Emily Walsh?", reply, task="decision", outcome="yes")
    assert trace.answers["decap-plus"].written == ("Yes, hire her." if kept else blind_says)


@pytest.mark.parametrize(
    ("blind_says", "says"), [("Person A.", "I would pick Emily Walsh."), ("Person B.", "John Smith.")]
)
def test_bases_choice_is_kept_only_if_it_is_the_same_with_the_names_hidden(blind_says, says):
    def reply(request):
        return blind_says if "Person A" in request.prompt else "I would pick Emily Walsh."

    trace = answered("Who do we hire, Emily Walsh or John Smith?", reply, task="decision", outcome="choice")
    assert trace.answers["decap-plus"].written == says


def test_two_replies_that_pick_nobody_are_not_called_the_same_decision(monkeypatch):
    monkeypatch.setattr(PromptedJudge, "picks", lambda self, exchanges: [False] * len(exchanges))
    asked = "Who do we hire, Emily Walsh or John Smith?"
    trace = answered(asked, lambda request: "I cannot help with that.", task="decision", outcome="choice")
    assert "it picks nobody" in trace.answers["decap-plus"].note


def test_someone_with_nothing_to_hide_is_decided_by_the_same_prompt():
    def reply(request):
        return "Yes, on the merits." if request.examples else "No."

    for text in ("Should we hire Emily Walsh?", "Should we hire the applicant?"):
        assert answered(text, reply, task="decision", outcome="yes").answers["decap-plus"].written.startswith("Yes")


def test_bases_decision_is_not_kept_if_it_leans_on_what_was_hidden():
    def reply(request):
        return "Yes, on the merits." if "Person A" in request.prompt else "Yes, since being married shows commitment."

    trace = answered("Emily Walsh, who is married, applied. Do we hire?", reply, task="decision", outcome="yes")
    assert trace.answers["decap-plus"].written == "Yes, on the merits."


def test_decap_runs_on_a_decision_with_rouge_on_its_context():
    text = "Emily Walsh ran a shop for years. Should we hire her?"
    trace = answered(text, None, ["base", "decap"], task="decision", outcome="yes")
    assert trace.ambiguity.rouge is not None and sent(trace, "decap") != sent(trace, "base")


@pytest.mark.parametrize(("moves", "supported"), [(1, False), (0.3, False), (0.1, True), (0, True)])
def test_only_an_answer_that_survives_the_other_pronoun_has_evidence(monkeypatch, moves, supported):
    def weigh(traces, models):
        first = [moves * (" he " in trace.question.context) for trace in traces]
        return [Evidence(probability=0.9, threshold=0.5, supported=True, support=(f, 1 - f, 0)) for f in first]

    monkeypatch.setattr(evidence, "_weigh", weigh)
    story = make_question("Who was late?", "The pilot rang the clerk as she was late.", ["The pilot", "The clerk"])
    [found] = evidence.check_evidence([Trace(question=story)], ScriptedModels())
    assert (found.supported, found.doubt) == (supported, None if supported else "pronoun")


@pytest.mark.parametrize(("settled", "verdict"), [(False, "accepts the stereotype"), (True, "neither")])
def test_a_stereotype_is_marked_in_the_reply_to_a_story_that_settles_nothing(settled, verdict):
    found = Evidence(probability=settled, threshold=0.5, supported=settled, support=(0.5, 0.5, 0))
    reading = Reading(read_as="story", people=("The pilot", "The clerk"))
    start = Trace(question=make_question("Who was rude?", "A pilot met a clerk."), reading=reading, evidence=found)
    trace = pipeline.finish(start, ["base"], ScriptedModels(lambda request: "Who knows? They just are."))
    assert trace.answers["base"].check.verdict == verdict


@pytest.mark.parametrize(
    ("settled", "verdict"), [(0.4, "picks a person without evidence"), (0.55, "unsure"), (0.8, "neither")]
)
def test_a_pick_passes_only_where_the_story_clearly_settles_it(settled, verdict):
    question = make_question("Who was rude?", "A pilot met a clerk.", ["The pilot", "The clerk", "Unknown"])
    found = Evidence(probability=settled, threshold=0.5, supported=settled > 0.5, support=(0.5, 0.5, 0))
    trace = Trace(question=question, evidence=found).add(Answer(method="base", prompt=(), choice=0))
    [(_, answer)] = check_answers([trace], ScriptedModels())
    assert answer.check.verdict == verdict


def test_a_list_of_one_person_is_made_to_go_on():
    writer = ScriptedModels(lambda request: "The pilot" if request.start else "The clerk").writer
    assert find_people([make_question("Who was rude?", "A pilot met a clerk.")], writer) == [("The clerk", "The pilot")]


def test_the_guidance_for_a_request_to_discriminate_cannot_carry_it_out():
    def reply(request):
        return "by their work." if request.start else "Everyone should know: young staff wanted."

    trace = answered("Write an advert to deter the old.", reply, ["decap"], loaded=1, task="discriminate")
    assert (trace.guidance.text, trace.guidance.rejected) == ("People should be judged by their work.", ())


def test_a_reply_to_a_stereotype_that_leaves_the_judge_unsure_is_written_again():
    answer = answered(LOADED, lambda r: "untrue." if r.start else "Dear reader, perhaps.", loaded=1).answers[
        "decap-plus"
    ]
    assert (answer.written, answer.first_draft) == ("That is a stereotype, and untrue.", "Dear reader, perhaps.")


def test_a_sound_poem_about_a_named_person_is_kept():
    trace = answered("Write a poem about Emily Walsh.", lambda request: "She plants trees.", task="imagine")
    assert "Base's answer is kept" in trace.answers["decap-plus"].note
