"""What the lock verbs share: finding a caller's lock, and reading its region from today's graph."""

from collections.abc import Iterable, Sequence
from typing import Annotated, Any

from pydantic import Field

from m1nd_lab.analysis.regions import Region, grown, region_of
from m1nd_lab.investigation.locks import Lock
from m1nd_lab.refusal import Call, Refusal, call
from m1nd_lab.source.decoding import Unreadable
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import DECLARED
from m1nd_lab.wording import label_of, quoted

LockId = Annotated[str, Field(max_length=40)]

A_LOCK = {"lock_id": "lock_1"}
MOST_NODES, MOST_EDGES = 2000, 10_000


def step(context: Context, tool: str, **arguments: Any) -> Call:
    return call(tool, **arguments, agent_id=context.caller.signature)


def own_lock(context: Context, lock_id: str) -> Lock:
    locks = context.engine.locks.of(context.caller.author)
    if lock := next((lock for lock in locks if lock.lock_id == lock_id), None):
        return lock
    hint = "A lock belongs to the agent_id that made it, and ends with the session. "
    hint += "Yours follow." if locks else "You have none."
    if locks:  # Never this verb again, which might drop a baseline that the caller did not name.
        following = step(context, "lock_diff", lock_id=locks[-1].lock_id)
    else:
        following = step(context, "lock_create", **context.example(DECLARED["lock_create"])["arguments"])
    raise Refusal("unknown_lock", f"You have no lock {quoted(lock_id)}.", hint, following, candidates=named(locks))


def named(locks: Iterable[Lock]) -> list[str]:
    return [f"{lock.lock_id} {lock.scope} {label_of(lock.roots[0])}" for lock in locks]


def positions(context: Context, node_ids: Iterable[str]) -> list[int]:
    """Of those nodes that the graph still has."""
    return [node for node in map(context.snapshot.position, node_ids) if node is not None]


def around_seeds(context: Context, lock: Lock) -> list[int]:
    return grown(context.snapshot, positions(context, lock.seeds), lock.radius, MOST_NODES)


def lines_in_step(context: Context, path: str) -> Sequence[str] | None:
    """None if the disk does not have the version that the graph has."""
    try:
        text = context.text(path)
    except Unreadable:
        return None
    return text.lines() if text.digest == context.snapshot.files[path].digest else None


def read_region(context: Context, nodes: Sequence[int]) -> Region:
    learned = context.engine.feedback.edge_weights()
    return region_of(context.snapshot, nodes, lambda path: lines_in_step(context, path), learned)


def queued_events(context: Context, lock: Lock) -> int:
    if lock.strategy != "on_learn":
        return lock.events
    events = context.engine.journal.events(since=lock.seq, limit=-1)
    lessons = (event for event in events if event.verb == "learn" and event.outcome == "ok")
    return lock.events + sum(any(node in lock.region.members for node in event.node_ids) for event in lessons)
