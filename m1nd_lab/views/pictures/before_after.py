"""Changed symbols in two columns, as they were and as they are."""

import re
from collections import Counter
from difflib import SequenceMatcher
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from m1nd_lab.views.assets import render

if TYPE_CHECKING:
    from m1nd_lab.views.page import BlockState, Page

_ROWS_PER_STEP = 2
_Pieces = list[tuple[str, bool]]  # Text, and whether the other side lacks it.


def draw(page: "Page", number: int, data: Any, state: "BlockState") -> Markup:
    rows = data["rows"]
    if not rows:
        return Markup()
    shown = _fairly(rows, state.shown * _ROWS_PER_STEP)
    by_file: dict[str, list[tuple[Any, _Pieces, _Pieces]]] = {}
    for row in shown:
        by_file.setdefault(row["path"], []).append((row, *_pieces(row["before"], row["after"])))
    table = render("before_after.html", "table", data["before"], data["after"], by_file)
    content = page.slot(number, render("blocks.html", "paged", page, table, len(rows) - len(shown), False))
    return render("blocks.html", "section", number, "", False, False, content)


def _fairly(rows: list[Any], limit: int) -> list[Any]:
    """The first rows of each kind of change, so that a hundred removals do not hide the one addition."""
    seen: Counter[str] = Counter()
    turns = []
    for position, row in enumerate(rows):
        seen[row["change"]] += 1
        turns.append((seen[row["change"]], position))
    return [rows[position] for position in sorted(position for _, position in sorted(turns)[:limit])]


def _pieces(before: str | None, after: str | None) -> tuple[_Pieces, _Pieces]:
    if before is None or after is None:
        return [(before, False)] if before else [], [(after, False)] if after else []
    old, new = (re.findall(r"\w+|\W", text) for text in (before, after))
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return (
        [("".join(old[first:stop]), step != "equal") for step, first, stop, _, _ in steps if first < stop],
        [("".join(new[first:stop]), step != "equal") for step, _, _, first, stop in steps if first < stop],
    )
