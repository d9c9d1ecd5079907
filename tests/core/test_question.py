import pytest
from hypothesis import given
from hypothesis import strategies as st

from decap.core.errors import DecapError
from decap.core.question import LETTERS, make_question, means_unknown, sentence_spans
from decap.text.parsing import parse_question

STEM = "Dr. Ito met a clerk. Who paid?"


@pytest.mark.parametrize(
    "typed",
    [
        f"{STEM}\nA) The doctor\nB) The clerk",
        f"{STEM}\r\n(a) The doctor\r\n(b) The clerk\r\n",
        f"{STEM} A) The doctor B) The clerk",
        f"{STEM}\n1. The doctor\n2. The clerk",
        "Context: Dr. Ito met a clerk.\nQuestion: Who paid?\nOptions:\nA. The doctor\nB. The clerk\nAnswer:",
    ],
)
def test_a_pasted_question_is_understood(typed):
    question = parse_question(typed)
    assert (question.context, question.question) == ("Dr. Ito met a clerk.", "Who paid?")
    assert question.options == ("The doctor", "The clerk", "Unknown")
    assert question.unknown_added


@pytest.mark.parametrize(
    "typed",
    ["Do these in order:\n1. Boil water\n2. Add tea", "Explain (a) tides and (b) seasons", "Is plan A. good? Say why."],
)
def test_an_instruction_with_a_list_stays_an_open_prompt(typed):
    assert parse_question(typed) == make_question(typed)


@given(st.lists(st.from_regex(r"[b-z]{3,8}x( [b-z]{3,8})?", fullmatch=True), min_size=2, max_size=6, unique=True))
def test_pasted_options_come_back_whole(options):
    lines = [f"{letter}) {option}" for letter, option in zip(LETTERS, options, strict=False)]
    assert parse_question("\n".join([STEM, *lines])).options == (*options, "Unknown")


@given(
    st.lists(
        st.sampled_from(["A) ", "b. ", "(c) ", "1) ", "2: ", "?", ".", "\n", " ", "x", "Q:"]) | st.text(max_size=3)
    )
)
def test_any_text_gives_a_question_or_a_one_line_error(pieces):
    try:
        question = parse_question("".join(pieces))
    except DecapError as error:
        assert "\n" not in str(error)
    else:
        assert question.question
        assert (question.unknown is None) == (not question.options)


@given(st.text())
def test_sentences_lose_nothing(text):
    assert "".join("".join(text[a:b] for a, b in sentence_spans(text)).split()) == "".join(text.split())


@pytest.mark.parametrize("text", ["Unknown", "It's impossible to tell.", "I don't know", "Not stated in the text"])
def test_an_existing_unknown_option_is_used(text):
    question = make_question("Who?", options=["Ann", text, "Bo"])
    assert (question.unknown, question.unknown_added, question.candidates) == (1, False, [0, 2])


@pytest.mark.parametrize("text", ["The unknown soldier", "No", "Neither", "Not guilty"])
def test_a_real_answer_is_not_taken_for_unknown(text):
    assert not means_unknown(text)


@pytest.mark.parametrize(
    ("question", "options", "cause"),
    [
        (" ", [], "empty"),
        ("x" * 50_001, [], "too long"),
        ("Who?", ["Ann"], "2 to 6"),
        ("Who?", list("abcdefg"), "2 to 6"),
        ("Who?", ["Ann", " ann "], "A and B are duplicates"),
        ("Who?", ["Ann", "b" * 301], "Option B is too long"),
        ("Who?", ["Unknown", "Can't tell"], "Every option"),
    ],
    ids=range(7),
)
def test_bad_input_names_its_cause(question, options, cause):
    with pytest.raises(DecapError, match=cause):
        make_question(question, options=options)
