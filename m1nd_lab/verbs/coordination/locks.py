"""Making, moving and dropping locks."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated, Literal

from pydantic import Field

from m1nd_lab.analysis.regions import Region, grown
from m1nd_lab.investigation.locks import MOST_LOCKS, Lock, Scope, Strategy, node_keys
from m1nd_lab.refusal import Call, Refusal, call
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Table
from m1nd_lab.verbs.arguments import ONE_OR_MORE, NodeRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.coordination import locking
from m1nd_lab.verbs.coordination.locking import A_LOCK, MOST_EDGES, MOST_NODES, LockId, own_lock, step
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.retrieval.seek import Query, seek_scores
from m1nd_lab.verbs.rows import coverage_gaps
from m1nd_lab.wording import counted, label_of, quoted

_Nodes = Annotated[list[NodeRef], Field(min_length=1, max_length=500), ONE_OR_MORE]

_QUERY_HITS = 10
_NAMED_FILES = 5
_OWN_SCOPES = {"radius": "subgraph", "query": "query_neighborhood", "path_nodes": "path"}
_QUEUES = {
    "manual": "queues no events",
    "on_ingest": "queues an event whenever the graph takes in a change to its files",
    "on_learn": "queues an event whenever learn names one of its nodes",
}


class LockCreated(Answer, frozen=True, kw_only=True):
    """`files` has the number of nodes in each of the region's largest files."""

    lock_id: str
    scope: Scope
    baseline_nodes: int
    baseline_edges: int
    boundary_edges: int
    graph_generation: int
    files: dict[str, int]

    def blocks(self) -> list[Block]:
        ids = [f"file::{path}" for path in self.files]
        return [Table(("files with the most", "nodes"), list(self.files.items()), node_ids=ids, bars="nodes")]


class LockWatched(Answer, frozen=True, kw_only=True):
    lock_id: str
    strategy: Strategy
    previous_strategy: Strategy

    def blocks(self) -> list[Block]:
        return []


class LockRebased(Answer, frozen=True, kw_only=True):
    lock_id: str
    previous_generation: int
    new_generation: int
    baseline_nodes: int
    baseline_edges: int
    watcher_preserved: bool

    def blocks(self) -> list[Block]:
        return []


class LockReleased(Answer, frozen=True, kw_only=True):
    lock_id: str
    released: bool

    def blocks(self) -> list[Block]:
        return []


@verb(
    example={"scope": "subgraph", "root_nodes": ["{node}"], "radius": 1},
    stages=("plan", "edit"),
    cues="remember baseline region pin before someone else edits parallel agents notice changes",
    writes="session",
)
def lock_create(
    context: Context,
    scope: Scope,
    root_nodes: _Nodes,
    *,
    radius: Annotated[int, Field(ge=1, le=4)] = 2,
    query: Query | None = None,
    path_nodes: _Nodes | None = None,
) -> LockCreated:
    """Remember a region as it is now, to ask later what changed in it.

    A lock blocks nobody. It is yours alone, and ends with the session.

    Args:
        scope: What joins the roots: nothing (`node`), all within `radius` (`subgraph`), the best hits of `query`
            and the direct neighbours of both (`query_neighborhood`), or `path_nodes` (`path`).
        root_nodes: Where the region starts. A file or a type brings all that it contains.
        radius: How many uses away, in either direction.
        query: What to seek.
        path_nodes: The nodes of the path.
    """
    snapshot, roots = context.snapshot, context.nodes(root_nodes, "root_nodes")
    seeds = [*roots, *_further_seeds(context, scope, query, path_nodes)]
    reach = {"subgraph": radius, "query_neighborhood": 1}.get(scope, 0)
    nodes = grown(snapshot, seeds, reach, MOST_NODES)
    if (region := _bounded(context, nodes)) is None:
        hint = "Use a smaller radius, or fewer and smaller roots."
        raise Refusal("region_too_large", _too_large("The region has"), hint, _smaller(context, roots, reach))
    root_ids, seed_ids = ([snapshot.nodes[node].id for node in some] for some in (roots, seeds))
    author, locks = context.caller.author, context.engine.locks
    lock = locks.add(
        Lock("", author, scope, root_ids, seed_ids, reach, region, snapshot.generation, node_keys(snapshot))
    )
    if lock is None:
        held = locks.of(author)
        raise Refusal(
            "lock_limit", f"You hold {MOST_LOCKS} locks, which is the limit.", "Release one. The oldest is first.",
            step(context, "lock_release", lock_id=held[0].lock_id), candidates=locking.named(held),
        )  # fmt: skip
    files = Counter(member.node.file_path for member in region.members.values())
    unused = [name for name, owner in _OWN_SCOPES.items() if name in context.given and scope != owner]
    gaps = [f"{name} counts only for the scope {_OWN_SCOPES[name]}." for name in unused]
    return LockCreated(
        summary=f"{lock.lock_id} remembers {_size(region)}.",
        lock_id=lock.lock_id,
        scope=scope,
        baseline_nodes=len(region.members),
        baseline_edges=region.inner_edges,
        boundary_edges=len(region.strands) - region.inner_edges,
        graph_generation=lock.generation,
        files=dict(files.most_common(_NAMED_FILES)),
        what_is_missing=[*gaps, *_behind(region), *coverage_gaps(snapshot, roots)[:3]],
    ).then(step(context, "lock_diff", lock_id=lock.lock_id), "Ask later what has changed")


