from typing import Annotated, ClassVar

from pydantic import Field

from m1nd_lab.retrieval.activation import WEIGHTS, activation, seeds_of
from m1nd_lab.retrieval.ordering import strongest
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Listing, Row
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.retrieval.activate import Seed, learned_edges, seed_rows, why_no_seed
from m1nd_lab.verbs.retrieval.seek import Query, bias_for, exact_search, matched, model_gaps, require_words, seek_call
from m1nd_lab.verbs.rows import NodeRow, coverage_gaps, node_fields
from m1nd_lab.wording import counted, quoted

_MOST_PRIMED = 50
_LEAST_SHARE = 0.1  # Of the strongest node's activation.


class Primed(NodeRow, frozen=True):
    priming_strength: float


class WarmedUp(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"priming_nodes": 1}

    seeds: list[Seed]
    priming_nodes: list[Primed]
    total_seeds: int
    total_priming: int
    replaced: int

    def blocks(self) -> list[Block]:
        seeds = {seed.node_id for seed in self.seeds}
        rows = [
            Row(
                row.label, row.file_path, None if row.kind == "file" else row.line, row.node_id,
                f"{row.priming_strength:+.2f}" + ", seed" * (row.node_id in seeds), tags=[row.kind],
                score=row.priming_strength, shown_note="matches the task" if row.node_id in seeds else "lies near it",
            )
            for row in self.priming_nodes
        ]  # fmt: skip
        return [Listing(rows, shown_title="What each gains in a ranking")]


@verb(
    example={"task_description": "{name}"},
    stages=("orient", "plan"),
    cues="prime priming bias boost warm focus upcoming",
    writes="session",
)
def warmup(
    context: Context, task_description: Query, *, boost_strength: Annotated[float, Field(ge=0, le=1)] = 0.15
) -> WarmedUp:
    """Which code should my next searches favour?

    Primes up to 50 nodes around a task. Where they match a query, your `seek` and `activate` rank them higher, until
    your next warmup or the end of the session. Other agents' rankings do not change.

    Args:
        task_description: What you are about to work on.
        boost_strength: The priming of the node that is closest to the task; the others get less. 0 ends the priming.
    """
    require_words(context, task_description, "task_description", "Say what you are about to work on.")
    snapshot = context.snapshot
    matches = matched(context, task_description)
    feedback = bias_for(context, task_description).without_priming()
    seeds, rows = seeds_of(feedback.applied(matches.relevance)), []
    if seeds and boost_strength:
        found = activation(snapshot, matches, seeds, learned_edges(context), None, WEIGHTS, discount_hubs=True)
        levels = feedback.applied(found.total)
        rows = [
            Primed(*node_fields(snapshot.nodes[node]), round(float(boost_strength * levels[node] / levels.max()), 4))
            for node in strongest(levels, _LEAST_SHARE * levels.max(), _MOST_PRIMED)
        ]
    author = context.caller.author
    replaced = context.engine.priming.replace(author, {row.node_id: row.priming_strength for row in rows})
    cause = why_no_seed(matches) if boost_strength else "boost_strength is 0"
    outcome = (
        f"Primed {counted(len(rows), 'node')} around {quoted(task_description)} for {author}"
        if rows
        else f"Nothing is primed for {quoted(task_description)}: {cause}"
    )
    answer = WarmedUp(
        summary=f"{outcome}." + " The earlier priming has ended." * bool(replaced),
        seeds=seed_rows(snapshot, seeds),
        priming_nodes=rows,
        total_seeds=len(seeds),
        total_priming=len(rows),
        replaced=replaced,
        what_is_missing=model_gaps(context, matches) + coverage_gaps(snapshot, seeds),
    )
    if not seeds:
        return answer.then(*exact_search(task_description))
    return answer.then(seek_call(context, task_description.strip()[:500]), "Search for the task", "triaging")
