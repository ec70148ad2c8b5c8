"""Durable findings: the project's own, and those that every project shares through the medulla."""

import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import msgspec

from m1nd_lab.documents.light import OUTDATED, PROTOCOL, SUFFIX, Claim, Light, Section, confidence_of, state_of
from m1nd_lab.documents.light_graph import document_id
from m1nd_lab.documents.light_writer import render_light
from m1nd_lab.investigation.anchors import Anchors
from m1nd_lab.investigation.callers import MAINTAINER
from m1nd_lab.investigation.claims import ClaimReader, Remembered, Tier
from m1nd_lab.investigation.evidence import Tie
from m1nd_lab.investigation.journal import now_ms
from m1nd_lab.investigation.memory_files import TIES, LightFile, MemoryFolder
from m1nd_lab.source.decoding import MAX_TEXT_BYTES
from m1nd_lab.source.reading import Reader
from m1nd_lab.store.database import Store
from m1nd_lab.store.durable import locked
from m1nd_lab.store.folders import StateFolder, project_key

AUTO_LOAD = "M1ND_AUTO_LOAD_AGENT_MEMORY"
DEFAULT_NAMESPACE = "light"
MEDULLA = "medulla"
_FOLDER = "agent-memory"
_STATE_RANKS = {OUTDATED: 0, "verified": 2}  # Any other state ranks as `authored`, between them.


@dataclass(frozen=True)
class Draft:
    """A memory to write. `ties` hold the hashes of its claims' evidence."""

    name: str
    claims: Sequence[Claim]
    ties: Sequence[Tie]
    author: str
    client: str | None = None
    title: str | None = None
    state: str = "authored"
    namespace: str = DEFAULT_NAMESPACE
    soul_source: str | None = None


class Written(NamedTuple):
    path: Path
    slug: str
    content: str
    superseded: Path | None  # Where the version that it replaced is kept.
    dropped: list[str]  # The labels of that version's claims which this one lacks.


class Live(NamedTuple):
    """A file whose claims count, and the id of its node."""

    file: LightFile
    tier: Tier
    node_id: str


class Strength(NamedTuple):
    state: str
    confidence: float | None


class Weaker(Exception):
    """A rewrite would lower the state or the confidence of the live memory."""

    def __init__(self, path: Path, live: Strength, offered: Strength) -> None:
        self.path, self.live, self.offered = path, live, offered


class NotApproved(Exception):
    """The memory that would be replaced is the owner's, and is not one that the writer has leave to replace."""


class TooLarge(Exception):
    """The file would be too large to be read again."""


