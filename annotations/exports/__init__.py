"""Snapshots, model outputs and ratings as files that can be cited. It stores nothing."""
