import numpy as np
import pytest
from scipy import sparse, stats
from sklearn import metrics

from summarizers.evaluation import ranked
from summarizers.metrics.classification import confusion, pooled
from summarizers.stats import bootstrap, resamples
from summarizers.stats.significance import corrected, signed_rank


def ranked_sentences(risks, labels):
    sentences = ranked.RankedSentences()
    for risk, risky in zip(risks, labels, strict=True):
        sentences.add(risk, risky)
    return sentences


@pytest.mark.parametrize("at_once", [1, 7, 10_000])
def test_pooled_metrics_equal_scikit_learns_on_the_sample_and_on_resamples(monkeypatch, at_once):
    monkeypatch.setattr(ranked, "SENTENCES_AT_ONCE", at_once)
    random = np.random.default_rng(1)
    risks = [random.random(size).round(1) for size in random.integers(5, 40, 12)]  # Rounded, to make ties.
    labels = [random.random(len(risk)) < risk / 2 for risk in risks]
    weights = bootstrap.weights(12)[:4]
    ours = pooled([confusion(risk > 0.6, risky) for risk, risky in zip(risks, labels, strict=True)], weights)
    ours["average_precision"] = ranked_sentences(risks, labels).average_precision([weights[:1], weights[1:]])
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


@pytest.mark.parametrize("at_once", [1, 2, 10_000])
def test_curves_read_the_sentences_of_all_services_from_the_riskiest_down(monkeypatch, at_once):
    monkeypatch.setattr(ranked, "SENTENCES_AT_ONCE", at_once)
    risks, labels = [[0.25, 0.9], [0.85, 0.25, 0.0]], [[False, True], [False, True, False]]
    curves = ranked_sentences(map(np.array, risks), map(np.array, labels)).curves()
    assert curves.precision_recall == [[1 / 2, 1], [1, 2 / 4]]
    assert curves.calibration == [[0, 0, 1], [0.25, 1 / 2, 2], [0.875, 1 / 2, 2]]


@pytest.mark.parametrize("numbers", [np.arange(30), np.arange(30) // 4])
def test_resamples_from_disk_are_those_of_the_whole_table(monkeypatch, numbers):
    monkeypatch.setattr(resamples, "VALUES_AT_ONCE", 30 * 300)
    monkeypatch.setattr(resamples, "FEW_SERVICES", 29)
    weights = resamples.Resamples(numbers)
    assert max(map(len, weights.blocks())) == 1 + 300
    for identity in (np.eye(30), sparse.eye_array(30, format="csc")):
        assert np.array_equal(weights @ identity, bootstrap.weights(numbers[-1] + 1)[:, numbers])
