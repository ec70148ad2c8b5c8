"""What differs between two snapshots. Lines are never compared by number, so code that only moves is no change."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple, get_args

import numpy as np

from m1nd_lab.graph.model import Node, Relation, Trait
from m1nd_lab.graph.snapshot import Indices, Snapshot
from m1nd_lab.graph.stated import is_stated

How = Literal["removed", "signature", "moved", "body", "added"]
HOW_ORDER: tuple[How, ...] = get_args(How)

_PREAMBLE = re.compile(r"\s*(//|/\*|\*( |/|$)|#( |\[|$))")  # A comment or attribute belongs to what follows it.
_CALLING_TRAITS = Trait.PROPERTY | Trait.SETTER | Trait.STATIC | Trait.ABSTRACT | Trait.CONSTANT


@dataclass(frozen=True, eq=False)
class Side:
    """A snapshot with the lines of its files. A saved snapshot has none."""

    snapshot: Snapshot
    lines: Callable[[str], Sequence[str]] | None = None
    _owned: dict[str, dict[int, list[tuple[int, str]]]] = field(default_factory=dict)

    def line(self, path: str, number: int) -> str:
        return "".join(self.lines(path)[max(0, number - 1) : number]) if self.lines else ""

    def own_lines(self, node: int) -> list[tuple[int, str]]:
        """The numbered lines of a node that are neither blank nor part of a node inside it."""
        path = self.snapshot.nodes[node].file_path
        if path not in self._owned:
            self._owned[path] = self._share_out(path, self.lines(path) if self.lines else ())
        return self._owned[path].get(node, [])

    def body(self, node: int) -> Hashable:
        return tuple(text for _, text in self.own_lines(node))

    def _share_out(self, path: str, lines: Sequence[str]) -> dict[int, list[tuple[int, str]]]:
        file, *symbols = self.snapshot.in_file(path)
        spans = {file: set(range(len(lines)))}
        for node in symbols:
            symbol = self.snapshot.nodes[node]
            first = min(symbol.line_start - 1, len(lines))
            while first > 0 and _PREAMBLE.match(lines[first - 1]):
                first -= 1
            spans[node] = set(range(max(0, first), min(symbol.line_end, len(lines))))
            parent = file + max(0, symbol.parent)
            heading = {self.snapshot.nodes[parent].line - 1} if parent != file else set()
            spans[parent] -= spans[node] - heading
        return {
            node: [(n + 1, lines[n].rstrip()) for n in sorted(span) if lines[n].strip()] for node, span in spans.items()
        }


class Changed(NamedTuple):
    """A node's positions in the two snapshots, or -1 where it is absent."""

    how: How
    before: int
    after: int


class Link(NamedTuple):
    """All sites of one relation between two nodes: the first one's row on each side or -1, and their weight."""

    before_row: int
    after_row: int
    was: float
    now: float


class Coupling(NamedTuple):
    """How many distinct edges lead from one file to another."""

    source: str
    target: str
    was: int
    now: int


class _Links(NamedTuple):
    codes: Indices
    rows: Indices
    weights: np.ndarray


