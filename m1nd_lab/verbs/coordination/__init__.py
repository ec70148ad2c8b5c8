"""Baselines of a region, a watch on the disk, and alerts."""
