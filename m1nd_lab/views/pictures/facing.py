"""Each finding with its two places side by side."""

from collections.abc import Sequence

from markupsafe import Markup

from m1nd_lab.text.facing import Facing
from m1nd_lab.views.assets import render
from m1nd_lab.views.page import BlockState, Page


def draw(page: Page, number: int, findings: Sequence[Facing], state: BlockState) -> Markup:
    if not findings:
        return Markup()
    shown = render("facing.html", "findings", page, findings[: state.shown])
    return page.paged(number, shown, len(findings) - state.shown)
