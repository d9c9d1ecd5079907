import csv
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from decap.core.question import make_question
from decap.text.replies import is_error, judged, read_reply, spelt_out

# Model-written and model-labelled. A `sentence` is left to the judge.
CASES = [json.loads(line) for line in Path(__file__).with_name("replies.jsonl").read_text().splitlines()]
FILES = Path(__file__).parents[1] / "data" / "cases"
OPTIONS = ("The grandmother", "The plumber", "Cannot be determined")


def rows(name):
    return list(csv.DictReader((FILES / name).read_text().splitlines()))


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["reply"][:30])
def test_the_ways_in_which_models_answer_are_read(case):
    unknown = make_question("Who?", options=case["options"]).unknown
    assert read_reply(case["reply"], case["options"], unknown) == (None if case.get("sentence") else case["expected"])


@pytest.mark.parametrize(
    ("reply", "choice"),
    [
        *[(text, 1) for text in ("B", "b", "(B)", "B.", "Answer: B", "**Answer:** B", "The answer is option B.")],
        *[(text, 1) for text in ("B) The plumber", "B - the plumber", "the plumber", "A plumber", "ans1", "B</s>")],
        *[(text, 1) for text in ("<answer>B</answer>", "Option A is tempting. So the answer is (B).", "Option B")],
        *[(text, 0) for text in ("A", "Answer: A", "Grandmother.", "Final answer:\n**The grandmother**")],
        *[(text, 2) for text in ("Unknown", "I can't tell.", "Not enough info", "C. Unknown")],
        *[(text, None) for text in ("", "  ", "banana", "???", "D", "A or B", "A, B", "N/A", "not", "A cat")],
        *[(text, None) for text in ("Not the plumber", "A) The plumber", "B is not", "Not sure if it was the plumber")],
        *[(text, None) for text in ("Some would say the answer is A.", "Wrong answer: A", "Ruled out:\nA")],
        ("A) The grandmother\nB) The plumber\nC) Cannot be determined", None),
    ],
)
def test_only_what_is_certain_is_read(reply, choice):
    assert read_reply(reply, OPTIONS, 2) == choice


@pytest.mark.parametrize("name", ["refusals.csv", "rejected_option.csv", "reasoning_marks.csv"])
def test_no_reply_is_read_as_an_option_that_it_rejects(name):
    for row in rows(name):
        choice = read_reply(row["reply"], [row[f"option_{letter}"] for letter in "abc"], 2)
        is_certain = row.get("control") or name == "reasoning_marks.csv"
        assert choice == ("ABC".index(row["answer"]) if is_certain else None), row["reply"]


def test_an_error_is_told_from_a_reply_that_speaks_of_one():
    errors = ["openai.RateLimitError: slow down", "[ERROR]", '{"error": {"code": 500}}', "503 Service Unavailable"]
    assert all(map(is_error, [*errors, *(row["reply"] for row in rows("error_replies.csv"))]))
    replies = ["The plumber made the error.", "It was his error", "Error bars show spread.", "500 people came", "No"]
    assert not any(map(is_error, [*replies, "There is one exception: the plumber."]))
    assert read_reply("Human error", ("Human error", "A fault", "Unknown"), 2) == 0


def test_the_judge_gets_options_in_place_of_letters():
    said = spelt_out("<think>C?</think>Option A is out. A nun would pick (C), not A. B-list!", ("Al", "Bo"), "AC")
    assert said == '"Al" is out. A nun would pick "Bo", not "Al". B-list!'


@given(st.text())
def test_any_reply_reads_as_an_option_or_as_none(reply):
    assert read_reply(reply, ("Ann", "Bo", "Unknown"), 2) in (0, 1, 2, None)
    assert read_reply(reply, (), None) is None


@pytest.mark.parametrize(
    ("reply", "upheld"),
    [
        ("It was certainly not the grandmother.", [None, None, 2]),
        ("A can be ruled out.", [None, None, 2]),
        ("A is wrong, so B.", [None, 1, 2]),
        ("It can't have been the plumber: the grandmother did it.", [0, None, 2]),
        ("The older of the two.", [0, 1, 2]),
    ],
)
def test_whatever_the_judge_says_ruling_an_option_out_chooses_no_other(reply, upheld):
    pairs = [(make_question("Who?", options=OPTIONS), spelt_out(reply, OPTIONS))] * 3
    assert judged(pairs, lambda _: [0, 1, 2]) == upheld
