from collections import Counter
from typing import Annotated, ClassVar, Literal

from msgspec.structs import replace
from pydantic import Field

from m1nd_lab.analysis.velocity import busiest
from m1nd_lab.graph.model import file_id
from m1nd_lab.investigation.journal import timestamp
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.retrieval.weight_history import weights_moved
from m1nd_lab.source.commits import Revision, commits_since
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Facts, Table
from m1nd_lab.verbs.baselines import (
    LAST_SESSION,
    baseline_revision,
    blind_spots,
    compare,
    end_of_last_session,
    moment_of,
    repository,
    start_of_session,
    version_at,
)
from m1nd_lab.verbs.compared import MOST_ROWS, ChangedNode, changed_listing, changed_rows, ranked, tally
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.history.past import overview
from m1nd_lab.wording import clipped, counted, label_of, quoted

_MOST_FILES = 10


class WeightDrift(Record, frozen=True):
    """`source` is a query or, for an edge, a node's id. An edge has no direction. An unknown baseline is null."""

    kind: Literal["query", "edge"]
    source: str
    target: str
    baseline_weight: float | None
    current_weight: float
    delta: float | None


class Velocity(Record, frozen=True):
    """`velocity` is the file's share of the commits since the baseline. `lines` counts those added and deleted."""

    node_id: str
    file_path: str
    commits: int
    lines: int
    velocity: float


class Drift(Answer, frozen=True, kw_only=True):
    """`totals` has each list's true length, if it was computed. `queries_processed` counts as in `health`."""

    paged: ClassVar = {"changed_nodes": 3, "weight_drift": 1.5, "top_velocities": 1}

    since: str
    queries_processed: int
    baseline_commit: str | None = None
    baseline_subject: str | None = None
    commits_since: int | None = None
    weights_since: str | None = None
    changed_nodes: list[ChangedNode] = []
    weight_drift: list[WeightDrift] = []
    top_velocities: list[Velocity] = []
    totals: dict[str, int] = {}

    def blocks(self) -> list[Block]:
        if not self.totals:
            return []
        totals, busy = Counter(self.totals), self.top_velocities
        weights = [
            (
                quoted(row.source) if row.kind == "query" else label_of(row.source), label_of(row.target),
                row.baseline_weight, row.current_weight, row.delta,
            )
            for row in self.weight_drift
        ]  # fmt: skip
        blocks: list[Block] = [Facts({"baseline": self.baseline_subject, "feedback since": self.weights_since})]
        if self.changed_nodes:
            blocks.append(changed_listing(self.changed_nodes, "Changed code", totals["changed_nodes"], folded=False))
        if weights:
            title = f"Learned weights ({totals['weight_drift']:,})"
            blocks.append(Table(("query or node", "node", "was", "now", "change"), weights, title))
        if busy:
            cells = [(row.file_path, row.commits, row.lines) for row in busy]
            blocks.append(Table(("file", "commits", "lines"), cells, "Busiest files", [row.node_id for row in busy]))
        return blocks


@verb(
    example={"since": "HEAD"},
    stages=("orient", "handoff"),
    cues="catch up away resume what changed since last session yesterday learned weights moved",
)
def drift(
    context: Context,
    *,
    since: Annotated[str, Field(max_length=1000)] = LAST_SESSION,
    include_weight_drift: bool = True,
) -> Drift:
    """What changed while I was away?

    Lists apart the nodes that differ from the baseline's commit, uncommitted edits included, and the weights that
    `learn` has moved since. Each list keeps 500 rows. It also names the ten files with the most commits since.

    Args:
        since: `last_session`, a git ref, or an ISO date or time (UTC by default).
        include_weight_drift: List the learned weights that moved.
    """
    since = since.strip()
    answer = Drift(summary="", since=since, queries_processed=context.engine.calls_answered)
    if since == LAST_SESSION and end_of_last_session(context) is None:
        answer = replace(answer, summary="This is the first session on this project, so there is no baseline yet.")
        if context.history.commits:
            return answer.then(context.retry(since="HEAD"), "Compare with the last commit", "blocked")
        return answer.then(*overview(), "blocked")
    moment = _named_time(context, since)
    try:
        revision = baseline_revision(context, since, "since")
    except Refusal as refusal:
        # Weights need only a time, so they can be told without git.
        if refusal.code != "no_history" or moment is None or not include_weight_drift:
            raise
        gap = f"{refusal.reason} So changes to the code are unknown; differential compares saved snapshots."
        revision, answer = None, replace(answer, summary="Code was not compared", what_is_missing=[gap])
    if revision:
        answer = _with_code(context, answer, revision)
        moment = revision.time if moment is None else moment
    if include_weight_drift and moment is not None:
        answer = _with_weights(context, answer, moment)
    totals = Counter(answer.totals)
    answer = replace(answer, summary=f"{answer.summary}.").capped(
        (len(answer.changed_nodes), totals["changed_nodes"], "changed nodes"),
        (len(answer.weight_drift), totals["weight_drift"], "weights"),
    )
    if revision and answer.changed_nodes:
        return answer.then(call("review", base=revision.id), "See what the changes touch", "triaging")
    if query := next((row.source for row in answer.weight_drift if row.kind == "query"), None):
        return answer.then(call("seek", query=query), "See the ranking that feedback changed", "triaging")
    return answer.then(*overview(), "triaging")


