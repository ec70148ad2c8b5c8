"""Find recurring bugs, races, tainted data and what is hot at run time."""
