"""Which definitions play the same part as a given one, and so can be compared with it."""

import re
from collections.abc import Iterator
from posixpath import basename, dirname
from typing import Literal, NamedTuple

from m1nd_lab.analysis.testing import LineAt
from m1nd_lab.graph.model import Relation, Trait
from m1nd_lab.graph.roles import file_roles
from m1nd_lab.graph.snapshot import Snapshot

Bond = Literal["base", "override", "decorator", "role", "caller", "pair"]

FEWEST_PEERS = 3
_DECORATOR = re.compile(r"\s*@([\w.]+)")
# These say how the language treats a definition, and nothing of its part in the program.
_PLAIN_DECORATORS = frozenset({
    "abstractmethod", "cache", "cached_property", "classmethod", "deprecated", "nonnull", "notnull", "nullable",
    "overload", "override", "property", "setter", "staticmethod", "suppresswarnings", "wraps",
})  # fmt: skip
_CLOSERS = {
    "acquire": ("release",), "begin": ("commit", "end"), "connect": ("disconnect", "close"), "lock": ("unlock",),
    "open": ("close",), "push": ("pop",), "start": ("stop", "finish", "end"), "subscribe": ("unsubscribe",),
}  # fmt: skip
_WORD = re.compile(r"[A-Z]?[a-z]+")


class Group(NamedTuple):
    """A node's peers, without it. `anchor` is the base, caller or opening call that they share."""

    bond: Bond
    title: str
    peers: list[int]
    anchor: int | None = None


class Peers:
    """A group is always whole. Only its members near a topic would agree more than the group does."""

    def __init__(self, snapshot: Snapshot, line_at: LineAt) -> None:
        self._snapshot, self._line_at = snapshot, line_at
        self._decorators: dict[int, frozenset[str]] = {}
        self._decorated: dict[str, list[int]] = {}

    def groups(self, node: int) -> list[Group]:
        """The closest bonds first. Tests are no peers of product code, nor are bodiless methods of anything."""
        nodes, roles = self._snapshot.nodes, file_roles(self._snapshot)
        role, groups = roles[nodes[node].file_path], []
        for group in self._candidates(node) if self._has_body(node) else ():
            peers = [
                peer
                for peer in group.peers
                if peer != node
                and self._has_body(peer)
                and roles[nodes[peer].file_path] == role
                and (nodes[peer].kind == "function") == (nodes[node].kind == "function")
            ]
            if len(peers) >= FEWEST_PEERS:
                groups.append(group._replace(peers=peers))
        return groups

    def decorators(self, node: int) -> frozenset[str]:
        """Read from the text, since one from a library has no node. `app.route` and `bp.route` are the same."""
        if node not in self._decorators:
            symbol = self._snapshot.nodes[node]
            lines = (self._line_at(symbol.file_path, number) for number in range(symbol.line_start, symbol.line))
            names = (match[1].rpartition(".")[2] for line in lines if (match := _DECORATOR.match(line)))
            self._decorators[node] = frozenset(name for name in names if name.lower() not in _PLAIN_DECORATORS)
        return self._decorators[node]

    def _has_body(self, node: int) -> bool:
        symbol = self._snapshot.nodes[node]
        return symbol.kind != "file" and not symbol.traits & Trait.ABSTRACT

    def _candidates(self, node: int) -> Iterator[Group]:
        nodes, symbol = self._snapshot.nodes, self._snapshot.nodes[node]
        for base in self._ends(node, Relation.INHERITS):
            yield Group("base", f"subtypes of {nodes[base].qualname}", self._starts(base, Relation.INHERITS), base)
        for base in self._ends(node, Relation.OVERRIDES):
            title = f"overrides of {nodes[base].qualname}"
            yield Group("override", title, self._starts(base, Relation.OVERRIDES), base)
        for name in sorted(self.decorators(node)):
            marked = [peer for peer in self._decorated_in(dirname(symbol.file_path)) if name in self.decorators(peer)]
            yield Group("decorator", f"definitions with @{name} in its folder", marked)
        if symbol.kind != "function":
            return
        if symbol.parent == 0 and not symbol.traits & Trait.MEMBER:
            namesakes = [peer for peer in self._snapshot.named(symbol.name) if self._same_role(node, peer)]
            yield Group("role", f"{symbol.name} functions in sibling modules", namesakes)
        for opener in self._ends(node, Relation.CALLS):
            if _closing_names(nodes[opener].name):
                title = f"callers of {nodes[opener].qualname}"
                yield Group("pair", title, self._starts(opener, Relation.CALLS), opener)
        for relation, verb in ((Relation.CALLS, "calls"), (Relation.REFERENCES, "lists")):
            for user in self._starts(node, relation):
                used = [peer for peer in self._ends(user, relation) if self._interchangeable(node, peer)]
                yield Group("caller", f"similar functions that {nodes[user].qualname} {verb}", used, user)

    def _same_role(self, node: int, peer: int) -> bool:
        other = self._snapshot.nodes[peer]
        own, path = self._snapshot.nodes[node].file_path, other.file_path
        cousins = basename(own) == basename(path) and dirname(dirname(own)) == dirname(dirname(path))
        return other.parent == 0 and own != path and (dirname(own) == dirname(path) or cousins)

    def _interchangeable(self, node: int, peer: int) -> bool:
        """A caller's successive steps are no peers. Its alternatives take the same arguments, and are named alike."""
        one, other = self._snapshot.nodes[node], self._snapshot.nodes[peer]
        words, others = _words(one.name), _words(other.name)
        return one.arity == other.arity and (words[:1] == others[:1] or words[-1:] == others[-1:])

    def _decorated_in(self, folder: str) -> list[int]:
        if folder not in self._decorated:
            paths = (path for path in self._snapshot.files if dirname(path) == folder)
            inside = (node for path in paths for node in self._snapshot.in_file(path)[1:])
            self._decorated[folder] = [node for node in inside if self.decorators(node)]
        return self._decorated[folder]

    def _ends(self, node: int, relation: Relation) -> list[int]:
        edges, rows = self._snapshot.edges, self._snapshot.outgoing.of(node)
        return sorted(set(edges.target[rows[edges.relation[rows] == relation]].tolist()))

    def _starts(self, node: int, relation: Relation) -> list[int]:
        edges, rows = self._snapshot.edges, self._snapshot.incoming.of(node)
        return sorted(set(edges.source[rows[edges.relation[rows] == relation]].tolist()))


def closes(closer: str, opener: str) -> bool:
    return bool(_closing_names(opener) & set(_words(closer)))


def _closing_names(opener: str) -> set[str]:
    return {closer for word in _words(opener) for closer in _CLOSERS.get(word, ())}


def _words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]
