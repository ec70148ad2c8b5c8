"""The verbs, a package per family, and the one path that every call takes."""
