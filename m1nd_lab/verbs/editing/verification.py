"""The verdict on a batch, from the checks that really ran."""

from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from m1nd_lab.analysis.aftermath import with_moves
from m1nd_lab.analysis.dangling import MOST_FILES
from m1nd_lab.analysis.impact import spread
from m1nd_lab.editing.checking import CheckRun, Command, Outcome, outlast_timestamps, run_check, spelled_out
from m1nd_lab.editing.plans import Plan
from m1nd_lab.editing.underway import Underway
from m1nd_lab.editing.verdicts import Finding, Verdict, finding_of, newly_failing
from m1nd_lab.editing.writer import is_as_planned
from m1nd_lab.graph.roles import outside_product
from m1nd_lab.indexing.versions import Version
from m1nd_lab.languages.registry import language_of
from m1nd_lab.refusal import Call, Refusal, call
from m1nd_lab.store.record import Record
from m1nd_lab.text.blocks import Block, Listing, Picture, Prose, Row
from m1nd_lab.verbs.baselines import compare
from m1nd_lab.verbs.change.review import WIDE_REACH
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.editing.effects import Foreseen
from m1nd_lab.verbs.editing.rule_checks import antibodies_triggered, layer_violations, manifest_in_force
from m1nd_lab.wording import clipped, counted

_MOST_MEASURED = 100
_MOST_NAMES = 10
_QUOTED_LINES = 15
_ORDER: tuple[Verdict, ...] = ("BROKEN", "RISKY", "SAFE")


class Reach(Record, frozen=True):
    """What depended on the changed symbols of a file, in the product code of other files."""

    file_path: str
    dependents: int
    dependent_files: int
    heuristics_surface_ref: Call


class Verification(Record, frozen=True):
    """`compile_check` is how the owner's command ended. Whatever did not run, or was not reported, is null."""

    verdict: Verdict
    reasons: list[str]
    high_impact_files: list[Reach]
    antibodies_triggered: list[str] | None
    layer_violations: list[str] | None
    blast_radius: list[Reach]
    compile_check: Outcome | None
    tests_run: int | None
    tests_passed: int | None
    tests_failed: int | None
    command: str | None
    before: CheckRun | None
    after: CheckRun | None

    def blocks(self) -> list[Block]:
        lines = list(self.reasons)
        if self.after and self.after.outcome != "passed" and self.after.output:
            lines += ["The check's output ends:", *(f"| {x}" for x in self.after.output.split("\n")[-_QUOTED_LINES:])]
        wide = [
            Row("", row.file_path, note=f"{row.dependents:,} dependents in {counted(row.dependent_files, 'file')}")
            for row in self.high_impact_files
        ]
        unsaid = [
            Row(found)
            for found in (*(self.antibodies_triggered or ()), *(self.layer_violations or ()))
            if not any(found in reason for reason in self.reasons)
        ]
        listings = Listing(unsaid, "Also new"), Listing(wide, "High impact")
        return [Picture("verdict", self), Prose("\n".join(lines), in_views=False), *listings]


