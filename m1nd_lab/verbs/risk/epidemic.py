from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, ClassVar, Literal

import numpy as np
from pydantic import Field

from m1nd_lab.analysis.cochange import couplings
from m1nd_lab.analysis.contagion import Contacts, Direction, contacts_of
from m1nd_lab.analysis.ghosts import coupled_pairs
from m1nd_lab.graph.slice import Slice, SliceEdge
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.refusal import call
from m1nd_lab.retrieval.ordering import strongest
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Drawing, Listing, Prose, Row
from m1nd_lab.verbs.arguments import ONE_OR_MORE, NodeRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.rows import (
    EdgeRow,
    LanguageCoverage,
    NodeRow,
    coverage_gaps,
    coverage_rows,
    edge_row,
    node_fields,
)
from m1nd_lab.wording import counted, label_of, quoted, spaced

_Share = Annotated[float, Field(ge=0, le=1)]
_Scope = Literal["files", "functions", "all"]
_MOST_GIVEN = 100
_MOST_DRAWN = 12
_MOST_NAMED = 3
_CERTAIN = 0.95
_SATURATED = 0.5  # Of the nodes that are reached.


class Exposed(NodeRow, frozen=True):
    """`infection_probability` ranks exposure, and is no measured chance of a bug.

    `generation` counts the links of `transmission_path`, and `last_link` says what the last of them is.
    """

    infection_probability: float
    generation: int
    contributing_infected: list[str]
    transmission_path: list[str]
    last_link: str

    def row(self) -> Row:
        note, score = self.last_link, self.infection_probability
        if self.generation > 1:
            note += f", from {' > '.join(map(label_of, self.transmission_path[:-2]))}"
        if len(self.contributing_infected) > 1:
            note += f"; near {len(self.contributing_infected)} of the infected"
        return Row(
            self.label, self.file_path, self.line, self.node_id, f"{score:.2g}; {note}", score=score, shown_note=note
        )


class Epidemic(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"predictions": 1}

    predictions: list[Exposed]
    total_exposed: int
    mean_rate: float | None
    unresolved_nodes: list[str]
    unreachable_components: int
    warnings: list[str]
    routes: Slice
    coverage: list[LanguageCoverage]

    def blocks(self) -> list[Block]:
        drawing = [Drawing(self.routes)] if self.routes.edges else []
        warnings = [Prose.of_lines(self.warnings)] if self.warnings else []
        return [*warnings, *drawing, Listing([found.row() for found in self.predictions])]


