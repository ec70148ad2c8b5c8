"""The entries of boot memory, each key beside its value."""

import json
from collections.abc import Sequence

from markupsafe import Markup

from m1nd_lab.investigation.boot_values import BootEntry
from m1nd_lab.investigation.callers import signed
from m1nd_lab.investigation.journal import timestamp
from m1nd_lab.views.assets import render
from m1nd_lab.views.page import BlockState, Page
from m1nd_lab.views.people import badge, clock


def draw(page: Page, number: int, entries: Sequence[BootEntry], state: BlockState) -> Markup:
    if not entries:
        return Markup()
    rows = [
        (
            entry,
            _readable(entry.value),
            badge(entry.client, signed(entry)),
            clock(timestamp(entry.updated_at_ms / 1000)),
        )
        for entry in entries[: state.shown]
    ]
    body = render("session.html", "boot_entries", rows)
    return page.paged(number, body, len(entries) - len(rows))


def _readable(value: object) -> str:
    flat = json.dumps(value, ensure_ascii=False)
    return (
        value if isinstance(value, str) else flat if len(flat) < 70 else json.dumps(value, ensure_ascii=False, indent=2)
    )
