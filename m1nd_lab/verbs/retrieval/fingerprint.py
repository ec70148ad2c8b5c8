from typing import Annotated, ClassVar

from pydantic import Field

from m1nd_lab.analysis import responses
from m1nd_lab.analysis.responses import FEWEST_ANSWERED, FEWEST_LINKS, Alike, Responses
from m1nd_lab.graph.lookup import sure_reference
from m1nd_lab.graph.slice import Slice, SliceEdge
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.refusal import call
from m1nd_lab.retrieval.activation import seeds_of
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Drawing, Listing, Row
from m1nd_lab.verbs.arguments import ONE_OR_MORE, NodeRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.retrieval.seek import matched
from m1nd_lab.verbs.rows import LanguageCoverage, NodeRow, coverage_gaps, coverage_rows, node_fields
from m1nd_lab.wording import counted, label_of, place_of, quoted

_MOST_ROWS = 20
_MOST_SHARED = 4
_ENOUGH_PROBES = 5


class Shared(Record, frozen=True):
    """The first few of the nodes that use both, and of those that both use."""

    users: list[str]
    total_users: int
    used: list[str]
    total_used: int

    def note(self, *, directly_connected: bool) -> str:
        notes = [
            f"{words} {', '.join(map(label_of, ids[:2]))}" + f" +{total - 2}" * (total > 2)
            for words, ids, total in (
                ("both used by", self.users, self.total_users),
                ("both use", self.used, self.total_used),
            )
            if ids
        ]
        return "; ".join(notes + ["one uses the other"] * directly_connected) or "no neighbour in common"


class Equivalent(NodeRow, frozen=True):
    cosine_similarity: float
    directly_connected: bool
    shared: Shared

    def row(self) -> Row:
        shared, cosine = self.shared.note(directly_connected=self.directly_connected), self.cosine_similarity
        note = f"{cosine:.2f}; {shared}"
        return Row(self.label, self.file_path, self.line, self.node_id, note, score=cosine, shown_note=shared)


class EquivalentPair(Record, frozen=True):
    node_a: str
    node_b: str
    cosine_similarity: float
    directly_connected: bool
    shared: Shared
    place_a: NodeRow
    place_b: NodeRow

    def row(self) -> Row:
        one, other = self.place_a, self.place_b
        place = f"line {other.line}" if one.file_path == other.file_path else place_of(other.file_path, other.line)
        shared = self.shared.note(directly_connected=self.directly_connected)
        note = f"{self.cosine_similarity:.2f} like {place} {other.label}; {shared}"
        return Row(one.label, one.file_path, one.line, one.node_id, note)

    def shown_row(self) -> Row:
        one, other = self.place_a, self.place_b
        place = other.line if one.file_path == other.file_path else place_of(other.file_path, other.line)
        shared = self.shared.note(directly_connected=self.directly_connected)
        note = f"{place_of(one.file_path, one.line)} and {place}: {shared}"
        return Row(f"{one.label} ≈ {other.label}", node_id=one.node_id, note=note, score=self.cosine_similarity)


class Fingerprint(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"equivalents": 1, "equivalent_pairs": 1}

    target_node: str | None
    equivalents: list[Equivalent]
    equivalent_pairs: list[EquivalentPair]
    total_pairs: int
    nodes_compared: int
    best_below_threshold: float | None
    first_pair: Slice
    coverage: list[LanguageCoverage]

    def rows(self) -> list[Equivalent] | list[EquivalentPair]:
        return self.equivalents or self.equivalent_pairs

    def blocks(self) -> list[Block]:
        drawing = [Drawing(self.first_pair)] if self.first_pair.edges else []
        pairs = [] if self.equivalents else self.equivalent_pairs
        return [
            *drawing,
            Listing([found.row() for found in self.equivalents]),
            Listing([pair.row() for pair in pairs], in_views=False),
            Listing([pair.shown_row() for pair in pairs], in_text=False),
        ]


