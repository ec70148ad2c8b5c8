"""What `ingest` answers, whichever adapter read the path."""

from typing import ClassVar

from m1nd_lab.source.listing import tally
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Row
from m1nd_lab.verbs.rows import LanguageCoverage, coverage_table


class FileNote(Record, frozen=True):
    file_path: str
    reason: str


class SkippedEntry(Record, frozen=True):
    """An entry of a JSON graph. `subject` is a node's id, or an edge's two ends."""

    position: str
    line: int
    subject: str
    reason: str


class UnresolvedEvidence(Record, frozen=True):
    """`file_path` and `line` are of the claim."""

    file_path: str
    line: int
    claim: str
    evidence: str


class Ingested(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"skipped": 1, "partial": 1, "duplicate_nodes": 1, "skipped_edges": 1, "unresolved_evidence": 2}

    root: str
    path_prefix: str
    files_scanned: int
    files_parsed: int
    nodes_created: int
    edges_created: int
    node_count: int
    edge_count: int
    unresolved_count: int
    coverage: list[LanguageCoverage]
    adapters: list[str] = []  # Those that `auto` picked.
    skipped_by_reason: dict[str, int] = {}
    skipped: list[FileNote] = []
    partial: list[FileNote] = []
    duplicate_nodes: list[SkippedEntry] = []
    skipped_edges: list[SkippedEntry] = []
    light_evidence_resolved: int | None = None
    light_evidence_unresolved: int | None = None
    unresolved_evidence: list[UnresolvedEvidence] = []

    def blocks(self) -> list[Block]:
        return [
            coverage_table(self.coverage),
            Listing(
                [Row(row.claim, row.file_path, row.line, note=row.evidence) for row in self.unresolved_evidence],
                "Evidence that is not in the graph (mend it, or ingest that code first)",
            ),
            Listing([Row(note.file_path, note=note.reason) for note in self.partial], "Indexed in part"),
            Listing(
                [Row(note.file_path, note=note.reason) for note in self.skipped],
                f"Skipped ({tally(self.skipped_by_reason)})",
                folded=True,
            ),
            Listing([_row(entry) for entry in self.duplicate_nodes], "Nodes skipped for a repeated id"),
            Listing([_row(entry) for entry in self.skipped_edges], "Edges skipped for an unknown end"),
        ]


def _row(entry: SkippedEntry) -> Row:
    return Row(entry.subject, note=f"{entry.position}, line {entry.line}: {entry.reason}")
