from collections.abc import Sequence
from posixpath import basename, dirname
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from m1nd_lab.analysis.packages import Link
from m1nd_lab.refusal import Call, call
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Prose, Row, Status
from m1nd_lab.text.maps import ArchitectureMap, MapLink, MapRow
from m1nd_lab.verbs.architecture.layered import (
    FEWEST_NODES,
    MOST_LAYERS,
    MOST_LINKS,
    Layered,
    Unit,
    layered,
    weakness,
)
from m1nd_lab.verbs.arguments import NodeTypes, PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.scopes import empty_scope
from m1nd_lab.wording import counted, one_line

Naming = Literal["auto", "path_prefix", "pagerank"]
Severity = Literal["high", "medium", "low"]
_SEVERITIES: tuple[Severity, ...] = ("high", "medium", "low")
_MOST_UNITS = 200  # Of one layer.
_NAMED_UNITS = 12
_SHAPING = ("max_layers", "min_nodes_per_layer", "node_types", "exclude_tests")


class Layer(Record, frozen=True):
    """`nodes` are its packages and files, largest first. `node_count` counts the graph's nodes in those."""

    level: int
    name: str
    node_count: int
    unit_count: int
    nodes: list[Unit]


class Violation(Record, frozen=True):
    """`file_path`, `line` and `text` are the first of `line_count` lines."""

    source: str
    source_layer: int
    target: str
    target_layer: int
    edge_relation: str
    violation_type: Literal["upward", "skip-layer", "circular"]
    severity: Severity
    explanation: str
    file_path: str
    line: int
    text: str
    line_count: int

    def row(self, root: str) -> Row:
        title = f"{self.source.removeprefix(root)} uses {self.target.removeprefix(root)}"
        note = f"{self.violation_type}; {self.explanation.removeprefix(title + ' on ')}"
        status = Status(self.severity, "plain" if self.severity == "low" else None)
        return Row(title, self.file_path, self.line, f"file::{self.file_path}", note, self.text, status=status)


class LayerTotals(Record, frozen=True):
    """`layer_separation_score` is the share of the links' weight that leads down.

    `conforming_share` is the share that is no violation, and so also holds the links within a layer.
    """

    layer_separation_score: float | None
    conforming_share: float | None
    has_cycles: bool
    layers: int
    units: int
    files: int
    links: int
    violations: int
    units_on_cycles: int


class Layers(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"layers": 20, "utility_nodes": 20, "violations": 1, "unconnected": 1, "links": 0.001}

    top: str
    root: str
    layers: list[Layer]
    utility_nodes: list[Unit]
    unconnected: list[Unit]
    violations: list[Violation]
    links: list[MapLink]
    totals: LayerTotals
    scope: str | None = None
    settings: dict[str, Any] = {}  # The arguments that a map of an inner package keeps.

    def ranks(self, name: str) -> Sequence[float]:
        return [rank + 1e6 * (name == "links") for rank in super().ranks(name)]

    def blocks(self) -> list[Block]:
        if not self.totals.links:
            return []
        rows, text = [violation.row(self.root) for violation in self.violations], "\n".join(self.lines())
        return [self.map().picture(), Prose(text, in_views=False), Listing(rows, "Violations", folded=True)]

    def lines(self) -> list[str]:
        """The map in words."""
        lines = [f"{layer.level} {layer.name}: {self._names(layer.nodes, layer.unit_count)}" for layer in self.layers]
        apart = {f"{self.totals.layers} utilities": self.utility_nodes, "unconnected": self.unconnected}
        lines += [f"{name}: {self._names(units, len(units))}" for name, units in apart.items() if units]
        return list(map(one_line, lines))

    def map(self) -> ArchitectureMap:
        rows = [self._row(layer.name, layer.nodes, layer.level) for layer in self.layers]
        rows += [self._row("utilities", self.utility_nodes, self.totals.layers, apart=True)]
        rows += [self._row("unconnected", self.unconnected, None, apart=True)]
        names = self.root.removeprefix(self.top).split("/")[:-1]
        trail: list[tuple[str, Call | None]] = [
            (name, self._opening(self.top + "/".join(names[:depth]))) for depth, name in enumerate(names, 1)
        ]
        return ArchitectureMap(
            [row for row in rows if row.boxes],
            self.links,
            [(basename(self.top[:-1]) or "all", self._opening(self.top or ".")), *trail],
        )

    def _row(self, name: str, units: Sequence[Unit], level: int | None, *, apart: bool = False) -> MapRow:
        boxes = [unit.box(self.root, self._opening(unit.path)) for unit in units]
        if level is None:
            return MapRow(name, boxes, apart=apart)
        inspect = None if self.settings else call("layer_inspect", level=level, scope=self.scope)
        return MapRow(name, boxes, "set apart" if apart else f"level {level}", apart, inspect)

    def _opening(self, scope: str) -> Call:
        return call("layers", scope=scope, **self.settings)

    def _names(self, units: Sequence[Unit], count: int) -> str:
        names = [unit.path.removeprefix(self.root) + "/" * unit.is_package for unit in units[:_NAMED_UNITS]]
        return " ".join(names) + f" and {count - len(names):,} more" * (count > len(names))


