"""What policies say over time: each version's findings, material changes, and prevalence."""
