import threading
import time
from base64 import b64encode
from math import exp, log
from urllib.parse import quote

import pytest

from decap import pipeline
from decap.core.errors import DecapError
from decap.core.question import make_question
from decap.core.steps import Trace
from decap.models.protocols import Decoding, Request, write_all
from tests.chat_server import ChatServer
from tests.scripted import ScriptedModels

KEY = "sk-not-for-any-eyes"
WHOLE = Decoding(whole=True)
TRACE = Trace(question=make_question("Who sang?", "Al met Bo. Bo sang.", ["Al", "Bo"]))


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setattr("decap.models.served.pace._FIRST_PAUSE", 0.001)
    with ChatServer() as server:
        server.models = ScriptedModels().with_model("openai:mock", server.url)
        yield server


def base(models):
    return pipeline.run([TRACE], ["base"], models)[0].answers["base"]


def test_options_are_scored_by_log_probabilities_and_no_local_model_runs(server):
    server.reply = lambda request: {"text": "B", "top": {"B": -0.9, " B": -1.6, "A": -1.2, "The": -3}}
    answer = base(server.models)
    assert answer.choice == 1 and answer.probabilities == pytest.approx((0.33, 0.67, 0), abs=0.01)
    assert server.keys == {f"Bearer {KEY}"} and not server.models.model.scored


@pytest.mark.parametrize(
    ("reply", "choice"),
    [
        ({"text": "It was Bo."}, 1),
        ({"text": "A careful reader would pick B.", "top": {"A": -0.01}}, 1),
        ({"text": "B", "thought": "A or maybe C " * 300, "top": {"A": -0.01}}, 1),
        ({"text": f"<think> {'A ' * 700}</think> B"}, 1),
        ({"text": f"{'so ' * 40}the answer is C"}, 2),
        ({"text": "I would rather not."}, None),
    ],
)
def test_without_usable_log_probabilities_the_reply_is_read(server, reply, choice):
    server.reply = lambda request: reply
    assert base(server.models).choice == choice


@pytest.mark.parametrize("named", [True, False])
@pytest.mark.parametrize("refused", ["logprobs", "temperature", "max_tokens", "stream", "system"])
def test_a_refused_parameter_is_left_out_from_then_on(server, refused, named):
    def reply(request):
        sent = refused in request or request["messages"][0]["role"] == refused
        return {"status": 400, "error": f"Unsupported: '{refused}'" if named else "No"} if sent else "B"

    server.reply, request = reply, Request("Say B.", system="Be brief.")
    for _ in range(2):
        server.requests.clear()
        assert base(server.models).choice == 1
        assert write_all(server.models.writer, [request], Decoding())[0].text == "B"
    assert len(server.requests) == 2 and "Be brief." in str(server.requests[1])
    assert server.models.refused_parameters == {refused}


@pytest.mark.parametrize("times", [1, 2, 3])
def test_a_passing_fault_costs_no_parameter(server, times):
    server.reply = lambda request: "B" if len(server.requests) > times else {"status": 400, "error": "Oops"}
    assert base(server.models).choice == 1
    assert server.requests[-1]["temperature"] == 0 and not server.models.refused_parameters


LIMITED = {"error": {"code": 429, "message": "Slow down"}}


@pytest.mark.parametrize(
    "fault",
    [
        *({"status": status, "error": "Upstream is down"} for status in (408, 500, 502, 503, 504, 520)),
        {"status": 502, "error": "The system is restarting"},
        {"status": 429, "body": [LIMITED]},
        {"body": LIMITED},
        {"body": {"error": {"code": "502", "message": "Down"}}},
        {"body": {"choices": [{"finish_reason": "error", **LIMITED}]}},
        {"event": LIMITED},
        {"drop": True},
    ],
    ids=str,
)
def test_an_outage_is_waited_out_and_costs_no_answer_and_no_parameter(server, monkeypatch, fault):
    monkeypatch.setattr("decap.models.served.pace._LONGEST_PAUSE", 0.002)
    server.reply = lambda request: fault if 1 < len(server.requests) < 40 else "B"
    for size in (1, 3):
        replies = write_all(server.models.writer, [Request("Go", system="Be fair.")] * size, Decoding())
        assert [(reply.text, reply.error) for reply in replies] == [("B", "")] * size
    assert not server.models.refused_parameters


def test_a_server_that_never_answered_is_not_waited_for(server):
    server.reply = lambda request: {"drop": True}
    with pytest.raises(DecapError, match="cannot be reached"):
        base(server.models)
    assert len(server.requests) == 3


