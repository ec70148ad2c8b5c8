"""The conflicts of a merged trail: the two hypotheses side by side, with the contested code between them."""

from collections.abc import Sequence

from markupsafe import Markup

from m1nd_lab.investigation.callers import signed
from m1nd_lab.investigation.trail_merging import Conflict
from m1nd_lab.views.assets import render
from m1nd_lab.views.page import BlockState, Page
from m1nd_lab.views.people import badge
from m1nd_lab.wording import label_of


def draw(page: Page, number: int, conflicts: Sequence[Conflict], state: BlockState) -> Markup:
    if not conflicts:
        return Markup()
    shown = conflicts[: state.shown]
    body = render("trail.html", "conflicts", shown, lambda side: badge(side.client, signed(side)), label_of)
    return page.paged(number, body, len(conflicts) - len(shown), "Conflicts")
