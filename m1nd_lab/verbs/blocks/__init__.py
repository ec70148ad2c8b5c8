"""Keep a map of the system that the owner approves, with evidence for each of its blocks."""
