"""Policies and archives that are fetched on a schedule."""
