"""Lines added and deleted over time, with a dot for the commits of each period."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from markupsafe import Markup

from m1nd_lab.verbs.history.timeline import Period
from m1nd_lab.views.assets import render
from m1nd_lab.views.page import BlockState, Page, section
from m1nd_lab.views.pictures.still import as_image
from m1nd_lab.wording import one_line

_HEIGHT, _PLOT_HEIGHT = 232, 130  # As in churn.css.
_DATES = 4


@dataclass(frozen=True)
class Bar:
    """`up`, `down` and `dot` are in pixels."""

    period: Period
    up: int
    down: int
    dot: int
    when: str
    subject: str


@dataclass(frozen=True)
class Chart:
    bars: Sequence[Bar]
    largest: Bar
    zero: int
    most_added: int
    most_deleted: int
    dates: Sequence[str]


def draw(page: Page, number: int, periods: Sequence[Period], state: BlockState) -> Markup:
    chart = render("churn.html", "chart", _chart(periods), page.live)
    content = chart if page.live else as_image(chart, "churn", _HEIGHT, "Lines added and deleted over time")
    return section(number, content)


def _chart(periods: Sequence[Period]) -> Chart:
    added, deleted = max(p.lines_added for p in periods), max(p.lines_deleted for p in periods)
    scale, busiest = _PLOT_HEIGHT / max(1, added + deleted), max(p.commits for p in periods)
    # Within a few days, the date alone would not tell the bars apart.
    length = 16 if len({period.start[:10] for period in periods}) <= _DATES else 10

    def shown(date: str) -> str:
        return date[:length].replace("T", " ")

    def height(lines: int) -> int:
        return max(2, round(lines * scale)) if lines else 0

    bars = [
        Bar(
            period,
            height(period.lines_added),
            height(period.lines_deleted),
            round(4 + 10 * math.sqrt(period.commits / max(4, busiest))),
            " to ".join(dict.fromkeys((shown(period.start), shown(period.end)))),
            one_line(period.latest),
        )
        for period in periods
    ]
    largest = max(bars, key=lambda bar: (bar.period.lines_added + bar.period.lines_deleted, bar.period.commits))
    dates = [shown(periods[len(periods) * step // _DATES].start) for step in range(_DATES)] + [shown(periods[-1].end)]
    zero = height(added) if added or deleted else _PLOT_HEIGHT
    return Chart(bars, largest, zero, added, deleted, dates if dates[0] != dates[-1] else dates[:1])
