import os
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Annotated, ClassVar

from pydantic import Field

from m1nd_lab.analysis.anomalies import Kind, anomalies
from m1nd_lab.analysis.comparison import Changed, Comparison
from m1nd_lab.graph.model import file_id
from m1nd_lab.graph.snapshot import in_scope
from m1nd_lab.investigation.journal import timestamp
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.source.commits import commits_since
from m1nd_lab.source.globs import compile_glob, is_glob
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Facts, Listing, Row, Table
from m1nd_lab.verbs.arguments import PathRef
from m1nd_lab.verbs.baselines import LAST_SESSION, baseline_revision, blind_spots, compare, repository, version_at
from m1nd_lab.verbs.compared import (
    MOST_ROWS,
    ChangedNode,
    CouplingChange,
    before_and_after,
    caps,
    changed_listing,
    changed_rows,
    coupling_rows,
    coupling_table,
    ranked,
    tally,
)
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.history.past import overview
from m1nd_lab.wording import clipped, counted, quoted, spaced


class ModifiedFile(Record, frozen=True):
    """`delta` is in lines. `growth_ratio` is its lines now over its lines then, and null if it was empty."""

    file: str
    delta: int
    growth_ratio: float | None
    symbols_added: int
    symbols_removed: int
    symbols_changed: int


class Anomaly(Record, frozen=True):
    type: Kind
    file: str
    detail: str


class Divergence(Answer, frozen=True, kw_only=True):
    """`structural_drift` is 1 - `shared` / `in_either`. `totals` has each list's true length, if it was computed."""

    paged: ClassVar = {"modified_nodes": 2, "anomalies": 2, "new_nodes": 2, "removed_nodes": 2, "coupling_changes": 1}

    baseline_commit: str | None = None
    baseline_time: str | None = None
    baseline_subject: str | None = None
    commits_since: int | None = None
    structural_drift: float | None = None
    shared: int | None = None
    in_either: int | None = None
    new_nodes: list[ChangedNode] = []
    removed_nodes: list[ChangedNode] = []
    modified_nodes: list[ModifiedFile] = []
    coupling_changes: list[CouplingChange] = []
    anomalies: list[Anomaly] = []
    totals: dict[str, int] = {}

    def blocks(self) -> list[Block]:
        if not self.baseline_commit:
            return []
        totals, name = Counter(self.totals), self.baseline_commit[:10]
        shared = f"{self.shared:,} of {self.in_either:,}" if self.in_either else None
        files = [
            (row.file, row.delta, row.growth_ratio, row.symbols_added, row.symbols_removed, row.symbols_changed)
            for row in self.modified_nodes
        ]
        return [
            Facts({"baseline": self.baseline_subject, "made": self.baseline_time, "symbols and edges shared": shared}),
            before_and_after(name, "work tree", self.removed_nodes, self.new_nodes),
            Listing(
                [Row(spaced(row.type), row.file, None, file_id(row.file), row.detail) for row in self.anomalies],
                f"Anomalies ({totals['anomalies']:,})",
            ),
            Table(
                ("file", "lines gained", "growth", "symbols added", "removed", "changed"),
                files,
                f"Modified files ({totals['modified_nodes']:,})",
                [file_id(row.file) for row in self.modified_nodes],
                folded=bool(self.removed_nodes or self.new_nodes),
            ),
            changed_listing(self.removed_nodes, "Removed nodes", totals["removed_nodes"], says_how=False),
            changed_listing(self.new_nodes, "New nodes", totals["new_nodes"], says_how=False),
            coupling_table(self.coupling_changes, totals["coupling_changes"]),
        ]


