"""Where two lists of lines differ, and that as a unified diff."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rapidfuzz.distance import Indel, Levenshtein

_CONTEXT = 3
_MOST_CELLS = 400_000_000  # The shortest diff needs a bit for each pair of lines. Past this, a near one will do.
NO_LINE_END = "\\ No newline at end of file"


class Region(NamedTuple):
    old: range
    new: range


def with_ends(content: str) -> list[str]:
    """Not splitlines(), which also ends a line at a form feed."""
    *whole, rest = content.split("\n")
    return [f"{line}\n" for line in whole] + [rest] * bool(rest)


def changed_regions(old: Sequence[str], new: Sequence[str]) -> list[Region]:
    numbers: dict[str, int] = {}
    one, other = ([numbers.setdefault(line, len(numbers)) for line in lines] for lines in (old, new))
    measure = Indel if len(one) * len(other) <= _MOST_CELLS else Levenshtein
    regions: list[Region] = []
    for step in measure.opcodes(one, other):
        if step.tag != "equal":
            starts = step.src_start, step.dest_start
            if regions and (regions[-1].old.stop, regions[-1].new.stop) == starts:
                last = regions.pop()
                starts = last.old.start, last.new.start
            regions.append(Region(range(starts[0], step.src_end), range(starts[1], step.dest_end)))
    return regions


def hunks(old: Sequence[str], new: Sequence[str], regions: Sequence[Region]) -> Iterator[str]:
    """The lines of a unified diff below its two headings, without their ends."""
    groups: list[list[Region]] = []
    for region in regions:
        if groups and region.old.start - groups[-1][-1].old.stop <= 2 * _CONTEXT:
            groups[-1].append(region)
        else:
            groups.append([region])
    for group in groups:
        before, after = min(_CONTEXT, group[0].old.start), min(_CONTEXT, len(old) - group[-1].old.stop)
        spans = [
            range(first.start - before, last.stop + after) for first, last in zip(group[0], group[-1], strict=True)
        ]
        yield "@@ -{} +{} @@".format(*(f"{span.start + bool(span)},{len(span)}" for span in spans))
        at = spans[0].start
        for gone, come in group:
            yield from _signed(" ", old[at : gone.start])
            yield from _signed("-", old[gone.start : gone.stop])
            yield from _signed("+", new[come.start : come.stop])
            at = gone.stop
        yield from _signed(" ", old[at : spans[0].stop])


def _signed(sign: str, lines: Sequence[str]) -> Iterator[str]:
    for line in lines:
        yield sign + line.removesuffix("\n")
        if not line.endswith("\n"):
            yield NO_LINE_END
