"""An audit's grades and recommendations, each from figures that it shows."""

from collections.abc import Iterator
from typing import Literal

from m1nd_lab.analysis.scanning.findings import Family
from m1nd_lab.refusal import call
from m1nd_lab.verbs.session.audited import Audit, Grade, Priority, Recommendation
from m1nd_lab.wording import counted

_LETTERS: tuple[Literal["A", "B", "C", "D"], ...] = ("A", "B", "C", "D")
_PRIORITIES: tuple[Priority, ...] = ("high", "medium", "low")
FAULTS: tuple[Family, ...] = ("error_handling", "resource_cleanup", "state_mutation", "concurrency", "auth_boundary")
_FEWEST_LINES = 1000  # In less code, one finding would decide the grade.


def grades_of(audit: Audit) -> list[Grade]:
    return [_layering(audit), _tests(audit), _findings(audit), _resolution(audit)]


def recommendations_of(audit: Audit, scope: str | None) -> list[Recommendation]:
    return sorted(_recommendations(audit, scope), key=lambda step: _PRIORITIES.index(step.priority))


def _by_share(name: str, share: float, inputs: str, *steps: float) -> Grade:
    thresholds = ", ".join(f"{letter} from {step:.0%}" for letter, step in zip(_LETTERS, steps, strict=False))
    return Grade(name, _LETTERS[sum(share < step for step in steps)], round(share, 4), inputs, thresholds)


def _ungraded(name: str, reason: str) -> Grade:
    return Grade(name, None, None, reason, "")


def _layering(audit: Audit) -> Grade:
    layers = audit.topology.layers
    share = layers.totals.conforming_share if layers else None
    if share is None:
        return _ungraded("Layering", audit.not_measured.get("layers", "no part of it uses another"))
    return _by_share("Layering", share, f"{share:.1%} of the dependency weight keeps to the layers", 0.97, 0.9, 0.8)


def _tests(audit: Audit) -> Grade:
    reached, functions = audit.structural_integrity.functions_reached_by_tests, audit.structural_integrity.functions
    if not functions or not (reached or audit.inventory.test_files):
        return _ungraded(
            "Tests", "no tests were found" if functions else "it has no product function whose uses are resolved"
        )
    inputs = f"a chain of uses leads from a test to {reached:,} of {counted(functions, 'function')}"
    return _by_share("Tests", reached / functions, inputs, 0.8, 0.6, 0.4)


def _findings(audit: Audit) -> Grade:
    counts, lines = (
        audit.scan_results.counts if audit.scan_results else {},
        audit.inventory.lines_by_role.get("product", 0),
    )
    if not set(FAULTS) <= counts.keys():
        return _ungraded(
            "Findings", audit.not_measured.get("scan_results", "not every scan for faults ran or has rules")
        )
    if lines < _FEWEST_LINES:
        return _ungraded("Findings", f"there are under {_FEWEST_LINES:,} lines of product code")
    found = sum(counts[name] for name in FAULTS)
    density = 1000 * found / lines
    inputs = f"{counted(found, 'possible fault')}, or {density:.1f} in 1,000 lines"
    grade = _LETTERS[sum(density > step for step in (0.5, 1.5, 4))]
    return Grade("Findings", grade, round(density, 2), inputs, "A up to 0.5, B up to 1.5, C up to 4")


def _resolution(audit: Audit) -> Grade:
    """This one grades the graph, and so tells how far to trust the others."""
    explained = audit.structural_integrity.calls_explained
    calls = explained + audit.structural_integrity.calls_unresolved
    if not calls:
        return _ungraded("Graph", "it has no product code with calls that can be resolved")
    inputs = f"the target of {explained:,} of {counted(calls, 'call')} is known"
    return _by_share("Graph", explained / calls, inputs, 0.9, 0.75, 0.5)


def _recommendations(audit: Audit, scope: str | None) -> Iterator[Recommendation]:
    weak = {grade.name for grade in audit.health_grades if grade.grade in ("C", "D")}
    topology, scan, outside = audit.topology, audit.scan_results, audit.external_references
    if audit.filesystem_verification and (behind := audit.filesystem_verification.differences):
        text = f"The graph is behind the disk in {counted(behind, 'file')}"
        yield Recommendation("high", text, call("cross_verify", scope=scope))
    if faults := [(count, name) for name, count in (scan.counts if scan else {}).items() if count and name in FAULTS]:
        count, name = max(faults)
        text = f"Read {counted(count, 'lead')} on {name.replace('_', ' ')}"
        yield Recommendation("high" if "Findings" in weak else "medium", text, call("scan", pattern=name, scope=scope))
    if topology.layers and (violations := topology.layers.totals.violations):
        text = f"See {counted(violations, 'link')} against the layers"
        yield Recommendation("medium" if "Layering" in weak else "low", text, call("layers", scope=scope))
    if "Tests" in weak:
        step = call("scan", pattern="test_coverage", scope=scope)
        yield Recommendation("medium", "List the public code that no test reaches", step)
    if outside and any(one.evidence_type == "manifest_dependency" for one in outside.first):
        text = "It depends on folders outside itself, whose code is not in the graph"
        yield Recommendation("medium", text, call("external_references", scope=scope))
    for place in topology.hotspots[:1]:
        text = f"Before you change {place.file_path}, see what depends on it"
        yield Recommendation("low", text, call("impact", node_id=place.node_id))
