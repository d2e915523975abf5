"""Findings over time: prevalence, comparisons, timelines and material changes."""
