"""What every adapter makes of a document: passages that become nodes, and what they refer to."""

from collections import Counter
from typing import NamedTuple


class Passage(NamedTuple):
    id: str
    kind: str
    label: str
    text: str
    line_start: int
    line_end: int


class Mention(NamedTuple):
    """An edge whose target is still as it was written: a passage's id or label, or a reference to code.

    If nothing answers to it, `fallback` is the id of a node that stands for the name, or None for no edge.
    """

    source: str
    relation: str
    target: str
    line: int
    fallback: str | None = None


class Outline(NamedTuple):
    """The first passage is the document itself."""

    passages: list[Passage]
    mentions: list[Mention]


class Numbering:
    """Gives back an id, with an ordinal if it has had that id before."""

    def __init__(self) -> None:
        self._seen: Counter[str] = Counter()

    def __call__(self, node_id: str) -> str:
        self._seen[node_id] += 1
        return node_id if self._seen[node_id] == 1 else f"{node_id}#{self._seen[node_id]}"
