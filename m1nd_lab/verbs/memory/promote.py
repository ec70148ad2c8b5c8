import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar

from pydantic import Field
from rapidfuzz import process

from m1nd_lab.documents.light import OUTDATED, SUFFIX, references_in, slug_of
from m1nd_lab.documents.light_escapes import unescaped
from m1nd_lab.documents.light_graph import document_id
from m1nd_lab.documents.secrets import unshareable
from m1nd_lab.investigation.authority import Need
from m1nd_lab.investigation.callers import MAINTAINER
from m1nd_lab.investigation.claims import Remembered
from m1nd_lab.investigation.memories import DEFAULT_NAMESPACE, MEDULLA, Live
from m1nd_lab.investigation.memory_files import LightFile
from m1nd_lab.investigation.promotion import ChangedMeanwhile, share
from m1nd_lab.refusal import Call, Refusal, call
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Picture, Prose
from m1nd_lab.verbs.arguments import PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import Approval, verb
from m1nd_lab.verbs.memory.memorize import Label
from m1nd_lab.verbs.memory.recording import signature_of, unwritable
from m1nd_lab.verbs.memory.remembered import ClaimCard, author_of, card_of, shown_author
from m1nd_lab.wording import counted, one_line, quoted

_LISTED_SLUGS, _QUOTED_CLAIMS = 20, 3


class Provenance(Record, frozen=True):
    origin_brain: str
    origin_claim: str
    source_agent: str | None
    created_ms: int | None
    promoted_by: str
    approved_by: str
    promotion_reason: str
    promoted_to: str


class Promoted(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"claims": 1}

    medulla_path: str
    original_path: str
    provenance: Provenance
    evidence_unverifiable: bool
    claims: list[ClaimCard]

    def blocks(self) -> list[Block]:
        chain = self.provenance
        who = f"Written by {shown_author(chain.source_agent)}, promoted by {shown_author(chain.promoted_by)}"
        return [Prose(one_line(f"{who}: {chain.promotion_reason}")), Picture("claims", self.claims)]


def _chosen(context: Context) -> tuple[Path, LightFile]:
    """Read once, since the version that an approval was checked against is the only one that may be copied."""
    return context.once(_chosen, lambda: _shareable(context, **context.arguments))


def _stale_claims(context: Context) -> list[Remembered]:
    """Only the loaded project's code can be compared."""
    root, file = _chosen(context)
    live = [Live(file, "project", document_id(DEFAULT_NAMESPACE, file.slug))] * (root == context.engine.project)
    return [claim for claim in context.engine.memories.claims(context.anchors, live) if claim.stale]


def _stale_evidence(context: Context, file: LightFile) -> list[str]:
    """As the file spells it, where one marker may list several references."""
    stale = {cited.reference for claim in _stale_claims(context) for cited in claim.evidence if cited.is_stale}
    written = dict.fromkeys(reference for claim in file.light.claims for reference in claim.evidence)
    return [one for one in written if stale & {one, *references_in(one, context.snapshot.files)}]


def _need(context: Context, _arguments: Mapping[str, Any]) -> Need:
    _, file = _chosen(context)
    fields, claims = file.light.fields, file.light.claims
    said = "; ".join(quoted(claim.text or claim.label, 120) for claim in claims[:_QUOTED_CLAIMS])
    said += f"; {len(claims) - _QUOTED_CLAIMS} more" * (len(claims) > _QUOTED_CLAIMS)
    author = author_of(fields.get("Source-Agent"), fields.get("Source-Client"))
    effect = f"Sharing {file.slug} by {author} ({said}) with every project"
    if stale := _stale_claims(context):
        labels = ", ".join(quoted(claim.claim) for claim in stale[:_QUOTED_CLAIMS])
        effect += f", though the code has changed under {counted(len(stale), 'STALE claim')} ({labels}),"
    return Need("sovereign", effect, {str(file.path): file.text.digest})


