from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from typing import Annotated, ClassVar, Literal

from pydantic import Field, StringConstraints

from m1nd_lab.analysis.flows.accesses import Simulation
from m1nd_lab.analysis.flows.entries import MAY_START_RUNS, Entry, entries_in, given_entry
from m1nd_lab.analysis.flows.places import Place, name_of
from m1nd_lab.analysis.flows.program import Program
from m1nd_lab.analysis.flows.races import Race, Touch, races_among
from m1nd_lab.analysis.flows.reaching import reached_from
from m1nd_lab.graph.roles import file_roles
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.retrieval.matching import Matcher, PatternError
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Drawing, Listing
from m1nd_lab.verbs.arguments import ONE_OR_MORE, NodeRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.risk.flow_paths import (
    FlowStep,
    program_of,
    reading_gaps,
    slice_of,
    some,
    step_at,
    step_of,
    steps_of,
)
from m1nd_lab.wording import counted, quoted

_MOST_POINTS, _MOST_ROWS, _MOST_PAIRS, _OPEN_POINTS = 50, 20, 5, 3
_MOST_STEPS = 1_000_000
_Patterns = Annotated[
    list[Annotated[str, StringConstraints(min_length=1, max_length=500)]], Field(max_length=50), ONE_OR_MORE
]


class TurbulencePoint(Record, frozen=True):
    """`has_lock`: one side holds a lock that the other lacks. `is_read_only`: the other side only reads."""

    node: str
    variable: str
    turbulence_score: float
    severity: Literal["high", "medium", "low"]
    reason: str
    has_lock: bool
    is_read_only: bool
    entry_pairs: list[tuple[str, str]]
    write: FlowStep
    paths: list[list[FlowStep]]  # One, if both runs take the same.

    def listing(self, *, folded: bool) -> Listing:
        rows = [step.row(f"run {number}") for number, path in enumerate(self.paths, 1) for step in path]
        if len(self.paths) < 2:
            rows = [step.row() for step in (self.paths[0] if self.paths else [self.write])]
        return Listing(rows, f"{self.variable}: {self.reason} ({self.severity}, {self.turbulence_score:g})", folded)


class FlowSimulation(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"turbulence_points": 3, "protected_nodes": 1, "valve_points": 1, "reached_by_several": 1}

    turbulence_points: list[TurbulencePoint]
    valve_points: list[FlowStep]
    protected_nodes: list[FlowStep]
    reached_by_several: list[FlowStep]
    entries: dict[str, int]
    steps: int
    budget_exhausted: bool

    def blocks(self) -> list[Block]:
        points = self.turbulence_points
        drawn = slice_of([path for point in points[:_OPEN_POINTS] for path in point.paths], "calls")
        others = (
            (self.protected_nodes, "Protected"),
            (self.valve_points, "Locks"),
            (self.reached_by_several, "Reached by several runs (call reachability only, which shows no race)"),
        )
        return [
            *[Drawing(drawn)] * bool(drawn.edges),
            *(point.listing(folded=number >= _OPEN_POINTS) for number, point in enumerate(points)),
            *(Listing([step.row() for step in steps], title, bool(points)) for steps, title in others if steps),
        ]


