from collections.abc import Sequence
from typing import Annotated, ClassVar

from pydantic import Field

from m1nd_lab.analysis.steps import steps_from
from m1nd_lab.graph.roles import outside_product
from m1nd_lab.graph.slice import Slice, SliceEdge
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.investigation.runtime.attribution import Attributed, SeenSite, attribute
from m1nd_lab.investigation.runtime.placing import other_copies
from m1nd_lab.investigation.runtime.tracer import Trace
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Code, Drawing, Listing, Row
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.risk.heated import HotNode, duration, heat_blocks, hot_node
from m1nd_lab.verbs.rows import NodeRow, node_fields
from m1nd_lab.wording import clipped, counted

_MOST_ROWS = 1000
_SHOWN, _SHOWN_FAILING, _MOST_DRAWN = 10, 5, 6  # The other rows are for `to_pandas` and loops.


class NewCall(NodeRow, frozen=True):
    """A call that the static graph lacks. The node is the caller, and `line` is that of the call."""

    target: NodeRow
    count: int
    through_wrapper: bool
    text: str

    def row(self) -> Row:
        note = f"calls {self.target.label}{' through a wrapper' * self.through_wrapper}, seen {self.count:,}\u00d7"
        code = Code(self.file_path, self.line, [self.text])
        return Row(self.label, self.file_path, self.line, self.node_id, note, code=code)


class Recorded(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"hot_nodes": 1, "new_calls": 1, "failing_nodes": 0.5}

    hot_nodes: list[HotNode] = []
    new_calls: list[NewCall] = []
    failing_nodes: list[HotNode] = []
    seconds: float | None = None
    threads: int | None = None
    functions_seen: int | None = None
    calls_seen: int | None = None
    edges_observed: int | None = None
    edges_new: int | None = None
    calls_without_caller: int | None = None
    raised: str | None = None
    other_copies: list[str] = []
    outdated_files: list[str] = []

    def blocks(self) -> list[Block]:
        drawn = self.new_calls[:_MOST_DRAWN]
        nodes = {node.node_id: node.drawn() for row in drawn for node in (row, row.target)}
        edges = dict.fromkeys(SliceEdge(row.node_id, row.target.node_id, "calls", "observed") for row in drawn)
        new_calls = [row.row() for row in self.new_calls[:_SHOWN]]
        failing = [row.row() for row in self.failing_nodes[:_SHOWN_FAILING]]
        return [
            *heat_blocks(self.hot_nodes[:_SHOWN], "Most time"),
            *([Drawing(Slice(tuple(nodes.values()), tuple(edges)))] if drawn else []),
            Listing(new_calls, "Calls that the static graph lacks"),
            Listing(failing, "Most often ended by an exception, caught or not", folded=True),
        ]


