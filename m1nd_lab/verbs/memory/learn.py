from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, ClassVar

from pydantic import Field

from m1nd_lab.analysis.links import linked_pairs
from m1nd_lab.investigation.authority import Need
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.retrieval.feedback import HEAVIEST, LIGHTEST, Verdict
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Row
from m1nd_lab.verbs.arguments import ONE_OR_MORE, NodeRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import Approval, verb
from m1nd_lab.verbs.retrieval.seek import Query, require_words, seek_call, seek_scores
from m1nd_lab.verbs.rows import NodeRow, node_fields
from m1nd_lab.wording import clipped, counted, first_of, quoted

_AS_DEFECT: dict[Verdict, str] = {
    "correct": "a confirmed defect",
    "partial": "a partly confirmed defect",
    "wrong": "a false alarm",
}
_MOST_NAMED = 3


class Taught(NodeRow, frozen=True):
    """Ranks and scores are those of a plain `seek`, and null where it leaves the node out. A defect has none."""

    rank_before: int | None = None
    rank_after: int | None = None
    score_before: float | None = None
    score_after: float | None = None
    weight_before: float | None = None
    weight_after: float | None = None


class Learned(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"nodes": 1, "ids_not_found": 1}

    feedback: Verdict
    defect: bool
    nodes: list[Taught]
    nodes_found: int
    ids_not_found: list[str]
    edges_modified: int = 0
    trust_records_updated: int = 0

    def blocks(self) -> list[Block]:
        rows = [
            Row(row.label, row.file_path, row.line, row.node_id, _note(row), score=row.score_after)
            for row in self.nodes
        ]
        return [Listing(rows), Listing([Row(clipped(name, 200)) for name in self.ids_not_found], "Not found")]


def _need(context: Context, arguments: Mapping[str, Any]) -> Need | None:
    if not context.snapshot.files:
        return None
    query, feedback = arguments["query"], arguments["feedback"]
    nodes = [context.snapshot.nodes[node] for node in _resolved(context, query, arguments["node_ids"])[0]]
    # An approval is for these nodes, so it lapses if the references come to mean others.
    touches: dict[str, str] = defaultdict(str)
    for node in nodes:
        touches[node.file_path] += f"{node.id}\n"
    names = first_of((node.qualname for node in nodes), _MOST_NAMED)
    if arguments["defect"]:
        return Need("scoped", f"Recording {quoted(query)} as {_AS_DEFECT[feedback]} in {names}", dict(touches))
    effect = f"Marking {names} as {feedback} for {quoted(query)} at strength {arguments['strength']:g}"
    return Need("scoped", effect, dict(touches))


