"""Findings whose evidence lies in two places, which a view puts side by side."""

from collections.abc import Sequence
from dataclasses import dataclass

from m1nd_lab.text.blocks import Block, Code, Picture, Prose
from m1nd_lab.wording import one_line


@dataclass(frozen=True)
class Side:
    """Either `code`, or `words` in which `marked` stands out."""

    caption: str
    path: str | None = None
    line: int | None = None
    node_id: str | None = None
    code: Code | None = None
    words: str = ""
    marked: str = ""


@dataclass(frozen=True)
class Facing:
    """`line` is all that text prints. `tone` is `bad`, `warn` or `plain`."""

    line: str
    title: str
    tag: str
    left: Side
    right: Sequence[Side]
    tone: str = "plain"


def facing_blocks(findings: Sequence[Facing]) -> list[Block]:
    text = "\n".join(one_line(finding.line) for finding in findings)
    return [Picture("facing", findings), Prose(text, in_views=False)]
