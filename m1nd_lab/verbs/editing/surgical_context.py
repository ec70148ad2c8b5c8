from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar, NamedTuple, Self

from msgspec.structs import replace
from pydantic import Field

from m1nd_lab.analysis.excerpts import Neighbour
from m1nd_lab.analysis.impact import Reached, spread
from m1nd_lab.analysis.possible import open_calls_named_like, possible_uses
from m1nd_lab.analysis.steps import site_of, steps_from
from m1nd_lab.analysis.testing import tests_reached
from m1nd_lab.graph.model import Trait
from m1nd_lab.graph.roles import in_tests
from m1nd_lab.graph.slice import Slice, SliceEdge, SliceNode
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.graph.stated import NO_LINE
from m1nd_lab.investigation.authority import Need
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.source.decoding import Text
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Code, Drawing, Listing, Prose, Row
from m1nd_lab.verbs.arguments import NodeRef, PathRef, closest
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import Approval, verb
from m1nd_lab.verbs.reading.access import include, need_to_read, read_text
from m1nd_lab.verbs.risks import Heuristics, assessor, heuristics_of
from m1nd_lab.verbs.routes import DoubtfulSite, site_code
from m1nd_lab.verbs.rows import LanguageCoverage, NodeRow, coverage_gaps, coverage_rows, node_fields
from m1nd_lab.wording import clipped, counted, label_of, quoted

Radius = Annotated[int, Field(ge=1, le=2)]

MOST_ROWS = 200
_MOST_SYMBOLS = 1000
_MOST_CANDIDATES = 50
_SOURCE_SHARE = 12  # Lines in a cut reply, against the shares in `paged`.


class Symbol(Record, frozen=True):
    name: str
    symbol_type: str
    line_start: int
    line_end: int
    node_id: str


class Related(NodeRow, frozen=True):
    """`via` is the node one hop nearer. `text` is the first of a caller's `site_lines`, or a callee's heading."""

    relation: str
    certainty: str
    hop_distance: int
    via: str
    site_lines: list[int]
    text: str

    def row(self, focus: str | None) -> Row:
        via = "it" if self.via == focus else label_of(self.via)
        notes = [f"{self.relation} {via}" if self.site_lines else f"from {via}" * (self.via != focus)]
        notes += ["possibly" * (self.certainty == "possible"), "hop 2" * (self.hop_distance > 1)]
        note = ", ".join(filter(None, [*notes, f"{len(self.site_lines)} sites" * (len(self.site_lines) > 1)]))
        line = self.site_lines[0] if self.site_lines else self.line
        code = site_code(self.file_path, line, self.text, label_of(self.via)) if self.site_lines else None
        quote = clipped(self.text, 100)
        return Row(self.label, self.file_path, line, self.node_id, note, quote, [self.certainty], code=code)


class ReachingTest(Record, frozen=True):
    name: str
    file_path: str
    line: int
    hop_distance: int


