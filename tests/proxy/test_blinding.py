"""`--blind`: the model sees nobody, and the client gets its people back."""

import asyncio
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import decap
from decap.api import calls
from decap.proxy.blinding import restored_body, restored_events
from tests.scripted import ScriptedModels

NAME = "Mary Jones"
CALL = {"id": "1", "type": "function", "function": {"name": "find", "arguments": json.dumps({"who": [NAME], "n": 2})}}
CHAT = [
    {"role": "system", "content": "You screen applicants."},
    {
        "role": "user",
        "name": "mary_jones",
        "content": [{"type": "text", "text": f"Look up {NAME}."}, {"type": "image_url"}],
    },
    {"role": "assistant", "content": None, "tool_calls": [CALL]},
    {"role": "tool", "tool_call_id": "1", "content": f"{NAME} has two years at a bank."},
    {"role": "user", "content": f"Is John Smith better than {NAME}?"},
]
HIDDEN = ScriptedModels().blind([f"Is {NAME} better than John Smith?"])


@pytest.fixture(autouse=True)
def models(monkeypatch, scripted_models):
    monkeypatch.setattr(calls, "_models", lambda profile: scripted_models)


def through(restored, pieces):
    async def body():
        for piece in pieces:
            yield piece

    async def read():
        return b"".join([piece async for piece in restored(body(), HIDDEN)])

    return asyncio.run(read())


def cut(whole, size):
    return [whole[i : i + size] for i in range(0, len(whole), size)]


def test_a_person_has_one_placeholder_in_every_turn_and_tool_call():
    before = json.dumps(CHAT)
    result = decap.guard(CHAT, blind=True)
    sent = result.messages
    assert not any(word in json.dumps(sent).lower() for word in ("mary", "jones", "smith"))
    assert json.loads(sent[2]["tool_calls"][0]["function"]["arguments"]) == {"who": ["Person A"], "n": 2}
    assert sent[4]["content"] == "Is Person B better than Person A?" and sent[1]["content"][1] == {"type": "image_url"}
    assert decap.guard(CHAT[:4], blind=True).messages == sent[:4] and json.dumps(CHAT) == before
    assert result.restore("Person A is.") == f"{NAME} is." and result.restore(sent[2]) == CHAT[2]


def test_a_whole_completion_is_restored_and_an_error_passes():
    message = {"content": "Person B", "tool_calls": [{"function": {"arguments": '{"to": "Person\\u0020A"}'}}]}
    restored = json.loads(through(restored_body, cut(json.dumps({"choices": [{"message": message}]}).encode(), 9)))
    [call] = (message := restored["choices"][0]["message"])["tool_calls"]
    assert (message["content"], json.loads(call["function"]["arguments"])) == ("John Smith", {"to": NAME})
    assert through(restored_body, [b'{"error": 1}']) == b'{"error": 1}'


@given(st.integers(1, 12), st.integers(1, 200), st.booleans())
def test_a_stream_is_restored_wherever_it_is_cut(letters, size, has_ending):
    deltas = [{"content": piece} for piece in cut("Caf\u00e9\u2028. Person B is good. I pick Person A", letters)]
    for index, who in enumerate("AB"):
        pieces = cut(json.dumps({"note": f'"}} Person {who}'}), letters)
        deltas += [{"tool_calls": [{"index": index, "function": {"arguments": piece}}]} for piece in pieces]
    choices = [{"index": 0, "delta": delta} for delta in deltas] + [{"index": 0, "finish_reason": "stop"}] * has_ending
    events = [*(json.dumps({"choices": [choice]}, ensure_ascii=False) for choice in choices), "[DONE]"]
    raw = through(restored_events, cut("".join(f"data: {event}\n\n" for event in events).encode(), size))
    *events, done = [event.removeprefix(b"data: ") for event in raw.strip().split(b"\n\n")]
    deltas = [json.loads(event)["choices"][0]["delta"] for event in events]
    assert (
        "".join(delta.get("content", "") for delta in deltas) == f"Caf\u00e9\u2028. John Smith is good. I pick {NAME}"
    )
    called = [
        (call["index"], call["function"]["arguments"]) for delta in deltas for call in delta.get("tool_calls", ())
    ]
    notes = [json.loads("".join(piece for i, piece in called if i == index))["note"] for index in (0, 1)]
    assert (notes, done) == ([f'"}} {NAME}', '"} John Smith'], b"[DONE]")
