"""The REST routes of models, systems, and what they make of a policy."""