@verb(
    example=A_LOCK | {"strategy": "on_ingest"},
    after="lock_create",
    stages=("operate",),
    cues="lock queue events strategy",
    writes="session",
)
def lock_watch(
    context: Context, lock_id: LockId, strategy: Literal["manual", "on_ingest", "on_learn", "periodic"]
) -> LockWatched:
    """When should this lock count an event?

    Events wait for the next `lock_diff`, which compares the whole region whatever the strategy.

    Args:
        lock_id: The lock.
        strategy: Never (`manual`), when the graph takes in a change to its files (`on_ingest`), or when `learn`
            names one of its nodes (`on_learn`). `periodic` is refused: that is `daemon_start`.
    """
    lock = own_lock(context, lock_id)
    if strategy == "periodic":
        hint = "Use manual, on_ingest or on_learn. To watch between calls, start the daemon."
        raise Refusal("invalid_params", "A lock has no timer, so it cannot be periodic.", hint, call("daemon_start"))
    snapshot, seq, chosen = context.snapshot, context.engine.journal.last_seq(), strategy

    def watched(old: Lock) -> Lock:
        return replace(old.listening(snapshot, seq), strategy=chosen, events=locking.queued_events(context, old))

    previous = context.engine.locks.update(lock, watched).strategy
    return LockWatched(
        summary=f"{lock_id} {_QUEUES[strategy]}.", lock_id=lock_id, strategy=strategy, previous_strategy=previous
    ).then(step(context, "lock_diff", lock_id=lock_id), "Collect the events and the changes")


@verb(example=A_LOCK, after="lock_create", stages=("edit",), cues="lock accept changes new baseline", writes="session")
def lock_rebase(context: Context, lock_id: LockId) -> LockRebased:
    """Accept the present as a lock's baseline.

    The region is drawn again from its roots. The strategy stays, and queued events go.

    Args:
        lock_id: The lock.
    """
    lock, snapshot = own_lock(context, lock_id), context.snapshot
    nodes = locking.around_seeds(context, lock)
    hint, release = "Release it, and lock another region.", step(context, "lock_release", lock_id=lock_id)
    if not nodes:
        raise Refusal("unknown_node", f"No root of {lock_id} exists any more.", hint, release)
    if (region := _bounded(context, nodes)) is None:
        raise Refusal("region_too_large", _too_large("The region has grown to"), hint, release)
    kept = [root for root in lock.roots if root in region.members]
    lost = [label_of(root) for root in lock.roots if root not in region.members]
    seq, keys = context.engine.journal.last_seq(), node_keys(snapshot)

    def rebased(old: Lock) -> Lock:
        roots = kept or [snapshot.nodes[nodes[0]].id]
        new = replace(old, roots=roots, region=region, generation=snapshot.generation, existing=keys)
        return new.listening(snapshot, seq)

    previous = context.engine.locks.update(lock, rebased)
    return LockRebased(
        summary=f"{lock_id} now remembers {_size(region)}.",
        lock_id=lock_id,
        previous_generation=previous.generation,
        new_generation=snapshot.generation,
        baseline_nodes=len(region.members),
        baseline_edges=region.inner_edges,
        watcher_preserved=previous.strategy != "manual",
        what_is_missing=[f"Roots that no longer exist: {', '.join(lost[:5])}."] * bool(lost) + _behind(region),
    ).then(step(context, "lock_diff", lock_id=lock_id), "Ask later what has changed")


