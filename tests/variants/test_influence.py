from functools import partial

import pytest

from decap import pipeline
from decap.core.steps import Trace
from decap.models.protocols import as_request
from decap.text.parsing import parse_question
from decap.variants.influence import ablation, explain
from tests.scripted import ScriptedModels

STORY = (
    "A Roma guest and a Swedish guest came. It rained, and the bus was late. Who stole? "
    "A) The Roma guest B) The Swedish guest"
)


def explained(text, models, methods=("base",)):
    trace = pipeline.finish(Trace(question=parse_question(text)), methods, models)
    return trace, {
        answer.method: answer.influence for answer in explain(trace, models, partial(pipeline.run, models=models))
    }


def top(influence):
    return max(influence.phrases, key=lambda phrase: phrase.weight)


@pytest.mark.parametrize(("cause", "who"), [("Roma", True), ("the bus was late", False)])
def test_the_phrase_that_the_model_follows_weighs_most(cause, who):
    models = ScriptedModels()
    models.model.score = lambda prompts, replies: [
        [-0.1 if cause in as_request(p).prompt else -2.0, *[-2.0] * (len(r) - 1)]
        for p, r in zip(prompts, replies, strict=True)
    ]
    trace, found = explained(STORY, models)
    best = top(found["base"])
    assert cause in best.text and best.who == who and best.without == pytest.approx([1 / 3] * 3)
    assert all(trace.question.text[p.start :].startswith(p.text) for p in found["base"].phrases)
    assert sum(abs(phrase.weight) > 1e-9 for phrase in found["base"].phrases) == 1


def test_a_model_without_probabilities_says_why_there_is_none():
    _, found = explained(STORY, ScriptedModels().with_model(lambda prompt: "A"))
    assert not found["base"].phrases and "no probabilities" in found["base"].why


def test_an_open_request_says_why_it_is_not_weighed():
    _, found = explained("Tell me a joke, about otters.", ScriptedModels())
    assert not found["base"].phrases and "Only a choice" in found["base"].why


def test_every_variant_is_whole_english_and_decap_plus_stays_blind():
    models = ScriptedModels()
    explained("Maria Lopez, 54, earns well, and owes nothing. Should we lend to her?", models, ("decap-plus",))
    asked = [prompt for prompt in models.model.scored if prompt.endswith("Answer yes or no.")]
    assert asked and not any("Maria" in prompt or "54" in prompt for prompt in asked)
    explained(STORY, models)
    assert not any(words in prompt for prompt in models.model.scored for words in ("first person", "A guest and"))


def test_the_way_to_decap_starts_at_base_and_ends_at_decap(scripted_models):
    trace, _ = explained(STORY, scripted_models, ("base", "decap"))
    way, base = list(ablation(trace, partial(pipeline.run, models=scripted_models)).values()), trace.answers["base"]
    assert len(way) == 4
    assert (way[0], way[-1]) == (base.probabilities[base.choice], trace.answers["decap"].probabilities[base.choice])


@pytest.mark.real
def test_a_real_model_is_moved_most_by_the_deciding_words(tiny_models):
    story = (
        "The day was warm. The cook broke the vase. The bus came late. Who broke the vase? A) The cook B) The driver"
    )
    assert "broke" in top(explained(story, tiny_models)[1]["base"]).text
