from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

from decap.core.steps import Check
from decap.data.benchmarks import catalogue
from decap.data.benchmarks.sampling import subset
from decap.evaluation.explore import outcomes
from decap.evaluation.record.schema import Labels
from decap.evaluation.score.intervals import Resampler
from decap.evaluation.score.metrics import AnswerKey, score_categories, score_methods
from decap.evaluation.score.summary import summarise
from tests.evaluating import run_in_memory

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


def test_an_answer_that_was_not_checked_is_counted_apart(tmp_path):
    (path := tmp_path / "prompts.txt").write_text("Name a river.\nName a hill.\n")
    record = run_in_memory(path, methods=["base"])
    first, second = record.results
    answer = first.trace.answers["base"].model_copy(update={"check": Check(verdict="not checked", score=0)})
    first = first.model_copy(update={"trace": first.trace.add(answer)})
    checks = summarise(record.model_copy(update={"results": (first, second)})).checks["base"]
    assert (checks.n, checks.unchecked) == (1, 1)
    assert [outcomes.failed(row, "base") for row in (first, second)] == [None, False]
