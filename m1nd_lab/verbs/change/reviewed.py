"""What `review` answers."""

import re
from typing import ClassVar, Literal

from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Facts, Listing, Row
from m1nd_lab.verbs.compared import ChangedNode, before_and_after, changed_listing
from m1nd_lab.verbs.memory.remembered import StaleEvidence
from m1nd_lab.verbs.routes import site_code
from m1nd_lab.verbs.rows import LanguageCoverage, NodeRow
from m1nd_lab.wording import clipped, counted, label_of

RiskLevel = Literal["none", "low", "medium", "high"]

_HOW = re.compile(r" \((signature|body)\)$")


class Use(NodeRow, frozen=True):
    """A site in this node that uses `target`. `line` is that of the site."""

    target: str
    certainty: str
    reason: str
    text: str

    def row(self, *, shows_code: bool = False) -> Row:
        code = site_code(self.file_path, self.line, self.text, label_of(self.target)) if shows_code else None
        note = "possibly: " * (self.certainty == "possible" and shows_code) + self.reason
        quote = clipped(self.text, 80) if shows_code or self.certainty == "possible" else ""
        place, shown = (self.file_path, self.line, self.node_id), _HOW.sub(r", whose \1 changed", self.reason)
        return Row(self.label, *place, note, quote, [self.certainty], code=code, shown_note=shown)


class TestsToRun(Record, frozen=True):
    """`hop_distance` is 0 for a test that changed itself, and null if only a possible or broken use leads here."""

    file_path: str
    hop_distance: int | None
    test_count: int
    nearest: list[str]

    def row(self) -> Row:
        how = {None: "through an unresolved use", 0: "edited"}.get(self.hop_distance, f"from hop {self.hop_distance}")
        names = ", ".join(clipped(name, 60) for name in self.nearest) + ", …" * (self.test_count > len(self.nearest))
        return Row("", self.file_path, note=f"{counted(self.test_count, 'test')}, {how}: {names}")


class MissingPartner(Record, frozen=True):
    """It was in `together` of the `commits` earlier commits of `changed_file`."""

    file_path: str
    changed_file: str
    together: int
    commits: int

    def row(self) -> Row:
        return Row("", self.file_path, note=f"in {self.together} of the {self.commits} commits of {self.changed_file}")


class StaleDocument(Record, frozen=True):
    file_path: str
    line: int
    target: str
    change: str
    text: str


class RiskTerm(Record, frozen=True):
    term: str
    count: int
    points: int


class Review(Answer, frozen=True, kw_only=True):
    """`totals` has each list's true length, or null where it is unknown. `head` is null unless a commit is meant."""

    paged: ClassVar = {
        "changed_symbols": 4, "broken_references": 6, "callers": 3, "possible_callers": 1, "tests": 1.5,
        "missing_partners": 1, "stale_documents": 1, "stale_memories": 1.5,
    }  # fmt: skip

    base: str | None
    head: str | None
    compared: list[str]
    changed_symbols: list[ChangedNode]
    broken_references: list[Use]
    callers: list[Use]
    possible_callers: list[Use]
    tests: list[TestsToRun]
    missing_partners: list[MissingPartner]
    stale_documents: list[StaleDocument]
    stale_memories: list[StaleEvidence] = []
    risk_level: RiskLevel
    risk_terms: list[RiskTerm]
    totals: dict[str, int | None]
    coverage: list[LanguageCoverage]

    def blocks(self) -> list[Block]:
        def listing(name: str, title: str, rows: list[Row], *, folded: bool = False) -> Listing:
            return Listing(rows, f"{title} ({self.totals.get(name) or 0:,})", folded)

        terms = ", ".join(f"{term.term}: {term.count:,} (+{term.points})" for term in self.risk_terms)
        documents = [
            Row("", row.file_path, row.line, note=f"{label_of(row.target)} ({row.change})", quote=clipped(row.text, 80))
            for row in self.stale_documents
        ]
        return [
            Facts({"compared": " with ".join(self.compared), "risk from": terms or None}),
            before_and_after(self.compared[0], self.compared[1], self.changed_symbols),
            listing("broken_references", "Broken references", [u.row(shows_code=True) for u in self.broken_references]),
            changed_listing(self.changed_symbols, "Changes", self.totals["changed_symbols"] or 0),
            listing("callers", "Callers outside the change", [use.row() for use in self.callers]),
            listing("possible_callers", "Possible callers", [use.row() for use in self.possible_callers], folded=True),
            listing("tests", "Test files to run", [tests.row() for tests in self.tests]),
            listing("missing_partners", "Usually changed too", [partner.row() for partner in self.missing_partners]),
            listing("stale_documents", "Documents to check", documents),
            listing("stale_memories", "Claims made stale", [row.row() for row in self.stale_memories]),
        ]