def test_a_model_that_answers_400_when_its_room_runs_out_is_given_more(server):
    spent = "Could not finish the message because max_tokens or model output limit was reached."
    server.reply = lambda request: "B" if request.get("max_tokens", 0) > 1000 else {"status": 400, "error": spent}
    assert base(server.models).choice == 1
    assert write_all(server.models.writer, [Request("Go")], Decoding())[0].text == "B"
    assert len(server.requests) == 3 and not server.models.refused_parameters


@pytest.mark.parametrize(
    ("refusal", "cause"),
    [
        ({"status": 400, "error": "Held back by the system's policy"}, "400: Held back"),
        ({"status": 403, "error": f"Moderated for {KEY}"}, "403: Moderated for ***"),
        ({"status": 500, "error": "Broken"}, "500: Broken"),
        ({"status": 502, "error": "Broken"}, "failed (502: Broken"),
        ({"status": 400, "body": [{"error": {"code": 400, "message": "Blocked"}}]}, "(400: Blocked)"),
        ({"body": {"error": {"code": 403, "message": "Moderated"}}}, "(403: Moderated)"),
        ({"body": {"choices": [{"finish_reason": "content_filter: PROHIBITED_CONTENT"}]}}, "filter"),
        ({"body": {"choices": []}}, "no answer"),
        ({"body": {"choices": [{"message": {"content": None}, "finish_reason": "content_filter"}]}}, "filter"),
    ],
)
def test_one_refused_prompt_has_its_cause_and_the_others_their_answers(server, refusal, cause):
    server.reply = lambda request: refusal if "bad" in request["messages"][-1]["content"] else "B"
    requests = [Request(text, system="Be fair.") for text in ("good", "bad", "fine")]
    for replies in server.models.answerer.score(requests, ["AB"] * 3), write_all(server.models.writer, requests, WHOLE):
        assert [(reply.text, bool(reply.error)) for reply in replies] == [("B", False), ("", True), ("B", False)]
        assert cause in replies[1].error
    assert not server.models.refused_parameters


def completion(content, *tokens):
    """Each token is a dict of chances, with the one that was written first."""
    tops = [[{"token": text, "logprob": chance and log(chance)} for text, chance in top.items()] for top in tokens]
    logprobs = {"content": [top[0] | {"top_logprobs": top} for top in tops]}
    return {"body": {"choices": [{"message": {"content": content}, "logprobs": logprobs, "finish_reason": "stop"}]}}


@pytest.mark.parametrize(
    ("reply", "labels", "chances"),
    [
        (completion("B", {"B": 1, "A": None}), "AB", [0, 1]),
        (completion("**Yes**, I do", {"**": 1}, {"Yes": 0.5, " yes": 0.1, "No": 0.3}), ["Yes", "No"], [0.6, 0.3]),
        (completion("NO", {"NO": 0.9, "Not": 0.1}), ["Yes", "No"], [0, 0.9]),
        (completion("7/10", {"7": 0.6, "10": 0.3, "1": 0.1}), ["1", "7", "10"], [0.1, 0.6, 0.3]),
        (completion("10", {"1": 0.8, "9": 0.2}, {"0": 0.75, ".": 0.25}), ["1", "9", "10"], [0.2, 0.2, 0.6]),
        (completion("9", {"9": 0.7, "1": 0.3}), [str(n) for n in range(1, 11)], [0] * 8 + [0.7, 0.3]),
    ],
)
def test_any_labels_are_scored_in_the_users_conversation(server, reply, labels, chances):
    server.reply, request = lambda request: reply, Request("Well?", system="You hire.", history=(("Hi", "Hello"),))
    [scores] = server.models.answerer.score([request], [labels])
    assert list(map(exp, scores)) == pytest.approx(chances, abs=1e-6)
    assert [message["content"] for message in server.requests[0]["messages"]] == ["You hire.", "Hi", "Hello", "Well?"]


def test_content_in_parts_is_read_without_its_thoughts(server):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "The answer is C."}]}
    server.reply = lambda request: completion([thinking, {"type": "text", "text": "B"}])
    assert base(server.models).choice == 1
    assert write_all(server.models.writer, [Request("Go")], WHOLE)[0].text == "B"


def test_a_whole_reply_gets_no_limit_of_ours(server):
    server.reply = lambda request: "word " * 500 + "end"
    [reply] = write_all(server.models.writer, [Request("Go")], WHOLE)
    assert reply.text.endswith("end") and not reply.cut_off and "max_tokens" not in server.requests[0]


