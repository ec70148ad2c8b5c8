import math
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import ClassVar

from msgspec.structs import replace

from m1nd_lab.analysis.risk import Level, level_of, reason
from m1nd_lab.investigation.callers import signed
from m1nd_lab.investigation.journal import Event
from m1nd_lab.investigation.trails import step_of
from m1nd_lab.investigation.visits import nodes_found, nodes_read
from m1nd_lab.refusal import call
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Picture, Prose, Row, Status
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.memory.trail_rows import StepRow, step_rows
from m1nd_lab.verbs.risks import assessor
from m1nd_lab.verbs.rows import NodeRow, node_fields
from m1nd_lab.wording import as_markdown_text, clipped, counted, first_of

_DECISIONS = ("approve", "deny", "grant", "revoke")
_MOST_RECENT = 8
_MOST_HOTSPOTS = 5
_MOST_ASSESSED = 15
_MOST_USES = 100
_MOST_NAMED = 8


class Use(Record, frozen=True):
    """One participant's calls of one verb. `characters` is null unless a reply went out over MCP."""

    verb: str
    author: str
    client: str
    calls: int
    unanswered: int
    elapsed_ms: float
    characters: int | None


class Hotspot(NodeRow, frozen=True):
    """A node that `calls` calls showed or led with, and its risk as `heuristics_surface` gives it."""

    calls: int
    risk_score: float
    risk_level: Level
    reason: str


class Report(Answer, frozen=True, kw_only=True):
    """`characters_returned` is what went out over MCP, and `token_proxy` a quarter of that. Both are null without."""

    paged: ClassVar = {"recent_queries": 1, "heuristic_hotspots": 1, "uses": 1}

    session_queries: int
    session_elapsed_ms: int
    queries_answered: int
    characters_returned: int | None
    token_proxy: int | None
    recent_queries: list[StepRow]
    heuristic_hotspots: list[Hotspot]
    uses: list[Use]
    markdown_summary: str = ""

    def blocks(self) -> list[Block]:
        hotspots = [
            Row(
                row.label, row.file_path, None if row.kind == "file" else row.line, row.node_id, _note(row),
                score=row.risk_score, status=Status(row.risk_level),
            )
            for row in self.heuristic_hotspots
        ]  # fmt: skip
        lines = [f"{name}: {tally}" for name, tally in _tallies(self.uses).items() if tally]
        lines += [_line(row) for row in self.recent_queries]
        text = Prose.of_lines(lines, in_views=False)
        return [Picture("report", self), text, Listing(hotspots, "Riskiest of the code that came up most")]


@verb(
    example={},
    stages=("handoff", "review"),
    cues="session summary recap usage statistics calls made cost tokens characters",
    needs_graph=False,
)
def report(context: Context) -> Report:
    """What has happened in this session?

    Counts everyone's calls since the lab was opened, and the characters that went to agents over MCP. Every figure
    is measured, and `markdown_summary` has them ready to paste.
    """
    engine, journal = context.engine, context.engine.journal
    events = [event for event in journal.events(since=engine.seq_at_start, limit=-1) if event.verb not in _DECISIONS]
    sizes, elapsed = journal.reply_sizes(since=engine.seq_at_start), time.monotonic() - engine.started
    answered, characters = sum(event.outcome == "ok" for event in events), sum(sizes.values()) if sizes else None
    tokens = None if characters is None else math.ceil(characters / 4)
    people, uses = counted(len(set(map(signed, events))), "participant"), _uses(events, sizes)
    summary = f"{counted(len(events), 'call')} by {people} in {duration(elapsed)}, {answered:,} answered"
    summary += f"; {characters:,} characters sent over MCP ({tokens:,} tokens at 4 each)." if sizes else "."
    answer = Report(
        summary=summary if events else "No calls yet in this session.",
        session_queries=len(events),
        session_elapsed_ms=round(1000 * elapsed),
        queries_answered=answered,
        characters_returned=characters,
        token_proxy=tokens,
        recent_queries=step_rows([step_of(event) for event in events[-_MOST_RECENT:]], journal),
        heuristic_hotspots=_hotspots(context, events),
        uses=uses[:_MOST_USES],
    ).capped((min(len(uses), _MOST_USES), len(uses), "pairs of verb and participant"))
    answer = replace(answer, markdown_summary=_markdown(answer))
    if not events or not context.snapshot.files:
        return answer.then(call("journal", limit=20), "See the journal, with earlier sessions")
    return answer.then(call("coverage_session", agent_id=context.caller.signature), "See what you have not read")