class Comparison:
    def __init__(self, before: Side, after: Side) -> None:
        self.before, self.after = before, after
        self.has_text = bool(before.lines and after.lines)
        self.edited: list[str] = []  # The paths whose bytes differ, or that one side lacks.
        self.kept = np.full(len(before.snapshot.nodes), -1, dtype=np.int64)  # Where each node is now, or -1.
        self.changes: list[Changed] = []
        old, new = before.snapshot, after.snapshot
        for path in sorted(old.files.keys() | new.files.keys()):
            was, now = (side.in_file(path) if path in side.files else range(0) for side in (old, new))
            if was and now and _is_same_file(old, new, path):
                self.kept[was.start : was.stop] = now
            else:
                self.edited.append(path)
                self.changes += self._in_file(was, now)

    def node(self, change: Changed) -> Node:
        """As it is now, or else as it was."""
        side, position = (self.after, change.after) if change.after >= 0 else (self.before, change.before)
        return side.snapshot.nodes[position]

    @cached_property
    def moves(self) -> dict[int, int]:
        """Each removed symbol that another file gained with the same name and signature, and where it is now."""
        found: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for change in self.changes:
            if change.how in ("added", "removed") and (node := self.node(change)).parent >= 0:
                found[node.kind, node.qualname, heading_of(node)][change.how == "added"].append(max(change[1:]))
        return {was[0]: now[0] for was, now in found.values() if len(was) == len(now) == 1}

    @cached_property
    def links(self) -> list[Link]:
        """The edges that came, went or changed in weight. Containment is left out, since the nodes tell that."""
        old, new = self._links
        codes = np.union1d(old.codes, new.codes)
        rows, weights = np.full((2, len(codes)), -1), np.zeros((2, len(codes)))
        for side, links in enumerate((old, new)):
            slots = np.searchsorted(codes, links.codes)
            rows[side, slots], weights[side, slots] = links.rows, links.weights
        differs = ~np.isclose(weights[0], weights[1]) | (rows < 0).any(axis=0)
        return list(map(Link, *rows[:, differs].tolist(), *weights[:, differs].tolist()))

    def ends(self, link: Link) -> tuple[Node, Node]:
        side, row = (self.after, link.after_row) if link.after_row >= 0 else (self.before, link.before_row)
        nodes, edges = side.snapshot.nodes, side.snapshot.edges
        return nodes[edges.source[row]], nodes[edges.target[row]]

    @cached_property
    def file_links(self) -> tuple[Counter[tuple[str, str]], Counter[tuple[str, str]]]:
        """Before and after, how many distinct edges lead from each file to each other."""
        old, new = self._links
        return _between_files(self.before.snapshot, old.rows), _between_files(self.after.snapshot, new.rows)

    @cached_property
    def couplings(self) -> list[Coupling]:
        """The pairs of files that are tied more or less than they were, largest difference first."""
        was, now = self.file_links
        found = [Coupling(*pair, was[pair], now[pair]) for pair in was.keys() | now.keys() if was[pair] != now[pair]]
        return sorted(found, key=lambda pair: (-abs(pair.now - pair.was), pair))

    def overlap(self, wanted: Callable[[str], bool]) -> tuple[int, int]:
        """Of the symbols in these files and the edges that touch them: how many both sides have, and either has."""
        old, new = self.before.snapshot, self.after.snapshot
        inside = [s.for_nodes([wanted(path) for path in s.files], bool) for s in (old, new)]
        was, now = (
            chosen & (s.file_of != np.arange(len(s.nodes))) for s, chosen in zip((old, new), inside, strict=True)
        )
        codes = [
            links.codes[chosen[s.edges.source[links.rows]] | chosen[s.edges.target[links.rows]]]
            for s, chosen, links in zip((old, new), inside, self._links, strict=True)
        ]
        shared = int((was & (self.kept >= 0)).sum()) + len(np.intersect1d(*codes))
        return shared, int(was.sum() + now.sum()) + sum(map(len, codes)) - shared

    @cached_property
    def _links(self) -> tuple[_Links, _Links]:
        old, new = self.before.snapshot, self.after.snapshot
        count = len(old.nodes) + len(new.nodes)
        words = sorted({edge.relation for side in (old, new) for _, edge in side.stated_edges})
        numbers = {word: number for number, word in enumerate(words, len(Relation))}

        def grouped(snapshot: Snapshot, identity: Indices) -> _Links:
            edges, first = snapshot.edges, snapshot.first_stated_row
            relations, weights = edges.relation.astype(np.int64), np.ones(len(edges.source))
            relations[first:] = [numbers[edge.relation] for _, edge in snapshot.stated_edges]
            weights[first:] = snapshot.stated_strengths
            rows = np.flatnonzero(relations != Relation.CONTAINS)
            ends = identity[edges.source[rows]] * count + identity[edges.target[rows]]
            codes, firsts, groups = np.unique(
                ends * (len(Relation) + len(words)) + relations[rows], return_index=True, return_inverse=True
            )
            return _Links(codes, rows[firsts], np.bincount(groups, weights[rows], len(codes)))

        identities = np.where(self.kept >= 0, self.kept, len(new.nodes) + np.arange(len(old.nodes)))
        return grouped(old, identities), grouped(new, np.arange(len(new.nodes)))

    def _in_file(self, was: range, now: range) -> Iterator[Changed]:
        pairs = self._paired(was, now)
        self.kept[list(pairs)] = list(pairs.values())
        yield from (Changed("removed", node, -1) for node in was if node not in pairs)
        earlier = {after: before for before, after in pairs.items()}
        for node in now:
            if node not in earlier:
                yield Changed("added", -1, node)
            elif heading_of(self.before.snapshot.nodes[earlier[node]]) != heading_of(self.after.snapshot.nodes[node]):
                yield Changed("signature", earlier[node], node)
            elif self._body(self.before, earlier[node]) != self._body(self.after, node):
                yield Changed("body", earlier[node], node)

    def _paired(self, was: range, now: range) -> dict[int, int]:
        """Pair namesakes by their likeness. An id alone will not do: its suffix changes when a twin comes or goes."""
        groups: dict[Hashable, tuple[list[int], list[int]]] = defaultdict(lambda: ([], []))
        for number, (side, nodes) in enumerate(((self.before, was), (self.after, now))):
            for position in nodes:
                node = side.snapshot.nodes[position]
                groups[node.id if is_stated(node.id) else (node.kind, node.qualname)][number].append(position)
        likenesses: tuple[Callable[[Side, int], Hashable], ...] = (
            lambda side, n: (side.snapshot.nodes[n].id, heading_of(side.snapshot.nodes[n]), self._body(side, n)),
            lambda side, n: (heading_of(side.snapshot.nodes[n]), self._body(side, n)),
            lambda side, n: (side.snapshot.nodes[n].id, heading_of(side.snapshot.nodes[n])),
            lambda side, n: heading_of(side.snapshot.nodes[n]),
            lambda side, n: side.snapshot.nodes[n].id,
        )
        pairs: dict[int, int] = {}
        for old, new in groups.values():
            for likeness in likenesses if old and new and len(old) + len(new) > 2 else ():
                alike: dict[Hashable, list[int]] = defaultdict(list)
                for position in new:
                    alike[likeness(self.after, position)].append(position)
                for position in list(old):
                    if twins := alike[likeness(self.before, position)]:
                        pairs[position] = twins.pop(0)
                        old.remove(position)
                        new.remove(pairs[position])
            if len(old) == len(new) == 1:
                pairs[old[0]] = new[0]
        return pairs

    def _body(self, side: Side, position: int) -> Hashable:
        if self.has_text:
            return side.body(position)
        node = side.snapshot.nodes[position]
        if node.parent >= 0:
            return node.doc, node.complexity
        part = side.snapshot.files[node.file_path]  # A file's complexity is the sum of its symbols'.
        return node.doc if part.parsed else part.digest


def _is_same_file(old: Snapshot, new: Snapshot, path: str) -> bool:
    was, now = old.files[path], new.files[path]
    return (was.digest, was.keys, was.statement) == (now.digest, now.keys, now.statement)


def heading_of(node: Node) -> Hashable:
    """What a caller relies on, however it is laid out."""
    if is_stated(node.id):
        return node.kind, node.qualname, node.signature
    return re.sub(r",(?=[)\]>])", "", "".join(node.signature.split())), node.arity, node.traits & _CALLING_TRAITS


def _between_files(snapshot: Snapshot, rows: Indices) -> Counter[tuple[str, str]]:
    count, nodes = max(1, len(snapshot.nodes)), snapshot.nodes
    sources, targets = (snapshot.file_of[ends[rows]] for ends in (snapshot.edges.source, snapshot.edges.target))
    codes, sizes = np.unique((sources.astype(np.int64) * count + targets)[sources != targets], return_counts=True)
    pairs = ((nodes[code // count].file_path, nodes[code % count].file_path) for code in codes.tolist())
    return Counter(dict(zip(pairs, sizes.tolist(), strict=True)))