@verb(
    example={"brain": "{root}", "claim": "first-finding", "reason": "It holds in every project."},
    after="memorize",
    stages=("handoff",),
    cues="share memory every other projects global medulla promote",
    writes="store",
    needs_graph=False,
    approval=Approval("every call", _need),
)
def promote(
    context: Context,
    brain: PathRef,
    claim: Label,
    reason: Annotated[Label, Field(pattern=r"^[^\r\n]*$")],
) -> Promoted:
    """Share one of a project's memories with every project.

    It is copied to the common store, the medulla. The memory must be `verified` or be the owner's, and hold no
    credential and no conflict marker. An approval lapses if the memory's file changes.

    Args:
        brain: The root of the project that holds the memory. For an agent, that is the loaded project.
        claim: The memory's slug, or its name.
        reason: Why it matters beyond this project, in one line.
    """
    root, original = _chosen(context)
    memories, promoter = context.engine.memories, signature_of(context, context.caller.author)
    try:
        shared = share(memories, root, original, promoter, reason, _stale_evidence(context, original))
    except ChangedMeanwhile:
        cause = f"{original.slug} changed while it was being promoted. Nothing was shared."
        raise Refusal("source_modified", cause, "Read it, and promote it again.", _finding(original)) from None
    except OSError as error:
        raise unwritable(memories.medulla.path, error) from None
    memories.load([shared.path])
    copy = memories.medulla.get(shared.slug)
    claims = memories.claims(context.anchors, [Live(copy, "medulla", document_id(MEDULLA, copy.slug))] if copy else [])
    gaps = ["Some or all of its claims rest on no hashed evidence, and the copy says so."] * (not shared.is_verifiable)
    if stale := sum(claim.stale for claim in claims):
        gaps.append(f"The code has changed under {counted(stale, 'claim')} of it. Check, and memorize it again.")
    return Promoted(
        summary=f"Every project now recalls {original.slug} of {root.name}"
        + ", in place of its earlier copy" * shared.replaced
        + ".",
        medulla_path=str(shared.path),
        original_path=str(original.path),
        provenance=Provenance(
            str(root), original.slug, original.light.fields.get("Source-Agent"), original.created_ms, promoter,
            MAINTAINER, reason, f"{MEDULLA}@{shared.slug}@{shared.at_ms}",
        ),
        evidence_unverifiable=not shared.is_verifiable,
        claims=[card_of(context, claim) for claim in claims],
        what_is_missing=gaps,
    ).then(_finding(original) if context.snapshot.files else call("health"), "See it recalled")  # fmt: skip


def _shareable(context: Context, brain: str, claim: str, reason: str) -> tuple[Path, LightFile]:
    root = _root(context, brain)
    file = _memory(context, root, claim)
    is_owners = file.light.fields.get("Source-Agent") == MAINTAINER and file.state != OUTDATED
    if not file.light.claims:
        raise Refusal("invalid_params", f"{file.slug} holds no claim.", "Memorize it again.", _finding(file))
    if file.state != "verified" and not is_owners:
        cause = f"{file.slug} is {quoted(file.state or 'authored')}; only what is verified or the owner's is shared."
        hint = "Verify it against the code first, then memorize it again with state='verified'."
        raise Refusal("unverified_claim", cause, hint, _finding(file))
    if found := unshareable([*map(unescaped, file.text.lines()), reason]):
        where = "The reason" if found[0] > file.text.line_count else f"Line {found[0]} of {file.path}"
        hint = "Clean it first: every project would read it."
        raise Refusal("unsafe_content", f"{where} looks as if it holds {found[1]}.", hint, _finding(file))
    return root, file


def _root(context: Context, brain: str) -> Path:
    """Another project's memories are private, so an agent does not even learn whether it has any."""
    root, project = context.roots.resolve(brain), context.engine.project
    if root == project or (context.caller.is_owner and os.path.isdir(context.engine.memories.folder_of(root).path)):
        return root
    hint = f"The loaded project is {project}." if project else "Give the root of a project that has memories."
    raise Refusal("invalid_params", f"brain {quoted(brain, 200)} is no known project.", hint, call("session_handshake"))


def _memory(context: Context, root: Path, claim: str) -> LightFile:
    folder = context.engine.memories.folder_of(root)
    files = {file.slug: file for file in folder.files()}
    if file := files.get(claim.removesuffix(SUFFIX)) or files.get(folder.slug_for(claim)):
        return file
    slugs = [slug for slug, *_ in process.extract(slug_of(claim), list(files), limit=_LISTED_SLUGS)]
    hint = "Use one of these slugs." if slugs else "It has none yet: memorize a finding first."
    step = _finding(files[slugs[0]]) if slugs else call("help", tool_name="memorize")
    raise Refusal("invalid_params", f"{root.name} has no memory {quoted(claim)}.", hint, step, candidates=slugs)


def _finding(file: LightFile) -> Call:
    return call("seek", query=file.slug, node_types=["claim"])
