"""How the code and the graph move over time."""
