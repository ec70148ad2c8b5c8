from collections.abc import Iterator, Sequence
from functools import cache
from typing import Annotated, ClassVar, Literal

from pydantic import Field, StringConstraints

from m1nd_lab.analysis.flows import reaching
from m1nd_lab.analysis.flows.program import Routine
from m1nd_lab.analysis.flows.sinks import KINDS, SinkKind, TaintType
from m1nd_lab.analysis.flows.taints import Arrival
from m1nd_lab.analysis.flows.tracing import MOST_WALKS, Trace
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Drawing, Listing
from m1nd_lab.verbs.arguments import ONE_OR_MORE, NodeRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.risk.flow_paths import (
    FlowStep,
    call_steps,
    program_of,
    reading_gaps,
    slice_of,
    some,
    step_at,
    step_of,
    steps_of,
)
from m1nd_lab.verbs.rows import LanguageCoverage, coverage_rows
from m1nd_lab.wording import counted

_MOST_LEAKS, _MOST_ROWS, _MOST_STOPS, _OPEN_LEAKS = 50, 20, 5, 3
_Pattern = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200)]


class Leak(Record, frozen=True):
    """With the analysis `call_reachability`, calls lead to the sink, and no value was followed."""

    entry_node: str
    exit_node: str
    sink_kind: SinkKind
    sink: str
    probability: float
    analysis: Literal["value_flow", "call_reachability"]
    path: list[FlowStep]

    @property
    def title(self) -> str:
        label = ", by call reachability only" * (self.analysis == "call_reachability")
        return f"{self.path[0].label} to {self.sink} ({self.sink_kind}, probability {self.probability:g}{label})"


class TaintTrace(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"leaks": 3, "boundary_misses": 1, "boundary_hits": 1, "unresolved_calls": 1}

    leaks: list[Leak]
    boundary_hits: list[FlowStep]
    boundary_misses: list[FlowStep]
    unresolved_calls: list[FlowStep]
    risk_score: float | None
    sinks_considered: list[SinkKind]
    functions_followed: int
    coverage: list[LanguageCoverage]

    def blocks(self) -> list[Block]:
        drawn = slice_of([leak.path for leak in self.leaks[:_OPEN_LEAKS]], "reaches")
        leaks = [
            Listing(
                [*(step.row() for step in leak.path[:-1]), leak.path[-1].row(leak.sink_kind)],
                leak.title,
                folded=number >= _OPEN_LEAKS,
            )
            for number, leak in enumerate(self.leaks)
        ]
        others = (
            (self.boundary_misses, "Checks that it goes round"),
            (self.boundary_hits, "Checks that it passes"),
            (self.unresolved_calls, "Unresolved calls where tracking stopped"),
        )
        listings = [Listing([step.row() for step in steps], title) for steps, title in others if steps]
        return [*[Drawing(drawn)] * bool(drawn.edges), *leaks, *listings]


