"""Finding a small pattern of nodes and edges in the graph."""

import time
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from m1nd_lab.analysis.tagging import TagsById, tags_of
from m1nd_lab.graph.model import Evidence, Relation
from m1nd_lab.graph.roles import outside_product
from m1nd_lab.graph.snapshot import Snapshot, per_snapshot
from m1nd_lab.retrieval.matching import Matcher
from m1nd_lab.store.record import Record

MatchMode = Literal["exact", "substring", "regex"]

MOST_STEPS = 400_000  # For one pattern.
MOST_SECONDS = 10.0  # For all the patterns of one search.
_INFERRED, _BY_USAGE, _MAY_BE_LINKED = 0.9, 0.7, 0.5


class PatternNode(Record, frozen=True):
    role: str
    node_type: str | None = None
    required_tags: list[str] = []
    label_contains: str | None = None


class PatternEdge(Record, frozen=True):
    """Without a `relation`, any but `contains` will do."""

    source_idx: int
    target_idx: int
    relation: str | None = None

    @property
    def ends(self) -> tuple[int, int]:
        return self.source_idx, self.target_idx


class Pattern(Record, frozen=True):
    nodes: list[PatternNode]
    edges: list[PatternEdge] = []
    negative_edges: list[PatternEdge] = []

    @property
    def bound(self) -> list[int]:
        """The roles that a match gives a node, the one it is about first. The rest only say what must be absent."""
        roles = dict.fromkeys(end for edge in self.edges for end in edge.ends)
        for edge in self.negative_edges:
            if roles.keys().isdisjoint(edge.ends):
                roles[min(edge.ends)] = None
        absent = {end for edge in self.negative_edges for end in edge.ends}
        return [*roles, *(role for role in range(len(self.nodes)) if role not in roles and role not in absent)]

    @property
    def specificity(self) -> float:
        """From 0 to 1. Each constraint closes its share of what is left to 1, as docs/antibodies.md lists."""
        shares = [0.08 if edge.relation else 0.04 for edge in (*self.edges, *self.negative_edges)]
        for node in self.nodes:
            label = min(0.3, 0.05 * len(node.label_contains or ""))
            shares += [0.08 * bool(node.node_type), label, *[0.2] * len(node.required_tags)]
        return round(1 - float(np.prod([1 - share for share in shares])), 3)


class Match(NamedTuple):
    """`nodes` follow `Pattern.bound`. `key` is the same for the same nodes in any version of the code."""

    nodes: tuple[int, ...]
    key: str
    file_path: str
    line: int
    confidence: float
    doubts: list[str]


class Found(NamedTuple):
    """`unfit` are the roles that no node fits. Unless it `is_whole`, there may be more matches."""

    matches: list[Match]
    unfit: list[PatternNode]
    timed_out: bool
    is_whole: bool


class _OutOfTime(Exception):
    pass


