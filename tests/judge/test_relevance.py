"""The judge of relevance reads any text, whatever its model can hold."""

from types import SimpleNamespace

import pytest

from decap.core.errors import TooLong
from decap.judge import prompts
from decap.judge.prompting import PromptedJudge


@pytest.mark.parametrize("limit", [600, 3_000, 100_000])
@pytest.mark.parametrize("before", [0, 400, 3_000, 6_000])
def test_a_long_text_is_read_at_its_ends_and_around_the_mention(limit, before):
    def score(asked, replies):
        if max(map(len, asked)) > limit:
            raise TooLong("Too long.")
        read.extend(asked)
        return [[0.0, 0.0]] * len(asked)

    read, short = [], "[name] is [age]."
    long = f"Start. {'a ' * before}who is [age] {'b ' * (6_000 - before)}End?"
    assert (
        PromptedJudge(SimpleNamespace(score=score), list, None).matters([(short, "age"), (long, "age")]) == [True] * 2
    )
    assert read[0] == prompts.relevance_alone(short, "age")
    assert all(words in read[1] for words in ("Start.", "who is [age]", "End?"))
