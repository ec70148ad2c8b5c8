"""Checking the statements of a soul file against the code and its history."""
