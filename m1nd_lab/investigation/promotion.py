"""Copying a project's memory to the medulla, where every project reads it."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from m1nd_lab.documents.light import SUFFIX, slug_of
from m1nd_lab.documents.light_writer import with_evidence, with_fields
from m1nd_lab.investigation.journal import now_ms
from m1nd_lab.investigation.memories import MEDULLA, Memories, origin
from m1nd_lab.investigation.memory_files import STALE_WHEN_SHARED, LightFile
from m1nd_lab.store.durable import locked, write_durably
from m1nd_lab.store.folders import project_key


class Shared(NamedTuple):
    path: Path
    slug: str
    at_ms: int
    replaced: bool
    is_verifiable: bool


class ChangedMeanwhile(Exception):
    """The memory is no longer the one that was checked."""


def share(
    memories: Memories, root: Path, original: LightFile, promoter: str, reason: str, stale: Sequence[str]
) -> Shared:
    """The copy is written before the original is stamped, so a stamp never points at nothing.

    `stale` is the evidence that has changed. The copy says so, since no other project can find that out.
    """
    folder, medulla = memories.folder_of(root), memories.medulla
    cited = {reference for claim in original.light.claims for reference in claim.evidence}
    tied = {reference for reference, tie in original.ties.items() if tie.node_id}
    is_verifiable = bool(cited) and cited <= tied
    with locked(folder.path), locked(medulla.path):
        today = folder.get(original.slug)
        if today is None or today.text.digest != original.text.digest:
            raise ChangedMeanwhile
        slug, at = _free_slug(memories, root, original.slug), now_ms()
        fields = {
            "Origin-Brain": str(root),
            "Origin-Claim": original.slug,
            "Promoted-By": promoter,
            "Promotion-Reason": reason,
            "Evidence-Unverifiable": None if is_verifiable else "true",
            STALE_WHEN_SHARED: json.dumps([f"{root}#{reference}" for reference in stale]) if stale else None,
            "Promoted-To": None,
        }
        copy = with_evidence(original.text.content, lambda reference: f"{root}#{reference}")
        replaced = medulla.put(slug, with_fields(copy, fields))
        stamped = with_fields(original.text.content, {"Promoted-To": f"{MEDULLA}@{slug}@{at}"})
        write_durably(original.path, stamped.encode())
    return Shared(medulla.path / (slug + SUFFIX), slug, at, replaced is not None, is_verifiable)


def _free_slug(memories: Memories, root: Path, slug: str) -> str:
    """A memory replaces its own earlier copy, and never another project's of the same name."""
    for file in memories.medulla.files():
        if origin(file) == (str(root), slug):
            return file.slug
    return slug_of(f"{slug} {project_key(root)}") if (memories.medulla.path / (slug + SUFFIX)).exists() else slug
