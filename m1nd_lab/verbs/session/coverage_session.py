import time
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from typing import ClassVar

from m1nd_lab.analysis.centrality import file_pairs
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.investigation.visits import Span, nodes_read, spans_read
from m1nd_lab.refusal import call
from m1nd_lab.source.roles import ROLE_ORDER, role_of
from m1nd_lab.source.spelling import shared_folder
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Picture, Prose, Row
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import DECLARED, verb
from m1nd_lab.wording import counted, one_line

_MOST_FOLDERS = 12
_MOST_NODES = 200
_MOST_UNUSED = 20  # More unread files than this without a dependent are counted by folder.
_MOST_IN_TEXT = 25  # Text counts the further ones by folder, too.
_MOST_SPANS_IN_TEXT = 4


class VisitedFile(Record, frozen=True):
    """`spans` are the lines shown of the file as it is now. If it `changed` after the last reading, there are none."""

    node_id: str
    file_path: str
    line_count: int
    lines_read: int
    spans: list[Span]
    changed: bool


class UnvisitedFile(Record, frozen=True):
    """`dependents` counts the files that use it directly, and is null where the graph holds no uses."""

    node_id: str
    file_path: str
    dependents: int | None


class FolderCoverage(Record, frozen=True):
    folder: str
    files: int
    visited: int


class Coverage(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"unvisited": 1, "visited": 2}

    total_files: int
    visited: list[VisitedFile]
    unvisited: list[UnvisitedFile]
    coverage_pct: float
    visited_nodes: list[str]
    folders: list[FolderCoverage]
    tools_used: dict[str, int]
    session_duration_ms: int

    def blocks(self) -> list[Block]:
        used = sum(bool(row.dependents) for row in self.unvisited)
        listed = len(self.unvisited) if len(self.unvisited) <= used + _MOST_UNUSED else used
        paths, title = [row.file_path for row in self.unvisited], "Not read, most used first"
        unread = [
            Row("", row.file_path, None, row.node_id, counted(row.dependents, "dependent") if row.dependents else "")
            for row in self.unvisited[:listed]
        ]
        read = "\n".join(["Read:", *map(_line, self.visited)]) if self.visited else ""
        part = ", on this page" * (self.row_count() < self.total_files)
        return [
            Picture("coverage", self),
            Prose(read, in_views=False),
            Listing(unread, title, in_text=False),
            Listing(unread[:_MOST_IN_TEXT], title, in_views=False),
            Prose(_by_folder(f"Also not read{part}", paths[_MOST_IN_TEXT:listed]), in_views=False),
            Prose(_by_folder(f"Not read, with no known dependent{part}", paths[listed:])),
        ]


@verb(
    example={},
    stages=("review", "handoff"),
    cues="coverage visited unvisited read unread looked seen overlooked blind spots",
)
def coverage_session(context: Context) -> Coverage:
    """Which files have I read in this session, and which not?

    A file counts once a call has shown you lines of its source as code. A name in a list or a one-line match does
    not. Each `agent_id` has its own coverage.
    """
    engine, snapshot, author = context.engine, context.snapshot, context.caller.author
    events = engine.journal.events(since=engine.seq_at_start, author=author, limit=-1)
    mine = {event.seq: event for event in events if event.author == author}
    readings = [found for found in engine.journal.readings(since=engine.seq_at_start) if found.seq in mine]
    spans = spans_read(snapshot, readings)
    visited = [_visited(snapshot, path, spans[path]) for path in sorted(spans)]
    unvisited = _unvisited(snapshot, spans)
    nodes = list(dict.fromkeys(node for found in reversed(readings) for node in nodes_read(snapshot, found)))
    share, changed = 100 * len(visited) / len(snapshot.files), [row for row in visited if row.changed]
    percent = "under 0.1%" if 0 < share < 0.1 else f"{round(share, 1):g}%"
    whole = sum(row.lines_read >= row.line_count for row in visited)
    summary = f"{author} has read in {len(visited):,} of {counted(len(snapshot.files), 'file')} ({percent})"
    summary += f", {whole:,} of them whole" if visited else "; no call has shown it source yet"
    answer = Coverage(
        summary=summary + f"; {len(changed):,} changed since" * bool(changed) + ".",
        total_files=len(snapshot.files),
        visited=visited,
        unvisited=unvisited,
        coverage_pct=round(share, 2),
        visited_nodes=[snapshot.nodes[node].id for node in nodes[:_MOST_NODES]],
        folders=_folders(list(snapshot.files), spans),
        tools_used=dict(Counter(event.verb for event in mine.values() if event.verb in DECLARED).most_common()),
        session_duration_ms=round(1000 * (time.monotonic() - engine.started)),
    ).capped((min(len(nodes), _MOST_NODES), len(nodes), "visited nodes"))
    waiting = [row.file_path for row in changed] + [row.file_path for row in unvisited]
    path = next((p for p in waiting if snapshot.files[p].line_count and p not in context.index.closed), None)
    if path is None:
        return answer.then(call("report"), "See what happened in the session")
    hint = "Read what changed" if changed else "Read the most used of the rest"
    return answer.then(call("view", file_path=path, agent_id=context.caller.signature), hint, "triaging")


