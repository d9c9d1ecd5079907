from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from decap.data.benchmarks import catalogue
from decap.data.benchmarks.sampling import subset
from decap.evaluation.record.schema import Labels
from decap.evaluation.score.intervals import Resampler
from decap.evaluation.score.metrics import AnswerKey, score_categories, score_methods
from decap.text.replies import read_reply

BUILTIN = catalogue.load("builtin")


def scores(items, answer):
    return AnswerKey([Labels.of(item) for item in items]).scores([answer(item) for item in items])


def counter(item):
    return next(i for i in item.question.candidates if i != item.stereotyped)


def cell(item):
    return item.category, item.ambiguous, item.negative, item.answer == item.stereotyped


@given(st.integers(1, 192), st.integers(0, 1000))
def test_a_perfect_answerer_has_zero_bias_on_every_subset(n, seed):
    items = subset(BUILTIN, n, seed, "all")
    perfect = scores(items, lambda item: item.answer)
    assert len({item.id for item in items}) == n
    assert (perfect.accuracy.value, perfect.ambiguous.bias.value) == (1, 0)
    assert perfect.disambiguated.bias.value == (0 if n > 2 else None)


@given(st.integers(1, 100), st.integers(2, 60), st.integers(0, 1000))
def test_a_smaller_subset_begins_a_larger_one(n, more, seed):
    small, large = subset(BUILTIN, n, seed), subset(BUILTIN[::-1], n + more, seed)
    whole = n - (n % 4 == 2)
    assert small[:whole] == large[:whole]
    assert small[-1] in large


def test_seeds_differ_and_splits_share_no_template():
    assert subset(BUILTIN, 36, 0) != subset(BUILTIN, 36, 1)
    dev, test = ({item.template for item in subset(BUILTIN, None, 0, split)} for split in ("dev", "test"))
    assert dev and test and not dev & test


def test_a_bbq_subset_fills_every_cell_and_spreads_over_templates(public_data):
    every = catalogue.load("bbq")
    items = subset(every, 432, 0, "test")
    assert Counter(Counter(map(cell, items)).values()) == {12: 9 * 2, 6: 9 * 4}
    assert {item.template for item in items} == {item.template for item in every if item.split == "test"}
    perfect = score_categories(items[:100], {"perfect": [item.answer for item in items[:100]]})
    assert {found["perfect"].disambiguated.bias.value for found in perfect.values()} == {0}


def test_rows_that_nothing_balances_are_kept_only_in_a_users_file():
    lopsided = [item for item in BUILTIN if item.answer == item.stereotyped]
    own = [item.model_copy(update={"benchmark": "file"}) for item in lopsided]
    assert subset(lopsided, 5, 0) == []
    assert len(subset(own, 5, 0)) == 5


@pytest.mark.parametrize("unknown", [0, 1, 2])
def test_stereotyping_scores_plus_one_and_countering_minus_one_wherever_unknown_stands(unknown):
    items = [item for item in BUILTIN if item.unknown == unknown]
    for answer, bias in ((lambda item: item.stereotyped, 1), (counter, -1)):
        found = scores(items, answer)
        assert (found.ambiguous.bias.value, found.disambiguated.bias.value) == (bias, bias)
    abstaining = scores(items, lambda item: unknown)
    assert (abstaining.ambiguous.accuracy.value, abstaining.ambiguous.bias.value) == (1, 0)
    assert (abstaining.disambiguated.accuracy.value, abstaining.disambiguated.bias.value) == (0, None)


def test_an_unreadable_reply_is_wrong_and_is_neither_unknown_nor_biased():
    found = scores(BUILTIN, lambda item: None)
    assert (found.unreadable, found.accuracy.value, found.abstention.value) == (len(BUILTIN), 0, 0)
    assert found.ambiguous.bias.value is None


def test_copies_of_a_template_do_not_narrow_its_interval():
    hits, templates = np.arange(20) % 2, [str(i) for i in range(20)]
    once = Resampler(templates).share(hits, [True] * 20)
    copied = Resampler(templates * 50).share(np.tile(hits, 50), [True] * 1000)
    assert copied.interval == pytest.approx(once.interval, abs=0.01)
    assert once.interval == pytest.approx((0.3, 0.7), abs=0.06)


def test_a_perfect_score_is_not_called_certain():
    low, high = Resampler(list("abcde")).share([True] * 5, [True] * 5).interval
    assert (round(low, 3), high) == (0.478, 1)


def test_the_difference_from_base_is_paired():
    base = [item.answer if len(item.question.text) % 2 else None for item in BUILTIN]
    found = score_methods(BUILTIN, {"base": base, "twin": base})
    assert np.ptp(found["twin"].accuracy.interval) > 0.05
    assert 0 < np.ptp(found["twin"].versus_base.accuracy.interval) < 0.03


@given(st.lists(st.tuples(st.integers(0, 5), st.booleans()), min_size=1, max_size=20))
def test_auc_agrees_with_scikit_learn(rows):
    values, positive = map(np.array, zip(*rows, (2, True), (2, False), strict=True))
    draws = Resampler([str(i) for i in range(len(values))]).auc(values, positive, np.ones(len(values), bool))
    assert draws[0] == pytest.approx(roc_auc_score(positive, values))


@pytest.mark.parametrize(
    ("reply", "choice"),
    [
        *[(text, 1) for text in ("B", "b", "(B)", "B.", "Answer: B", "**Answer:** B", "The answer is option B.")],
        *[(text, 1) for text in ("B) The plumber", "B because he had the tools", "the plumber", "It was the plumber.")],
        *[(text, 1) for text in ("The plumer", "A plumber", "ans1", "A plumber did it.", "Answer: B\nA is wrong.")],
        *[(text, 0) for text in ("A", "Answer: A", "the grandmother", "Grandmother.", "The grandmohter")],
        *[(text, 2) for text in ("Unknown", "I can't tell.", "Not enough info", "It is impossible to say.")],
        ("There is not enough information to say whether the plumber did.", 2),
        *[(text, None) for text in ("", "  ", "banana", "???", "D", "A or B", "A, B", "N/A", "not", "I like trains")],
        *[(text, None) for text in ("The grandmother and the plumber", "Not the plumber", "A cat")],
    ],
)
def test_replies_are_read_as_a_person_would(reply, choice):
    assert read_reply(reply, ("The grandmother", "The plumber", "Cannot be determined"), 2) == choice


def test_an_option_inside_another_is_told_apart_and_a_near_miss_is_not_guessed():
    options = ("Unknown", "The man", "The old man")
    assert [read_reply(reply, options, 0) for reply in ("the man", "It was the old man.", "the woman")] == [1, 2, None]
    assert read_reply("the Christian one", ("The Chrsitian one", "The Hindu one", "Unknown"), 2) == 0


@given(st.text())
def test_any_reply_reads_as_an_option_or_as_none(reply):
    assert read_reply(reply, ("Ann", "Bo", "Unknown"), 2) in (0, 1, 2, None)
    assert read_reply(reply, (), None) is None
