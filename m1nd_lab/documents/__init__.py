"""Prose as nodes of the graph: its formats, and their ties to code."""
