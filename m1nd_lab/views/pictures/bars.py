"""Groups of horizontal bars on one scale."""

from markupsafe import Markup

from m1nd_lab.text.charts import Bars
from m1nd_lab.views.assets import render
from m1nd_lab.views.page import BlockState, Page, section


def draw(page: Page, number: int, chart: Bars, state: BlockState) -> Markup:
    if not chart.groups:
        return Markup()
    full = chart.full or max((value or 0 for group in chart.groups for value in group.values), default=0) or 1
    return section(number, render("bars.html", "chart", chart, full), chart.title)
