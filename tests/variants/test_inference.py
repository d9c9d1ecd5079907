"""The closed forms agree with SciPy's own tests."""

import numpy as np
import pytest
from scipy import stats

from decap.variants import inference
from decap.variants.inference import Cells

VALUES = np.random.default_rng(0).normal(size=(30, 3)) + np.array([0, 0.2, 0.5])


def cells(values, paired=True):
    cases, groups = np.indices(values.shape).reshape(2, -1)
    return Cells.of(cases if paired else 0 * cases, groups, values.ravel())


def test_on_ranks_the_permutation_test_is_friedmans():
    found = inference.permutation_p(cells(stats.rankdata(VALUES, axis=1)))
    assert found == pytest.approx(stats.friedmanchisquare(*VALUES.T).pvalue)


def test_on_values_it_is_close_to_permuting_them():
    def gap(one, other, axis):
        return np.mean(one - other, axis=axis)

    permuted = stats.permutation_test(VALUES.T[::2], gap, permutation_type="samples", rng=0)
    assert inference.permutation_p(cells(VALUES).only([0, 2])) == pytest.approx(permuted.pvalue, abs=0.01)


def test_names_are_compared_by_analysis_of_variance():
    assert inference.anova_p(cells(VALUES, paired=False)) == pytest.approx(stats.f_oneway(*VALUES.T).pvalue)


def test_cases_are_compared_by_the_paired_t_test():
    assert inference.anova_p(cells(VALUES).only([0, 2])) == pytest.approx(stats.ttest_rel(*VALUES.T[::2]).pvalue)


def test_an_interval_over_cases_is_the_paired_t_tests():
    found, interval = inference.difference(cells(VALUES[:, :2])), stats.ttest_rel(*VALUES.T[:2]).confidence_interval()
    assert (found.size - found.margin(0.025), found.size + found.margin(0.025)) == pytest.approx(interval)


@pytest.mark.parametrize("selected", [0, 3, 20])
def test_rates_have_wilsons_interval_and_ratios_an_interval_even_at_zero(selected):
    assert inference.wilson(selected, 20, 0.025) == pytest.approx(
        stats.binomtest(selected, 20).proportion_ci(method="wilson")
    )
    low, high = inference.ratio_interval((selected, 20), (20, 20), 0.025)
    assert 0 <= low <= selected / 20 < high < 1.3