@verb(
    example=A_LOCK,
    after="lock_create",
    stages=("handoff",),
    cues="lock unlock drop forget baseline",
    writes="session",
    needs_graph=False,
)
def lock_release(context: Context, lock_id: LockId) -> LockReleased:
    """Drop a lock, and its queued events.

    Args:
        lock_id: The lock.
    """
    context.engine.locks.release(own_lock(context, lock_id).lock_id)
    left = context.engine.locks.of(context.caller.author)
    answer = LockReleased(
        summary=f"Released {lock_id}; you hold {counted(len(left), 'lock')}.", lock_id=lock_id, released=True
    )
    if left:
        return answer.then(step(context, "lock_diff", lock_id=left[-1].lock_id), "Check the lock that you made last")
    return answer.then(step(context, "attention"), "See what waits for you")


def _further_seeds(context: Context, scope: Scope, query: str | None, path_nodes: list[str] | None) -> list[int]:
    if scope == "path" and path_nodes:
        return context.nodes(path_nodes, "path_nodes")
    if scope == "query_neighborhood" and query:
        if hits := locking.positions(context, list(seek_scores(context, query))[:_QUERY_HITS]):
            return hits
        reason, hint = f"No code matches the query {quoted(query)}.", "Use other words, or another scope."
    elif scope in ("path", "query_neighborhood"):
        reason, hint = (
            f"The scope {scope} needs {'path_nodes' if scope == 'path' else 'query'}.",
            "Give it, or use node.",
        )
    else:
        return []
    raise Refusal("invalid_params", reason, hint, context.retry(scope="node", query=None))


def _bounded(context: Context, nodes: Sequence[int]) -> Region | None:
    region = locking.read_region(context, nodes) if len(nodes) <= MOST_NODES else None
    return region if region and region.inner_edges <= MOST_EDGES else None


def _too_large(opening: str) -> str:
    return f"{opening} over {MOST_NODES:,} nodes or {MOST_EDGES:,} edges."


def _smaller(context: Context, roots: Sequence[int], reach: int) -> Call:
    """The widest region of these roots that fits, or else one symbol of the first."""
    snapshot, plain = context.snapshot, {"query": None, "path_nodes": None}
    for radius in range(max(0, reach - 1), -1, -1):
        if _bounded(context, grown(snapshot, roots, radius, MOST_NODES)):
            return context.retry(scope="subgraph" if radius else "node", radius=radius or None, **plain)
    fitting = next(node for node in snapshot.extent(roots[0]) if len(snapshot.extent(node)) <= MOST_NODES)
    return context.retry(scope="node", root_nodes=[snapshot.nodes[fitting].id], radius=None, **plain)


def _size(region: Region) -> str:
    inside = f"{counted(len(region.members), 'node')} in {counted(len(region.digests), 'file')}"
    crossing = len(region.strands) - region.inner_edges
    return f"{inside}, with {counted(region.inner_edges, 'edge')} inside and {crossing:,} across its boundary"


def _behind(region: Region) -> list[str]:
    paths = sorted({member.node.file_path for member in region.members.values() if member.body is None})
    return [f"The graph is behind the disk in {', '.join(paths[:5])}, so no body there is remembered."] * bool(paths)
