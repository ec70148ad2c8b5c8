"""The soul file: its sections, and the statements in them."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from m1nd_lab.documents.markdown import RULE, UNDERLINE, heading_of, prose_lines

Tissue = Literal["declared", "verifiable", "history"]
USUAL_PATHS = ("docs/PATHOS.md", "PATHOS.md")

_HISTORY = ("prior eras", "prior checkpoints")
_DECLARED = ("north star", "pathos", "doctrine", "do not do", "open questions", "proof standard")
_VERIFIABLE = ("current state", "access map", "known problems")
_BULLET = re.compile(r"\s*(?:[-*+\u2022]|\d{1,9}[.)])\s+(?:\[[ xX]\]\s+)?")
_GENERATED = re.compile(r"<!--\s*(BEGIN|END):auto-")


class Heading(NamedTuple):
    level: int
    text: str
    line: int


class Statement(NamedTuple):
    """A bullet with the lines that continue it, a line of verifiable prose, or a declared paragraph."""

    text: str
    line: int
    section: str
    tissue: Tissue
    is_bullet: bool


class Soul(NamedTuple):
    headings: list[Heading]
    statements: list[Statement]

    @property
    def headline(self) -> str | None:
        return next((heading.text for heading in self.headings if heading.level == 1), None)


def read_soul(content: str) -> Soul:
    soul, lines = Soul([], []), dict(_written_lines(content))
    section, tissue, last = "", _tissue_of("pathos"), -1
    parts: list[list[str]] = []  # The lines of each statement.
    for number, line in lines.items():
        bullet, under = _BULLET.match(line), lines.get(number + 1, "")
        is_underlined = line.strip() and not bullet and last != number - 1 and UNDERLINE.fullmatch(under)
        if heading := heading_of(line) or (is_underlined and (1 if "=" in under else 2, line.strip())):
            soul.headings.append(Heading(*heading, number))
            section, tissue = (heading[1], _tissue_of(heading[1])) if heading[0] == 2 else (section, tissue)
        elif any(map(str.isalnum, line)) and not RULE.fullmatch(line) and not line.lstrip().startswith(">"):
            text = " ".join(line[bullet.end() if bullet else 0 :].split())
            before = soul.statements[-1] if last == number - 1 and not bullet else None
            if before and (before.is_bullet or tissue != "verifiable"):
                parts[-1].append(text)
            else:
                soul.statements.append(Statement(text, number, section, tissue, bool(bullet)))
                parts.append([text])
            last = number
    whole = [first._replace(text=" ".join(texts)) for first, texts in zip(soul.statements, parts, strict=True)]
    return Soul(soul.headings, whole)


def _tissue_of(heading: str) -> Tissue:
    words = " ".join(heading.casefold().split())
    named = min((words.index(name) for name in _VERIFIABLE if name in words), default=None)
    if any(name in words[:named] for name in _HISTORY):
        return "history"
    return "declared" if named is None and any(name in words for name in _DECLARED) else "verifiable"


def _written_lines(content: str) -> Iterator[tuple[int, str]]:
    """The lines that people wrote, without comments and fenced code."""
    is_generated = is_comment = False
    for number, line in prose_lines(content.split("\n")):
        if marker := _GENERATED.search(line):
            is_generated = marker[1] == "BEGIN"
        kept = ""
        for part in re.split(r"(<!--|-->)", line) if is_comment or "<!--" in re.sub(r"`[^`]*`", "", line) else [line]:
            is_comment = part == "<!--" or (is_comment and part != "-->")
            kept += "" if is_comment or part == "-->" else part
        if not is_generated:
            yield number, kept
