"""The mover for Python."""
