"""Wiring: settings, routes, the base templates and the privsum command."""
