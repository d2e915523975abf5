"""Imports, and the snapshots that training and evaluation read."""
