"""A preset is an experiment's plan with a name."""

from dataclasses import dataclass

from summarizers.errors import unknown
from summarizers.evaluation.plan import Plan
from summarizers.systems.budget import Budget
from summarizers.systems.system import parse_systems

# Keymanesh et al.'s shorter budget: a 64th of their average contract.
EQUAL_WORDS = Budget(164, "words")


@dataclass(frozen=True)
class Preset:
    name: str
    title: str
    description: str
    plan: Plan


def _plan(systems: str) -> Plan:
    return Plan(tuple(parse_systems(systems)), (EQUAL_WORDS,))


PRESETS = {
    preset.name: preset
    for preset in (
        Preset(
            "baselines",
            "All baselines",
            "Both risk-aware selections against every unsupervised baseline, at equal words.",
            _plan("tfidf-rf,tfidf-cf,lead,random,textrank,klsum,common-cases,upper-bound"),
        ),
        Preset(
            "quick", "Quick", "The risk model against lead and TextRank: a first look.", _plan("tfidf-rf,lead,textrank")
        ),
        Preset(
            "models",
            "Risk models",
            "The contextual re-ranker against tfidf, as quotes and as plain lines, at six sentences.",
            Plan(
                tuple(
                    parse_systems(
                        "tfidf-rf,contextual-rf,contextual-diverse,contextual-diverse:text=plain,common-cases,upper-bound"
                    )
                ),
                (Budget(6, "sentences"),),
            ),
        ),
        Preset(
            "keymanesh2020",
            "Keymanesh et al.",
            "The paper's CNN, splitter, aligner and budgets, beside its published figures. Slow without a GPU.",
            Plan(
                tuple(
                    parse_systems(
                        "cnn-rf:vectors=tokens,cnn-cf:vectors=tokens,lead,random,textrank,klsum,common-cases,upper-bound:whole=true"
                    )
                ),
                (Budget(6, "sentences"), Budget(29, "sentences"), EQUAL_WORDS, Budget(656, "words")),
                correction="bonferroni",
                protocol="keymanesh2020",
            ),
        ),
        Preset(
            "privbert-categories",
            "Privacy practices",
            "Four category classifiers on OPP-115, beside the PrivBERT article's table. Slow without a GPU.",
            Plan(
                tuple(parse_systems("svm-tfidf,svm-word2vec,privbert-class,finetuned")),
                (EQUAL_WORDS,),
                protocol="privbert-categories",
            ),
        ),
        Preset(
            "privbert-summaries",
            "Summaries by practice",
            "PrivBERTSumm and its baselines on 24 policies, scored against their source. Slow without a GPU.",
            Plan(
                tuple(
                    parse_systems(
                        "privbert-summ,bert-kmeans,privbert-kmeans,lead:length_of=privbert-summ,random:length_of=privbert-summ"
                    )
                ),
                (Budget(0.3, "ratio"),),
                protocol="privbert-summaries",
                sample=24,
                against="source",
                categories="privbert-class",
            ),
        ),
        Preset(
            "manor-li",
            "Manor and Li",
            "Extracts and a trained rewriter, one sentence for each clause, against its summary. Slow without a GPU.",
            Plan(
                tuple(parse_systems("lead,textrank,klsum,random,common-reference,rewriter")),
                (Budget(1, "sentences"),),
                protocol="manor-li",
                against="written",
                metrics=("faithfulness", "readability"),
                main_metric="rougeLsum",
            ),
        ),
    )
}
DEFAULT_PRESET = "baselines"


def preset_plan(name: str) -> Plan:
    if name not in PRESETS:
        raise unknown("preset", name, PRESETS)
    return PRESETS[name].plan
