"""Events of the journal, each of which opens its result."""

from collections.abc import Sequence

from markupsafe import Markup

from m1nd_lab.investigation.callers import signed
from m1nd_lab.investigation.journal import Event
from m1nd_lab.views.assets import render
from m1nd_lab.views.page import FIRST_ROWS, BlockState, Page, passes, section
from m1nd_lab.views.people import badge, clock


def draw(page: Page, number: int, data: tuple[Sequence[Event], str], state: BlockState) -> Markup:
    events, title = data
    if not events:
        return Markup()
    wanted = [e for e in events if passes(state.filter, (e.seq, signed(e), e.verb, e.outcome, e.summary))]
    limit = 2 * state.shown
    rows = [(event, badge(event.client, signed(event)), clock(event.time)) for event in wanted[:limit]]
    body = render("journal.html", "events", rows, page.live)
    content = page.slot(number, render("blocks.html", "paged", page, body, len(wanted) - limit, not wanted))
    return section(number, content, title, can_filter=page.live and len(events) > 3 * FIRST_ROWS)