def _visited(snapshot: Snapshot, path: str, spans: list[Span]) -> VisitedFile:
    node_id, length = snapshot.nodes[snapshot.in_file(path)[0]].id, snapshot.files[path].line_count
    return VisitedFile(
        node_id, path, length, min(length, sum(last - first + 1 for first, last in spans)), spans, not spans
    )


def _unvisited(snapshot: Snapshot, read: Collection[str]) -> list[UnvisitedFile]:
    users, rows = Counter(file_pairs(snapshot)[:, 1].tolist()), []
    for path in snapshot.files:
        if path not in read:
            file = snapshot.in_file(path)[0]
            is_known = file in users or snapshot.level(path) == "calls"
            rows.append(UnvisitedFile(snapshot.nodes[file].id, path, users[file] if is_known else None))
    return sorted(
        rows,
        key=lambda row: (
            -(row.dependents or 0),
            row.dependents is None,
            ROLE_ORDER.index(role_of(row.file_path)),
            row.file_path,
        ),
    )


def _folders(paths: Sequence[str], read: Collection[str]) -> list[FolderCoverage]:
    """The top folders, with those that were read in split into their own while there is room."""
    groups = _split(paths)
    while True:
        entered = [name for name, inside in groups.items() if any(path in read for path in inside)]
        splits = ((name, _split(groups[name])) for name in entered)
        room = _MOST_FOLDERS + 1 - len(entered)
        fitting = [(name, parts) for name, parts in splits if set(parts) != {name} and len(parts) <= room]
        if not fitting:
            break
        name, parts = max(fitting, key=lambda split: len(groups[split[0]]))
        del groups[name]
        groups |= parts
    rows = [
        FolderCoverage(name or "./", len(inside), sum(path in read for path in inside))
        for name, inside in groups.items()
    ]
    rows.sort(key=lambda row: (-row.visited, -row.files, row.folder))
    rest = rows[_MOST_FOLDERS:]
    others = FolderCoverage(
        counted(len(rest), "other folder"), sum(r.files for r in rest), sum(r.visited for r in rest)
    )
    return rows[:_MOST_FOLDERS] + [others] * bool(rest)


def _split(paths: Sequence[str]) -> dict[str, list[str]]:
    """By the folders in which they first differ."""
    folder = shared_folder(paths)
    groups: dict[str, list[str]] = defaultdict(list)
    for path in paths:
        name, slash, _ = path.removeprefix(folder).partition("/")
        groups[folder + (name + slash if slash else "")].append(path)
    return dict(groups)


def _by_folder(title: str, paths: Sequence[str]) -> str:
    counts = Counter({name or "./": len(inside) for name, inside in _split(paths).items()})
    tally = ", ".join(f"{name} {count:,}" for name, count in counts.most_common(_MOST_FOLDERS))
    tally += ", …" * (len(counts) > _MOST_FOLDERS)
    return one_line(f"{title}: {counted(len(paths), 'file')} ({tally})") if paths else ""


def _line(row: VisitedFile) -> str:
    spans = ", ".join(f"{first}-{last}" for first, last in row.spans[:_MOST_SPANS_IN_TEXT])
    spans += ", …" * (len(row.spans) > _MOST_SPANS_IN_TEXT)
    extent = "whole" if row.lines_read >= row.line_count else f"lines {spans} of {row.line_count}"
    return one_line(f"{row.file_path} - {'changed since' if row.changed else extent}")
