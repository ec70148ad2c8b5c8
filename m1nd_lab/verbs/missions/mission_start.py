import os
from typing import Annotated, Literal

from pydantic import Field

from m1nd_lab.investigation.missions.moves import Phase, phases_of
from m1nd_lab.investigation.missions.records import Budget, Envelope, GraphAtStart, Mission, Mode, Risk
from m1nd_lab.refusal import Call, call
from m1nd_lab.store.record import Record
from m1nd_lab.verbs.arguments import PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.missions.access import MissionId, known
from m1nd_lab.verbs.missions.advice import ingest_call, next_step
from m1nd_lab.verbs.missions.card import MissionAnswer, card_of
from m1nd_lab.verbs.retrieval.seek import require_words
from m1nd_lab.wording import spaced

_NON_GOALS: dict[Mode, str] = {
    "bug_hunt": "fixing what is found",
    "review": "rewriting the code under review",
    "refactor": "changing behaviour",
    "docs_drift": "changing code to fit its documents",
    "architecture": "judging single functions",
    "release": "adding features",
}
_OPENERS = {
    "risk_first": call("panoramic"),
    "architecture_survey": call("panoramic"),
    "docs_binding": call("glob", pattern="**/*.{md,rst,txt,adoc}", top_k=50),
    "release_preflight": call("cross_verify"),
}


class Trust(Record, frozen=True):
    """`repo_loaded` is whether the mission's `repo` is a folder or file inside the loaded roots."""

    trust_mode: Literal["full_trust", "needs_ingest", "wrong_workspace_binding"]
    repo_loaded: bool
    graph_populated: bool
    roots: list[str]


class MissionStarted(MissionAnswer, frozen=True, kw_only=True):
    route: str
    trust: Trust
    expected_phases: list[Phase]
    budget_envelope: Envelope
    starter_moves: list[Call]
    non_goals: list[str]
    non_claims: list[str]
    parent_mission_id: str | None

    def lines(self) -> list[str]:
        return [
            f"phases: {', '.join(self.expected_phases)}; not a goal: {', '.join(self.non_goals)}",
            "Your calls here are logged for you. Log other tools with mission_event; ask mission_next for a move.",
        ]

    def remarks(self) -> dict[str, list[str]]:
        return {"Not a goal": self.non_goals}


@verb(
    example={"repo": "{root}", "task": "{name}"},
    stages=("orient", "plan", "diagnose"),
    cues="mission start investigation bounded budget audit bug hunt prove",
    writes="store",
    needs_graph=False,
)
def mission_start(
    context: Context,
    repo: PathRef,
    task: Annotated[str, Field(max_length=4000)],
    *,
    mode: Mode = "review",
    budget: Budget = "normal",
    risk: Risk = "medium",
    parent_mission_id: MissionId | None = None,
) -> MissionStarted:
    """Open a mission with a route and a budget.

    From now on your calls count as its events, without being logged by hand. The budget warns and never blocks.

    Args:
        repo: The project's folder.
        task: What the mission should find out.
        mode: The kind of work. A bug hunt needs a sweep before it closes.
        budget: 8, 16 or 32 calls.
        risk: How much a mistake would cost. It decides the route of a refactoring.
        parent_mission_id: The mission that this one follows.
    """
    require_words(context, repo, "repo", "Give the project's folder.")
    require_words(context, task, "task", "Say what the mission should find out.")
    if parent_mission_id is not None:
        known(context, parent_mission_id)
    snapshot, roots = context.snapshot, [str(root.path) for root in context.roots.loaded]
    repo = next((root for root in roots if os.path.basename(root) == repo.strip()), repo.strip())
    folder = context.roots.resolve(repo)
    is_loaded = bool(context.roots.find(folder)) and os.path.exists(folder)
    sizes = len(snapshot.files), len(snapshot.nodes), len(snapshot.edges.source)
    graph = GraphAtStart(next(iter(roots), None), snapshot.generation, *sizes)
    mission = context.engine.missions.start(
        context.caller, str(folder) if os.path.exists(folder) else repo, task.strip(), (mode, budget, risk),
        parent_mission_id, graph,
    )  # fmt: skip
    trust = Trust(
        "needs_ingest" if not snapshot.files else "full_trust" if is_loaded else "wrong_workspace_binding",
        is_loaded, bool(snapshot.files), roots,
    )  # fmt: skip
    gaps = {
        "needs_ingest": ["There is no graph yet, so ingest comes first."],
        "wrong_workspace_binding": [f"{mission.repo} is not loaded; answers would be about {', '.join(roots)}."],
    }.get(trust.trust_mode, [])
    moves, envelope = _starter_moves(context, mission, trust), mission.envelope
    return MissionStarted(
        summary=f"Started {mission.mission_id} ({spaced(mission.route)}). Budget: {envelope.max_tool_calls} calls, "
        f"{envelope.max_files_read} files, {envelope.soft_deadline_ms // 1000} s.",
        mission_id=mission.mission_id,
        card=card_of(context, mission),
        route=mission.route,
        trust=trust,
        expected_phases=phases_of(mode),
        budget_envelope=envelope,
        starter_moves=moves,
        non_goals=[_NON_GOALS[mode], "reading the whole repository"],
        non_claims=["Nothing has been examined yet.", "The route is advice; it finds and proves nothing."],
        parent_mission_id=parent_mission_id,
        what_is_missing=gaps,
    ).then(moves[0], "Load the project" if gaps else "Make the first move", "blocked" if gaps else "triaging")


def _starter_moves(context: Context, mission: Mission, trust: Trust) -> list[Call]:
    moves = [] if trust.trust_mode == "full_trust" else [ingest_call(context, mission)]
    if trust.graph_populated:
        moves += filter(None, [_OPENERS.get(mission.route), next_step(context, mission).call])
    moves.append(call("mission_next", mission_id=mission.mission_id))
    return [call(move["tool"], **{**move["arguments"], "agent_id": context.caller.signature}) for move in moves]
