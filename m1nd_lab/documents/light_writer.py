"""From what a L1GHT file should say to its text. Reading that text gives the same again."""

from collections.abc import Iterable, Mapping

from m1nd_lab.documents.light import GLYPHS, Claim, Light, Link
from m1nd_lab.documents.light_escapes import as_field, as_heading, as_marker_value, as_prose
from m1nd_lab.documents.markdown import KEY_LINE, frontmatter_span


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


def with_fields(content: str, fields: Mapping[str, str]) -> str:
    """A file's text with these frontmatter fields set, and all else as its writer left it."""
    lines = content.split("\n")
    span = frontmatter_span(lines)
    pending = {key: f"{key}: {as_field(value)}" for key, value in fields.items()}
    front = []
    for line in (lines[number] for number in span):
        entry = KEY_LINE.fullmatch(line.strip())
        front.append(pending.pop(entry[1].strip(), line) if entry else line)
    return "\n".join(["---", *front, *pending.values(), "---", *lines[span.stop + 1 :]])


def _markers(claim: Claim) -> str:
    stated = [(claim.kind, claim.label), ("confidence", claim.confidence), ("ambiguity", claim.ambiguity)]
    return _lines([*stated, *(("evidence", reference) for reference in claim.evidence)])


def _links(links: Iterable[Link]) -> str:
    return _lines((link.kind, link.target) for link in links)


def _lines(markers: Iterable[tuple[str, str | None]]) -> str:
    return "\n".join(f"[{GLYPHS[word]} {word}: {as_marker_value(value)}]" for word, value in markers if value)