@verb(
    example={},
    stages=("orient", "review"),
    cues="layers layering map packages modules structure cycles circular imports dependency matrix violations "
    "architecture draw",
)
def layers(
    context: Context,
    *,
    scope: PathRef | None = None,
    max_layers: Annotated[int, Field(ge=1, le=50)] = MOST_LAYERS,
    include_violations: bool = True,
    min_nodes_per_layer: Annotated[int, Field(ge=1, le=1_000_000)] = FEWEST_NODES,
    node_types: NodeTypes | None = None,
    naming_strategy: Naming = "auto",
    exclude_tests: bool = True,
    violation_limit: Annotated[int, Field(ge=0, le=1000)] = 100,
) -> Layers:
    """What layers does the code have, and which imports go against them?

    The units are the packages and files directly in a folder. Level 0 holds the entry points, each level uses those
    below it, and widely used utilities are set apart. The violations are a light set of links that breaks every cycle.
    An import inside a function or for type checkers alone counts for less than one that runs at load.

    Args:
        scope: The folder to look into. By default, the one that holds most of the source.
        max_layers: The most layers. Neighbours with the least between them are joined.
        include_violations: Whether to list the violations. They are counted in any case.
        min_nodes_per_layer: A layer with fewer files, types and functions joins a neighbour.
        node_types: Count only these kinds of node, and leave out the files that have none.
        naming_strategy: Name layers by their place (auto), their largest units (path_prefix) or their most central.
        exclude_tests: Whether to leave out test files.
        violation_limit: The most violations to list.
    """
    found = layered(
        context,
        scope,
        most_layers=max_layers,
        fewest_nodes=min_nodes_per_layer,
        kinds=context.kinds(node_types),
        with_tests=not exclude_tests,
    )
    defaults = {parameter.name: parameter.default for parameter in context.verb.parameters}
    settings = {name: context.arguments[name] for name in _SHAPING if context.arguments[name] != defaults[name]}
    answer = layers_answer(found, naming_strategy, violation_limit * include_violations, settings)
    if empty := empty_scope(context, scope):
        return empty.explained(context, answer)
    if not found.layering.links:
        if node_types:
            return answer.then(context.retry(node_types=None), "Count every kind", "blocked")
        if prefix := context.scope(scope):
            wider = dirname(prefix.rstrip("/")) if found.units else None
            return answer.then(context.retry(scope=wider or None), "Look at more of the project", "blocked")
        return answer.then(call("glob", pattern="**/*", top_k=50), "See what is indexed", "blocked")
    if answer.violations:
        worst = answer.violations[0]
        step = context.read_call(context.snapshot.in_file(worst.file_path)[0], worst.line)
        return answer.then(step, "Read the worst violation", "triaging")
    if settings:
        largest = max(found.units.values(), key=lambda unit: unit.line_count)
        return answer.then(call("view", file_path=largest.files[0], limit=120), "Read the largest part", "triaging")
    return answer.then(call("layer_inspect", level=0, scope=scope), "Look into the top layer", "triaging")


