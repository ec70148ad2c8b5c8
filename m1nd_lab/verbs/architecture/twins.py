from collections.abc import Mapping
from itertools import pairwise
from typing import Annotated, ClassVar

from pydantic import Field

from m1nd_lab.analysis.copies import PAIRS_PER_GROUP, Copies, Listed, Piece, find_copies
from m1nd_lab.indexing.derived import Derivation
from m1nd_lab.languages.shapes import Shape, shape_of
from m1nd_lab.refusal import call
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Picture, Row
from m1nd_lab.verbs.arguments import NodeTypes, PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.scopes import empty_scope
from m1nd_lab.wording import clipped, counted, label_of

_SHAPES = Derivation("Reading syntax trees", shape_of, Shape)
_PAIRS_WITH_SOURCE = 12
_MOST_LINES = 60
_LONGEST_LINE = 240
_LONGEST_GAP = 3  # Lines in a row without code that an excerpt keeps.
_MOST_MEMBERS = 20
_MOST_NAMED = 3


class Span(Record, frozen=True):
    """The first pairs have an `excerpt`: numbered lines, without long comments."""

    label: str
    file_path: str
    line_start: int
    line_end: int
    excerpt: list[tuple[int, str]] = []


class TwinPair(Record, frozen=True):
    """`other_members` are further nodes of its group. Only a group's first pair names them."""

    node_a_id: str
    node_b_id: str
    similarity: float
    structure: float
    callee_overlap: float | None
    shared_properties: list[str]
    span_a: Span
    span_b: Span
    group_size: int
    other_members: list[str]

    def row(self) -> Row:
        one, other = self.span_a, self.span_b
        place = (
            f"line {other.line_start}" if one.file_path == other.file_path else f"{other.file_path}:{other.line_start}"
        )
        notes = [f"{self.similarity:.2f} like {place} {other.label}", *self.shared_properties[:1]]
        notes.append(counted(one.line_end - one.line_start + 1, "line"))
        if self.other_members:
            names = ", ".join(map(label_of, self.other_members[:_MOST_NAMED]))
            notes.append(f"group of {self.group_size} with {names}{', …' * (self.group_size - 2 > _MOST_NAMED)}")
        return Row(one.label, one.file_path, one.line_start, self.node_a_id, "; ".join(notes))


class Twins(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"pairs": 1}

    pairs: list[TwinPair]
    total_pairs: int
    total_groups: int
    nodes_analyzed: int
    trivial_skipped: int
    best_below_threshold: float | None

    def blocks(self) -> list[Block]:
        rows = [pair.row() for pair in self.pairs]
        drawn = [pair for pair in self.pairs if pair.span_a.excerpt and pair.span_b.excerpt]
        return [Picture("twins", drawn), Listing(rows, "Pairs", folded=bool(drawn))]


@verb(example={}, stages=("review", "plan"), cues="duplicate duplicated copied copy paste clones near-copies repeated")
def twins(
    context: Context,
    *,
    similarity_threshold: Annotated[float, Field(ge=0, le=1)] = 0.8,
    top_k: Annotated[int, Field(ge=1, le=1000)] = 50,
    scope: PathRef | None = None,
    node_types: NodeTypes | None = None,
) -> Twins:
    """Which pieces of code are near-copies of each other?

    Compares syntax trees without their names, literals and comments, and then what they call. Product code comes
    first, and a group of many copies gives at most three pairs.

    Args:
        similarity_threshold: The least similarity. A copy in which every name was changed scores 0.85 or more.
        top_k: The most pairs to return.
        scope: A path prefix that both sides must lie in.
        node_types: The kinds to compare, such as `class` or `file`. Functions by default.
    """
    snapshot, prefix, kinds = context.snapshot, context.scope(scope), context.kinds(node_types) or ["function"]
    parsed = [path for path in snapshot.paths_under(prefix) if snapshot.files[path].parsed]
    paths = [path for path in parsed if any(node.kind in kinds for node in snapshot.files[path].nodes)]
    shapes = context.derived(_SHAPES, paths)
    found = find_copies(snapshot, shapes, kinds, similarity_threshold, context.progress)
    pairs = [
        _pair(context, shapes, listed, with_source=rank < _PAIRS_WITH_SOURCE)
        for rank, listed in enumerate(found.listed[:top_k])
    ]
    noun = "function" if kinds == ["function"] else "node"
    answer = Twins(
        summary=_summary(context, found, noun, f" in {prefix.rstrip('/')}" if prefix else "", similarity_threshold),
        pairs=pairs,
        total_pairs=found.pairs,
        total_groups=found.groups,
        nodes_analyzed=found.analysed,
        trivial_skipped=found.trivial,
        best_below_threshold=found.nearest.similarity if found.nearest else None,
        what_is_missing=_gaps(context, paths, shapes, found),
    ).capped((len(pairs), found.pairs, f"pairs, at most {PAIRS_PER_GROUP} of a group"))
    if empty := empty_scope(context, scope):
        return empty.explained(context, answer)
    if pairs:
        step = call("impact", node_id=pairs[0].node_b_id)
        return answer.then(step, "See what uses the first copy, before merging it", "triaging")
    if found.nearest and found.nearest.similarity >= 0.5:
        return answer.then(context.retry(similarity_threshold=found.nearest.similarity), "See that pair", "triaging")
    if prefix or node_types:
        return answer.then(context.retry(scope=None, node_types=None), "Compare all functions", "blocked")
    return answer.then(call("metrics"), "See the code by size instead", "blocked")


