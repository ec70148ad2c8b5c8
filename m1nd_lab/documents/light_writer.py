"""From what a L1GHT file should say to its text. Reading that text gives the same again."""

import re
from collections.abc import Callable, Iterable, Mapping

from m1nd_lab.documents.light import GLYPHS, Claim, Light, Link
from m1nd_lab.documents.light_escapes import as_field, as_heading, as_marker_value, as_prose, unescaped
from m1nd_lab.documents.light_reader import MARKER, field_key
from m1nd_lab.documents.markdown import KEY_LINE, frontmatter_span, prose_lines


def render_light(light: Light) -> str:
    front = [f"{key}: {as_field(value)}" for key, value in light.fields.items()]
    for key, items in light.lists.items():
        front += [f"{key}:", *(f"- {as_field(item)}" for item in items)] if items else []
    paragraphs = ["\n".join(["---", *front, "---"]), f"# {as_heading(light.title)}" if light.title else ""]
    for section in light.sections:
        paragraphs += [f"## {as_heading(section.heading)}" if section.heading else "", _links(section.links)]
        for claim in section.claims:
            paragraphs += [as_prose(claim.text), _markers(claim), _links(claim.links)]
    return "\n\n".join(filter(None, paragraphs)) + "\n"


def with_fields(content: str, fields: Mapping[str, str | None]) -> str:
    """A file's text with these frontmatter fields set, or removed by None, and all else as its writer left it."""
    lines = content.split("\n")
    span = frontmatter_span(lines)
    pending = {key: f"{key}: {as_field(value)}" for key, value in fields.items() if value is not None}
    front = []
    for line in (lines[number] for number in span):
        key = field_key(entry[1]) if (entry := KEY_LINE.fullmatch(line.strip())) else ""
        front += [pending.pop(key)] if key in pending else [] if key in fields else [line]
    return "\n".join(["---", *front, *pending.values(), "---", *lines[span.stop + 1 :]])


def with_evidence(content: str, respelled: Callable[[str], str]) -> str:
    """A file's text with each piece of evidence spelled anew."""

    def marker(found: re.Match[str]) -> str:
        reference = unescaped(found[2]) if found[1].endswith("evidence") else ""
        return _lines([("evidence", respelled(reference))]) if reference else found[0]

    lines = content.split("\n")
    for number, line in list(prose_lines(lines)):
        lines[number - 1] = MARKER.sub(marker, line)
    return "\n".join(lines)


def _markers(claim: Claim) -> str:
    stated = [(claim.kind, claim.label), ("confidence", claim.confidence), ("ambiguity", claim.ambiguity)]
    return _lines([*stated, *(("evidence", reference) for reference in claim.evidence)])


def _links(links: Iterable[Link]) -> str:
    return _lines((link.kind, link.target) for link in links)


def _lines(markers: Iterable[tuple[str, str | None]]) -> str:
    return "\n".join(f"[{GLYPHS[word]} {word}: {as_marker_value(value)}]" for word, value in markers if value)