def duration(seconds: float) -> str:
    minutes, hours = int(seconds // 60), int(seconds // 3600)
    return f"{hours} h {minutes % 60} min" if hours else f"{minutes} min" if minutes else f"{seconds:.0f} s"


def _uses(events: Sequence[Event], sizes: Mapping[int, int]) -> list[Use]:
    groups: dict[tuple[str, str, str], list[Event]] = {}
    for event in events:
        groups.setdefault((event.verb, event.author, event.client), []).append(event)
    uses = []
    for key, made in groups.items():
        sent = [sizes[event.seq] for event in made if event.seq in sizes]
        unanswered, elapsed = sum(event.outcome != "ok" for event in made), sum(event.elapsed_ms for event in made)
        uses.append(Use(*key, len(made), unanswered, round(elapsed, 1), sum(sent) if sent else None))
    return sorted(uses, key=lambda use: (-use.calls, use.verb, use.author))


def _hotspots(context: Context, events: Sequence[Event]) -> list[Hotspot]:
    snapshot, engine = context.snapshot, context.engine
    shown = {(event.seq, node) for event in events for node in nodes_found(snapshot, event)}
    readings = engine.journal.readings(since=engine.seq_at_start)
    shown |= {(reading.seq, node) for reading in readings for node in nodes_read(snapshot, reading)}
    if not shown:
        return []
    judge, rows = assessor(context), []
    for node, calls in Counter(node for _, node in sorted(shown)).most_common(_MOST_ASSESSED):
        risk = judge.risk(node)
        rows.append(
            Hotspot(*node_fields(snapshot.nodes[node]), calls, risk.score, level_of(risk.score), reason(risk.terms))
        )
    return sorted((row for row in rows if row.risk_score), key=lambda row: (-row.risk_score, -row.calls))[
        :_MOST_HOTSPOTS
    ]


def _tallies(uses: Sequence[Use]) -> dict[str, str]:
    def tally(names: Counter[str]) -> str:
        return first_of((f"{name} {calls:,}" for name, calls in names.most_common()), _MOST_NAMED)

    people: Counter[str] = Counter()
    verbs: Counter[str] = Counter()
    for use in uses:
        people[signed(use)] += use.calls
        verbs[use.verb] += use.calls
    return {"Participants": tally(people), "Verbs": tally(verbs)}


def _note(row: Hotspot) -> str:
    return f"{row.reason}; in {counted(row.calls, 'call')}"


def _line(row: StepRow) -> str:
    return (
        f"{row.seq} {signed(row)} {row.verb}{f' ({row.outcome})' * (row.outcome != 'ok')}: {clipped(row.summary, 90)}"
    )


def _markdown(answer: Report) -> str:
    sections = {
        "Calls": [f"{name}: {tally}" for name, tally in _tallies(answer.uses).items() if tally],
        "Latest": [_line(row) for row in answer.recent_queries],
        "Hotspots": [
            f"{row.label} ({row.file_path}:{row.line}), {row.risk_level} risk: {_note(row)}"
            for row in answer.heuristic_hotspots
        ],
    }
    parts = ["# Session report", as_markdown_text(answer.summary)]
    for title, lines in sections.items():
        parts += [f"## {title}", "\n".join(f"- {as_markdown_text(line)}" for line in lines)] if lines else []
    return "\n\n".join(parts) + "\n"
