import krippendorff
import numpy as np
import pytest

from summarizers.stats.alpha import LEVELS, alpha, alpha_of_judgements


def table_with_gaps(seed, units=40, raters=4):
    random = np.random.default_rng(seed)
    truth = random.integers(0, 5, (units, 1))
    chosen = np.where(random.random((units, raters)) < 0.6, truth, random.integers(0, 5, (units, raters)))
    return np.where(random.random((units, raters)) < 0.35, np.nan, np.array([1, 2, 4, 5, 9])[chosen])


def reference(table, level):
    return krippendorff.alpha(table.T, level_of_measurement=level)


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("seed", range(5))
def test_alpha_equals_the_krippendorff_packages(level, seed):
    table = table_with_gaps(seed)
    found = alpha(table, level, resamples=0)
    assert found.value == pytest.approx(reference(table, level))
    assert found.units == ((~np.isnan(table)).sum(axis=1) > 1).sum()
    assert found.interval is None


@pytest.mark.parametrize("level", LEVELS)
def test_the_interval_is_that_of_resampling_the_units_one_by_one(level):
    table = table_with_gaps(7, units=80)
    table = table[(~np.isnan(table)).sum(axis=1) > 1]
    random = np.random.default_rng(1)
    slow = [reference(random.choice(table, len(table)), level) for _ in range(1000)]
    assert alpha(table, level).interval == pytest.approx(np.quantile(slow, [0.025, 0.975]), abs=0.025)
    assert alpha(table, level) == alpha(table[::-1], level)


def test_judgements_may_be_text():
    judgements = [("s1", "a", "bad"), ("s1", "b", "bad"), ("s2", "a", "good"), ("s2", "b", "bad")]
    judgements += [("s3", "a", "good"), ("s3", "c", "good"), ("s4", "c", "neutral")]
    found = alpha_of_judgements(*zip(*judgements, strict=True))
    assert found.value == pytest.approx(1 - 5 * 2 / 18)


def test_resamples_with_one_class_do_not_spoil_the_interval():
    assert str(alpha([[1, 1], [2, 2]])) == "1.00 [1.00, 1.00]"


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize(
    ("table", "reason"),
    [
        ([], "nothing has been judged"),
        ([[1], [2], [3]], "only one rater"),
        ([[1, None], [2, None]], "only one rater"),
        ([[1, None], [None, 2]], "no item was judged by two"),
        ([[3, 3], [3, 3], [1, None]], "only one class"),
        ([[1, 2], [3, None]], "only one item"),
    ],
)
def test_alpha_is_undefined_with_a_reason(table, reason, level):
    found = alpha(table, level)
    assert (found.value, found.interval) == (None, None)
    assert str(found).startswith("undefined: ") and reason in found.reason
