"""The claims of L1GHT files, each with its evidence as that stands today."""

import dataclasses
from collections.abc import Iterable, Mapping
from typing import Literal

from msgspec.structs import replace

from m1nd_lab.documents.light import Claim, confidence_of, references_in
from m1nd_lab.documents.light_graph import claim_ids
from m1nd_lab.investigation.anchors import Anchors
from m1nd_lab.investigation.evidence import Cited, Tie, check, retied, tie
from m1nd_lab.investigation.journal import now_ms
from m1nd_lab.investigation.memory_files import LightFile
from m1nd_lab.store.database import Store
from m1nd_lab.store.record import Record
from m1nd_lab.store.shelves import Shelf

Tier = Literal["project", "medulla", "document"]


class Remembered(Record, frozen=True):
    """A live claim. `claim` is its label, and `memory` the name of the file's whole finding."""

    node_id: str
    claim: str
    text: str
    kind: str
    confidence: float | None
    ambiguity: str | None
    evidence: list[Cited]
    memory: str
    slug: str
    state: str | None
    tier: Tier
    origin_brain: str | None
    source_agent: str | None
    source_client: str | None  # Who sent it, if `source_agent` is a name that they declared.
    created_ms: int | None
    path: str
    line: int

    @property
    def stale(self) -> bool:
        """Whether code that it cites has changed or gone since it was written."""
        return any(cited.is_stale for cited in self.evidence)

    @property
    def age_ms(self) -> int | None:
        return None if self.created_ms is None else max(0, now_ms() - self.created_ms)


class _FirstSeen(Record, frozen=True):
    tie: Tie
    wording: str


class _Sightings(Record, frozen=True):
    by_claim: dict[str, _FirstSeen]


class ClaimReader:
    """Evidence that was written by hand comes with no hash. It gets one when it first resolves, kept in the store."""

    def __init__(self, store: Store) -> None:
        self._sightings = Shelf(store, "evidence first seen", _Sightings)

    def claims(
        self, file: LightFile, prefix: str, tier: Tier, anchors: Anchors, root: str, *, settle: bool
    ) -> list[Remembered]:
        """`prefix` starts the ids of the file's nodes, and `root` is the project whose code `anchors` reads."""
        fields, was_stale, found = file.light.fields, file.stale_when_shared, []
        home = f"{root}#" if tier == "medulla" else ""
        claims = (claim if home else _with_references(claim, file, anchors) for claim in file.light.claims)
        identified = dict(zip(claim_ids(file.light, prefix), claims, strict=True))
        # The medulla's other evidence is about code that is not loaded here.
        seen = {} if home else self._first_seen(file, identified.values(), anchors if settle else None)
        for node_id, claim in identified.items():
            evidence = []
            for reference in dict.fromkeys(claim.evidence):
                own = reference.removeprefix(home) if reference.startswith(home) else None
                tied = None if own is None else file.ties.get(own) or seen.get(_key(file, claim, own))
                unchecked = Cited(reference, reason="evidence_changed") if reference in was_stale else Cited(reference)
                evidence.append(check(anchors, tied) if tied else unchecked)
            found.append(
                Remembered(
                    node_id=node_id,
                    claim=claim.label,
                    text=claim.text,
                    kind=claim.kind,
                    confidence=confidence_of(claim.confidence),
                    ambiguity=claim.ambiguity,
                    evidence=evidence,
                    memory=file.name,
                    slug=file.slug,
                    state=fields.get("State"),
                    tier=tier,
                    origin_brain=fields.get("Origin-Brain"),
                    source_agent=fields.get("Source-Agent"),
                    source_client=fields.get("Source-Client"),
                    created_ms=file.created_ms,
                    path=str(file.path),
                    line=claim.line_start,
                )
            )
        return found

    def _first_seen(self, file: LightFile, claims: Iterable[Claim], anchors: Anchors | None) -> Mapping[str, Tie]:
        wanted = {
            _key(file, claim, reference): _FirstSeen(Tie(reference), claim.text)
            for claim in claims
            for reference in claim.evidence
            if reference not in file.ties
        }
        if not wanted:
            return {}
        known = self._known(file)
        if anchors and (news := _news(wanted, known, anchors)):
            with self._sightings.locked():
                meanwhile = {key: seen for key, seen in self._known(file).items() if seen != known.get(key)}
                known = self._sightings.put(str(file.path), _Sightings(known | news | meanwhile)).by_claim
        return {key: known[key].tie for key in wanted if key in known}

    def _known(self, file: LightFile) -> dict[str, _FirstSeen]:
        kept = self._sightings.get(str(file.path))
        return kept.by_claim if kept else {}


def _with_references(claim: Claim, file: LightFile, anchors: Anchors) -> Claim:
    """Evidence that was written by hand may be in backticks, or list several references."""
    each = ([one] if one in file.ties else references_in(one, anchors.snapshot.files) for one in claim.evidence)
    return dataclasses.replace(claim, evidence=[reference for references in each for reference in references])


def _news(wanted: Mapping[str, _FirstSeen], known: Mapping[str, _FirstSeen], anchors: Anchors) -> dict[str, _FirstSeen]:
    """Ties for new evidence, and for that of reworded claims, which are about the code as it is now."""
    news = {}
    for key, seen in wanted.items():
        old = known.get(key)
        if old is None or old.wording != seen.wording:
            tied = retied(anchors, old.tie) if old else tie(anchors, seen.tie.evidence)
            if tied := tied or (old.tie if old else None):
                news[key] = replace(seen, tie=tied)
    return news


def _key(file: LightFile, claim: Claim, reference: str) -> str:
    return repr((file.created_ms, claim.label, reference))
