"""A path as it is shown, hop by hop with each source line, and the sites that could hide one."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from m1nd_lab.analysis import connection
from m1nd_lab.analysis.hiding import Hider
from m1nd_lab.analysis.steps import site_of
from m1nd_lab.graph.slice import SliceEdge
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.store.record import Record
from m1nd_lab.text.blocks import Code, Row
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.rows import NodeRow
from m1nd_lab.wording import place_of


class Step(Record, frozen=True):
    """One hop, walked from `source` to `target`. If its direction is `reverse`, `target` is the one that depends."""

    source: str
    target: str
    relation: str
    direction: Literal["forward", "reverse"]
    certainty: str
    through: str | None
    file_path: str
    line: int
    text: str
    by_usage: bool = False
    into_test_double: bool = False  # Product code dispatches to an override outside it.

    def drawn(self) -> SliceEdge:
        ends = (self.source, self.target) if self.direction == "forward" else (self.target, self.source)
        return SliceEdge(*ends, self.relation, self.certainty)


class Route(Record, frozen=True):
    nodes: list[str]
    relations: list[str]
    hops: int
    steps: list[Step]


class DoubtfulSite(NodeRow, frozen=True):
    """`line` is that of the site."""

    reason: str
    text: str

    def row(self) -> Row:
        code = Code(self.file_path, self.line, [self.text])
        return Row(self.label, self.file_path, self.line, self.node_id, self.reason, self.text, code=code)


def doubtful_site(context: Context, hider: Hider) -> DoubtfulSite:
    nodes = context.snapshot.nodes
    node, target = nodes[hider.node], "" if hider.target is None else nodes[hider.target].qualname
    text = context.quote(node.file_path, hider.line)
    return DoubtfulSite(
        node.id, node.qualname, node.kind, node.file_path, hider.line, hider.reason.format(target), text
    )


def route_of(context: Context, path: Sequence[connection.Hop], start_id: str, graph: Snapshot | None = None) -> Route:
    """`graph` is the one that the path was found in, if that is not the static one."""
    steps, snapshot = [], graph or context.snapshot
    for hop in path:
        site, nodes = site_of(snapshot, hop.row, hop.implied), snapshot.nodes
        text = context.quote(site.file_path, site.line)
        direction: Literal["forward", "reverse"] = "reverse" if hop.reverse else "forward"
        ends = nodes[hop.near].id, nodes[hop.far].id
        place = site.file_path, site.line
        doubts = site.by_usage, connection.enters_double(snapshot, hop)
        steps.append(Step(*ends, site.relation, direction, site.certainty, site.through, *place, text, *doubts))
    node_ids = [steps[0].source if steps else start_id, *(step.target for step in steps)]
    return Route(node_ids, [step.relation for step in steps], len(steps), steps)


def site_code(path: str, line: int, text: str, target: str) -> Code | None:
    """A site's line, with the name of what it uses marked."""
    name = re.escape(target.rpartition(".")[2])
    spans = [found.span() for found in re.finditer(rf"\b{name}\b", text)] if name else []
    return Code(path, line, [text], {line: spans} if spans else {}) if text else None


def step_row(step: Step, nodes: Mapping[str, NodeRow]) -> Row:
    edge = step.drawn()
    user = nodes[edge.source]
    note = f"{step.relation} {nodes[edge.target].label}" + (f" through {step.through}" if step.through else "")
    note += ", by usage" * step.by_usage + ", possibly" * (step.certainty == "possible")
    note += ", a test double" * step.into_test_double + ", observed" * (step.certainty == "observed")
    if user.file_path != step.file_path:
        note += f", stated at {place_of(step.file_path, step.line)}"
        return Row(user.label, user.file_path, user.line, edge.source, note, tags=[step.certainty])
    code = site_code(step.file_path, step.line, step.text, nodes[edge.target].label)
    return Row(user.label, step.file_path, step.line, edge.source, note, step.text, [step.certainty], code=code)
