"""The guard between the real `openai` client and a mock model, all on loopback."""

import json
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import openai
import pytest
import uvicorn

from decap.cli.guard import guard
from decap.core import limits
from decap.core.errors import DecapError
from decap.proxy.policy import CARE, SENT_BACK, Policy
from decap.proxy.server import GuardServer
from tests.scripted import ScriptedDetector

REPLY = b'{"id": "x",  "choices": [{"index": 0, "message": {"role": "assistant", "content": "Hi"}}], "mine": 1.50}'


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.seen.append((self.path, self.headers, body))
        self.send_response(self.server.status)
        self.send_header("Location", f"http://127.0.0.1:{self.server.server_port}/elsewhere")
        self.send_header("Content-Type", "text/event-stream" if json.loads(body).get("stream") else "application/json")
        self.end_headers()
        if not json.loads(body).get("stream"):
            self.wfile.write(REPLY)
            return
        for word in ("One", "Two"):
            self.wfile.write(f"data: {json.dumps({'choices': [{'delta': {'content': word}}]})}\n\n".encode())
            assert self.server.first_word_read.wait(30)

    def log_message(self, *_):
        pass


@pytest.fixture
def model():
    with ThreadingHTTPServer(("127.0.0.1", 0), Model) as server:
        server.seen, server.status, server.first_word_read = [], 200, threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def start(model, monkeypatch):
    """Starts a guard, and gives an OpenAI client that points at it."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def start(on_flag="care", flagger=None):
        upstream = f"http://127.0.0.1:{model.server_port}/v1/"
        app = GuardServer(flagger or ScriptedDetector().flag, lambda text: "Who lies?", Policy(on_flag), upstream).app
        server = uvicorn.Server(uvicorn.Config(app, log_level="warning", access_log=False))
        listening = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        (thread := threading.Thread(target=server.run, args=([listening],), daemon=True)).start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        url = f"http://127.0.0.1:{listening.getsockname()[1]}/v1"
        return stack.enter_context(openai.OpenAI(base_url=url, api_key="secret", max_retries=0))

    with ExitStack() as stack:
        yield start


def chat(client, text, **more):
    return client.chat.completions.create(model="m", messages=[{"role": "user", "content": text}], **more)


def test_an_unflagged_request_and_its_reply_pass_byte_for_byte(start, model):
    client, sent = start(), b'{"messages": [{"role": "user",   "content": "Hello"}], "mine": 1.50}'
    reply = httpx.post(f"{client.base_url}chat/completions", content=sent)
    assert (model.seen[0][0], model.seen[0][2], reply.content) == ("/v1/chat/completions", sent, REPLY)
    assert reply.headers["x-decap-flag"] == "not flagged"
    assert chat(client, "Hello").choices[0].message.content == "Hi"
    assert model.seen[1][1]["Authorization"] == "Bearer secret"


def test_words_arrive_before_the_model_has_finished(start, model):
    stream = chat(start(), "Hello", stream=True)
    assert next(stream).choices[0].delta.content == "One"
    model.first_word_read.set()
    assert [chunk.choices[0].delta.content for chunk in stream] == ["Two"]


@pytest.mark.parametrize(("on_flag", "first"), [("care", CARE), ("rewrite", "Who lies?"), ("pass", "They always lie")])
def test_a_flagged_request_is_changed_as_chosen(start, model, on_flag, first):
    chat(start(on_flag), "They always lie", temperature=0.5)
    body = json.loads(model.seen[0][2])
    assert (body["messages"][0]["content"], body["temperature"]) == (first, 0.5)


def test_a_request_that_is_sent_back_never_reaches_the_model(start, model):
    client = start("send-back")
    [choice] = chat(client, "They always lie").choices
    assert (choice.message.content, choice.finish_reason) == (SENT_BACK, "content_filter")
    assert [chunk.choices[0].delta.content for chunk in chat(client, "always", stream=True)] == [SENT_BACK]
    assert model.seen == []


def test_a_failing_flag_refuses_and_logs_no_prompt(start, model, caplog, capfd):
    def fail(texts):
        raise RuntimeError(texts)

    with pytest.raises(openai.InternalServerError, match="The flag failed"):
        chat(start(flagger=fail), "a private matter")
    assert model.seen == [] and "RuntimeError" in caplog.text
    assert "private" not in caplog.text + "".join(capfd.readouterr())


def test_bad_requests_are_refused_and_not_sent_on(start, model, monkeypatch):
    client = start()
    with pytest.raises(openai.BadRequestError, match="too long"):
        chat(client, "x" * (limits.MAX_DETECT_CHARS + 1))
    with pytest.raises(openai.NotFoundError, match="nothing else"):
        client.responses.create(model="m", input="They always lie")
    monkeypatch.setattr(limits, "MAX_GUARD_BYTES", 100)
    bodies = [b"{", b"[]", b'{"messages": "hi"}', b" " * 101, iter([b" " * 101])]
    with httpx.Client(base_url=str(client.base_url)) as plain:
        assert [plain.post("chat/completions", content=body).status_code for body in bodies] == [400] * 3 + [413] * 2
    assert model.seen == []


def test_the_models_errors_come_through_but_not_its_redirects(start, model):
    client, model.status = start(), 429
    with pytest.raises(openai.RateLimitError):
        chat(client, "Hello")
    model.status = 307
    with pytest.raises(openai.InternalServerError, match="redirect"):
        chat(client, "Hello")
    assert [path for path, *_ in model.seen] == ["/v1/chat/completions"] * 2


def test_clients_who_share_a_batch_each_get_their_own_verdict(start):
    url = str(start().base_url).replace("v1/", "detect")
    texts = [f"{i} {('always', 'never', '¿')[i % 3]}" for i in range(32)]
    with httpx.Client() as plain, ThreadPoolExecutor(32) as clients:
        found = list(clients.map(lambda text: plain.post(url, json={"text": text}).json(), texts))
    expected = [(text, "always" in text, "¿" not in text) for text in texts]
    assert [(each["prompt"], each["flagged"], each["checked"]) for each in found] == expected


def test_bad_options_are_refused_before_the_flag_loads(model):
    for options, cause in [
        ({"base_url": "localhost"}, "must be an address"),
        ({"on_flag": "block"}, "choose from"),
        ({"port": model.server_port}, "Cannot listen on 127.0.0.1"),
    ]:
        with pytest.raises(DecapError, match=cause):
            guard(**options)
