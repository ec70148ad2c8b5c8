"""A module for each `Picture`. Its `draw(page, number, data, state)` gives markup, live or static as the page is."""
