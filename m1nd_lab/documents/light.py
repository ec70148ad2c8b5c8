"""L1GHT: Markdown whose bracketed markers state claims. This is what a file says, apart from how it is spelled."""

import re
import unicodedata
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from m1nd_lab.source.decoding import text_digest

PROTOCOL = "L1GHT/1.0"
SUFFIX = ".light.md"
OUTDATED = "outdated"
CLAIM_GLYPHS = {"entity": "\u2342", "state": "\u2350", "event": "\u234c"}
LINK_GLYPHS = {"depends_on": "\u27c1", "binds_to": "\u27c1", "tests": "\u27c1", "blocker": "RED", "warning": "AMBER"}
QUALIFIER_GLYPHS = dict.fromkeys(("confidence", "ambiguity", "evidence"), "\U0001d53b")
GLYPHS = CLAIM_GLYPHS | LINK_GLYPHS | QUALIFIER_GLYPHS
_CONFIDENCE_WORDS = {"low": 0.3, "medium": 0.6, "high": 0.9}
_LONGEST_SLUG_BYTES = 120


class Link(NamedTuple):
    """A marker that names something else: what is relied on, what implements or tests it, a blocker or a warning."""

    kind: str
    target: str
    line: int = 0


@dataclass
class Claim:
    label: str
    text: str = ""
    kind: str = "entity"
    confidence: str | None = None
    ambiguity: str | None = None
    evidence: list[str] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    line_start: int = field(default=0, compare=False)
    line_end: int = field(default=0, compare=False)


@dataclass
class Section:
    """The text before the first `##` is a section without a heading. `links` are those that follow no claim."""

    heading: str
    claims: list[Claim] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    line_start: int = field(default=0, compare=False)
    line_end: int = field(default=0, compare=False)


@dataclass
class Light:
    """`fields` are the frontmatter's `Key: value` lines, and `lists` its keys that `- item` lines follow."""

    title: str = ""
    fields: dict[str, str] = field(default_factory=dict)
    lists: Mapping[str, list[str]] = field(default_factory=dict)
    sections: list[Section] = field(default_factory=list)
    stray_lines: list[int] = field(default_factory=list)  # Of qualifiers that no claim precedes.

    @property
    def claims(self) -> list[Claim]:
        return [claim for section in self.sections for claim in section.claims]


def confidence_of(written: str | None) -> float | None:
    """A confidence as a number from 0 to 1. None if it is absent, or means nothing to the format."""
    word = (written or "").strip().lower()
    try:
        number = _CONFIDENCE_WORDS[word] if word in _CONFIDENCE_WORDS else float(word)
    except ValueError:
        return None
    return number if 0 <= number <= 1 else None


def state_of(written: str | None) -> str:
    """A state without the quotes, case and comment that people add. Whatever starts with "outdated" is that."""
    state = re.split(r"\s#", written or "", maxsplit=1)[0].strip().strip("\"'`*").strip().lower()
    return OUTDATED if re.match(rf"{OUTDATED}\b", state) else state


def references_in(written: str, paths: Container[str]) -> list[str]:
    """The references of one piece of evidence, as in "`a.py:3`, 9, b.py". A comma may also be part of a path."""
    whole = written.strip().strip("`")
    if re.sub(r":[\d-]+$", "", whole) in paths:
        return [whole]
    found: list[str] = []
    for part in filter(None, (part.strip().strip("`") for part in re.split(r",(?![^(<]*[)>])", written))):
        is_line = found and ":" in found[-1] and re.fullmatch(r"\d+(-\d+)?", part)
        found.append(f"{found[-1].rpartition(':')[0]}:{part}" if is_line else part)
    return found or [written]


def plain_name(name: str) -> str:
    """A name, apart from case, spaces, hyphens and underscores. "C#" and "C++" share a slug, and are two names."""
    return re.sub(r"[\s_-]+", " ", unicodedata.normalize("NFKC", name).lower()).strip()


def repeats(label: str, text: str) -> bool:
    """Whether a claim's label is only the start of its text, as in those of missions and debriefs."""
    return text == label or (label.endswith("…") and text.startswith(label[:-1].rstrip()))


def slug_of(name: str) -> str:
    """A name as a file name. One that is too long, or has no letter or digit, ends in a hash of itself."""
    plain = unicodedata.normalize("NFKC", name).lower()
    kept = "".join(sign if unicodedata.category(sign)[0] in "LMN" else "-" for sign in plain)
    slug = re.sub("-+", "-", kept).strip("-")
    if slug and len(slug.encode()) <= _LONGEST_SLUG_BYTES:
        return slug
    head = slug.encode()[: _LONGEST_SLUG_BYTES - 9].decode(errors="ignore").rstrip("-")
    return f"{head}-{text_digest(slug or plain)[:8]}".lstrip("-")
