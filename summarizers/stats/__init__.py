"""Intervals and significance, with the service as the unit."""
