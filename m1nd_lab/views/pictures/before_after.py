"""Changed symbols in two columns, as they were and as they are."""

from collections import Counter
from typing import Any

from markupsafe import Markup

from m1nd_lab.text.blocks import Code
from m1nd_lab.views.assets import render
from m1nd_lab.views.highlighting import differing_words, highlighted
from m1nd_lab.views.page import BlockState, Page
from m1nd_lab.views.people import with_plain_time

_ROWS_PER_STEP = 2


def draw(page: Page, number: int, data: Any, state: BlockState) -> Markup:
    rows = data["rows"]
    if not rows:
        return Markup()
    shown = _fairly(rows, state.shown * _ROWS_PER_STEP)
    by_file: dict[str, list[tuple[Any, Markup, Markup]]] = {}
    for row in shown:
        by_file.setdefault(row["path"], []).append((row, *_sides(row["path"], row["before"], row["after"])))
    table = render(
        "before_after.html", "table", with_plain_time(data["before"]), with_plain_time(data["after"]), by_file
    )
    return page.paged(number, table, len(rows) - len(shown))


def _fairly(rows: list[Any], limit: int) -> list[Any]:
    """The first rows of each kind of change, so that a hundred removals do not hide the one addition."""
    seen: Counter[str] = Counter()
    turns = []
    for position, row in enumerate(rows):
        seen[row["change"]] += 1
        turns.append((seen[row["change"]], position))
    return [rows[position] for position in sorted(position for _, position in sorted(turns)[:limit])]


def _sides(path: str, before: str | None, after: str | None) -> tuple[Markup, Markup]:
    """Both headings as coloured code, with the words that differ marked."""
    gone, come = differing_words(before, after) if before and after else ([], [])
    return _coloured(path, before, gone, "del"), _coloured(path, after, come, "ins")


def _coloured(path: str, heading: str | None, spans: list[tuple[int, int]], tag: str) -> Markup:
    if not heading or heading == path:  # A file's path already stands above its rows.
        return Markup()
    [line] = highlighted(Code(path, 1, [heading], {1: spans}), (), 1)
    return Markup(str(line.markup).replace("<mark>", f"<{tag}>").replace("</mark>", f"</{tag}>"))
