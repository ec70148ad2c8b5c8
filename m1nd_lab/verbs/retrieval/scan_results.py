"""What `scan` and `scan_all` share: the files to scan, and one family's findings as an answer."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Annotated, ClassVar

import numpy as np
from pydantic import Field

from m1nd_lab.analysis.scanning.findings import RULES, Family, Finding, Ground, Status
from m1nd_lab.analysis.scanning.survey import Survey
from m1nd_lab.analysis.scanning.validation import call_sites
from m1nd_lab.graph.roles import outside_product
from m1nd_lab.indexing.derived import Derivation
from m1nd_lab.languages.rules import Hit
from m1nd_lab.languages.scanning import RULEBOOKS, scan_syntax
from m1nd_lab.refusal import call
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Code, Listing, Row
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.scopes import scope_name
from m1nd_lab.wording import clipped, counted, first_of, spaced

Severity = Annotated[float, Field(ge=0, le=1)]
Limit = Annotated[int, Field(ge=1, le=5000)]

_SYNTAX = Derivation("scanning", scan_syntax, list[Hit])
_STATUS_ORDER: tuple[Status, ...] = ("confirmed", "mitigated", "false_positive")
_CUSTOM_SEVERITY = 0.5
_MOST_RELATED = 5
_LINES_AROUND = 2
_CAVEATS = {
    "dead_code": "A name that is put together at run time, or used by another project, is not seen.",
    "test_coverage": "No test was run. One that gets there through a URL, a process or a built name is not seen.",
    "auth_boundary": "Guards that are set for a whole application, in settings or a proxy, are not seen.",
}


class GraphContext(Record, frozen=True):
    """`callers` counts the product's definitions that use the finding's function, and is null outside a function."""

    callers: int | None
    evidence: str | None
    related_nodes: list[str]


class ScanFinding(Record, frozen=True):
    pattern: str
    rule: str
    status: Status
    severity: float
    node_id: str
    label: str
    file_path: str
    line: int
    message: str
    graph_context: GraphContext | None
    excerpt: list[str]

    def row(self) -> Row:
        evidence = self.graph_context.evidence if self.graph_context else None
        is_open = self.status == "confirmed"
        note = self.message if is_open else f"{spaced(self.status)} ({evidence}): {self.message}"
        blank = next((number for number, text in enumerate(self.excerpt) if text.strip()), 0)
        first = max(1, self.line - _LINES_AROUND) + blank
        code = None if self.rule == "exports" else Code(self.file_path, first, self.excerpt[blank:], {self.line: ()})
        tags = [spaced(self.rule)] * (self.rule != "custom")
        score = self.severity if is_open else None
        return Row(self.label, self.file_path, self.line, self.node_id, note, tags=tags, score=score, code=code)


class Scan(Answer, frozen=True, kw_only=True):
    """`total_matches_validated` counts the confirmed findings at or above `severity_min`, and `by_rule` splits them."""

    paged: ClassVar = {"findings": 1}

    pattern: str
    findings: list[ScanFinding]
    files_scanned: int
    total_matches_raw: int
    total_matches_validated: int
    by_rule: dict[str, int]
    rules_run: list[str]
    languages_without_rules: list[str]

    def blocks(self) -> list[Block]:
        return [Listing([finding.row() for finding in self.findings])]


class Scanner:
    """Scans product code. A scope that holds none is scanned whole, since its tests or examples must be meant."""

    def __init__(self, context: Context, scope: str | None, severity_min: float, validate: bool) -> None:
        self._context, self._severity_min, self._validate = context, severity_min, validate
        snapshot, self.prefix = context.snapshot, context.scope(scope)
        self.parsed = [path for path in snapshot.paths_under(self.prefix) if snapshot.files[path].parsed]
        outside = outside_product(snapshot)
        product = [path for path in self.parsed if not outside[snapshot.in_file(path)[0]]]
        in_scope = np.isin(snapshot.file_of, [snapshot.in_file(path)[0] for path in self.parsed])
        self._paths, wanted = (product, ~outside) if product else (self.parsed, in_scope)
        ground = Ground(
            snapshot,
            self._with_rules(self._paths),
            wanted,
            self._hits_in,
            context.content,
            context.line,
            context.progress,
        )
        self._survey = Survey(ground, validate=validate)
        self.below_minimum = 0  # The findings that `severity_min` has left out, in all answers so far.

    @property
    def where(self) -> str:
        return f" under {scope_name(self._context.snapshot, self.prefix)}" if self.prefix else ""

    def family(self, family: Family, limit: int) -> Scan:
        files, ground = self._context.snapshot.files, self._survey.ground
        found = list(self._survey.findings(family))
        languages = {files[path].language for path in self._paths}
        rules = {name: rule for name, rule in RULES.items() if rule.family == family}
        covered = {language for language in languages if any(rule.covers(language) for rule in rules.values())}
        run = [name for name, rule in rules.items() if any(map(rule.covers, covered))]
        gaps = [_CAVEATS[family]] if found and family in _CAVEATS else []
        if family == "test_coverage" and found and not self._survey.reach.has_tests:
            gaps = ["The project has no tests."]
        if family not in ("dead_code", "test_coverage"):
            gaps += named_files("Not scanned, as unreadable or changed", set(ground.paths) - ground.hits.keys())
        gaps += named_files("Scanned only as far as they parse", (p for p in ground.paths if files[p].problem))
        return self.answer(family, found, len(ground.paths), run, sorted(languages - covered), gaps, limit)

    def answer(
        self,
        pattern: str,
        found: list[Finding],
        files: int,
        rules: list[str],
        uncovered: list[str],
        gaps: list[str],
        limit: int,
    ) -> Scan:
        context = self._context
        kept = self._ranked([finding for finding in found if _severity(finding) >= self._severity_min])
        self.below_minimum += len(found) - len(kept)
        by_rule = Counter(finding.rule for finding in kept if finding.status == "confirmed")
        others = Counter(spaced(finding.status) for finding in kept if finding.status != "confirmed")
        total = counted(by_rule.total(), "finding") if by_rule else "no finding"
        summary = f"{clipped(' '.join(pattern.split()), 60)}: {total} in {counted(files, 'file')}{self.where}"
        if rules != ["custom"] and by_rule:
            summary += f" ({', '.join(f'{count} {rule}' for rule, count in by_rule.items())})"
        elif rules and rules != ["custom"]:
            summary += f", by the rule{'s' * (len(rules) > 1)} {', '.join(rules)}"
        summary += "".join(f"; {count} {status}" for status, count in others.items())
        summary += f"; {len(found) - len(kept)} below severity_min" * (len(kept) < len(found))
        gaps = [*gaps, *[f"No rule for {', '.join(uncovered)}."] * bool(uncovered)]
        gaps += ["Not checked against the graph."] * (bool(kept) and not self._validate)
        answer = Scan(
            summary=f"{summary}.",
            pattern=pattern,
            findings=[self._row(pattern, finding) for finding in kept[:limit]],
            files_scanned=files,
            total_matches_raw=len(found),
            total_matches_validated=by_rule.total(),
            by_rule=dict(by_rule),
            rules_run=rules,
            languages_without_rules=uncovered,
            what_is_missing=gaps,
        ).capped((limit, len(kept), "findings"))
        if kept:
            return answer.then(context.read_call(kept[0].node, kept[0].line), "Read the first", "triaging")
        if found:
            return answer.then(context.retry(severity_min=0), "See the lesser findings", "triaging")
        if not files:
            return answer.then(call("glob", pattern="**/*", top_k=50), "See what is indexed", "blocked")
        return answer.then(call("scan_all", scope=self.prefix), "Try every family", "triaging")

    def _with_rules(self, paths: Sequence[str]) -> list[str]:
        return [path for path in paths if self._context.snapshot.files[path].language in RULEBOOKS]

    def _hits_in(self, paths: Sequence[str]) -> dict[str, list[Hit]]:
        return self._context.derived(_SYNTAX, self._with_rules(paths))

    def _ranked(self, found: list[Finding]) -> list[Finding]:
        """By status and severity, then product code first, then the more used or, among unreached code, the longer."""
        snapshot = self._context.snapshot
        outside = outside_product(snapshot)

        def weight(finding: Finding) -> int:
            symbol = snapshot.nodes[finding.node]
            if finding.rule in ("unused", "unused_public", "untested"):
                return symbol.line_end - symbol.line
            if finding.rule in ("exports", "route", "command", "custom"):
                return len(finding.related) * (finding.rule == "exports")
            return int(snapshot.incoming.sizes[finding.node]) * (symbol.parent >= 0)

        def order(f: Finding) -> tuple[int, float, bool, int, int, int, str]:
            place = int(snapshot.file_of[f.node]), f.line, f.message
            return _STATUS_ORDER.index(f.status), -_severity(f), bool(outside[f.node]), -weight(f), *place

        return sorted(found, key=order)

    def _row(self, pattern: str, finding: Finding) -> ScanFinding:
        nodes, graph = self._context.snapshot.nodes, None
        symbol, line = nodes[finding.node], finding.line
        if self._validate:
            sites = call_sites(self._survey.ground, finding.node) if symbol.kind == "function" else None
            callers = None if sites is None else len({caller for caller, _ in sites})
            related = [nodes[node].id for node in finding.related[:_MOST_RELATED]]
            graph = GraphContext(callers, finding.evidence or None, related)
        excerpt = [
            clipped(text, 200)
            for text in self._context.lines(symbol.file_path, line - _LINES_AROUND, line + _LINES_AROUND)
        ]
        return ScanFinding(
            pattern if finding.rule in RULES else "custom",
            finding.rule,
            finding.status,
            _severity(finding),
            symbol.id,
            symbol.qualname,
            symbol.file_path,
            line,
            finding.message,
            graph,
            excerpt,
        )


def named_files(why: str, paths: Iterable[str]) -> list[str]:
    named = sorted(paths)
    return [f"{why}: {first_of(named, 3)}."] if named else []


def _severity(finding: Finding) -> float:
    return RULES[finding.rule].severity if finding.rule in RULES else _CUSTOM_SEVERITY
