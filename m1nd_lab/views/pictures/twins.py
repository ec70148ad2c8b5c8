"""Pairs of near-copies side by side, line against line, with the words that differ marked."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby, zip_longest
from textwrap import dedent
from typing import NamedTuple

from markupsafe import Markup

from m1nd_lab.source.line_changes import changed_regions
from m1nd_lab.text.blocks import Code
from m1nd_lab.verbs.architecture.twins import Span, TwinPair
from m1nd_lab.views.assets import render
from m1nd_lab.views.highlighting import differing_words, highlighted
from m1nd_lab.views.page import BlockState, Page

_WORDS = re.compile(r"\"[^\"]*\"|'[^']*'|\w+")
_Marks = dict[int, list[tuple[int, int]]]


class _Line(NamedTuple):
    number: int
    markup: Markup
    precedes_gap: bool


def draw(page: Page, number: int, pairs: Sequence[TwinPair], state: BlockState) -> Markup:
    if not pairs:
        return Markup()
    drawn = [(pair, _rows(pair.span_a, pair.span_b)) for pair in pairs[: state.shown]]
    return page.paged(number, render("twins.html", "pairs", page, drawn), len(pairs) - len(drawn))


def _rows(one: Span, other: Span) -> list[tuple[_Line | None, _Line | None]]:
    left, right = (dedent("\n".join(text for _, text in span.excerpt)).split("\n") for span in (one, other))
    aligned = list(_aligned(left, right))
    left_marks: _Marks = {}
    right_marks: _Marks = {}
    for at, other_at in aligned:
        if at is not None and other_at is not None:
            left_marks[at], right_marks[other_at] = differing_words(left[at], right[other_at])
    lefts, rights = _coloured(one, left, left_marks), _coloured(other, right, right_marks)
    return [(None if a is None else lefts[a], None if b is None else rights[b]) for a, b in aligned]


def _aligned(left: list[str], right: list[str]) -> Iterator[tuple[int | None, int | None]]:
    """Lines face each other if they are the same but for their words."""
    at = other_at = 0
    for gone, come in changed_regions(*([_WORDS.sub("w", line.strip()) for line in side] for side in (left, right))):
        yield from zip(range(at, gone.start), range(other_at, come.start), strict=True)
        yield from zip_longest(gone, come)
        at, other_at = gone.stop, come.stop
    yield from zip(range(at, len(left)), range(other_at, len(right)), strict=True)


def _coloured(span: Span, texts: list[str], marks: _Marks) -> list[_Line]:
    """Each run of lines is coloured by itself, since a string may end in the gap after it."""
    lines = []
    for offset, run in groupby(range(len(texts)), key=lambda at: span.excerpt[at][0] - at):
        places = list(run)
        marked = {at + offset: marks.get(at, []) for at in places}
        code = Code(span.file_path, places[0] + offset, [texts[at] for at in places], marked)
        lines += [
            _Line(line.number, line.markup, line.number == places[-1] + offset < span.line_end)
            for line in highlighted(code, (), len(places), is_whole=True)
        ]
    return lines
