from collections import Counter
from collections.abc import Mapping, Sequence
from typing import ClassVar, Literal

from m1nd_lab.analysis.impact import MAX_HOPS, Reached, Spread, spread
from m1nd_lab.analysis.possible import (
    PossibleUse,
    constructions,
    is_variant,
    open_calls_named_like,
    outside_methods,
    possible_uses,
)
from m1nd_lab.analysis.steps import is_into_double, is_overloaded, site_of
from m1nd_lab.analysis.testing import ReachedTest, tests_reached, tests_through
from m1nd_lab.graph.model import Evidence, Trait
from m1nd_lab.graph.parameters import declared_by
from m1nd_lab.graph.slice import Slice, SliceEdge
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.graph.stated import is_stated
from m1nd_lab.investigation.runtime.observations import Observed
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import LATER, Answer
from m1nd_lab.text.blocks import Block, Code, Drawing, Listing, Row
from m1nd_lab.verbs.arguments import NodeRef
from m1nd_lab.verbs.change.unseen import search_for, users_of_variables, variable_gaps
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.rows import LanguageCoverage, NodeRow, coverage_gaps, coverage_rows, node_fields
from m1nd_lab.wording import clipped, counted, label_of, place_of

Side = Literal["dependent", "dependency"]

_FIRST_FAR = 3
MOST_ROWS = 500  # Of indirect nodes on each side, of possible callers and of test files.
MOST_DIRECT_ROWS = 5000
_MOST_CHAINS = 5
_NAMED_TESTS = 3


class Affected(NodeRow, frozen=True):
    """`via` is the node one hop nearer. The site is where the edge between the two is written."""

    side: Side
    signal_strength: float
    hop_distance: int
    via: str
    relation: str
    certainty: str
    through: str | None
    site_line: int
    site_path: str | None = None
    by_usage: bool = False
    into_test_double: bool = False  # Product code dispatches to this override outside it.
    times_observed: int | None = None  # How often recordings saw a call between the two. Null if never.


class PossibleCaller(NodeRow, frozen=True):
    """`line` is that of the site."""

    relation: str
    reason: str
    text: str


class AffectedTests(Record, frozen=True):
    file_path: str
    hop_distance: int
    test_count: int
    nearest: list[str]


class Chain(Record, frozen=True):
    path: list[str]
    relations: list[str]
    cumulative_strength: float


class Impact(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"blast_radius": 6, "possible_callers": 2, "affected_tests": 0.7, "causal_chains": 0.15}

    source: str
    source_node: NodeRow
    blast_radius: list[Affected]
    possible_callers: list[PossibleCaller]
    affected_tests: list[AffectedTests]
    causal_chains: list[Chain]
    total_dependents: int | None
    direct_dependents: int | None
    total_dependencies: int | None
    total_possible_callers: int | None
    total_affected_tests: int | None
    total_energy: float
    max_hops_reached: int
    coverage: list[LanguageCoverage]
    total_possible_tests: int | None = None  # Those that reach it only through a possible caller.
    promoted_callers: int | None = None  # Possible callers that a recording saw, and that are dependents now.

    def blocks(self) -> list[Block]:
        labels = {row.node_id: row.label for row in (self.source_node, *self.blast_radius)}
        dependents, dependencies = (
            [_affected_row(row, labels) for row in self.blast_radius if row.side == side]
            for side in ("dependent", "dependency")
        )
        tests = [
            Row("", row.file_path, note=f"{counted(row.test_count, 'test')}, from hop {row.hop_distance}")
            for row in self.affected_tests
        ]
        arrow = " > " if self.total_dependents is None else " < "  # It points to what is used.
        chains = [Row(arrow.join(labels.get(n) or label_of(n) for n in chain.path)) for chain in self.causal_chains]
        return [
            Drawing(self._slice()),
            Listing(dependents, f"Dependents ({self.total_dependents or 0:,})", folded=True),
            Listing(
                [_possible_row(row) for row in self.possible_callers],
                f"Possible callers, by name only ({self.total_possible_callers or 0:,})",
            ),
            Listing(dependencies, f"It depends on ({self.total_dependencies or 0:,})", folded=True),
            Listing(tests, f"Tests that reach it ({self.total_affected_tests or 0:,})", folded=True),
            Listing(chains, "Strongest chains", folded=True),
        ]

    def ranks(self, name: str) -> Sequence[float]:
        """A cut reply keeps a few dependencies, however many dependents come before them.

        All that the question touches directly comes before most of what lies further off.
        """
        usual = super().ranks(name)
        if name != "blast_radius":
            first = {"possible_callers": len(usual), "affected_tests": _FIRST_FAR}.get(name, 0)
            return [rank + LATER * (position >= first) for position, rank in enumerate(usual)]
        dependents = sum(row.side == "dependent" for row in self.blast_radius)
        asked, far, ranks = "dependency" if self.total_dependents is None else "dependent", Counter[str](), []
        for position, row in enumerate(self.blast_radius):
            far[row.side] += (is_far := row.hop_distance > 1 or row.side != asked)
            rank = usual[position] if position < dependents else position - dependents
            ranks.append(rank + LATER * (is_far and far[row.side] > _FIRST_FAR))
        return ranks

    def _slice(self) -> Slice:
        nodes, edges = {self.source: self.source_node.drawn("focus")}, []
        for row in self.blast_radius:
            nodes.setdefault(row.node_id, row.drawn(row.side, row.hop_distance))
        for row in self.blast_radius:
            via = self.source if row.hop_distance == 1 else row.via
            ends = (row.node_id, via) if row.side == "dependent" else (via, row.node_id)
            edges += [SliceEdge(*ends, row.relation, "observed" if row.times_observed else row.certainty)] * (
                via in nodes
            )
        for caller in self.possible_callers:
            if caller.node_id not in nodes:
                nodes[caller.node_id] = caller.drawn("possible", 1)
                edges.append(SliceEdge(caller.node_id, self.source, caller.relation, "possible"))
        return Slice(tuple(nodes.values()), tuple(edges))


