"""A scope as an answer names it."""

from m1nd_lab.graph.snapshot import Snapshot


def scope_name(snapshot: Snapshot, prefix: str | None) -> str | None:
    """The prefix of a single file ends with a slash, which is no part of its name."""
    return prefix[:-1] if prefix and prefix.endswith("/") and prefix[:-1] in snapshot.files else prefix
