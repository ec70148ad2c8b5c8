"""Bytes to facts: one module per language, with its import rules."""
