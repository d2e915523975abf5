"""What every summarizer, metric and suggester in the registries must do."""

import math

import pytest
from hypothesis import given, settings

from summarizers.entries import Choice
from summarizers.metrics.base import Scorable, Score
from summarizers.metrics.registry import FURTHER, USUAL
from summarizers.suggesters.base import Guide, InContext, Prior, check_suggestions
from summarizers.suggesters.registry import SUGGESTERS
from summarizers.systems import registry
from summarizers.systems.base import Context
from summarizers.systems.building import build
from summarizers.systems.reading import show
from summarizers.systems.risk.trained import default
from summarizers.systems.system import parse_system
from summarizers.types import CLASSES, Case, Example, Judgement, Reference
from tests.summarizers.test_systems import BUDGETS, CONTRACT
from tests.support import CLOSES, TRACKS

SUMMARIZERS = [*registry.BASELINES, *registry.CATEGORY_WISE, *(f"default-{name}" for name in registry.SELECTIONS)]
CASES = {key: Case(key, f"They may {key} it", "", "bad") for key in ("sell", "keep", "read")}
NUMBERS = range(len(CONTRACT.sentences))
LABELS = {number: Judgement("bad", (list(CASES)[number % 3],)) for number in NUMBERS}


@pytest.fixture(scope="module", params=SUMMARIZERS)
def summarizer_and_context(request):
    system = parse_system(request.param)
    if system.is_neural:
        system = system.with_options(encoder=str(request.getfixturevalue("tiny_encoder")))
    groups = {"all": NUMBERS}
    context = Context("acme", 0, default().assess(CONTRACT) if system.trained else None, groups, LABELS)
    return build(
        system, [Example("other", CONTRACT, LABELS, cases=CASES, written=(Reference(f"{CLOSES} {TRACKS}"),))]
    ), context


@settings(max_examples=15)
@given(BUDGETS)
def test_a_summary_is_in_order_within_budget_without_repeats_and_repeatable(summarizer_and_context, budget):
    summarizer, context = summarizer_and_context
    output = summarizer.summarize(CONTRACT, budget, context)
    assert output == summarizer.summarize(CONTRACT, budget, context)
    assert len(set(output.lines)) == len(output.lines)
    limit = max(1, budget.amount * len(CONTRACT.sentences) + 0.5) if budget.unit == "ratio" else budget.amount
    assert (len(output.text.split()) if budget.unit == "words" else len(output.lines)) <= limit
    if output.sentences is not None:
        shown = show(CONTRACT, sorted(output.sentences))
        assert output.lines == [one.sentence.text if output.usual is None else one.clause.text for one in shown]


@pytest.mark.parametrize("entry", (USUAL | FURTHER).values(), ids=lambda entry: entry.name)
def test_a_score_is_finite_and_the_same_in_any_batch(entry):
    metric = Choice(entry, {}).build()
    items = [Scorable(text, TRACKS, f"{TRACKS}\n{CLOSES}") for text in (TRACKS, CLOSES, "", "私たちは売ります。")]
    together = metric.score(items)
    assert metric.signature and list(metric.score([])) == []
    for item, scores in zip(items, together, strict=True):
        assert scores.keys() == together[0].keys() and (entry.name in USUAL or entry.name in scores)
        for name, score in scores.items():
            assert all(map(math.isfinite, score if isinstance(score, Score) else [score]))
            assert metric.score([item])[0][name] == pytest.approx(score, abs=1e-4)


@pytest.mark.parametrize("entry", SUGGESTERS.values(), ids=lambda entry: entry.name)
@pytest.mark.parametrize("labelled", [0, 2])
@pytest.mark.parametrize(
    ("guide", "prior"),
    [
        (Guide("Risks", CLASSES, cases=list(CASES.values())), Prior(0.7, 0.4, "sell")),
        (Guide("Topics", ["Cookies", "Accounts", "Other"]), None),
        (Guide("Topics", ["Cookies", "Accounts", "Other"], multi_label=True), None),
    ],
)
def test_each_sentence_gets_a_label_that_the_project_allows_or_none(entry, labelled, guide, prior):
    texts = [TRACKS, CLOSES, "Tea is served.", "!", "私たちは売ります。"]
    sentences = [
        InContext(text, "Acme", guide.classes[at : at + 1] if at < labelled else (), prior)
        for at, text in enumerate(texts)
    ]
    suggestions = list(Choice(entry, {}).build().suggest(sentences, guide))
    check_suggestions(suggestions, guide, entry.name)
    assert len(suggestions) == len(texts) and (any(suggestions) or not labelled)
