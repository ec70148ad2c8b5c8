"""Renaming a symbol: what shares its name, where that is written, and whether the result means the same."""
