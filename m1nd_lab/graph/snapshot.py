"""The whole graph at one moment. It never changes, so readers take no lock."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property, wraps
from itertools import chain
from typing import Any, Literal, TypeVar
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from m1nd_lab.graph.model import EDGE, OPEN_SITE, Doubt, Evidence, FileGraph, Node, Relation, Trait, key_of
from m1nd_lab.graph.stated import StatedEdge, StatedGraph, is_stated

Indices = NDArray[np.integer[Any]]
Level = Literal["calls", "definitions", "stated", "text"]
_Derived = TypeVar("_Derived")
_CONTRACT_STRENGTH = 0.9


@dataclass(frozen=True)
class Edges:
    """One row per site. Nodes are positions in `Snapshot.nodes`; `receiver` is the class called on, or -1."""

    source: Indices
    target: Indices
    receiver: Indices
    line: Indices
    relation: Indices
    evidence: Indices


class Adjacency:
    """Edge rows grouped by one of their ends, in compressed sparse form."""

    def __init__(self, ends: Indices, node_count: int) -> None:
        self._rows = np.argsort(ends, kind="stable")
        self.sizes = np.bincount(ends, minlength=node_count)
        self._starts = np.concatenate(([0], np.cumsum(self.sizes)))

    def of(self, node: int) -> Indices:
        return self._rows[self._starts[node] : self._starts[node + 1]]

    def of_all(self, nodes: Sequence[int] | Indices) -> Indices:
        wanted = np.asarray(nodes, dtype=np.int64)
        starts = self._starts[wanted]
        counts = self._starts[wanted + 1] - starts
        return self._rows[np.repeat(starts - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())]


class Snapshot:
    """Nodes in path order, the edges between them, and the sites that no edge explains."""

    def __init__(
        self,
        files: Mapping[str, FileGraph],
        skipped: Mapping[str, str],
        generation: int,
        stated: Iterable[StatedGraph] = (),
        definitions_only: Iterable[str] = (),
    ) -> None:
        """`files` holds the file of each `stated` graph. `definitions_only` are languages without resolved calls."""
        self.generation = generation
        self.definitions_only = frozenset(definitions_only)
        self.stated: Mapping[str, StatedGraph] = {
            graph.path: graph if graph.digest == files[graph.path].digest else graph.without_lines for graph in stated
        }
        self._unstated = {path: files[path] for path in self.stated}
        files = {**files, **{path: graph.added_to(files[path]) for path, graph in self.stated.items()}}
        self.files: Mapping[str, FileGraph] = dict(sorted(files.items()))
        self.skipped: Mapping[str, str] = dict(sorted(skipped.items()))
        parts = list(self.files.values())
        self.nodes: Sequence[Node] = list(chain.from_iterable(part.nodes for part in parts))
        sizes = np.array([len(part.nodes) for part in parts], dtype=np.int32)
        self._firsts = np.cumsum(sizes, dtype=np.int32) - sizes
        self._first_by_path = dict(zip(self.files, self._firsts.tolist(), strict=True))
        self.file_of: Indices = np.repeat(self._firsts, sizes)
        keys = np.frombuffer(b"".join(part.keys for part in parts), dtype="<u8")
        self._key_order = np.argsort(keys).astype(np.int32)
        self._sorted_keys = keys[self._key_order]
        self.name_keys = np.frombuffer(b"".join(part.name_keys for part in parts), dtype="<u8")
        self.stated_edges: list[tuple[str, StatedEdge]] = []  # The last rows of `edges`, each with its file.
        self.stated_strengths = np.zeros(0)
        self.loose_edges: dict[str, int] = {}  # How many edges of each stated graph have lost an end.
        self.edges = self._with_stated(self._join_edges())
        self.first_stated_row = len(self.edges.source) - len(self.stated_edges)

    def with_stated(self, graphs: Iterable[StatedGraph], files: Mapping[str, FileGraph]) -> "Snapshot":
        """The same graph and generation with more stated graphs, and those of their files that it lacks."""
        parts, stated = {**self.files, **self._unstated, **files}, [*self.stated.values(), *graphs]
        return Snapshot(parts, self.skipped, self.generation, stated, self.definitions_only)

    def with_calls(self, calls: Sequence[tuple[int, int, int, Evidence]]) -> "Snapshot":
        """The same nodes with more call edges, each a source, a target, a line and its evidence. No file holds them."""
        source, target, line, evidence = np.array(calls, dtype=np.int64).T
        added = source, target, np.full_like(line, -1), line, np.full_like(line, Relation.CALLS), evidence
        columns = zip(vars(self.edges).values(), added, strict=True)
        joined = self._with_edges(np.insert(column, self.first_stated_row, values) for column, values in columns)
        joined.first_stated_row += len(calls)
        return joined

    def with_contracts(self, contracts: Sequence[tuple[int, int, str, int]]) -> "Snapshot":
        """The same nodes with more edges, each a source, a target, a relation and a line in the source's file."""
        source, target, _, line = zip(*contracts, strict=True)
        added: tuple[Any, ...] = source, target, -1, line, Relation.STATED, Evidence.CONTRACT
        columns = zip(vars(self.edges).values(), added, strict=True)
        joined = self._with_edges(np.append(old, np.full(len(line), new, dtype=old.dtype)) for old, new in columns)
        joined.stated_edges = self.stated_edges + [
            (self.nodes[start].file_path, StatedEdge(self.nodes[start].id, self.nodes[end].id, relation, 1.0, number))
            for start, end, relation, number in contracts
        ]
        joined.stated_strengths = np.append(self.stated_strengths, np.full(len(line), _CONTRACT_STRENGTH))
        return joined

    def level(self, path: str) -> Level:
        """How much the graph knows of a file."""
        part = self.files[path]
        if not part.parsed:
            return "stated" if path in self.stated else "text"
        return "definitions" if part.language in self.definitions_only else "calls"

    def relation_of(self, row: int) -> str:
        if row >= self.first_stated_row:
            return self.stated_edges[row - self.first_stated_row][1].relation
        return Relation(self.edges.relation[row]).label

    def path_of(self, row: int) -> str:
        """The file in which an edge is written."""
        if row >= self.first_stated_row:
            return self.stated_edges[row - self.first_stated_row][0]
        return self.nodes[self.edges.source[row]].file_path

    def position(self, node_id: str) -> int | None:
        found = int(self._positions(np.array([key_of(node_id)], dtype="<u8"))[0])
        return found if found >= 0 else None

    def named(self, name: str) -> list[int]:
        return [int(node) for node in np.flatnonzero(self.name_keys == np.uint64(key_of(name)))]

    def in_file(self, path: str) -> range:
        """The positions of a file's nodes, its own first."""
        first = self._first_by_path[path]
        return range(first, first + len(self.files[path].nodes))

    def parent(self, node: int) -> int | None:
        parent = self.nodes[node].parent
        return None if parent < 0 else int(self.file_of[node]) + parent

    def contents(self, node: int) -> range:
        """A node and everything that it contains, at any depth."""
        first, stop = int(self.file_of[node]), self.in_file(self.nodes[node].file_path).stop
        end = node + 1
        while end < stop and first + self.nodes[end].parent >= node:
            end += 1
        return range(node, end)

    def children(self, node: int) -> list[int]:
        return [child for child in self.contents(node)[1:] if self.parent(child) == node]

    def owner(self, node: int) -> int | None:
        """The type that a member belongs to, wherever the member is written."""
        elsewhere = self._hierarchy[Relation.MEMBER_OF, False].get(node)
        parent = self.parent(node)
        if elsewhere or parent is None or not self.nodes[node].traits & Trait.MEMBER:
            return elsewhere[0] if elsewhere else None
        return None if self.nodes[parent].kind in ("file", "function") else parent

    def members(self, node: int) -> list[int]:
        """What is defined in a type's body, and what is added to it elsewhere."""
        return [*self.children(node), *self._hierarchy[Relation.MEMBER_OF, True].get(node, ())]

    def whole(self, node: int) -> int:
        """For one part of a type that is written in several, the part that its uses lead to. Else the node itself."""
        if not self.nodes[node].traits & Trait.PARTIAL:
            return node
        return next((owner for owner in map(self.owner, self.children(node)) if owner is not None), node)

    def extent(self, node: int) -> list[int]:
        """A node and its contents, with the members that are written elsewhere and theirs."""
        found, elsewhere = dict.fromkeys(self.contents(node)), self._hierarchy[Relation.MEMBER_OF, True]
        if self.nodes[node].parent >= 0:
            for member in [member for inner in found for member in elsewhere.get(inner, ())]:
                found |= dict.fromkeys(self.contents(member))
        return list(found)

    def innermost(self, path: str, line: int) -> int:
        """The smallest node that holds a line."""
        nodes = self.in_file(path)
        holders = (node for node in reversed(nodes) if self.nodes[node].line_start <= line <= self.nodes[node].line_end)
        holder = next(holders, nodes[0])
        # Stated nodes do not nest, so a line that two of them share belongs to neither.
        return nodes[0] if is_stated(self.nodes[holder].id) and next(holders, nodes[0]) != nodes[0] else holder

    @cached_property
    def outgoing(self) -> Adjacency:
        return Adjacency(self.edges.source, len(self.nodes))

    @cached_property
    def incoming(self) -> Adjacency:
        return Adjacency(self.edges.target, len(self.nodes))

    def related(self, node: int, relation: Relation, *, reverse: bool = False) -> list[int]:
        """Everything reached by following one relation, again and again: all ancestors, or all overriders."""
        links = self._hierarchy[relation, reverse]
        found = dict.fromkeys(links.get(node, ()))
        pending = list(found)
        while pending:
            for other in links.get(pending.pop(), ()):
                if other not in found and other != node:
                    found[other] = None
                    pending.append(other)
        return list(found)

    @cached_property
    def open_sites(self) -> NDArray[np.void]:
        """`OPEN_SITE` rows, with `source` as a position in `nodes`."""
        sites = self._all_open_sites
        # What no symbol of the project is named must be inherited from outside, or be plain data.
        certain_call = (sites["relation"] == Relation.CALLS) & (sites["doubt"] <= Doubt.AMBIGUOUS)
        is_named = np.isin(sites["name"], self.name_keys) & (sites["doubt"] != Doubt.OUTSIDE_TYPE)
        kept: NDArray[np.void] = sites[certain_call | is_named]
        return kept

    @cached_property
    def outside_type_sites(self) -> NDArray[np.void]:
        """Calls of methods of types from outside, and the project's methods that may implement those."""
        sites: NDArray[np.void] = self._all_open_sites[self._all_open_sites["doubt"] == Doubt.OUTSIDE_TYPE]
        return sites

    @cached_property
    def unresolved_calls(self) -> NDArray[np.void]:
        sites = self.open_sites
        calls: NDArray[np.void] = sites[(sites["relation"] == Relation.CALLS) & (sites["doubt"] != Doubt.PARTIAL)]
        return calls

    @cached_property
    def external_calls(self) -> Indices:
        """How many calls in each of `files` are known to leave the project."""
        sites = self._all_open_sites
        inherited = (sites["relation"] == Relation.CALLS) & (sites["doubt"] == Doubt.OUTSIDE_BASE)
        inherited &= ~np.isin(sites["name"], self.name_keys)
        counted = np.array([part.links.external_calls for part in self.files.values()], dtype=np.int64)
        return counted + self.count_by_file(sites["source"][inherited])

    @cached_property
    def open_names(self) -> Mapping[int, str]:
        names = set(chain.from_iterable(part.links.open_names for part in self.files.values()))
        return {key_of(name): name for name in names}

    def for_nodes(self, by_file: ArrayLike, dtype: DTypeLike | None = None) -> NDArray[Any]:
        """Given a value for each of `files`, each node's file's value."""
        return np.repeat(np.array(by_file, dtype=dtype), np.diff(self._firsts, append=len(self.nodes)))

    def count_by_file(self, nodes: Indices) -> Indices:
        """How many of these nodes lie in each of `files`."""
        return np.bincount(self.file_of[nodes], minlength=len(self.nodes))[self._firsts]

    def paths_under(self, scope: str | None) -> Iterator[str]:
        return (path for path in self.files if in_scope(path, scope))

    @cached_property
    def _all_open_sites(self) -> NDArray[np.void]:
        return self._join([part.links.open_sites for part in self.files.values()], OPEN_SITE)

    @cached_property
    def _hierarchy(self) -> Mapping[tuple[Relation, bool], Mapping[int, list[int]]]:
        links: dict[tuple[Relation, bool], dict[int, list[int]]] = {}
        for relation in (Relation.INHERITS, Relation.OVERRIDES, Relation.MEMBER_OF):
            up = links[relation, False] = defaultdict(list)
            down = links[relation, True] = defaultdict(list)
            rows = self.edges.relation == relation
            for source, target in zip(self.edges.source[rows].tolist(), self.edges.target[rows].tolist(), strict=True):
                up[source].append(target)
                down[target].append(source)
        return links

    def _with_edges(self, columns: Iterable[Indices]) -> "Snapshot":
        joined = copy(self)
        joined.edges = Edges(*columns)
        for adjacency in ("outgoing", "incoming"):
            vars(joined).pop(adjacency, None)
        return joined

    def _join_edges(self) -> Edges:
        rows = self._join([part.links.edges for part in self.files.values()], EDGE)
        receivers = np.full(len(rows), -1, dtype=np.int32)
        has_receiver = rows["receiver"] != 0
        receivers[has_receiver] = self._positions(rows["receiver"][has_receiver])
        source, line, relation, evidence = (rows[name].copy() for name in ("source", "line", "relation", "evidence"))
        return Edges(source, self._positions(rows["target"]), receivers, line, relation, evidence)

    def _with_stated(self, edges: Edges) -> Edges:
        """Add the stated edges whose ends both exist."""
        columns, strengths = [[column] for column in vars(edges).values()], [self.stated_strengths]
        for path, graph in self.stated.items():
            ends = self._positions(graph.end_keys.ravel()).reshape(-1, 2)
            kept = np.flatnonzero((ends >= 0).all(axis=1))
            self.stated_edges += [(path, graph.edges[number]) for number in kept.tolist()]
            strengths.append(graph.strengths[kept])
            self.loose_edges[path] = len(ends) - len(kept)
            lines = [graph.edges[number].line for number in kept.tolist()]
            added: tuple[Any, ...] = ends[kept, 0], ends[kept, 1], -1, lines, Relation.STATED, Evidence.SYNTAX
            for column, values in zip(columns, added, strict=True):
                column.append(np.full(len(kept), values, dtype=column[0].dtype))
        self.stated_strengths = np.concatenate(strengths)
        return Edges(*map(np.concatenate, columns)) if self.stated else edges

    def _join(self, blobs: list[bytes], dtype: np.dtype[np.void]) -> NDArray[np.void]:
        rows = np.frombuffer(bytearray().join(blobs), dtype=dtype)
        rows["source"] += np.repeat(self._firsts, [len(blob) // dtype.itemsize for blob in blobs] or 0)
        return rows

    def _positions(self, keys: NDArray[np.uint64]) -> Indices:
        if not len(self.nodes):
            return np.full(len(keys), -1)
        slots = np.searchsorted(self._sorted_keys, keys).clip(max=len(self.nodes) - 1)
        return np.where(self._sorted_keys[slots] == keys, self._key_order[slots], -1)


def in_scope(path: str, scope: str | None) -> bool:
    """Whether a path starts with a scope. A scope that is a whole folder or file ends with a slash."""
    return not scope or f"{path}/".startswith(scope)


def per_snapshot(compute: Callable[[Snapshot], _Derived]) -> Callable[[Snapshot], _Derived]:
    """Compute a function of a snapshot once, and keep the result as long as the snapshot lives."""
    results: WeakKeyDictionary[Snapshot, _Derived] = WeakKeyDictionary()

    @wraps(compute)
    def remembered(snapshot: Snapshot) -> _Derived:
        if snapshot not in results:
            results[snapshot] = compute(snapshot)
        return results[snapshot]

    return remembered
