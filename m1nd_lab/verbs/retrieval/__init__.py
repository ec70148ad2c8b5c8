"""Finding code by purpose, topic or shape."""