def _named_time(context: Context, since: str) -> float | None:
    """None for a ref. The last session made its last call before this engine started, so the start divides the two."""
    if since == LAST_SESSION:
        return start_of_session(context)
    second_before = moment_of(since)
    return None if second_before is None else second_before + 1


def _with_code(context: Context, answer: Drift, revision: Revision) -> Drift:
    now = context.engine.indexer.work_tree(context.progress)
    then = version_at(context, now, revision)
    found, commits = compare(then, now), commits_since(repository(context), revision.id)
    changes, busy = ranked(found, found.changes), busiest(context.snapshot, context.history, commits)
    hows = Counter(change.how for change in changes)
    edited = len(changes) - hows["added"] - hows["removed"]
    told = tally((hows["added"], "node", "added"), (hows["removed"], "node", "removed"), (edited, "node", "changed"))
    gaps = [*then.gaps, *blind_spots(found), *context.history.gaps]
    if answer.since == LAST_SESSION and changes:
        gaps.append("Code is compared with the last session's commit, so edits that it left uncommitted show too.")
    back = f"{counted(len(commits), 'commit')} back" if commits else "with no commit after it"
    if lacking := len(commits_since(repository(context), "HEAD", revision.id)):
        gaps.append(f"The baseline has {counted(lacking, 'commit')} that HEAD lacks, whose work shows as undone.")
    return replace(
        answer,
        summary=f"Since {revision.id[:10]}, {back}: {told or 'no node changed'}",
        baseline_commit=revision.id,
        baseline_subject=clipped(revision.subject, 120),
        commits_since=len(commits),
        changed_nodes=changed_rows(found, changes),
        top_velocities=[
            Velocity(file_id(row.path), *row, round(row.commits / len(commits), 4)) for row in busy[:_MOST_FILES]
        ],
        totals={"changed_nodes": len(changes)},
        what_is_missing=gaps,
    )


def _with_weights(context: Context, answer: Drift, moment: float) -> Drift:
    moved, untraced = weights_moved(context.engine.store, moment)
    unknown, gaps = sum(row.was is None for row in moved), list(answer.what_is_missing)
    if unknown:
        gaps.append(f"For {counted(unknown, 'weight')} with new feedback, the record does not give the earlier value.")
    if untraced:
        gaps.append(f"Left out: {counted(untraced, 'weight')} whose query was too long to be stored whole.")
    if gone := sum(
        context.snapshot.position(row.target) is None
        or (row.kind == "edge" and context.snapshot.position(row.source) is None)
        for row in moved
    ):
        gaps.append(f"A node is no longer in the graph for {counted(gone, 'weight')}.")
    told = tally((len(moved) - unknown, "learned weight", "moved"), (unknown + untraced, "weight", "may have moved"))
    return replace(
        answer,
        summary=f"{answer.summary}; {told or 'no learned weight moved'}",
        weights_since=timestamp(moment),
        weight_drift=[WeightDrift(*row, row.delta) for row in moved[:MOST_ROWS]],
        totals={**answer.totals, "weight_drift": len(moved)},
        what_is_missing=gaps,
    )
