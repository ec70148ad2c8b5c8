"""The part of `cross_verify` that compares claims with the code that they cite."""

from collections.abc import Sequence
from typing import NamedTuple

from m1nd_lab.graph.model import Node
from m1nd_lab.graph.snapshot import in_scope
from m1nd_lab.investigation.claims import Remembered
from m1nd_lab.investigation.evidence import Cited
from m1nd_lab.store.record import Record
from m1nd_lab.store.shelves import Shelf
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.memory.remembered import StaleEvidence, documents_for, stale_row


class Checked(NamedTuple):
    """`claims` counts those of which some evidence could be compared, and `bare` those that cite nothing."""

    claims: int
    stale_claims: int
    bare: int
    rows: list[StaleEvidence]
    stale: list[Cited]


class _Reported(Record, frozen=True):
    claim: str


def check_evidence(context: Context, prefix: str | None) -> Checked:
    claims = context.engine.documents.claims(context.anchors, documents_for(context))
    pairs = [(c, cited) for c in claims for cited in c.evidence if in_scope(cited.file_path or cited.reference, prefix)]
    stale = [(claim, cited) for claim, cited in pairs if cited.is_stale]
    _enter_in_ledger(context, [(claim, cited) for claim, cited in stale if cited.node_id])
    return Checked(
        len({claim.node_id for claim, cited in pairs if cited.reason != "unverifiable"}),
        len({claim.node_id for claim, _ in stale}),
        0 if prefix else sum(not claim.evidence for claim in claims),
        [stale_row(*pair) for pair in (*stale, *(pair for pair in pairs if pair[1].reason == "unverifiable"))],
        [cited for _, cited in stale],
    )


def _enter_in_ledger(context: Context, stale: Sequence[tuple[Remembered, Cited]]) -> None:
    """Once for each version of the code that was cited. It counts half, since a change is not yet a defect."""
    if not stale:
        return
    reported = Shelf(context.engine.store, "stale evidence", _Reported)
    with reported.locked():
        for claim, cited in stale:
            if reported.get(key := f"{cited.node_id} {cited.sha256}") is None:
                reported.put(key, _Reported(claim.node_id))
                node = Node(cited.node_id or "", "", "", "", cited.file_path or "", 0, 0, 0, "")
                # Everyone reads the ledger, and a document may be an ignored file.
                citer = "a document" if claim.tier == "document" else f"the claim {claim.claim}"
                suspicion = f"Changed since {citer} cited it"
                context.engine.feedback.record_defect(context.caller.author, suspicion, "partial", [node])