def _summary(context: Context, found: Copies, noun: str, where: str, threshold: float) -> str:
    among = f"among {counted(found.analysed, noun)}{where}"
    among += f" ({found.trivial:,} more too trivial to compare)" * bool(found.trivial)
    if found.pairs:
        return f"{counted(found.pairs, 'pair')} of near-copies in {counted(found.groups, 'group')}, {among}."
    if found.nearest is None:
        return f"No two to compare {among}."
    names = " and ".join(context.snapshot.nodes[piece.node].qualname for piece in found.nearest[:2])
    return f"No pair reaches {threshold:g} {among}; the nearest are {names}, at {found.nearest.similarity:g}."


def _gaps(context: Context, paths: list[str], shapes: Mapping[str, Shape], found: Copies) -> list[str]:
    unread = [path for path in paths if path not in shapes]
    damaged = [path for path in shapes if context.snapshot.files[path].problem]
    gaps = [
        f"{counted(len(files), 'file')} {what}: {', '.join(files[:_MOST_NAMED])}{', …' * (len(files) > _MOST_NAMED)}"
        for what, files in (("could not be read", unread), ("parsed only in part", damaged))
        if files
    ]
    if found.uncompared:
        gaps.append(f"{counted(found.uncompared, 'likely pair')} went past the limit on work. Narrow the scope.")
    return gaps


def _pair(context: Context, shapes: Mapping[str, Shape], listed: Listed, *, with_source: bool) -> TwinPair:
    match, nodes = listed.match, context.snapshot.nodes
    one, other = nodes[match.one.node], nodes[match.other.node]
    structure = "same structure" if match.structure == 1 else "similar structure"
    properties = ["same code" if match.is_verbatim(one.name) else structure]
    if callees := match.shared_callees(shapes[one.file_path]):
        properties.append(f"both call {clipped(', '.join(callees), 100)}")
    properties += ["same name"] * (one.name == other.name)
    rest = [] if listed.turn else sorted(set(listed.members) - {match.one.node, match.other.node})
    return TwinPair(
        one.id,
        other.id,
        match.similarity,
        round(match.structure, 3),
        None if match.callee_overlap is None else round(match.callee_overlap, 3),
        properties,
        _span(context, match.one, with_source=with_source),
        _span(context, match.other, with_source=with_source),
        len(listed.members),
        [nodes[node].id for node in rest[:_MOST_MEMBERS]],
    )


def _span(context: Context, piece: Piece, *, with_source: bool) -> Span:
    node, numbers = context.snapshot.nodes[piece.node], list[int]()
    if with_source:
        for line, following in pairwise(sorted({*piece.lines.tolist(), node.line_end, node.line_end + 1})):
            numbers += range(line, following) if following - line <= _LONGEST_GAP + 1 else [line]
    excerpt = [(n, clipped(context.line(node.file_path, n), _LONGEST_LINE)) for n in numbers[:_MOST_LINES]]
    return Span(node.qualname, node.file_path, node.line, node.line_end, excerpt)
