import json
from collections.abc import Mapping
from typing import Annotated, Any

from pydantic import AfterValidator

from m1nd_lab.investigation.missions.events import reported, with_report
from m1nd_lab.investigation.missions.records import MOST_EVENTS, Mission, MissionEvent
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.missions.access import (
    EXAMPLE_ID,
    Confidence,
    MissionId,
    Sentence,
    changing,
    cited_file,
    mission_call,
    require_room,
)
from m1nd_lab.verbs.missions.card import MissionAnswer, card_of
from m1nd_lab.wording import clipped, quoted

_KIND_KEYS = ("event", "type", "tool")
_LONGEST_KIND = 80
_LONGEST_JSON = 4000


def _plain(value: Any) -> Any:
    """As it will come back from the store, so that the digest of the events stays the same."""
    try:
        text = json.dumps(value, allow_nan=False, ensure_ascii=False)
        size = len(text.encode())
    except (TypeError, ValueError, RecursionError):
        raise ValueError("it is not plain JSON data") from None
    if size > _LONGEST_JSON or text.count("[") + text.count("{") > 100:
        raise ValueError(f"it is larger than {_LONGEST_JSON:,} bytes or 100 lists and objects")
    return json.loads(text)


EventData = Annotated[str | dict[str, Any], AfterValidator(_plain)]


class EventLogged(MissionAnswer, frozen=True, kw_only=True):
    event_id: str
    event: MissionEvent
    event_count: int
    budget_consumed: float
    event_digest: str


@verb(
    example={"mission_id": EXAMPLE_ID, "event": "file_read", "payload": {"path": "{file}"}},
    after="mission_start",
    stages=("diagnose",),
    cues="mission log event action ran test sweep dissent",
    writes="store",
    needs_graph=False,
)
def mission_event(
    context: Context,
    mission_id: MissionId,
    event: EventData,
    *,
    payload: EventData | None = None,
    outcome: Sentence | None = None,
    agent_confidence: Confidence | None = None,
) -> EventLogged:
    """Log one action that was taken with another tool.

    It is marked as reported. Calls of this lab are observed, and need no logging.

    Args:
        mission_id: The mission.
        event: A kind, or an object that names it under `event`, `type` or `tool`. Direct evidence: file_read, grep,
            test_run, compiler, runtime_probe. Others: graph_query, coverage_sweep, boundary_sweep, edge_case_sweep,
            dissent. Any other kind counts as inferred.
        payload: Its details, such as `path` and `lines`, or `command`. For dissent: `why`, `chosen_tool` and
            `evidence_required`.
        outcome: What came of it.
        agent_confidence: How sure you are. It changes no verdict.
    """
    with changing(context, mission_id) as (mission, first_new):
        report = report_of(context, event, payload, outcome, agent_confidence)
        mission, logged = log(context, mission, report, first_new)
        context.engine.missions.put(mission)
    gaps = []
    if logged.evidence_class == "inferred":
        gaps.append(f"{quoted(logged.kind)} backs no claim; file_read, grep, test_run, compiler and runtime_probe do.")
    if logged.evidence_class == "dissent":
        given = logged.payload if isinstance(logged.payload, dict) else {}
        lacking = [key for key in ("why", "chosen_tool", "evidence_required") if not given.get(key)]
        gaps += [f"The dissent does not give {', '.join(lacking)}."] * bool(lacking)
    how = f"already observed in seq {logged.seq}" if logged.seq else "reported"
    return EventLogged(
        summary=f"{logged.event_id}: {f'{logged.kind} {clipped(logged.target, 80)}'.strip()} ({logged.evidence_class}, "
        f"{how}); {len(mission.events)} of {mission.envelope.max_tool_calls} calls used.",
        mission_id=mission_id,
        card=card_of(context, mission),
        event_id=logged.event_id,
        event=logged,
        event_count=len(mission.events),
        budget_consumed=mission.budget_consumed,
        event_digest=mission.event_digest,
        what_is_missing=gaps,
    ).then(mission_call(context, "mission_next", mission), "Ask for the next move", "proving")


def log(context: Context, mission: Mission, report: MissionEvent, first_new: int) -> tuple[Mission, MissionEvent]:
    mission, logged = with_report(mission, report, first_new)
    require_room(context, mission, len(mission.events), MOST_EVENTS, "events")
    return mission, logged


def report_of(
    context: Context,
    event: str | Mapping[str, Any],
    payload: str | Mapping[str, Any] | None = None,
    outcome: str | None = None,
    confidence: float | None = None,
) -> MissionEvent:
    fields: dict[str, Any] = {"event": event} if isinstance(event, str) else dict(event)
    key = next((key for key in _KIND_KEYS if isinstance(fields.get(key), str) and fields[key].strip()), None)
    kind = " ".join(fields.pop(key).lower().split()) if key else ""
    if not 0 < len(kind) <= _LONGEST_KIND:
        reason = f"The event's kind is {'too long' if kind else 'missing'}."
        hint = 'Name it in a word, as in "test_run" or {"event": "file_read", "path": "a.py"}; details go in payload.'
        raise Refusal("invalid_params", reason, hint, call("help", tool_name="mission_event"))
    if outcome is None and isinstance(fields.get("outcome"), str):
        outcome = fields.pop("outcome")
    if confidence is None and isinstance(own := fields.get("agent_confidence"), int | float) and 0 <= own <= 1:
        confidence = float(fields.pop("agent_confidence"))
    for details in (fields.pop("payload", None), payload):
        if details is not None:
            fields.update(details if isinstance(details, Mapping) else {"target": details})
    return reported(context.caller, kind, fields or None, outcome, confidence, lambda p: cited_file(context, p).path)
