"""Annotation projects: queues, agreement and adjudication."""
