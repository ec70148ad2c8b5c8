from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, ClassVar, Literal, Self

import msgspec

from m1nd_lab.indexing.drift import Change, Difference, drift_of
from m1nd_lab.indexing.indexer import Index
from m1nd_lab.refusal import Call, call
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer, ProofState
from m1nd_lab.text.blocks import Block, Facts, Listing, Row
from m1nd_lab.verbs.arguments import ONE_OR_MORE, PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.memory.remembered import StaleEvidence, read_evidence
from m1nd_lab.verbs.session.ingest import checked_dotfile_patterns
from m1nd_lab.verbs.session.stale_evidence import Checked, check_evidence
from m1nd_lab.wording import counted

Check = Literal["existence", "loc", "hash", "evidence_freshness"]

_DISK_CHECKS: tuple[Check, ...] = ("existence", "loc", "hash")
_MOST_ROWS = 5000
_CHECKS: dict[Check, str] = {
    "existence": "existence",
    "loc": "lines",
    "hash": "content",
    "evidence_freshness": "evidence",
}
_CHANGES: dict[Change, str] = {
    "changed": "changed",
    "new": "not in the graph",
    "gone": "gone from the disk",
    "left_out": "no longer indexable",
}


class FileDrift(Record, frozen=True):
    """`left_out` is a file that still exists, but is now ignored, excluded or unreadable."""

    file_path: str
    change: Change
    graph_loc: int | None
    disk_loc: int | None
    graph_sha256: str | None
    disk_sha256: str | None


class GraphVsDisk(Record, frozen=True):
    """A list is null if its check did not run."""

    missing_from_graph: list[str] | None
    missing_from_disk: list[str] | None
    loc_drift: list[FileDrift] | None
    hash_mismatches: list[FileDrift] | None


class CrossVerified(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"differences": 1, "stale_evidence": 1}

    checks_run: list[Check]
    files_checked: int
    differences: list[FileDrift]
    total_differences: int
    graph_vs_disk: GraphVsDisk
    claims_checked: int | None = None
    stale_evidence: list[StaleEvidence] = []
    stale_evidence_count: int | None = None

    def blocks(self) -> list[Block]:
        checked = ", ".join(_CHECKS[check] for check in self.checks_run) or "none"
        return [
            Facts({"checks": checked, "files checked": self.files_checked}),
            Listing([_row(row) for row in self.differences], "Differences"),
            Listing([row.row() for row in self.stale_evidence], "Evidence to check"),
        ]

    def page(self, start: int, stop: int) -> Self:
        page = super().page(start, stop)
        return msgspec.structs.replace(page, graph_vs_disk=_by_check(page.differences, self.checks_run))


@verb(
    example={},
    stages=("operate", "review"),
    cues="verify drift disk outdated stale hash compare match deleted memories evidence",
    writes="store",
    refreshes=False,
)
def cross_verify(
    context: Context,
    *,
    scope: PathRef | None = None,
    check: Annotated[list[Check], ONE_OR_MORE] | None = None,
    include_dotfiles: bool = False,
    dotfile_patterns: Annotated[list[PathRef], ONE_OR_MORE] | None = None,
) -> CrossVerified:
    """Does the graph still match the disk, and do memories still match the code?

    Hashes every file and compares it with the graph as the last call left it, without refreshing that.
    `evidence_freshness` compares the code that claims cite with its hash from when they were written.

    Args:
        scope: A path prefix to stay within.
        check: The checks to run; all of them by default.
        include_dotfiles: Also expect dotfiles to be in the graph.
        dotfile_patterns: Also expect the dotfiles that match these globs.
    """
    index, prefix = context.index, context.scope(scope)
    patterns, roots = checked_dotfile_patterns(context, dotfile_patterns), index.roots
    for root in roots.loaded:
        hidden = root.include_dotfiles or include_dotfiles
        roots = roots.with_root(
            replace(root, include_dotfiles=hidden, dotfile_patterns=root.dotfile_patterns + patterns)
        )
    checks = [name for name in _DISK_CHECKS if not check or name in check]
    drift = drift_of(index, context.progress, prefix, roots) if checks else None
    found = [difference for difference in (drift.differences if drift else ()) if _fails(difference, checks)]
    rows, checked = [FileDrift(*difference) for difference in found[:_MOST_ROWS]], drift.checked if drift else 0

    claims = check_evidence(context, prefix) if not check or "evidence_freshness" in check else None
    gaps = [f"Not checked: {counted(claims.bare, 'claim')} without evidence."] if claims and claims.bare else []
    if claims and checks and not (claims.claims or claims.rows or claims.bare):
        gaps.append(f"No claims {'cite code there' if prefix else 'are stored'}, so no evidence was checked.")
    if drift and drift.unchecked:
        gaps.append(f"Not checked: {counted(drift.unchecked, 'file')} outside the loaded roots.")
    if drift and (unasked := len(drift.differences) - len(found)):
        gaps.append(f"The other checks would report {counted(unasked, 'file')}.")
    doubts = len(claims.rows) if claims else 0
    answer = CrossVerified(
        summary=_summary(found, checked, checks, prefix, claims),
        checks_run=[*checks, "evidence_freshness"] if claims else checks,
        files_checked=checked,
        differences=rows,
        total_differences=len(found),
        graph_vs_disk=_by_check(rows, checks),
        claims_checked=claims.claims if claims else None,
        stale_evidence=claims.rows[:_MOST_ROWS] if claims else [],
        stale_evidence_count=len(claims.rows) if claims else None,
        what_is_missing=gaps,
    ).capped((len(rows), len(found), "differences"), (min(doubts, _MOST_ROWS), doubts, "pieces of evidence"))
    if claims and (reading := read_evidence(context, claims.stale)):
        return answer.then(reading, "Read what changed, then memorize the claim again or retire it", "triaging")
    if found:
        step = catching_up(index, found, include_dotfiles=include_dotfiles or None, dotfile_patterns=dotfile_patterns)
        return answer.then(step[0], "Bring the graph up to date", "triaging")
    if claims and (claims.claims or doubts):
        state: ProofState = "triaging" if doubts else "proving"
        return answer.then(call("health"), "See what is loaded", state)
    if not checked and (prefix or not checks):
        return answer.then(call("cross_verify"), "Check every file", "blocked")
    return answer.then(call("health"), "See what is loaded", "proving" if checked else "blocked")


