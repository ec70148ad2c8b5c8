"""The map as it is stored, and as a seed file spells it."""

from typing import Annotated, Any, Literal

from msgspec import Meta
from msgspec.structs import astuple, replace

from m1nd_lab.store.record import Record

SEED_SCHEMA = "m1nd-system-block-seed-v0"
MOST_BLOCKS, MOST_MEMBERS, MOST_RECEIPTS = 200, 20_000, 500

BlockState = Literal["candidate", "planned", "building", "scanned", "ratified", "drifted", "archived", "restored"]
MemberRole = Literal["primary", "shared", "generated", "test", "docs", "external_socket"]
ReceiptType = Literal["test", "structural", "runtime", "review", "handoff", "spec"]
EmitterKind = Literal["ci", "runnerd", "verb", "owner"]
Curator = Literal["owner", "runner"]
Label = Annotated[str, Meta(pattern=r"\A[^\x00-\x1f\s][^\x00-\x1f]*\Z", max_length=120)]
Purpose = Annotated[str, Meta(max_length=2000)]
Pattern = Annotated[str, Meta(min_length=1, max_length=4096)]
Version = Annotated[int, Meta(ge=0, le=2**53)]


class Strict(Record, frozen=True, forbid_unknown_fields=True):
    """People write these by hand, so a misspelled field is refused."""


class Member(Strict, frozen=True):
    """`path` is a file, a folder or a glob."""

    path: Pattern
    role: MemberRole = "primary"
    optional: bool = False


class Sockets(Strict, frozen=True):
    inputs: list[Any] = []
    outputs: list[Any] = []
    external: list[Any] = []

    def joined(self, other: "Sockets") -> "Sockets":
        sides = zip(astuple(self), astuple(other), strict=True)
        return Sockets(*([*own, *(socket for socket in more if socket not in own)] for own, more in sides))


class Requirement(Strict, frozen=True):
    type: ReceiptType
    stales_on: list[str] = []
    reason: str | None = None


class ReceiptContract(Strict, frozen=True):
    version: Version = 1
    required: list[ReceiptType | Requirement] = []
    optional: list[ReceiptType | Requirement] = []
    waived: list[ReceiptType | Requirement] = []

    def needed(self) -> list[ReceiptType]:
        """What is required and not waived."""
        waived = set(map(_type_of, self.waived))
        return [name for name in dict.fromkeys(map(_type_of, self.required)) if name not in waived]

    def joined(self, other: "ReceiptContract") -> "ReceiptContract":
        """Needs whatever either needs. What is optional in either stays so, unless it is needed now."""
        needed = other.needed()
        more = [entry for entry in other.required if _type_of(entry) in needed and entry not in self.required]
        waived = [entry for entry in self.waived if _type_of(entry) not in needed]
        either = [*self.optional, *(entry for entry in other.optional if entry not in self.optional)]
        optional = [entry for entry in either if _type_of(entry) not in (*self.needed(), *needed)]
        return replace(self, required=[*self.required, *more], optional=optional, waived=waived)


def _type_of(entry: ReceiptType | Requirement) -> ReceiptType:
    return entry if isinstance(entry, str) else entry.type


class Emitter(Strict, frozen=True):
    kind: EmitterKind
    id: str


class Scope(Strict, frozen=True):
    block_id: str
    boundary_version: Version
    contract_version: Version
    resolution_hash: str | None = None


class Evidence(Strict, frozen=True):
    artifact_hash: str
    evidence_refs: list[str]
    command: str | None = None
    cwd: str | None = None
    exit_status: int | None = None
    started_at: str | None = None
    ended_at: str | None = None
    stdout_excerpt: str | None = None


class Validity(Strict, frozen=True):
    expires_on: str | None = None
    stales_on: list[str] = []


class Receipt(Strict, frozen=True):
    """`content_hash` is that of the block's files when the receipt was attached."""

    type: ReceiptType
    emitter: Emitter
    scope: Scope
    evidence: Evidence
    validity: Validity = Validity()
    content_hash: str | None = None
    imported_by: str | None = None


class CandidateMeta(Strict, frozen=True):
    named_by: Literal["heuristic", "owner", "runner"]
    needs_owner_naming: bool
    graph_cohesion: float | None = None
    edge_sample_size: int | None = None
    directory_support: float | None = None
    coverage_ratio: float | None = None
    shared_member_count: int | None = None


class SystemBlock(Strict, frozen=True):
    block_id: Label
    name: Label
    purpose: Purpose = ""
    kind: Literal["scanned", "planned"] = "scanned"
    state: BlockState = "candidate"
    boundary_version: Version = 1
    contract_version: Version = 1
    membership_source: Literal["proposed", "ratified", "manual"] = "manual"
    membership: list[Member] = []
    sockets: Sockets = Sockets()
    receipt_contract: ReceiptContract = ReceiptContract()
    receipts: Annotated[list[Receipt], Meta(max_length=MOST_RECEIPTS)] = []
    layout: dict[str, Any] | None = None
    unmapped_residue: list[str] = []
    candidate_meta: CandidateMeta | None = None
    state_before_archive: BlockState | None = None

    @property
    def is_live(self) -> bool:
        return self.state != "archived"

    @property
    def is_ratified(self) -> bool:
        """Whether the owner approved its boundary, though it may have drifted or been archived since."""
        return self.membership_source == "ratified"

    @property
    def is_provisional(self) -> bool:
        return bool(self.candidate_meta and self.candidate_meta.needs_owner_naming)


class Repo(Strict, frozen=True):
    repo_id: str
    root: str = "."
    source_commit: str | None = None


class Ratification(Strict, frozen=True):
    """`ratifier` and `method` are what the call said. `requested_by` is the agent whose request the owner approved."""

    ratifier: str | None = None
    ratified_at: str | None = None
    method: str | None = None
    commit: str | None = None
    requested_by: str | None = None


class Skeleton(Strict, frozen=True):
    skeleton_id: str
    version: Version = 1
    state: Literal["candidate", "ratified"] = "candidate"
    ratification: Ratification | None = None


class Seed(Strict, frozen=True):
    schema: str
    repo: Repo
    skeleton: Skeleton
    blocks: Annotated[list[SystemBlock], Meta(max_length=MOST_BLOCKS)]
    unmapped_policy: dict[str, Any] | str | None = None


class BlockStore(Seed, frozen=True):
    """`candidate_revision` is a proposal that was filed beside a ratified map."""

    store_version: int = 1
    candidate_revision: Seed | None = None

    @property
    def live(self) -> list[SystemBlock]:
        return [block for block in self.blocks if block.is_live]

    @property
    def has_ratified(self) -> bool:
        return any(block.is_ratified for block in self.blocks)


class Lease(Record, frozen=True):
    author: str
    client: str
    until: float
