"""Watching the disk between calls, and the alerts that come of it."""
