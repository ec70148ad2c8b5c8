"""Alerts, each with its evidence and what can be done about it."""

from collections.abc import Sequence

from markupsafe import Markup

from m1nd_lab.investigation.journal import timestamp
from m1nd_lab.verbs.coordination.alerts import AlertRow
from m1nd_lab.views.assets import render
from m1nd_lab.views.page import BlockState, Page
from m1nd_lab.views.people import clock

_LABELS = {"view": "Read the code", "note": "Open the board", "cross_verify": "Check the evidence"}


def draw(page: Page, number: int, rows: Sequence[AlertRow], state: BlockState) -> Markup:
    shown = rows[: state.shown]
    return page.paged(number, alert_cards(shown, live=page.live), len(rows) - len(shown))


def alert_cards(rows: Sequence[AlertRow], *, live: bool) -> Markup:
    cards = [
        (row, clock(timestamp((row.resolved_at_ms or row.raised_at_ms) / 1000)), _LABELS.get(tool, tool))
        for row in rows
        for tool in (row.suggested_call["tool"],)
    ]
    return render("alerts.html", "cards", cards, live)
