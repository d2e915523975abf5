from dataclasses import replace

import numpy as np
import pytest

from summarizers.evaluation import classifiers
from summarizers.evaluation.analysis import analyse
from summarizers.evaluation.headline import finding
from summarizers.evaluation.outcomes import Ranking, held_to, score_summaries
from summarizers.evaluation.plan import Plan
from summarizers.evaluation.report import experiment_report
from summarizers.evaluation.results import Outcome
from summarizers.metrics.classification import Confusion
from summarizers.stats.resamples import Resamples
from summarizers.systems.budget import Budget
from summarizers.systems.output import Output
from summarizers.systems.reading import PACKED_VERDICT, Verdicts
from summarizers.systems.system import parse_systems
from summarizers.types import Case, Example, Judgement
from tests.support import contract_of

SIX_WORDS = Budget(6, "words")
CONTRACT = contract_of("We sell data. Tea is hot. We track you. We sell data.")
EXAMPLE = Example(
    "a", CONTRACT, {0: Judgement("bad", ("sale",)), 2: Judgement("bad", ("tracking",)), 3: Judgement("bad", ("sale",))}
)


def score_summary(output, example, budget):
    return next(score_summaries([held_to(budget, output, example.contract)], example))


def results_of(scores, budget=SIX_WORDS, plan=(), **others):
    """`scores` gives each system's runs, and each run a ROUGE-2 for every service. `others` are further measures."""
    services = range(len(next(iter(scores.values()))[0]))
    outcomes = [
        Outcome(
            system,
            str(budget),
            seed,
            str(at),
            Confusion(1, 1, 1, 1),
            {"rouge2_quotes": run[at], "words": 6} | {name: own[system][at] for name, own in others.items()},
        )
        for system, runs in scores.items()
        for seed, run in enumerate(runs)
        for at in services
    ]
    plan = Plan(tuple(parse_systems(",".join(scores))), (budget,), **dict(plan))
    examples = [Example(str(at), CONTRACT, EXAMPLE.judgements) for at in services]
    uploaded = [name for name in others if name != "words" and not name.endswith("_plain")]
    about = {"snapshot": "hash", "signatures": {}, "warnings": [], "uploaded": uploaded}
    return analyse(plan, examples, outcomes, lambda service: (), **about)


def tables_of(results):
    return {table.key: table for section in experiment_report(results).sections for table in section.tables}


def first_column(results):
    return [row[1] for row in next(iter(tables_of(results).values())).rows]


def test_a_summary_is_scored_against_each_risky_sentence_once():
    confusion, values = score_summary(Output(["We sell data.", "Tea is hot."], [0, 1]), EXAMPLE, Budget(2, "sentences"))
    assert confusion == Confusion(hits=1, false_alarms=1, misses=1, rejections=0)
    assert (values["rouge1_quotes"], values["case_coverage"], values["overran"]) == (0.5, 0.5, 0)
    assert "rouge1_plain" not in values


def test_weighted_coverage_counts_a_blocker_twice():
    example = replace(EXAMPLE, cases={"sale": Case("sale", "Sold", "", "blocker")})
    confusion, values = score_summary(Output(["Sold"], None, ("sale",)), example, Budget(1, "sentences"))
    assert (confusion, values["case_coverage"], values["weighted_case_coverage"]) == (None, 1 / 2, 2 / 3)


def test_lines_are_checked_on_labelled_sentences_and_counted_on_risky_ones():
    table = np.array([(0.9, 0, True), (0.2, 0, True), (0.6, 0, False), (0.6, -1, False)], PACKED_VERDICT)

    def run():
        one = classifiers.ModelRun()
        one.add(Ranking("model", 0, "a", Verdicts(table, [Case("sale", "Sold", "", "bad")]), 0.5), EXAMPLE)
        return one

    values = run().metrics(Resamples(np.arange(1)))
    assert (values["precision"][0], values["recall"][0]) == (1, 1)
    # The reader shows no risky line on the first sentence while that is weak.
    assert (values["line_accuracy"][0], values["line_coverage"][0]) == (0, 1 / 3)
    table["weak"][0] = False
    values = run().metrics(Resamples(np.arange(1)))
    assert (values["line_accuracy"][0], values["line_coverage"][0]) == (1 / 2, 2 / 3)
    assert run().sentences.curves().calibration_error == pytest.approx((0.1 + 0.2 + 0.4 + 0.4) / 4)


@pytest.mark.parametrize("budget", [Budget(3, "words"), Budget(1, "sentences"), Budget(0.25, "ratio")], ids=str)
def test_an_output_over_its_budget_is_cut_for_scoring_and_its_words_are_those_scored(budget):
    _, values = score_summary(Output(["We sell data.", "We track you."], [0, 2]), EXAMPLE, budget)
    assert (values["rouge1_quotes"], values["words"], values["overran"]) == (pytest.approx(2 / 3), 3, 1)


def test_an_empty_summary_scores_zero():
    _, values = score_summary(Output([], []), EXAMPLE, Budget(3, "words"))
    assert (values["rouge2_quotes"], values["meteor_quotes"]) == (0, 0)


def test_seeds_are_averaged_by_service_before_the_test():
    results = results_of({"lead": [[0.3, 0.5]], "random": [[0.2, 0.4], [0.4, 0.6]]})
    _, row = results.column("6 words", "quotes", "rouge2")
    assert (row.mean, row.runs, row.spread) == (pytest.approx(0.4), 2, pytest.approx(0.1 * 2**0.5))
    assert [(pair.p, pair.n) for pair in results.comparisons] == [(1, 2)]