def layers_answer(
    found: Layered, naming: Naming = "auto", most_violations: int = 100, settings: dict[str, Any] | None = None
) -> Layers:
    """The answer without its next step."""
    layering = found.layering

    def units(paths: Sequence[str]) -> list[Unit]:
        return [found.units[path] for path in paths[:_MOST_UNITS]]

    rows = [
        Layer(level, name, sum(found.units[path].node_count for path in paths), len(paths), units(paths))
        for level, (name, paths) in enumerate(zip(_names(found, naming), layering.layers, strict=True))
    ]
    ranked = sorted(layering.violations, key=lambda link: _SEVERITIES.index(_severity(found, link)))
    drawn = {(link.source, link.target) for link in [*ranked[: MOST_LINKS // 3], *layering.links[:MOST_LINKS]]}
    links = found.map_links(link for link in layering.links if (link.source, link.target) in drawn)
    totals = LayerTotals(
        layer_separation_score=layering.separation,
        conforming_share=layering.conformance,
        has_cycles=bool(layering.cycles),
        layers=len(rows),
        units=len(found.units),
        files=sum(map(len, found.files.values())),
        links=len(layering.links),
        violations=len(ranked),
        units_on_cycles=sum(map(len, layering.cycles)),
    )
    answer = Layers(
        summary=_summary(found, totals, (settings or {}).get("node_types")),
        scope=found.scope,
        top=found.top,
        root=found.root,
        layers=rows,
        utility_nodes=units(layering.utilities),
        unconnected=units(layering.unconnected),
        violations=[violation_of(found, link) for link in ranked[:most_violations]],
        links=links,
        totals=totals,
        settings=settings or {},
        what_is_missing=found.gaps,
    )
    held = sum(len(row.nodes) for row in rows) + len(answer.utility_nodes) + len(answer.unconnected)
    listed = len(answer.violations) if most_violations else len(ranked)
    return answer.capped(
        (held, totals.units, "units"), (listed, len(ranked), "violations"), (len(links), totals.links, "links")
    )


def violation_of(found: Layered, link: Link) -> Violation:
    levels, first, rise = found.layering.level_of, link.lines[0], -found.layering.drop(link)
    return Violation(
        source=link.source,
        source_layer=levels[link.source],
        target=link.target,
        target_layer=levels[link.target],
        edge_relation=first.relation,
        violation_type="skip-layer" if rise > 1 else "upward" if rise else "circular",
        severity=_severity(found, link),
        explanation=found.explanation(link),
        file_path=first.source,
        line=first.line,
        text=first.text,
        line_count=len(link.lines),
    )


def _severity(found: Layered, link: Link) -> Severity:
    if not link.firm:
        return "low"
    return "high" if found.layering.drop(link) < -1 and not found.is_close_call(link) else "medium"


def _names(found: Layered, naming: Naming) -> list[str]:
    layering = found.layering
    if naming == "path_prefix":
        return [", ".join(map(found.stem, units[:2])) for units in layering.layers]
    if naming == "pagerank":
        ranks = layering.centrality()
        return [found.stem(max(units, key=ranks.__getitem__)) for units in layering.layers]
    return [found.layer_name(level) for level in range(len(layering.layers))]


def _summary(found: Layered, totals: LayerTotals, kinds: Sequence[str] | None) -> str:
    where = found.root or "The project"
    if not found.units:
        wanted = f"holds a {' or '.join(kinds)} and has" if kinds else "has"
        return f"No layers: no file here {wanted} imports that can be resolved."
    if not totals.links:
        reason = "it is one file" if totals.units == 1 else f"none of its {totals.units:,} parts uses another"
        return f"{where if totals.units > 1 else next(iter(found.units))} has no layers: {reason}."
    packages = sum(unit.is_package for unit in found.units.values())
    parts = [
        counted(count, noun) for noun, count in (("package", packages), ("file", totals.units - packages)) if count
    ]
    shape = f"{where} has {' and '.join(parts)} in {counted(totals.layers, 'layer')}"
    shape += " plus utilities" * bool(found.layering.utilities)
    if not totals.has_cycles:
        return f"{shape}, and no cycle."
    downward = min(0.99, totals.layer_separation_score or 0)  # With a cycle, it must not round to all.
    firm = sum(bool(link.firm) for link in found.layering.violations)
    return (
        f"{shape}. {downward:.0%} of the dependency weight leads down; "
        f"cycles among {totals.units_on_cycles:,} parts come from {counted(totals.violations, 'link')}"
        f"{weakness(firm, totals.violations)}."
    )
