"""Labelled corpora: reading them, aligning their quotes, and splitting them into folds."""
