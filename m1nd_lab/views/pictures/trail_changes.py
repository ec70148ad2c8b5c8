"""Where a resumed trail stands: its next question, and what has changed under it."""

from markupsafe import Markup

from m1nd_lab.verbs.memory.trail_resume import TrailResumed
from m1nd_lab.views.assets import render
from m1nd_lab.views.page import BlockState, Page
from m1nd_lab.wording import label_of


def draw(page: Page, number: int, resumed: TrailResumed, state: BlockState) -> Markup:
    if not resumed.stale and not resumed.next_open_question:
        return Markup()
    nodes = [(node_id, "changed") for node_id in resumed.changed_nodes]
    nodes += [(node_id, "gone") for node_id in resumed.missing_nodes]
    rows = [(node_id, label_of(node_id), _path(node_id), fate) for node_id, fate in nodes[: state.shown]]
    claims = [claim for claim in resumed.claims if claim.stale]
    body = render("trail.html", "changes", resumed.next_open_question, rows, claims[: state.shown])
    hidden = len(nodes[state.shown :]) + len(claims[state.shown :])
    return page.paged(number, body, hidden)


def _path(node_id: str) -> str:
    return node_id.split("::")[1] if node_id.startswith("file::") else ""
