"""The nodes and edges that a L1GHT file states."""

from collections import Counter
from collections.abc import Iterable

from m1nd_lab.documents.light import Light, slug_of


def document_id(namespace: str, name: str) -> str:
    """The id of a document's own node, with which those of its parts start."""
    return f"light::{namespace}::{name}"


def claim_ids(light: Light, prefix: str) -> list[str]:
    return _numbered(f"{prefix}::{claim.kind}::{slug_of(claim.label)}" for claim in light.claims)


def _numbered(ids: Iterable[str]) -> list[str]:
    """An id that repeats gets an ordinal."""
    seen: Counter[str] = Counter()
    numbered = []
    for node_id in ids:
        seen[node_id] += 1
        numbered.append(node_id if seen[node_id] == 1 else f"{node_id}#{seen[node_id]}")
    return numbered
