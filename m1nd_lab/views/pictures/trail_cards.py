"""Saved trails, each with where it stands and a button that resumes it."""

from collections.abc import Sequence

from markupsafe import Markup

from m1nd_lab.investigation.callers import signed
from m1nd_lab.verbs.memory.trail_rows import TrailRow, contents
from m1nd_lab.views.assets import render
from m1nd_lab.views.page import BlockState, Page
from m1nd_lab.views.people import badge, clock


def draw(page: Page, number: int, trails: Sequence[TrailRow], state: BlockState) -> Markup:
    if not trails:
        return Markup()
    rows = [
        (
            row,
            badge(row.client, signed(row)),
            clock(row.created),
            contents(
                row.step_count, row.node_count, row.hypothesis_count, row.conclusion_count, row.open_question_count
            ),
        )
        for row in trails[: state.shown]
    ]
    body = render("trail.html", "cards", rows, page.live)
    return page.paged(number, body, len(trails) - len(rows))
