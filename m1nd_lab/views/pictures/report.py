"""A session at a glance: its totals, who called which verb how often, and the latest calls."""

from collections import Counter

from markupsafe import Markup

from m1nd_lab.investigation.callers import signed
from m1nd_lab.verbs.session.report import Report, duration
from m1nd_lab.views.assets import render
from m1nd_lab.views.page import BlockState, Page, section
from m1nd_lab.views.people import badge, colour
from m1nd_lab.views.pictures.trail import lanes

_MOST_VERBS = 10


def draw(page: Page, number: int, report: Report, state: BlockState) -> Markup:
    if not report.session_queries:
        return Markup()
    totals = [
        (f"{report.session_queries:,}", "calls"),
        (f"{report.session_queries - report.queries_answered:,}", "not answered"),
        (duration(report.session_elapsed_ms / 1000), "open"),
    ]
    if report.characters_returned is not None:
        totals.append((f"{report.characters_returned:,}", "characters over MCP"))
    calls: Counter[str] = Counter()
    for use in report.uses:
        calls[use.verb] += use.calls
    bars = []
    for name, count in calls.most_common(_MOST_VERBS):
        uses = sorted((use for use in report.uses if use.verb == name), key=signed)
        parts = [(colour(use.client), signed(use), use.calls) for use in uses]
        bars.append((name, count, parts, sum(use.elapsed_ms for use in uses) / count))
    people = [badge(client, name) for name, client in sorted({(signed(use), use.client) for use in report.uses})]
    latest = lanes(report.recent_queries, [], live=page.live) if report.recent_queries else ""
    content = render("session.html", "report", totals, bars, people, latest)
    return section(number, content)