@verb(example={"infected_nodes": ["{node}"]}, stages=("diagnose",), cues="bug spread exposure buggy contagion suspects")
def epidemic(
    context: Context,
    infected_nodes: Annotated[list[NodeRef], Field(min_length=1, max_length=_MOST_GIVEN), ONE_OR_MORE],
    *,
    recovered_nodes: Annotated[list[NodeRef], Field(max_length=_MOST_GIVEN), ONE_OR_MORE] | None = None,
    infection_rate: _Share | None = None,
    recovery_rate: _Share = 0,
    iterations: Annotated[int, Field(ge=1, le=500)] = 50,
    direction: Direction = "both",
    top_k: Annotated[int, Field(ge=1, le=500)] = 20,
    auto_calibrate: bool = True,
    scope: _Scope = "all",
    min_probability: _Share = 0.001,
) -> Epidemic:
    """Given these buggy nodes, where should I look next?

    Spreads an infection along calls, imports and other uses, and between files that change together. The figure ranks
    exposure; it is not the chance of a bug.

    Args:
        infected_nodes: The nodes known to be buggy. A file or a type stands for all that it holds.
        recovered_nodes: Nodes that are fixed or checked. Nothing spreads to them or through them.
        infection_rate: The chance that a link infects in one round. By default, the weight of its edge.
        recovery_rate: The chance that a node stops infecting after each round.
        iterations: How many rounds to run.
        direction: `forward` spreads to what a node uses, and `backward` to its users.
        top_k: The most nodes to return.
        auto_calibrate: Lower the rate, most of all at hubs and into tests, so that the ranking does not saturate.
        scope: What to list. A file is as exposed as the most exposed node in it.
        min_probability: The least exposure to list.
    """
    snapshot = context.snapshot
    infected, unresolved = _resolved(context, infected_nodes)
    if not infected:
        context.node(infected_nodes[0], "infected_nodes")
    recovered, unknown = _resolved(context, recovered_nodes or ())
    unresolved += unknown
    sources, immune = _states(snapshot, infected, recovered)
    seeds = sorted({node for nodes in sources.values() for node in nodes})
    pairs = coupled_pairs(couplings(snapshot, context.history), 0, None)[0]
    cochange = {(pair.first, pair.second): pair.strength for pair in pairs}
    contacts = contacts_of(snapshot, seeds, immune, cochange, direction, infection_rate, calibrate=auto_calibrate)
    exposure = contacts.spread(seeds, recovery_rate, iterations, context.progress)
    exposure[seeds] = 0
    ranked = _ranked(snapshot, exposure, seeds, scope, min_probability)
    rows, routes = _rows(snapshot, contacts, sources, exposure, ranked[:top_k])

    warnings = [_left_out(context, reference) for reference in unresolved[:_MOST_NAMED]]
    warnings += [
        f"{snapshot.nodes[node].qualname} is also recovered, so it infects nothing."
        for node in infected
        if node in recovered
    ][:_MOST_NAMED]
    reached, certain = int((exposure > 0).sum()), int((exposure >= _CERTAIN).sum())
    if certain > max(1, _SATURATED * reached):
        remedy = "Use fewer iterations" if auto_calibrate else "Use auto_calibrate or a lower rate"
        warnings.append(
            f"Saturated: {certain:,} of {reached:,} nodes are above {_CERTAIN}, so their order says little. {remedy}."
        )
    origin = snapshot.nodes[infected[0]].qualname if len(infected) == 1 else counted(len(infected), "infected node")
    answer = Epidemic(
        summary=f"{counted(len(ranked), 'file' if scope == 'files' else 'node')} exposed to {origin}, "
        f"{rows[0].label} most. The figures rank exposure, and are not chances of a bug."
        if rows
        else f"Nothing is exposed to {origin}: {_why_none(context, seeds, reached)}.",
        predictions=rows,
        total_exposed=len(ranked),
        mean_rate=round(float(contacts.rate.mean()), 6) if len(contacts.rate) else None,
        unresolved_nodes=unresolved,
        unreachable_components=contacts.islands(seeds),
        warnings=warnings,
        routes=routes,
        coverage=coverage_rows(snapshot, infected),
        what_is_missing=[*coverage_gaps(snapshot, infected)[:_MOST_NAMED], *context.history.gaps],
    ).capped((len(rows), len(ranked), "exposed nodes"))
    if rows:
        return answer.then(context.read_call(ranked[0][1]), "Read the most exposed", "triaging")
    if reached:
        return answer.then(context.retry(min_probability=0, scope=None), "List all that is reached", "blocked")
    return answer.then(
        call("impact", node_id=infected_nodes[0] if not unresolved else snapshot.nodes[infected[0]].id),
        "See its possible callers",
        "blocked",
    )


def _resolved(context: Context, references: Sequence[str]) -> tuple[list[int], list[str]]:
    found = {reference: context.nodes_named(reference) for reference in references}
    nodes = list(dict.fromkeys(nodes[0] for nodes in found.values() if len(nodes) == 1))
    return nodes, [reference for reference, nodes in found.items() if len(nodes) != 1]


def _left_out(context: Context, reference: str) -> str:
    return f"Left out {quoted(reference)}: it matches {counted(len(context.nodes_named(reference)), 'node')}."


def _states(snapshot: Snapshot, infected: list[int], recovered: list[int]) -> tuple[dict[int, list[int]], list[int]]:
    """The nodes that each infected one stands for, and the immune. The innermost mention of a node decides."""
    given = [*((node, False) for node in infected), *((node, True) for node in recovered)]
    is_immune: dict[int, bool] = {}
    for node, state in sorted(given, key=lambda entry: -len(snapshot.extent(entry[0]))):
        is_immune |= dict.fromkeys(snapshot.extent(node), state)
    sources = {node: [inner for inner in snapshot.extent(node) if not is_immune[inner]] for node in infected}
    return {node: nodes for node, nodes in sources.items() if nodes}, [n for n, state in is_immune.items() if state]


