"""Likert studies, their participants and their ratings."""
