"""Moving a function to another file: what all languages share, and a mover for each."""
