"""From the text of a L1GHT file to what it says. No text is malformed: what is not a marker is prose."""

import re
from collections.abc import Sequence

from m1nd_lab.documents.light import CLAIM_GLYPHS, GLYPHS, LINK_GLYPHS, Claim, Light, Link, Section
from m1nd_lab.documents.light_escapes import unescaped
from m1nd_lab.documents.markdown import KEY_LINE, RULE, frontmatter_span, heading_of, prose_lines

_OPENINGS = "|".join(rf"{glyph}\ufe0f?[ \t]{{0,9}}{word}" for word, glyph in GLYPHS.items())
# A value may hold a pair of brackets, as `app/[id]/page.tsx` does. A `(` after the marker makes it a link.
MARKER = re.compile(rf"(?<!\\)\[({_OPENINGS}):((?:[^\[\]]++|\[[^\[\]]*+\]|\[\[[^\[\]]*+\]\])*+)\](?!\()")
_BULLET = re.compile(r"^[\s>]*(?:(?:[-*+]|\d{1,9}[.)])(?:\s+|$))?")


def is_light(content: str) -> bool:
    """Whether Markdown names the protocol, or uses two kinds of marker, outside fenced code."""
    lines = content.split("\n")
    prose = [line for _, line in prose_lines(lines)]
    if any("Protocol: L1GHT/" in line for line in (*lines[: frontmatter_span(lines).stop + 1], *prose)):
        return True
    return len({word for line in prose for word, _ in _split(line)[1]}) >= 2


def read_light(content: str) -> Light:
    lines = content.removesuffix("\n").split("\n")
    light = _frontmatter(lines)
    section = Section("", line_start=frontmatter_span(lines).stop + 2, line_end=len(lines))
    light.sections.append(section)
    claim: Claim | None = None
    text, text_line, is_used = "", 0, False
    for number, line in prose_lines(lines):
        prose, markers = _split(line)
        if heading := heading_of(prose):
            text = ""
            if heading[0] == 1:
                light.title = light.title or unescaped(heading[1])
            elif heading[0] == 2:
                section.line_end = number - 1
                section = Section(unescaped(heading[1]), line_start=number, line_end=len(lines))
                light.sections.append(section)
        elif (words := _BULLET.sub("", prose)) and not RULE.fullmatch(prose) and (not markers or _has_words(words)):
            text, text_line, is_used = unescaped(words), number, False
        elif is_used and not markers:
            text = ""  # Claims in one run of markers share their text. A later run does not.
        for word, value in markers:
            if word in CLAIM_GLYPHS:
                claim, is_used = Claim(value, text, word, line_start=text_line if text else number), True
                section.claims.append(claim)
            elif word in LINK_GLYPHS:
                (section.claims[-1] if section.claims else section).links.append(Link(word, value, number))
            elif claim is None:
                light.stray_lines.append(number)
            elif word == "evidence":
                claim.evidence.append(value)
            else:
                setattr(claim, word, value)
            if section.claims:
                section.claims[-1].line_end = number
    if not (light.sections[0].claims or light.sections[0].links):
        del light.sections[0]
    return light


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, text))


def _split(line: str) -> tuple[str, list[tuple[str, str]]]:
    """A line without its markers, and the word and the value of each."""
    found = list(MARKER.finditer(line))
    if not found:
        return line, []
    markers = [(next(word for word in GLYPHS if mark[1].endswith(word)), unescaped(mark[2])) for mark in found]
    prose = " ".join(filter(None, map(str.strip, MARKER.sub("\0", line).split("\0"))))
    return prose, [(word, value) for word, value in markers if value]


def _frontmatter(lines: Sequence[str]) -> Light:
    fields: dict[str, str] = {}
    lists: dict[str, list[str]] = {}
    key = ""
    for line in (lines[number].strip() for number in frontmatter_span(lines)):
        if line.startswith("- ") and key:
            lists.setdefault(key, []).append(unescaped(line[2:]))
        elif entry := KEY_LINE.fullmatch(line):
            key = entry[1].strip()
            if entry[2].strip():
                fields.setdefault(key, unescaped(entry[2]))
    return Light(fields=fields, lists=lists)
