"""A mission as one card: its phases, its budget, and its claims with their evidence."""

from collections.abc import Mapping, Sequence

from markupsafe import Markup

from m1nd_lab.investigation.callers import signed
from m1nd_lab.text.blocks import Code
from m1nd_lab.verbs.missions.card import EvidenceRow, MissionCard
from m1nd_lab.views.assets import render
from m1nd_lab.views.page import BlockState, Page
from m1nd_lab.views.people import badge

_CLASS_ORDER = ("graph", "direct", "sweep", "dissent", "inferred")


def draw(page: Page, number: int, data: tuple[MissionCard, Mapping[str, Sequence[str]]], state: BlockState) -> Markup:
    card, remarks = data
    spent = sorted(card.spent.items(), key=lambda item: _CLASS_ORDER.index(item[0]))
    claims = [(claim, [(item, _excerpt(page, item)) for item in claim.evidence]) for claim in reversed(card.claims)]
    holder, shown = badge(card.client, signed(card)), claims[: state.shown]
    body = render("mission.html", "mission", card, holder, spent, shown, remarks, page.live)
    return page.paged(number, body, len(claims) - state.shown)


def _excerpt(page: Page, item: EvidenceRow) -> Markup:
    if not (item.span and item.excerpt):
        return Markup()
    return page.code(Code(item.span.file_path, item.span.first_line or 1, item.excerpt.split("\n")))
