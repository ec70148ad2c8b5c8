"""How a person and agents see each other's work."""
