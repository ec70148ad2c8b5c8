"""Claims as cards, each with the code that it cites."""

from collections.abc import Sequence

from markupsafe import Markup

from m1nd_lab.documents.light import repeats
from m1nd_lab.investigation.callers import MAINTAINER, OWNER_NAME
from m1nd_lab.investigation.claims import Remembered
from m1nd_lab.verbs.memory.remembered import REASONS, ClaimCard, first_in_place, shown_author
from m1nd_lab.views.assets import render
from m1nd_lab.views.page import BlockState, Page
from m1nd_lab.views.people import badge


def draw(page: Page, number: int, cards: Sequence[ClaimCard], state: BlockState) -> Markup:
    if not cards:
        return Markup()
    rows = [
        (card.claim, _author(card.claim), first_in_place(card.claim.evidence), card.code and page.code(card.code))
        for card in cards[: state.shown]
    ]
    shown = render("claims.html", "cards", rows, REASONS, repeats)
    return page.paged(number, shown, len(cards) - state.shown)


def _author(claim: Remembered) -> Markup:
    client = OWNER_NAME if claim.source_agent == MAINTAINER else claim.source_client or claim.source_agent or ""
    return badge(client, shown_author(claim.source_agent, claim.source_client))
