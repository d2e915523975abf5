"""Ratings of summaries by people: the design of a study, its power, the analysis and the report."""
