"""From leads to a few ranked routes: what the lens lets through, each part of the score, and a varied choice."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

import numpy as np

from m1nd_lab.analysis.spreading import along_edges
from m1nd_lab.analysis.tagging import TagsById, tags_of
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.graph.stated import NO_LINE, is_stated
from m1nd_lab.retrieval.activation import Dimension
from m1nd_lab.retrieval.leads import FINDERS, Family, Ground, Lead, by_query, from_the_gone
from m1nd_lab.retrieval.likeness import in_words
from m1nd_lab.source.decoding import text_digest
from m1nd_lab.store.record import Record

Part = Literal["local_activation", "path_coherence", "novelty", "anchor_relevance", "continuity"]

PARTS: tuple[Part, ...] = get_args(Part)
FAMILIES: tuple[Family, ...] = get_args(Family)
PART_WEIGHTS: dict[Part, float] = dict(zip(PARTS, (0.45, 0.2, 0.2, 0.1, 0.05), strict=True))
DIMENSION_OF: Mapping[Family, Dimension] = {
    "structural": "structural",
    "hole": "structural",
    "resonant": "structural",
    "semantic": "semantic",
    "temporal": "temporal",
    "ghost": "temporal",
    "causal": "causal",
}
_ORDINARY_USES = 30  # A node with more incoming edges is discounted as a hub.
_HUB_POWER = 0.15
_REPEAT = 0.9  # In the choice, for each route already chosen that lies in the same way.
_REVISIT = 0.6


class Lens(Record, frozen=True):
    """An empty list is no filter."""

    families: list[Family]
    xlr: bool
    top_k: int
    namespaces: list[str]
    tags: list[str]
    node_types: list[str]
    weights: dict[Part, float]

    def admits(self, snapshot: Snapshot, stored: TagsById, position: int) -> bool:
        node = snapshot.nodes[position]
        if self.node_types and node.kind not in self.node_types:
            return False
        graph = snapshot.stated.get(node.file_path) if is_stated(node.id) else None
        if self.tags and tags_of(snapshot, stored, position).isdisjoint(tag.casefold() for tag in self.tags):
            return False
        return not self.namespaces or any(
            name == (graph.namespace if graph else "code") or f"{node.file_path}/".startswith(f"{name.rstrip('/')}/")
            for name in self.namespaces
        )


class ScoreParts(Record, frozen=True):
    """Each is from 0 to 1. `anchor_relevance` is null without an anchor, and `continuity` before the first move."""

    local_activation: float
    path_coherence: float
    novelty: float
    anchor_relevance: float | None
    continuity: float | None

    def shares(self, weights: Mapping[Part, float]) -> dict[Part, float]:
        """The weights of the parts that are known, scaled to sum to 1."""
        known = {part: weights.get(part, 0.0) for part in PARTS if getattr(self, part) is not None}
        total = sum(known.values()) or 1
        return {part: weight / total for part, weight in known.items()}


class Provenance(Record, frozen=True):
    """Where the target is, and where the edge to it is written. `also` is further evidence for the same target."""

    file_path: str
    line: int
    certainty: str
    site_path: str | None
    site_line: int | None
    also: list[str]


class Route(Record, frozen=True):
    route_id: str
    route_index: int
    family: Family
    way: str
    target_node: str
    target_label: str
    reason: str
    score: float
    score_breakdown: ScoreParts
    visited: bool
    peek_available: bool
    provenance: Provenance


@dataclass(frozen=True)
class Bearing:
    """Where a walk is, and how it came there."""

    focus_id: str
    focus_label: str
    focus_path: str
    anchor_id: str | None
    visited: Collection[str]
    last: Route | None
    twins: Collection[int] = ()  # Nodes with the body of a deleted focus.


class Routing(NamedTuple):
    routes: list[Route]  # Best first.
    found: int  # The targets that the lens lets through.
    hidden: int | None  # Those that it does not. Counted only if no new route is left.


def find_routes(ground: Ground, bearing: Bearing, lens: Lens) -> Routing:
    snapshot = ground.snapshot
    by_target: dict[int, list[Lead]] = defaultdict(list)
    for lead in _leads(ground, bearing, lens.families):
        if lens.admits(snapshot, ground.tags, lead.target):
            by_target[lead.target].append(lead)
    scorer = _Scorer(ground, bearing, lens)
    for leads in by_target.values():
        # An edge is the plainest reason for a route, whatever else speaks for it.
        leads.sort(key=lambda lead: (lead.certainty == "statistical", -lead.strength))
    scored = sorted(map(scorer.scored, by_target.values()), key=_order)
    routes = [_route(snapshot, bearing, chosen) for chosen in sorted(_varied(scored, lens.top_k), key=_order)]
    hidden = None
    if all(route.visited for route in routes):
        hidden = len({lead.target for lead in _leads(ground, bearing, FAMILIES)} - by_target.keys())
    return Routing(routes, len(by_target), hidden)


class _Scored(NamedTuple):
    score: float
    parts: ScoreParts
    leads: list[Lead]


class _Scorer:
    def __init__(self, ground: Ground, bearing: Bearing, lens: Lens) -> None:
        snapshot, matches = ground.snapshot, ground.matches
        self._snapshot, self._bearing, self._lens, self._priors = snapshot, bearing, lens, matches.priors
        self._coherence = matches.relevance / (matches.relevance.max() or 1)
        anchor = snapshot.position(bearing.anchor_id) if bearing.anchor_id else None
        self._anchored = None if anchor is None else _closeness(ground, anchor, discount_hubs=lens.xlr)
        self._shares: dict[Part, float] = {}  # The same parts are known for every target.

    def scored(self, leads: list[Lead]) -> _Scored:
        lead, last = leads[0], self._bearing.last
        target, uses = lead.target, int(self._snapshot.incoming.sizes[lead.target])
        strength = min(1.0, max(other.strength for other in leads)) * float(self._priors[target])
        if self._lens.xlr and uses > _ORDINARY_USES and lead.way != "inward":
            strength *= (_ORDINARY_USES / uses) ** _HUB_POWER
        parts = ScoreParts(
            round(strength, 3),
            round(float(self._coherence[target]), 3),
            float(self._snapshot.nodes[target].id not in self._bearing.visited),
            None if self._anchored is None else round(float(self._anchored[target]), 3),
            None if last is None else 1.0 if lead.way == last.way else 0.5 * (lead.family == last.family),
        )
        self._shares = self._shares or parts.shares(self._lens.weights)
        return _Scored(
            round(sum(share * getattr(parts, part) for part, share in self._shares.items()), 3), parts, leads
        )


def _leads(ground: Ground, bearing: Bearing, families: Collection[Family]) -> Iterator[Lead]:
    focus = ground.snapshot.position(bearing.focus_id)
    if focus is None:
        yield from from_the_gone(ground.snapshot, bearing.focus_label, bearing.focus_path, bearing.twins)
        return
    sources = [find(ground, focus) for find, gives in FINDERS.items() if not gives.isdisjoint(families)]
    if bearing.last is None and bearing.anchor_id is None:
        sources.append(by_query(ground, focus))
    yield from (lead for leads in sources for lead in leads if lead.family in families and lead.target != focus)


def _closeness(ground: Ground, anchor: int, *, discount_hubs: bool) -> np.ndarray:
    start = np.zeros(len(ground.snapshot.nodes))
    start[anchor] = 1
    wave = along_edges(ground.snapshot).spread(start, ground.matches.priors, {}, discount_hubs=discount_hubs)
    closeness: np.ndarray = np.maximum(wave.level, in_words(ground.matches.tables).to(anchor))
    return closeness


def _order(scored: _Scored) -> tuple[float, int]:
    return -scored.score, scored.leads[0].target


def _varied(ranked: list[_Scored], limit: int) -> list[_Scored]:
    """The best, except that forty callers do not crowd out the one callee."""
    taken: Counter[str] = Counter()
    worth = []
    for scored in ranked:
        way, is_new = scored.leads[0].way, bool(scored.parts.novelty)
        worth.append(scored.score * _REPEAT ** taken[way] * (1 if is_new else _REVISIT))
        taken[way] += is_new
    chosen = [ranked[slot] for slot in np.argsort(-np.array(worth), kind="stable")[:limit]]
    # A walk is at a dead end only if nothing new is left.
    if not any(scored.parts.novelty for scored in chosen) and (new := [s for s in ranked if s.parts.novelty]):
        chosen[-1] = new[0]
    return chosen


def _route(snapshot: Snapshot, bearing: Bearing, scored: _Scored) -> Route:
    lead, *others = scored.leads
    node = snapshot.nodes[lead.target]
    digest = text_digest(f"{bearing.focus_id}\0{node.id}")
    site_path, site_line = lead.site or (None, None)
    also = [f"{other.family}: {other.reason}" for other in others]
    return Route(
        route_id=f"r_{digest[:8]}",
        route_index=0,
        family=lead.family,
        way=lead.way,
        target_node=node.id,
        target_label=node.qualname,
        reason=lead.reason,
        score=scored.score,
        score_breakdown=scored.parts,
        visited=not scored.parts.novelty,
        peek_available=node.line != NO_LINE and snapshot.files[node.file_path].line_count > 0,
        provenance=Provenance(node.file_path, node.line, lead.certainty, site_path, site_line, also),
    )
