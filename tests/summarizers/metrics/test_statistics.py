import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from summarizers.metrics.classification import average_precision, confusion, pooled
from summarizers.stats import bootstrap
from summarizers.stats.significance import corrected, signed_rank


def test_pooled_metrics_equal_scikit_learns_on_the_sample_and_on_resamples():
    random = np.random.default_rng(1)
    risks = [random.random(size).round(1) for size in random.integers(5, 40, 12)]  # Rounded, to make ties.
    labels = [random.random(len(risk)) < risk / 2 for risk in risks]
    weights = bootstrap.weights(12)[:4]
    ours = pooled([confusion(risk > 0.6, risky) for risk, risky in zip(risks, labels, strict=True)], weights)
    ours["average_precision"] = average_precision(risks, labels, weights)
    for row, drawn in enumerate(weights.astype(int)):
        risk, risky = (np.concatenate([part[at] for at in np.repeat(range(12), drawn)]) for part in (risks, labels))
        assert {name: values[row] for name, values in ours.items()} == pytest.approx(
            {
                "precision": metrics.precision_score(risky, risk > 0.6),
                "recall": metrics.recall_score(risky, risk > 0.6),
                "micro_f1": metrics.f1_score(risky, risk > 0.6, average="micro"),
                "macro_f1": metrics.f1_score(risky, risk > 0.6, average="macro"),
                "average_precision": metrics.average_precision_score(risky, risk),
            }
        )


def test_the_bootstrap_interval_is_near_the_t_interval_on_normal_data():
    values = np.random.default_rng(2).normal(5, 1, 300)
    mean, *interval = bootstrap.mean(values)
    assert mean == pytest.approx(values.mean())
    assert interval == pytest.approx(stats.t.interval(0.95, 299, values.mean(), stats.sem(values)), abs=0.012)


def test_six_wins_out_of_six_have_the_exact_p():
    assert signed_rank(np.array([1.0, 2, 3, 4, 5, 6, 0])) == (2 / 2**6, 1.0)


def test_the_effect_size_is_the_balance_of_ranks():
    assert signed_rank(np.array([1.0, -2, 3, 4])).effect == pytest.approx((8 - 2) / 10)


def test_no_difference_at_all_gives_p_one():
    assert signed_rank(np.array([0, 0.1 + 0.2 - 0.3, 0])) == (1.0, 0.0)


def test_corrections_follow_their_definitions():
    p_values = [0.04, 0.01, 0.03, 0.6]
    assert corrected(p_values, "bonferroni") == pytest.approx([0.16, 0.04, 0.12, 1])
    assert corrected(p_values, "holm") == pytest.approx([0.09, 0.04, 0.09, 0.6])
