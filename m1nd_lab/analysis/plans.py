"""What a plan of edits leaves out."""

from collections.abc import Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Literal, NamedTuple, get_args

from m1nd_lab.analysis.cochange import Couplings
from m1nd_lab.analysis.risk import CRITICAL, MEDIUM, Risk, Term, raised_to, total
from m1nd_lab.analysis.steps import Implied, site_of
from m1nd_lab.graph.roles import file_roles, in_tests
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.wording import counted

ActionType = Literal["modify", "create", "delete", "rename", "test"]
Severity = Literal["critical", "warning", "info"]

SEVERITIES: tuple[Severity, ...] = get_args(Severity)
_PER_GAP, _MOST_FOR_GAPS = 0.04, 0.2


class Step(NamedTuple):
    action: ActionType
    path: str
    depends_on: Sequence[str]
    node: int | None = None  # The symbol that it changes, if it names one.


class Omission(NamedTuple):
    """`node` and `line` are where the file uses the planned one, if it does."""

    path: str
    reason: str
    severity: Severity
    source: Literal["dependent", "co-change", "plan"]
    node: int | None = None
    line: int | None = None


def cycle_in(steps: Sequence[Step]) -> list[str]:
    """Paths that wait for each other. An action may name its own file, if another action is on it too."""
    waits: dict[int, list[int]] = {}
    for number, step in enumerate(steps):
        waits[number] = [
            n for n, other in enumerate(steps) if other.path in step.depends_on and other.path != step.path
        ]
        if step.path in step.depends_on and sum(other.path == step.path for other in steps) == 1:
            waits[number].append(number)
    try:
        TopologicalSorter(waits).prepare()
    except CycleError as error:
        return [steps[number].path for number in reversed(error.args[1])]
    return []


def omissions(snapshot: Snapshot, model: Couplings, steps: Sequence[Step], risks: Mapping[str, Risk]) -> list[Omission]:
    """The gravest omission for each file, gravest first. `risks` holds the files that the plan changes."""
    roles = file_roles(snapshot)
    # To test or to move a file does not mend what it imports.
    edited = {s.path for s in steps if s.action != "rename" and (s.action != "test" or roles.get(s.path) == "test")}
    moved, found = {step.path for step in steps if step.action == "rename"}, []
    for step in dict.fromkeys(Step(s.action, s.path, ()) for s in steps if s.action != "test" and s.path in risks):
        for gap in (*_dependents(snapshot, step, risks[step.path]), *_partners(snapshot, model, step.path)):
            if gap.path not in edited and (gap.path not in moved or gap.severity == "critical"):
                found.append(gap)
    gravest: dict[str, Omission] = {}
    for gap in sorted(found, key=lambda gap: SEVERITIES.index(gap.severity)):
        gravest.setdefault(gap.path, gap)
    return list(gravest.values())


def _dependents(snapshot: Snapshot, step: Step, risk: Risk) -> Iterator[Omission]:
    roles, is_go = file_roles(snapshot), step.path.endswith(".go")
    for found in risk.up.reached:
        path = snapshot.nodes[found.node].file_path
        if found.hops > 1 or path == step.path or roles[path] == "built":
            continue
        site = site_of(snapshot, found.row, found.implied)
        is_named = found.implied in (Implied.NO, Implied.BY_CONTAINMENT) and site.certainty != "possible"
        # Go imports folders, so a file's own name matters to nobody.
        breaks = step.action in ("delete", "rename") and is_named
        breaks &= not is_go or (step.action == "delete" and site.relation != "imports")
        used = snapshot.nodes[found.previous]
        what = step.path if used.parent < 0 else f"{used.qualname} in {step.path}"
        reason = f"{'possibly ' * (site.certainty == 'possible')}{site.relation} {what}"
        severity: Severity = "critical" if breaks else "info" if in_tests(snapshot)[found.node] else "warning"
        reason += f", a file that the plan {step.action}s" * breaks
        yield Omission(path, reason, severity, "dependent", found.node, site.line if site.file_path == path else None)


def _partners(snapshot: Snapshot, model: Couplings, path: str) -> Iterator[Omission]:
    for partner in model.companions(path):
        if partner.is_usual:
            reason = f"changed in {partner.support:,} of the {partner.commits:,} commits of {path}"
            is_built = file_roles(snapshot)[partner.path] == "built"
            yield Omission(partner.path, reason, "info" if is_built else "warning", "co-change")


def plan_terms(worst: Sequence[Term], gaps: Sequence[Omission], unresolved: int) -> list[Term]:
    """The terms of the riskiest file, and what the plan itself adds."""
    count = sum(gap.severity != "info" for gap in gaps)
    points = round(min(_PER_GAP * count, _MOST_FOR_GAPS, 1 - total(worst)), 3)
    terms = [*worst, Term("gaps", points, f"{counted(count, 'gap')} above the level info")]
    if any(gap.severity == "critical" for gap in gaps):
        terms = raised_to(CRITICAL, terms, "breakage", "it deletes or renames a file that is still in use")
    if unresolved:
        terms = raised_to(MEDIUM, terms, "unresolved", f"the graph lacks the file of {counted(unresolved, 'action')}")
    return terms
