from collections import Counter
from collections.abc import Sequence
from typing import Annotated, ClassVar

from msgspec.structs import astuple
from pydantic import Field

from m1nd_lab.refusal import Refusal, call
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Facts, Listing, Row, Table
from m1nd_lab.text.maps import ArchitectureMap, MapLink, MapRow
from m1nd_lab.verbs.architecture.layered import MOST_LINKS, Layered, Unit, layered
from m1nd_lab.verbs.architecture.layers import Violation, violation_of
from m1nd_lab.verbs.arguments import PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.scopes import empty_scope
from m1nd_lab.wording import clipped, counted


class Member(Unit, frozen=True):
    """The connections count lines: those by which it uses units above, below and beside it, and is used."""

    connections_up: int
    connections_down: int
    connections_sideways: int
    connections_in: int


class LayerHealth(Record, frozen=True):
    """Shares of the weight of all that the layer's files use in the scope. Null if they use nothing there."""

    cohesion: float | None
    coupling_up: float | None
    coupling_down: float | None
    violation_density: float | None

    def blocks(self) -> list[Block]:
        shares = zip(("uses within it", "upward", "downward", "violating"), astuple(self), strict=True)
        return [] if self.cohesion is None else [Facts({words: f"{share:.0%}" for words, share in shares})]


class InspectedLayer(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"nodes": 3, "violations": 1, "intra_layer_edges": 1, "above": 1, "below": 1, "outer_edges": 1}

    root: str
    level: int
    name: str
    nodes: list[Member]
    layer_health: LayerHealth
    violations: list[Violation]
    intra_layer_edges: list[MapLink]
    outer_edges: list[MapLink]
    above: list[Unit]
    below: list[Unit]

    def ranks(self, name: str) -> Sequence[float]:
        """What only the map shows goes last."""
        return [rank + 1e6 * (name in ("above", "below", "outer_edges")) for rank in super().ranks(name)]

    def blocks(self) -> list[Block]:
        groups: list[tuple[str, Sequence[Unit]]] = [
            ("above", self.above),
            (self.name, self.nodes),
            ("below", self.below),
        ]
        rows = [
            MapRow(name, [unit.box(self.root, call("layers", scope=unit.path)) for unit in units])
            for name, units in groups
        ]
        links = [*self.intra_layer_edges, *self.outer_edges]
        cells = [
            (
                self._short(u.path),
                u.file_count,
                u.connections_up,
                u.connections_down,
                u.connections_sideways,
                u.connections_in,
            )
            for u in self.nodes
        ]
        inner = [self._row(link) for link in self.intra_layer_edges if not link.is_violation]
        return [
            *self.layer_health.blocks(),
            *([ArchitectureMap(rows, links, with_matrix=False).picture()] if links else []),
            Table(("unit", "files", "up", "down", "sideways", "used"), cells, "Lines that link each unit"),
            Listing([violation.row(self.root) for violation in self.violations], "Violations"),
            Listing(inner, "Within the layer", folded=True),
        ]

    def _row(self, link: MapLink) -> Row:
        first, title = link.lines[0], f"{self._short(link.source)} uses {self._short(link.target)}"
        return Row(title, first.file_path, first.line, f"file::{first.file_path}", counted(link.count, "line"))

    def _short(self, path: str) -> str:
        return path.removeprefix(self.root)


