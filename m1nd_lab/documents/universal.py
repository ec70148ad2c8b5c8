"""An ordinary document: which reader it needs, and its sections as passages."""

import re
from collections.abc import Callable, Iterator, Mapping
from posixpath import splitext

from m1nd_lab.documents.canonical import Block, Canonical
from m1nd_lab.documents.converting import PROVIDERS
from m1nd_lab.documents.light import slug_of
from m1nd_lab.documents.outline import Mention, Numbering, Outline, Passage
from m1nd_lab.documents.readers.html import html_blocks
from m1nd_lab.documents.readers.markdown import markdown_blocks
from m1nd_lab.documents.readers.rst import looks_like_rst, rst_blocks
from m1nd_lab.wording import clipped

MARKDOWN = (".md", ".markdown")
TEXT_TYPES = {
    **dict.fromkeys((*MARKDOWN, ".mdx"), "markdown"),
    **dict.fromkeys((".rst", ".rest"), "rst"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    ".txt": "text",
}

_NO_PROSE = re.compile(r"(?i)(?:requirements|constraints)[\w.-]*\.txt|(?:CMakeLists|robots|SOURCES|top_level)\.txt")
_LONGEST_LABEL = 80
_LONGEST_UNTITLED = 60  # Lines. Text without headings is cut into parts, so that a hit has a place.
_READERS: Mapping[str, tuple[Callable[[str], list[Block]], str]] = {
    "markdown": (markdown_blocks, "markdown-it-py"),
    "rst": (rst_blocks, "m1nd-lab"),
    "html": (html_blocks, "html.parser"),
    "text": (rst_blocks, "m1nd-lab"),
}


def suffix_of(name: str) -> str:
    return splitext(name)[1].lower()


def is_document(name: str) -> bool:
    suffix = suffix_of(name)
    return (suffix in TEXT_TYPES or suffix in PROVIDERS) and not _NO_PROSE.fullmatch(name.rpartition("/")[2])


def canonical_of(name: str, content: str) -> Canonical:
    """The content of a PDF or an office file is the Markdown that it was converted to."""
    suffix = suffix_of(name)
    if provider := PROVIDERS.get(suffix):
        return Canonical(suffix[1:], provider.name, tuple(markdown_blocks(content)))
    kind = "rst" if suffix == ".txt" and looks_like_rst(content) else TEXT_TYPES[suffix]
    read, producer = _READERS[kind]
    return Canonical(kind, producer, tuple(read(content)))


def universal_outline(canonical: Canonical, prefix: str, name: str, line_count: int) -> Outline:
    """A section ends at the next heading of any level, so that each line is in one."""
    title = next((block.text for block in canonical.blocks[:5] if block.level == 1), name)
    passages, mentions, unique = [Passage(prefix, "document", _label(title), "", 1, line_count)], [], Numbering()
    opened = [(0, prefix)]
    for first, *rest in _sections(canonical):
        label = _label(first.text) if first.level else f"{name}, from line {first.line_start}"
        while first.level and opened[-1][0] >= first.level:
            opened.pop()
        node_id = unique(f"{prefix}::section::{slug_of(label if first.level else 'text')}")
        text = "\n".join(block.text for block in (rest if first.level else (first, *rest)))
        passages.append(Passage(node_id, "section", label, text, first.line_start, (first, *rest)[-1].line_end))
        mentions.append(Mention(opened[-1][1], "contains_section", node_id, first.line_start))
        opened += [(first.level, node_id)] * bool(first.level)
    return Outline(passages, mentions)


def _sections(canonical: Canonical) -> Iterator[list[Block]]:
    section: list[Block] = []
    for block in canonical.blocks:
        if section and (
            block.level or (not section[0].level and block.line_start - section[0].line_start > _LONGEST_UNTITLED)
        ):
            yield section
            section = []
        section.append(block)
    if section:
        yield section


def _label(text: str) -> str:
    return clipped(text.replace("`", ""), _LONGEST_LABEL)
