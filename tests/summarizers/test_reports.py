import shutil
import subprocess
from dataclasses import replace

import numpy as np
import pytest

from summarizers.budget import Budget
from summarizers.evaluation import classifiers, tables
from summarizers.evaluation.analysis import analyse
from summarizers.evaluation.latex import to_latex
from summarizers.evaluation.outcomes import Ranking, score_summary
from summarizers.evaluation.plan import Plan
from summarizers.evaluation.results import Outcome
from summarizers.metrics.classification import Confusion
from summarizers.metrics.scorer import Scorer
from summarizers.reading import PACKED_VERDICT, Verdicts
from summarizers.summarize import Output
from summarizers.systems import parse_systems
from summarizers.types import Case, Example, Judgement
from tests.support import contract_of, require

CONTRACT = contract_of("We sell data. Tea is hot. We track you. We sell data.")
EXAMPLE = Example(
    "a", CONTRACT, {0: Judgement("bad", ("sale",)), 2: Judgement("bad", ("tracking",)), 3: Judgement("bad", ("sale",))}
)


def results_of(scores):
    """`scores` gives each system's runs, and each run a ROUGE-2 for every service."""
    services = range(len(next(iter(scores.values()))[0]))
    outcomes = [
        Outcome(system, "6 words", seed, str(at), Confusion(1, 1, 1, 1), {"rouge2_quotes": run[at], "words": 6})
        for system, runs in scores.items()
        for seed, run in enumerate(runs)
        for at in services
    ]
    plan = Plan(tuple(parse_systems(",".join(scores))), (Budget(6, "words"),))
    examples = [Example(str(at), CONTRACT, EXAMPLE.judgements) for at in services]
    return analyse(plan, examples, outcomes, [], snapshot="hash", signatures={}, warnings=[])


def test_a_summary_is_scored_against_each_risky_sentence_once():
    confusion, values = score_summary(
        Output(["We sell data.", "Tea is hot."], [0, 1]), EXAMPLE, Budget(2, "sentences"), Scorer()
    )
    assert confusion == Confusion(hits=1, false_alarms=1, misses=1, rejections=0)
    assert (values["rouge1_quotes"], values["case_coverage"], values["overran"]) == (0.5, 0.5, 0)
    assert "rouge1_plain" not in values


def test_weighted_coverage_counts_a_blocker_twice():
    example = replace(EXAMPLE, cases={"sale": Case("sale", "Sold", "", "blocker")})
    confusion, values = score_summary(Output(["Sold"], None, ("sale",)), example, Budget(1, "sentences"), Scorer())
    assert (confusion, values["case_coverage"], values["weighted_case_coverage"]) == (None, 1 / 2, 2 / 3)


def test_lines_are_checked_on_labelled_sentences_and_counted_on_risky_ones():
    table = np.array([(0.9, 0, True), (0.2, 0, True), (0.6, 0, False), (0.6, -1, False)], PACKED_VERDICT)
    run = [Ranking("model", 0, "a", Verdicts(table, [Case("sale", "Sold", "", "bad")]), 0.5)]
    values = classifiers.metrics(run, [EXAMPLE], np.ones((1, 1)))
    assert (values["precision"][0], values["recall"][0]) == (1, 1)
    assert (values["line_accuracy"][0], values["line_coverage"][0]) == (1 / 2, 2 / 3)
    assert classifiers.curves(run, [EXAMPLE]).calibration_error == pytest.approx((0.1 + 0.2 + 0.4 + 0.4) / 4)


def test_an_output_over_a_word_budget_is_cut_for_scoring():
    _, values = score_summary(Output(["We sell data.", "We track you."], [0, 2]), EXAMPLE, Budget(3, "words"), Scorer())
    assert (values["rouge1_quotes"], values["words"], values["overran"]) == (pytest.approx(2 / 3), 6, 1)


def test_an_empty_summary_scores_zero():
    _, values = score_summary(Output([], []), EXAMPLE, Budget(3, "words"), Scorer())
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
    assert tables.finding(results) == (
        "At 6 words, textrank scores 0.545 in ROUGE-2 against the risky quotes, ahead of lead at corrected p < 0.01, "
        "but not significantly ahead of klsum."
    )
    assert results.comparisons[0].p_adjusted == pytest.approx(3 * 2 / 2**10)
    cells = [line.cells[0] for line in tables.tables(results)[0].lines]
    assert [(cell.best, cell.mark) for cell in cells] == [(False, "‡"), (True, ""), (False, ""), (False, "")]


def test_the_latex_compiles_and_a_name_in_it_stays_text(tmp_path):
    require(shutil.which("pdflatex"), "pdflatex")
    (tmp_path / "tables.tex").write_text(
        to_latex(results_of({"lead": [[0.1] * 9], "klsum": [[0.2] * 9]}), r"\input{x} 50% & more_ $^~#")
    )
    (tmp_path / "paper.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs}\begin{document}\input{tables}\end{document}"
    )
    run = subprocess.run(
        ["pdflatex", "-interaction=nonstopmode", "paper.tex"], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stdout
