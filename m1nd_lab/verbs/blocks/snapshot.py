from typing import Literal

from m1nd_lab.investigation.skeleton.records import BlockStore
from m1nd_lab.refusal import call
from m1nd_lab.store.record import Record
from m1nd_lab.verbs.blocks.access import curation, repository_files
from m1nd_lab.verbs.blocks.charting import chart_of, rows_of
from m1nd_lab.verbs.blocks.overview import Mapped, gaps_of, led_on, standing
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.session.ingest import project_root


class Coherence(Record, frozen=True):
    """`matched_share` is the share of the required members of scanned blocks that match a file here."""

    status: Literal["ok", "mismatch", "unknown"]
    map_repo_id: str
    repo_id: str
    matched_share: float | None


class MapSnapshot(Mapped, frozen=True, kw_only=True):
    present: bool
    skeleton_coherence: Coherence | None = None
    store: BlockStore | None = None


def coherence_of(context: Context, store: BlockStore) -> Coherence:
    """Judged by the files, since a clone may have any name."""
    files = repository_files(context)
    members = [m for block in store.live if block.kind == "scanned" for m in block.membership if not m.optional]
    share = round(sum(bool(files.matching(m.path)) for m in members) / len(members), 2) if members else None
    return Coherence(
        "unknown" if share is None else "ok" if share > 0.5 else "mismatch",
        store.repo.repo_id, project_root(context).path.name, share,
    )  # fmt: skip


def foreign(coherence: Coherence) -> list[str]:
    gap = f"Only {coherence.matched_share or 0:.0%} of its members match a file: it may be another repository's map."
    return [gap] * (coherence.status == "mismatch")


@verb(example={}, stages=("orient",), cues="system blocks skeleton ratified boundaries owner approved")
def system_blocks_snapshot(context: Context) -> MapSnapshot:
    """Which blocks does the system's map have?

    Gives the `store_version` that a write must quote. `store` holds every block in full.
    """
    store = context.engine.skeletons.current()
    if store is None:
        summary = "There is no map yet: skeleton_candidate proposes one, and system_blocks_seed_import loads one."
        answer = MapSnapshot(summary=summary, present=False, store_version=None, block_count=0)
        return answer.then(call("skeleton_candidate"), "Propose a map", "blocked")
    coherence, lease = coherence_of(context, store), context.engine.skeletons.lease()
    summary = standing(store) + " A proposed revision lies beside it." * bool(store.candidate_revision)
    answer = MapSnapshot(
        summary=summary + (f" {curation(lease)}" if lease else ""),
        present=True,
        store_version=store.store_version,
        block_count=len(store.blocks),
        overview=rows_of(context, store.blocks),
        charts=[chart_of(context, store.blocks, store.store_version)],
        skeleton_coherence=coherence,
        store=store,
        what_is_missing=[*foreign(coherence), *gaps_of(context, store)],
    )
    return led_on(answer, store)
