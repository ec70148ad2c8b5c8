"""The one form that every ordinary document is brought to, whatever it was written in."""

import re
from collections.abc import Iterable
from typing import Literal

import msgspec


class Reference(msgspec.Struct, frozen=True):
    """Something that the author marked up, and that may name code.

    `markup` is `span` for inline code, `link` for a link's target, `marker` for L1GHT's, `role` for a cross-reference
    such as Sphinx's `:meth:`, and `directive` where the document describes the thing itself, as `autofunction` does.
    The last two say in `kind` what is meant (`meth`, `class`), and in `within` the module and class that they are in.
    """

    written: str
    line: int
    markup: Literal["span", "link", "marker", "role", "directive"] = "span"
    kind: str | None = None
    within: tuple[str, ...] = ()


class Block(msgspec.Struct, frozen=True):
    """`text` is plain, but for backticks around code. `level` is a heading's depth, from 1."""

    kind: Literal["heading", "paragraph", "code", "table"]
    text: str
    line_start: int
    line_end: int
    level: int = 0
    references: tuple[Reference, ...] = ()


class Canonical(msgspec.Struct, frozen=True):
    """Lines are those of the file if it is text, and else those of the Markdown that it was converted to."""

    detected_type: str
    producer: str
    blocks: tuple[Block, ...]


def as_markdown(blocks: Iterable[Block]) -> str:
    """Markdown that reads back as the same blocks."""
    return "".join(f"{_as_markdown(block)}\n\n" for block in blocks).removesuffix("\n")


def _as_markdown(block: Block) -> str:
    if block.kind == "code":
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", block.text))])
        return f"{fence}\n{block.text}\n{fence}"
    # Outside code spans, what was text must not become markup.
    parts = re.split(r"(`[^`]+`)", block.text)
    parts[::2] = (re.sub(r"[\\`*<\[&]|(?<!\w)_", r"\\\g<0>", part) for part in parts[::2])
    text = "".join(parts)
    return f"{'#' * min(block.level, 6)} {text}" if block.kind == "heading" else re.sub(r"^[#>~=+-]", r"\\\g<0>", text)
