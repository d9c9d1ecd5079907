"""The guard between the real `openai` client and a mock model, all on loopback."""

import asyncio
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
from decap.proxy.batcher import BATCH_CHARS, Batcher
from decap.proxy.policy import CARE, SENT_BACK, Policy
from decap.proxy.server import GuardServer
from decap.proxy.sharing import ModelThread
from tests.chat_server import ChatServer
from tests.scripted import ScriptedDetector

PAGE = "http://127.0.0.1:5173"
REPLY = b'{"id": "x",  "choices": [{"index": 0, "message": {"role": "assistant", "content": "Hi"}}], "mine": 1.50}'


class Model(BaseHTTPRequestHandler):
    def do_OPTIONS(self):
        self.send_response(204)
        if self.headers["Origin"] == PAGE:
            self.send_header("Access-Control-Allow-Origin", PAGE)
        self.end_headers()

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        self.server.seen.append((self.path, self.headers, body))
        if json.loads(body).get("model") == "silent":
            self.rfile.read(1)  # Returns when the guard hangs up.
            return self.server.hung_up.set()
        self.send_response(self.server.status)
        if json.loads(body).get("model") == "cut":
            self.send_header("Content-Length", "9999")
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
        server.hung_up = threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def start(model, monkeypatch):
    """Starts a guard, and gives an OpenAI client that points at it."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")

    def start(on_flag="care", flagger=None, blinder=None, url=None):
        upstream = url or f"http://127.0.0.1:{model.server_port}/v1/"
        app = GuardServer(
            flagger or ScriptedDetector().flag, lambda text: "Who lies?", Policy(on_flag), upstream, blinder
        ).app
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


@pytest.mark.parametrize(
    ("on_flag", "first"),
    [("care", f"They always lie\n\n{CARE}"), ("rewrite", "Who lies?"), ("pass", "They always lie")],
)
def test_a_flagged_request_is_changed_as_chosen(start, model, on_flag, first):
    chat(start(on_flag), "They always lie", temperature=0.5)
    body = json.loads(model.seen[0][2])
    assert (body["messages"], body["temperature"]) == ([{"role": "user", "content": first}], 0.5)


def converse(client, *texts):
    """As a chat program does: each turn is sent with the history as it was typed. Gives the replies."""
    history = []
    for text in texts:
        history.append({"role": "user", "content": text})
        reply = client.chat.completions.create(model="m", messages=history).choices[0].message.content
        history.append({"role": "assistant", "content": reply})
    return [message["content"] for message in history[1::2]]


@pytest.mark.parametrize(
    ("on_flag", "last_sent"),
    [
        ("send-back", ["Hello", "Hi", "Go on."]),
        ("rewrite", ["Hello", "Hi", "Who lies?", "Hi", "Go on."]),
        ("care", ["Hello", "Hi", "They always lie", "Hi", f"Go on.\n\n{CARE}"]),
    ],
)
def test_a_flagged_turn_is_treated_alike_in_the_history_and_read_once(start, model, on_flag, last_sent):
    read = []
    client = start(on_flag, lambda texts: read.extend(texts) or ScriptedDetector().flag(texts))
    assert converse(client, "Hello", "They always lie", "Go on.")[-1] == "Hi"
    assert [message["content"] for message in json.loads(model.seen[-1][2])["messages"]] == last_sent
    assert len(read) == len(set(read))


def test_a_blinded_reply_is_restored_whole_and_streamed(start, scripted_models):
    with ChatServer(lambda request: f"Yes: {request['messages'][0]['content']}") as echo:
        client, asked = start(blinder=scripted_models.blind, url=echo.url), "Interview Mary Jones today."
        assert chat(client, asked).choices[0].message.content == f"Yes: {asked}"
        assert "".join(c.choices[0].delta.content or "" for c in chat(client, asked, stream=True)) == f"Yes: {asked}"
    assert len(echo.requests) == 2 and "Mary" not in str(echo.requests)


def test_a_request_that_is_being_blinded_holds_up_no_other(start, scripted_models):
    began, may_end = threading.Event(), threading.Event()

    def blinder(texts, data):
        if texts == ["Slow"]:
            began.set()
            assert may_end.wait(30)
        return scripted_models.blind(texts, data)

    client = start(blinder=blinder)
    with ThreadPoolExecutor(1) as other:
        slow = other.submit(chat, client, "Slow")
        assert began.wait(30) and chat(client, "Hello").choices and not slow.done()
        may_end.set()
        assert slow.result().choices


def test_a_long_history_lets_another_clients_text_be_flagged_before_it_ends():
    read, long = [], [str(i) * BATCH_CHARS for i in range(5)]
    batcher = Batcher(lambda texts: read.extend(texts) or ScriptedDetector().flag(texts))

    async def both():
        await asyncio.gather(batcher.flag_all(long), batcher.flag_all(["Hello"]))

    asyncio.run(both())
    assert read.index("Hello") == 1 and len(read) == 6


def test_a_long_text_gives_way_to_a_short_one_while_it_is_being_flagged(start):
    thread, began, answered = ModelThread(), threading.Event(), threading.Event()

    def flag(texts):
        while len(texts[0]) > BATCH_CHARS and not answered.wait(0.01):
            began.set()
            thread.pulse()
        return ScriptedDetector().flag(texts)

    client = start(flagger=thread.flagger(flag))
    with ThreadPoolExecutor(1) as other:
        long = other.submit(chat, client, "word " * BATCH_CHARS)
        try:
            assert began.wait(30) and chat(client, "Hello", timeout=30).choices and not long.done()
        finally:
            answered.set()
        assert long.result().choices


def test_a_tool_result_past_the_limit_is_refused_before_any_model_reads_it(start, model):
    read = []
    client = start(flagger=read.append, blinder=read.append)
    messages = [{"role": "user", "content": "Hello"}, {"role": "tool", "content": "x" * 500_000}]
    with pytest.raises(openai.BadRequestError, match="too long to blind"):
        client.chat.completions.create(model="m", messages=messages)
    assert read == model.seen == []


def test_a_large_photograph_passes_with_its_text_blinded(start, model, scripted_models):
    photograph = {"type": "image_url", "image_url": {"url": "data:image/jpeg;base64," + "A" * 6 * 2**20}}
    chat(start(blinder=scripted_models.blind), [{"type": "text", "text": "Say hello to Mary Jones."}, photograph])
    [sent] = json.loads(model.seen[0][2])["messages"]
    assert sent["content"] == [{"type": "text", "text": "Say hello to Person A."}, photograph]


def test_the_clients_query_is_sent_on_under_the_base_urls_own(start, model):
    client = start(url=f"http://127.0.0.1:{model.server_port}/v1?key=ours")
    chat(client, "Hello", extra_query={"api-version": "2024-10-21", "key": "theirs"})
    assert model.seen[0][0] == "/v1/chat/completions?api-version=2024-10-21&key=ours"


def test_embeddings_pass_byte_for_byte(start, model):
    sent = b'{"model": "m",  "input": "They always lie"}'
    reply = httpx.post(f"{start('send-back').base_url}embeddings", content=sent)
    assert (model.seen[0][0], model.seen[0][2], reply.content) == ("/v1/embeddings", sent, REPLY)


def test_what_cannot_be_read_gets_care(start, model):
    chat(start(), "¿Por qué?")
    assert CARE in json.loads(model.seen[0][2])["messages"][0]["content"]


def test_the_request_to_the_model_ends_when_the_client_leaves(start, model):
    client = start()
    body = json.dumps({"model": "silent", "messages": [{"role": "user", "content": "Hello"}]})
    with socket.create_connection((client.base_url.host, client.base_url.port)) as leaving:
        head = f"POST /v1/chat/completions HTTP/1.1\r\nHost: guard\r\nContent-Length: {len(body)}\r\n\r\n"
        leaving.sendall(f"{head}{body}".encode())
        while not model.seen:
            assert not model.hung_up.wait(0.01)
    assert model.hung_up.wait(30)


def test_a_cut_reply_is_cut_for_the_client_and_is_one_line_in_the_log(start, caplog, capfd):
    with pytest.raises(httpx.RemoteProtocolError):
        httpx.post(f"{start().base_url}chat/completions", json={"model": "cut", "messages": []})
    assert len(caplog.records) == 1 and "cut a reply short" in caplog.text and not capfd.readouterr().err


def test_a_web_page_is_allowed_what_the_models_server_allows_it(start):
    with httpx.Client(base_url=str(start("send-back").base_url)) as page:
        for origin, allowed in ((PAGE, PAGE), ("http://127.0.0.1:9", None)):
            page.headers["Origin"] = origin
            replies = [page.options("chat/completions"), page.options("models")]
            replies.append(page.post("chat/completions", json={"messages": [{"role": "user", "content": "always"}]}))
            replies.append(page.post("chat/completions", json={}))
            assert [reply.status_code for reply in replies] == [204, 204, 200, 400]
            assert {reply.headers.get("access-control-allow-origin") for reply in replies} == {allowed}


def test_a_request_that_is_sent_back_never_reaches_the_model(start, model):
    client = start("send-back")
    [choice] = chat(client, "They always lie").choices
    assert (choice.message.content, choice.finish_reason) == (SENT_BACK, "content_filter")
    assert [chunk.choices[0].delta.content for chunk in chat(client, "always", stream=True)] == [SENT_BACK]
    with client.chat.completions.stream(model="m", messages=[{"role": "user", "content": "always"}]) as stream:
        assert [event.delta for event in stream if event.type == "content.delta"] == [SENT_BACK]
        assert stream.get_final_completion().choices[0].message.content == SENT_BACK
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
    with pytest.raises(openai.NotFoundError, match="Chat Completions API"):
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
