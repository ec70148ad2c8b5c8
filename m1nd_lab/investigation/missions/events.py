"""A mission's events: those that the journal saw, and those that a caller reports."""

import heapq
import re
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from msgspec.structs import replace

from m1nd_lab.investigation.callers import Caller
from m1nd_lab.investigation.journal import Event, Journal, Reading, timestamp
from m1nd_lab.investigation.missions.records import MOST_EVENTS, EvidenceClass, Mission, MissionEvent, Span

# Each direct kind, with the kind that it is another word for.
DIRECT_KINDS = {
    "file_read": "file_read", "read_file": "file_read", "view": "file_read", "grep": "grep", "rg": "grep",
    "test_run": "test_run", "run_test": "test_run", "compiler": "compiler", "runtime_probe": "runtime_probe",
}  # fmt: skip
SWEEP_KINDS = ("coverage_sweep", "boundary_sweep", "edge_case_sweep")
GRAPH_KINDS = frozenset({
    "graph_query", "seek", "activate", "why", "missing", "resonate", "warmup", "impact", "predict", "counterfactual",
    "hypothesize", "trace", "validate_plan", "review", "heuristics_surface", "diagram", "metrics", "panoramic",
    "type_trace", "differential", "diverge", "drift", "ghost_edges", "timeline", "tremor", "trust", "short_audit",
})  # fmt: skip
_READING_VERBS = ("view", "batch_view", "surgical_context", "surgical_context_v2", "perspective_peek")
# Keeping in touch and keeping records cost a mission nothing.
_FREE_VERBS = re.compile(
    r"(mission|trail)_\w+|help|health|journal|attention|note|show|select|request_status|session_handshake|ingest"
    r"|approve|deny|grant|revoke|memorize|report|coverage_session"
)
_TARGET_KEYS = ("target", "file_path", "path", "file", "command", "cmd", "query", "pattern", "node_id", "why")
_LINES = re.compile(r"(.+?)(?::L?|#L)(\d{1,12})(?:-L?(\d{1,12})|:\d+)?", re.DOTALL)
_LONGEST_TARGET = 300
_MOST_PLACES = 20
_PAGE = 500


def is_free(verb: str) -> bool:
    return bool(_FREE_VERBS.fullmatch(verb))


def class_of(kind: str) -> EvidenceClass:
    if kind in DIRECT_KINDS:
        return "direct"
    if kind in GRAPH_KINDS or kind.startswith("perspective_"):
        return "graph"
    return "sweep" if kind in SWEEP_KINDS else "dissent" if kind == "dissent" else "inferred"


def direct_kind(event: MissionEvent) -> str | None:
    """Which of the direct kinds an event is, whatever word or verb it came by."""
    if event.evidence_class != "direct":
        return None
    return DIRECT_KINDS.get(event.kind) or ("grep" if event.kind == "search" else "file_read")


def span_of(text: str) -> Span:
    """Read `path`, `path:12`, `path:12-20`, `path:12:5` or `path#L12-L20`."""
    lines = _LINES.fullmatch(text.strip())
    return Span(lines[1], int(lines[2]), int(lines[3] or lines[2])) if lines else Span(text.strip())


def caught_up(mission: Mission, journal: Journal, seen: int) -> Mission:
    """The mission with the calls that its participants have made since it last looked, up to call `seen`."""
    calls: list[Event] = []
    room = MOST_EVENTS - len(mission.events)
    for call in calls_of(mission, journal, mission.seen_seq) if room > 0 else ():
        if call.seq > seen or len(calls) >= room:
            break
        if call.outcome == "ok" and "cursor" not in call.arguments and not is_free(call.verb):
            calls.append(call)
    shown = defaultdict(list)
    for reading in journal.readings(since=calls[0].seq - 1) if calls else ():
        shown[reading.seq].append(reading)
    new = [_observed(f"evt_{n}", call, shown[call.seq]) for n, call in enumerate(calls, len(mission.events) + 1)]
    return replace(mission, events=[*mission.events, *new], seen_seq=max(seen, mission.seen_seq))


