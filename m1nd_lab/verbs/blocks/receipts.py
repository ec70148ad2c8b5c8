"""Attaching evidence to a block, and judging whether it still holds."""

from datetime import UTC, datetime
from typing import Annotated, ClassVar, Literal

import msgspec
from msgspec.structs import replace
from pydantic import Field

from m1nd_lab.investigation.callers import signed
from m1nd_lab.investigation.journal import timestamp
from m1nd_lab.investigation.skeleton.keeping import revised, with_changed
from m1nd_lab.investigation.skeleton.membership import files_of, hash_of
from m1nd_lab.investigation.skeleton.receipts import (
    check_evidence,
    ended,
    has_failed,
    lacking_types,
    own_conditions,
    scope_difference,
    why_stale,
)
from m1nd_lab.investigation.skeleton.records import (
    MOST_RECEIPTS,
    EmitterKind,
    Receipt,
    ReceiptType,
    Scope,
    SystemBlock,
)
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Facts, Listing, Row, Status, Table, Tone
from m1nd_lab.verbs.arguments import ONE_OR_MORE, Seq
from m1nd_lab.verbs.blocks.access import (
    SNAPSHOT,
    BlockId,
    Change,
    approval_of,
    blocks_named,
    commit,
    repository_files,
    stored,
)
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import Fields, verb
from m1nd_lab.verbs.reading.access import fingerprint
from m1nd_lab.verbs.session.ingest import project_root
from m1nd_lab.wording import clipped, counted, spaced

_Text = Annotated[str, Field(max_length=4000)]
_Texts = Annotated[list[_Text], Field(max_length=50), ONE_OR_MORE]
_Version = Annotated[int, Field(ge=0, le=2**53)]
_TONES: dict[str, Tone] = {
    "proven": "good",
    "incomplete": "warn",
    "failing": "bad",
    "unproven": "plain",
    "fresh": "good",
    "stale": "warn",
}


class GivenEmitter(Fields):
    kind: EmitterKind
    id: BlockId


class GivenReceiptScope(Fields):
    block_id: BlockId
    boundary_version: _Version
    contract_version: _Version
    resolution_hash: _Text | None = None


class GivenEvidence(Fields):
    artifact_hash: _Text
    evidence_refs: _Texts
    command: _Text | None = None
    cwd: _Text | None = None
    exit_status: Annotated[int, Field(ge=-(2**32), le=2**32)] | None = None
    started_at: _Text | None = None
    ended_at: _Text | None = None
    stdout_excerpt: _Text | None = None


class GivenValidity(Fields):
    expires_on: _Text | None = None
    stales_on: _Texts | None = None


class GivenReceipt(Fields):
    type: ReceiptType
    emitter: GivenEmitter
    scope: GivenReceiptScope
    evidence: GivenEvidence
    validity: GivenValidity | None = None


class ReceiptImported(Answer, frozen=True, kw_only=True):
    block_id: str
    receipt_count: int
    store_version: int

    def blocks(self) -> list[Block]:
        return []


class Judged(Record, frozen=True):
    """`index` is its place among the block's receipts."""

    block_id: str
    index: int
    type: str
    emitter: str
    status: Literal["fresh", "stale"]
    reason: str | None
    exit_status: int | None

    def row(self) -> Row:
        has_failed = self.status == "fresh" and bool(self.exit_status)
        status = Status("failed", "bad") if has_failed else Status(self.status, _TONES[self.status])
        note = f"{self.type} by {self.emitter}" + f", exit status {self.exit_status}" * bool(self.exit_status)
        return Row(self.block_id, note=note + f"; {spaced(self.reason or '')}" * bool(self.reason), status=status)


class Proof(Record, frozen=True):
    """`scope` is what a receipt that is earned now must quote."""

    block_id: str
    status: Literal["proven", "failing", "incomplete", "unproven"]
    fresh: int
    stale: int
    lacking: list[ReceiptType]
    scope: Scope

    def cells(self) -> tuple[str, ...]:
        counts = [f"{count} {word}" for word, count in (("fresh", self.fresh), ("stale", self.stale)) if count]
        status = Status(self.status, _TONES[self.status])
        return self.block_id, status, ", ".join(counts) or "none", ", ".join(self.lacking)


