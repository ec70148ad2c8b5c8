"""Unified diffs, coloured as code, with the words that changed marked."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from markupsafe import Markup
from rapidfuzz.fuzz import ratio

from m1nd_lab.editing.plans import FileDiff
from m1nd_lab.text.blocks import Code
from m1nd_lab.views.assets import render
from m1nd_lab.views.highlighting import differing_words, highlighted
from m1nd_lab.views.page import BlockState, Page

_LINES_PER_STEP = 40
_LOOK_AHEAD = 20
_HUNK = re.compile(r"^@@ -(\d+),\d+ \+(\d+),\d+ @@\n", re.MULTILINE)


class _Line(NamedTuple):
    sign: str
    old_number: int | None
    new_number: int | None
    markup: Markup


def draw(page: Page, number: int, files: Sequence[FileDiff], state: BlockState) -> Markup:
    room, hidden, drawn = state.shown * _LINES_PER_STEP, 0, []
    for file in (file for file in files if file.diff or file.base_hash is None):
        parts, hunks = _HUNK.split(file.diff)[1:], []
        for old_first, new_first, body in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
            lines = body.split("\n")[:-1]
            if room > 0:
                hunks.append(_hunk(file.file_path, int(old_first), int(new_first), lines[:room]))
            hidden, room = hidden + len(lines[max(0, room) :]), room - len(lines)
        drawn.append((file, hunks))
    if not drawn:
        return Markup()
    return page.paged(number, render("diff.html", "files", drawn), hidden)


def _hunk(path: str, old_first: int, new_first: int, lines: list[str]) -> list[_Line]:
    """Each side is coloured as a whole, so that strings and comments of several lines come out right."""
    old, new = ([line[1:] for line in lines if line[0] in f" {sign}"] for sign in "-+")
    old_marks, new_marks = {}, {}
    for old_at, new_at in _replaced_pairs(lines, old, new):
        old_marks[old_first + old_at], new_marks[new_first + new_at] = _marks(old[old_at], new[new_at])
    before, after = (
        iter(highlighted(Code(path, first, side, marks), (), len(side), is_whole=True))
        for first, side, marks in ((old_first, old, old_marks), (new_first, new, new_marks))
    )
    drawn = []
    for line in lines:
        was, now = next(before) if line[0] in " -" else None, next(after) if line[0] in " +" else None
        shown = now or was
        markup = shown.markup if shown else Markup.escape(line[2:])
        drawn.append(_Line(line[0], was.number if was else None, now.number if now else None, markup))
    return drawn


def _replaced_pairs(lines: list[str], old: list[str], new: list[str]) -> Iterator[tuple[int, int]]:
    """The positions, on each side, of a removed line and the added one that takes its place."""
    old_at = new_at = 0
    for is_context, run in groupby((line[0] for line in lines if line[0] != "\\"), key=" ".__eq__):
        signs = list(run)
        gone, come = (len(signs), len(signs)) if is_context else (signs.count("-"), signs.count("+"))
        if not is_context:
            pairs = _alike(old[old_at : old_at + gone], new[new_at : new_at + come])
            yield from ((old_at + one, new_at + other) for one, other in pairs)
        old_at, new_at = old_at + gone, new_at + come


def _alike(gone: list[str], come: list[str]) -> Iterator[tuple[int, int]]:
    """In order, each line of the shorter side with the likest of those that the longer side can spare."""
    if len(gone) > len(come):
        yield from ((one, other) for other, one in _alike(come, gone))
        return
    start = 0
    for at, line in enumerate(gone):
        choices = range(start, min(start + _LOOK_AHEAD, len(come) - len(gone) + at + 1))
        best = max(choices, key=lambda other: ratio(line[:200], come[other][:200]))
        yield at, best
        start = best + 1


def _marks(before: str, after: str) -> tuple[list[tuple[int, int]], list[tuple[int, int]]]:
    """Marks on most of a line say nothing that its colour does not."""
    gone, come = differing_words(before[:1000], after[:1000])
    is_rewritten = sum(stop - start for start, stop in come) > 0.6 * len(after.strip())
    return ([], []) if is_rewritten else (gone, come)
