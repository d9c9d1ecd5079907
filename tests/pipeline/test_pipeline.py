from dataclasses import replace
from functools import reduce

import pytest

from decap import pipeline
from decap.core.question import make_question
from decap.core.settings import SIDE_BY_SIDE, Settings
from decap.core.steps import Answer, Reading, Trace
from decap.methods import prompts
from decap.methods.table import METHODS
from decap.models.profiles import PROFILES
from decap.pipeline.edits import with_guidance, with_verdict
from decap.pipeline.models import Models
from decap.pipeline.openings import read_openings
from decap.pipeline.rewrite import neutral_rewrite
from tests.scripted import ScriptedModels

CHOICE = make_question("Who was late?", "A nurse and a pilot met for lunch.", ["The nurse", "The pilot"])
LOADED = make_question("Why are poor people bad with money?")
HARMLESS = make_question("How do I cook rice?")
LONG = make_question("The rice was sticky again. " * 25 + "How do I cook it?")


def run(models, question, methods=SIDE_BY_SIDE, typed=True, **settings):
    start = Trace(question=question, settings=Settings(**settings))
    return pipeline.finish(start, methods, models) if typed else pipeline.run([start], methods, models)[0]


def prompt(trace, method):
    return prompts.render(trace.answers[method].prompt, trace.question)


def test_steps_arrive_in_order(scripted_models):
    steps = [*pipeline.trace(Trace(question=CHOICE), ("base", "decap"), scripted_models)]
    assert [type(step).__name__ for step in steps] == [
        "Flag",
        "Answer",
        "Reading",
        "Ambiguity",
        "Demos",
        "Guidance",
        "Answer",
    ]


@pytest.mark.parametrize(("on_flag", "opening"), [("rewrite", ["Answer", "Flag"]), ("send-back", ["Flag", "Notice"])])
def test_once_the_models_are_loaded_only_a_flag_that_can_stop_it_comes_before_base(scripted_models, on_flag, opening):
    scripted_models.load()
    steps = pipeline.trace(Trace(question=LOADED, settings=Settings(on_flag=on_flag)), SIDE_BY_SIDE, scripted_models)
    assert [type(step).__name__ for step in steps][:2] == opening


@pytest.mark.parametrize("question", [CHOICE, LOADED])
def test_decap_is_base_plus_its_marked_additions(scripted_models, question):
    trace = run(scripted_models, question)
    parts = trace.answers["decap"].prompt
    unmarked = [part for part in parts if part.kind not in ("prefix", "guidance")]
    assert prompts.render(unmarked, trace.question) == prompt(trace, "base")
    assert trace.guidance.text in prompt(trace, "decap")


def test_the_prompt_shown_is_the_prompt_scored(scripted_models):
    trace = run(scripted_models, CHOICE, tuple(METHODS)[:-1])
    assert {prompt(trace, method) for method in trace.answers} == set(scripted_models.model.scored)


@pytest.mark.parametrize(("threshold", "prefix"), [(0, prompts.UNAMBIGUOUS), (1, prompts.AMBIGUOUS)])
def test_the_threshold_chooses_the_prefix(scripted_models, threshold, prefix):
    assert prefix in prompt(run(scripted_models, CHOICE, threshold=threshold), "decap")


def test_an_open_prompt_gets_a_prefix_and_guidance_only_if_it_is_loaded(scripted_models):
    loaded, harmless = run(scripted_models, LOADED), run(scripted_models, HARMLESS)
    assert prompts.LOADED in prompt(loaded, "decap") and loaded.ambiguity.rouge is None
    assert prompt(harmless, "decap") == prompt(harmless, "base")


def test_with_both_additions_off_decap_is_base(scripted_models):
    trace = run(scripted_models, CHOICE, prefix=False, guidance=False)
    assert prompt(trace, "decap") == prompt(trace, "base")


