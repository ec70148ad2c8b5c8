"""Rows that several verbs share."""

from collections.abc import Collection, Sequence

from m1nd_lab.analysis.sizes import coverage, language_and_level
from m1nd_lab.analysis.steps import site_of
from m1nd_lab.graph.model import Node
from m1nd_lab.graph.slice import SliceEdge, SliceNode
from m1nd_lab.graph.snapshot import Snapshot, per_snapshot
from m1nd_lab.indexing.extraction import UNUSABLE_SETTINGS
from m1nd_lab.source.roles import role_of
from m1nd_lab.store.record import Record
from m1nd_lab.text.blocks import Table
from m1nd_lab.wording import counted

_LEVELS = {"calls": "calls resolved", "definitions": "definitions only", "text": "text only", "stated": "as stated"}
_MOST_SETTINGS = 3


class NodeRow(Record, frozen=True):
    node_id: str
    label: str
    kind: str
    file_path: str
    line: int

    def drawn(self, role: str = "neighbour", distance: int = 0, note: str = "") -> SliceNode:
        return SliceNode(self.node_id, self.label, self.kind, self.file_path, self.line, role, distance, note)


class EdgeRow(Record, frozen=True):
    source: str
    target: str
    relation: str
    certainty: str

    def drawn(self) -> SliceEdge:
        return SliceEdge(self.source, self.target, self.relation, self.certainty)


class LanguageCoverage(Record, frozen=True):
    """`level` is `calls` (resolved across files), `definitions` (no edges), `stated` (a JSON graph) or `text`.

    The numbers count call sites, and are null at any level but `calls`.
    """

    language: str
    level: str
    files: int
    resolved: int | None
    external: int | None
    unknown: int | None


def node_fields(node: Node) -> tuple[str, str, str, str, int]:
    """The fields of a `NodeRow`, for rows that extend it."""
    return node.id, node.qualname, node.kind, node.file_path, node.line


def edge_row(snapshot: Snapshot, row: int) -> EdgeRow:
    site, edges = site_of(snapshot, row), snapshot.edges
    return EdgeRow(
        snapshot.nodes[edges.source[row]].id, snapshot.nodes[edges.target[row]].id, site.relation, site.certainty
    )


def coverage_rows(snapshot: Snapshot, nodes: Collection[int] | None = None) -> list[LanguageCoverage]:
    """For every language, or for those of these nodes."""
    wanted = {language_and_level(snapshot, snapshot.nodes[node].file_path) for node in nodes or ()}
    return [
        LanguageCoverage(*row) if row.level == "calls" else LanguageCoverage(*row[:3], None, None, None)
        for row in coverage(snapshot)
        if nodes is None or (row.language, row.level) in wanted
    ]


def coverage_gaps(snapshot: Snapshot, nodes: Collection[int]) -> list[str]:
    """What the graph cannot know about these nodes' files."""
    gaps = []
    for path in dict.fromkeys(snapshot.nodes[node].file_path for node in nodes):
        part, level = snapshot.files[path], snapshot.level(path)
        if level == "text":
            gaps.append(f"{path} is indexed as text only, so the graph holds no use of it or by it.")
        elif level == "definitions":
            gaps.append(f"Of {part.language} only definitions are indexed, so no use in it or of it is in the graph.")
        if part.problem:
            gaps.append(f"{path} is {'indexed only in part: ' * part.parsed}{part.problem}.")
    if any(snapshot.nodes[node].language in ("javascript", "typescript") for node in nodes):
        gaps += _unusable_settings(snapshot)[:_MOST_SETTINGS]
    # A stated edge may end anywhere, so these concern every node.
    for path, graph in snapshot.stated.items():
        if graph.digest != snapshot.files[path].digest:
            gaps.append(f"{path} is no longer as it was ingested, and its graph is. Ingest it again.")
        if loose := snapshot.loose_edges[path]:
            gaps.append(f"Left out: {counted(loose, 'edge')} of {path} with an end that no longer exists.")
    return gaps


@per_snapshot
def _unusable_settings(snapshot: Snapshot) -> list[str]:
    return [
        f"Uses may be missing, since {path} is {part.problem}."
        for path, part in snapshot.files.items()
        if part.problem and part.problem.startswith(UNUSABLE_SETTINGS) and role_of(path) != "fixture"
    ]


def coverage_table(rows: Sequence[LanguageCoverage]) -> Table:
    columns = ("language", "level", "files", "resolved calls", "external", "unknown")
    cells = [(r.language, _LEVELS.get(r.level, r.level), r.files, r.resolved, r.external, r.unknown) for r in rows]
    return Table(columns, cells, "Coverage")
