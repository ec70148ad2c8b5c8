from typing import Annotated

from msgspec.structs import replace
from pydantic import Field

from m1nd_lab.investigation.missions.events import shown_to
from m1nd_lab.investigation.missions.grading import judged
from m1nd_lab.investigation.missions.moves import Advice
from m1nd_lab.investigation.missions.records import MOST_CLAIMS, Claim, Grade, Verdict
from m1nd_lab.verbs.arguments import ONE_OR_MORE
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.missions.access import (
    EXAMPLE_ID,
    Confidence,
    MissionId,
    Sentence,
    changing,
    grader_for,
    require_room,
)
from m1nd_lab.verbs.missions.advice import Move, next_step
from m1nd_lab.verbs.missions.card import EvidenceRow, MissionAnswer, card_of
from m1nd_lab.verbs.retrieval.seek import require_words
from m1nd_lab.wording import quoted, spaced

_READ_FIRST = Advice("read_file", "The claim needs evidence that can be checked.", ("seek", "activate"))


class Verified(MissionAnswer, frozen=True, kw_only=True):
    claim_id: str
    verdict: Verdict
    evidence_grade: Grade
    evidence: list[EvidenceRow]
    missing: list[str]
    next_required_move: Move

    def lines(self) -> list[str]:
        move = self.next_required_move
        sweep = f"then: {move.type}, and log {move.evidence_required}" * (move.type == "direct_sweep")
        return [*(item.described() for item in self.evidence if not item.is_false), sweep]


@verb(
    example={"mission_id": EXAMPLE_ID, "claim": "The file was read", "evidence_refs": ["file_read:README.md:1"]},
    after="mission_start",
    stages=("diagnose", "review"),
    cues="mission verify claim evidence proof backed citation",
    writes="store",
    needs_graph=False,
)
def mission_verify(
    context: Context,
    mission_id: MissionId,
    claim: Sentence,
    *,
    evidence_refs: Annotated[list[Sentence], Field(max_length=20), ONE_OR_MORE] | None = None,
    confidence: Confidence | None = None,
) -> Verified:
    """Is this claim backed by direct evidence?

    It grades the evidence and cannot tell whether the claim is true. What the graph says is not enough, and one
    citation of lines that do not exist rejects the claim.

    Args:
        mission_id: The mission.
        claim: One statement.
        evidence_refs: Lines, as `file_read:shop/cart.py:42-45`; an event, as `evt_3`; or a call of yours, as `seq:17`.
        confidence: How sure you are. It changes no verdict.
    """
    require_words(context, claim, "claim", "State what you found.")
    caller, journal, grader = context.caller, context.engine.journal, grader_for(context)
    refs = list(dict.fromkeys(filter(None, map(str.strip, evidence_refs or ()))))
    with changing(context, mission_id) as (mission, _):
        require_room(context, mission, len(mission.claims) + 1, MOST_CLAIMS, "claims")
        shown = shown_to(mission, journal)
        evidence = [grader.grade(ref, mission, shown) for ref in refs]
        verdict, grade, missing = judged(evidence)
        made = Claim(
            f"clm_{len(mission.claims) + 1}", " ".join(claim.split()), verdict, grade, evidence, missing, confidence,
            caller.author, caller.client, len(mission.events),
        )  # fmt: skip
        for seq in {item.seq for item in evidence if item.seq}:
            journal.cite(seq)
        mission = context.engine.missions.put(replace(mission, claims=[*mission.claims, made]))
    card, step = card_of(context, mission), next_step(context, mission, None if made.is_verified else _READ_FIRST)
    standing = "is verified" if made.is_verified else "has insufficient evidence"
    return Verified(
        summary=f"{made.claim_id} {standing} ({spaced(grade)}): {quoted(made.claim, 80)}{made.caveat}",
        mission_id=mission_id,
        card=card,
        claim_id=made.claim_id,
        verdict=verdict,
        evidence_grade=grade,
        evidence=card.claims[-1].evidence,
        missing=missing,
        next_required_move=step.move,
        what_is_missing=missing,
    ).then(step.call, step.hint, step.state)