def catching_up(index: Index, differences: Sequence[Difference], **options: object) -> list[Call]:
    """The calls that take these differences into the graph, or say what is loaded if none can."""
    graphs = [d.path for d in differences if d.path in index.snapshot.stated]
    code = [d.path for d in differences if d.path not in graphs and index.roots.loaded]
    folders = dict.fromkeys(str(index.roots.owner_of(path).path) for path in code)
    return [
        *(call("ingest", path=folder, mode="refresh", incremental=True, **options) for folder in folders),
        *(call("ingest", path=path, adapter="json", mode="refresh") for path in graphs),
    ] or [call("health")]


def changes_in(differences: Sequence[Difference]) -> str:
    counts = Counter(difference.change for difference in differences)
    return ", ".join(f"{counts[change]:,} {words}" for change, words in _CHANGES.items() if counts[change])


def _fails(difference: Difference, checks: Sequence[Check]) -> bool:
    if difference.change != "changed":
        return "existence" in checks
    return "hash" in checks or ("loc" in checks and difference.graph_lines != difference.disk_lines)


def _by_check(rows: Sequence[FileDrift], checks: Sequence[Check]) -> GraphVsDisk:
    changed = [row for row in rows if row.change == "changed"]
    return GraphVsDisk(
        [row.file_path for row in rows if row.change == "new"] if "existence" in checks else None,
        [row.file_path for row in rows if row.change == "gone"] if "existence" in checks else None,
        [row for row in changed if row.graph_loc != row.disk_loc] if "loc" in checks else None,
        changed if "hash" in checks else None,
    )


def _summary(
    found: Sequence[Difference], checked: int, checks: Sequence[Check], prefix: str | None, claims: Checked | None
) -> str:
    sentences = [_of_files(found, checked, checks, prefix)] * bool(checked)
    if claims and claims.claims:
        stale = f"Stale: {claims.stale_claims:,} of {counted(claims.claims, 'claim')}."
        fresh = f"The code that {counted(claims.claims, 'claim')} cited is unchanged."
        sentences.append(stale if claims.stale_claims else fresh)
    if not sentences:
        cause = f"no file lies under {prefix or 'a loaded root'}" if checks else "no claim has evidence to compare"
        sentences.append(f"Nothing was checked, so this is no pass: {cause}.")
    if claims and (unverifiable := len(claims.rows) - len(claims.stale)):
        sentences.append(f"{counted(unverifiable, 'reference')} cannot be verified.")
    return " ".join(sentences)


def _of_files(found: Sequence[Difference], checked: int, checks: Sequence[Check], prefix: str | None) -> str:
    files = counted(checked, "file") + (f" under {prefix}" if prefix else "")
    if found:
        return f"The graph differs from the disk in {len(found):,} of {files}: {changes_in(found)}."
    return f"The graph matches the disk in {files}" + ("." if len(checks) == 3 else f", by {' and '.join(checks)}.")


def _row(row: FileDrift) -> Row:
    resized = row.change == "changed" and row.graph_loc != row.disk_loc
    note = _CHANGES[row.change] + f", from {row.graph_loc} to {counted(row.disk_loc or 0, 'line')}" * resized
    return Row("", row.file_path, note=note)