@verb(example={"trace_id": "0123456789ab"}, writes="store", reach="widgets")
def record(
    context: Context, trace_id: Annotated[str, Field(max_length=40)], *, replace: bool = False, raised: str = ""
) -> Recorded:
    """Keep what a `with lab.record():` block has seen.

    Args:
        trace_id: The block's trace.
        replace: Forget the earlier recordings.
        raised: The name of the exception that ended the block.
    """
    trace = context.engine.observations.traces.get(trace_id)
    if trace is None:
        hint = "Run the code inside `with lab.record():`."
        raise Refusal("invalid_params", "No block has just been recorded.", hint, call("help"))
    snapshot, found = context.snapshot, attribute(trace, context.anchors)
    heat = context.engine.observations.keep(found, context.anchors, replace=replace)
    rows = [
        hot_node(found.nodes[node_id], heat[node_id], usage, knows_own_time=True)
        for node_id, usage in sorted(found.usage.items(), key=lambda item: (-item[1].own_us, item[0]))
    ]
    failing = sorted((row for row in rows if row.error_count), key=lambda row: (-row.error_count, row.node_id))
    new, copies = _new_sites(snapshot, found), [place for place, _ in other_copies(snapshot, trace.ran).most_common(3)]
    calls, edges = sum(row.invocation_count for row in rows), len({site[:3] for site in found.sites})
    if rows:
        summary = (
            f"Recorded {counted(calls, 'call')} of {counted(len(rows), 'function')} in {duration(trace.seconds * 1e6)}"
            f": {counted(edges, 'call edge')}, {len(new):,} new to the graph."
        )
    else:
        summary = "No function of the project ran" + " as it is written now" * bool(found.outdated) + "."
    summary += f" Another copy of the project ran, from {copies[0]}." if copies else ""
    summary += f" The block raised {raised}." * bool(raised) + " Earlier recordings are forgotten." * replace
    answer = Recorded(
        summary=summary,
        hot_nodes=rows[:_MOST_ROWS],
        new_calls=[_new_call(context, found, site) for site in new[:_MOST_ROWS]],
        failing_nodes=failing[:_MOST_ROWS],
        seconds=round(trace.seconds, 3),
        threads=trace.threads,
        functions_seen=len(rows),
        calls_seen=calls,
        edges_observed=edges,
        edges_new=len(new),
        calls_without_caller=found.without_caller,
        raised=raised or None,
        other_copies=copies,
        outdated_files=found.outdated,
        what_is_missing=_gaps(trace, found, copies),
    ).capped(
        (_MOST_ROWS, len(rows), "functions"),
        (_MOST_ROWS, len(new), "new calls (lab.edges() has all)"),
        (_MOST_ROWS, len(failing), "failing functions"),
    )
    if answer.new_calls:
        target = answer.new_calls[0].target
        return answer.then(call("impact", node_id=target.node_id), f"See who calls {target.label}", "proving")
    if rows and (hottest := snapshot.position(rows[0].node_id)) is not None:
        return answer.then(context.read_call(hottest), f"Read {rows[0].label}, which took longest", "proving")
    return answer.then(call("glob", pattern="**/*.py"), "See the Python files that can be recorded", "blocked")


def _new_sites(snapshot: Snapshot, found: Attributed) -> list[SeenSite]:
    """Those that no static edge explains: product code and calls by name first, then the commonest."""
    positions = {node_id: node for node_id in found.nodes if (node := snapshot.position(node_id)) is not None}
    steps, outside = steps_from(snapshot, list(positions.values()), reverse=True), outside_product(snapshot)
    # By file, since the graph holds a decorator's call to what is decorated, and it runs in the code around that.
    columns = snapshot.file_of[steps.far], steps.near, snapshot.edges.line[steps.row]
    static = set(zip(*(column.tolist() for column in columns), strict=True))
    ranks = {
        site: (bool(outside[source] or outside[target]), _is_unnamed(snapshot, target), -count, site)
        for site, count in found.sites.items()
        if site.how != "relayed" and site.source in positions and site.target in positions
        for source, target in ((positions[site.source], positions[site.target]),)
        if (snapshot.file_of[source], target, site.line) not in static
    }
    return sorted(ranks, key=ranks.__getitem__)


def _is_unnamed(snapshot: Snapshot, node: int) -> bool:
    """Whether it is a special method or a closure, which no reader expects the static graph to find callers of."""
    return snapshot.nodes[node].name.startswith("__") or snapshot.nodes[snapshot.parent(node) or 0].kind == "function"


def _new_call(context: Context, found: Attributed, site: SeenSite) -> NewCall:
    source, target = found.nodes[site.source], NodeRow(*node_fields(found.nodes[site.target]))
    text = context.quote(source.file_path, site.line)
    return NewCall(*node_fields(source)[:4], site.line, target, found.sites[site], site.how == "wrapped", text)


def _gaps(trace: Trace, found: Attributed, copies: Sequence[str]) -> list[str]:
    gaps = []
    if copies:
        gaps.append(
            f"Nothing is kept of what ran from {', '.join(copies)}. Put the project first on sys.path, or install it "
            "with pip install -e, and restart the kernel."
        )
    if found.outdated:
        gaps.append(
            f"Left out: code that is not what its file says now, in {clipped(', '.join(found.outdated), 200)}. "
            "Reload it or restart the kernel, and record again."
        )
    if trace.was_cut_short:
        gaps.append("The recording ended early: another profiler, an interrupt or a RecursionError removed its hook.")
    if trace.unwatched_threads:
        threads = counted(trace.unwatched_threads, "thread")
        gaps.append(f"Not recorded: {threads} that started before the block. Python 3.12 and later reach those.")
    if not found.usage and not gaps:
        gaps.append("Only Python in this process is seen, so run tests with pytest.main([...]), without workers.")
    return gaps
