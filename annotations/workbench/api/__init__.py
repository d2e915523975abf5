"""The REST routes of projects, their people, their items and all labels."""
