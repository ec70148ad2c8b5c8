"""The soul file's claims under their headings, each in the colour of its state."""

import re
from itertools import groupby

from markupsafe import Markup

from m1nd_lab.investigation.soul.anchors import Checked
from m1nd_lab.investigation.soul.claims import Judged
from m1nd_lab.verbs.documents.soul_check import SoulChecked
from m1nd_lab.views.assets import render
from m1nd_lab.views.page import BlockState, Page

_WORDS = {
    "evidence_stale": "stale",
    "superseded": "superseded",
    "unprovable_now": "unprovable",
    "receipt_required": "needs a run",
    "verified_fresh": "fresh",
    "declared": "declared",
}
_CLAIMS_PER_STEP = 5


def draw(page: Page, number: int, soul: SoulChecked, state: BlockState) -> Markup:
    if not soul.checked:
        return Markup()
    shown = soul.checked[: _CLAIMS_PER_STEP * state.shown]
    sections = [
        (section, [(claim, _parts(claim)) for claim in claims])
        for section, claims in groupby(shown, key=lambda claim: claim.section)
    ]
    body = render("soul.html", "document", soul.by_state, sections, _WORDS)
    return page.paged(number, body, len(soul.checked) - len(shown))


def _parts(claim: Judged) -> list[tuple[str, bool, Checked | None]]:
    """The claim's text in runs: whether each is code, and the anchor that it is."""
    anchors = {anchor.anchor: anchor for anchor in claim.anchors}
    runs = re.split(f"({'|'.join([r'`[^`]+`', *map(re.escape, anchors)])})", claim.claim)
    return [(run.strip("`"), run.startswith("`"), anchors.get(run.strip("`"))) for run in runs if run]
