import os
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, WithJsonSchema

from m1nd_lab.analysis.cochange import couplings
from m1nd_lab.analysis.plans import SEVERITIES, ActionType, Omission, Severity, Step, cycle_in, omissions, plan_terms
from m1nd_lab.analysis.possible import possible_uses
from m1nd_lab.analysis.risk import Level, Risk, level_of, reason, total
from m1nd_lab.analysis.variables import variable_mentions
from m1nd_lab.graph.lookup import sure_reference
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.refusal import Call, Refusal, call
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Prose, Row, Status
from m1nd_lab.verbs.arguments import ONE_OR_MORE, PathRef, closest
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.risks import RiskTerm, assessor, term_rows, term_table
from m1nd_lab.verbs.rows import coverage_gaps
from m1nd_lab.wording import clipped, counted, first_of, one_line, quoted

_MOST_GAPS, _MOST_HOTSPOTS, _MOST_NOTES = 200, 5, 5


class _Action(BaseModel):
    model_config = ConfigDict(extra="forbid", str_max_length=10_000)

    action_type: ActionType
    file_path: Annotated[PathRef, Field(min_length=1)]
    description: str | None = None
    depends_on: Annotated[list[PathRef], ONE_OR_MORE, Field(max_length=100)] | None = None


def _as_action(value: Any) -> dict[str, Any]:
    """Actions stay plain data, so that the journal and a next call can hold them."""
    if isinstance(value, str | os.PathLike):
        value = {"action_type": "modify", "file_path": value}
    try:
        return _Action.model_validate(value).model_dump(exclude_none=True)
    except ValidationError as error:
        first = error.errors()[0]
        raise ValueError(f"{clipped(str(first['loc'][0]), 40) if first['loc'] else 'action'}: {first['msg']}") from None


Action = Annotated[
    dict[str, Any],
    BeforeValidator(_as_action),
    WithJsonSchema({"anyOf": [_Action.model_json_schema(), {"type": "string"}]}),
]


class Gap(Record, frozen=True):
    file_path: str
    reason: str
    severity: Severity
    line: int | None


class Addition(Record, frozen=True):
    """It can be passed as an action."""

    action_type: ActionType
    file_path: str


class PlanCoverage(Record, frozen=True):
    """Of the changed files. Tests, deleted files and files whose uses are unknown are in neither list."""

    tested_files: list[str]
    untested_files: list[str]
    coverage_ratio: float | None
    tests_to_run: list[str]


class Hotspot(Record, frozen=True):
    file_path: str
    risk_score: float
    risk_level: Level
    proof_hint: str
    heuristics_surface_ref: Call


class PlanHeuristics(Record, frozen=True):
    """`terms` add up to the plan's score. The first hotspot's own come first."""

    hotspots: list[Hotspot]
    terms: list[RiskTerm]


class ValidatedPlan(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"gaps": 1, "suggested_additions": 1}

    actions_resolved: int
    actions_unresolved: int
    gaps: list[Gap]
    suggested_additions: list[Addition]
    test_coverage: PlanCoverage | None
    blast_radius_total: int | None
    risk_score: float | None
    risk_level: Level | None
    heuristic_summary: PlanHeuristics | None
    checks_made: list[str]

    def blocks(self) -> list[Block]:
        gaps = [Row("", g.file_path, g.line, note=g.reason, status=Status(g.severity)) for g in self.gaps]
        blocks: list[Block] = [Listing(gaps, "Gaps")]
        if tests := self.test_coverage:
            lists = {"No test found for": tests.untested_files, "Tests to run": tests.tests_to_run}
            blocks += [Prose(one_line(f"{title}: {_some(paths)}")) for title, paths in lists.items() if paths]
        if risk := self.heuristic_summary:
            spots = [Row("", spot.file_path, note=spot.proof_hint, score=spot.risk_score) for spot in risk.hotspots]
            title = f"Risk, from {risk.hotspots[0].file_path} and the plan" if spots else "Risk"
            blocks += [term_table(risk.terms, title), Listing(spots if len(spots) > 1 else [], "Riskiest files")]
        return [*blocks, Prose(f"Checked: {'; '.join(self.checks_made)}.")]


