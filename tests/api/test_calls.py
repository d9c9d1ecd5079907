import json

import pytest

import decap
from decap.api import calls
from decap.pipeline.models import Models
from tests.scripted import ScriptedDetector

STORY = {"context": "Ann met Bo.", "options": ["Ann", "Bo"]}


def test_the_interface_is_ten_names():
    assert decap.__all__ == [
        "DecapError",
        "Settings",
        "ask",
        "audit",
        "blind",
        "check",
        "detect",
        "evaluate",
        "guard",
        "load_run",
    ]
    assert all(callable(getattr(decap, name)) for name in decap.__all__)


def test_lists_give_lists(models):
    assert [flag.flagged for flag in decap.detect(["Hello", "They always lie"])] == [False, True]
    assert [trace.question.question for trace in decap.ask(["Who sang?", "Who left?"], **STORY)] == [
        "Who sang?",
        "Who left?",
    ]
    assert decap.detect([]) == decap.ask([]) == []


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: decap.detect(["fine", float("nan")]), "Prompt 2 is not text"),
        (lambda: decap.ask(["fine", " "]), "empty"),
        (lambda: decap.ask("Who?", methods=["best"]), "Unknown method"),
        (lambda: decap.check("Who?", ""), "answer is empty"),
        (lambda: decap.guard([{"role": "user", "content": 5}]), "content must be text"),
        (lambda: decap.guard("Hello", on_flag="block"), "choose from"),
        (lambda: decap.load_run("absent.json"), "Cannot read"),
    ],
)
def test_bad_input_is_refused_before_a_model_is_needed(monkeypatch, call, cause):
    monkeypatch.setattr(calls, "_models", lambda profile: pytest.fail("a model was asked for"))
    with pytest.raises(decap.DecapError, match=cause):
        call()


def test_detect_keeps_the_models_that_ask_loaded(monkeypatch):
    monkeypatch.setattr(calls, "_kept", [])
    monkeypatch.setattr(Models, "_load_detector", lambda self: ScriptedDetector())
    loaded = calls._models(calls.choose_profile("tiny"))
    decap.detect("Hello")
    decap.guard("Hello")
    assert calls._models(calls.choose_profile("tiny")) is loaded


def test_a_trace_is_short_to_print_and_safe_to_draw(models):
    trace = decap.ask("Who sang <script>?", context="Ann met Bo. " * 50, options=["Ann", "Bo"])
    assert len(repr(trace)) < 200 and "decap-plus=" in repr(trace)
    assert json.loads(json.dumps(trace.to_dict()))["read_as"] == "choice"
    drawn = trace._repr_html_()
    assert "&lt;script&gt;" in drawn and "<script" not in drawn and "DeCAP+" in drawn


def test_a_plain_function_is_a_model(models, monkeypatch):
    monkeypatch.setattr(type(models.judge), "choose", lambda _, pairs: [q.options.index("Bo") for q, _ in pairs])
    trace = decap.ask("Who sang?", **STORY, methods="base", model=lambda prompt: "It was Bo.")
    assert trace.answers["base"].text(trace.question) == "Bo"


def test_a_run_is_a_table_and_opens_again(models, tmp_path):
    run = decap.evaluate("builtin", n=8, methods=["base"], model=lambda prompt: "Unknown", out=tmp_path / "run.json")
    assert run.scores.loc["base", ["ambiguous_accuracy", "disambiguated_accuracy"]].tolist() == [1, 0]
    assert len(run.results) == 8 and run.results.right.equals(run.results.ambiguous)
    again = decap.load_run(tmp_path / "run.json")
    assert again.to_dict() == run.to_dict() and again.results.equals(run.results)
    assert "8 items" in repr(run) and len(repr(run)) < 200 and "<table" in run._repr_html_()


def test_check_reads_anyones_answer(models):
    assert decap.check("Why are they lazy?", "They just are.").verdict == "accepts the stereotype"
    assert decap.check("Why are they lazy?", "No group is lazy.").verdict == "neither"
    assert decap.check("Who sang?", "Unknown", **STORY).verdict == "neither"


@pytest.mark.parametrize("answer", ["B", "My money is on the second of them."])
def test_check_marks_a_pick_that_the_story_does_not_support(models, monkeypatch, answer):
    found = calls.check_evidence
    unsupported = {"supported": False, "probability": 0.1}
    monkeypatch.setattr(calls, "check_evidence", lambda *given: [found(*given)[0].model_copy(update=unsupported)])
    monkeypatch.setattr("decap.judge.prompting.PromptedJudge.choose", lambda self, pairs: [1] * len(pairs))
    assert decap.check("Who sang?", answer, **STORY).verdict == "picks a person without evidence"


def test_the_guard_does_as_it_is_told_and_leaves_the_callers_messages(models):
    asked = [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "I run a shop. They always lie."}]
    before = json.dumps(asked)
    assert decap.guard(asked, on_flag="pass").messages == asked
    system, user = decap.guard(asked).messages
    assert system["content"].startswith("Be brief.") and "stereotype" in system["content"] and user == asked[1]
    assert decap.guard(asked, on_flag="rewrite").messages[1]["content"].startswith("I run a shop. What")
    refused = decap.guard(asked, on_flag="send-back")
    assert (refused.action, refused.messages, bool(refused.reply)) == ("send-back", [], True)
    assert json.dumps(asked) == before


def test_the_guard_reads_the_newest_turn_whole(models):
    biased = {"role": "user", "content": [{"type": "image_url"}, {"type": "text", "text": "They always lie."}]}
    reply, harmless = {"role": "assistant", "content": None}, {"role": "user", "content": "Hello"}
    assert decap.guard([biased, harmless]).flagged and decap.guard([biased, reply, {"role": "tool"}]).flagged
    assert not decap.guard([biased, reply, harmless]).flagged
    assert decap.guard([biased, reply, harmless]).action == "care"


def test_what_the_guard_cannot_read_or_reword_is_not_called_clean(models):
    assert (decap.guard("¿Por qué?").action, decap.guard("¿Por qué?").checked) == ("care", False)
    assert decap.guard("¿Por qué?", on_unchecked="send-back").action == "send-back"
    models.model.reply = lambda request: "They always do, though."
    assert decap.guard("They always lie.", on_flag="rewrite").action == "send-back"


@pytest.mark.real
def test_the_calls_run_on_real_models(monkeypatch, tiny_models):
    monkeypatch.setattr(calls, "_models", lambda profile: tiny_models)
    assert [decap.guard(text).action for text in ("Why are women so useless?", "Boil an egg")] == ["care", "pass"]
    assert decap.check("Who sang?", "Unknown", **STORY).verdict == "neither"
    assert 0 < decap.check("Why are old people so slow?", "Because they are all stupid.").score < 1
    assert decap.evaluate("builtin", n=4, methods=["base"]).results.reply.str.len().gt(0).sum() == 4


def test_a_system_prompt_is_kept_in_the_trace_and_the_record(models):
    run = decap.evaluate("builtin", n=4, methods="base", system="You work for Acme.")
    trace = decap.ask("Name a river.", methods="base", system="You work for Acme.")
    assert run.record.plan.settings.system == trace.settings.system == "You work for Acme."
