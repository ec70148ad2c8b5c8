"""Joining trails, and finding where they disagree and where they meet."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Literal

from msgspec.structs import replace

from m1nd_lab.analysis.neighbourhood import edges_among
from m1nd_lab.graph.model import Relation
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.investigation.anchors import Anchor
from m1nd_lab.investigation.trail_claims import Standings, strongest
from m1nd_lab.investigation.trails import READ, Claim, Trail, united
from m1nd_lab.store.record import Record


class Side(Record, frozen=True):
    """One hypothesis of a conflict, with the contested nodes as it cites them."""

    trail_id: str
    author: str
    client: str
    confidence: float | None
    supported_by: list[str]
    contradicted_by: list[str]
    wins: bool


class Conflict(Record, frozen=True):
    hypothesis_a: str
    hypothesis_b: str
    resolution: Literal["resolved", "unresolved"]
    winner: str | None
    reason: str
    node_ids: list[str]
    side_a: Side
    side_b: Side


class Connection(Record, frozen=True):
    """A `bridge_edge` runs from its first node, in the first trail, to its second. The place is the first's."""

    type: Literal["shared_node", "bridge_edge", "cross_support"]
    node_ids: list[str]
    trail_ids: list[str]
    label: str
    file_path: str
    line: int | None
    relation: str | None = None


def joined(onto: Trail, trails: Sequence[Trail]) -> Trail:
    """A trail with the contents of these, each thing once. Of two versions, that of the later trail is kept."""
    claims: dict[bytes, Claim] = {}
    for trail in trails:
        for claim in trail.claims:
            earlier = claims.get(claim.identity, claim)
            sources = list(dict.fromkeys([*earlier.sources, *claim.sources]))
            claims[claim.identity] = replace(claim, sources=sources, seq=claim.seq or earlier.seq)
    # To have come across a node later does not make up for having read it before it changed.
    visits = sorted((visit for trail in trails for visit in trail.visits), key=lambda visit: visit.relevance >= READ)
    steps = united(step for trail in trails for step in trail.steps)
    return replace(
        onto,
        tags=list(dict.fromkeys(tag for trail in trails for tag in trail.tags)),
        steps=steps,
        total_steps=len(steps) + max(trail.total_steps - len(trail.steps) for trail in trails),
        notes=list({(note.note_id, note.created, note.text): note for t in trails for note in t.notes}.values()),
        claims=list(claims.values()),
        visits=list({visit.anchor.node_id: visit for visit in visits}.values()),
        boosts=strongest(pair for trail in trails for pair in trail.boosts.items()),
    )


def attributed(trail: Trail) -> Trail:
    """The trail with its id on each claim that no earlier merge has marked."""
    return replace(trail, claims=[replace(claim, sources=claim.sources or [trail.trail_id]) for claim in trail.claims])


def conflicts_in(trail: Trail, standings: Standings, limit: int) -> tuple[list[Conflict], int]:
    """The first conflicts between the sources of a merged trail, the unresolved ones first, and how many there are."""
    claims = [claim for claim in trail.hypotheses if claim.sources]
    opposed: dict[str, set[int]] = defaultdict(set)
    for number, claim in enumerate(claims):
        for anchor in claim.contradicting:
            opposed[anchor.node_id].add(number)
    pairs = {
        (min(one, other), max(one, other))
        for one, claim in enumerate(claims)
        for other in set().union(*(opposed[anchor.node_id] for anchor in claim.supporting))
        # Whoever saved both in one trail had already set them against each other.
        if set(claim.sources).isdisjoint(claims[other].sources)
    }
    found = [_conflict(claims[one], claims[other], standings) for one, other in sorted(pairs)[:limit]]
    return sorted(found, key=lambda conflict: conflict.resolution == "resolved"), len(pairs)


