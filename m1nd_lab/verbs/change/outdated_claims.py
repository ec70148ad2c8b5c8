"""The claims that a change makes stale."""

from collections.abc import Collection

from m1nd_lab.indexing.versions import Version
from m1nd_lab.investigation.anchors import anchors_of
from m1nd_lab.investigation.evidence import Cited
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.memory.remembered import StaleEvidence, documents_for, stale_row


def claims_made_stale(
    context: Context, before: Version, after: Version, edited: Collection[str]
) -> list[StaleEvidence]:
    """A row per claim whose evidence the change touches and leaves stale. One written for the new code has none."""
    documents, readable, paths = context.engine.documents, documents_for(context), set(edited)
    cited = {
        c.path for c in documents.claims(context.anchors, readable) if any(one.file_path in paths for one in c.evidence)
    }
    chosen = [document for document in readable if str(document.file.path) in cited]
    old, new = anchors_of(before), anchors_of(after)

    def is_touched(was: Cited, now: Cited) -> bool:
        if was.reason is None:
            return True
        # It may have been written halfway through a change that is still on disk.
        sources = [anchors.now(now.node_id or "", now.file_path or "") for anchors in (old, new)]
        is_current = now.file_path not in after.contents
        return is_current and len({anchor and anchor.digest for anchor in sources}) > 1

    rows = [
        stale_row(claim, now)
        for earlier, claim in zip(*(documents.claims(side, chosen, settle=False) for side in (old, new)), strict=True)
        for was, now in zip(earlier.evidence, claim.evidence, strict=True)
        if now.file_path in paths and now.is_stale and is_touched(was, now)
    ]
    return list({row.node_id: row for row in reversed(rows)}.values())[::-1]
