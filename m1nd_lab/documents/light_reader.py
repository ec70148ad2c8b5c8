"""From the text of a L1GHT file to what it says. No text is malformed: what is not a marker is prose."""

import re
from collections.abc import Sequence

from m1nd_lab.documents.light import CLAIM_GLYPHS, GLYPHS, LINK_GLYPHS, OUTDATED, Claim, Light, Link, Section, state_of
from m1nd_lab.documents.light_escapes import unescaped
from m1nd_lab.documents.markdown import KEY_LINE, RULE, frontmatter_span, heading_of, prose_lines

_OPENINGS = "|".join(rf"{glyph}\ufe0f?[ \t]{{0,9}}{word}" for word, glyph in GLYPHS.items())
# A value may hold a pair of brackets, as `app/[id]/page.tsx` does. A `(` after the marker makes it a link.
MARKER = re.compile(rf"(?<!\\)\[({_OPENINGS}):((?:[^\[\]]++|\[[^\[\]]*+\]|\[\[[^\[\]]*+\]\])*+)\](?!\()")
_BULLET = re.compile(r"^[\s>]*(?:(?:[-*+]|\d{1,9}[.)])(?:\s+|$))?")
_OPENS_PARAGRAPH = re.compile(r"[\s>]*(?:(?:[-*+]|\d{1,9}[.)])\s|\|)")
_KEYS = {key.lower(): key for key in ("Protocol", "Node", "State", "Created", "Source-Agent", "Depends on", "Next")}


class _Paragraph:
    """The prose that the next claim would take as its text."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.first = self.last = 0
        self.takers: list[Claim] = []
        self._interrupted: list[Claim] = []  # Claims whose marker stands in the line just above this prose.

    def add(self, number: int, words: str, *, opens: bool) -> None:
        goes_on = bool(self.lines) and number == self.last + 1 and not opens
        if self.takers or not goes_on:
            interrupted = self.takers if goes_on else []
            self.end()
            self.first, self._interrupted = number, interrupted
        self.lines.append(words)
        self.last = number

    def claim(self, label: str, kind: str, number: int) -> Claim:
        text = self.takers[0].text if self.takers else " ".join(self.lines)
        self.takers.append(Claim(label, text, kind, line_start=self.first if self.lines else number))
        return self.takers[-1]

    def end(self) -> None:
        """Lines that no claim took are the rest of the paragraph in whose middle a marker stood."""
        if self._interrupted and not self.takers:
            text = " ".join([self._interrupted[0].text, *self.lines])
            for claim in self._interrupted:
                claim.text, claim.line_end = text, max(claim.line_end, self.last)
        self.lines, self.takers, self._interrupted = [], [], []


def field_key(written: str) -> str:
    """A frontmatter key as the format spells it, in whatever case it was typed."""
    return _KEYS.get(written.strip().lower(), written.strip())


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
    paragraph = _Paragraph()
    for number, line in prose_lines(lines):
        prose, markers = _split(line)
        if heading := heading_of(prose):
            paragraph.end()
            if heading[0] == 1:
                light.title = light.title or unescaped(heading[1])
            elif heading[0] == 2:
                section.line_end = number - 1
                section = Section(unescaped(heading[1]), line_start=number, line_end=len(lines))
                light.sections.append(section)
        elif (words := _BULLET.sub("", prose)) and not RULE.fullmatch(prose) and (not markers or _has_words(words)):
            paragraph.add(number, unescaped(words), opens=bool(_OPENS_PARAGRAPH.match(line)))
        elif paragraph.takers and not markers:
            paragraph.end()  # Claims in one run of markers share their text. A later run does not.
        for word, value in markers:
            if word in CLAIM_GLYPHS:
                claim = paragraph.claim(value, word, number)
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
    paragraph.end()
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
            key = field_key(entry[1])
            if key == "State" and state_of(entry[2]) == OUTDATED:  # It holds even below another State line.
                fields[key] = unescaped(entry[2])
            elif entry[2].strip():
                fields.setdefault(key, unescaped(entry[2]))
    return Light(fields=fields, lists=lists)
