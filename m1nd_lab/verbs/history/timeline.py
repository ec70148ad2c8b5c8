import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, ClassVar, Literal

from msgspec.structs import replace
from pydantic import Field

from m1nd_lab.analysis.cochange import couplings
from m1nd_lab.analysis.pace import DAY, Pattern, Trend, Window, bucket_of, pattern, start_of, trend
from m1nd_lab.graph.lookup import sure_reference
from m1nd_lab.graph.model import file_id
from m1nd_lab.graph.stated import is_stated
from m1nd_lab.refusal import call
from m1nd_lab.source.decoding import is_notebook
from m1nd_lab.source.history import Commit
from m1nd_lab.source.line_history import committed_lines, line_changes, span_before
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Facts, Listing, Picture, Row, Table
from m1nd_lab.verbs.arguments import NodeRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.history.past import SHORT_ID, bulk_gaps, date_of, day_of, during, why_none, widened
from m1nd_lab.wording import clipped, counted

_MOST_CHANGES = 500
_NAMED_FILES = 10
_BARS = 40
_LATELY_DAYS = 90
_DORMANT_DAYS = 365


class Churn(Record, frozen=True):
    lines_added: int
    lines_deleted: int


class Changed(Record, frozen=True):
    """`co_changed` names the first few of the commit's `other_files`, and none for a bulk commit."""

    date: str
    commit: str
    author: str
    subject: str
    delta: Churn | None
    co_changed: list[str] | None
    other_files: int


class CoChanged(Record, frozen=True):
    file: str
    times: int
    coupling_degree: float


class Period(Record, frozen=True):
    """One bar of the chart. `latest` is the subject of its newest commit."""

    start: str
    end: str
    commits: int
    lines_added: int
    lines_deleted: int
    latest: str


class Timeline(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"changes": 3, "co_changed_with": 1}

    node: str
    depth: Window
    counted_by: Literal["file", "lines"]
    changes: list[Changed] = []
    co_changed_with: list[CoChanged] = []
    velocity: Trend | None = None
    stability_score: float | None = None
    pattern: Pattern | None = None
    total_churn: Churn | None = None
    commit_count_in_window: int | None = None
    periods: list[Period] = []

    def blocks(self) -> list[Block]:
        commits = [
            Row(
                row.subject or "(no subject)", note=f"{row.date[:10]} {row.commit[:SHORT_ID]} {row.author}{_lines(row)}"
            )
            for row in self.changes
        ]
        log = [
            (row.date[:10], row.subject, clipped(row.author, 19), _lines(row)[2:], row.commit[:SHORT_ID])
            for row in self.changes
        ]
        title = f"Commits ({self.commit_count_in_window or 0:,})"
        partners = [(row.file, row.times, row.coupling_degree) for row in self.co_changed_with]
        ids = [file_id(row.file) for row in self.co_changed_with]
        return [
            *([Picture("churn", self.periods)] if self.periods else []),
            *([Facts({"velocity": self.velocity, "stability": self.stability_score})] if self.velocity else []),
            Listing(commits, title, in_views=False),
            Table(("date", "subject", "author", "lines", "commit"), log, title, in_text=False),
            Table(("file", "times", "share"), partners, "Changed with it", ids, bars="times"),
        ]


@dataclass(frozen=True)
class _Past:
    """The lines that each commit added and deleted. `absent` says why git knows nothing of the node."""

    deltas: Mapping[str, tuple[int, int]] = field(default_factory=dict)
    counted_by: Literal["file", "lines"] = "file"
    gaps: Sequence[str] = ()
    absent: str | None = None


