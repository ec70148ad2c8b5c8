"""What is kept of a mission."""

import hashlib
import json
from typing import Any, Literal

from m1nd_lab.investigation.evidence import Tie
from m1nd_lab.store.record import Record

Mode = Literal["bug_hunt", "review", "refactor", "docs_drift", "architecture", "release"]
Budget = Literal["short", "normal", "deep"]
Risk = Literal["low", "medium", "high"]
EvidenceClass = Literal["direct", "graph", "sweep", "dissent", "inferred"]
Source = Literal["observed", "reported"]
Grade = Literal["direct", "direct_unverified", "graph_only", "inferred"]
Verdict = Literal["verified_for_mission", "insufficient_evidence"]

MOST_EVENTS = 500
MOST_CLAIMS = 100
MOST_HANDOFFS = 50


class Envelope(Record, frozen=True):
    max_tool_calls: int
    max_files_read: int
    soft_deadline_ms: int


ENVELOPES: dict[Budget, Envelope] = {
    "short": Envelope(8, 5, 90_000),
    "normal": Envelope(16, 10, 240_000),
    "deep": Envelope(32, 20, 600_000),
}


class Span(Record, frozen=True):
    """A file, or some of its lines."""

    file_path: str
    first_line: int | None = None
    last_line: int | None = None

    def __str__(self) -> str:
        lines = dict.fromkeys(str(line) for line in (self.first_line, self.last_line) if line is not None)
        return f"{self.file_path}:{'-'.join(lines)}" if lines else self.file_path


class MissionEvent(Record, frozen=True):
    """An observed event is the journal's call `seq`. `payload` and `outcome` are always the caller's own word."""

    event_id: str
    kind: str
    evidence_class: EvidenceClass
    source: Source
    author: str
    client: str
    time: str
    target: str = ""
    spans: list[Span] = []
    node_ids: list[str] = []
    seq: int | None = None
    payload: Any = None
    outcome: str | None = None
    agent_confidence: float | None = None


class Evidence(Record, frozen=True):
    """One reference of a claim. `is_false` means that it cites something which does not exist."""

    ref: str
    grade: Grade
    source: Source = "reported"
    note: str = ""
    is_false: bool = False
    seq: int | None = None
    span: Span | None = None
    excerpt: str | None = None
    sha256: str | None = None
    tie: Tie | None = None


class Claim(Record, frozen=True):
    claim_id: str
    claim: str
    verdict: Verdict
    evidence_grade: Grade
    evidence: list[Evidence]
    missing: list[str]
    confidence: float | None
    author: str
    client: str
    events_before: int

    @property
    def is_verified(self) -> bool:
        return self.verdict == "verified_for_mission"

    @property
    def caveat(self) -> str:
        """What follows its words if it rests on a run that nobody here saw, with the outcome that was given."""
        runs = [
            item.note for item in self.evidence if (item.grade, item.source, item.span) == ("direct", "reported", None)
        ]
        return f" (only reported: {'; '.join(runs)})" if runs else ""


class Participant(Record, frozen=True):
    """Someone whose calls after `since` count. A recipient has no `client` until it first calls on the mission."""

    author: str
    client: str | None
    since: int

    def made(self, seq: int, author: str, client: str) -> bool:
        # The next calls that other verbs suggest carry no agent_id, so a client's unsigned calls count too.
        is_own = author == self.author and self.client in (None, client)
        return seq > self.since and (is_own or author == client == self.client)


class GraphAtStart(Record, frozen=True):
    root: str | None
    generation: int
    file_count: int
    node_count: int
    edge_count: int


class Mission(Record, frozen=True):
    """`author` and `client` name its holder. The journal has been taken into `events` up to `seen_seq`."""

    mission_id: str
    author: str
    client: str
    repo: str
    task: str
    mode: Mode
    budget: Budget
    risk: Risk
    route: str
    parent_mission_id: str | None
    graph_state_at_start: GraphAtStart
    started: float
    participants: list[Participant]
    seen_seq: int
    events: list[MissionEvent] = []
    claims: list[Claim] = []
    steps: int = 0
    handoff_count: int = 0
    closed: float | None = None

    @property
    def envelope(self) -> Envelope:
        return ENVELOPES[self.budget]

    @property
    def budget_consumed(self) -> float:
        return round(min(1.0, len(self.events) / self.envelope.max_tool_calls), 4)

    @property
    def recipients(self) -> list[str]:
        return list(dict.fromkeys(one.author for one in self.participants if one.author != self.author))

    @property
    def event_digest(self) -> str:
        events = [event.to_dict() for event in self.events]
        canonical = json.dumps(events, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        return hashlib.sha256(canonical.encode()).hexdigest()

    @property
    def files_read(self) -> list[str]:
        spans = [span for event in self.events if event.evidence_class == "direct" for span in event.spans]
        spans += [e.span for claim in self.claims for e in claim.evidence if e.span and e.source == "observed"]
        return list(dict.fromkeys(span.file_path for span in spans))

    @property
    def files_only_cited(self) -> list[str]:
        """Those that a claim cites, though no call showed them and no event tells of reading them."""
        read = self.files_read
        spans = (e.span for claim in self.claims for e in claim.evidence if e.span and e.grade == "direct")
        return list(dict.fromkeys(span.file_path for span in spans if span.file_path not in read))

    @property
    def current_claims(self) -> list[Claim]:
        """Without the attempts that a later, verified claim of the same words has replaced."""
        verified_at = {claim.claim: number for number, claim in enumerate(self.claims) if claim.is_verified}
        return [claim for number, claim in enumerate(self.claims) if verified_at.get(claim.claim, -1) <= number]

    @property
    def verified(self) -> list[Claim]:
        return [claim for claim in self.current_claims if claim.is_verified]

    def admits(self, author: str) -> bool:
        return any(one.author == author for one in self.participants)

    def made(self, seq: int, author: str, client: str) -> bool:
        return any(one.made(seq, author, client) for one in self.participants)
