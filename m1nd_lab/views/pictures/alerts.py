"""Alerts, each with its evidence and what can be done about it."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from markupsafe import Markup

from m1nd_lab.investigation.journal import timestamp
from m1nd_lab.verbs.coordination.alerts import AlertRow
from m1nd_lab.views.assets import render
from m1nd_lab.views.people import clock

if TYPE_CHECKING:
    from m1nd_lab.views.page import BlockState, Page

_LABELS = {"view": "Read the code", "note": "Open the board", "cross_verify": "Check the evidence"}


def draw(page: "Page", number: int, rows: Sequence[AlertRow], state: "BlockState") -> Markup:
    shown = rows[: state.shown]
    body = render("blocks.html", "paged", page, alert_cards(shown, live=page.live), len(rows) - len(shown), False)
    return render("blocks.html", "section", number, "", False, False, page.slot(number, body))


def alert_cards(rows: Sequence[AlertRow], *, live: bool) -> Markup:
    cards = [
        (row, clock(timestamp((row.resolved_at_ms or row.raised_at_ms) / 1000)), _LABELS.get(tool, tool))
        for row in rows
        for tool in (row.suggested_call["tool"],)
    ]
    return render("alerts.html", "cards", cards, live)
