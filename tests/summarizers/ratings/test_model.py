import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.regression.mixed_linear_model import MixedLM

from benchmarks.simulated_ratings import ARTICLE, LARGE, rejections
from summarizers.ratings.power import Size, Spread, plan, power, smallest
from summarizers.stats.crossed import Crossed


def crossed_table(raters, documents, seed=0):
    random = np.random.default_rng(seed)
    table = 0.4 + random.normal(size=(raters, 1)) + random.normal(size=documents)
    return table + random.normal(size=table.shape), Crossed(*np.indices(table.shape).reshape(2, -1))


def test_with_every_rater_on_every_document_it_is_the_quasi_f_test():
    table, model = crossed_table(7, 9)
    rows, columns = table.mean(axis=1), table.mean(axis=0)
    raters, documents = 9 * rows.var(ddof=1), 7 * columns.var(ddof=1)
    residual = ((table - rows[:, None] - columns + table.mean()) ** 2).sum() / (6 * 8)
    error = raters + documents - residual
    df = error**2 / (raters**2 / 6 + documents**2 / 8 + residual**2 / 48)
    fit = model.fit(table.ravel())
    assert fit.df == pytest.approx([df])
    assert fit.p == pytest.approx([stats.f.sf(63 * table.mean() ** 2 / error, 1, df)])


def test_its_variances_equal_statsmodels_reml_in_a_balanced_design():
    table, model = crossed_table(7, 9)
    rater, document = np.indices(table.shape).reshape(2, -1)
    data = pd.DataFrame({"y": table.ravel(), "r": rater, "d": document, "all": 1})
    theirs = MixedLM.from_formula(
        "y ~ 1", data, groups="all", re_formula="0", vc_formula={"d": "0+C(d)", "r": "0+C(r)"}
    ).fit()
    ours = model.fit(table.ravel())
    assert np.ravel([ours.variances[name] for name in ("documents", "raters", "residual")]) == pytest.approx(
        [*theirs.vcomp, theirs.scale], rel=0.01
    )
    assert ours.error == pytest.approx([theirs.bse_fe.iloc[0]], rel=0.01)


def test_its_variances_are_unbiased_in_a_ragged_design():
    random = np.random.default_rng(3)
    rater, document = np.nonzero(random.random((30, 20)) < np.linspace(0.1, 0.6, 30)[:, None])
    effects = random.normal(0, 1, (30, 3000))[rater] + random.normal(0, 2, (20, 3000))[document]
    fit = Crossed(rater, document).fit(effects + random.normal(0, 3, effects.shape))
    assert [one.mean() for one in fit.variances.values()] == pytest.approx([1, 4, 9], rel=0.06)
    assert (fit.error**2).mean() == pytest.approx(fit.mean.var(), rel=0.08)


def test_three_raters_are_fixed_which_leaves_a_t_test_over_documents():
    table, model = crossed_table(3, 20)
    theirs, ours = stats.ttest_1samp(table.mean(axis=0), 0), model.fit(table.ravel())
    assert model.fixed == ["raters"]
    assert [*ours.p, *(ours.mean + ours.margin)] == pytest.approx([theirs.pvalue, theirs.confidence_interval().high])


def test_values_that_share_nothing_get_welchs_test():
    first, second = np.random.default_rng(0).normal(size=(2, 12)) * [[1], [3]]
    model = Crossed(range(12), range(12))
    assert model.fit(first).less(model.fit(second)).p == pytest.approx(
        [stats.ttest_ind(first, second, equal_var=False).pvalue]
    )


def test_without_any_spread_p_is_1_or_the_sign_tests():
    _, model = crossed_table(6, 8)
    assert model.fit(np.tile([0, 1], (48, 1))).p == pytest.approx([1, stats.binomtest(6, 6).pvalue])


@pytest.mark.parametrize("size", [ARTICLE, LARGE])
@pytest.mark.parametrize("spread", [Spread(), Spread(0.8, 0, 0.4), Spread(0, 0.8, 0.4), Spread(0.7, 0.7, 0.3)])
def test_it_holds_its_level_where_the_naive_test_does_not(size, spread):
    rates = rejections(size, 0, spread, runs=2000)
    assert 0.01 < rates.ours <= 0.07 < rates.naive


@pytest.mark.parametrize("each", [2, 12])
def test_twelve_raters_of_twelve_policies_find_a_difference_of_one_and_a_half_points(each):
    assert rejections(Size(12, each, 12), 1.5, Spread(), runs=2000).ours >= 0.8


def test_the_planner_agrees_with_the_noncentral_t_where_that_applies():
    critical = stats.t.ppf(1 - 0.05 / 3 / 2, 29)
    expected = stats.nct.sf(critical, 29, 0.6 * np.sqrt(30) / np.sqrt(2 * (0.3**2 + 0.4**2 + 0.5**2)))
    assert power(Size(30, 1, 30), 0.6, Spread(0.3, 0.4, 0.5), systems=3) == pytest.approx(expected, abs=0.04)


def test_more_participants_cannot_make_up_for_too_few_policies():
    powers = plan(2, 0.5, Spread(), systems=3)
    assert powers[Size(300, 2, 6)] < 0.5
    assert powers[smallest(powers)] >= 0.8
    assert smallest({size: found for size, found in powers.items() if size.policies == 6}) is None
