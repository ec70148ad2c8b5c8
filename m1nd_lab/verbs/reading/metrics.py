from collections import Counter
from typing import Annotated, ClassVar, Literal

from msgspec.structs import replace
from pydantic import Field

from m1nd_lab.analysis.sizes import connections_of, kinds_among
from m1nd_lab.graph.model import TYPE_KINDS, file_id
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.graph.stated import is_stated
from m1nd_lab.refusal import call
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Table
from m1nd_lab.verbs.arguments import NodeTypes, PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.rows import NodeRow, node_fields
from m1nd_lab.verbs.scopes import scope_name
from m1nd_lab.wording import counted, place_of


class Measures(NodeRow, frozen=True):
    """Counts are null for a file that is only text; degrees and complexity also where calls are not resolved."""

    loc: int
    function_count: int | None = None
    class_count: int | None = None
    struct_count: int | None = None
    enum_count: int | None = None
    in_degree: int | None = None
    out_degree: int | None = None
    pagerank: float | None = None
    density: float | None = None
    complexity: int | None = None
    interface_count: int | None = None
    type_count: int | None = None  # Of every kind, aliases too.


class Totals(Record, frozen=True):
    files: int
    loc: int
    functions: int
    classes: int
    avg_loc_per_file: float | None
    max_loc_file: str | None
    types: int | None = None  # Of every kind, classes too.


class Metrics(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"entries": 1}

    entries: list[Measures]
    total_entries: int
    totals: Totals

    def blocks(self) -> list[Block]:
        rows = [
            (e.file_path if e.node_id == file_id(e.file_path) else f"{place_of(e.file_path, e.line)} {e.label}", e.loc,
             e.complexity, e.function_count, e.class_count if e.type_count is None else e.type_count,
             e.in_degree, e.out_degree)
            for e in self.entries
        ]  # fmt: skip
        columns = ("unit", "lines", "complexity", "functions", "types", "dependents", "dependencies")
        return [Table(columns, rows, node_ids=[entry.node_id for entry in self.entries], bars="lines")]


@verb(
    example={"top_k": 10},
    stages=("orient", "review"),
    cues="biggest largest longest size complexity hotspots count lines",
)
def metrics(
    context: Context,
    *,
    scope: PathRef | None = None,
    node_types: NodeTypes = ["file"],  # noqa: B006
    top_k: Annotated[int, Field(ge=1, le=10_000)] = 50,
    sort: Literal["loc_desc", "complexity_desc", "name_asc"] = "loc_desc",
) -> Metrics:
    """How large, complex and connected is each unit?

    `complexity` is cyclomatic: one, plus each branch, loop, handler and short-circuit; a type or file adds up those
    of its contents, and a type also those of members written elsewhere. The degrees count distinct nodes outside the
    unit. Parsed files come before plain text.

    Args:
        scope: A path prefix to stay within.
        node_types: The kinds to measure: file, function, class, struct, enum, interface, type (an alias), module, or a
            JSON graph's own.
        top_k: The most entries to return.
        sort: The order of the entries.
    """
    snapshot, prefix, wanted = context.snapshot, context.scope(scope), context.kinds(node_types) or ["file"]
    parts = [snapshot.files[path] for path in snapshot.paths_under(prefix)]
    nodes = [node for part in parts for node in snapshot.in_file(part.path)]
    units = [node for node in nodes if snapshot.nodes[node].kind in wanted]
    if sort == "name_asc":
        units.sort(key=lambda node: snapshot.nodes[node].qualname.casefold())
    else:
        measure = _lines if sort == "loc_desc" else _complexity
        units.sort(key=lambda node: (snapshot.nodes[node].complexity is None, -(measure(snapshot, node) or 0)))
    kinds, lines = kinds_among(snapshot, nodes), sum(part.line_count for part in parts)
    longest = max(parts, key=lambda part: part.line_count).path if parts else None
    average = round(lines / len(parts), 1) if parts else None
    totals = Totals(len(parts), lines, kinds["function"], kinds["class"], average, longest, _types(kinds))
    entries = [_measure(snapshot, node) for node in units[:top_k]]
    where = scope_name(snapshot, prefix) or "The project"
    types = counted(totals.classes, "class", "classes") if totals.classes == totals.types else None
    summary = (
        f"{where} has {counted(len(parts), 'file')}, {counted(lines, 'line')}, "
        f"{types or counted(_types(kinds), 'type')} and {counted(totals.functions, 'function')}."
    )
    if not entries:
        present = ", ".join(dict.fromkeys(snapshot.nodes[node].kind for node in nodes)) or "no indexed file"
        summary = f"{where} has no {' or '.join(wanted)}; it has {present}."
    answer = Metrics(summary=summary, entries=entries, total_entries=len(units), totals=totals)
    if not entries:
        return answer.then(context.retry(node_types=None, scope=scope if parts else None), "Measure files", "blocked")
    step = call("impact", node_id=context.shortest_reference(units[0]))
    return answer.capped((len(entries), len(units), "units")).then(step, "See what depends on the first", "triaging")


def _types(kinds: Counter[str]) -> int:
    return sum(kinds[kind] for kind in TYPE_KINDS)


def _lines(snapshot: Snapshot, node: int) -> int:
    unit = snapshot.nodes[node]
    return snapshot.files[unit.file_path].line_count if unit.parent < 0 else unit.line_end - unit.line_start + 1


def _complexity(snapshot: Snapshot, node: int) -> int | None:
    unit = snapshot.nodes[node]
    if is_stated(unit.id) or snapshot.level(unit.file_path) != "calls":
        return None
    if unit.kind in ("file", "function"):
        return unit.complexity
    return 1 + sum((snapshot.nodes[inner].complexity or 1) - 1 for inner in snapshot.extent(node))


def _measure(snapshot: Snapshot, node: int) -> Measures:
    unit = snapshot.nodes[node]
    measures = Measures(*node_fields(unit), _lines(snapshot, node))
    if snapshot.files[unit.file_path].parsed and not is_stated(unit.id):
        kinds = kinds_among(snapshot, snapshot.extent(node)[1:])
        measures = replace(
            measures,
            function_count=kinds["function"],
            class_count=kinds["class"],
            struct_count=kinds["struct"],
            enum_count=kinds["enum"],
            interface_count=kinds["interface"],
            type_count=_types(kinds),
        )
    if snapshot.level(unit.file_path) != "calls" and not is_stated(unit.id):
        return measures
    links = connections_of(snapshot, node)
    return replace(
        measures,
        in_degree=links.dependents,
        out_degree=links.dependencies,
        pagerank=round(links.pagerank, 8),
        density=links.density and round(links.density, 4),
        complexity=_complexity(snapshot, node),
    )