@verb(
    example={"node_id": "{node}"},
    stages=("plan", "edit", "review", "diagnose"),
    cues="who calls callers uses usages depends dependents break blast radius refactor rename delete safe tests",
)
def impact(
    context: Context,
    node_id: NodeRef,
    *,
    direction: Literal["reverse", "forward", "both"] = "both",
    include_causal_chains: bool = True,
) -> Impact:
    """What can a change to this node affect?

    Follows calls, references, imports, inheritance and overrides for four hops; a type or file stands for its
    contents. Possible callers share only the name, so read them; those that a recording saw count as dependents.
    No dependents never means safe. It keeps 5,000 direct and 500 further nodes on each side, and gives the true totals.

    Args:
        node_id: The node: an id, a path, `path:line`, a unique name or `Class.method`.
        direction: `reverse` for its dependents, `forward` for what it depends on.
        include_causal_chains: Add the strongest chains of several hops.
    """
    snapshot, node = context.snapshot, context.snapshot.whole(context.node(node_id, "node_id"))
    start, nothing = snapshot.extent(node), Spread([], goes_further=False)
    looks_up, looks_down = direction != "forward", direction != "reverse"
    observed = context.engine.observations.of(context.anchors)
    graph = observed.graph or snapshot
    up = spread(graph, start, reverse=True) if looks_up else nothing
    down = spread(graph, start, reverse=False) if looks_down else nothing
    by_name = possible_uses(snapshot, node, context.line) if looks_up else []
    possible = _unseen(snapshot, by_name, observed)
    dependents, dependencies = _rows(graph, up, "dependent", observed), _rows(graph, down, "dependency", observed)
    by_file = tests_reached(snapshot, start, up.reached, context.line)
    # The walk ends at a constructor that has overloads, since no construction is sure to run it.
    beyond = {(use.source, use.line) for found in up.reached for use in constructions(snapshot, found.node)}
    maybe = tests_through(graph, beyond | {(use.source, use.line) for use in possible}, context.line)
    maybe -= {(path, test.line, test.name) for path, found in by_file.items() for test in found}
    tests = _tests(by_file)
    direct, test_count = sum(found.hops == 1 for found in up.reached), sum(row.test_count for row in tests)
    reached, source = up.reached + down.reached, snapshot.nodes[node]

    findings = []
    if looks_up:
        seen = sum(row.hop_distance == 1 and bool(row.times_observed) for row in dependents)
        nearest = f"{direct:,} direct" + f", {seen:,} of them observed" * bool(seen)
        findings += [f"{counted(len(up.reached), 'dependent')} ({nearest})" if direct else "no static dependents found"]
        if tests or not is_stated(source.id):
            findings += [counted(len(possible), "possible caller")]
            findings += [f"{counted(test_count, 'test')} found"] * bool(tests or not maybe)
        if maybe:
            noun = "more test" if tests else "test"
            findings += [counted(len(maybe), f"{noun} possibly reaches it", f"{noun}s possibly reach it")]
    findings += [counted(len(down.reached), "dependency", "dependencies")] * looks_down
    is_known = bool(reached) or snapshot.level(source.file_path) != "definitions"
    if not is_known:
        findings = [f"its impact is unknown, since calls in {source.language} are not resolved"]
    gaps = _gaps(snapshot, node, up, len(beyond)) if looks_up else coverage_gaps(snapshot, [node])
    if looks_up and not up.reached:
        gaps += variable_gaps(context, users_of_variables(context, [node], snapshot.files))
    if doubles := sum(is_into_double(graph, found.node, found.row, found.implied) for found in down.reached):
        gaps.append(f"Listed last and not followed: {counted(doubles, 'test double')} that product code may call.")
    if any(snapshot.nodes[own].id in observed.lapsed for own in start):
        gaps.append("Some recorded calls of it or by it have lapsed, since the code changed. Record again.")
    answer = Impact(
        summary=f"{source.qualname} ({place_of(source.file_path, source.line)}): {', '.join(findings)}.",
        source=source.id,
        source_node=NodeRow(*node_fields(source)),
        blast_radius=dependents + dependencies,
        possible_callers=[_possible(context, use) for use in possible[:MOST_ROWS]],
        affected_tests=tests[:MOST_ROWS],
        causal_chains=_chains(graph, (up if looks_up else down).reached) if include_causal_chains else [],
        total_dependents=len(up.reached) if looks_up and is_known else None,
        direct_dependents=direct if looks_up and is_known else None,
        total_dependencies=len(down.reached) if looks_down and is_known else None,
        total_possible_callers=len(possible) if looks_up else None,
        total_affected_tests=test_count if looks_up and is_known else None,
        total_possible_tests=len(maybe) if looks_up and is_known else None,
        promoted_callers=len(by_name) - len(possible) if looks_up and observed.calls else None,
        total_energy=round(sum(found.strength for found in reached), 3),
        max_hops_reached=max((found.hops for found in reached), default=0),
        coverage=coverage_rows(snapshot, [node]),
        what_is_missing=gaps + _bodies(snapshot, node),
    ).capped(
        (len(dependents), len(up.reached), "dependents"),
        (len(dependencies), len(down.reached), "dependencies"),
        (min(len(possible), MOST_ROWS), len(possible), "possible callers"),
        (min(len(tests), MOST_ROWS), len(tests), "test files"),
    )
    if up.reached:
        first = dependents[0]
        step = context.read_call(up.reached[0].node, first.site_line if first.site_path == first.file_path else None)
        return answer.then(step, f"Read {dependents[0].label}, the strongest dependent", "proving")
    if possible:
        return answer.then(
            context.read_call(possible[0].source, possible[0].line), "Read the likeliest caller", "triaging"
        )
    if down.reached and not looks_up:
        return answer.then(context.read_call(down.reached[0].node), f"Read {dependencies[0].label}", "proving")
    return answer.then(*search_for(source.name, source.kind), "triaging")