def _ranked(
    snapshot: Snapshot, exposure: np.ndarray, seeds: list[int], scope: _Scope, least: float
) -> list[tuple[int, int]]:
    """Each node to list, with the one whose exposure it has."""
    nodes = strongest(exposure, max(least, 1e-9))
    if scope != "files":
        return [(node, node) for node in nodes if scope == "all" or snapshot.nodes[node].kind == "function"]
    files, infected = dict[int, int](), set(snapshot.file_of[seeds].tolist())
    for node in nodes:
        files.setdefault(int(snapshot.file_of[node]), node)
    return [(file, node) for file, node in files.items() if file not in infected]


def _why_none(context: Context, seeds: list[int], reached: int) -> str:
    if reached:
        return f"{counted(reached, 'node')} reached, but none within min_probability and scope"
    if not seeds or context.arguments["infection_rate"] == 0:
        return "the rate is zero" if seeds else "it has recovered"
    way = "" if context.arguments["direction"] == "both" else f" {context.arguments['direction']}"
    return f"no known use or shared change leads{way} to code that is neither infected nor recovered"


def _rows(
    snapshot: Snapshot,
    contacts: Contacts,
    sources: dict[int, list[int]],
    exposure: np.ndarray,
    ranked: list[tuple[int, int]],
) -> tuple[list[Exposed], Slice]:
    if not ranked:
        return [], Slice()
    nodes, carriers = snapshot.nodes, [carrier for _, carrier in ranked]
    hops, previous = contacts.routes([node for seeds in sources.values() for node in seeds])
    distances = {
        given: contacts.routes(seeds, hops[carriers].max() + 1)[0][carriers] for given, seeds in sources.items()
    }
    rows, drawn, links = [], dict[int, None](), dict[SliceEdge, None]()
    for rank, (node, carrier) in enumerate(ranked):
        path = [carrier]
        while previous[path[0]] >= 0:
            path.insert(0, int(previous[path[0]]))
        near = [
            given for given in sorted(sources, key=lambda n: distances[n][rank]) if distances[given][rank] <= len(path)
        ]
        last = _link(snapshot, contacts, *path[-2:])
        figure = float(f"{exposure[carrier]:.4g}")
        ids = [nodes[step].id for step in path]
        words = _in_words(last, nodes[path[-2]].id)
        words = words if node == carrier else f"{nodes[carrier].qualname} {words}"
        rows.append(Exposed(*node_fields(nodes[node]), figure, len(path) - 1, [nodes[n].id for n in near], ids, words))
        if rank < _MOST_DRAWN:
            drawn |= dict.fromkeys(path)
            links |= dict.fromkeys(_link(snapshot, contacts, *ends).drawn() for ends in pairwise(path))
    picture = (NodeRow(*node_fields(nodes[n])).drawn("neighbour" if hops[n] else "focus", int(hops[n])) for n in drawn)
    return rows, Slice(tuple(picture), tuple(links))


def _link(snapshot: Snapshot, contacts: Contacts, sender: int, receiver: int) -> EdgeRow:
    ids = snapshot.nodes[sender].id, snapshot.nodes[receiver].id
    if contacts.by_cochange(sender, receiver):
        return EdgeRow(*ids, "co-change", "inferred")
    for source, target in ((receiver, sender), (sender, receiver)):
        rows = snapshot.outgoing.of(source)
        for row in rows[snapshot.edges.target[rows] == target].tolist():
            if snapshot.relation_of(row) != "contains":
                return edge_row(snapshot, row)
    return EdgeRow(*ids, "implied", "inferred")


def _in_words(link: EdgeRow, sender: str) -> str:
    """What a node is to the one that infected it."""
    if link.relation == "co-change":
        return f"changes with the file of {label_of(sender)}"
    if link.relation == "implied":
        return f"meets {label_of(sender)} through a constructor or an override"
    passive = {"calls": "called", "imports": "imported", "inherits": "inherited", "overrides": "overridden"}
    if link.source == sender:
        return f"{passive.get(link.relation, 'used')} by {label_of(sender)}"
    return f"{spaced(link.relation)} {label_of(sender)}"