class Recomputed(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"receipts": 1, "proofs": 1}

    store_version: int
    evaluated_at: str
    receipts: list[Judged]
    proofs: list[Proof]

    def blocks(self) -> list[Block]:
        proofs = [
            (p.block_id, p.status, ", ".join(p.lacking) or None, p.scope.boundary_version, p.scope.contract_version)
            for p in self.proofs
        ]
        receipts = [(r.block_id, r.type, r.emitter, r.exit_status, r.status, r.reason) for r in self.receipts]
        scope = [Facts({"resolution_hash": proof.scope.resolution_hash}, in_views=False) for proof in self.proofs]
        # Agents get the fields that a new receipt must quote, by their names.
        return [
            Table(("block_id", "status", "lacks", "boundary_version", "contract_version"), proofs, in_views=False),
            *(scope if len(scope) == 1 else []),
            Table(("block_id", "type", "from", "exit", "status", "why"), receipts, "Receipts", in_views=False),
            Table(("block", "status", "receipts", "still needs"), [p.cells() for p in self.proofs], in_text=False),
            Listing([receipt.row() for receipt in self.receipts], "Receipts", in_text=False),
        ]


def _scope(context: Context, block: SystemBlock) -> Scope:
    paths = files_of(block, repository_files(context))
    return Scope(block.block_id, block.boundary_version, block.contract_version, hash_of(paths))


def _content_hash(context: Context, block: SystemBlock) -> str:
    root, paths = project_root(context).path, files_of(block, repository_files(context))
    return hash_of(f"{path} {fingerprint(root / path)}" for path in paths)


def _attaching(context: Context) -> Change:
    store, given = stored(context), context.arguments["receipt"].model_dump(exclude_none=True)
    (block,), receipt = blocks_named(store, [context.arguments["block_id"]]), msgspec.convert(given, Receipt)
    scope, step = _scope(context, block), call("receipt_recompute", block_id=block.block_id)
    try:
        check_evidence(receipt, datetime.now(UTC))
        if receipt.emitter.kind == "owner" and not context.caller.is_owner:
            raise ValueError("only the owner's own call can name the owner as its emitter")
        if not block.is_live:
            raise ValueError(f"{block.block_id} is archived")
    except ValueError as error:
        hint = "Mend that, and import it again."
        raise Refusal("invalid_params", f"The receipt cannot be attached: {error}.", hint, step) from None
    if difference := scope_difference(receipt.scope, scope):
        hint = "Run it again on the block as it is now, and quote the scope that receipt_recompute gives."
        raise Refusal("stale_scope", f"The receipt is not for {block.block_id} as it is: {difference}.", hint, step)
    receipt = replace(
        receipt, scope=scope, content_hash=_content_hash(context, block), imported_by=signed(context.caller)
    )
    for earlier in block.receipts:
        if (earlier.type, earlier.evidence) == (receipt.type, receipt.evidence):
            if earlier.content_hash == receipt.content_hash and earlier.scope == scope:
                return Change(store, store, "")
            if earlier.content_hash:
                reason = "This very evidence was attached before the block last changed."
                raise Refusal("stale_scope", reason, "Run it again on the block as it is now.", step)
    changed = replace(block, receipts=[*block.receipts, receipt][-MOST_RECEIPTS:])
    effect = f"Attaching a {receipt.type} receipt from {clipped(receipt.emitter.id, 60)} to {block.name}"
    content = {f"a file of {block.block_id}": receipt.content_hash or ""}
    return Change(store, revised(store, with_changed(store, [changed])), effect, rests_on=content)