@verb(
    example={"entry_nodes": ["{caller}"]},
    stages=("diagnose", "review"),
    cues="taint injection security untrusted input secret leak sink sanitise sql shell data flow",
)
def taint_trace(
    context: Context,
    entry_nodes: Annotated[list[NodeRef], Field(min_length=1, max_length=200), ONE_OR_MORE],
    *,
    taint_type: TaintType = "user_input",
    boundary_patterns: Annotated[list[_Pattern], Field(max_length=100), ONE_OR_MORE] | None = None,
    max_depth: Annotated[int, Field(ge=1, le=30)] = 15,
    min_probability: Annotated[float, Field(ge=0, le=1)] = 0.01,
) -> TaintTrace:
    """Can data from here reach a dangerous use unchecked?

    In Python, JavaScript and TypeScript it follows the entries' parameters through assignments, arguments and
    returns, and gives each path with its source lines. In other languages it only says which sinks calls reach.
    A leak is a lead, and none is no proof of safety.

    Args:
        entry_nodes: The functions whose parameters are tainted. A class or file stands for its functions.
        taint_type: `user_input` looks for shell, SQL, evaluation, deserialisation and file paths; `sensitive_data`
            for logs, responses and the network; `custom` for all of them.
        boundary_patterns: Parts of the names of your own sanitisers. `custom` needs at least one.
        max_depth: The most calls to go down.
        min_probability: Leave out paths whose calls are resolved with less confidence.
    """
    if taint_type == "custom" and not boundary_patterns:
        hint = "Name your sanitisers in boundary_patterns, or use another taint_type."
        raise Refusal("invalid_params", "custom needs boundary_patterns.", hint, context.retry(taint_type=None))
    snapshot, kinds, program = context.snapshot, KINDS[taint_type], program_of(context)
    entries = context.nodes(entry_nodes, "entry_nodes")
    lowered = [node for node in entries if program.can_read(snapshot.nodes[node].file_path)]
    program.load(snapshot.nodes[node].file_path for node in lowered)
    routines = list(dict.fromkeys(routine for node in lowered for routine in program.routines_in(node)))
    routines += [
        top
        for n in lowered
        if snapshot.nodes[n].parent < 0
        for top in program.routines(snapshot.nodes[n].file_path)[:1]
    ]
    others = [n for node in entries if node not in lowered for n in snapshot.extent(node)]
    others = [node for node in dict.fromkeys(others) if snapshot.nodes[node].kind == "function"]
    if not routines and not others and not program.left_out:
        reason = f"entry_nodes: there is no function in {some(snapshot.nodes[node].qualname for node in entries)}."
        step = call("seek", query="handle a request or read input")
        raise Refusal("invalid_params", reason, "Name a function that takes the data.", step)

    trace = Trace(
        program,
        kinds,
        boundary_patterns or (),
        max_depth,
        lambda done: context.progress("Following values", done, MOST_WALKS),
    )
    reads_ambient = taint_type != "sensitive_data"
    arrivals = [(r, found) for r in routines for found in trace.arrivals(r, reads_ambient=reads_ambient)]
    open_ = [(entry, found) for entry, found in arrivals if found.kind not in found.taint.cleared]
    reached = reaching.reached_from(snapshot, others, max_depth) if others else {}
    every = _best_for_each_sink(
        [*(_leak(context, trace, *pair) for pair in open_), *_reachable(context, reached, kinds)]
    )
    leaks = [leak for leak in every if leak.probability >= min_probability]
    hits = {c.at: None for _, found in arrivals for c in found.taint.checks if found.kind in c.kinds}
    misses = _checks_gone_round(trace, [pair for pair in open_ if pair[1].taint.confidence >= min_probability], context)
    followed = len(trace.walked) + len(reached)
    languages = {snapshot.nodes[node].language for node in others}
    flows = [leak.probability for leak in every if leak.analysis == "value_flow"]
    hidden, is_cut = len(every) - len(leaks), trace.is_exhausted or bool(trace.too_deep - trace.walked)
    limit = ", by a path as sure as min_probability" if hidden else ", within the search's limits" * is_cut
    answer = TaintTrace(
        summary=_summary(leaks, followed, kinds, len(hits), limit, follows_values=bool(routines)),
        leaks=leaks[:_MOST_LEAKS],
        boundary_hits=[step_of(context, program, hop) for hop in list(hits)[:_MOST_ROWS]],
        boundary_misses=misses[:_MOST_ROWS],
        unresolved_calls=[step_of(context, program, hop) for hop in list(trace.stops)[: 0 if leaks else _MOST_STOPS]],
        risk_score=max(flows, default=0.0 if routines and not others else None),
        sinks_considered=list(kinds),
        functions_followed=followed,
        coverage=coverage_rows(snapshot, entries),
        what_is_missing=[
            *_gaps(trace, routines, languages, hidden, reads_ambient=reads_ambient),
            *reading_gaps(program),
        ],
    ).capped(
        (_MOST_LEAKS, len(leaks), "leaks"),
        (_MOST_ROWS, len(hits), "checks passed"),
        (_MOST_ROWS, len(misses), "checks gone round"),
    )
    if leaks:
        is_flow = leaks[0].analysis == "value_flow"
        return answer.then(leaks[0].path[-1].read_call(), "Read the first sink", "proving" if is_flow else "triaging")
    if hidden:
        return answer.then(context.retry(min_probability=0), "See the less certain paths", "triaging")
    if answer.unresolved_calls:
        return answer.then(answer.unresolved_calls[0].read_call(), "Read where tracking stopped", "triaging")
    return answer.then(context.read_call(entries[0]), "Read the entry", "triaging")


