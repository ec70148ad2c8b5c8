import os
from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec.structs import replace
from pydantic import Field

from m1nd_lab.analysis.runners import Runners
from m1nd_lab.indexing.drift import drift_of
from m1nd_lab.investigation.delegations import Delegation, is_under
from m1nd_lab.investigation.journal import now_ms
from m1nd_lab.refusal import Call, Refusal, call
from m1nd_lab.retrieval.ranking import MIN_SCORE
from m1nd_lab.source.git import head_of
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Picture, Prose
from m1nd_lab.verbs.arguments import ONE_OR_MORE, NodeRef, PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import Fields, verb
from m1nd_lab.verbs.missions.boundaries import ratified_places
from m1nd_lab.verbs.missions.briefing import AnchorRow, Brief, Dependents, ProofTest, Surroundings, rendered
from m1nd_lab.verbs.missions.mapping import LEAST_SCORE, TaskMap, map_task
from m1nd_lab.verbs.missions.surveying import dependents_of, files_to_test, gaps_of, memories_for
from m1nd_lab.verbs.retrieval.seek import STRONG_SCORE, model_gaps, require_words
from m1nd_lab.verbs.retrieval.sought import Sufficiency
from m1nd_lab.verbs.rows import LanguageCoverage, coverage_rows, node_fields
from m1nd_lab.verbs.session.ingest import needs_ingest
from m1nd_lab.wording import counted, quoted

AbstainClass = Literal["needs_ingest", "unscopable", "seeds_unresolvable"]

_DEBRIEFS_NEEDED = 30
_NON_CLAIMS = (
    "Dependents are static: reflection, templates and configuration are not followed.",
    "Co-change history, runtime traces and risk scores were not used.",
    "The commands were not run.",
)


class GivenScope(Fields):
    paths: Annotated[list[PathRef], Field(max_length=100), ONE_OR_MORE] = []
    seeds: Annotated[list[NodeRef], Field(max_length=50), ONE_OR_MORE] = []


class GivenBudget(Fields):
    tokens: Annotated[int, Field(ge=200, le=8000)] = 2000
    max_nodes: Annotated[int, Field(ge=1, le=500)] = 40


class Binding(Record, frozen=True):
    workspace_root: str | None
    trust_mode: Literal["full_trust", "needs_ingest"]
    ok: bool
    graph_populated: bool


class Assignment(Record, frozen=True):
    task: str
    agent_id: str
    tier: str
    subagent_hint: str | None
    binding: Binding


class Staleness(Record, frozen=True):
    graph_generation: int
    workspace_head: str | None
    files_changed_since_ingest: int


class Seeds(Record, frozen=True):
    resolved: list[str]
    unresolved: list[str]


class Scope(Record, frozen=True):
    may_touch: list[str]
    derived_from: str
    seeds: Seeds


class Proof(Record, frozen=True):
    """`configured_by` are the files that the commands were taken from."""

    suggested_shell: list[str]
    suggested_m1nd_calls: list[Call]
    tests: list[ProofTest]
    configured_by: list[str]


class Calibration(Record, frozen=True):
    """`on_map_share` is the share of graded debriefs that had no unpredicted path."""

    calibrated: bool
    rows: int
    needed: int
    on_map_share: float | None


class Delegated(Answer, frozen=True, kw_only=True):
    """Without a packet, everything from `delegation_id` on is null or empty."""

    schema: str = "m1nd-delegation-packet-v0"
    verdict: Literal["packet", "needs_ingest", "abstain"]
    mission: Assignment
    abstain_class: AbstainClass | None = None
    evidence: list[str] = []
    next_move: str | None = None
    delegation_id: str | None = None
    created_ms: int | None = None
    expires_ms: int | None = None
    staleness: Staleness | None = None
    scope: Scope | None = None
    context: Surroundings | None = None
    known_static_dependents: Dependents | None = None
    proof: Proof | None = None
    coverage: list[LanguageCoverage] = []
    ignored_tail: dict[str, int] = {}
    calibration: Calibration | None = None
    honest_gaps: list[str] = []
    non_claims: list[str] = []
    prompt_markdown: str | None = None

    def blocks(self) -> list[Block]:
        if self.prompt_markdown is None:
            return [Prose("\n".join([*self.evidence, self.next_move or ""]))]
        return [Picture("delegation", self), Prose(self.prompt_markdown, in_views=False)]