@verb(example={}, stages=("diagnose", "review"), cues="race concurrency thread lock async await shared state collide")
def flow_simulate(
    context: Context,
    *,
    entry_nodes: Annotated[list[NodeRef], Field(max_length=200), ONE_OR_MORE] | None = None,
    num_particles: Annotated[int, Field(ge=1, le=100)] = 2,
    lock_patterns: _Patterns | None = None,
    read_only_patterns: _Patterns | None = None,
    max_depth: Annotated[int, Field(ge=1, le=30)] = 15,
    turbulence_threshold: Annotated[float, Field(ge=0, le=1)] = 0.5,
    include_paths: bool = True,
    max_total_steps: Annotated[int, Field(ge=1, le=_MOST_STEPS)] = 50_000,
    scope_filter: Annotated[str, Field(max_length=4096)] | None = None,
) -> FlowSimulation:
    """Where could concurrent paths collide on shared state?

    In Python, JavaScript and TypeScript it finds the globals and fields that two runs reach, one of them writing,
    with no lock in common. In async code only a read and a write with an await between them count. In other
    languages it only lists what the given entries both reach. A point is a lead, and none is no proof of safety.

    Args:
        entry_nodes: The functions that run concurrently. By default, the targets of threads, pools and tasks, and
            handlers, outside tests.
        num_particles: How many runs of each entry overlap. With 1, an entry does not collide with itself.
        lock_patterns: Regular expressions for your own locks: context managers, decorators or wrappers.
        read_only_patterns: Regular expressions for functions and methods that count as changing nothing.
        max_depth: The most calls to go down.
        turbulence_threshold: Leave out points with a lower score.
        include_paths: Whether to give the way from each entry to the access.
        max_total_steps: The most calls and accesses to look at.
        scope_filter: Look for entries only in files whose path holds this text, tests included.
    """
    snapshot, program = context.snapshot, program_of(context)
    is_lock = _matching(context, lock_patterns, "lock_patterns")
    is_read_only = _matching(context, read_only_patterns, "read_only_patterns")
    simulation = Simulation(program, is_lock, is_read_only, (max_depth, max_total_steps))
    given = context.nodes(entry_nodes, "entry_nodes")
    others = [node for node in given if not program.can_read(snapshot.nodes[node].file_path)]
    roles = file_roles(snapshot)
    paths = [
        path
        for path, part in snapshot.files.items()
        if part.parsed and (scope_filter in path if scope_filter else roles[path] in ("product", "example"))
    ]
    if given:
        routines = (routine for node in given if node not in others for routine in program.routines_in(node))
        constructors = ("__init__", "constructor")
        entries = [given_entry(r) for r in dict.fromkeys(routines) if r.function.name not in constructors]
    else:
        entries = _discovered(context, program, paths)

    touches, is_cut = [], False
    for number, entry in enumerate(entries):
        context.progress("Following runs", number, len(entries))
        effects = simulation.effects(entry.routine, dict(entry.bindings))
        touches += [Touch(entry, access) for access in effects.accesses.values()]
        is_cut |= effects.is_cut
    races = races_among(touches, num_particles)
    ranked = sorted(races.by_place.items(), key=lambda item: (-item[1][0].score, item[0]))
    kept = [(place, found) for place, found in ranked if found[0].score >= turbulence_threshold]
    points = [_point(context, program, place, found, include_paths) for place, found in kept[:_MOST_POINTS]]
    protected = [
        (write.access.hops[-1]._replace(how=f"{name_of(place)}, by {some(map(name_of, locks))}"))
        for place, (write, locks) in sorted(races.protected.items())
    ]
    valves = [hop._replace(how=name_of(lock)) for lock, hop in sorted(simulation.valves.items())]
    unread = [snapshot.nodes[node].file_path for node in others] if given else paths
    unread = [path for path in unread if given or snapshot.level(path) == "calls"]
    languages = {snapshot.files[path].language for path in unread if not program.can_read(path)}
    gaps = [f"No reads, writes or locks are known in {some(languages)}."] * bool(languages)
    gaps += [f"Left out {counted(len(ranked) - len(kept), 'point')} below turbulence_threshold."] * (ranked != kept)
    gaps += ["Some calls lie below max_depth."] * is_cut
    if simulation.is_exhausted:
        gaps.append(f"The budget of {counted(max_total_steps, 'step')} ran out, so some code was not seen.")
    gaps += ["scope_filter was not used, since entry_nodes is given."] * bool(given and scope_filter)
    is_whole, meetings = not (is_cut or simulation.is_exhausted), _meeting_points(context, others, max_depth)
    limit = " above the threshold" if ranked != kept else " within the search's limits" * (not is_whole)
    answer = FlowSimulation(
        summary=_summary(entries, len(kept), len(protected), limit, bool(others)),
        turbulence_points=points,
        valve_points=[step_of(context, program, hop) for hop in valves[:_MOST_ROWS]],
        protected_nodes=[step_of(context, program, hop) for hop in protected[:_MOST_ROWS]],
        reached_by_several=[
            step_at(context, node, snapshot.nodes[node].line, f"from {count} entries")
            for node, count in meetings[:_MOST_ROWS]
        ],
        entries=dict(Counter(entry.kind for entry in entries)),
        steps=simulation.steps,
        budget_exhausted=simulation.is_exhausted,
        what_is_missing=[*gaps, *reading_gaps(program)],
    ).capped(
        (len(points), len(kept), "points"),
        (_MOST_ROWS, len(protected), "protected variables"),
        (_MOST_ROWS, len(valves), "locks"),
        (_MOST_ROWS, len(meetings), "functions reached by several runs"),
    )
    if points:
        return answer.then(points[0].write.read_call(), "Read the first write", "proving")
    if simulation.is_exhausted and max_total_steps < _MOST_STEPS:
        step = context.retry(max_total_steps=min(_MOST_STEPS, max(50_000, 4 * max_total_steps)))
        return answer.then(step, "Allow more steps", "blocked")
    if ranked:
        return answer.then(context.retry(turbulence_threshold=0), "See the weaker points", "triaging")
    if entries or given:
        start = program.node_of(entries[0].routine) if entries else given[0]
        return answer.then(context.read_call(start), "Read the first entry", "triaging")
    return answer.then(call("seek", query="worker or handler that runs concurrently"), "Find entry_nodes", "blocked")


