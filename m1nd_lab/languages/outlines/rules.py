"""How a table says which nodes are definitions."""

from collections.abc import Callable
from typing import NamedTuple

from tree_sitter import Node

from m1nd_lab.graph.model import Kind
from m1nd_lab.languages.trees import child_of, text_of


class Found(NamedTuple):
    kind: Kind
    name: str
    at: Node  # Where the name is written.
    owner: str = ""  # What is written before the name, as in `Owner.name`.
    doc: str = ""  # If it is not a comment above.
    signature: str = ""  # If it is not the text up to the body.
    body: Node | None = None  # If it is not the node's own.
    clause_of: str = ""  # Neighbours that agree in this are clauses of one function.
    is_open_ended: bool = False  # It holds what follows it, up to the next of its type.


Rule = Callable[[Node], Found | None]


def find(node: Node | None, paths: str) -> Node | None:
    """Follow the first of these paths that leads somewhere. Each step of `a/b` is a field's name or a node's type."""
    for path in paths.split():
        found = node
        for step in path.split("/"):
            found = found and (found.child_by_field_name(step) or child_of(found, step))
        if found:
            return found
    return None


def named(kind: Kind, name: str = "name", *, having: str = "", owner: str = "") -> Rule:
    """A node with a name at this path. `having` is what it must also hold."""

    def rule(node: Node) -> Found | None:
        at, before = find(node, name), find(node, owner)
        if at is None or (having and not find(node, having)):
            return None
        return Found(kind, text_of(at).strip('"`[]'), at, text_of(before).strip('"`[]') if before else "")

    return rule


def in_clauses(rule: Rule, parameters: str = "") -> Rule:
    """Where the number of parameters is part of a function's identity, give their path."""

    def clause(node: Node) -> Found | None:
        found, listed = rule(node), find(node, parameters)
        return found and found._replace(clause_of=f"{found.name}/{listed.named_child_count if listed else 0}")

    return clause


def only_in(parents: str, rule: Rule) -> Rule:
    return lambda node: rule(node) if node.parent and node.parent.type in parents.split() else None
