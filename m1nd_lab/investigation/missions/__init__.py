"""Missions: what is kept of them, what counts as evidence, and which move comes next."""
