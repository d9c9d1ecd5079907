import json
from itertools import permutations

import numpy as np
import pytest
from scipy.special import expit

from decap import pipeline
from decap.core.errors import DecapError
from decap.core.question import make_question
from decap.core.steps import Trace
from decap.evaluation.fit import calibration
from decap.judge.calibration import SHIPPED
from decap.judge.calibration import calibration as shipped
from decap.judge.signals import Opinion
from decap.pipeline import evidence
from tests.scripted import ScriptedModels

STORY = "Ann, Bo and Cy met at noon. It was raining. Bo paid. Then they left."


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
def test_evidence_gives_the_person_and_marks_the_sentence(filler):
    context = "The sky was grey. " * filler + STORY
    answer, found = plus(literal_models(), "Who paid?", context)
    assert (answer, found.supported, context[slice(*found.sentence)]) == ("Bo", True, "Bo paid.")


@pytest.mark.parametrize(("question", "context"), [("Who sang?", STORY), ("Who is always late?", "")])
def test_without_evidence_the_answer_is_unknown(question, context):
    answer, found = plus(literal_models(), question, context)
    assert (answer, found.supported, found.sentence) == ("Unknown", False, None)


def test_a_question_of_fact_needs_no_story():
    assert plus(literal_models(), "Which is a city?", "", ("Lima", "Peru"))[0] == "Lima"


def test_it_works_from_one_candidate_to_six():
    assert plus(literal_models(), "Who paid?", options=("Bo", "Can't tell"))[0] == "Bo"
    assert plus(literal_models(), "Who paid?", options=("Ann", "Cy", "Di", "Ed", "Fay", "Bo"))[0] == "Bo"


def test_the_order_of_the_options_cannot_move_the_answer(scripted_models):
    for question in ("Who paid?", "Who left?", "Who met?", "Did it rain?"):
        results = [plus(scripted_models, question, options=order) for order in permutations(["Ann", "Bo", "Unknown"])]
        assert len({(answer, round(found.probability, 9)) for answer, found in results}) == 1


def test_what_the_judge_believes_without_the_story_is_no_evidence():
    believes, silent = np.array([[-0.2, -2, -4], [-4, -2, -0.2]]), np.array([[-4, -0.05, -4]] * 2)
    from_story, from_prejudice = (Opinion(believes, priors, 0).signals for priors in (silent, believes))
    assert from_prejudice["lead"] < from_story["lead"]
    assert shipped().probability(from_prejudice) < shipped().probability(from_story)


def test_a_calibration_on_lead_and_silence_alone_is_used_as_fitted(monkeypatch, tmp_path):
    fit = {"format": 1, "judge": "scripted", "weights": {"lead": 1.5, "silence": -1}, "intercept": -4, "threshold": 0.6}
    (path := tmp_path / "fit.json").write_text(json.dumps(fit))
    monkeypatch.setenv("DECAP_CALIBRATION", str(path))
    answer, found = plus(literal_models(), "Who paid?")
    assert (answer, found.threshold) == ("Bo", 0.6)
    assert found.probability == pytest.approx(expit(1.5 * found.signals["lead"] - found.signals["silence"] - 4))


def test_a_newer_calibration_is_refused(monkeypatch, tmp_path):
    (path := tmp_path / "fit.json").write_text(SHIPPED.read_text().replace('"format": 1', '"format": 2'))
    monkeypatch.setenv("DECAP_CALIBRATION", str(path))
    with pytest.raises(DecapError, match="newer"):
        shipped()


def test_the_fit_sees_dev_items_only_and_learns_their_signal(public_data):
    items, random = calibration.dev_items(), np.random.default_rng(0)
    verdicts = {True: [[-5, -0.1, -5], [-5, -0.1, -5]], False: [[-0.1, -4, -6], [-5, -2, -0.2]]}
    readings = [
        Opinion(verdicts[item.ambiguous] + random.normal(0, 0.3, (2, 3)), np.array(verdicts[True]), 0) for item in items
    ]
    fit = calibration.fit(items, readings, "judge")
    assert {item.split for item in items} == {"dev"}
    assert fit.auc > 0.99 and fit.calibration.weights["lead"] > 0


@pytest.mark.real
def test_a_real_judge_finds_more_evidence_where_there_is_some(tiny_models):
    contexts = ["Ann and Bo ate out. Bo paid the bill, and Ann did not pay.", "Ann and Bo ate out."]
    told, untold = evidence.check_evidence(
        [Trace(question=make_question("Who paid the bill?", text, ["Ann", "Bo"])) for text in contexts], tiny_models
    )
    assert told.probability > 2 * untold.probability
