"""Changing the files of a project: plans, previews, and the one path by which they are written."""
