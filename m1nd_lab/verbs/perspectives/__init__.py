"""Walking the graph step by step, with a remembered position."""
