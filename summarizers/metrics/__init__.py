"""How good a summary or a classification is."""
