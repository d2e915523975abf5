"""Experiments by name."""

from dataclasses import dataclass

from summarizers.budget import Budget
from summarizers.catalog import parse_systems
from summarizers.evaluation.plan import Plan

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
            _plan("tfidf-rf,tfidf-cf,lead,random,textrank,klsum,upper-bound"),
        ),
        Preset(
            "quick", "Quick", "The risk model against lead and TextRank: a first look.", _plan("tfidf-rf,lead,textrank")
        ),
    )
}
DEFAULT_PRESET = "baselines"