@verb(example={"level": 0}, stages=("orient", "review"), cues="layer level cohesion coupling health members")
def layer_inspect(
    context: Context,
    level: Annotated[int, Field(ge=0, le=1_000_000)],
    *,
    scope: PathRef | None = None,
    include_edges: bool = True,
    top_k: Annotated[int, Field(ge=1, le=1000)] = 50,
) -> InspectedLayer:
    """What is in one layer, and how well does it keep to its place?

    Levels are those that `layers` gives for the same scope with its defaults. The utilities follow the last layer.

    Args:
        level: The layer's number. 0 is the top.
        scope: The folder whose layers are meant.
        include_edges: Whether to return the layer's links.
        top_k: The most units, violations and inner links to return.
    """
    if empty := empty_scope(context, scope):
        step = call("layers", scope=empty.meant)
        raise Refusal("invalid_params", empty.reason, f"{empty.hint}.", step, levels=[])
    found = layered(context, scope)
    layering = found.layering
    levels = [units for units in (*layering.layers, layering.utilities) if units]
    if level >= len(levels):
        if not levels:
            reason = f"There is no level {level}: no part of the code here uses another."
            raise Refusal("invalid_params", reason, "See why with layers.", call("layers", scope=scope), levels=[])
        names = clipped(", ".join(f"{number} ({found.layer_name(number)})" for number in range(len(levels))), 400)
        step = context.retry(level=len(levels) - 1)
        raise Refusal(
            "invalid_params", f"There is no level {level}.", f"Use {names}.", step, levels=[*range(len(levels))]
        )
    units, own = levels[level], set(levels[level])
    shown = set(units[:top_k])
    inner = [link for link in layering.links if link.source in own and link.target in own] * include_edges
    outer = [link for link in layering.links if len({link.source, link.target} & own) == 1] * include_edges
    outer = [link for link in outer if link.source in shown or link.target in shown][:MOST_LINKS]
    others = dict.fromkeys(unit for link in outer for unit in (link.source, link.target) if unit not in own)
    against = [link for link in layering.violations if link.source in own]
    name, files = found.layer_name(level), sum(found.units[unit].file_count for unit in units)
    held = f"{counted(len(units), 'unit')} with " * (files > len(units)) + counted(files, "file")
    answer = InspectedLayer(
        summary=f"Level {level} ({name}) of {found.root or 'the project'} holds {held}, "
        f"and starts {counted(len(against), 'violation') if against else 'no violation'}.",
        root=found.root,
        level=level,
        name=name,
        nodes=_members(found, units[:top_k]),
        layer_health=_health(found, level),
        violations=[violation_of(found, link) for link in against[:top_k]],
        intra_layer_edges=found.map_links(inner[:top_k]),
        outer_edges=found.map_links(outer),
        above=[found.units[unit] for unit in others if layering.level_of[unit] < level],
        below=[found.units[unit] for unit in others if layering.level_of[unit] > level],
        what_is_missing=found.gaps,
    )
    counts = {"units": len(units), "violations": len(against), "inner links": len(inner)}
    answer = answer.capped(*((min(top_k, count), count, noun) for noun, count in counts.items()))
    if against:
        first = against[0].lines[0]
        step = context.read_call(context.snapshot.in_file(first.source)[0], first.line)
        return answer.then(step, "Read the heaviest violation", "triaging")
    if (largest := found.units[units[0]]).file_count > 1:
        return answer.then(call("layers", scope=largest.path), "Open its largest package", "triaging")
    return answer.then(call("view", file_path=largest.files[0], limit=120), "Read its largest file", "triaging")


def _members(found: Layered, units: Sequence[str]) -> list[Member]:
    up, down, sideways, used = (Counter[str]() for _ in range(4))
    for link in found.layering.links:
        drop = found.layering.drop(link)
        (down if drop > 0 else up if drop else sideways)[link.source] += len(link.lines)
        used[link.target] += len(link.lines)
    return [
        Member(*astuple(found.units[unit]), *(counts[unit] for counts in (up, down, sideways, used))) for unit in units
    ]


def _health(found: Layered, level: int) -> LayerHealth:
    layering = found.layering
    own = [link for link in layering.links if layering.level_of[link.source] == level]
    within = sum(weight for unit, weight in found.inner_weights.items() if layering.level_of.get(unit) == level)
    parts = (
        within + sum(link.weight for link in own if not layering.drop(link)),
        sum(link.weight for link in own if layering.drop(link) < 0),
        sum(link.weight for link in own if layering.drop(link) > 0),
        sum(link.weight for link in layering.violations if layering.level_of[link.source] == level),
    )
    total = sum(parts[:3])
    return LayerHealth(*(round(part / total, 3) if total else None for part in parts))
