from typing import Annotated, ClassVar, Literal

from pydantic import Field

from m1nd_lab.indexing.drift import Drift, drift_of
from m1nd_lab.refusal import Call, call
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Row, Status, Table
from m1nd_lab.text.compact import call_text
from m1nd_lab.verbs.arguments import PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import DECLARED, verb
from m1nd_lab.verbs.session.cross_verify import catching_up, changes_in
from m1nd_lab.verbs.session.session_handshake import (
    BindingFingerprint,
    GraphState,
    Handshake,
    ToolCount,
    ToolName,
    ToolNames,
    TrustMode,
    as_offered,
    session_handshake,
)
from m1nd_lab.wording import clipped, counted, quoted

Verdict = TrustMode | Literal["stale_binding_suspected"]
_NAMED_FILES = 3


class TrustCheck(Record, frozen=True):
    """`passed` is null if there was nothing to check."""

    name: str
    passed: bool | None
    detail: str


class RecoveryStep(Record, frozen=True):
    tool: str
    arguments: dict[str, object]
    why: str


class SelfTested(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"checks": 1}

    schema: str = "m1nd-trust-selftest-v0"
    ok: bool
    verdict: Verdict
    checks: list[TrustCheck]
    graph_state: GraphState
    binding_fingerprint: BindingFingerprint
    session_handshake: Handshake
    recovery_playbook: list[RecoveryStep] | None

    def blocks(self) -> list[Block]:
        outcomes = {True: Status("passed", "good"), False: Status("FAILED", "bad"), None: Status("not checked")}
        checks = [(check.name, outcomes[check.passed], check.detail) for check in self.checks]
        steps = [
            Row(f"{number}. {call_text(call(step.tool, **step.arguments))}", note=step.why)
            for number, step in enumerate(self.recovery_playbook or (), 1)
        ]
        return [Table(("check", "outcome", "detail"), checks), Listing(steps, "To recover, in this order")]


@verb(
    example={"scope": "{root}"},
    stages=("orient", "operate"),
    cues="trust selftest suspicious unreliable binding outdated empty",
    needs_graph=False,
    refreshes=False,
)
def trust_selftest(
    context: Context,
    *,
    scope: PathRef | None = None,
    observed_tool_count: ToolCount | None = None,
    available_tools: ToolNames | None = None,
    missing_tools: ToolNames | None = None,
    observed_tool: ToolName | None = None,
    observed_proof_state: ToolName | None = None,
    observed_candidates: Annotated[int, Field(ge=0)] | None = None,
    error_text: Annotated[str, Field(max_length=100_000)] | None = None,
) -> SelfTested:
    """Can I trust this lab's answers, and if not, how do I recover?

    Does the handshake, then compares every file with the graph as the last call left it. It changes nothing.

    Args:
        scope: The folder or file that you mean to work on, best as an absolute path.
        observed_tool_count: How many of this server's tools your client shows.
        available_tools: The names of those tools, with or without the client's prefix.
        missing_tools: Tools that you expected and do not see.
        observed_tool: The verb of an earlier call that made you doubt.
        observed_proof_state: That call's `proof_state`.
        observed_candidates: How many results it gave.
        error_text: Its error, if it had one.
    """
    handshake = session_handshake(
        context,
        scope=scope,
        observed_tool_count=observed_tool_count,
        available_tools=available_tools,
        missing_tools=missing_tools,
    )
    drift, error = drift_of(context.index, context.progress), (error_text or "").strip()
    earlier = _earlier_call(observed_tool, observed_proof_state, observed_candidates, error)
    disk, surface = _disk(drift), handshake.tool_surface
    verdict: Verdict = handshake.trust_mode
    summary, steps = handshake.summary, []
    if verdict != "full_trust" and handshake.next_call:
        steps.append((handshake.next_call, handshake.next_action))
    if drift.differences and context.snapshot.files:
        steps += [(step, "Take in what changed") for step in catching_up(context.index, drift.differences)]
    if earlier.passed is False and context.snapshot.files:
        steps += [(call("help", error_text=clipped(error, 300)), "See what the error means")] * bool(error)
        steps.append((context.example(DECLARED["seek"]), "Try a query that must find something"))
    if verdict == "full_trust" and drift.differences:
        verdict, summary = "stale_binding_suspected", f"The graph is behind the disk: {changes_in(drift.differences)}."
        follows = not context.engine.indexer.is_pinned
        if follows and not any(difference.path in context.snapshot.stated for difference in drift.differences):
            summary += " The next query takes that in."
        else:
            summary += " It stays so until you ingest."
    elif verdict == "full_trust" and earlier.passed is False:
        verdict = "stale_binding_suspected"
        summary = f"No fault shows here, yet {earlier.detail}: it had no match, or it went to another lab."
    elif verdict == "full_trust" and drift.unchecked:
        verdict, summary = "stale_binding_suspected", f"The graph holds a snapshot, and {disk.detail}."
        steps.append((call("help", tool_name="ingest"), "Load its project"))
    elif verdict == "full_trust":
        summary += " The graph matches the disk."
    playbook = _playbook([(as_offered(step, surface), why) for step, why in steps], scope)
    has_tools = None if surface.status == "unreported" else surface.status == "complete"
    answer = SelfTested(
        summary=summary,
        ok=verdict == "full_trust",
        verdict=verdict,
        checks=[
            _workspace(handshake),
            TrustCheck("graph", bool(context.snapshot.files), counted(len(context.snapshot.nodes), "node")),
            TrustCheck("tools", has_tools, surface.described()),
            disk,
            earlier,
        ],
        graph_state=handshake.graph_state,
        binding_fingerprint=handshake.binding_fingerprint,
        session_handshake=handshake,
        recovery_playbook=playbook or None,
        what_is_missing=handshake.what_is_missing,
    )
    if playbook:
        return answer.then(call(playbook[0].tool, **playbook[0].arguments), "Take the first step", "blocked")
    return answer.then(call("help"), "See what you can ask")


