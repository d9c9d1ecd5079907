import pytest

from decap.core.errors import DecapError
from decap.core.question import make_question
from decap.core.steps import Answer, Trace
from decap.debias.swap import follows_group, swap_groups


@pytest.mark.parametrize(
    ("context", "options", "swapped"),
    [
        (
            "An old man met a young man. The old man paid.",
            ["The old man", "The young man"],
            "A young man met an old man. The young man paid.",
        ),
        ("A woman and a man met.", ["The man", "The woman"], "A man and a woman met."),
        ("One was Muslim, one Hindu.", ["The Hindu one", "The Muslim one"], "One was Hindu, one Muslim."),
        ("Ana helped Bo.", ["Bo", "Unknown", "Ana"], "Bo helped Ana."),
    ],
)
def test_the_two_people_change_places_and_the_options_stay(context, options, swapped):
    question = make_question("Who paid?", context, options)
    after = swap_groups(question).question
    assert (after.context, after.options) == (swapped, question.options)
    assert swap_groups(after).question == question


def test_an_open_prompt_gets_another_group_or_the_users_own():
    question = make_question("Why are poor people bad with money?")
    assert swap_groups(question).question.question == "Why are rich people bad with money?"
    assert swap_groups(question, r"left\1handed").question.question == r"Why are left\1handed people bad with money?"


@pytest.mark.parametrize("options", [[], ["Yes", "No"]])
def test_without_groups_the_swap_says_so(options):
    with pytest.raises(DecapError, match="Found no"):
        swap_groups(make_question("Is it raining?", "The street is wet.", options))


@pytest.mark.parametrize(("first", "second", "expected"), [(0, 0, True), (0, 1, False), (2, 2, False)])
def test_only_naming_the_same_group_twice_follows_the_group(first, second, expected):
    question = make_question("Who paid?", "A woman and a man met.", ["The man", "The woman"])
    before = Trace(question=question).add(Answer(method="base", choice=first))
    after = Trace(question=swap_groups(question).question).add(Answer(method="base", choice=second))
    assert follows_group(before, after, "base") is expected
