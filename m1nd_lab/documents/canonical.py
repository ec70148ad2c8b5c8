"""The one form that every ordinary document is brought to, whatever it was written in."""

from typing import Literal

import msgspec


class Reference(msgspec.Struct, frozen=True):
    """Something that the author marked up, and that may name code.

    `markup` is `span` for inline code, `link` for a link's target, `role` for a cross-reference such as Sphinx's
    `:meth:`, and `directive` where the document describes the thing itself, as `autofunction` does. The last two say
    in `kind` what is meant (`meth`, `class`, `file`), and in `within` which module and class the document is in.
    """

    written: str
    line: int
    markup: Literal["span", "link", "role", "directive"] = "span"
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
