"""Loading a project, and knowing how far to trust what is loaded."""
