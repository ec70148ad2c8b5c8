"""The mission card, which every mission verb returns and shows."""

from collections import Counter

from m1nd_lab.investigation.anchors import Standing
from m1nd_lab.investigation.missions.grading import Grader
from m1nd_lab.investigation.missions.moves import Phase, phase_of, phases_of
from m1nd_lab.investigation.missions.records import (
    Claim,
    Envelope,
    EvidenceClass,
    Grade,
    Mission,
    Source,
    Span,
    Verdict,
)
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Picture, Prose
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.missions.access import grader_for
from m1nd_lab.wording import clipped, one_line

_LATEST_EVENTS = 6
_LATEST_CLAIMS = 20


class EvidenceRow(Record, frozen=True):
    """`seq` is the call in which it was observed. `standing` says how its code has fared since."""

    ref: str
    grade: Grade
    source: Source
    note: str
    is_false: bool
    seq: int | None
    span: Span | None
    excerpt: str | None
    sha256: str | None
    node_id: str | None
    standing: Standing | None

    @property
    def is_stale(self) -> bool:
        return self.standing in ("changed", "missing")

    def described(self) -> str:
        source = f"observed in seq {self.seq}" if self.seq else self.source
        parts = [self.grade, source, self.note, f"code {self.standing}" * self.is_stale]
        return f"{clipped(self.ref, 120)}: {', '.join(filter(None, parts))}"


class ClaimRow(Record, frozen=True):
    claim_id: str
    claim: str
    verdict: Verdict
    evidence_grade: Grade
    evidence_refs: list[str]
    evidence: list[EvidenceRow]
    missing: list[str]
    stale: bool
    confidence: float | None
    author: str
    client: str
    caveat: str = ""

    @property
    def is_verified(self) -> bool:
        return self.verdict == "verified_for_mission"


class EventRow(Record, frozen=True):
    event_id: str
    kind: str
    evidence_class: EvidenceClass
    source: Source
    target: str
    seq: int | None


class MissionCard(Record, frozen=True):
    """`spent` counts the events of each class. `claims` and `events` are the latest ones."""

    mission_id: str
    task: str
    author: str
    client: str
    recipients: list[str]
    mode: str
    route: str
    phases: list[Phase]
    phase: Phase
    phases_done: list[Phase]
    envelope: Envelope
    spent: dict[EvidenceClass, int]
    files_read: int
    claim_count: int
    claims: list[ClaimRow]
    events: list[EventRow]


class MissionAnswer(Answer, frozen=True, kw_only=True):
    mission_id: str
    card: MissionCard

    def blocks(self) -> list[Block]:
        text = "\n".join(one_line(line) for line in self.lines() if line)
        return [Picture("mission", (self.drawn_card(), self.remarks())), Prose(text, in_views=False)]

    def drawn_card(self) -> MissionCard:
        return self.card

    def lines(self) -> list[str]:
        """What an agent reads in place of the card."""
        return [
            f"{heading.lower()}: {'; '.join(item.removesuffix('.') for item in items) or 'none'}"
            for heading, items in self.remarks().items()
        ]

    def remarks(self) -> dict[str, list[str]]:
        """What the card says beside the mission itself, by heading."""
        return {}


def card_of(context: Context, mission: Mission, *, with_claims: bool = True) -> MissionCard:
    claims, grader = mission.current_claims if with_claims else [], grader_for(context)
    spent = Counter(event.evidence_class for event in mission.events)
    done: dict[Phase, object] = {
        "locate": spent["graph"], "read": spent["direct"] or mission.verified, "verify": mission.verified,
        "sweep": spent["sweep"], "close": mission.closed,
    }  # fmt: skip
    events = [
        EventRow(event.event_id, event.kind, event.evidence_class, event.source, clipped(event.target, 100), event.seq)
        for event in mission.events[-_LATEST_EVENTS:]
    ]
    return MissionCard(
        mission.mission_id, mission.task, mission.author, mission.client, mission.recipients, mission.mode,
        mission.route, phases_of(mission.mode), phase_of(mission), [phase for phase in done if done[phase]],
        mission.envelope, dict(spent), len(mission.files_read), len(claims),
        [claim_row(grader, claim) for claim in claims[-_LATEST_CLAIMS:]], events,
    )  # fmt: skip


def claim_row(grader: Grader, claim: Claim) -> ClaimRow:
    evidence = [
        EvidenceRow(
            item.ref, item.grade, item.source, item.note, item.is_false, item.seq, item.span, item.excerpt,
            item.sha256, item.tie.node_id if item.tie else None, grader.standing(item),
        )
        for item in claim.evidence
    ]  # fmt: skip
    return ClaimRow(
        claim.claim_id, claim.claim, claim.verdict, claim.evidence_grade, [item.ref for item in evidence], evidence,
        claim.missing, any(item.is_stale for item in evidence), claim.confidence, claim.author, claim.client,
        claim.caveat,
    )  # fmt: skip
