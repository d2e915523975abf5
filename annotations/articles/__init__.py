"""News articles with their own summaries, filtered and multiplied as training data for a matcher."""
