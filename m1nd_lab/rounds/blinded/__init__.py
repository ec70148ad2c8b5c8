"""Blinded rounds: outside agents work the same tasks in separate lanes, each under one instruction mode."""
