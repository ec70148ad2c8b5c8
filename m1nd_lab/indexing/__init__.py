"""From a folder to a snapshot, and keeping it fresh."""