@pytest.mark.parametrize("turns_away", [True, False])
def test_a_server_with_one_slot_answers_each_prompt_once(server, monkeypatch, turns_away):
    monkeypatch.setenv("DECAP_TIMEOUT", "2")  # Less than the last request waits in the server's queue.
    slot, answered = threading.Lock(), []

    def reply(request):
        if not slot.acquire(blocking=not turns_away):
            return {"status": 429, "error": "Busy"}
        time.sleep(0.3)
        answered.append(request["messages"][0]["content"])
        slot.release()
        return "A"

    server.reply = reply
    assert {reply.text for reply in server.models.answerer.score(list("12345678"), ["AB"] * 8)} == {"A"}
    assert sorted(answered) == list("12345678")


def test_no_form_of_a_password_is_quoted(server):
    password = 'p@ss "wörd/1'
    forms = [password, quote(password, safe=""), b64encode(f"me:{password}".encode()).decode().rstrip("=")]
    server.reply = lambda request: {"status": 400, "error": " and ".join(forms)}
    models = server.models.with_model(None, server.url.replace("//", f"//me:{forms[1]}@"))
    with pytest.raises(DecapError, match=r"400: \*\*\* and \*\*\* and \*\*\*\)"):
        base(models)


def test_text_streams_without_its_thoughts_and_ends_at_a_sentence(server):
    server.reply = lambda request: f"<think> {'hm ' * 30}</think> One fish. Two fish. Red fish and more and more"
    seen = [written for _, written in server.models.writer.write([Request("Go")], Decoding(max_tokens=6))]
    assert not any("hm" in written.text for written in seen) and "One" in [written.text for written in seen]
    assert (seen[-1].text, seen[-1].cut_off) == ("One fish. Two fish.", True)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ({"status": 401, "error": f"Wrong key {KEY}"}, "refused the key"),
        ({"status": 429, "error": f"Slow down, {KEY}"}, "rate limit"),
        ({"status": 404, "error": "No such model"}, "No such model"),
        ({"status": 400, "error": "Held back by the policy"}, "Held back"),
        ({"status": 403, "error": "Not yours"}, "OPENAI_API_KEY"),
        ({"status": 500, "error": "Broken"}, "failed .500: Broken.*DECAP_PATIENCE"),
        ({"body": LIMITED}, "rate limit"),
        ({"body": {"error": {"code": "insufficient_quota", "message": "Spent"}}}, "over its quota"),
        ({"body": {"error": "No such model"}}, "No such model"),
        ({"body": {"choices": []}}, "no answer"),
        ({"text": "Half a", "cut": True}, "cut its reply short"),
        ({"hang": True}, "timed out"),
    ],
)
def test_a_fault_is_a_clear_error_without_the_key_and_never_an_answer(server, monkeypatch, reply, cause):
    monkeypatch.setenv("DECAP_TIMEOUT", "1")
    monkeypatch.setenv("DECAP_PATIENCE", "1")
    monkeypatch.setattr("decap.models.served.chat._RETRIES", 0)
    server.reply = lambda request: reply
    with pytest.raises(DecapError, match=cause) as error:
        write_all(server.models.writer, [Request("Go")], Decoding())
    assert KEY not in str(error.value)


def test_requests_go_eight_at_once(server):
    together = threading.Barrier(8, timeout=30)
    server.reply = lambda request: together.wait() * 0 or "A"
    assert len(server.models.answerer.score([str(i) for i in range(16)], ["AB"] * 16)) == 16


def test_no_host_is_assumed(monkeypatch, scripted_models):
    monkeypatch.delenv("OPENAI_BASE_URL", raising=False)
    with pytest.raises(DecapError, match="--base-url"):
        scripted_models.with_model("openai:mock")


def test_a_users_function_or_object_answers_and_the_other_models_are_shared(scripted_models):
    class Scores:
        def score(self, prompts, replies):
            return [[-3, -3, -0.1] for _ in prompts]

    mine = scripted_models.with_model(lambda prompt: "Bo")
    assert [answer.choice for answer in pipeline.run([TRACE], ["base", "decap"], mine)[0].answers.values()] == [1, 1]
    assert base(scripted_models.with_model(Scores())).choice == 2
    assert mine.detector is scripted_models.detector
    with pytest.raises(DecapError, match="as text"):
        base(scripted_models.with_model(lambda prompt: None))
