"""The stops of a walk, as a breadcrumb."""

from collections.abc import Sequence

from markupsafe import Markup

from m1nd_lab.investigation.perspectives import Stop
from m1nd_lab.views.assets import render
from m1nd_lab.views.page import BlockState, Page


def draw(page: Page, number: int, trail: Sequence[Stop], state: BlockState) -> Markup:
    return render("walk.html", "breadcrumb", trail, False) if trail else Markup()
