"""The entries of the shared board, as cards."""

from collections.abc import Sequence

from markupsafe import Markup

from m1nd_lab.investigation.callers import signed
from m1nd_lab.verbs.together.note import BoardEntry
from m1nd_lab.views.assets import render
from m1nd_lab.views.page import BlockState, Page
from m1nd_lab.views.people import badge, clock

_VERDICTS = {
    "hypothesis": (("Confirm", "confirmed"), ("Refute", "refuted")),
    "finding": (("Confirm", "confirmed"), ("Refute", "refuted")),
    "question": (("Mark answered", "answered"),),
    "dead_end": (),
}


def draw(page: Page, number: int, entries: Sequence[BoardEntry], state: BlockState) -> Markup:
    if not entries:
        return Markup()
    shown = cards(entries[: state.shown], live=page.live)
    return page.paged(number, shown, len(entries) - state.shown)


def cards(entries: Sequence[BoardEntry], *, live: bool) -> Markup:
    rows = [
        (
            entry,
            badge(entry.client, signed(entry)),
            clock(entry.created),
            [(badge(step.client, signed(step)), words) for step, words in entry.remarks()],
            _VERDICTS[entry.kind] if entry.state == "open" else (("Reopen", "open"),),
        )
        for entry in entries
    ]
    return render("board.html", "cards", rows, live)
