"""A trail's claims: taken from the board, and weighed against the code as it is now."""

from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from m1nd_lab.investigation.anchors import Anchor, Anchors, Standing
from m1nd_lab.investigation.board import Note
from m1nd_lab.investigation.trails import Claim, Trail, Visit

EVEN_ODDS = 0.5
Standings = Mapping[Anchor, Standing]
_WORTH: dict[Standing, float] = {"fresh": 1, "changed": 0.5, "missing": 0}
_BOOSTS = {"hypothesis": 0.6, "question": 0.6, "finding": 0.4}
_VISIT_BOOST = 0.5  # Times the visit's relevance.


def claim_of(note: Note, seq: int | None = None) -> Claim:
    """The nodes of a refuted entry count against it."""
    is_refuted = note.state == "refuted"
    return Claim(
        note.kind, note.text, note.author, note.client, note.created, note.state,
        confidence=EVEN_ODDS if note.kind == "hypothesis" and note.state == "open" else None,
        supporting=[] if is_refuted else note.anchors, contradicting=note.anchors if is_refuted else [],
        note_id=note.note_id, seq=seq,
    )  # fmt: skip


def is_message(note: Note) -> bool:
    """`finding` is the board's default kind, so a plain word to somebody has it too."""
    return note.kind == "finding" and note.state == "open" and note.to is not None and not note.anchors


def caught_up(trail: Trail, notes: Sequence[Note]) -> Trail:
    """The trail with the verdicts and nodes that its board entries have got since it was saved."""
    today = {claim.identity: claim for claim in map(claim_of, notes)}
    claims = [
        replace(today[claim.identity], seq=claim.seq, sources=claim.sources) if claim.identity in today else claim
        for claim in trail.claims
    ]
    return replace(trail, claims=claims)


def standings_of(trail: Trail, anchors: Anchors) -> dict[Anchor, Standing]:
    return {anchor: anchors.standing(anchor) for anchor in trail.anchors}


def nodes_that_are(standing: Standing, standings: Standings) -> list[str]:
    return list(dict.fromkeys(anchor.node_id for anchor, found in standings.items() if found == standing))


def support_left(claim: Claim, standings: Standings) -> float:
    """From 0 to 1: a changed node counts half, and one that is gone counts nothing."""
    worth = [_WORTH[standings[anchor]] for anchor in claim.supporting]
    return sum(worth) / len(worth) if worth else 1


def is_stale(claim: Claim, trail: Trail, standings: Standings) -> bool:
    """A conclusion also goes stale with a hypothesis that it was drawn from."""
    named = claim.from_hypotheses
    premises = (
        [other for other in trail.hypotheses if other.statement in named or other.note_id in named] if named else []
    )
    return any(standings[anchor] != "fresh" for cited in (claim, *premises) for anchor in cited.anchors)


def derived_boosts(visits: Sequence[Visit], claims: Sequence[Claim]) -> dict[str, float]:
    """Dead ends, refuted claims and answered questions boost nothing."""
    live = (claim for claim in claims if claim.kind in _BOOSTS and claim.state in ("open", "confirmed"))
    cited = [(anchor.node_id, _BOOSTS[claim.kind]) for claim in live for anchor in claim.anchors]
    return strongest([*cited, *((visit.anchor.node_id, _VISIT_BOOST * visit.relevance) for visit in visits)])


def strongest(boosts: Iterable[tuple[str, float]]) -> dict[str, float]:
    """Each node's highest boost, the highest first."""
    found: dict[str, float] = {}
    for node_id, boost in sorted(boosts, key=lambda pair: -pair[1]):
        found.setdefault(node_id, boost)
    return found
