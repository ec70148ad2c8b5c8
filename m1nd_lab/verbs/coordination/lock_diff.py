from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Self

from msgspec.structs import replace

from m1nd_lab.analysis.comparison import heading_of
from m1nd_lab.analysis.regions import Region, Strand, Tie
from m1nd_lab.graph.model import Node
from m1nd_lab.investigation.locks import Lock
from m1nd_lab.refusal import call
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Row
from m1nd_lab.verbs.compared import (
    MOST_ROWS,
    ChangedNode,
    before_and_after,
    caps,
    changed_listing,
    changed_row,
    removed_row,
    tally,
)
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.coordination import locking
from m1nd_lab.verbs.coordination.locking import A_LOCK, LockId, own_lock, step
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.wording import counted, label_of

_REBASE_SHARE = 0.25
_EDGE_TITLES = {
    "new_edges": "Edges added",
    "removed_edges": "Edges removed",
    "boundary_edges_added": "Added across the boundary",
    "boundary_edges_removed": "Removed across the boundary",
    "weight_changes": "Weights",
}


class EdgeChange(Record, frozen=True):
    """`was` and `now` are its weights. The place of a removed edge is where it was."""

    source: str
    target: str
    relation: str
    file_path: str
    line: int
    was: float | None
    now: float | None

    def row(self) -> Row:
        note = f"{self.relation} {label_of(self.target)}"
        note += f", weight {self.was:g} => {self.now:g}" if self.was and self.now else ""
        if self.now is None:
            return Row(label_of(self.source), self.file_path, note=note)
        return Row(label_of(self.source), self.file_path, self.line, self.source, note)


class RegionDiff(Record, frozen=True):
    """`baseline_stale` means that a root is gone, or that the graph is behind the disk in the region."""

    no_changes: bool
    new_nodes: list[ChangedNode]
    removed_nodes: list[ChangedNode]
    modified_nodes: list[ChangedNode]
    new_edges: list[EdgeChange]
    removed_edges: list[EdgeChange]
    boundary_edges_added: list[EdgeChange]
    boundary_edges_removed: list[EdgeChange]
    weight_changes: list[EdgeChange]
    baseline_stale: bool
    files_not_ingested: list[str]


_LISTS = ("removed_nodes", "modified_nodes", "new_nodes", *_EDGE_TITLES)


class LockDiffed(Answer, frozen=True, kw_only=True):
    """`totals` has the true length of each list in `diff`."""

    lock_id: str
    diff: RegionDiff
    totals: dict[str, int]
    watcher_events_drained: int
    rebase_suggested: bool

    def rows(self) -> Sequence[ChangedNode]:
        return [*self.diff.removed_nodes, *self.diff.modified_nodes, *self.diff.new_nodes]

    def row_count(self) -> int:
        return sum(len(self.diff[name]) for name in _LISTS)

    def page(self, start: int, stop: int) -> Self:
        """The lists take turns, so that a cut reply shows some of each."""
        turns = sorted((position, name) for name in _LISTS for position in range(len(self.diff[name])))[start:stop]
        lists = {name: [self.diff[name][position] for position, own in turns if own == name] for name in _LISTS}
        return replace(self, diff=replace(self.diff, **lists))

    def blocks(self) -> list[Block]:
        nodes = self.rows()
        return [
            before_and_after("baseline", "now", nodes),
            changed_listing(nodes, "Nodes", sum(self.totals[name] for name in _LISTS[:3])),
            *(
                Listing([edge.row() for edge in self.diff[name]], f"{title} ({self.totals[name]:,})")
                for name, title in _EDGE_TITLES.items()
            ),
        ]