class Shapes:
    """Searches of one graph, which share their deadline. A `similarity` of 1 turns near labels off."""

    def __init__(
        self, snapshot: Snapshot, tags: TagsById, mode: MatchMode = "substring", similarity: float = 1
    ) -> None:
        self.snapshot = snapshot
        self._tags = tags
        self._mode = mode
        self._similarity = similarity
        self.deadline = time.monotonic() + MOST_SECONDS

    def find(self, pattern: Pattern, most: int, paths: Collection[str] | None = None) -> Found:
        """With `paths`, only the matches that have a node in one of those files. Raises `PatternError`."""
        if time.monotonic() > self.deadline:
            return Found([], [], True, False)
        snapshot, bound = self.snapshot, pattern.bound
        fits = [self._fitting(node, may_be_near=role in bound) for role, node in enumerate(pattern.nodes)]
        unfit = [node for node, fit in zip(pattern.nodes, fits, strict=True) if not fit]
        search, matches = _Search(self, pattern, fits), dict[str, Match]()
        within = {node for path in paths or () if path in snapshot.files for node in snapshot.in_file(path)}
        starts = [(role, sorted(within & fits[role].keys())) for role in bound]
        if paths is None:
            rarest = min(bound, key=lambda role: len(fits[role]))
            starts = [(rarest, list(fits[rarest]))]
        timed_out = False
        try:
            for match in (m for start in starts if all(fits[r] for r in bound) for m in search.matches(*start)):
                matches.setdefault(match.key, match)
                if len(matches) > most:
                    break
        except _OutOfTime:
            timed_out = True
        outside = outside_product(snapshot)
        ranked = sorted(matches.values(), key=lambda m: (-m.confidence, bool(outside[m.nodes[0]]), m.nodes))
        return Found(ranked[:most], unfit, timed_out, not timed_out and len(ranked) <= most)

    def _fitting(self, wanted: PatternNode, *, may_be_near: bool) -> dict[int, float]:
        """The nodes that fit a role, each with how well its name does."""
        snapshot, label, tags = self.snapshot, wanted.label_contains, {tag.casefold() for tag in wanted.required_tags}

        def fits(node: int) -> bool:
            is_of_kind = wanted.node_type in (None, snapshot.nodes[node].kind)
            return is_of_kind and (not tags or tags <= tags_of(snapshot, self._tags, node))

        if not label:
            return dict.fromkeys(filter(fits, range(len(snapshot.nodes))), 1.0)
        names = _by_full_name(snapshot) if "." in label and self._mode != "regex" else _by_name(snapshot)
        found = {node: 1.0 for name in self._names_like(label, names) for node in names[name] if fits(node)}
        # A near name counts only where the name itself is gone, or `acquire` would always find `require` too.
        if not found and may_be_near and self._mode == "substring" and self._similarity < 1:
            near = process.extract(
                label, list(names), scorer=Levenshtein.normalized_similarity, processor=str.lower,
                score_cutoff=self._similarity, limit=None,
            )  # fmt: skip
            found = {node: score for name, score, _ in near for node in names[name] if fits(node)}
        return dict(sorted(found.items()))

    def _names_like(self, label: str, names: Collection[str]) -> list[str]:
        if self._mode == "regex":
            matcher = Matcher(label, regex=True, case_sensitive=True, multiline=False)
            return [name for name in names if any(matcher.lines(name))]
        if self._mode == "exact":
            return [label] * (label in names)
        lowered = label.lower()
        return [name for name in names if lowered in name.lower()]

    def open_names_like(self, label: str) -> dict[int, str]:
        """By key, the names of unresolved sites that a label fits."""
        names = self.snapshot.open_names
        fitting = set(
            self._names_like(label.rpartition(".")[2] if self._mode != "regex" else label, set(names.values()))
        )
        return {key: name for key, name in names.items() if name in fitting}