def test_the_finding_and_the_marks_claim_only_what_the_corrected_tests_show():
    best = [0.5 + at / 100 for at in range(10)]
    close = [value + (-1) ** at * at / 1000 for at, value in enumerate(best)]
    results = results_of({"lead": [[0.1] * 10], "textrank": [best], "klsum": [close], "upper-bound": [[1.0] * 10]})
    assert finding(results) == (
        "At 6 words, textrank scores 0.545 in ROUGE-2 against the risky quotes, ahead of lead at corrected p < 0.01, "
        "but not significantly ahead of klsum."
    )
    assert results.comparisons[0].p_adjusted == pytest.approx(3 * 2 / 2**10)
    cells = first_column(results)
    assert [(cell.bold, cell.mark) for cell in cells] == [(False, "‡"), (True, ""), (False, ""), (False, "")]


def test_a_difference_that_never_varies_has_no_interval():
    results = results_of({"lead": [[0.1, 0.2, 0.4]], "klsum": [[0.2, 0.3, 0.5]], "textrank": [[0.0] * 3]})
    assert [(pair.b, pair.ci is None) for pair in results.comparisons] == [
        ("klsum", True),
        ("textrank", False),
        ("textrank", False),
    ]
    assert first_column(results)[2].brackets == ""
    assert [row[2].note for row in tables_of(results)["tests-1"].rows] == ["Never varies", "", ""]


def test_the_headline_says_where_the_references_disagree():
    rising = np.arange(10) / 1000 - 0.0045
    quotes = {"lead": [0.3 + rising], "klsum": [[0.1] * 10], "textrank": [[0.2] * 10]}
    plain = {"lead": [0.039] * 10, "klsum": 0.605 + rising, "textrank": 0.04 + 9 * rising}
    assert finding(results_of(quotes, rouge2_plain=plain)) == (
        "At 6 words, lead scores 0.300 in ROUGE-2 against the risky quotes, ahead of klsum and textrank at corrected "
        "p < 0.01. The references disagree: against plain English, lead scores 0.039, behind klsum (0.605, corrected "
        "p < 0.01)."
    )
    assert "disagree" not in finding(results_of(quotes, rouge2_plain=plain | {"lead": [0.7] * 10}))


def test_no_lead_is_claimed_over_a_system_whose_sentences_have_far_fewer_words():
    scores = {"lead": [[0.3] * 10], "klsum": [[0.1] * 10], "textrank": [[0.2] * 10]}
    words = {"lead": [86] * 10, "klsum": [37] * 10, "textrank": [80] * 10}
    results = results_of(scores, Budget(2, "sentences"), words=words)
    assert finding(results) == (
        "At 2 sentences, lead scores 0.300 in ROUGE-2 against the risky quotes, ahead of textrank at corrected "
        "p < 0.01. With 86 words, it cannot be compared with klsum (37). A budget in words would compare them."
    )
    table, family = map(tables_of(results).get, ("quotes-2-sentences", "tests-1"))
    assert [(row[1].bold, row[1].mark) for row in table.rows] == [(False, "")] * 2 + [(False, "‡")]
    assert "cannot be compared" in table.note and family.header[:2] == ["Higher", "Lower"]
    unequal = [(str(a), str(b)) for a, b, *_, p, _ in family.rows if "not comparable" in p.note and not p.bold]
    assert unequal == [("lead", "klsum"), ("textrank", "klsum")]
    assert "ahead of klsum and textrank" in finding(results_of(scores, Budget(90, "words"), words=words))
    assert "cannot be compared" in finding(results_of(scores, Budget(0.1, "ratio"), words=words))


def test_a_shorter_leader_keeps_its_lead_and_is_not_put_behind_a_far_longer_rival():
    scores, words = {"lead": [[0.3] * 9], "klsum": [[0.1] * 9]}, {"lead": [20] * 9, "klsum": [86] * 9}
    plain = {"lead": [0.1] * 9, "klsum": [0.6] * 9}
    assert finding(results_of(scores, Budget(2, "sentences"), words=words, rouge2_plain=plain)).endswith(
        "ahead of klsum at corrected p < 0.01. Against plain English, lead (0.100) cannot be compared with "
        "klsum (0.600), which used far more words."
    )


def test_an_interval_whose_ends_would_read_the_same_is_left_out():
    results = results_of({"lead": [[0.99991, 0.99999, 0.99995]], "klsum": [[0.1, 0.2, 0.3]]})
    assert [bool(cell.brackets) for cell in first_column(results)] == [False, True]


def test_no_system_is_called_best_in_a_metric_whose_direction_is_unknown():
    scores = {"lead": [[0.3] * 9], "klsum": [[0.1] * 9]}
    results = results_of(scores, perplexity={"lead": [9] * 9, "klsum": [80] * 9})
    tables = tables_of(results)
    table = tables["uploaded-perplexity-6-words"]
    assert [(row[1].bold, row[1].mark) for row in table.rows] == [(False, "")] * 2
    assert [tables[key].header[:2] for key in ("tests-1", "tests-2")] == [["Ahead", "Behind"], ["Higher", "Lower"]]
