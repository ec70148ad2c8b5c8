"""The structure that the code has, and where it could be better."""