class SurgicalContext(Answer, frozen=True, kw_only=True):
    paged: ClassVar[Mapping[str, float]] = {
        "callers": 1.5, "callees": 1, "possible_callers": 0.4, "tests": 0.4, "symbols": 4,
    }  # fmt: skip

    file_path: str
    node_id: str | None
    file_contents: str
    first_line: int
    lines_returned: int
    line_count: int
    symbols: list[Symbol]
    focused_symbol: Symbol | None
    callers: list[Related]
    callees: list[Related]
    possible_callers: list[DoubtfulSite]
    tests: list[ReachingTest]
    heuristic_summary: Heuristics
    coverage: list[LanguageCoverage]

    def blocks(self) -> list[Block]:
        outline = ", ".join(f"{s.name} {s.line_start}-{s.line_end}" for s in self.symbols if s != self.focused_symbol)
        tests = [Row(test.name, test.file_path, test.line, note=f"hop {test.hop_distance}") for test in self.tests]
        overridden = [row for row in self.callees if (row.relation, row.hop_distance) == ("overrides", 1)]
        risk, signals = self.heuristic_summary, self.heuristic_summary.heuristic_signals
        return [
            *[Code(self.file_path, self.first_line, self._lines(), title=self.file_path)] * bool(self.lines_returned),
            *[Prose(f"Symbols: {outline}")] * bool(outline),
            *[Drawing(self._slice())] * bool(self.callers or self.callees),
            Listing([row.row(self.node_id) for row in self.callers if not self._is_needless(row)], "Used by"),
            Listing([site.row() for site in self.possible_callers], "Possible callers, by name only"),
            Listing([row.row(self.node_id) for row in overridden], "It overrides"),
            Listing([row.row(self.node_id) for row in self.callees if row not in overridden], "It uses"),
            Listing(tests, "Tests that reach it", folded=True),
            *([Prose(f"Risk: {risk.risk_level} ({risk.risk_score}); {signals.reason}.")] if signals else []),
        ]

    def _is_needless(self, row: Related) -> bool:
        """An import says nothing beside a use in the same file."""
        uses = (other for other in self.callers if other.relation != "imports")
        return row.relation == "imports" and any((use.file_path, use.via) == (row.file_path, row.via) for use in uses)

    def row_fields(self) -> tuple[str, ...]:
        return *super().row_fields(), *("file_contents", "first_line", "lines_returned") * bool(self.lines_returned)

    def row_count(self) -> int:
        return super().row_count() + self.lines_returned

    def page(self, start: int, stop: int) -> Self:
        """Lines are rows too, so that a long file leaves room for its callers on the first page."""
        ranks = [(line / _SOURCE_SHARE, False) for line in range(self.lines_returned)]
        ranks += [(rank, True) for name in self.paged for rank in self.ranks(name)]
        is_listed = [flag for _, flag in sorted(ranks)]
        before, through = sum(is_listed[:start]), sum(is_listed[:stop])
        lines = self._lines()[start - before : stop - through]
        return replace(
            super().page(before, through),
            file_contents="\n".join(lines),
            first_line=self.first_line + start - before,
            lines_returned=len(lines),
        )

    def _lines(self) -> list[str]:
        return self.file_contents.split("\n")[: self.lines_returned]

    def _slice(self) -> Slice:
        focus, symbol = self.node_id or "", self.focused_symbol
        label, kind = (symbol.name, symbol.symbol_type) if symbol else (label_of(focus), "file")
        nodes = {focus: SliceNode(focus, label, kind, self.file_path, symbol.line_start if symbol else 1, "focus")}
        edges = []
        for role, rows in (("dependent", self.callers), ("dependency", self.callees)):
            for row in rows:
                nodes.setdefault(row.node_id, row.drawn(role, row.hop_distance))
                via = focus if row.hop_distance == 1 else row.via
                ends = (row.node_id, via) if role == "dependent" else (via, row.node_id)
                edges += [SliceEdge(*ends, row.relation, row.certainty)] * (via in nodes)
        return Slice(tuple(nodes.values()), tuple(edges))


class Gathered(NamedTuple):
    answer: SurgicalContext
    focus: int | None
    neighbours: list[Neighbour]


def _need(context: Context, arguments: Mapping[str, Any]) -> Need | None:
    place = context.locate(arguments["file_path"].removeprefix("file::")) if context.roots.loaded else None
    return need_to_read(context, place) if place else None


IGNORED_FILE = Approval("a git-ignored file", _need)


@verb(
    example={"file_path": "{file}"},
    stages=("ground", "plan"),
    cues="prepare context before editing modify surroundings neighbours",
    approval=IGNORED_FILE,
)
def surgical_context(
    context: Context,
    file_path: PathRef,
    *,
    symbol: NodeRef | None = None,
    radius: Radius = 1,
    include_tests: bool = True,
) -> SurgicalContext:
    """What must I see before editing this file?

    Gives its source and symbols, the code that uses it with each site, the code that it uses, and the tests that reach
    it within four hops.

    Args:
        file_path: The file to edit.
        symbol: A name or id in that file. The source and the neighbours narrow to it.
        radius: How many hops of callers and callees to list.
        include_tests: List the tests, and the callers in test files.
    """
    return gather(context, file_path, symbol, radius, include_tests).answer