class Verifier:
    """Runs the check before the write and after it, since only the difference can be laid to the change."""

    def __init__(self, context: Context, batch: Underway, command: Command | None, why_not: str) -> None:
        self._context = context
        self._batch = batch
        self._command = command
        self._why_not = why_not
        self._manifest = manifest_in_force(context)
        self._before: CheckRun | None = None
        self._at_start: Version | None = None

    def run_before(self, plan: Plan) -> None:
        self._at_start = self._context.engine.indexer.work_tree(self._batch.report)
        self._before = self._run(plan, "before")
        if self._before and self._before.outcome == "interrupted":
            reason = "The check was stopped before the write, so nothing was written."
            raise Refusal("interrupted", reason, "Send the batch again, if it is still wanted.", call("attention"))

    def verdict(self, plan: Plan, foreseen: Foreseen, unwritten: int) -> Verification:
        before, after = self._before, self._run(plan, "after")
        antibodies = antibodies_triggered(self._context, foreseen, [edit.path for edit in plan.edits])
        layers = layer_violations(self._manifest, plan, foreseen)
        findings = [*_from_the_graph(plan, foreseen), *antibodies.findings, *layers.findings]
        findings += [Finding("RISKY", f"{counted(unwritten, 'file')} of the batch could not be written.")] * bool(
            unwritten
        )
        if before and after:
            finding = finding_of(before, after)
            if finding.verdict != "RISKY" and (moved := self._changed_meanwhile(plan)):
                reason = f"The check {after.outcome}, but this changed while it ran: {_named(moved)}."
                finding = Finding("RISKY", reason)
            findings.append(finding)
            failing = dict.fromkeys([*newly_failing(before, after), *after.failing])
            after = replace(after, failing=list(failing)[:_MOST_NAMES])
            before = replace(before, failing=before.failing[:_MOST_NAMES], output="")
        else:
            findings.append(Finding("RISKY", f"No test or compiler ran: {self._why_not}."))
        findings.sort(key=lambda finding: _ORDER.index(finding.verdict))
        reach = _blast_radius(foreseen)
        passed, failed = (after.tests_passed, after.tests_failed) if after else (None, None)
        return Verification(
            verdict=findings[0].verdict,
            reasons=[clipped(finding.reason, 500) for finding in findings],
            high_impact_files=[row for row in reach if row.dependents >= WIDE_REACH],
            antibodies_triggered=antibodies.rows,
            layer_violations=layers.rows,
            blast_radius=reach,
            compile_check=after.outcome if after else None,
            tests_run=None if passed is None or failed is None else passed + failed,
            tests_passed=passed,
            tests_failed=failed,
            command=spelled_out(self._command) if self._command else None,
            before=before,
            after=after,
        )

    def _run(self, plan: Plan, when: str) -> CheckRun | None:
        def goes_on(seconds: float) -> bool:
            self._batch.report(f"Running the check {when} the change, {seconds:.0f} s")
            return not (self._batch.is_stopped or self._context.engine.is_closed)

        if self._command is None:
            return None
        run = run_check(self._command, self._context.roots.loaded[0].path, goes_on)
        outlast_timestamps([edit.file for edit in plan.edits if edit.path.endswith(".py")])
        return run

    def _changed_meanwhile(self, plan: Plan) -> list[str]:
        """Other text files do not count, since checks write reports."""
        assert self._at_start
        was, now = (
            self._at_start.snapshot.files,
            self._context.engine.indexer.work_tree(self._batch.report).snapshot.files,
        )
        own = {edit.path for edit in plan.edits}
        code = {path for files in (was, now) for path, part in files.items() if part.parsed} - own
        others = [path for path in code if path not in was or path not in now or was[path].digest != now[path].digest]
        return sorted([*others, *(e.path for e in plan.edits if not is_as_planned(replace(e, old=e.new)))])


def _from_the_graph(plan: Plan, foreseen: Foreseen) -> list[Finding]:
    effects, after = foreseen.effects, foreseen.after.snapshot
    uses = foreseen.review.broken_references
    certain, possible = (
        [f"{u.file_path}:{u.line}" for u in uses if (u.certainty == "certain") == c] for c in (True, False)
    )
    faulty = [fault.file_path for fault in effects.syntax_errors]
    unread = [
        path
        for path in (edit.path for edit in plan.edits)
        if language_of(path) and path not in faulty
        if path not in after.files or after.files[path].problem or after.level(path) != "calls"
    ]
    listed: list[tuple[Verdict, str, list[str]]] = [
        ("BROKEN", "New syntax errors", faulty),
        ("BROKEN", "Broken references", certain),
        ("RISKY", "References in doubt", possible),
        ("RISKY", "Syntax in doubt", foreseen.doubtful_syntax),
        ("RISKY", "References were not checked in full for", unread),
        ("RISKY", "Syntax was not checked for", [path for path in foreseen.unparsed if path not in unread]),
    ]
    found = [Finding(verdict, f"{what}: {_named(places)}.") for verdict, what, places in listed if places]
    code = [edit.path for edit in plan.edits if language_of(edit.path)]
    sound = "The code parses, and the graph shows no broken reference."
    if len(code) > MOST_FILES or not all(path.endswith(".py") for path in code):
        sound = "The code parses, and no reference lost its target. Whether new names exist is left to the check."
    return found or [Finding("SAFE", sound)] * bool(code)


def _blast_radius(foreseen: Foreseen) -> list[Reach]:
    before, starts = foreseen.before.snapshot, defaultdict(list)
    for change in with_moves(compare(foreseen.before, foreseen.after)):
        if change.before >= 0:
            starts[before.nodes[change.before].file_path].append(change.before)
    outside, rows = outside_product(before), []
    for path in sorted(starts)[:_MOST_MEASURED]:
        reached = (item.node for item in spread(before, starts[path], reverse=True).reached if not outside[item.node])
        files = [file for file in (before.nodes[node].file_path for node in reached) if file != path]
        rows.append(Reach(path, len(files), len(set(files)), call("heuristics_surface", file_path=path)))
    return sorted(rows, key=lambda row: -row.dependents)[:_MOST_NAMES]


def _named(places: Sequence[str]) -> str:
    return ", ".join(places[:3]) + ", …" * (len(places) > 3)
