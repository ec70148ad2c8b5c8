"""CommonMark with tables, read by markdown-it."""

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING
from urllib.parse import unquote

from m1nd_lab.documents.canonical import Block, Reference
from m1nd_lab.documents.markdown import frontmatter_span

if TYPE_CHECKING:
    from markdown_it.token import Token

_MARKER = re.compile(r"\[(?:\u27c1 *(?:binds_to|tests)|\U0001d53b *evidence): *([^\]]{1,300})\]")
_ROLE = re.compile(r"\{(?:py:)?(\w+)\}$")  # MyST writes Sphinx's roles so.
_DESCRIBED = re.compile(r"::: ([\w.]+)")  # And mkdocstrings its directive.


def markdown_blocks(content: str) -> list[Block]:
    from markdown_it import MarkdownIt

    lines = content.split("\n")
    start = frontmatter_span(lines).stop + 1
    tokens = MarkdownIt("commonmark").enable("table").parse("\n".join([""] * start + lines[start:]))
    blocks, cells = [], list[Block]()
    for before, token in zip([None, *tokens], tokens, strict=False):
        if token.type in ("fence", "code_block") and token.map:
            blocks.append(Block("code", token.content.rstrip("\n"), token.map[0] + 1, token.map[1]))
        elif token.type == "inline" and token.map and before:
            level = int(before.tag[1]) if before.type == "heading_open" else 0
            (cells if before.tag in ("td", "th") else blocks).append(_inline(token, token.map, level))
        elif token.type == "tr_close" and cells:
            text, references = " | ".join(cell.text for cell in cells), (r for cell in cells for r in cell.references)
            blocks.append(Block("table", text, cells[0].line_start, cells[0].line_end, 0, tuple(references)))
            cells = []
    return [block for block in blocks if block.text.strip()]


def _inline(token: "Token", span: Sequence[int], level: int) -> Block:
    text, references, line = "", [], span[0] + 1
    for child in token.children or ():
        if child.type in ("softbreak", "hardbreak"):
            text, line = f"{text} ", line + 1
        elif child.type == "code_inline":
            role = _ROLE.search(text[-30:])
            references.append(Reference(child.content, line, "role" if role else "span", role[1] if role else None))
            text = f"{text.removesuffix(role[0] if role else '')}`{child.content}`"
        elif child.type == "link_open":
            references.append(Reference(unquote(str(child.attrs["href"])), line, "link"))
        elif child.type == "text":
            text += child.content
    references += _marked(token.content, span[0] + 1)
    if described := _DESCRIBED.match(text):
        references.append(Reference(described[1], span[0] + 1, "directive", "obj"))
    return Block("heading" if level else "paragraph", text.strip(), span[0] + 1, span[1], level, tuple(references))


def _marked(source: str, first_line: int) -> Iterator[Reference]:
    for number, line in enumerate(source.split("\n"), first_line):
        yield from (Reference(target.strip(), number, "marker") for target in _MARKER.findall(line))