class Memories:
    """Holds nothing that the files do not say, so a write by another process or by hand shows in the next call."""

    def __init__(self, state: StateFolder, store: Store, reader: Reader, project: Callable[[], Path | None]) -> None:
        self._claims = ClaimReader(store)
        self.auto_loads = os.environ.get(AUTO_LOAD, "").strip().lower() not in ("0", "off", "false", "no")
        self.medulla = MemoryFolder(state.path / "projects" / MEDULLA, reader)
        self._state = state
        self._reader = reader
        self._project = project
        self._folders: dict[Path | None, MemoryFolder] = {}
        self._chosen: dict[Path, bool] = {}

    @property
    def own(self) -> MemoryFolder:
        return self.folder_of(self._project())

    def folder_of(self, root: Path | None) -> MemoryFolder:
        if root not in self._folders:
            self._folders[root] = MemoryFolder(
                self._state.path / "projects" / project_key(root) / _FOLDER, self._reader
            )
        return self._folders[root]

    def load(self, files: Iterable[Path], *, wanted: bool = True) -> None:
        """Make these files count in this session, or not, whether or not memories load by themselves."""
        self._chosen.update(dict.fromkeys(files, wanted))

    def live(self) -> list[Live]:
        """The project's files, then the medulla's. A shared copy is left out where its original speaks for it."""
        own, shared = (
            [file for file in folder.files() if self._counts(file)] for folder in (self.own, self.medulla)
        )  # fmt: skip
        originals = {(str(self._project()), file.slug) for file in own}
        return [
            *(Live(file, "project", document_id(_namespace(file), file.slug)) for file in own),
            *(
                Live(file, "medulla", document_id(MEDULLA, file.slug))
                for file in shared
                if origin(file) not in originals
            ),
        ]

    def claims(self, anchors: Anchors, files: Iterable[Live] | None = None, *, settle: bool = True) -> list[Remembered]:
        """The claims of these files, or else of every live memory, with their evidence checked against the disk.

        Pass `settle=False` with the anchors of another version of the code, from which no new hash may be taken.
        """
        root = str(self._project())
        return [
            claim
            for file, tier, node_id in (self.live() if files is None else files)
            for claim in self._claims.claims(file, node_id, tier, anchors, root, settle=settle)
        ]

    def replaced_by(self, draft: Draft) -> LightFile | None:
        """The memory that a draft would replace. Raises `Weaker`."""
        old = self.own.get(self.own.slug_for(draft.name))
        if old:
            _require_as_strong(old, draft)
        return old

    def write(self, draft: Draft, may_replace_owners: Callable[[LightFile], bool]) -> Written:
        """Write a memory in place of the one of its name. Raises `Weaker`, `NotApproved` or `TooLarge` instead."""
        folder = self.own
        with locked(folder.path):
            slug, old = folder.slug_for(draft.name), self.replaced_by(draft)
            if old and is_owners(old) and not may_replace_owners(old):
                raise NotApproved
            content = render_light(self._light(draft, slug if old else None))
            if len(content.encode()) > MAX_TEXT_BYTES // 2:
                raise TooLarge
            dropped = dropped_from(old, draft.claims) if old else []
            return Written(folder.path / (slug + SUFFIX), slug, content, folder.put(slug, content), dropped)

    def _counts(self, file: LightFile) -> bool:
        return self._chosen.get(file.path, self.auto_loads) and file.state != OUTDATED

    def _light(self, draft: Draft, supersedes: str | None) -> Light:
        fields = {
            "Protocol": PROTOCOL,
            "Node": draft.name,
            "State": draft.state,
            "Created": str(now_ms()),
            "Source-Agent": draft.author,
            "Source-Client": draft.client,
            "Origin-Brain": str(self._project()),
            "Namespace": None if draft.namespace == DEFAULT_NAMESPACE else draft.namespace,
            "Supersedes": supersedes,
            "Soul-Source": draft.soul_source,
        }
        stated = {key: value for key, value in fields.items() if value}
        sections = [Section(draft.title or "Claims", list(draft.claims))]
        return Light(draft.name, stated, {TIES: [msgspec.json.encode(tied).decode() for tied in draft.ties]}, sections)


def origin(shared: LightFile) -> tuple[str | None, str | None]:
    """The project and the slug that a copy in the medulla was promoted from."""
    return shared.light.fields.get("Origin-Brain"), shared.light.fields.get("Origin-Claim")


def is_owners(file: LightFile) -> bool:
    """Every write of an agent is signed, so a file without an author was made by hand."""
    return file.light.fields.get("Source-Agent", MAINTAINER) == MAINTAINER


def dropped_from(old: LightFile, claims: Iterable[Claim]) -> list[str]:
    kept = {claim.label for claim in claims}
    return list(dict.fromkeys(claim.label for claim in old.light.claims if claim.label not in kept))


def _namespace(file: LightFile) -> str:
    written = file.light.fields.get("Namespace", DEFAULT_NAMESPACE)
    return DEFAULT_NAMESPACE if written == MEDULLA else written


def _require_as_strong(old: LightFile, draft: Draft) -> None:
    """Confidence is that of the surest claim, and of each claim that is restated. An unknown one is not compared."""
    before, after = _confidences(old.light.claims), _confidences(draft.claims)
    surest = max(before.values(), default=None), max(after.values(), default=None)
    pairs = [surest, *((before[label], after[label]) for label in before if label in after)]
    drop = next(((was, now) for was, now in pairs if was is not None and now is not None and now < was), None)
    if drop or _STATE_RANKS.get(state_of(draft.state), 1) < _STATE_RANKS.get(old.state, 1):
        was, now = drop or surest
        raise Weaker(old.path, Strength(old.state or "authored", was), Strength(draft.state, now))


def _confidences(claims: Iterable[Claim]) -> dict[str, float]:
    return {claim.label: value for claim in claims if (value := confidence_of(claim.confidence)) is not None}