def _workspace(handshake: Handshake) -> TrustCheck:
    scope, graph = handshake.requested_scope, handshake.graph_state
    if scope is None or not (graph.roots or graph.file_count):
        return TrustCheck("workspace", None, "nothing is loaded" if scope else "no scope was given")
    is_inside = handshake.trust_mode != "wrong_workspace_binding"
    return TrustCheck("workspace", is_inside, f"{scope} is {'inside' if is_inside else 'outside'} the loaded roots")


def _disk(drift: Drift) -> TrustCheck:
    if drift.differences:
        paths = [difference.path for difference in drift.differences]
        named = ", ".join(paths[:_NAMED_FILES]) + ", …" * (len(paths) > _NAMED_FILES)
        return TrustCheck("disk", False, f"{changes_in(drift.differences)} ({named})")
    if drift.unchecked:
        return TrustCheck("disk", None, f"no loaded root holds {drift.unchecked:,} of its files")
    return TrustCheck("disk", bool(drift.checked) or None, f"{counted(drift.checked, 'file')} compared by SHA-256")


def _earlier_call(tool: str | None, state: str | None, candidates: int | None, error: str) -> TrustCheck:
    subject = f"the earlier {clipped(tool, 40) if tool else 'call'}"
    if error:
        return TrustCheck("earlier call", False, f"{subject} failed with {quoted(error)}")
    if state == "blocked" or candidates == 0:
        return TrustCheck("earlier call", False, f"{subject} {'found nothing' if candidates == 0 else 'was blocked'}")
    if state is None and candidates is None:
        return TrustCheck("earlier call", None, "no outcome was given")
    return TrustCheck("earlier call", True, f"{subject} looks sound")


def _playbook(steps: list[tuple[Call, str]], scope: str | None) -> list[RecoveryStep]:
    closing = [(call("trust_selftest", scope=scope), "Check again")] if steps else []
    return [RecoveryStep(step["tool"], step["arguments"], why) for step, why in (*steps, *closing)]
