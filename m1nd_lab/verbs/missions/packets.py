"""What the hand-off packet and the proof packet have in common."""

from collections.abc import Iterable
from typing import Any, ClassVar

from msgspec.structs import replace

from m1nd_lab.investigation.missions.events import direct_kind
from m1nd_lab.investigation.missions.records import Mission
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.missions.access import grader_for
from m1nd_lab.verbs.missions.card import ClaimRow, MissionAnswer, MissionCard, card_of, claim_row
from m1nd_lab.wording import clipped, counted


class Packet(MissionAnswer, frozen=True, kw_only=True):
    paged: ClassVar = {"verified_claims": 3, "rejected_claims": 1}

    agent_id: str
    repo: str
    task: str
    route: str
    verified_claims: list[ClaimRow]
    rejected_claims: list[ClaimRow]
    event_count: int
    budget_consumed: float
    tools_observed: list[str]
    event_digest: str
    non_claims: list[str]

    def drawn_card(self) -> MissionCard:
        """The packet holds the claims, and they are too large to send twice. The card draws the last first."""
        claims = [*self.rejected_claims, *self.verified_claims]
        return replace(self.card, claims=claims, claim_count=len(claims))

    def claim_lines(self) -> list[str]:
        lines = []
        for claim in self.verified_claims:
            cited = "; ".join(f"{e.span or e.ref} {e.source}" for e in claim.evidence if e.grade == "direct")
            said = claim.claim + claim.caveat
            lines.append(f"{claim.claim_id} verified{', STALE' * claim.stale}: {said} [{cited}]")
        return lines + [f"{c.claim_id} rejected, {c.evidence_grade}: {c.claim}" for c in self.rejected_claims]


def packet_fields(context: Context, mission: Mission, non_claims: Iterable[str] = ()) -> dict[str, Any]:
    grader = grader_for(context)
    return {
        "mission_id": mission.mission_id,
        "card": card_of(context, mission, with_claims=False),
        "agent_id": mission.author,
        "repo": mission.repo,
        "task": mission.task,
        "route": mission.route,
        "verified_claims": [claim_row(grader, claim) for claim in mission.verified],
        "rejected_claims": [claim_row(grader, claim) for claim in mission.claims if not claim.is_verified],
        "event_count": len(mission.events),
        "budget_consumed": mission.budget_consumed,
        "tools_observed": sorted({event.kind for event in mission.events}),
        "event_digest": mission.event_digest,
        "non_claims": distinct([*non_claims, *_non_claims(mission)]),
    }


def tally(mission: Mission) -> str:
    rejected = sum(not claim.is_verified for claim in mission.claims)
    verified = counted(len(mission.verified), "verified claim") if mission.verified else "no verified claim"
    return f"{verified}, {rejected} rejected, {counted(len(mission.events), 'event')}"


def label_for(text: str) -> str:
    """The start of a sentence, to name it as a memory's claim."""
    return clipped(" ".join(text.split()), 80)


def distinct(sentences: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, (" ".join(sentence.split()) for sentence in sentences))))


def _non_claims(mission: Mission) -> list[str]:
    on_trust = [
        claim.claim_id
        for claim in mission.verified
        if all(item.source == "reported" for item in claim.evidence if item.grade == "direct")
    ]
    has_run = any(direct_kind(event) == "test_run" for event in mission.events)
    return [
        "A verdict grades evidence, not truth." if mission.verified else "Nothing was verified.",
        f"The evidence of {', '.join(on_trust)} was reported, not observed." * bool(on_trust),
        "Test runs were reported, not observed." if has_run else "No test run was logged.",
    ]
