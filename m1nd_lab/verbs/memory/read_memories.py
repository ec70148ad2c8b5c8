import difflib
from typing import Annotated, ClassVar

from pydantic import Field

from m1nd_lab.investigation.claims import Remembered
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Row
from m1nd_lab.text.wording import clipped, counted, quoted
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb

_BRIEF_CHARACTERS = 200
_BRIEF_EVIDENCE = 3
_STANDINGS = {"evidence_changed": " changed", "evidence_file_missing": " missing", "unverifiable": " unverifiable"}


class MemoriesRead(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"claims": 1}

    slug: str | None
    claims: list[Remembered]

    def blocks(self) -> list[Block]:
        return [Listing([_row(claim, in_full=self.slug is not None) for claim in self.claims])]


@verb(example={}, reach="resources", needs_graph=False)
def read_memories(context: Context, *, slug: Annotated[str, Field(max_length=200)] | None = None) -> MemoriesRead:
    """What is remembered about this project?

    The newest claims come first, each with its evidence as that stands today.

    Args:
        slug: One memory, to be given in full.
    """
    memories = context.engine.memories
    live = memories.live()
    chosen = [memory for memory in live if slug in (None, memory.file.slug)]
    if slug is not None and not chosen:
        close = difflib.get_close_matches(slug, [memory.file.slug for memory in live], 3)
        hint = f"Did you mean {' or '.join(close)}?" if close else "List the memories."
        step = context.retry(slug=next(iter(close), None))
        raise Refusal("invalid_params", f"There is no memory {quoted(slug)}.", hint, step)
    claims = sorted(memories.claims(context.anchors, chosen), key=lambda claim: -(claim.created_ms or 0))
    stale = [claim for claim in claims if claim.stale]
    summary = f"{counted(len(claims), 'claim')} in {counted(len(chosen), 'memory', 'memories')}; {len(stale):,} stale."
    if not chosen:
        summary = "Nothing is remembered yet." if memories.auto_loads else "The loading of memories is turned off."
    folders = memories.own, memories.medulla
    gaps = [f"{name} cannot be read: {cause}." for folder in folders for name, cause in folder.unreadable.items()]
    answer = MemoriesRead(summary=summary, slug=slug, claims=claims, what_is_missing=gaps[:5])
    changed = (cited.node_id for claim in stale for cited in claim.evidence if cited.is_stale and cited.node_id)
    position = next((node for node in map(context.snapshot.position, changed) if node is not None), None)
    if position is not None:
        return answer.then(context.read_call(position), "Read the changed evidence", "proving")
    return answer.then(call("note"), "See the board")


def _row(claim: Remembered, *, in_full: bool) -> Row:
    evidence = sorted(claim.evidence, key=lambda cited: not cited.is_stale)[: None if in_full else _BRIEF_EVIDENCE]
    places = ", ".join(cited.place + _STANDINGS.get(cited.reason or "", "") for cited in evidence)
    text = claim.text if in_full else clipped(claim.text, _BRIEF_CHARACTERS)
    sender = f" ({claim.source_client})" if claim.source_client not in (None, claim.source_agent) else ""
    facts = [
        "STALE" * claim.stale,
        "shared" * (claim.tier == "medulla"),
        claim.state,
        in_full and claim.confidence is not None and f"confidence {claim.confidence:g}",
        claim.source_agent and f"by {claim.source_agent}{sender}",
    ]
    note = f"{', '.join(fact for fact in facts if fact)}: {text} [{places or 'no evidence'}]"
    return Row(f"{claim.slug}: {claim.claim}", note=" ".join(note.split()))
