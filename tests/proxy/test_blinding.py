"""`--blind`: the model sees nobody, and the client gets its people back."""

import asyncio
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import decap
from decap.api import calls
from decap.core import limits
from decap.core.errors import DecapError
from decap.proxy import sharing
from decap.proxy.blinding import blinded
from decap.proxy.restoring import restored_body, restored_events
from tests.scripted import ScriptedModels, ScriptedTagger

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


def streamed(deltas):
    """Each delta as the client gets it."""
    choices = [*({"index": 0, "delta": delta} for delta in deltas), {"index": 0, "finish_reason": "stop"}]
    raw = through(restored_events, [f"data: {json.dumps({'choices': [choice]})}\n\n".encode() for choice in choices])
    return [json.loads(event.removeprefix(b"data: "))["choices"][0]["delta"] for event in raw.strip().split(b"\n\n")]


def test_a_custom_tool_call_is_blinded_and_restored_whole_and_streamed():
    call = {"id": "1", "type": "custom", "custom": {"name": "sql", "input": f"SELECT id WHERE name = {NAME}"}}
    result = decap.guard([CHAT[1], message := {"role": "assistant", "tool_calls": [call]}], blind=True)
    sent = result.messages[1]["tool_calls"][0]["custom"]["input"]
    assert sent == "SELECT id WHERE name = Person A" and result.restore(result.messages[1]) == message
    deltas = streamed({"tool_calls": [{"index": 0, "custom": {"input": piece}}]} for piece in cut(sent, 3))
    assert "".join(delta["tool_calls"][0]["custom"]["input"] for delta in deltas) == call["custom"]["input"]


@pytest.mark.parametrize("note", ["Person A", "Person A " * 200])
def test_a_tool_calls_arguments_are_whole_before_the_next_call_begins(note):
    pieces = cut(json.dumps({"note": note}), 1)
    *deltas, last = streamed({"tool_calls": [{"index": 0, "function": {"arguments": piece}}]} for piece in pieces)
    arguments = "".join(delta["tool_calls"][0]["function"]["arguments"] for delta in deltas)
    assert (json.loads(arguments), last) == ({"note": note.replace("Person A", NAME)}, {})


def test_each_value_of_an_earlier_tool_call_comes_back_as_it_was():
    arguments = json.dumps({"first": "Mary", "last": "Jones", "to": ["mary@a.example", "jones@b.example"]})
    message = {"role": "assistant", "tool_calls": [{"function": {"name": "add", "arguments": arguments}}]}
    result = decap.guard([CHAT[1], message], blind=True)
    assert not any(word in json.dumps(result.messages).lower() for word in ("mary", "jones"))
    assert result.restore(result.messages[1]) == message


def test_names_and_addresses_beside_escapes_in_a_tool_result_are_hidden_and_come_back():
    found = {"card": f"Hello\n{NAME}\nmary.jones@example.org", "referee": "Mrs Zo\u00eb"}
    result = decap.guard([{"role": "tool", "content": json.dumps(found)}], blind=True)
    sent = result.messages[0]["content"]
    assert json.loads(sent) == {"card": "Hello\nPerson A\nperson.a@example.com", "referee": "Person B"}
    assert json.loads(result.restore(sent)) == found


def test_names_in_a_schema_are_hidden_and_each_choice_comes_back_exactly(scripted_models):
    def request(people, about):
        properties = {"who": {"enum": people}, "sex": {"enum": ["male", "female"]}, "colour": {"enum": ["Emily"]}}
        schema = {"description": about, "properties": properties | {"mary_notes": {"type": "string"}}}
        return {"response_format": {"json_schema": schema}, "tools": [{"function": {"parameters": schema}}]}

    people, asked = [NAME, "Mary", "Ms Jones", "John Smith"], [{"role": "user", "content": f"Look up {NAME}."}]
    sent, hidden = blinded(
        request(people, f"Look up {NAME}, or her rival") | {"messages": asked}, scripted_models.blind
    )
    stand_ins = ["Person A", "Person A1", "Person A3", "Person B"]
    assert sent.pop("messages")[0]["content"] == "Look up Person A."
    assert sent == request(stand_ins, "Look up Person A, or her rival")
    assert json.loads(hidden.restore(json.dumps(stand_ins))) == people


def test_a_stand_in_is_never_a_key_of_the_schema(scripted_models):
    request = {"messages": [CHAT[1]], "response_format": {"properties": {"person_A": {}}}}
    _, hidden = blinded(request, scripted_models.blind)
    assert json.loads(hidden.restore('{"person_A": "Person B"}')) == {"person_A": NAME}


def test_a_record_in_an_earlier_tool_call_stays_hidden_and_comes_back():
    arguments = json.dumps({"name": NAME, "age": 67, "sex": "F", "room": 12})
    message = {"role": "assistant", "tool_calls": [{"function": {"name": "save", "arguments": arguments}}]}
    result = decap.guard([CHAT[1], message], blind=True)
    sent = json.loads(result.messages[1]["tool_calls"][0]["function"]["arguments"])
    assert sent == {"name": "Person A", "age": "Hidden1", "sex": "Hidden2", "room": 12}
    assert result.restore(result.messages[1]) == message


def test_the_user_gets_a_stable_opaque_id_and_metadata_is_blinded(scripted_models):
    def sent(user):
        metadata = {"employee": NAME, "by": "mj88@a.example", "env": "live"}
        return blinded({"messages": [CHAT[1]], "user": user, "metadata": metadata}, scripted_models.blind)[0]

    assert sent("mary")["metadata"] == {"employee": "Person A", "by": "person.b@example.com", "env": "live"}
    assert sent("mary")["user"] == sent("mary")["user"] != sent("john")["user"] and "mary" not in sent("mary")["user"]


def test_too_much_to_blind_is_refused():
    with pytest.raises(DecapError, match="too long to blind"):
        decap.guard([{"role": "tool", "content": "x" * (limits.MAX_BLIND_CHARS + 1)}], blind=True)


def test_a_long_text_takes_short_turns_at_the_models_and_is_blinded_alike(scripted_models):
    class Tagger(ScriptedTagger):
        def tag(self, texts):
            turns.append(sum(map(len, texts)))
            return super().tag(texts)

    turns, text = [], f"We met {NAME}, 54, at noon. " * 300 + "x" * 5_000
    blind = sharing.ModelThread().blinder(Tagger(), scripted_models.relevance)
    assert blind([text], ()).texts == scripted_models.blind([text]).texts
    assert sum(turns) == len(text) and max(turns) <= sharing.TAGGED_CHARS