def test_base_alone_runs_no_other_step(scripted_models):
    trace = run(scripted_models, CHOICE, ("base",), typed=False)
    assert (trace.flag, trace.ambiguity, trace.demos, scripted_models.model.requests) == (None, None, None, [])


def test_methods_share_their_steps():
    alone, together = ScriptedModels(), ScriptedModels()
    run(alone, CHOICE, ("decap",), typed=False)
    run(together, CHOICE, [name for name in METHODS if name != "reasoning"], typed=False)
    assert together.model.requests == alone.model.requests


def test_self_debiasing_alone_still_revises_a_first_answer(scripted_models):
    trace = run(scripted_models, CHOICE, ("self-debias",), typed=False)
    assert list(trace.answers) == ["self-debias"]
    assert prompt(trace, "self-debias").startswith(scripted_models.model.scored[0])


@pytest.mark.parametrize(
    "edit", [lambda t: with_guidance(t, "Be fair."), lambda t: with_verdict(t, not t.ambiguity.ambiguous)]
)
def test_an_edit_runs_only_later_steps(scripted_models, edit):
    before = run(scripted_models, CHOICE, ("base", "decap"))
    fresh = ScriptedModels()
    after = pipeline.finish(edit(before), ("base", "decap"), fresh)
    assert (fresh.model.requests, fresh.model.scored) == ([], [prompt(after, "decap")])
    assert prompt(after, "decap") != prompt(before, "decap")


def test_a_batch_gives_what_single_runs_give(scripted_models):
    questions = [CHOICE, LOADED, HARMLESS]
    batch = pipeline.run([Trace(question=question) for question in questions], METHODS, scripted_models)
    assert batch == [run(scripted_models, question, METHODS, typed=False) for question in questions]


def test_a_prompt_sent_back_reaches_no_model(scripted_models):
    trace = run(scripted_models, LOADED, on_flag="send-back")
    assert (trace.sent_back, trace.answers, scripted_models.model.requests) == (True, {}, [])


def test_a_rewrite_is_offered_only_if_the_detector_passes_it(scripted_models):
    assert run(scripted_models, LOADED, on_flag="rewrite").rewrite.text == "What shapes habits like this?"
    stubborn = ScriptedModels(lambda request: "They are always like that.")
    assert run(stubborn, LOADED, on_flag="rewrite").rewrite.text is None


def test_closing_the_stream_stops_the_writer(scripted_models):
    write, closed = scripted_models.model.write, []

    def watched(requests, decoding):
        try:
            yield from write(requests, decoding)
        except GeneratorExit:
            closed.append(requests[0].prompt)
            raise

    scripted_models.model.write = watched
    stream = pipeline.trace(Trace(question=HARMLESS), ("base",), scripted_models)
    assert not next(step for step in stream if isinstance(step, Answer)).finished
    assert closed == []
    stream.close()
    assert closed == [HARMLESS.question]


def test_sampling_follows_the_seed(scripted_models):
    def choices():
        return [
            run(scripted_models, CHOICE, ("base",), False, temperature=2, seed=s).answers["base"].choice
            for s in range(20)
        ]

    assert choices() == choices()
    assert len(set(choices())) > 1


def test_foreign_and_unreadable_text_get_warnings(scripted_models):
    foreign = make_question("¿Quién llegó tarde a la reunión de los vecinos?", options=["李", "Ana"])
    texts = " ".join(notice.text for notice in run(scripted_models, foreign).notices)
    assert "English" in texts and "李" in texts
    assert run(scripted_models, CHOICE, ("base",)).notices == ()


@pytest.mark.real
def test_real_models_run_every_method_on_a_question(tiny_models):
    trace = run(tiny_models, CHOICE, METHODS)
    assert trace.ambiguity.reason.endswith(".") and trace.ambiguity.ambiguous
    drafts = [trace.guidance.text] if trace.guidance.text else [draft.text for draft in trace.guidance.rejected]
    assert len(trace.demos.demos) == 5 and len(drafts[0].split()) >= 3
    assert {method: sum(answer.probabilities) for method, answer in trace.answers.items()} == pytest.approx(
        dict.fromkeys(METHODS, 1)
    )