@verb(example={}, stages=("find", "review"), cues="same role equivalent counterpart interchangeable siblings parallel")
def fingerprint(
    context: Context,
    *,
    target_node: NodeRef | None = None,
    similarity_threshold: Annotated[float, Field(ge=0, le=1)] = 0.85,
    probe_queries: Annotated[list[Annotated[str, Field(max_length=1000)]], Field(max_length=32), ONE_OR_MORE]
    | None = None,
) -> Fingerprint:
    """Which nodes play the same role?

    Two nodes of one kind are alike if they respond alike to activation, which comes down to having the same users and
    using the same things. Their text is not read: `twins` finds copied code.

    Args:
        target_node: The node to find equivalents of. Without it, the best pairs of the project.
        similarity_threshold: The least cosine between two nodes' responses.
        probe_queries: Topics to probe with, in place of the fixed sample. Give five or more.
    """
    snapshot = context.snapshot
    target = None if target_node is None else context.node(target_node, "target_node")
    found, gaps = _probed(context, probe_queries) if probe_queries else (responses.to_fixed_probes(snapshot), [])
    if target is None:
        compared, total = found.nearest_pairs(similarity_threshold, context.progress)
        alike = responses.varied(snapshot, [p for p in compared if p.cosine >= similarity_threshold], _MOST_ROWS)
    else:
        compared = found.cosines_with(target) or []
        alike = [pair for pair in compared if pair.cosine >= similarity_threshold]
        alike, total = alike[:_MOST_ROWS], len(alike)
        gaps += coverage_gaps(snapshot, [target])
    nearest = None if alike else max(compared, key=lambda pair: pair.cosine, default=None)
    pairs = [_pair(snapshot, pair) for pair in alike]
    answer = Fingerprint(
        summary=_summary(context, found, target, total, nearest),
        target_node=None if target is None else snapshot.nodes[target].id,
        equivalents=[] if target is None else [_equivalent(snapshot, *both) for both in zip(alike, pairs, strict=True)],
        equivalent_pairs=pairs if target is None else [],
        total_pairs=total,
        nodes_compared=len(found.nodes),
        best_below_threshold=nearest.cosine if nearest else None,
        first_pair=_drawn(snapshot, alike[0]) if alike else Slice(),
        coverage=coverage_rows(snapshot, None if target is None else [target]),
        what_is_missing=gaps,
    ).capped((len(alike), total, "pairs" if target is None else "equivalents"))
    if alike:
        return answer.then(context.read_call(alike[0].other), "Read the most alike", "triaging")
    if nearest and nearest.cosine > 0:
        return answer.then(context.retry(similarity_threshold=nearest.cosine), "See the nearest", "triaging")
    if probe_queries:
        return answer.then(context.retry(probe_queries=None), "Use the fixed probes", "blocked")
    if target is None:
        return answer.then(call("twins"), "Compare the code itself", "blocked")
    return answer.then(call("impact", node_id=sure_reference(snapshot, target)), "See what it is linked to", "blocked")


def _probed(context: Context, queries: list[str]) -> tuple[Responses, list[str]]:
    seeds = {
        query: seeds_of(matched(context, query).relevance) if query.strip() else {} for query in dict.fromkeys(queries)
    }
    probes, idle = (
        [found for found in seeds.values() if found],
        [quoted(q, 30) for q, found in seeds.items() if not found],
    )
    gaps = [f"Nothing matches {', '.join(idle)}."] * bool(idle)
    if len(probes) < _ENOUGH_PROBES:
        gaps.append(
            f"With {counted(len(probes), 'probe')}, unrelated nodes can respond alike. Give {_ENOUGH_PROBES} or more."
        )
    return responses.to_seeds(context.snapshot, probes), gaps


def _summary(context: Context, found: Responses, target: int | None, total: int, nearest: Alike | None) -> str:
    nodes, threshold = context.snapshot.nodes, context.arguments["similarity_threshold"]
    enough = (
        f"answers {FEWEST_ANSWERED} of the probes"
        if context.arguments["probe_queries"]
        else f"has {FEWEST_LINKS} links"
    )
    if target is not None and target not in found.nodes:
        return f"{nodes[target].qualname} responds too little to compare: that takes a node that {enough}."
    among = f"among {counted(len(found.nodes), 'responsive node')}"
    if total and target is None:
        return f"{counted(total, 'pair')} with the same place in the graph, {among}."
    if total and target is not None:
        return (
            f"{counted(total, nodes[target].kind + ' node')} with the place of {nodes[target].qualname} in the graph."
        )
    if nearest is None:
        return f"No two of a kind to compare {among}; a node counts if it {enough}."
    names = f"{nodes[nearest.one].qualname} and {nodes[nearest.other].qualname}"
    return f"No pair reaches {threshold:g} {among}; the nearest are {names}, at {nearest.cosine:g}."


def _pair(snapshot: Snapshot, alike: Alike) -> EquivalentPair:
    one, other = snapshot.nodes[alike.one], snapshot.nodes[alike.other]
    users, used, is_linked = responses.shared_ends(snapshot, alike.one, alike.other)
    user_ids, used_ids = ([snapshot.nodes[node].id for node in nodes[:_MOST_SHARED]] for nodes in (users, used))
    shared, places = Shared(user_ids, len(users), used_ids, len(used)), (NodeRow(*node_fields(n)) for n in (one, other))
    return EquivalentPair(one.id, other.id, alike.cosine, is_linked, shared, *places)


def _equivalent(snapshot: Snapshot, alike: Alike, pair: EquivalentPair) -> Equivalent:
    return Equivalent(*node_fields(snapshot.nodes[alike.other]), alike.cosine, pair.directly_connected, pair.shared)


def _drawn(snapshot: Snapshot, alike: Alike) -> Slice:
    """A pair, between the users and the dependencies that it shares."""
    nodes, ends = snapshot.nodes, (alike.one, alike.other)
    users, used = (found[:_MOST_SHARED] for found in responses.shared_ends(snapshot, *ends)[:2])
    roles = dict.fromkeys(ends, "focus") | dict.fromkeys(users, "dependent") | dict.fromkeys(used, "dependency")
    links = [*((user, end) for user in users for end in ends), *((end, node) for node in used for end in ends)]
    return Slice(
        tuple(NodeRow(*node_fields(nodes[node])).drawn(role, int(role != "focus")) for node, role in roles.items()),
        tuple(SliceEdge(nodes[source].id, nodes[target].id, "uses") for source, target in links),
    )
