"""The kinds of job that belong to the studies app, and the handler of each."""

HANDLERS: dict[str, str] = {}