@verb(
    example={"node": "{file}"},
    stages=("diagnose", "review", "orient"),
    cues="history log commits blame who changed when author churn evolved past git",
)
def timeline(
    context: Context,
    node: NodeRef,
    *,
    depth: Window = "all",
    include_co_changes: bool = True,
    include_churn: bool = True,
    top_k: Annotated[int, Field(ge=1, le=500)] = 10,
) -> Timeline:
    """How has this file or symbol changed?

    Lists its commits, newest first and across renames. For a symbol, those are the commits that touch its lines.
    It keeps 500 commits, and the totals count all.

    Args:
        node: The file or symbol.
        depth: How far back from now to look. `all` is up to 10,000 commits of the repository.
        include_co_changes: Add the files that changed in the same commits.
        include_churn: Add the lines added and deleted, and their chart.
        top_k: The most files to list as changing with it.
    """
    snapshot, history, now = context.snapshot, context.history, time.time()
    position = context.node(node, "node")
    found, past = snapshot.nodes[position], _past(context, position)
    path, read = found.file_path, context.read_call(position)
    name = f"{found.qualname} ({path}:{found.line})" if past.counted_by == "lines" else path
    gaps = [*history.gaps, *past.gaps]
    empty = Timeline(summary="", node=found.id, depth=depth, counted_by=past.counted_by, what_is_missing=gaps)
    every = [commit for commit in history.commits if commit.id in past.deltas]
    if past.absent or not every:
        cause = past.absent or "none of the commits that can be read touches it"
        return replace(empty, summary=f"{name}: {cause}.").then(read, "Read it as it is now", "triaging")

    commits = [commit for commit in every if commit.time >= start_of(depth, now)]
    deltas = [past.deltas[commit.id] for commit in commits]
    churn = Churn(sum(delta[0] for delta in deltas), sum(delta[1] for delta in deltas))
    lately = _LATELY_DAYS if depth == "all" else int(depth[:-1])
    weekly = sum(commit.time >= now - lately * DAY for commit in commits) * 7 / lately
    answer = replace(
        empty,
        commit_count_in_window=len(commits),
        total_churn=churn if include_churn else None,
        stability_score=round(1 / (1 + weekly), 3),
    )
    if not commits:
        summary = f"{name}: dormant, with no commit {during(depth)}; its latest is of {day_of(every[0].time)}."
        answer = replace(answer, summary=summary, pattern="dormant", velocity="stable")
        return answer.then(widened(context, "depth", every[0].time, now), "Look further back", "triaging")

    start = min(max(start_of(depth, now), every[-1].time), now - 1)
    # Its first commit adds every line, which says nothing of where it is heading.
    birth = every[-1] if not past.deltas[every[-1].id][1] else None
    edits = [commit for commit in commits if commit is not birth]
    later = sum(commit.time >= (start + now) / 2 for commit in edits)
    is_left = history.commits[0].time - commits[0].time > _DORMANT_DAYS * DAY
    shape = "dormant" if is_left else pattern([past.deltas[commit.id] for commit in edits])
    partners = couplings(snapshot, history).companions(path, (c.id for c in commits)) if include_co_changes else []
    lines = f", +{churn.lines_added:,} -{churn.lines_deleted:,} lines" * include_churn
    answer = replace(
        answer,
        summary=f"{name}: {counted(len(commits), 'commit')} {during(depth)} by "
        f"{counted(len({commit.author for commit in commits}), 'author')}{lines}, {shape}; "
        f"the latest is of {day_of(commits[0].time)}.",
        changes=[
            Changed(
                date_of(commit.time), commit.id, clipped(commit.author, 80), clipped(commit.subject, 200),
                Churn(*past.deltas[commit.id]) if include_churn else None,
                _other_files(context, commit, path)[:_NAMED_FILES] if include_co_changes else None,
                len(commit.changes) - 1,
            )
            for commit in commits[:_MOST_CHANGES]
        ],
        co_changed_with=[CoChanged(other.path, other.support, round(other.share, 3)) for other in partners[:top_k]],
        velocity=trend(len(edits) - later, later),
        pattern=shape,
        periods=_periods(commits, past.deltas) if include_churn else [],
        what_is_missing=gaps + (bulk_gaps(commits) if include_co_changes else []),
    ).capped(
        (min(len(commits), _MOST_CHANGES), len(commits), "commits"),
        (min(len(partners), top_k), len(partners), "files that changed with it"),
    )  # fmt: skip
    if partners:
        step = call("predict", changed_node=sure_reference(snapshot, position))
        return answer.then(step, "See what would have to change with it now", "proving")
    return answer.then(read, "Read it as it is now", "proving")


def _lines(row: Changed) -> str:
    return f", +{row.delta.lines_added:,} -{row.delta.lines_deleted:,}" if row.delta else ""


def _past(context: Context, position: int) -> _Past:
    node, history = context.snapshot.nodes[position], context.history
    path = node.file_path
    if not history.commits:
        return _Past(absent=why_none(history))
    root = context.roots.owner_of(path)
    relative = path.removeprefix(root.prefix)
    before = committed_lines(root.path, relative)
    if before is None:
        return _Past(absent="untracked, since the checked-out commit does not hold this file")
    whole = {
        commit.id: (sum(change.added for change in own), sum(change.deleted for change in own))
        for commit in history.by_file.get(path, ())
        for own in ([change for change in commit.changes if change.path == path],)
    }
    if node.parent < 0:
        return _Past(whole)
    lines = context.lines(path, 1, context.snapshot.files[path].line_count)
    # A notebook's lines are those of its cells, and git counts the lines of UTF-16 text differently.
    if is_notebook(path) or is_stated(node.id) or not lines or any("\0" in line for line in before[:5]):
        return _Past(whole, gaps=[f"git cannot follow the lines of {node.qualname}, so this is about all of {path}."])
    span = span_before(before, lines, node.line_start, node.line_end)
    old, new = before[span[0] - 1 : span[1]] if span else [], lines[node.line_start - 1 : node.line_end]
    # A new symbol may stand where another stood, or share a stray line with it.
    is_same = any(node.name in line for line in old) or 2 * len(set(old) & set(new)) > len(set(new))
    if span is None or not is_same:
        return _Past(counted_by="lines", absent="untracked, since its lines are not committed yet")
    deltas = line_changes(root.path, relative, *span)
    if deltas is None:
        return _Past(
            whole, gaps=[f"git failed to follow the lines of {node.qualname}, so this is about all of {path}."]
        )
    return _Past(deltas, "lines", ["It has edits that are not committed, and those are not counted."] * (old != new))


def _other_files(context: Context, commit: Commit, path: str) -> list[str]:
    changed = set() if commit.is_bulk else {change.path for change in commit.changes}
    return sorted(other for other in changed if other != path and other in context.snapshot.files)


def _periods(commits: Sequence[Commit], deltas: Mapping[str, tuple[int, int]]) -> list[Period]:
    """Equal stretches of time from the oldest commit to the newest."""
    start, end = commits[-1].time, commits[0].time
    bars = _BARS if end > start else 1
    groups: list[list[Commit]] = [[] for _ in range(bars)]
    for commit in commits:
        groups[bucket_of(commit.time, start, max(end, start + 1), bars)].append(commit)
    return [
        Period(
            date_of(start + (end - start) * number / bars),
            date_of(start + (end - start) * (number + 1) / bars),
            len(group),
            sum(deltas[commit.id][0] for commit in group),
            sum(deltas[commit.id][1] for commit in group),
            clipped(group[0].subject, 72) if group else "",
        )
        for number, group in enumerate(groups)
    ]
