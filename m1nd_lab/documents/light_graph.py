"""The nodes and edges that a L1GHT file states, apart from those of its evidence."""

from m1nd_lab.documents.light import Light, Link, slug_of
from m1nd_lab.documents.outline import Mention, Numbering, Outline, Passage

_RELATIONS = {"depends_on": "depends_on", "binds_to": "binds_to", "tests": "declares_test"}
_LISTS = {"Depends on": "depends_on", "Next": "next"}


def document_id(namespace: str, name: str) -> str:
    """The id of a document's own node, with which those of its parts start."""
    return f"light::{namespace}::{name}"


def claim_ids(light: Light, prefix: str) -> list[str]:
    unique = Numbering()
    return [unique(f"{prefix}::{claim.kind}::{slug_of(claim.label)}") for claim in light.claims]


def light_outline(light: Light, prefix: str, name: str, line_count: int) -> Outline:
    """`name` labels a document that gives itself none."""
    passages = [Passage(prefix, "document", light.fields.get("Node") or light.title or name, "", 1, line_count)]
    mentions: list[Mention] = []
    unique, ids = Numbering(), iter(claim_ids(light, prefix))

    def mention(source: str, relation: str, target: str, line: int) -> None:
        mentions.append(Mention(source, relation, target, line, f"{prefix}::concept::{slug_of(target)}"))

    def add(owner: str, relation: str, passage: Passage) -> None:
        passages.append(passage)
        mentions.append(Mention(owner, relation, passage.id, passage.line_start))

    def link(owner: str, links: list[Link]) -> None:
        for kind, target, line in links:
            if kind in _RELATIONS:
                mention(owner, _RELATIONS[kind], target, line)
            else:
                node_id = unique(f"{prefix}::{kind}::{slug_of(target)}")
                add(owner, f"declares_{kind}", Passage(node_id, kind, target, target, line, line))

    for key, relation in _LISTS.items():
        for item in light.lists.get(key, ()):
            mention(prefix, relation, item, 1)
    for section in light.sections:
        owner = unique(f"{prefix}::section::{slug_of(section.heading)}") if section.heading else prefix
        if section.heading:
            passage = Passage(owner, "section", section.heading, "", section.line_start, section.line_end)
            add(prefix, "contains_section", passage)
        link(owner, section.links)
        for claim in section.claims:
            passage = Passage(next(ids), "claim", claim.label, claim.text, claim.line_start, claim.line_end)
            add(owner, f"declares_{claim.kind}", passage)
            link(passage.id, claim.links)
    return Outline(passages, mentions)
