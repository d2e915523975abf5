"""The headline claims, on the whole of ToS;DR."""

import json
import re

import pytest

from tests.support import privsum, real_data

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    return tmp_path_factory.mktemp("real") / "home"


@pytest.fixture(scope="module")
def imported(home):
    return privsum(home, "import", real_data("tosdr"), "--name", "tosdr").stdout


def evaluate(home, *options):
    run = privsum(home, "evaluate", "--dataset", "tosdr", "--out", "report", *options)
    assert run.returncode == 0, run.stderr
    return json.loads((home.parent / "report/results.json").read_text())


def test_nearly_every_risky_point_is_aligned(imported):
    assert float(re.search(r"Risky points: .* ([\d.]+)% aligned", imported)[1]) >= 97


def test_the_risk_model_beats_every_unsupervised_baseline_at_equal_words(home, imported):
    results = evaluate(home, "--systems", "tfidf-rf,lead,random,textrank,klsum")
    wins = {
        pair["b"]
        for pair in results["comparisons"]
        if (pair["a"], pair["metric"], pair["reference"]) == ("tfidf-rf", "rouge2", "quotes")
        and pair["difference"] > 0
        and pair["p_adjusted"] < 0.01
    }
    assert wins == {"lead", "random", "textrank", "klsum"}


def test_the_shipped_model_is_never_tested_on_its_own_data(home, imported):
    assert (
        "leak guard refused"
        in privsum(home, "evaluate", "--dataset", "tosdr", "--systems", "default", "--out", "report").stderr
    )
