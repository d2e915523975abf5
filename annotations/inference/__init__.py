"""Trained models, their scores and summaries, and the reader."""