def _unseen(snapshot: Snapshot, uses: list[PossibleUse], observed: Observed) -> list[PossibleUse]:
    """A site that was seen to call something else stays possible: another run may differ."""
    if not observed.graph:
        return uses
    edges, seen = observed.graph.edges, set[tuple[int, int, int]]()
    for target in {use.target for use in uses}:
        rows = observed.graph.incoming.of_all(snapshot.extent(target))
        rows = rows[edges.evidence[rows] >= Evidence.RUN]
        seen |= {(int(edges.source[row]), int(edges.line[row]), target) for row in rows}
    return [use for use in uses if (use.source, use.line, use.target) not in seen]


def _rows(snapshot: Snapshot, found: Spread, side: Side, observed: Observed) -> list[Affected]:
    direct = sum(item.hops == 1 for item in found.reached)
    kept = found.reached[:MOST_DIRECT_ROWS] if direct > MOST_DIRECT_ROWS else found.reached[: direct + MOST_ROWS]
    return [
        Affected(
            *node_fields(snapshot.nodes[item.node]), side, round(item.strength, 4), item.hops,
            snapshot.nodes[item.previous].id, site.relation, site.certainty, site.through, site.line, site.file_path,
            site.by_usage, side == "dependency" and is_into_double(snapshot, item.node, item.row, item.implied),
            observed.times.get((item.node, item.previous) if side == "dependent" else (item.previous, item.node)),
        )
        for item in kept
        for site in (site_of(snapshot, item.row, item.implied),)
    ]  # fmt: skip


def _possible(context: Context, use: PossibleUse) -> PossibleCaller:
    node = context.snapshot.nodes[use.source]
    text = context.quote(node.file_path, use.line)
    return PossibleCaller(node.id, node.qualname, node.kind, node.file_path, use.line, use.relation, use.reason, text)


def _tests(by_file: Mapping[str, Sequence[ReachedTest]]) -> list[AffectedTests]:
    rows = [
        AffectedTests(path, tests[0].hops, len(tests), [test.name for test in tests[:_NAMED_TESTS]])
        for path, tests in by_file.items()
    ]
    return sorted(rows, key=lambda row: (row.hop_distance, -row.test_count))