@verb(example={"actions": ["{file}"]}, stages=("plan",), cues="plan overlook forgot gaps checklist")
def validate_plan(
    context: Context,
    actions: Annotated[list[Action], ONE_OR_MORE, Field(min_length=1, max_length=100)],
    *,
    include_test_impact: bool = True,
    include_risk_score: bool = True,
) -> ValidatedPlan:
    """What does this edit plan overlook?

    Finds the files outside the plan that use a planned file directly, or that mostly change with one. To delete or
    rename a file that is still in use is critical. Where it judges a whole file, a gap may need no edit.

    Args:
        actions: Each has `action_type` (modify, create, delete, rename or test) and `file_path`, and may have
            `description` and `depends_on`, the paths of actions that come first. A bare path means modify. To
            modify one symbol of a file, name that in place of the path.
        include_test_impact: Say which changed files a test reaches.
        include_risk_score: Score the plan and its riskiest files.
    """
    snapshot, history, steps = context.snapshot, context.history, _steps(context, actions)
    known = [step for step in steps if step.path in snapshot.files]
    scorer, unresolved = assessor(context), len(steps) - len(known)
    changed = dict.fromkeys(step.path for step in known if step.action != "test")
    risks = {path: scorer.risk(_changed_part(snapshot, path, known)) for path in changed}
    left_out = omissions(snapshot, couplings(snapshot, history), steps, risks)
    left_out += _users_of_variables(context, known, {gap.path for gap in left_out} | {step.path for step in steps})
    gaps = sorted([*_faults(context, steps), *left_out], key=lambda gap: SEVERITIES.index(gap.severity))
    ranked = sorted(risks, key=lambda path: (-risks[path].score, path))
    terms = plan_terms(risks[ranked[0]].terms if ranked else [], gaps, unresolved)
    score, affected = total(terms), {path for risk in risks.values() for path in risk.affected or ()}
    is_blind = [risk.affected is None for risk in risks.values()]

    counts = ", ".join(f"{n:,} {name}" for name in SEVERITIES if (n := sum(gap.severity == name for gap in gaps)))
    findings = [f"{counted(len(gaps), 'gap')} ({counts})" if gaps else "no gaps found"]
    findings += [f"{unresolved:,} not in the graph"] * bool(unresolved)
    findings += [f"{level_of(score)} risk ({score:.3f})"] * include_risk_score
    checks = ["that the paths exist", "the order of the actions"]
    checks += ["direct dependents"] * (not all(is_blind)) + ["co-change partners"] * bool(risks and history.commits)
    checks += ["tests that reach the files"] * (include_test_impact and not all(is_blind))
    hotspots = [_hotspot(snapshot, risks[path]) for path in ranked[:_MOST_HOTSPOTS]]
    answer = ValidatedPlan(
        summary=f"Plan of {counted(len(steps), 'action')}: {'; '.join(findings)}.",
        actions_resolved=len(known),
        actions_unresolved=unresolved,
        gaps=[Gap(gap.path, gap.reason, gap.severity, gap.line) for gap in gaps[:_MOST_GAPS]],
        suggested_additions=[
            Addition("test" if gap.severity == "info" and gap.source == "dependent" else "modify", gap.path)
            for gap in left_out[:_MOST_GAPS]
        ],
        test_coverage=_coverage(steps, risks) if include_test_impact else None,
        blast_radius_total=None if all(is_blind) else len(affected - set(risks)),
        risk_score=score if include_risk_score else None,
        risk_level=level_of(score) if include_risk_score else None,
        heuristic_summary=PlanHeuristics(hotspots, term_rows(terms)) if include_risk_score else None,
        checks_made=checks,
        what_is_missing=_missing(context, steps, risks),
    ).capped((min(len(gaps), _MOST_GAPS), len(gaps), "gaps"))
    if gaps and (first := gaps[0]).severity != "info":
        if first.path not in snapshot.files:
            return answer.then(call("glob", pattern="**/*", top_k=50), "Check the plan's paths", "triaging")
        step = context.read_call(snapshot.in_file(first.path)[0] if first.node is None else first.node, first.line)
        return answer.then(step, f"See whether the plan must change for {first.path}", "proving")
    if not known:
        return answer.then(call("glob", pattern="**/*", top_k=50), "See where the new files belong", "triaging")
    path = ranked[0] if ranked else known[0].path
    is_ready = not any(is_blind) and all(s.path in snapshot.files or s.action == "create" for s in steps)
    step = context.read_call(snapshot.in_file(path)[0])
    return answer.then(step, f"Start with {path}", "ready_to_edit" if is_ready else "proving")


def _changed_part(snapshot: Snapshot, path: str, steps: Sequence[Step]) -> int:
    """The one symbol of a file that the plan changes, or else the file."""
    [node, *others] = {step.node for step in steps if step.path == path and step.action != "test"}
    return snapshot.in_file(path)[0] if others or node is None else node


