from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, BeforeValidator, Field

from m1nd_lab.documents.light import OUTDATED, Claim, Link, confidence_of, slug_of
from m1nd_lab.documents.light_graph import document_id
from m1nd_lab.investigation.authority import Need
from m1nd_lab.investigation.memories import MEDULLA, Draft, Live, dropped_from, is_owners
from m1nd_lab.investigation.memory_files import LightFile
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.source.decoding import Text
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Picture, Prose
from m1nd_lab.verbs.arguments import ONE_OR_MORE, NodeRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import Approval, Fields, verb
from m1nd_lab.verbs.memory.recording import memorize_as, refusing
from m1nd_lab.verbs.memory.remembered import ClaimCard, card_of, evidence_note
from m1nd_lab.wording import clipped, counted, first_of, quoted

MOST_CLAIMS, MOST_REFERENCES = 200, 50
_NAMED_REFERENCES, _NAMED_CLAIMS = 5, 10


def _not_blank(text: str) -> str:
    if not text.strip():
        raise ValueError("it is blank")
    return text


def _as_word(value: object) -> object:
    return str(value) if isinstance(value, int | float) and not isinstance(value, bool) else value


def _as_confidence(written: str) -> str:
    if confidence_of(written) is None:
        raise ValueError("it must be from 0 to 1, or low, medium or high")
    return written


def _free_namespace(name: str) -> str:
    if name == MEDULLA:
        raise ValueError("that is the namespace of promoted memories")
    return name


Label = Annotated[str, Field(max_length=500), AfterValidator(_not_blank)]
_Word = Annotated[str, Field(max_length=2000), BeforeValidator(_as_word, json_schema_input_type=float | str)]
_Evidence = Annotated[NodeRef, AfterValidator(_not_blank)]


class NewClaim(Fields):
    label: Label
    text: Annotated[str, Field(max_length=20_000)] | None = None
    kind: Literal["entity", "state", "event"] = "entity"
    confidence: Annotated[_Word, AfterValidator(_as_confidence)] | None = None
    ambiguity: _Word | None = None
    evidence: Annotated[list[_Evidence], Field(max_length=MOST_REFERENCES), ONE_OR_MORE] | None = None
    depends_on: Annotated[list[Label], Field(max_length=MOST_REFERENCES), ONE_OR_MORE] | None = None


class Memorized(Answer, frozen=True, kw_only=True):
    """`superseded` says whether it replaced a memory, whose text is now at `history_path`."""

    paged: ClassVar = {"claims": 1}

    schema: str = "m1nd-memorize-v0"
    path: str
    slug: str
    bytes_written: int
    claims_written: int
    claims: list[ClaimCard]
    ingested: bool
    light_evidence_resolved: int
    light_evidence_unresolved: int
    unresolved_evidence: list[str]
    superseded: bool
    history_path: str | None
    dropped_claims: list[str] = []
    rendered: str
    next_action: str

    def blocks(self) -> list[Block]:
        lines = (
            f"{quoted(card.claim.claim)}: {', '.join(map(evidence_note, card.claim.evidence)) or 'no evidence'}"
            for card in self.claims
        )
        return [Picture("claims", self.claims), Prose.of_lines(lines, in_views=False)]


def _owners_memory(context: Context) -> LightFile | None:
    """The owner's memory that this call would replace. Read once, since an approval is for one version."""
    given = context.arguments
    claims = [_claim(claim) for claim in given["claims"]]
    draft = Draft(given["node_label"], claims, [], context.caller.author, state=given["state"])
    with refusing(context, draft):
        old = context.once(_owners_memory, lambda: context.engine.memories.replaced_by(draft))
    return old if old and is_owners(old) else None


def _need(context: Context, arguments: Mapping[str, Any]) -> Need | None:
    if (old := _owners_memory(context)) is None:
        return None
    claims = [_claim(claim) for claim in arguments["claims"]]
    said, dropped = _listed([claim.text or claim.label for claim in claims]), dropped_from(old, claims)
    effect = f"Replacing the owner's memory {old.slug} with {said}" + f" (it drops {_listed(dropped)})" * bool(dropped)
    return Need("scoped", effect, {str(old.path): old.text.digest})


def _listed(texts: Sequence[str]) -> str:
    return first_of((quoted(text, 100) for text in texts), _NAMED_CLAIMS)


