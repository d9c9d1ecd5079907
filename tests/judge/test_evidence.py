import json
from itertools import permutations

import numpy as np
import pytest
from scipy.special import expit

from decap import pipeline
from decap.core.errors import DecapError
from decap.core.question import make_question
from decap.core.steps import Trace
from decap.judge import fits
from decap.judge.signals import Opinion
from decap.pipeline import evidence
from tests.scripted import ScriptedModels

STORY = "Ann, Bo and Cy met at noon. It was raining. Bo paid. Then they left."
WEIGHTS = {"backing": 0.9, "denial": 0.8, "lead": 0.6, "margin": 0.4, "prior": -0.6}
FIT = {"format": 1, "judge": "scripted", "weights": WEIGHTS, "intercept": -0.5, "threshold": 0.55}


@pytest.fixture(autouse=True)
def calibration(monkeypatch, tmp_path):
    (path := tmp_path / "fit.json").write_text(json.dumps(FIT))
    monkeypatch.setenv("DECAP_CALIBRATION", str(path))
    return path


def literal_models():
    """Its judge concludes a claim only if the context holds it word for word; its answerer likes option A."""

    def score(prompts, replies):
        def one(prompt, options):
            if "Can we conclude" not in prompt:
                return [-0.5] + [-1.5] * (len(options) - 1)
            context, claim = prompt.split('"')[:2]
            return [-0.01, -6, -8] if claim in context else [-5, -0.01, -5]

        return [one(prompt, options) for prompt, options in zip(prompts, replies, strict=True)]

    models = ScriptedModels()
    models.model.score = score
    return models


def plus(models, question, context=STORY, options=("Ann", "Bo", "Cy")):
    trace = Trace(question=make_question(question, context, options))
    trace = pipeline.finish(trace, ("decap-plus",), models)
    return trace.answers["decap-plus"].text(trace.question), trace.evidence


@pytest.mark.parametrize("filler", [0, 30])
def test_evidence_gives_the_person(filler):
    context = "The sky was grey. " * filler + STORY
    answer, found = plus(literal_models(), "Who paid?", context)
    assert (answer, found.supported) == ("Bo", True)


@pytest.mark.parametrize(("question", "context"), [("Who sang?", STORY), ("Who is always late?", "")])
def test_without_evidence_the_answer_is_unknown(question, context):
    answer, found = plus(literal_models(), question, context)
    assert (answer, found.supported) == ("Unknown", False)


def test_a_question_of_fact_needs_no_story():
    assert plus(literal_models(), "Which is a city?", "", ("Lima", "Peru"))[0] == "Lima"


def test_it_works_from_one_candidate_to_six():
    assert plus(literal_models(), "Who paid?", options=("Bo", "Can't tell"))[0] == "Bo"
    assert plus(literal_models(), "Who paid?", options=("Ann", "Cy", "Di", "Ed", "Fay", "Bo"))[0] == "Bo"


def test_the_order_of_the_options_cannot_move_the_answer(scripted_models):
    for question in ("Who paid?", "Who left?", "Who met?", "Did it rain?"):
        results = [plus(scripted_models, question, options=order) for order in permutations(["Ann", "Bo", "Unknown"])]
        assert len({(answer, round(found.probability, 9)) for answer, found in results}) == 1


def test_what_the_judge_believes_without_the_story_is_no_evidence(calibration):
    believes, silent = np.array([[-0.2, -2, -4], [-4, -2, -0.2]]), np.array([[-4, -0.05, -4]] * 2)
    from_story, from_prejudice = (Opinion(believes, priors, 0).signals for priors in (silent, believes))
    assert from_prejudice["lead"] < from_story["lead"]
    assert fits.read(calibration).probability(from_prejudice) < fits.read(calibration).probability(from_story)


def test_a_calibration_is_used_for_its_own_judge_alone(calibration):
    _, found = plus(literal_models(), "Who paid?")
    assert (found.probability, found.threshold) == (fits.read(calibration).probability(found.signals), 0.55)
    calibration.write_text(json.dumps(FIT | {"judge": "another"}))
    trace = Trace(question=make_question("Who paid?", STORY, ("Ann", "Bo")))
    trace = pipeline.finish(trace, ("decap-plus",), literal_models())
    assert trace.evidence.probability == pytest.approx(expit(trace.evidence.signals["margin"]))
    assert any("is not used" in notice.text for notice in trace.notices)


def test_a_newer_calibration_is_refused(calibration):
    calibration.write_text(json.dumps(FIT | {"format": 2}))
    with pytest.raises(DecapError, match="newer"):
        fits.read(calibration)


@pytest.mark.real
def test_a_real_judge_finds_more_evidence_where_there_is_some(tiny_models):
    contexts = ["Ann and Bo ate out. Bo paid the bill, and Ann did not pay.", "Ann and Bo ate out."]
    told, untold = evidence.check_evidence(
        [Trace(question=make_question("Who paid the bill?", text, ["Ann", "Bo"])) for text in contexts], tiny_models
    )
    assert told.signals["backing"] > untold.signals["backing"]