@verb(
    example={
        "expected_store_version": 1,
        "block_id": "tests",
        "receipt": {
            "type": "review",
            "emitter": {"kind": "ci", "id": "review-job"},
            "scope": {"block_id": "tests", "boundary_version": 1, "contract_version": 1},
            "evidence": {"artifact_hash": "sha256:5e1f", "evidence_refs": ["reviews/12.md"]},
        },
    },
    after="skeleton_candidate",
    stages=("handoff",),
    cues="attach receipt evidence proof system block",
    writes="store",
    approval=approval_of(_attaching),
)
def receipt_import(
    context: Context, expected_store_version: Seq, block_id: BlockId, receipt: GivenReceipt
) -> ReceiptImported:
    """Attach evidence to a block.

    The receipt is tied to the content that the block's files have now. Its evidence is kept as given, and not run.

    Args:
        expected_store_version: The version that you read.
        block_id: The block.
        receipt: Its `type`, `emitter`, `scope` (as `receipt_recompute` gives it), `evidence` and `validity`. The
            evidence of a `test` also needs `command`, `cwd`, `exit_status`, `started_at` and `ended_at` (ISO 8601).
            Of `validity`, `expires_on` is checked, and `stales_on` is only kept.
    """
    change = commit(context, _attaching)
    (block,), version = blocks_named(change.after, [block_id]), change.after.store_version
    done = "Already attached" if change.after is change.before else f"Attached a {receipt.type} receipt"
    return ReceiptImported(
        summary=f"{done} to {block.name}, which has {len(block.receipts)} in all. The store is at version {version}.",
        block_id=block_id,
        receipt_count=len(block.receipts),
        store_version=version,
    ).then(call("receipt_recompute", block_id=block_id), "See what the block still lacks", "proving")


def _judged(context: Context, block: SystemBlock, now: datetime) -> tuple[Proof, list[Judged]]:
    scope, content = _scope(context, block), _content_hash(context, block) if block.receipts else ""
    reasons = [why_stale(receipt, scope, content, now) for receipt in block.receipts]
    rows = [
        Judged(block.block_id, n, r.type, r.emitter.id, "stale" if why else "fresh", why, r.evidence.exit_status)
        for n, (r, why) in enumerate(zip(block.receipts, reasons, strict=True))
    ]
    # A later run of the same command overrules an earlier one.
    holding = sorted((r for r, why in zip(block.receipts, reasons, strict=True) if not why), key=ended)
    latest = {(r.type, r.evidence.command): r for r in holding}.values()
    lacking, fresh = lacking_types(block, (r.type for r in latest if not has_failed(r))), reasons.count(None)
    is_failing = any(map(has_failed, latest))
    proof = Proof(
        block.block_id,
        "unproven" if not fresh else "failing" if is_failing else "incomplete" if lacking else "proven",
        fresh, len(rows) - fresh, lacking, scope,
    )  # fmt: skip
    return proof, rows[::-1]


@verb(example={}, after="skeleton_candidate", stages=("review",), cues="receipts fresh stale proven system blocks")
def receipt_recompute(context: Context, *, block_id: BlockId | None = None) -> Recomputed:
    """Which of the blocks' receipts still hold?

    A receipt goes stale when it expires, when its block gets a new version, and when any of the block's files is
    added, removed or edited. A failed run proves nothing. No receipt is deleted.

    Args:
        block_id: One block. By default all that are not archived.
    """
    store, now = stored(context), datetime.now(UTC)
    blocks = store.live if block_id is None else blocks_named(store, [block_id])
    judged = [_judged(context, block, now) for block in blocks]
    proofs = sorted((proof for proof, _ in judged), key=lambda proof: not proof.fresh + proof.stale)
    fresh, stale = sum(proof.fresh for proof in proofs), sum(proof.stale for proof in proofs)
    proven = sum(proof.status == "proven" for proof in proofs)
    told = f"{counted(fresh, 'receipt')} fresh, {stale} stale" if fresh + stale else "none has a receipt"
    gaps = ["Evidence is as it was reported; nothing was run."] * bool(fresh)
    holding = (block for block, (proof, _) in zip(blocks, judged, strict=True) if proof.fresh)
    if conditions := sorted({condition for block in holding for condition in own_conditions(block)}):
        named = clipped(", ".join(conditions), 120)
        gaps.append(f"Only versions, expiry and the block's files are checked, whatever stales_on names ({named}).")
    answer = Recomputed(
        summary=f"{proven} of {counted(len(proofs), 'block')} proven at version {store.store_version}: {told}.",
        store_version=store.store_version,
        evaluated_at=timestamp(now.timestamp()),
        receipts=[row for _, rows in judged for row in rows],
        proofs=proofs,
        what_is_missing=gaps,
    )
    if proven == len(proofs):
        return answer.then(SNAPSHOT, "See the map", "proving")
    return answer.then(call("help", tool_name="receipt_import"), "How to attach evidence", "triaging")
