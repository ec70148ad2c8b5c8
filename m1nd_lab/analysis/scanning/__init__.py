"""Suspicious structure: what rules find in syntax trees, checked against the graph, and what the graph alone shows."""