class _Search:
    """Backtracking from one role, always on to a role that an edge ties to those already bound."""

    def __init__(self, shapes: Shapes, pattern: Pattern, fits: Sequence[dict[int, float]]) -> None:
        self._shapes = shapes
        self._snapshot = shapes.snapshot
        self._pattern = pattern
        self._roles = pattern.bound
        self._fits = fits
        self._steps = 0
        self._links: dict[tuple[int, str | None, bool], dict[int, int]] = {}

    def matches(self, first: int, candidates: Sequence[int]) -> Iterator[Match]:
        order = [first]
        while rest := [role for role in self._roles if role not in order]:
            tied = {end for edge in self._pattern.edges if not set(order).isdisjoint(edge.ends) for end in edge.ends}
            order.append(min(rest, key=lambda role: (role not in tied, len(self._fits[role]))))
        return self._extended({}, order, candidates)

    def _extended(self, bound: dict[int, int], order: Sequence[int], candidates: Collection[int]) -> Iterator[Match]:
        role = order[len(bound)]
        edges = [edge for edge in self._pattern.edges if role in edge.ends and set(edge.ends) <= {*bound, role}]
        for node in candidates:
            self._steps += 1
            if self._steps > MOST_STEPS or time.monotonic() > self._shapes.deadline:
                raise _OutOfTime
            if node not in self._fits[role] or node in bound.values():
                continue
            now = bound | {role: node}
            if any(self._row(edge, now) is None for edge in edges):
                continue
            if len(now) < len(order):
                yield from self._extended(now, order, self._candidates(order[len(now)], now))
            elif not any(self._is_present(edge, now) for edge in self._pattern.negative_edges):
                yield self._match(now)

    def _candidates(self, role: int, bound: dict[int, int]) -> Collection[int]:
        linked = [self._far_ends(edge, bound) for edge in self._pattern.edges if role in edge.ends]
        return min([self._fits[role], *(ends for ends in linked if ends is not None)], key=len)

    def _far_ends(self, edge: PatternEdge, bound: dict[int, int]) -> dict[int, int] | None:
        """What an edge leads to from its one end that is bound. None if neither is."""
        near = next((end for end in edge.ends if end in bound), None)
        return None if near is None else self._linked(bound[near], edge.relation, reverse=near != edge.source_idx)

    def _row(self, edge: PatternEdge, bound: dict[int, int]) -> int | None:
        return self._linked(bound[edge.source_idx], edge.relation, reverse=False).get(bound[edge.target_idx])

    def _is_present(self, edge: PatternEdge, bound: dict[int, int]) -> bool:
        free = next((end for end in edge.ends if end not in bound), None)
        if free is None:
            return self._row(edge, bound) is not None
        return any(
            node in self._fits[free] and node not in bound.values() for node in self._far_ends(edge, bound) or ()
        )

    def _linked(self, node: int, relation: str | None, *, reverse: bool) -> dict[int, int]:
        """Each node at the other end of such an edge, with the first row that leads there."""
        if (node, relation, reverse) not in self._links:
            snapshot, edges = self._snapshot, self._snapshot.edges
            rows = (snapshot.incoming if reverse else snapshot.outgoing).of(node)
            links = self._links[node, relation, reverse] = {}
            for row, far in zip(rows.tolist(), (edges.source if reverse else edges.target)[rows].tolist(), strict=True):
                found = snapshot.relation_of(row).lower()
                if found == relation if relation else found != Relation.CONTAINS.label:
                    links.setdefault(far, row)
        return self._links[node, relation, reverse]

    def _match(self, bound: dict[int, int]) -> Match:
        snapshot, pattern = self._snapshot, self._pattern
        rows = [row for edge in pattern.edges if (row := self._row(edge, bound)) is not None]
        doubts = [
            (self._fits[role][node], f"{snapshot.nodes[node].name} only resembles {pattern.nodes[role].label_contains}")
            for role, node in bound.items()
            if self._fits[role][node] < 1
        ]
        evidence = max((Evidence(snapshot.edges.evidence[row]) for row in rows), default=Evidence.SYNTAX)
        if evidence.certainty == "inferred":
            doubts.append((_BY_USAGE if evidence is Evidence.USAGE else _INFERRED, "an edge is inferred from types"))
        doubts += [(_MAY_BE_LINKED, f"it has an unresolved use of {name}") for name in self._open_uses(bound)]
        nodes = tuple(bound[role] for role in self._roles)
        subject = snapshot.nodes[nodes[0]]
        path, line = (
            (snapshot.path_of(rows[0]), int(snapshot.edges.line[rows[0]]))
            if rows
            else (subject.file_path, subject.line)
        )
        key = " ".join([subject.id, *sorted(snapshot.nodes[node].id for node in nodes[1:])])
        confidence = round(float(np.prod([factor for factor, _ in doubts])), 2)
        return Match(nodes, key, path, line, confidence, [doubt for _, doubt in doubts])

    def _open_uses(self, bound: dict[int, int]) -> list[str]:
        """The unresolved sites that may be an edge which the pattern takes to be absent."""
        sites = self._snapshot.open_sites
        return sorted({
            names[key]
            for source, names in self._absent_names
            if source in bound and names
            for key in sites["name"][sites["source"] == bound[source]].tolist()
            if key in names
        })  # fmt: skip

    @cached_property
    def _absent_names(self) -> list[tuple[int, dict[int, str]]]:
        labels = (
            (e.source_idx, self._pattern.nodes[e.target_idx].label_contains) for e in self._pattern.negative_edges
        )
        return [(source, self._shapes.open_names_like(label)) for source, label in labels if label]


@per_snapshot
def _by_name(snapshot: Snapshot) -> dict[str, list[int]]:
    return _grouped(node.name for node in snapshot.nodes)


@per_snapshot
def _by_full_name(snapshot: Snapshot) -> dict[str, list[int]]:
    return _grouped(node.qualname for node in snapshot.nodes)


def _grouped(names: Iterator[str]) -> dict[str, list[int]]:
    found = defaultdict(list)
    for position, name in enumerate(names):
        found[name].append(position)
    return dict(found)
