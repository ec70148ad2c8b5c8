"""A delegation packet as its sender reads it: the map, the proof, and the Markdown to copy."""

from markupsafe import Markup

from m1nd_lab.verbs.memory.remembered import shown_author
from m1nd_lab.verbs.missions.briefing import ORIGINS
from m1nd_lab.verbs.missions.delegate import Delegated
from m1nd_lab.views.assets import render
from m1nd_lab.views.page import BlockState, Page, section


def draw(page: Page, number: int, packet: Delegated, state: BlockState) -> Markup:
    listed = packet.known_static_dependents.dependents if packet.known_static_dependents else []
    more = render("blocks.html", "paged", page, "", len(listed) - state.shown, False)
    body = render("delegation.html", "packet", packet, ORIGINS, listed[: state.shown], more, shown_author)
    return section(number, page.slot(number, body))
