"""The outline of a Markdown file: its frontmatter, its headings, and the lines that are not fenced code."""

import re
from collections.abc import Iterator, Sequence

KEY_LINE = re.compile(r"([^\W\d][\w -]{0,60}):(.*)")
RULE = re.compile(r"[-*_= \t]{3,}")
UNDERLINE = re.compile(r" {0,3}(?:=+|-{2,})\s*")
_FENCE = re.compile(r"[ \t>]*(?:(?:[-*+]|\d{1,9}[.)])[ \t]+)?(`{3,}(?=[^`]*$)|~{3,})(.*)")
_HEADING = re.compile(r" {0,3}(#{1,6})(?:[ \t](.*))?")


def frontmatter_span(lines: Sequence[str]) -> range:
    """The indices of the lines between the opening `---` fences. Without those, an empty range that stops at -1."""
    first = next((number for number, line in enumerate(lines) if line.strip()), 0)
    if lines and lines[first].strip() == "---":
        for number in range(first + 1, len(lines)):
            if lines[number].rstrip() == "---":
                return range(first + 1, number)
    return range(-1)


def prose_lines(lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """Each line after the frontmatter and outside fenced code, with its number from 1."""
    start, opened = frontmatter_span(lines).stop + 1, ""
    for number, line in enumerate(lines[start:], start + 1):
        fence = _FENCE.fullmatch(line) if "```" in line or "~~~" in line else None
        if opened:
            opened = "" if fence and fence[1].startswith(opened) and not fence[2].strip() else opened
        elif fence:
            opened = fence[1]
        else:
            yield number, line


def heading_of(line: str) -> tuple[int, str] | None:
    """The level and the words of a heading."""
    found = _HEADING.fullmatch(line)
    if not found:
        return None
    words = (found[2] or "").strip()
    unclosed = words.rstrip("#")
    return len(found[1]), unclosed.rstrip() if not unclosed or unclosed[-1] in " \t" else words