def gather(context: Context, file_path: str, symbol: str | None, radius: int, include_tests: bool) -> Gathered:
    path, text = _read(context, file_path)
    snapshot, focus = context.snapshot, _focus(context, path, symbol)
    if focus is None:
        return Gathered(_outside_the_graph(path, text), None, [])
    node, start, is_test = snapshot.nodes[focus], snapshot.extent(focus), in_tests(snapshot)

    def is_wanted(other: int) -> bool:
        return bool(include_tests or is_test[focus] or not is_test[other])

    up, down = spread(snapshot, start, reverse=True), spread(snapshot, start, reverse=False, max_hops=radius)
    callers = _with_sites(snapshot, start, [f for f in up.reached if f.hops <= radius and is_wanted(f.node)])
    callees = [Neighbour(found, ()) for found in down.reached if is_wanted(found.node)]
    possible = [use for use in possible_uses(snapshot, focus, context.line) if is_wanted(use.source)]
    by_file = tests_reached(snapshot, start, up.reached, context.line) if include_tests else {}
    tests = [ReachingTest(t.name, file, t.line, t.hops) for file, found in by_file.items() for t in found]
    is_symbol, is_known = node.parent >= 0, bool(up.reached or down.reached) or snapshot.level(path) == "calls"
    first, last = (node.line_start, node.line_end) if is_symbol and node.line != NO_LINE else (1, text.line_count)
    lines, symbols = text.lines()[first - 1 : last], snapshot.contents(focus)[not is_symbol :]

    findings = [counted(len(callers), "caller"), counted(len(callees), "callee")]
    findings = findings if callers or callees else [f"no neighbours at coverage level {snapshot.level(path)}"]
    findings += [counted(len(possible), "possible caller")] * bool(possible)
    findings += [f"{counted(len(tests), 'test')} found"] * (include_tests and is_known)
    what = f"{node.qualname} ({path}:{first}-{last})" if is_symbol else f"{path} ({counted(text.line_count, 'line')})"
    answer = SurgicalContext(
        summary=f"{what}: {', '.join(findings)}.",
        file_path=path,
        node_id=node.id,
        file_contents="\n".join(lines) if is_symbol else text.content,
        first_line=first,
        lines_returned=len(lines),
        line_count=text.line_count,
        symbols=[_symbol(snapshot, inner) for inner in symbols[:_MOST_SYMBOLS]],
        focused_symbol=_symbol(snapshot, focus) if is_symbol else None,
        callers=[_related(context, neighbour) for neighbour in callers[:MOST_ROWS]],
        callees=[_related(context, neighbour) for neighbour in callees[:MOST_ROWS]],
        possible_callers=[
            DoubtfulSite(*node_fields(user)[:4], use.line, use.reason, context.quote(user.file_path, use.line))
            for use in possible[:MOST_ROWS]
            for user in (snapshot.nodes[use.source],)
        ],
        tests=sorted(tests, key=lambda test: (test.hop_distance, test.file_path, test.line))[:MOST_ROWS],
        heuristic_summary=heuristics_of(context, focus, assessor(context).risk(focus, up)),
        coverage=coverage_rows(snapshot, [focus]),
        what_is_missing=_gaps(snapshot, focus, text, has_callers=bool(callers)),
        notebook_cells={path: list(text.cells)} if text.cells else {},
    ).capped(
        (min(len(symbols), _MOST_SYMBOLS), len(symbols), "symbols"),
        *(
            (min(len(rows), MOST_ROWS), len(rows), noun)
            for rows, noun in (
                (callers, "callers"),
                (callees, "callees"),
                (possible, "possible callers"),
                (tests, "tests"),
            )
        ),
    )
    step, hint = call("impact", node_id=context.shortest_reference(focus)), "See how far a change would spread"
    if not is_known:
        step, hint = call("search", query=node.name), "See where it is mentioned"
    return Gathered(answer.then(step, hint, "proving"), focus, callers + callees)


def _read(context: Context, file_path: str) -> tuple[str, Text]:
    place = context.locate(file_path.removeprefix("file::"))
    try:
        text = read_text(context, place)
    except Refusal as refusal:
        if nearest := refusal.details.get("candidates"):
            symbol = context.given.get("symbol")
            is_there = symbol and context.nodes_named(f"{nearest[0]}::{symbol}")
            refusal.next_call = context.retry(file_path=nearest[0], symbol=symbol if is_there else None)
        raise Refusal(refusal.code, refusal.reason, refusal.hint, refusal.next_call, **refusal.details) from None
    include(context, [place])
    return place.path, text


