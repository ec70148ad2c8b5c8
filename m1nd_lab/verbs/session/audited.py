"""What `audit` answers."""

from dataclasses import replace
from typing import ClassVar, Literal

from m1nd_lab.refusal import Call
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Picture, Prose, Row, Status
from m1nd_lab.text.compact import call_text
from m1nd_lab.verbs.architecture.layers import Layers
from m1nd_lab.verbs.coordination.external_references import ExternalReference
from m1nd_lab.verbs.rows import NodeRow
from m1nd_lab.wording import as_markdown_text, counted, place_of

Profile = Literal["auto", "quick", "coordination", "production", "security", "migration"]
Priority = Literal["high", "medium", "low"]


class Identity(Record, frozen=True):
    """`description` is quoted from the README."""

    name: str
    path: str
    description: str | None
    profile: Profile
    depth: str


class LanguageSize(Record, frozen=True):
    language: str
    files: int
    lines: int


class Inventory(Record, frozen=True):
    """`languages` and `lines_by_role` count parsed files. `config_files` is null unless asked for."""

    files: int
    functions: int
    types: int
    languages: list[LanguageSize]
    lines_by_role: dict[str, int]
    test_files: int
    config_files: list[str] | None


class Landmark(NodeRow, frozen=True):
    why: str

    def row(self) -> Row:
        is_file = self.kind == "file"
        return Row(
            "" if is_file else self.label, self.file_path, None if is_file else self.line, self.node_id, self.why
        )


class Topology(Record, frozen=True):
    entry_points: list[Landmark]
    start_reading: list[Landmark]
    hotspots: list[Landmark]
    layers: Layers | None


class Integrity(Record, frozen=True):
    """Calls and functions are those of the product code."""

    calls_explained: int
    calls_unresolved: int
    files_read_in_part: list[str]
    functions: int
    functions_reached_by_tests: int


class ScanLead(Record, frozen=True):
    pattern: str
    severity: float
    node_id: str
    label: str
    file_path: str
    line: int
    message: str

    def row(self) -> Row:
        return Row(
            self.label, self.file_path, self.line, self.node_id, self.message, tags=[self.pattern.replace("_", " ")]
        )


class ScanResults(Record, frozen=True):
    counts: dict[str, int]
    findings: list[ScanLead]


class GitSummary(Record, frozen=True):
    branch: str | None
    commit: str | None
    commits: int
    authors: int
    last_commit: str | None


class DiskCheck(Record, frozen=True):
    files_checked: int
    differences: int


class OutsideReferences(Record, frozen=True):
    total: int
    first: list[ExternalReference]


class Grade(Record, frozen=True):
    """`thresholds` says which `value` earns what. Without data there is no grade, and `inputs` says why."""

    name: str
    grade: Literal["A", "B", "C", "D"] | None
    value: float | None
    inputs: str
    thresholds: str


class Recommendation(Record, frozen=True):
    priority: Priority
    text: str
    next_call: Call


class Audit(Answer, frozen=True, kw_only=True):
    """A section that was not measured is null, and `not_measured` has the reason under its name."""

    paged: ClassVar = {"recommendations": 1}

    identity: Identity
    inventory: Inventory
    topology: Topology
    structural_integrity: Integrity
    scan_results: ScanResults | None
    git_state: GitSummary | None
    filesystem_verification: DiskCheck | None
    external_references: OutsideReferences | None
    not_measured: dict[str, str]
    health_grades: list[Grade]
    recommendations: list[Recommendation]
    report_markdown: str | None = None

    def blocks(self) -> list[Block]:
        layers = self.topology.layers
        drawn = [replace(layers.map(), with_matrix=False).picture()] if layers and layers.totals.links else []
        first, *others = (Listing(rows, title) for title, rows in self._listings().items())
        steps = [
            Row(
                "",
                note=step.text,
                status=Status(step.priority, "plain" if step.priority == "low" else None),
                quote=call_text(step.next_call),
                button=(step.next_call["tool"], step.next_call),
            )
            for step in self.recommendations
        ]
        text = [line for title, lines in self._prose().items() if lines for line in (f"{title}:", *lines)]
        return [
            Picture("audit", self),
            Prose.of_lines(text, in_views=False),
            first,
            *drawn,
            *others,
            Listing(steps, "What to do next"),
        ]

    def markdown(self) -> str:
        listed = {
            title: [" ".join(filter(None, [place_of(r.path or "", r.line), r.title])) + f": {r.note}" for r in rows]
            for title, rows in self._listings().items()
        }
        steps = [f"{step.text} ({step.priority}) {call_text(step.next_call)}" for step in self.recommendations]
        unmeasured = [f"{name.replace('_', ' ')}: not measured; {why}." for name, why in self.not_measured.items()]
        parts = [f"# {as_markdown_text(self.identity.name)}", as_markdown_text(self.summary)]
        for title, lines in (self._prose() | listed | {"What to do next": steps, "Left out": unmeasured}).items():
            parts += [f"## {title}", "\n".join(f"- {as_markdown_text(line)}" for line in lines)] if lines else []
        return "\n\n".join(parts) + "\n"

    def git_in_words(self) -> str | None:
        if (git := self.git_state) is None:
            return None
        if not git.commits:  # As for an installed package, whose virtual environment lies in some other clone.
            return "no commit touches this folder"
        history = f"{counted(git.commits, 'commit')} by {counted(git.authors, 'author')}"
        return f"{git.branch or 'detached'}; {history}" + f", the last on {git.last_commit}" * bool(git.last_commit)

    def _prose(self) -> dict[str, list[str]]:
        """What the pictures show."""
        inventory, layers = self.inventory, self.topology.layers
        about = [
            self.identity.description and f"Its README says: {self.identity.description}",
            "Lines: " + ", ".join(f"{row.language} {row.lines:,}" for row in inventory.languages[:6]),
            "By role: " + ", ".join(f"{role} {lines:,}" for role, lines in inventory.lines_by_role.items()),
            self.git_in_words() and f"Git: {self.git_in_words()}",
            inventory.config_files and f"Settings: {', '.join(inventory.config_files)}",
        ]
        grades = [
            f"{grade.name} {grade.grade}: {grade.inputs} ({grade.thresholds})"
            if grade.grade
            else f"{grade.name}: not measured; {grade.inputs}"
            for grade in self.health_grades
        ]
        return {
            "About": [line for line in about if isinstance(line, str) and not line.endswith(": ")],
            "Grades": grades,
            f"Layers of {layers.root or 'the project'}" if layers else "": layers.lines() if layers else [],
        }

    def _listings(self) -> dict[str, list[Row]]:
        topology, scan, outside = self.topology, self.scan_results, self.external_references
        return {
            "Start reading": [place.row() for place in topology.start_reading],
            "Entry points": [place.row() for place in topology.entry_points],
            "Hotspots": [place.row() for place in topology.hotspots],
            "Leads from the scan": [lead.row() for lead in scan.findings] if scan else [],
            "Paths outside the project": [reference.row() for reference in outside.first] if outside else [],
        }
