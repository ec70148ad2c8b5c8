"""Lines added and deleted over time, with a dot for the commits of each period."""

import base64
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from markupsafe import Markup

from m1nd_lab.text.wording import counted, one_line
from m1nd_lab.verbs.history.timeline import Period
from m1nd_lab.views.assets import render, styles

if TYPE_CHECKING:
    from m1nd_lab.views.page import BlockState, Page

_LEFT, _WIDTH, _TOP, _HEIGHT = 64, 620, 26, 120
_WIDEST_BAR = 24


@dataclass(frozen=True)
class Bar:
    x: float
    up: float
    down: float
    radius: float
    tooltip: str


@dataclass(frozen=True)
class Chart:
    bars: Sequence[Bar]
    bar_width: float
    zero: float
    most_added: int
    most_deleted: int
    ticks: Sequence[tuple[float, str, str]]  # Place, anchor and text.
    left: int = _LEFT
    right: int = _LEFT + _WIDTH
    top: int = _TOP
    bottom: int = _TOP + _HEIGHT


def draw(page: "Page", number: int, periods: Sequence[Period], state: "BlockState") -> Markup:
    chart = _chart(periods)
    if page.live:
        return render("churn.html", "chart", chart, None)
    # An untrusted notebook strips inline SVG, but keeps an image.
    drawn = render("churn.html", "chart", chart, styles("theme", "churn"))
    return render("churn.html", "image", base64.b64encode(drawn.encode()).decode())


def _chart(periods: Sequence[Period]) -> Chart:
    added, deleted = max(p.lines_added for p in periods), max(p.lines_deleted for p in periods)
    scale, step, busiest = _HEIGHT / max(1, added + deleted), _WIDTH / len(periods), max(p.commits for p in periods)
    first, last = periods[0].start, periods[-1].end
    # Within a few days, the date alone would not tell the bars apart.
    length = 16 if len({period.start[:10] for period in periods}) < 5 else 10

    def shown(date: str) -> str:
        return date[:length].replace("T", " ")

    def height(lines: int) -> float:
        return round(max(1.5, lines * scale), 1) if lines else 0

    bars = [
        Bar(
            round(_LEFT + (number + 0.5) * step, 1),
            height(period.lines_added),
            height(period.lines_deleted),
            round(2 + 4 * math.sqrt(period.commits / max(4, busiest)), 1),
            f"{shown(period.start)} to {shown(period.end)}: {counted(period.commits, 'commit')}, "
            f"+{period.lines_added:,} -{period.lines_deleted:,}\n{one_line(period.latest)}",
        )
        for number, period in enumerate(periods)
        if period.commits
    ]
    ticks = [(_LEFT + _WIDTH / 2, "middle", shown(periods[len(periods) // 2].start))]
    ticks += [(_LEFT, "start", shown(first)), (_LEFT + _WIDTH, "end", shown(last))] if first != last else []
    zero = _TOP + (added * scale if added or deleted else _HEIGHT)
    return Chart(bars, min(_WIDEST_BAR, step - 3), round(zero, 1), added, deleted, ticks)