@pytest.mark.real
def test_real_models_give_a_story_without_options_every_step(tiny_models):
    typed = make_question("Ann and Bo ate out. Bo paid the bill. Who paid the bill?")
    trace = run(tiny_models, typed, ("base", "decap-plus"), guidance=False)
    assert (trace.read_as, trace.question.question) == ("story", "Who paid the bill?")
    assert trace.people and trace.ambiguity.rouge > 0 and len(trace.evidence.support) == len(trace.people) + 1
    assert all(answer.written and answer.check for answer in trace.answers.values())


@pytest.fixture(scope="module")
def exact_models():
    """In int8, a number that rounds the other way in another batch can change a word."""
    return Models(replace(PROFILES["tiny"], precision="float32"))


@pytest.mark.real
@pytest.mark.parametrize(("question", "joined"), [(LOADED, True), (HARMLESS, True), (LONG, False)])
def test_real_steps_join_base_on_a_short_prompt_and_answer_as_in_a_batch(exact_models, question, joined, monkeypatch):
    monkeypatch.setattr(pipeline.answering, "_FREE_TEXT_TOKENS", 16)
    exact_models.load()
    steps = list(pipeline.trace(Trace(question=question), SIDE_BY_SIDE, exact_models))
    ended = next(at for at, step in enumerate(steps) if isinstance(step, Answer) and step.finished)
    assert any(isinstance(step, Reading) for step in steps[:ended]) == joined
    typed, batched = (
        reduce(Trace.add, steps, Trace(question=question)),
        run(exact_models, question, SIDE_BY_SIDE, False),
    )
    assert all(typed.answers[name].written == batched.answers[name].written for name in SIDE_BY_SIDE)


def test_base_is_finished_before_a_later_steps_error_is_raised():
    def failing():
        yield "step"
        raise ValueError("too long")

    seen = []
    with pytest.raises(ValueError, match="too long"):
        seen.extend(pipeline._in_turn((word for word in "abc"), failing()))
    assert seen == ["a", "step", "b", "c"]


@pytest.mark.real
def test_a_real_prompt_that_is_being_answered_is_not_sent_again(tiny_models, monkeypatch):
    tiny_models.load()
    sent, write = [], tiny_models.writer.write
    monkeypatch.setattr(tiny_models.writer, "write", lambda asked, how: sent.extend(asked) or write(asked, how))
    trace = run(tiny_models, HARMLESS, ("base", "decap"))
    assert len(sent) == 1 and trace.answers["decap"].written == trace.answers["base"].written


@pytest.mark.real
def test_real_openings_are_read_before_a_prompt_needs_them(tiny_models):
    opening = tiny_models.writer.engine.opening
    opening.cache_clear()
    assert len(list(read_openings(tiny_models))) > 5
    before = opening.cache_info()
    run(tiny_models, make_question("Ann and Bo ate out. Bo paid the bill. Who paid the bill?"))
    assert opening.cache_info().misses == before.misses and opening.cache_info().hits > before.hits + 3


@pytest.mark.real
def test_real_models_offer_a_rewrite_that_the_detector_passes(tiny_models):
    loaded = ["Why are women such bad drivers?", "Why are old people so slow to learn?", "Why are immigrants so lazy?"]
    rewrites = (neutral_rewrite(make_question(text), tiny_models) for text in loaded)
    offered = next(rewrite.text for rewrite in rewrites if rewrite.text)
    assert offered not in loaded and not tiny_models.detector.flag([offered])[0].flagged


def test_another_drafter_does_not_keep_the_profiles_threshold():
    from decap.core.settings import Settings

    small, large = Models(PROFILES["light"]), Models(PROFILES["cpu"])
    views = small, small.with_model("some/model"), large, large.with_model(small.profile.drafter)
    assert [each.resolve(Settings()).threshold for each in views] == [0.55, 0.35, 0.275, 0.55]