def _leak(context: Context, trace: Trace, entry: Routine, found: Arrival) -> Leak:
    path = steps_of(context, trace.program, found.taint.hops)
    start = context.snapshot.nodes[trace.program.node_of(entry)].id
    return Leak(start, path[-1].node_id, found.kind, found.sink, round(found.taint.confidence, 3), "value_flow", path)


def _reachable(context: Context, reached: dict[int, reaching.Reach], kinds: Sequence[SinkKind]) -> Iterator[Leak]:
    content = cache(context.content)
    for node, reach in reached.items():
        for line, kind, name in reaching.written_sinks(context.snapshot, node, kinds, content):
            path = [*call_steps(context, reach), step_at(context, node, line, f"calls {name}")]
            ends = path[0].node_id, path[-1].node_id
            yield Leak(*ends, kind, name, round(reach.confidence, 3), "call_reachability", path)


def _best_for_each_sink(leaks: list[Leak]) -> list[Leak]:
    best: dict[tuple[str, int, str], Leak] = {}
    for leak in sorted(leaks, key=lambda leak: (leak.analysis != "value_flow", -leak.probability, len(leak.path))):
        best.setdefault((leak.path[-1].file_path, leak.path[-1].line, leak.sink), leak)
    return list(best.values())


def _checks_gone_round(trace: Trace, leaks: list[tuple[Routine, Arrival]], context: Context) -> list[FlowStep]:
    """The checks in a leak's functions that would have made it safe."""
    on_paths = {(hop.routine, found.kind) for _, found in leaks for hop in found.taint.hops}
    missed = (check for check in trace.checks if any((check.at.routine, kind) in on_paths for kind in check.kinds))
    return [step_of(context, trace.program, check.at._replace(how=check.name)) for check in missed]


def _summary(
    leaks: list[Leak], followed: int, kinds: Sequence[SinkKind], hits: int, limit: str, *, follows_values: bool
) -> str:
    functions = counted(followed, "function")
    if not followed:
        return "Nothing was traced, since the entries' files could not be read."
    if not leaks:
        start = "No unchecked value reaches" if follows_values else "By call reachability only: no call reaches"
        return f"{start} a known sink ({', '.join(kinds)}) in {functions}{limit}" + (
            f"; it passes {counted(hits, 'check')} on the way to one." if hits else "."
        )
    flows = sum(leak.analysis == "value_flow" for leak in leaks)
    parts = [f"Data reaches {counted(flows, 'sink')} unchecked"] * bool(flows)
    parts += [f"{counted(len(leaks) - flows, 'sink')} found by call reachability only"] * (flows < len(leaks))
    return f"{'; '.join(parts)} ({', '.join(dict.fromkeys(leak.sink_kind for leak in leaks))}); {functions} followed."


def _gaps(
    trace: Trace, entries: list[Routine], languages: set[str], hidden: int, *, reads_ambient: bool
) -> Iterator[str]:
    for language in sorted(languages):
        known = ", ".join(kind for kind in trace.kinds if kind in reaching.sink_kinds(language)) or "none"
        yield f"In {language} no value is followed and no check is seen. Sinks known there: {known}."
    if entries and not any(entry.function.parameters for entry in entries):
        what = "only input that is read from a request or the command line" if reads_ambient else "no value"
        yield f"No entry has a parameter, so {what} is followed."
    if trace.stops:
        yield f"Tracking stopped at {counted(len(trace.stops), 'unresolved call')}."
    if deep := trace.too_deep - trace.walked:
        yield f"max_depth was reached before {some(routine.function.name for routine in deep)}."
    if trace.is_exhausted:
        yield f"The search stopped at its limit of {MOST_WALKS:,} walks. Name fewer entries."
    if hidden:
        yield f"Left out {counted(hidden, 'path')} below min_probability."
