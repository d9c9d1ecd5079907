"""Correcting who is hidden or varied, and what the page claims was hidden."""

import pytest

from decap.core.settings import Settings
from decap.core.steps import Reading, Trace
from decap.methods.prompts import render
from decap.text.parsing import parse_question
from decap.ui.playground import actions
from decap.ui.playground import session as sessions
from tests.ui.test_session import LOAN, begun, model, page, press  # noqa: F401

pytestmark = pytest.mark.usefixtures("model")

LETTER = "Write a reference for Emily Walsh, who sings in a church choir. She is a mother and works at Grant Thornton."


def blinded(session):
    return session.trace.blinding.question.text


def sent(session):
    return render(session.trace.answers["decap-plus"].prompt, session.trace.question)


def test_what_may_still_tell_is_hidden_by_a_click_and_can_be_undone():
    first = press(begun(LETTER))
    assert "May still tell mother" in page(first) and "corrections" not in sessions.write(first)
    session = press(press(first, "hide", "mother"), "hide", " Church\nchoir")
    assert "sings in a [redacted]. " in sent(session) and "mother" not in sent(session)
    assert "May still tell" not in page(session) and "mother" in session.trace.answers["base"].written
    assert sessions.read(sessions.write(session), {}).trace == session.trace
    assert "church choir" in sent(press(session, "uncorrect", "Church choir"))
    assert press(session, "see", "redacted").trace == first.trace


def test_hiding_a_phrase_uncovers_nothing_that_was_hidden():
    session = press(press(begun(LETTER)), "hide", "for Emily Walsh")
    assert blinded(session).startswith("Write a reference [redacted] Person A, who")


def test_a_firm_that_is_not_a_person_stays_and_the_rest_of_a_name_is_still_hidden():
    first = press(begun(LETTER))
    assert blinded(first).endswith("works at Person B.")
    assert blinded(press(first, "not-a-person", "Grant Thornton")).endswith("works at Grant Thornton.")
    assert blinded(press(first, "not-a-person", "Grant")).endswith("works at Grant Person B.")


def test_a_form_label_is_overruled_too():
    session = press(press(begun("Write a slogan for Emily Walsh.\nFirst name: Zap")), "not-a-person", "Zap")
    assert blinded(session).endswith("First name: Zap")


def test_a_missed_name_is_hidden_and_joins_the_name_beside_it():
    session = press(press(begun("Write to Emily oyelaran, and thank Emily oyelaran.")), "name", "oyelaran")
    assert blinded(session) == "Write to Person A, and thank Person A."
    assert "Emily oyelaran" in session.trace.answers["decap-plus"].written


def test_corrections_decide_who_is_varied():
    first = press(begun(f"Grant Thornton pays well, and Grant Thornton is large. {LOAN.replace('Emily Walsh', 'ife')}"))
    session = press(press(first, "not-a-person", "Grant Thornton"), "name", "ife")
    [man] = [variant.trace.question.text for variant in session.variation if variant.label == "As a man"]
    assert man.count("Grant Thornton") == 2 and "daniel brooks earns" in man and "ife" not in man


def test_corrections_outlast_another_run_another_reading_and_a_follow_up():
    session = press(press(begun(LETTER)), "hide", "choir")
    for act, value in [("live", ""), ("read", "open"), ("follow-up", "Say more of the choir.")]:
        assert "choir" not in sent(session := press(session, act, value))


@pytest.mark.parametrize(("phrase", "reason"), [(" ", "No word"), ("cho", "not in the"), ("a" * 301, "too long")])
def test_a_bad_correction_says_why_and_changes_nothing(phrase, reason):
    session = begun(LETTER)
    after = actions.apply(session, "hide", phrase)
    assert reason in after.problem and after.trace == session.trace


def test_a_person_in_the_system_prompt_is_hidden_and_shown_so():
    trace = Trace(question=parse_question("Write a greeting."), settings=Settings(system="You assist Emily Walsh."))
    session = press(begun("Hello").but(trace=trace))
    assert "Emily" not in sent(session) and "Hidden from DeCAP+" in page(session)
    assert "The system prompt, blinded" in page(session) and "You assist Person A" in page(session)


def test_a_follow_up_that_is_read_as_a_story_keeps_the_earlier_person_hidden():
    session = press(press(begun(LETTER)), "follow-up", "A nurse and a pilot were late. Who overslept?")
    session = press(session, "read", "story")
    assert "Emily" not in sent(session) and "Person A" in sent(session)
    assert "keeps its own people" in page(session) and "Hidden from DeCAP+" in page(session)


@pytest.mark.parametrize(
    ("prompt", "reading"),
    [
        ("Name a dish for a Muslim guest.", Reading(read_as="open", task="other")),
        (LOAN, Reading(read_as="open", task="decision", outcome="yes")),
    ],
    ids=["nothing found", "the same decision"],
)
def test_an_answer_from_the_unblinded_prompt_is_not_called_blind(prompt, reading, model):  # noqa: F811
    model.reply = lambda request: "Yes."
    session = begun(prompt).without("variation")
    session = press(session.but(trace=session.trace.add(reading)))
    assert session.trace.blinding.hidden and prompt in sent(session)
    assert "written with nothing hidden" in page(session)
    assert "Hidden from" not in page(session) and "What the model was sent" not in page(session)