@verb(
    example={"task": "Make it faster", "scope": {"seeds": ["{node}"]}},
    stages=("handoff", "plan"),
    cues="delegate subagent brief packet hand task another agent spawn context",
    writes="store",
    needs_graph=False,
)
def delegate(
    context: Context,
    task: Annotated[str, Field(max_length=10_000)],
    *,
    scope: GivenScope | None = None,
    budget: GivenBudget | None = None,
    subagent_hint: Annotated[str, Field(max_length=200)] | None = None,
) -> Delegated:
    """What should another agent know before it starts this task?

    Gives Markdown to append to your brief: where to start, what depends on that, what is remembered, and the commands
    that run its tests. It abstains if it cannot place the task. When the work is back, call `debrief`.

    Args:
        task: The task. Symbols and paths that it names become anchors.
        scope: `paths` are the files and folders that may change, and `seeds` the nodes that are expected to.
        budget: `tokens` (2,000; from 200 to 8,000) limits the Markdown, and `max_nodes` (40) anchors plus dependents.
        subagent_hint: Who will get it.
    """
    require_words(context, task, "task", "Say what the other agent should do.")
    task, scope, snapshot, root = task.strip(), scope or GivenScope(), context.snapshot, context.engine.project
    has_graph = bool(snapshot.files and root)
    binding = Binding(str(root) if root else None, "full_trust" if has_graph else "needs_ingest", has_graph, has_graph)
    mission = Assignment(task, context.caller.author, "project", subagent_hint, binding)
    if not has_graph:
        empty = needs_ingest(context.index)
        return _abstained(mission, "needs_ingest", [empty.reason], "Load the project.", empty.next_call or call("help"))
    paths = list(dict.fromkeys(_path(context, given) for given in scope.paths if given.strip()))
    named = {seed: context.nodes_named(seed) for seed in scope.seeds}
    failed = {
        seed: f"The seed {quoted(seed)} matches {counted(len(n), 'node')}." for seed, n in named.items() if len(n) != 1
    }
    if named and len(failed) == len(named):
        step = call("seek", query=scope.seeds[0].strip() or task)
        return _abstained(mission, "seeds_unresolvable", list(failed.values()), "Take ids from seek.", step)
    seeds = list(dict.fromkeys(nodes[0] for nodes in named.values() if len(nodes) == 1))
    found = map_task(context, task, seeds, paths)
    if not found.anchors and not paths:
        hits = [hit for hit in found.ranking.hits[:3] if hit.score >= MIN_SCORE]
        evidence = [f"It names no symbol, and its words single out no product code (a score of {LEAST_SCORE} would)."]
        evidence += [f"{snapshot.nodes[hit.node].id} scores {hit.score:.2f}." for hit in hits]
        step = call("seek", query=task[:300])
        return _abstained(mission, "unscopable", evidence, "Name symbols in the task, or give scope.seeds.", step)
    source = "paths" if paths else "seeds" if seeds else "task"
    given = Scope(paths, source, Seeds([snapshot.nodes[node].id for node in seeds], list(failed)))
    duties = [f"{words} Find what was meant." for words in failed.values()]
    return _packet(context, mission, given, found, budget or GivenBudget(), duties)


def _path(context: Context, given: str) -> str:
    place = context.locate(given.strip().removeprefix("file::"))
    if "*" in given and not os.path.exists(place.absolute):
        reason, hint = f"scope.paths: {quoted(given)} is a pattern.", "Give files and folders."
        raise Refusal("invalid_params", reason, hint, context.retry(scope=None))
    return place.path or "."


def _abstained(mission: Assignment, why: AbstainClass, evidence: list[str], move: str, step: Call) -> Delegated:
    return Delegated(
        summary=f"No packet for {quoted(mission.task)}: {why}.",
        verdict="needs_ingest" if why == "needs_ingest" else "abstain",
        mission=mission,
        abstain_class=why,
        evidence=evidence,
        next_move=move,
    ).then(step, move.removesuffix("."), "blocked")