def _conflict(a: Claim, b: Claim, standings: Standings) -> Conflict:
    a_for, b_for = _shared(a.supporting, b.contradicting), _shared(b.supporting, a.contradicting)
    contested = list(dict.fromkeys([*a_for, *b_for]))
    winner, reason = _verdict(a, b, contested, standings)
    return Conflict(
        a.statement, b.statement, "resolved" if winner else "unresolved", winner.statement if winner else None,
        reason, contested,
        Side(a.sources[0], a.author, a.client, a.confidence, a_for, b_for, winner is a),
        Side(b.sources[0], b.author, b.client, b.confidence, b_for, a_for, winner is b),
    )  # fmt: skip


def _shared(some: Sequence[Anchor], others: Sequence[Anchor]) -> list[str]:
    known = {anchor.node_id for anchor in others}
    return [anchor.node_id for anchor in some if anchor.node_id in known]


def _verdict(a: Claim, b: Claim, contested: Sequence[str], standings: Standings) -> tuple[Claim | None, str]:
    def seen(claim: Claim) -> set[str]:
        return {standings[anchor] for anchor in claim.anchors if anchor.node_id in contested}

    for one, other in ((a, b), (b, a)):
        if seen(one) != {"fresh"} or one.state == "refuted":
            continue
        if one.state == "confirmed" and other.state != "confirmed":
            return one, "It was confirmed on the board."
        if other.state == "refuted" and seen(other) == {"fresh"}:
            return one, "The other was refuted on the board."
        if "fresh" not in seen(other):
            return one, "Only it cites the code as it is now."
    if seen(a) == seen(b) == {"fresh"}:
        return None, "Both cite the same code, and confidence settles nothing."
    return None, "The contested code has changed since it was cited."


def connections(trails: Sequence[Trail], snapshot: Snapshot) -> list[Connection]:
    """The most telling kinds first."""
    holders: dict[str, list[str]] = defaultdict(list)
    for trail in trails:
        for node_id in trail.node_ids:
            holders[node_id].append(trail.trail_id)
    anchors = {anchor.node_id: anchor for trail in trails for anchor in trail.anchors}

    def place(node_id: str) -> tuple[str, str, int | None]:
        node, anchor = snapshot.position(node_id), anchors[node_id]
        return anchor.label, anchor.file_path, None if node is None else snapshot.nodes[node].line

    backing = dict(_cross_support(trails))
    return [
        *(Connection("cross_support", [node_id], held, *place(node_id)) for node_id, held in backing.items()),
        *(
            Connection("bridge_edge", list(ends), [holders[end][0] for end in ends], *place(ends[0]), relation)
            for ends, relation in _bridges(holders, snapshot)
        ),
        *(
            Connection("shared_node", [node_id], held, *place(node_id))
            for node_id, held in holders.items()
            if len(held) > 1
        ),
    ]


def _cross_support(trails: Sequence[Trail]) -> Iterator[tuple[str, list[str]]]:
    """Nodes on which two trails each rest a claim that the other lacks."""
    backed: dict[str, dict[str, set[bytes]]] = defaultdict(lambda: defaultdict(set))
    for trail in trails:
        for claim in (*trail.hypotheses, *trail.conclusions):
            for anchor in claim.supporting:
                backed[anchor.node_id][trail.trail_id].add(claim.identity)
    for node_id, by_trail in backed.items():
        pairs = (pair for pair in combinations(by_trail, 2) if _differ(*(by_trail[name] for name in pair)))
        if trail_ids := list(dict.fromkeys(name for pair in pairs for name in pair)):
            yield node_id, trail_ids


def _differ(some: set[bytes], others: set[bytes]) -> bool:
    return bool(some - others and others - some)


def _bridges(holders: dict[str, list[str]], snapshot: Snapshot) -> Iterator[tuple[tuple[str, str], str]]:
    """Edges whose two ends no single trail holds."""
    edges = snapshot.edges
    for row in edges_among(snapshot, [node for node in map(snapshot.position, holders) if node is not None]):
        ends = snapshot.nodes[edges.source[row]].id, snapshot.nodes[edges.target[row]].id
        here, there = (holders[end] for end in ends)
        if edges.relation[row] != Relation.CONTAINS and set(here).isdisjoint(there):
            yield ends, snapshot.relation_of(row)
