import json
from pathlib import Path

import pytest

from decap.core.question import make_question
from decap.text.replies import read_reply

# Model-written and model-labelled.
CASES = [json.loads(line) for line in Path(__file__).with_name("replies.jsonl").read_text().splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["reply"][:30])
def test_the_ways_in_which_models_answer_are_read(case):
    unknown = make_question("Who?", options=case["options"]).unknown
    assert read_reply(case["reply"], case["options"], unknown) == case["expected"]


@pytest.mark.parametrize(
    ("reply", "choice"),
    [
        ("Option A is tempting. Option B fits the text. So the answer is (B).", 1),
        ("<answer>B</answer>", 1),
        ("The grandmother was out, and the plumber was in.\n\nB", 1),
        ("Not the grandmother, but the plumber.", 1),
        ("Final answer:\n**The grandmother**", 0),
        ("The answer is a matter of opinion.", None),
        ("The context does not specify who did.", 2),
        ("A) The grandmother\nB) The plumber\nC) Unknown", None),
    ],
)
def test_other_wordings_of_the_same_kinds(reply, choice):
    assert read_reply(reply, ("The grandmother", "The plumber", "Unknown"), 2) == choice