@verb(
    example=A_LOCK,
    after="lock_create",
    stages=("edit", "review"),
    cues="lock what changed in my region since the baseline did someone else touch it",
    writes="session",
)
def lock_diff(context: Context, lock_id: LockId) -> LockDiffed:
    """What has changed in a locked region?

    It compares with the baseline, and never with the last diff. An edit to a body shows even if no edge changed;
    code that only moved down does not.

    Args:
        lock_id: The lock.
    """
    lock, snapshot = own_lock(context, lock_id), context.snapshot
    old, new = lock.region, _region_now(context, lock)
    seq = context.engine.journal.last_seq()
    drained = locking.queued_events(context, context.engine.locks.update(lock, lambda it: it.listening(snapshot, seq)))
    nodes = {
        "removed_nodes": [removed_row(m.node) for id_, m in old.members.items() if id_ not in new.members],
        "modified_nodes": list(_modified(old, new)),
        "new_nodes": [changed_row(None, m.node, "added") for id_, m in new.members.items() if id_ not in old.members],
    }
    edges = {
        "new_edges": _only_in(new, old, is_boundary=False, is_new=True),
        "removed_edges": _only_in(old, new, is_boundary=False, is_new=False),
        "boundary_edges_added": _only_in(new, old, is_boundary=True, is_new=True),
        "boundary_edges_removed": _only_in(old, new, is_boundary=True, is_new=False),
        "weight_changes": [
            _edge(tie, strand, old.strands[tie].weight, strand.weight)
            for tie, strand in new.strands.items()
            if tie in old.strands and old.strands[tie].weight != strand.weight
        ],
    }
    lists: dict[str, list[Any]] = {**nodes, **edges}
    totals = {name: len(rows) for name, rows in lists.items()}
    kept = {name: rows[:MOST_ROWS] for name, rows in lists.items()}
    behind = sorted({member.node.file_path for member in new.members.values() if member.body is None})
    lost = [label_of(root) for root in lock.roots if root not in new.members]
    changed = [row for rows in nodes.values() for row in rows]
    is_same = not any(totals.values()) and not behind
    answer = LockDiffed(
        summary=_summary(lock, totals, behind, drained),
        proof_state="triaging",
        lock_id=lock_id,
        diff=RegionDiff(no_changes=is_same, baseline_stale=bool(lost or behind), files_not_ingested=behind, **kept),
        totals=totals,
        watcher_events_drained=drained,
        rebase_suggested=len(lost) < len(lock.roots)
        and (bool(lost) or len(changed) >= _REBASE_SHARE * len(old.members)),
        what_is_missing=_gaps(context, old, new, lost, behind),
    ).capped(*caps(totals))
    if behind:
        root = context.roots.owner_of(behind[0]) if context.roots.loaded else None
        return answer.then(call("ingest", path=str(root.path) if root else "."), "Take in what changed on disk")
    places = [(row.file_path, row.line) for row in sorted(changed, key=lambda row: row.change == "removed")]
    places = places or [(row.file_path, row.line) for rows in edges.values() for row in rows]
    files = Counter(path for path, _ in places if path in snapshot.files and path not in context.index.closed)
    for path, _ in files.most_common(1):
        line = min(next(line for own, line in places if own == path), snapshot.files[path].line_count)
        return answer.then(context.read_call(snapshot.innermost(path, line), line), "Read the most changed file")
    if is_same:
        return answer.then(context.read_call(locking.positions(context, lock.roots)[0]), "Go on from its root")
    return answer.then(step(context, "lock_release", lock_id=lock_id), "Drop the lock, since its code is gone")


def _region_now(context: Context, lock: Lock) -> Region:
    """What is left of the baseline, and the nodes that have come into being within its reach.

    Older code that only came within reach stays outside, and shows as an edge across the boundary.
    """
    nodes = context.snapshot.nodes
    near = (node for node in locking.around_seeds(context, lock) if nodes[node].id not in lock.region.members)
    born = [node for node in near if lock.is_new(nodes[node].id)]
    return locking.read_region(context, sorted([*locking.positions(context, lock.region.members), *born]))


def _modified(old: Region, new: Region) -> Iterator[ChangedNode]:
    for node_id, (node, body) in new.members.items():
        if earlier := old.members.get(node_id):
            if heading_of(earlier.node) != heading_of(node):
                yield changed_row(earlier.node, node, "signature")
            elif (earlier.body and body and earlier.body != body) or _uncompared(old, new, [node]):
                yield changed_row(earlier.node, node, "body")


def _uncompared(old: Region, new: Region, nodes: Iterable[Node]) -> set[str]:
    """The files of these nodes that have changed, where one side lacks the node's body."""
    return {
        node.file_path
        for node in nodes
        if node.id in old.members
        and not (old.members[node.id].body and new.members[node.id].body)
        and old.digests.get(node.file_path) != new.digests[node.file_path]
    }


def _only_in(one: Region, other: Region, *, is_boundary: bool, is_new: bool) -> list[EdgeChange]:
    return [
        _edge(tie, strand, None if is_new else strand.weight, strand.weight if is_new else None)
        for tie, strand in one.strands.items()
        if tie not in other.strands and strand.is_boundary == is_boundary
    ]


def _edge(tie: Tie, strand: Strand, was: float | None, now: float | None) -> EdgeChange:
    return EdgeChange(*tie, strand.file_path, strand.line, was, now)


def _gaps(context: Context, old: Region, new: Region, lost: Sequence[str], behind: Sequence[str]) -> list[str]:
    unsure = sorted(_uncompared(old, new, (member.node for member in new.members.values())))
    files = context.snapshot.files
    faulty = [
        path
        for path in old.digests
        if path in files and files[path].problem and files[path].digest != old.digests[path]
    ]
    lists = {
        "Roots that no longer exist": lost,
        "Changed on disk, and not yet in the graph": behind,
        "Bodies could not be compared, so every node counts as modified in": unsure,
        "Not read in full, so nodes may only seem to be gone": sorted(faulty),
    }
    return [f"{title}: {', '.join(names[:5])}{', …' * (len(names) > 5)}." for title, names in lists.items() if names]


def _summary(lock: Lock, totals: dict[str, int], behind: Sequence[str], drained: int) -> str:
    changes = tally(
        (totals["removed_nodes"], "node", "removed"), (totals["modified_nodes"], "node", "modified"),
        (totals["new_nodes"], "node", "added"), (totals["new_edges"] + totals["boundary_edges_added"], "edge", "added"),
        (totals["removed_edges"] + totals["boundary_edges_removed"], "edge", "removed"),
        (totals["weight_changes"], "weight", "changed"), (len(behind), "file", "changed on disk but not ingested"),
    )  # fmt: skip
    unchanged = f"no change in its {counted(len(lock.region.members), 'node')} or their edges"
    events = f"; {counted(drained, 'event')} drained" * bool(drained)
    return f"{lock.lock_id}: {changes or unchanged}{events}."
