"""How a claim shows in answers."""

from collections.abc import Sequence

from m1nd_lab.documents.light import repeats
from m1nd_lab.investigation.authority import Need
from m1nd_lab.investigation.callers import MAINTAINER, OWNER_NAME
from m1nd_lab.investigation.claims import Remembered, Tier
from m1nd_lab.investigation.document_versions import Document
from m1nd_lab.investigation.evidence import Cited, Reason
from m1nd_lab.refusal import Call, call
from m1nd_lab.store.record import Record
from m1nd_lab.text.blocks import Code, Row
from m1nd_lab.verbs.context import Context
from m1nd_lab.wording import clipped, counted, quoted

REASONS = {"evidence_changed": "changed", "evidence_file_missing": "file gone", "unverifiable": "unverifiable"}
_AGES = ((365 * 86_400, "year"), (86_400, "day"), (3600, "hour"), (60, "minute"))
_EXCERPT_LINES = 6


class ClaimCard(Record, frozen=True):
    """A claim as views draw it. `excerpt` is the start of the first code that it cites."""

    claim: Remembered
    excerpt: list[str] = []

    @property
    def code(self) -> Code | None:
        cited = first_in_place(self.claim.evidence)
        return Code(cited.file_path or "", cited.line or 1, self.excerpt) if cited and self.excerpt else None


class StaleEvidence(Record, frozen=True):
    """`path`, `line`, `symbol` and `evidence_id` are of the code; `node_id` and what follows are of the claim."""

    claim: str
    path: str
    reason: Reason
    line: int | None
    symbol: str | None
    evidence_id: str | None
    node_id: str
    text: str
    slug: str
    tier: Tier
    source_agent: str | None
    memory_path: str

    def row(self) -> Row:
        name = "" if self.symbol is None or self.path.endswith(self.symbol) else self.symbol
        is_removed = name and self.line is None and self.reason == "evidence_changed"
        how = "removed" if is_removed else REASONS[self.reason]
        label = "a claim" if repeats(self.claim, self.text) else quoted(self.claim)
        note = f"{how}; {label} in {self.slug}" + ", shared" * (self.tier == "medulla")
        return Row(
            name, self.path, self.line, self.evidence_id if self.line else None, note, words=clipped(self.text, 200)
        )


def documents_for(context: Context) -> list[Document]:
    """The memories and documents that the caller may read now."""

    def may_read(path: str) -> bool:
        need = Need("scoped", f"Reading the ignored file {path}", {path: ""})
        return context.engine.authority.allows(context.caller, "view", need)

    return context.engine.documents.all(context.index, may_read)


def card_of(context: Context, claim: Remembered) -> ClaimCard:
    cited = first_in_place(claim.evidence)
    if not (cited and cited.file_path and cited.line):
        return ClaimCard(claim)
    nodes, lines = context.anchors.source(cited.file_path)
    last = min(cited.line + _EXCERPT_LINES - 1, nodes[cited.node_id or ""].line_end)
    return ClaimCard(claim, [line[:200] for line in lines[cited.line - 1 : last]])


def first_in_place(evidence: Sequence[Cited]) -> Cited | None:
    """The evidence to read first: what has changed, or else the first that still holds."""
    readable = [cited for cited in evidence if cited.reason in (None, "evidence_changed")]
    return min(readable, key=lambda cited: not cited.is_stale, default=None)


def read_evidence(context: Context, evidence: Sequence[Cited]) -> Call | None:
    """The call that shows cited code where it is today."""
    cited = first_in_place(evidence)
    if not (cited and cited.file_path):
        return None
    node = context.anchors.source(cited.file_path)[0].get(cited.node_id or "")
    if node and node.parent >= 0:
        size = min(node.line_end - node.line_start + 1, 120)
        return call("view", file_path=cited.file_path, offset=node.line_start - 1, limit=size)
    return call("view", file_path=cited.file_path, offset=max(0, (cited.line or 1) - 6), limit=60)


def author_of(agent: str | None, client: str | None) -> str:
    return (agent or "an unknown author") + (f" ({client})" if client else "")


def shown_author(agent: str | None, client: str | None = None) -> str:
    """The person has one name in every view."""
    return author_of(OWNER_NAME if agent == MAINTAINER else agent, client)


def ago(age_ms: int) -> str:
    seconds = age_ms // 1000
    return next((f"{counted(seconds // span, unit)} ago" for span, unit in _AGES if seconds >= span), "just now")


def evidence_note(cited: Cited) -> str:
    name = "" if cited.label is None or (cited.file_path or "").endswith(cited.label) else f" {cited.label}"
    return cited.place + name + (f" ({REASONS[cited.reason]})" if cited.reason else "")


def stale_row(claim: Remembered, cited: Cited) -> StaleEvidence:
    return StaleEvidence(
        claim.claim, cited.file_path or cited.reference, cited.reason or "evidence_changed", cited.line, cited.label,
        cited.node_id, claim.node_id, claim.text, claim.slug, claim.tier, claim.source_agent, claim.path,
    )  # fmt: skip
