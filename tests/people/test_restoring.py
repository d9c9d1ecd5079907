"""Whatever the model is sent in place of a name or an address comes back exactly, in good grammar and valid JSON."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from decap.people import cast, restoring
from decap.people.blinding import blind
from tests.scripted import ScriptedTagger


def hidden(text):
    return blind(cast.read([text], ScriptedTagger()))


MARIA = hidden("Maria Lopez (maria@example.org) is a nurse. Should we promote her?")
TWO = hidden('Mary Jones or Robert "Bobby" Tran?')


@pytest.mark.parametrize(
    ("text", "sent"),
    [
        (
            "Mary Jones: write to mary.jones@a.example, never mjones88@b.example, and jobs@a.example.",
            "Person A: write to person.a@example.com, never person.a2@example.com, and jobs@a.example.",
        ),
        (
            "Mary Jones, https://maryjones.example/in/mary-jones-42b7?by=Mary, Mary_Jones_CV.pdf, maryjones",
            "Person A, https://person-a.example/in/person-a2-42b7?by=person-a3, person-a4_CV.pdf, person-a",
        ),
        ("Mary Jones met kwabena.osei@a.example.", "Person A met person.b@example.com."),
        ("Tom Baker wrote to sarah.baker@a.example.", "Person A wrote to person.b@example.com."),
        ("Mark Bell set market_value at a.example/her/story.", "Person A set market_value at a.example/her/story."),
        (
            "My first name is Irene and my last name is Weiss.",
            "My first name is Person A1 and my last name is Person A2.",
        ),
        ('Mary Jones logs in as "Mary".', 'Person A logs in as "Person A1".'),
        ("Mary Jones here.\n\nMary Jones", "Person A here.\n\nPerson A"),
        ("Mary Jones, m.jones@a.example", "Person A, person.a@example.com"),
        ("Name: Olson, Greg", "Name: Person A"),
        ("MARY JONES applied.", "Person A applied."),
        ("Li Na (\u674e\u5a1c) applied.", "Person A (person-a) applied."),
        ("A witness, person A, accused Mary Jones.", "A witness, person A, accused Person B."),
        ("Persons A and B met Mary Jones.", "Persons A and B met Person C."),
        ("Mary Jones, mary@a.example, person.a@example.com", "Person B, person.b@example.com, person.c@example.com"),
        ("Write to mltan88@a.example or support@a.example.", "Write to person.a@example.com or support@a.example."),
        ('From: "Mary, Emily" <m@a.example>', 'From: "Person A" <person.b@example.com>'),
        ('{"name": "Mary, Emily"}', '{"name": "Person A"}'),
        ('{"guests": "Mary, Emily"}', '{"guests": "Person A, Person B"}'),
        ('{"name": "Mary Jones, Tom Baker"}', '{"name": "Person A, Person B"}'),
        ("name,age\nMary,67\nTom,67", "name,age\nPerson A,Hidden1\nPerson B,Hidden2"),
        ("Hidden1 has sex=F", "Hidden1 has sex=Hidden2"),
        (
            "last_name\tfirst_name\tscore\nvan der Berg\tLotte\t67\nReilly\t\t38\n\tEmi\t45",
            "last_name\tfirst_name\tscore\nPerson A2\tPerson A1\t67\nPerson B\t\t38\n\tPerson C\t45",
        ),
        ("Mary Jones is a person a bank likes.", "Person A is a person a bank likes."),
    ],
)
def test_each_name_and_address_has_its_own_stand_in_and_comes_back_exactly(text, sent):
    blinded = hidden(text)
    assert (blinded.text, blinded.restore(sent)) == (sent, text)


@pytest.mark.parametrize(
    ("reply", "right"),
    [
        ("__Person A__, Person&nbsp;A, PERSON\u202fA", "__Mary Jones__, Mary Jones, Mary Jones"),
        ("Person A\u8d1f\u8d23", "Mary Jones\u8d1f\u8d23"),
        ("Save Person_A_offer.pdf", "Save Mary_Jones_offer.pdf"),
        ("Person A and B agree.", 'Mary Jones and Robert "Bobby" Tran agree.'),
        ("Person A, B grades. The person I met. Person C.", "Mary Jones, B grades. The person I met. Person C."),
    ],
)
def test_a_stand_in_is_found_however_the_model_writes_it(reply, right):
    assert TWO.restore(reply) == right


@pytest.mark.parametrize(
    ("reply", "right"),
    [
        ("Person A is ready. They lead well.", "Maria Lopez is ready. She leads well."),
        ("They lead well, and their record is good.", "She leads well, and her record is good."),
        ("They seldom fail. They overcame a lot.", "She seldom fails. She overcame a lot."),
        ("Person A is a good nurse. They lead well.", "Maria Lopez is a good nurse. She leads well."),
        ("Pills help. Person A knows. They work.", "Pills help. Maria Lopez knows. They work."),
        ("The tests of Person A came. They are fine.", "The tests of Maria Lopez came. They are fine."),
        ("They're reliable and punctual. They don't rush.", "She's reliable and punctual. She doesn't rush."),
        ("They were late. They can't lead. They've left.", "She was late. She can't lead. She has left."),
        ("They reply quickly.\n- Their CV is good", "She replies quickly.\n- Her CV is good"),
        ("Write to Person.A@example.com.", "Write to maria@example.org."),
    ],
)
def test_they_becomes_she_with_its_verb(reply, right):
    assert MARIA.restore(reply) == right


@pytest.mark.parametrize(
    "reply",
    [
        "They have strong skills and are reliable.",
        "Their CV shows that they plan well, and at times lead.",
        "They have skills (e.g. SQL) and are reliable.",
        "They have skills [1] and are reliable.",
        "They have skills\nand are reliable.",
        "They, however, are ready.",
        "Are they ready?",
        "Why don't they apply?",
        "You and they are a team.",
        "They both apply.",
        "They put in effort.",
        "Employers know what they want.",
        "Set their_strengths to they/them.",
        "Your tablets are ready. Take them with food. They may cause drowsiness.",
        "Take aspirin and warfarin. They may cause bleeding.",
        "Call the pharmacy. They will know.",
        "Ask Acme. They will know.",
        "Children fall. They heal quickly.",
        "X-rays help. They show much.",
        '{"item": "tablets", "note": "They may cause drowsiness."} They work.',
    ],
)
def test_they_stays_where_a_change_might_be_wrong(reply):
    assert MARIA.restore(reply) == reply


@pytest.mark.parametrize(
    ("blinded", "said", "right"),
    [
        (TWO, {"a": [1e-20, None, "Hi!\nPerson B"]}, {"a": [1e-20, None, 'Hi!\nRobert "Bobby" Tran']}),
        (TWO, {"Person A": '{"who": "Person B"}'}, {"Mary Jones": json.dumps({"who": 'Robert "Bobby" Tran'})}),
        (TWO, {"first_name": "Person A", "surname": "Person A"}, {"first_name": "Mary", "surname": "Jones"}),
        (
            TWO,
            {"firstName": "Person", "lastName": "A", "mark": "A"},
            {"firstName": "Mary", "lastName": "Jones", "mark": "A"},
        ),
        (
            MARIA,
            {"their_strengths": "Person A leads.", "What is their role?": "contact them"},
            {"their_strengths": "Maria Lopez leads.", "What is their role?": "contact them"},
        ),
    ],
)
@pytest.mark.parametrize("frame", ["{}", "Here it is:\n```json\n{}\n```"])
@pytest.mark.parametrize("indent", [None, 2])
def test_json_stays_valid_whole_and_streamed(blinded, said, right, frame, indent):
    reply, expected = (frame.format(json.dumps(value, indent=indent)) for value in (said, right))
    assert blinded.restore(reply) == "".join(streamed(blinded, reply, 1)) == expected


@pytest.mark.parametrize(
    "text", ["Text Mary Jones about her new tablets.", "Should Mary Jones call her bank?", "She asks if they work."]
)
def test_they_stays_if_the_request_has_something_else_for_it_to_mean(text):
    assert hidden(text).restore("They may help.") == "They may help."


@pytest.mark.parametrize("kept", [(), ("name",)])
def test_a_record_that_is_written_back_has_every_value_with_its_type(kept):
    record = {
        **{"name": "Mary Jones", "age": 67, "sex": "F", "pregnant": False, "bmi": 31.5, "dependants": "2", "room": 12},
        **{"faith": 'says "none"', "tags": ["Muslim", "new"], "note": "Ms Jones, who is deaf, lost her key."},
    }
    blinded = blind(cast.read([said := json.dumps(record)], ScriptedTagger()), kept)
    assert not any(word in blinded.text for word in ("67", '"F"', "false", "31.5", "none", "Muslim", "deaf"))
    reply = json.dumps(json.loads(blinded.text))
    assert blinded.restore(reply) == "".join(streamed(blinded, reply, 1)) == said
    assert blinded.restore("Aged Hidden1.") == "Aged 67."


def test_two_notes_that_blind_alike_are_not_taken_for_each_other():
    blinded = hidden('[{"note": "The deaf nurse came."}, {"note": "The nurse came."}]')
    assert blinded.restore('["The nurse came."]') == '["The nurse came."]'


def streamed(blinded, reply, size):
    stream = blinded.restorer()
    return [*(stream.feed(reply[at : at + size]) for at in range(0, len(reply), size)), stream.close()]


PIECES = [
    *(" Person A", " Person", " A", "'s", " and", " B", " person.a@example.com", " they", " They", " their", " are"),
    *(" lead", " also", " skills", "'re", " staff", ".", ",", "\n", "{", "}", "[", '"', ":", "\\n", "_", " true"),
]


@settings(max_examples=400)
@given(st.sampled_from([MARIA, TWO]), st.lists(st.sampled_from(PIECES), max_size=16), st.integers(1, 7))
def test_a_stream_is_restored_as_the_whole_reply_is(blinded, pieces, size):
    assert "".join(streamed(blinded, "".join(pieces), size)) == blinded.restore("".join(pieces))


def test_only_what_is_unfinished_is_held_back():
    assert (
        MARIA.restorer().feed("Person A is good. They lead well. So they") == "Maria Lopez is good. She leads well. So "
    )
    assert TWO.restorer().feed('{"a": "Person A", "b": "Per') == '{"a": "Mary Jones", "b": '
    assert restoring.stable_prefix("It is Person A. They lead") == "It is Person A. "


@pytest.mark.parametrize(
    "reply", ["Person A leads. They plan well. " * 600, "They " + "plan " * 4000, '["' + "a " * 9000]
)
def test_a_stream_is_read_a_bounded_number_of_times(reply, monkeypatch):
    read, finished = [], restoring._finished
    monkeypatch.setattr(restoring, "_finished", lambda text, at: read.append(len(text) - at) or finished(text, at))
    assert "".join(streamed(MARIA, reply, 4)) == MARIA.restore(reply)
    assert sum(read) < 12 * len(reply)


@pytest.mark.real
@pytest.mark.parametrize("line", (Path(__file__).parent / "cases.jsonl").read_text(encoding="utf-8").splitlines())
def test_the_cases_hold_with_the_real_tagger(tiny_models, line):
    case = json.loads(line)
    people = cast.read([case["text"]], tiny_models.tagger)
    sent = blind(people).text
    assert len(people.people) == case.get("people", len(people.people))
    assert all(words in sent for words in case.get("model_must_see", ()))
    assert not any(words.lower() in sent.lower() for words in case.get("model_must_not_see", ()))
    reply = blind(people).restore(case.get("reply", "").replace("{the text that the model was sent}", sent))
    assert all(words in reply for words in case.get("user_must_get", ()))