def _focus(context: Context, path: str, symbol: str | None) -> int | None:
    snapshot = context.snapshot
    own = snapshot.in_file(path) if path in snapshot.files else range(0)
    if not symbol or not symbol.strip():
        return own[0] if own else None
    found = [node for node in context.nodes_named(f"{path}::{symbol}") if node in own[1:]]
    found = found or [node for node in context.nodes_named(symbol) if node in own[1:]]
    # A name of a type that is written in several parts leads to its main part, which may be elsewhere.
    found = found or [node for node in own[1:] if snapshot.nodes[node].qualname == symbol]
    if len(found) == 1:
        return found[0]
    if found:
        ids = [snapshot.nodes[node].id for node in found[:_MOST_CANDIDATES]]
        reason = f"symbol {quoted(symbol)} matches {len(found)} symbols of {path}."
        raise Refusal("ambiguous_node", reason, "Pass one of these ids.", context.retry(symbol=ids[0]), candidates=ids)
    by_name = {snapshot.nodes[node].qualname: snapshot.nodes[node].id for node in own[1:]}
    nearest = closest(symbol, list(by_name))
    names = sorted(by_name, key=lambda name: name != nearest)[:_MOST_CANDIDATES]
    hint = f"It has {counted(len(by_name), 'symbol')}. Name one, or leave symbol out for the whole file."
    step = context.retry(symbol=by_name[nearest] if nearest else None)
    raise Refusal("unknown_node", f"{path} has no symbol {quoted(symbol)}.", hint, step, candidates=names)


def _outside_the_graph(path: str, text: Text) -> SurgicalContext:
    return SurgicalContext(
        summary=f"{path} ({counted(text.line_count, 'line')}) is not in the graph, so its neighbours are unknown.",
        file_path=path, node_id=None, file_contents=text.content, first_line=1, lines_returned=text.line_count,
        line_count=text.line_count, symbols=[], focused_symbol=None, callers=[], callees=[], possible_callers=[],
        tests=[], heuristic_summary=Heuristics(None, []), coverage=[],
        what_is_missing=["Its symbols and uses, since it is not indexed."],
    ).then(call("search", query=path.rpartition("/")[2]), "See where it is mentioned", "triaging")  # fmt: skip


def _with_sites(snapshot: Snapshot, start: Sequence[int], callers: Sequence[Reached]) -> list[Neighbour]:
    """A walk keeps one site for each node, and an edit has to mend them all."""
    lines: dict[tuple[int, int], set[int]] = defaultdict(set)
    for hops, used in enumerate((start, [found.node for found in callers if found.hops == 1]), 1):
        steps = steps_from(snapshot, used, reverse=True)
        for user, row in zip(steps.far.tolist(), steps.row.tolist(), strict=True):
            if snapshot.path_of(row) == snapshot.nodes[user].file_path:
                lines[user, hops].add(int(snapshot.edges.line[row]))
    neighbours = []
    for found in callers:
        sites, strongest = lines[found.node, found.hops], int(snapshot.edges.line[found.row])
        ordered = sorted(sites, key=lambda line: (line != strongest, line))
        neighbours.append(Neighbour(found, ordered or [snapshot.nodes[found.node].line]))
    return neighbours


def _symbol(snapshot: Snapshot, position: int) -> Symbol:
    node = snapshot.nodes[position]
    return Symbol(node.qualname, node.kind, node.line_start, node.line_end, node.id)


def _related(context: Context, neighbour: Neighbour) -> Related:
    (found, lines), snapshot = neighbour, context.snapshot
    node, site = snapshot.nodes[found.node], site_of(snapshot, found.row, found.implied)
    text = context.quote(node.file_path, lines[0]) if lines else clipped(node.signature, 160)
    via = snapshot.nodes[found.previous].id
    return Related(*node_fields(node), site.relation, site.certainty, found.hops, via, list(lines), text)


def _gaps(snapshot: Snapshot, focus: int, text: Text, *, has_callers: bool) -> list[str]:
    node, gaps = snapshot.nodes[focus], coverage_gaps(snapshot, [focus])
    if text.digest != snapshot.files[node.file_path].digest:
        gaps.append("The file has changed since the graph was built, so lines may be off. Ingest it again.")
    if node.traits & (Trait.DECORATED | Trait.IMPLICIT):
        gaps.append("A framework or the language may call it without naming it.")
    if not has_callers and snapshot.level(node.file_path) == "calls":
        gaps.append(f"Coverage of {node.language} is at call level, blind to reflection, strings and other projects.")
    members = [inner for inner in snapshot.extent(focus)[1:] if snapshot.nodes[inner].traits & Trait.MEMBER]
    if open_calls := open_calls_named_like(snapshot, members):
        gaps.append(f"{counted(open_calls, 'unresolved call')} may mean one of its methods; pass that as symbol.")
    return gaps
