"""Exact text, files and plain structural facts."""
