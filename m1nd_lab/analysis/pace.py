"""How fast things change: windows of time, buckets and trends."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

Window = Literal["7d", "30d", "90d", "all"]
Trend = Literal["accelerating", "decelerating", "stable"]
Pattern = Literal["expanding", "shrinking", "churning", "dormant", "stable"]

DAY = 86_400
BUCKETS = 6
_CHURNING_COMMITS = 3


def start_of(window: Window, now: float) -> float:
    return -math.inf if window == "all" else now - int(window[:-1]) * DAY


def observed_from(window: Window, first_commit: float, now: float) -> float:
    """Counting the time before the first commit would make everything speed up. A trend needs at least an hour."""
    return min(max(start_of(window, now), first_commit), now - 3600)


def window_holding(moment: float, now: float) -> Window:
    """The narrowest window that reaches back to a moment."""
    windows: tuple[Window, ...] = ("7d", "30d", "90d")
    return next((window for window in windows if start_of(window, now) <= moment), "all")


def bucket_of(moment: float, start: float, end: float, buckets: int) -> int:
    """A commit from a clock that ran ahead falls in the last bucket."""
    return max(0, min(buckets - 1, int((moment - start) / (end - start) * buckets)))


def trend(earlier: int, later: int) -> Trend:
    """Whether two counts differ by more than one standard error."""
    if abs(later - earlier) <= math.sqrt(earlier + later):
        return "stable"
    return "accelerating" if later > earlier else "decelerating"


def pattern(deltas: Sequence[tuple[int, int]]) -> Pattern:
    """What the added and deleted lines of some commits come to."""
    added, deleted = sum(delta[0] for delta in deltas), sum(delta[1] for delta in deltas)
    if added > 2 * deleted:
        return "expanding"
    if deleted > 2 * added:
        return "shrinking"
    return "churning" if len(deltas) >= _CHURNING_COMMITS else "stable"


@dataclass(frozen=True)
class Fit:
    """A line through the rates of equal buckets. Rates are commits a day."""

    counts: Sequence[int]
    rates: Sequence[float]
    slope: float
    mean_acceleration: float
    errors: float  # The slope, in standard errors of commits that fall at random.


def fit(times: Sequence[int], start: float, end: float) -> Fit:
    counts, days = [0] * BUCKETS, (end - start) / BUCKETS / DAY
    for moment in times:
        counts[bucket_of(moment, start, end, BUCKETS)] += 1
    offsets = [number - (BUCKETS - 1) / 2 for number in range(BUCKETS)]
    lean = sum(offset * count for offset, count in zip(offsets, counts, strict=True))
    spread, rates = sum(offset**2 for offset in offsets), [count / days for count in counts]
    acceleration = (rates[-1] - rates[0]) / (BUCKETS - 1) / days
    return Fit(counts, rates, lean / spread / days**2, acceleration, lean / math.sqrt(len(times) * spread / BUCKETS))