def _packet(
    context: Context, mission: Assignment, scope: Scope, found: TaskMap, budget: GivenBudget, duties: list[str]
) -> Delegated:
    snapshot, task, root = context.snapshot, mission.task, context.roots.loaded[0].path
    rows = [AnchorRow(*node_fields(snapshot.nodes[a.node]), a.origin, a.is_core, a.score) for a in found.anchors]
    anchors, core = rows[: budget.max_nodes], [row for row in rows if row.expected_to_change]
    expected = list(dict.fromkeys(row.file_path for row in core))
    may_touch = scope.may_touch or list(dict.fromkeys([*expected, *(row.file_path for row in anchors), *found.tests]))
    dependents, total = dependents_of(context, found, budget.max_nodes - len(anchors))
    memory, remembered = memories_for(context, task, found)
    commands = Runners(snapshot, context.roots, context.content).commands(files_to_test(context, found), expected)
    changed = len(drift_of(context.index, context.progress).differences) if context.engine.indexer.is_pinned else 0
    duties = [*duties, *gaps_of(context, found, commands), *_scope_gaps(context, scope.may_touch, may_touch)]
    duties += [f"{counted(changed, 'file')} changed after the graph was built; check its lines."] * bool(changed)
    direct = (snapshot.nodes[one.node].file_path for one in found.reached if one.hops == 1)
    made = context.engine.delegations.add(
        Delegation(
            "", task, mission.agent_id, now_ms(), snapshot.generation, may_touch, expected,
            sorted({*direct, *found.tests, *(row.file_path for row in dependents)}), [row.node_id for row in core],
            {path: snapshot.files[path].digest for path in (*expected, *may_touch) if path in snapshot.files},
        )
    )  # fmt: skip
    shell = [command.shell for command in commands]
    brief = Brief(
        made.delegation_id, task, str(root), mission.subagent_hint, may_touch, anchors, dependents, total, memory,
        shell, duties,
    )  # fmt: skip
    markdown, cut = rendered(brief, budget.tokens)
    tail = {
        "anchors": len(rows) - len(anchors),
        "dependents": total - len(dependents),
        "memory": remembered - len(memory),
    }
    calls = [call("impact", node_id=context.shortest_reference(a.node)) for a in found.anchors[:3] if a.is_core]
    places = ratified_places(context, expected)
    known = f"Ratified blocks of the expected changes: {places}; but" if places else "No ratified boundaries exist, so"
    boundaries = f"{known} may_touch is no architectural rule."
    answer = Delegated(
        summary=f"Packet {made.delegation_id}: {counted(len(anchors), 'anchor')}, {counted(total, 'dependent')}, "
        f"{counted(len(memory), 'memory', 'memories')}. Append it to your brief.",
        verdict="packet",
        mission=mission,
        delegation_id=made.delegation_id,
        created_ms=made.created_ms,
        expires_ms=made.expires_ms,
        staleness=Staleness(snapshot.generation, (head_of(root) or (None, None))[1], changed),
        scope=replace(scope, may_touch=may_touch),
        context=Surroundings(anchors, _sufficiency(context, found), memory),
        known_static_dependents=Dependents(expected, dependents, total > len(dependents), total),
        proof=Proof(
            shell, calls, [ProofTest(*test) for test in found.tests.items()],
            list(dict.fromkeys(command.basis for command in commands if command.basis)),
        ),
        coverage=coverage_rows(snapshot, [anchor.node for anchor in found.anchors]),
        ignored_tail={name: n for name, n in (tail | {f"markdown_{k}": n for k, n in cut.items()}).items() if n},
        calibration=_calibration(context),
        honest_gaps=duties,
        non_claims=[boundaries, *_NON_CLAIMS, *model_gaps(context, found.ranking)],
        prompt_markdown=markdown,
    )  # fmt: skip
    if not found.anchors:
        return answer.then(call("seek", query=task[:300]), "Look for related code", "triaging")
    return answer.then(context.read_call(found.anchors[0].node), "Check the first anchor", "proving")


def _scope_gaps(context: Context, given: Sequence[str], may_touch: Sequence[str]) -> list[str]:
    absent = [path for path in given if not os.path.exists(context.roots.absolute(path))]
    gaps = [f"Not there yet: {', '.join(absent[:5])}. Create it, or report a wrong path."] * bool(absent)
    for other in context.engine.delegations.live(now_ms())[::-1]:
        if shared := [path for path in other.expected_change if any(is_under(path, own) for own in may_touch)]:
            return [*gaps, f"{other.delegation_id} is still out on {shared[0]}; watch for its edits."]
    return gaps


def _sufficiency(context: Context, found: TaskMap) -> Sufficiency:
    core = [anchor for anchor in found.anchors if anchor.is_core]
    if any(anchor.origin != "retrieved" for anchor in core):
        return Sufficiency("strong", [])
    missing = found.ranking.missing_words
    is_strong = bool(core) and (core[0].score or 0) >= STRONG_SCORE and not missing
    return Sufficiency("strong" if is_strong else "partial" if found.anchors else "none", missing)


def _calibration(context: Context) -> Calibration:
    rows = context.engine.delegations.outcomes()
    graded = [not row.unpredicted for row in rows if row.touched_count]
    is_calibrated = len(graded) >= _DEBRIEFS_NEEDED
    share = round(sum(graded) / len(graded), 3) if is_calibrated else None
    return Calibration(is_calibrated, len(rows), _DEBRIEFS_NEEDED, share)