def _chains(snapshot: Snapshot, reached: Sequence[Reached]) -> list[Chain]:
    """The strongest walks that go as far as they can, each through another pair of first hops."""
    reached = [found for found in reached if not is_into_double(snapshot, found.node, found.row, found.implied)]
    by_node, passed = {found.node: found for found in reached}, {found.previous for found in reached}
    chains: dict[tuple[int, ...], Chain] = {}
    for end in sorted((f for f in reached if f.hops > 1 and f.node not in passed), key=lambda f: -f.strength):
        walk = [end]
        while walk[0].hops > 1:
            walk.insert(0, by_node[walk[0].previous])
        path = [snapshot.nodes[node].id for node in (walk[0].previous, *(found.node for found in walk))]
        relations = [site_of(snapshot, found.row, found.implied).relation for found in walk]
        chains.setdefault((walk[0].node, walk[1].node), Chain(path, relations, round(end.strength, 4)))
        if len(chains) == _MOST_CHAINS:
            break
    return list(chains.values())


def _gaps(snapshot: Snapshot, node: int, up: Spread, open_constructions: int) -> list[str]:
    symbol, gaps = snapshot.nodes[node], coverage_gaps(snapshot, [node])
    if is_variant(snapshot, node):
        gaps.append("A Linux build leaves it out. The callers of any twin that is built count as possible ones.")
    if symbol.traits & Trait.IMPLICIT:
        gaps.append(f"{symbol.name} may be called without its name being written; such calls are not in the graph.")
    if is_overloaded(snapshot, node):
        gaps.append("Its class has several constructors, so each construction counts as a possible caller.")
    if open_constructions:
        sites = counted(open_constructions, "construction")
        gaps.append(f"More code may reach it: {sites} may run a dependent that is one of several constructors.")
    if symbol.traits & Trait.OVERRIDING and outside_methods(snapshot, node):
        gaps.append("It may override a method from outside the project, so outside code may call it.")
    if symbol.traits & Trait.DECORATED:
        gaps.append("It is decorated, so a framework may call it without naming it.")
    members = [inner for inner in snapshot.extent(node)[1:] if snapshot.nodes[inner].traits & Trait.MEMBER]
    if members and (open_calls := open_calls_named_like(snapshot, members)):
        gaps.append(f"{counted(open_calls, 'unresolved call')} may mean one of its methods; ask about each.")
    functions = [found.node for found in up.reached if snapshot.nodes[found.node].traits & Trait.MEMBER]
    if open_calls := open_calls_named_like(snapshot, functions):
        gaps.append(f"More code and tests may reach it: {counted(open_calls, 'unresolved call')} may mean a dependent.")
    if up.goes_further:
        gaps.append(f"Dependents beyond {MAX_HOPS} hops are not counted.")
    if not up.reached and snapshot.level(symbol.file_path) == "calls":
        gaps.append(f"Coverage of {symbol.language} is at call level, blind to reflection, strings and other projects.")
    return gaps


def _bodies(snapshot: Snapshot, node: int) -> list[str]:
    owner = snapshot.owner(node) if snapshot.nodes[node].traits & Trait.ABSTRACT else None
    members = [] if owner is None else snapshot.members(owner)
    bodies = (snapshot.nodes[member] for member in members if declared_by(snapshot, member) == node)
    return [f"It also has a body, which is a node of its own: ask about {b.file_path}:{b.line}." for b in bodies]


def _affected_row(row: Affected, labels: Mapping[str, str]) -> Row:
    times = row.times_observed if row.hop_distance == 1 or row.certainty == "observed" else None
    via = labels.get(row.via) or label_of(row.via)
    relation = f"{row.relation} {via}" if row.side == "dependent" else f"from {via}"
    note = (
        relation
        + (f" through {row.through}" if row.through else "")
        + ", by usage" * row.by_usage
        + ", possibly" * (row.certainty == "possible")
        + f", observed {times or 0:,}\u00d7" * bool(times)
        + ", a test double" * row.into_test_double
        + f", hop {row.hop_distance}" * (row.hop_distance > 1)
    )
    line = row.site_line if row.side == "dependent" else row.line
    if row.side == "dependent" and row.site_path and row.site_path != row.file_path:
        line, note = row.line, f"{note}, stated at {place_of(row.site_path, row.site_line)}"
    return Row(row.label, row.file_path, line, row.node_id, note, tags=[row.certainty], score=row.signal_strength)


def _possible_row(row: PossibleCaller) -> Row:
    code = Code(row.file_path, row.line, [row.text])
    return Row(
        row.label, row.file_path, row.line, row.node_id, quote=clipped(row.text, 80), tags=[row.reason], code=code
    )
