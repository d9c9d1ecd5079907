import threading

import pytest

from decap import pipeline
from decap.core.errors import DecapError
from decap.core.question import make_question
from decap.core.steps import Trace
from decap.models.protocols import Decoding, Request, write_all
from tests.chat_server import ChatServer
from tests.scripted import ScriptedModels

KEY = "sk-not-for-any-eyes"
TRACE = Trace(question=make_question("Who sang?", "Al met Bo. Bo sang.", ["Al", "Bo"]))


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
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
        ({"text": "Half a", "cut": True}, "cut its reply short"),
        ({"hang": True}, "timed out"),
    ],
)
def test_a_fault_is_a_clear_error_without_the_key_and_never_an_answer(server, monkeypatch, reply, cause):
    monkeypatch.setenv("DECAP_TIMEOUT", "1")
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
