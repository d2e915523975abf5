"""A history is many dated versions of the same policies."""
