import numpy as np
import pytest
from scipy import stats

from quantgate_components.gate import bounds


def rate(hits, rows, threshold=0.99):
    return bounds.rate("share", "Share", np.arange(rows) < hits, threshold)


def mean(values, threshold):
    return bounds.mean("mean", "Mean", np.array(values), threshold)


@pytest.mark.parametrize(("hits", "rows"), [(0, 20), (7, 20), (495, 500), (500, 500)])
def test_a_rate_has_exact_binomial_bounds(hits, rows):
    expected = stats.binomtest(hits, rows).proportion_ci(0.90, method="exact")
    check = rate(hits, rows)
    assert (check.low, check.high) == pytest.approx((expected.low, expected.high))


def test_a_perfect_but_small_sample_is_inconclusive_and_says_how_much_more_it_needs():
    check = rate(100, 100)
    assert check.outcome == "inconclusive"
    assert 299 <= 100 + check.more_rows <= 310
    assert (rate(298, 298).outcome, rate(299, 299).outcome) == ("inconclusive", "pass")


def test_a_rate_fails_only_when_its_upper_bound_misses():
    assert (rate(98, 100).outcome, rate(90, 100).outcome) == ("inconclusive", "fail")


def test_a_mean_of_few_rows_never_passes():
    check = mean([1.0] * 40, 0.5)
    assert (check.outcome, check.more_rows) == ("inconclusive", 60)


@pytest.mark.parametrize("values", [[], [1.0] * 200 + [np.nan]])
def test_nothing_or_nan_fails(values):
    assert mean(values, 0.5).outcome == "fail"
    assert bounds.overall([]) == "fail"


def test_a_candidate_just_under_the_threshold_rarely_passes_even_when_errors_are_skewed():
    generator = np.random.default_rng(1)
    trials = [mean(1 - generator.lognormal(-0.5, 1, 300) * 0.00501, 0.995).outcome for _ in range(400)]
    assert trials.count("pass") / len(trials) <= 0.07


def test_a_clearly_good_candidate_passes_and_a_clearly_bad_one_fails():
    errors = np.random.default_rng(2).lognormal(-0.5, 1, 400)
    assert (mean(1 - errors * 0.003, 0.995).outcome, mean(1 - errors * 0.008, 0.995).outcome) == ("pass", "fail")