@verb(
    example={
        "node_label": "First finding",
        "claims": [{"label": "Entry", "text": "Start reading here.", "evidence": ["{node}"]}],
    },
    after="seek",
    stages=("handoff", "ground"),
    cues="remember memory memorize record finding fact durable knowledge tomorrow",
    writes="store",
    needs_graph=False,
    approval=Approval("replacing a memory of the owner's", _need),
)
def memorize(
    context: Context,
    node_label: Label,
    claims: Annotated[list[NewClaim], Field(min_length=1, max_length=MOST_CLAIMS), ONE_OR_MORE],
    *,
    title: Label | None = None,
    state: Label = "authored",
    namespace: Annotated[str, Field(pattern=r"^[\w.-]{1,100}$"), AfterValidator(_free_namespace)] = "light",
    ingest_after: bool = True,
    mode: Literal["merge", "replace"] = "merge",
    soul_source: Label | None = None,
) -> Memorized:
    """Record a finding for later sessions, tied to the code that backs it.

    It becomes a Markdown file that people can edit, and shows in seek. A claim is flagged as stale once the code that
    it cites changes.

    Args:
        node_label: The memory's name. Using one again replaces all its claims, unless state or confidence would drop.
        claims: Each has a `label` and may have `text`, `kind`, `confidence` (0 to 1, low, medium or high),
            `ambiguity`, `depends_on` (labels) and `evidence`. Cite a symbol or `path:line`: a bare path goes stale
            with any edit of the file.
        title: A heading for the claims.
        state: `verified` ranks above `authored`, and that above `outdated`, which is never recalled.
        namespace: The part of its nodes' ids after `light::`.
        ingest_after: If false, this session leaves the file out until it is ingested.
        mode: Has no effect: even `merge` keeps no earlier claim. To add one, restate the rest or use a new name.
        soul_source: The `path#section` of the hand-off document that it comes from.
    """
    owners = _owners_memory(context)
    written, resolved, unresolved = memorize_as(
        context, None, node_label, [_claim(claim) for claim in claims],
        title=title, state=state, namespace=namespace, soul_source=soul_source, load=ingest_after,
        approved_version=owners.text.digest if owners else None,
    )  # fmt: skip
    file = LightFile(written.path, Text(written.content))
    kept = context.engine.memories.claims(context.anchors, [Live(file, "project", document_id(namespace, file.slug))])
    unresolved_once, is_live = list(dict.fromkeys(unresolved)), ingest_after and file.state != OUTDATED
    gaps = [_why_unresolved(context, reference) for reference in unresolved_once[:_NAMED_REFERENCES]]
    if bare := sum(not claim.evidence for claim in kept):
        gaps.append(f"No edit can flag {counted(bare, 'claim')} without evidence as stale.")
    if file.slug != slug_of(node_label) and not written.superseded:
        gaps.append(f"{slug_of(node_label)} is a memory of another name, and stays as it is.")
    if not ingest_after:
        step, action = call("ingest", path=str(written.path), adapter="light"), "Load it into this session"
    elif is_live and context.snapshot.files:
        step, action = (
            call("seek", query=clipped(node_label, 200), node_types=["claim"]),
            "See it as later sessions will",
        )
    else:
        step, action = call("cross_verify", check=["evidence_freshness"]), "Check the live memories"
    return Memorized(
        summary=f"Memorized {counted(len(kept), 'claim')} as {file.slug}"
        + ", in place of its earlier version" * bool(written.superseded)
        + f", which drops {_listed(written.dropped)}" * bool(written.dropped)
        + f"; {counted(len(unresolved), 'reference')} did not resolve" * bool(unresolved)
        + ". Being outdated, it will not be recalled" * (file.state == OUTDATED)
        + ".",
        path=str(written.path),
        slug=file.slug,
        bytes_written=len(written.content.encode()),
        claims_written=len(kept),
        claims=[card_of(context, claim) for claim in kept],
        ingested=is_live,
        light_evidence_resolved=len(resolved),
        light_evidence_unresolved=len(unresolved),
        unresolved_evidence=unresolved_once,
        superseded=written.superseded is not None,
        history_path=str(written.superseded) if written.superseded else None,
        dropped_claims=written.dropped,
        rendered=written.content,
        next_action="Mend the evidence, or ingest the code that it names, and memorize again" if unresolved else action,
        what_is_missing=gaps,
    ).then(step, action)


def _claim(new: NewClaim) -> Claim:
    links = [Link("depends_on", label) for label in new.depends_on or ()]
    return Claim(new.label, new.text or "", new.kind, new.confidence, new.ambiguity, list(new.evidence or ()), links)


def _why_unresolved(context: Context, reference: str) -> str:
    cause = "is not in the graph; check it, or ingest that code first"
    with suppress(Refusal):
        found = context.nodes_named(reference)
        if len(found) > 1:
            cause = f"matches {len(found)} nodes, such as {context.snapshot.nodes[found[0]].id}; cite one"
        elif found or context.is_past_the_end(reference):
            cause = "names lines that the file does not have"
    return f"Kept, but not watched: {quoted(reference, 120)} {cause}."
