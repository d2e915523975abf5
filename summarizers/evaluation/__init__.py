"""Experiments: what to run, running it, and reporting on it."""