def _matching(context: Context, patterns: list[str] | None, argument: str) -> Callable[[str], bool]:
    matchers = []
    for pattern in patterns or ():
        try:
            matchers.append(Matcher(pattern, regex=True, case_sensitive=True, multiline=False))
        except PatternError as error:
            step = context.retry(**{argument: [other for other in patterns or () if other != pattern] or None})
            reason = f"{argument}: {quoted(pattern)} is no valid regular expression: {error}."
            raise Refusal("invalid_params", reason, "Mend it, or leave it out.", step) from None
    return cache(lambda name: any(matcher.spans(name) for matcher in matchers))


def _discovered(context: Context, program: Program, paths: Sequence[str]) -> list[Entry]:
    candidates = []
    for number, path in enumerate(paths):
        context.progress("Looking for entries", number, len(paths))
        pattern = MAY_START_RUNS["python" if context.snapshot.files[path].language == "python" else "script"]
        if program.can_read(path) and pattern.search(context.content(path)):
            candidates.append(path)
    program.load(candidates)
    return [entry for path in candidates for entry in entries_in(program, path)]


def _point(context: Context, program: Program, place: Place, races: list[Race], include_paths: bool) -> TurbulencePoint:
    race, nodes = races[0], context.snapshot.nodes
    ends = ((one.write.entry.routine, one.other.entry.routine) for one in races if one.score == race.score)
    pairs = dict.fromkeys(tuple(sorted(nodes[program.node_of(end)].id for end in pair)) for pair in dict.fromkeys(ends))
    paths = [_path(context, program, touch) for touch in dict.fromkeys((race.write, race.other))]
    return TurbulencePoint(
        node=paths[0][-1].node_id,
        variable=name_of(place),
        turbulence_score=race.score,
        severity="high" if race.score >= 0.8 else "medium" if race.score >= 0.5 else "low",
        reason=race.reason,
        has_lock=bool(race.write.access.locks or race.other.access.locks),
        is_read_only=race.other.access.kind == "read",
        entry_pairs=[(first, second) for first, second in list(pairs)[:_MOST_PAIRS]],
        write=paths[0][-1],
        paths=paths if include_paths else [],
    )


def _path(context: Context, program: Program, touch: Touch) -> list[FlowStep]:
    access, basis = touch.access, touch.access.rests_on
    last = access.hops[-1]
    last = last._replace(how=last.how + f" holding {some(map(name_of, access.locks))}" * bool(access.locks))
    before = [basis.at, *filter(None, [basis.pause])] if basis else []
    calls = list(access.hops[:-1])
    # The read comes after the calls that lead to its function.
    depth = next((n for n, hop in enumerate(access.hops) if before and hop.routine is before[0].routine), 0)
    start = [touch.entry.at] * (touch.entry.kind != "given")
    return steps_of(context, program, [*start, *calls[:depth], *before, *calls[depth:], last])


def _meeting_points(context: Context, entries: list[int], max_depth: int) -> list[tuple[int, int]]:
    """The nodes that several entries reach, each with how many do."""
    snapshot = context.snapshot
    runs = Counter(node for entry in entries for node in reached_from(snapshot, snapshot.extent(entry), max_depth))
    return [(node, count) for node, count in runs.most_common() if count > 1]


def _summary(entries: list[Entry], points: int, protected: int, limit: str, has_others: bool) -> str:
    if not entries:
        if has_others:
            return "By call reachability only: these entries' reads, writes and locks are not analysed."
        return "No concurrent entry points were found. Name the functions that run concurrently in entry_nodes."
    counts = Counter(entry.kind for entry in entries).most_common()
    kinds = ", ".join(counted(count, kind, "given" if kind == "given" else None) for kind, count in counts)
    found = (
        f"Runs may collide on {counted(points, 'shared variable')}" if points else f"No unguarded shared write{limit}"
    )
    guarded = f"; locks protect {counted(protected, 'variable')}" * bool(protected)
    return f"{found}, from {counted(len(entries), 'entry', 'entries')} ({kinds}){guarded}."
