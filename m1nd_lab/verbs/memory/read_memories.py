import difflib
from typing import Annotated, ClassVar

from pydantic import Field

from m1nd_lab.documents.light import repeats
from m1nd_lab.investigation.claims import Remembered
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Picture, Row
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.memory.remembered import ClaimCard, author_of, evidence_note, read_evidence
from m1nd_lab.wording import clipped, counted, quoted

_BRIEF_CHARACTERS = 200
_BRIEF_EVIDENCE = 3


class MemoriesRead(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"claims": 1}

    slug: str | None
    claims: list[Remembered]

    def blocks(self) -> list[Block]:
        rows = [_row(claim, in_full=self.slug is not None) for claim in self.claims]
        return [Picture("claims", list(map(ClaimCard, self.claims))), Listing(rows, in_views=False)]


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
    if reading := read_evidence(context, [cited for claim in stale for cited in claim.evidence if cited.is_stale]):
        return answer.then(reading, "Read the changed evidence", "proving")
    return answer.then(call("note"), "See the board")


def _row(claim: Remembered, *, in_full: bool) -> Row:
    evidence = sorted(claim.evidence, key=lambda cited: not cited.is_stale)[: None if in_full else _BRIEF_EVIDENCE]
    places = ", ".join(map(evidence_note, evidence))
    text = claim.text if in_full else clipped(claim.text, _BRIEF_CHARACTERS)
    facts = [
        "STALE" * claim.stale,
        "shared" * (claim.tier == "medulla"),
        claim.state,
        in_full and claim.confidence is not None and f"confidence {claim.confidence:g}",
        f"by {author_of(claim.source_agent, claim.source_client)}",
    ]
    note = f"{', '.join(fact for fact in facts if fact)}: {text} [{places or 'no evidence'}]"
    title = claim.slug if repeats(claim.claim, claim.text) else f"{claim.slug}: {claim.claim}"
    return Row(title, note=" ".join(note.split()))