def calls_of(mission: Mission, journal: Journal, since: int) -> Iterator[Event]:
    """The participants' calls, oldest first. Asked for by name, so that everyone else's are never decoded."""

    def by(name: str, after: int) -> Iterator[Event]:
        while page := journal.events(since=after, author=name, limit=_PAGE):
            yield from page
            after = page[-1].seq

    names = {one.client or one.author for one in mission.participants}
    merged = heapq.merge(*(by(name, since) for name in names), key=lambda call: call.seq)
    calls = (next(same) for _, same in groupby(merged, key=lambda call: call.seq))
    return (call for call in calls if mission.made(call.seq, call.author, call.client))


def shown_to(mission: Mission, journal: Journal) -> list[Reading]:
    """The lines of source that the participants have been shown during the mission."""
    start = mission.participants[0].since
    own = {call.seq for call in calls_of(mission, journal, start)}
    return [reading for reading in journal.readings(since=start) if reading.seq in own]


def reported(
    caller: Caller, kind: str, payload: Any, outcome: str | None, confidence: float | None, spell: Callable[[str], str]
) -> MissionEvent:
    """An event without an id yet. `spell` gives a path as the graph spells it."""
    target, spans = _target(payload), []
    if DIRECT_KINDS.get(kind) == "file_read" and (span := _place(payload)):
        spans = [replace(span, file_path=spell(span.file_path))]
        target = str(spans[0])
    return MissionEvent(
        "", kind, class_of(kind), "reported", caller.author, caller.client, timestamp(time.time()), target, spans,
        payload=payload, outcome=outcome, agent_confidence=confidence,
    )  # fmt: skip


def with_report(mission: Mission, report: MissionEvent, first_new: int) -> tuple[Mission, MissionEvent]:
    """Add an event. One that tells of a call observed from `first_new` on joins that call, and is not counted twice."""
    events = list(mission.events)
    for number in reversed(range(first_new, len(events))):
        if _tells_of(report, events[number]):
            said = {name: getattr(report, name) for name in ("payload", "outcome", "agent_confidence")}
            events[number] = replace(events[number], **said)
            return replace(mission, events=events), events[number]
    event = replace(report, event_id=f"evt_{len(events) + 1}")
    return replace(mission, events=[*events, event]), event


def _tells_of(report: MissionEvent, seen: MissionEvent) -> bool:
    if report.spans:
        return direct_kind(seen) == "file_read" and any(_holds(span, report.spans[0]) for span in seen.spans)
    is_same_kind = report.kind == seen.kind or (report.kind, seen.evidence_class) == ("graph_query", "graph")
    return is_same_kind and report.target in ("", seen.target)


def _holds(outer: Span, inner: Span) -> bool:
    first, last = outer.first_line or 0, outer.last_line or 0
    is_within = first <= (inner.first_line or first) and (inner.last_line or last) <= last
    return outer.file_path == inner.file_path and is_within


def _observed(event_id: str, call: Event, readings: Sequence[Reading]) -> MissionEvent:
    kind, spans = class_of(call.verb), [Span(r.file_path, r.first_line, r.last_line) for r in readings[:_MOST_PLACES]]
    if call.verb in _READING_VERBS:
        kind = "direct" if readings else "inferred"
    elif call.verb == "search":
        kind, spans = "graph" if call.arguments.get("mode") == "semantic" else "direct", []
    target = str(spans[0]) if kind == "direct" and spans else _target(call.arguments)
    return MissionEvent(
        event_id, call.verb, kind, "observed", call.author, call.client, call.time, target, spans,
        call.node_ids[:5], call.seq,
    )  # fmt: skip


def _target(payload: Any) -> str:
    values = [payload.get(key) for key in _TARGET_KEYS] if isinstance(payload, Mapping) else [payload]
    return next((" ".join(value.split())[:_LONGEST_TARGET] for value in values if isinstance(value, str)), "")


def _place(payload: Any) -> Span | None:
    fields = payload if isinstance(payload, Mapping) else {"path": payload}
    path = next((fields[key] for key in ("file_path", "path", "file", "target") if key in fields), None)
    if not isinstance(path, str) or not path.strip():
        return None
    lines = fields.get("lines", fields.get("line"))
    lines = "-".join(map(str, lines)) if isinstance(lines, list) else lines
    return span_of(f"{path}:{lines}" if re.fullmatch(r"\d{1,12}(-\d{1,12})?", str(lines)) else path)
