"""The kinds of job that belong to the workbench app, and the handler of each."""

HANDLERS: dict[str, str] = {}
