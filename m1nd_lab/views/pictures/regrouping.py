"""Proposed moves: the files that give up definitions, and the file that takes them."""

from collections.abc import Sequence

from markupsafe import Markup

from m1nd_lab.verbs.architecture.refactor_plan import Candidate
from m1nd_lab.views.assets import render
from m1nd_lab.views.page import BlockState, Page


def draw(page: Page, number: int, candidates: Sequence[Candidate], state: BlockState) -> Markup:
    if not candidates:
        return Markup()
    moves = render("regrouping.html", "moves", page, candidates[: state.shown])
    return page.paged(number, moves, len(candidates) - state.shown)