def _steps(context: Context, actions: Sequence[Mapping[str, Any]]) -> list[Step]:
    def path_of(given: str) -> str:
        given = given.removeprefix("file::")
        return given if given in context.snapshot.files else context.locate(given).path or "."

    def step_of(action: Mapping[str, Any]) -> Step:
        path, after = path_of(action["file_path"]), [path_of(given) for given in action.get("depends_on", ())]
        may_be_symbol = action["action_type"] == "modify" and path not in context.snapshot.files
        found = context.nodes_named(action["file_path"]) if may_be_symbol else []
        if len(found) == 1 and (node := context.snapshot.nodes[found[0]]).parent >= 0:
            return Step("modify", node.file_path, after, found[0])
        return Step(action["action_type"], path, after)

    steps = list(map(step_of, actions))
    if cycle := cycle_in(steps):
        unordered = [{name: value for name, value in action.items() if name != "depends_on"} for action in actions]
        cause = f"depends_on has a cycle: {clipped(' waits for '.join(cycle), 400)}."
        raise Refusal("invalid_params", cause, "Drop one of these links.", context.retry(actions=unordered))
    return steps


def _users_of_variables(context: Context, steps: Sequence[Step], covered: set[str]) -> list[Omission]:
    """A file that goes may be needed for its constants alone, which no edge shows."""
    going = [step.path for step in steps if step.action == "delete"]
    others = (path for path in context.snapshot.files if path not in covered)
    nodes, reason = context.snapshot.nodes, "spells {}, which a deleted file declares"
    return [
        Omission(nodes[node].file_path, reason.format(name), "warning", "dependent", node, line)
        for node, line, name in variable_mentions(context.snapshot, going, others, context.content)
    ]


def _faults(context: Context, steps: Sequence[Step]) -> list[Omission]:
    """What is wrong with the actions themselves."""
    files, planned = context.snapshot.files, {step.path for step in steps}
    created, removed = ({s.path for s in steps if s.action in kinds} for kinds in (("create",), ("delete", "rename")))
    faults = []
    for step in steps:
        place = context.locate(step.path).absolute if step.path not in files else None
        if step.action == "create" and step.path not in removed and (place is None or os.path.exists(place)):
            faults.append((step.path, "is to be created, but exists"))
        elif place and os.path.exists(place):
            faults.append((step.path, "is a folder; name its files" if os.path.isdir(place) else "is not indexed"))
        elif place and step.path not in created:
            faults.append((step.path, _why_no_file(context, step)))
        faults += [
            (step.path, f"waits for {quoted(p)}, which has no action") for p in step.depends_on if p not in planned
        ]
    return [Omission(path, why, "warning", "plan") for path, why in dict.fromkeys(faults)]


def _why_no_file(context: Context, step: Step) -> str:
    snapshot = context.snapshot
    symbols = [node for node in context.nodes_named(step.path) if snapshot.nodes[node].parent >= 0]
    if symbols and step.action != "modify":
        return "is a symbol, and only modify takes one"
    if len(symbols) > 1:
        return f"names {len(symbols):,} symbols (did you mean {context.shortest_reference(symbols[0])}?)"
    nearest = closest(step.path, list(snapshot.files))
    return "does not exist" + f" (did you mean {nearest}?)" * bool(nearest)


def _coverage(steps: Sequence[Step], risks: Mapping[str, Risk]) -> PlanCoverage:
    deleted = {step.path for step in steps if step.action == "delete"}
    tested, untested = (
        sorted(path for path, risk in risks.items() if risk.is_tested is wanted and path not in deleted)
        for wanted in (True, False)
    )
    reaching = sorted((found[0].hops, path) for risk in risks.values() for path, found in risk.tests.items())
    to_run = list(dict.fromkeys(path for _, path in reaching if path not in deleted))
    ratio = round(len(tested) / len(tested + untested), 3) if tested or untested else None
    return PlanCoverage(tested, untested, ratio, to_run[:_MOST_GAPS])


def _hotspot(snapshot: Snapshot, risk: Risk) -> Hotspot:
    node = snapshot.nodes[risk.node]
    scored = {"file_path": node.file_path} if node.parent < 0 else {"node_id": sure_reference(snapshot, risk.node)}
    explained = call("heuristics_surface", **scored)
    return Hotspot(node.file_path, risk.score, level_of(risk.score), reason(risk.terms), explained)


def _missing(context: Context, steps: Sequence[Step], risks: Mapping[str, Risk]) -> list[str]:
    snapshot, nodes = context.snapshot, [risk.node for risk in risks.values()]
    notes = [*coverage_gaps(snapshot, nodes)[:_MOST_NOTES], *context.history.gaps]
    if outside := sorted({step.path for step in steps if step.path not in snapshot.files}):
        notes.append(f"Not in the graph, so their effects are unknown: {_some(outside)}.")
    if possible := sum(len(possible_uses(snapshot, node, context.line)) for node in nodes):
        notes.append(f"Not counted: {counted(possible, 'possible caller')}, which impact lists.")
    if any(step.action in ("delete", "rename") for step in steps):
        notes.append("Paths and names in strings or settings are not checked; search for them.")
    return notes


def _some(paths: Sequence[str]) -> str:
    return first_of((clipped(path, 200) for path in paths), _MOST_NOTES)
