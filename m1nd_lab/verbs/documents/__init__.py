"""Tie prose to code, and check that it is still true."""