@verb(
    example={"query": "{name}", "feedback": "correct", "node_ids": ["{node}"]},
    stages=("review", "handoff"),
    cues="feedback teach correct wrong irrelevant ranking rerank confirm false alarm",
    writes="store",
    approval=Approval("every call", _need),
)
def learn(
    context: Context,
    query: Query,
    feedback: Verdict,
    node_ids: Annotated[list[NodeRef], ONE_OR_MORE, Field(min_length=1, max_length=500)],
    *,
    strength: Annotated[float, Field(ge=0, le=HEAVIEST)] = 0.2,
    defect: bool = False,
) -> Learned:
    """Was this result right?

    Moves these nodes up or down in `seek` and `activate`, for this query and similar ones, and for everyone. The
    edges among the nodes gain or lose weight too. Feedback outlasts a re-index and a restart.

    Args:
        query: The query that the feedback is about or, with `defect`, the suspected bug.
        feedback: `partial` gives every node half the credit of `correct`.
        node_ids: The nodes: ids, paths, `path:line` or unique names.
        strength: How far each weight moves. Weights start at 1, and stay between 0.05 and 3.
        defect: Record a confirmed bug (`correct`) or a false alarm (`wrong`) for `trust`, and change no ranking.
    """
    snapshot, memory, author = context.snapshot, context.engine.feedback, context.caller.author
    positions, unknown = _resolved(context, query, node_ids)
    nodes = [snapshot.nodes[node] for node in positions]
    subject = nodes[0].qualname if len(nodes) == 1 else counted(len(nodes), "node")
    skipped = f"; {counted(len(unknown), 'id')} not found" * bool(unknown)
    if defect:
        memory.record_defect(author, query, feedback, nodes)
        return Learned(
            summary=f"Recorded {_AS_DEFECT[feedback]} in {subject}{skipped}. No ranking changed.",
            feedback=feedback,
            defect=True,
            nodes=[Taught(*node_fields(node)) for node in nodes],
            nodes_found=len(nodes),
            ids_not_found=unknown,
            trust_records_updated=len(nodes),
        ).then(call("trust", scope="all"), "See the record", "proving")

    before = _places(context, query)
    pairs = [(snapshot.nodes[one].id, snapshot.nodes[other].id) for one, other in linked_pairs(snapshot, positions)]
    lesson = memory.teach(author, query, feedback, strength, [node.id for node in nodes], pairs)
    after, rows = _places(context, query), []
    for node in nodes:
        (rank, score), (new_rank, new_score) = (places.get(node.id, (None, None)) for places in (before, after))
        rows.append(Taught(*node_fields(node), rank, new_rank, score, new_score, *lesson.weights[node.id]))
    changes = (
        [_move(rows[0])] if len(rows) == 1 else [f"{sum(r.rank_before != r.rank_after for r in rows)} changed rank"]
    )
    changes += [f"{counted(lesson.edges_modified, 'edge')} reweighted"] * bool(lesson.edges_modified)
    stuck = sum(row.weight_before == row.weight_after for row in rows)
    cause = f"the limit is {LIGHTEST if feedback == 'wrong' else HEAVIEST:g}" if strength else "strength is 0"
    return Learned(
        summary=f"Marked {subject} as {feedback} for {quoted(query)}: {', '.join(changes)}{skipped}.",
        feedback=feedback,
        defect=False,
        nodes=rows,
        nodes_found=len(nodes),
        ids_not_found=unknown,
        edges_modified=lesson.edges_modified,
        what_is_missing=[f"{counted(stuck, 'weight')} did not move; {cause}."] * bool(stuck),
    ).then(seek_call(context, query), "See the new ranking", "proving")


def _resolved(context: Context, query: str, references: Sequence[str]) -> tuple[list[int], list[str]]:
    """The nodes that are meant, and the references that mean none."""
    require_words(context, query, "query", "Give the query that the feedback is about.")
    found = {reference: context.nodes_named(reference) for reference in references}
    doubtful = [reference for reference, nodes in found.items() if len(nodes) > 1]
    if doubtful or not any(found.values()):
        try:
            context.node((doubtful or references)[0], "node_ids")
        except Refusal as refusal:
            # The usual mended call would store feedback on a guess.
            step = seek_call(context, query)
            raise Refusal(refusal.code, refusal.reason, refusal.hint, step, **refusal.details) from None
    nodes = dict.fromkeys(nodes[0] for nodes in found.values() if nodes)
    return list(nodes), [reference for reference, nodes in found.items() if not nodes]


def _places(context: Context, query: str) -> dict[str, tuple[int, float]]:
    return {node_id: (rank, score) for rank, (node_id, score) in enumerate(seek_scores(context, query).items(), 1)}


def _move(row: Taught) -> str:
    if row.rank_before == row.rank_after:
        return f"still rank {row.rank_after}" if row.rank_after else "still unranked"
    before, after = (f"rank {rank}" if rank else "unranked" for rank in (row.rank_before, row.rank_after))
    return f"from {before} to {after}"


def _note(row: Taught) -> str:
    return "" if row.weight_after is None else f"{_move(row)}; weight {row.weight_before:g} to {row.weight_after:g}"
