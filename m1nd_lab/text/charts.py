"""What a bar chart shows."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class BarGroup:
    """A value for each series, or None where it has none. `tone` colours the note: `good`, `bad` or `plain`."""

    label: str
    values: Sequence[float | None]
    note: str = ""
    tone: str = "plain"


@dataclass(frozen=True)
class Bars:
    """For `Picture("bars", …)`. `spelled` formats a value. `full` is a whole bar's, by default the largest."""

    title: str
    series: Sequence[str]
    groups: Sequence[BarGroup]
    spelled: str = "{:,.0f}"
    full: float | None = None