@verb(
    example={"baseline": "HEAD"},
    stages=("orient", "review", "handoff"),
    cues="structure moved drift since release tag commit date baseline last session grown new coupling",
)
def diverge(
    context: Context,
    baseline: Annotated[str, Field(max_length=1000)],
    *,
    scope: PathRef | None = None,
    include_coupling_changes: bool = True,
    include_anomalies: bool = True,
) -> Divergence:
    """How far has the structure moved since a baseline?

    Builds the baseline's graph from git's objects, and compares it with the work tree's. Drift is the share of the
    symbols and dependency edges that only one of the two has. Each list keeps 500 rows.

    Args:
        baseline: A git ref, an ISO date or time (UTC by default), or `last_session` for the commit it ended on.
        scope: A glob or a path prefix to stay within. An edge counts if either end is inside.
        include_coupling_changes: List the pairs of files with more or fewer edges between them.
        include_anomalies: Look for untested growth, bursts of commits, new dependencies and files cut off.
    """
    wanted, revision = _scope(context, scope), baseline_revision(context, baseline, "baseline")
    if revision is None:
        answer = Divergence(summary="There was no earlier session on this project, so nothing was compared.")
        return answer.then(context.retry(baseline="HEAD"), "Compare with the last commit", "blocked")
    now = context.engine.indexer.work_tree(context.progress)
    then = version_at(context, now, revision)
    if scope and not any(map(wanted, (*now.snapshot.files, *then.snapshot.files))):
        summary = f"No file matches the scope {quoted(scope)}, now or at the baseline, so nothing was compared."
        return Divergence(summary=summary).then(context.retry(scope=None), "Compare everything", "blocked")
    found, since = compare(then, now), commits_since(repository(context), revision.id)
    changes = ranked(found, (change for change in found.changes if wanted(found.node(change).file_path)))
    added, removed = ([change for change in changes if change.how == how] for how in ("added", "removed"))
    modified, (shared, either) = _modified(found, changes), found.overlap(wanted)
    totals = {"new_nodes": len(added), "removed_nodes": len(removed), "modified_nodes": len(modified)}
    couplings, findings, gaps = [], [], [*then.gaps, *blind_spots(found)]
    if include_coupling_changes:
        couplings = [pair for pair in found.couplings if wanted(pair.source) or wanted(pair.target)]
        totals["coupling_changes"] = len(couplings)
    if include_anomalies:
        findings = anomalies(found, context.history, since, wanted)
        totals["anomalies"] = len(findings)
        gaps += context.history.gaps
    if baseline.strip() == LAST_SESSION:
        gaps.append(
            "The baseline is the commit that the last session ended on, so what it left uncommitted counts too."
        )
    drift = float(f"{1 - shared / either:.4g}") if either else None
    told = tally((len(added), "node", "added"), (len(removed), "node", "removed"), (len(modified), "file", "modified"))
    told = told or ("only edges differ" if drift else "nothing differs")
    told += f", {counted(len(findings), 'anomaly', 'anomalies')}" * bool(findings)
    measure = "No symbol or edge to measure drift by" if drift is None else f"Drift {drift:.3g}"
    answer = Divergence(
        summary=f"{measure} since {revision.id[:10]}, {counted(len(since), 'commit')} back: {told}.",
        baseline_commit=revision.id,
        baseline_time=timestamp(revision.time),
        baseline_subject=clipped(revision.subject, 120),
        commits_since=len(since),
        structural_drift=drift,
        shared=shared,
        in_either=either,
        new_nodes=changed_rows(found, added),
        removed_nodes=changed_rows(found, removed),
        modified_nodes=modified[:MOST_ROWS],
        coupling_changes=coupling_rows(couplings),
        anomalies=[Anomaly(*finding) for finding in findings[:MOST_ROWS]],
        totals=totals,
        what_is_missing=gaps,
    ).capped(*caps(totals))
    if path := next((finding.path for finding in findings if finding.path in context.snapshot.files), None):
        return answer.then(call("impact", node_id=file_id(path)), f"See what depends on {path}", "triaging")
    if changes:
        return answer.then(call("review", base=revision.id), "See what the changes touch", "triaging")
    return answer.then(*overview(), "triaging")


def _scope(context: Context, given: str | None) -> Callable[[str], bool]:
    if not given or not is_glob(given) or os.path.exists(context.roots.resolve(given)):
        prefix = context.scope(given)
        return lambda path: in_scope(path, prefix)
    try:
        return compile_glob(given.strip().removeprefix(f"{context.engine.project}/"))
    except ValueError as error:
        reason = f"The scope {quoted(given)} is malformed: {error}."
        raise Refusal("invalid_params", reason, "Use one like src/**/*.py.", context.retry(scope=None)) from None


def _modified(found: Comparison, changes: Sequence[Changed]) -> list[ModifiedFile]:
    old, new = found.before.snapshot.files, found.after.snapshot.files
    counts: dict[str, Counter[str]] = {}
    for change in changes:
        node = found.node(change)
        if node.file_path in old and node.file_path in new:
            counts.setdefault(node.file_path, Counter())[change.how] += node.parent >= 0
    rows = [
        ModifiedFile(
            path, now - was, round(now / was, 3) if was else None, hows["added"], hows["removed"],
            hows["signature"] + hows["body"],
        )
        for path, hows in counts.items()
        for was, now in ((old[path].line_count, new[path].line_count),)
    ]  # fmt: skip
    return sorted(rows, key=lambda row: (-counts[row.file].total(), -abs(row.delta), row.file))
