"""What a new trail takes from the journal."""

from collections import defaultdict
from collections.abc import Sequence

import msgspec

from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.investigation.anchors import Anchors
from m1nd_lab.investigation.journal import Event, Journal
from m1nd_lab.investigation.trails import FOUND, MOST_STEPS, READ, Step, Visit, step_of
from m1nd_lab.investigation.visits import nodes_found, nodes_read
from m1nd_lab.store.record import Record

MOST_VISITS = 500
_MOST_READ_IN_A_STEP = 100
_POLLING = ("attention", "request_status", "trail_list")
_SAVING = ("trail_save", "trail_merge")


class _Written(Record, frozen=True):
    note_id: str | None = None


def work_since(journal: Journal, seq_at_start: int) -> list[Event]:
    """Everyone's calls in this session. If it has none yet, those that the last session left unsaved."""
    if events := telling(journal.events(since=seq_at_start, limit=-1)):
        return events
    earlier = journal.events(limit=MOST_STEPS)
    last_save = max((event.seq for event in earlier if event.verb in _SAVING and event.outcome == "ok"), default=0)
    return telling([event for event in earlier if event.seq > last_save])


def telling(events: Sequence[Event]) -> list[Event]:
    """Without polling, and the further pages of replies."""
    return [event for event in events if event.verb not in _POLLING and "cursor" not in event.arguments]


def steps_and_visits(
    events: Sequence[Event], author: str, journal: Journal, snapshot: Snapshot, anchors: Anchors
) -> tuple[list[Step], list[Visit]]:
    """The steps, and the nodes that one author read or found in them: what was read first, and then the latest."""
    read: dict[int, list[int]] = defaultdict(list)
    kept, since = events[-MOST_STEPS:], events[0].seq - 1 if events else journal.last_seq()
    # Asked of the journal, since the further pages of a reply are no steps, but were read all the same.
    mine = {event.seq for event in journal.events(since=since, author=author, limit=-1) if event.author == author}
    seen: dict[int, tuple[float, str]] = {}
    for reading in reversed(journal.readings(since=since)):
        nodes = nodes_read(snapshot, reading)
        read[reading.seq] += nodes
        for node in nodes if reading.seq in mine else ():
            seen.setdefault(node, (READ, "read"))
    for event in reversed(events):
        for node in nodes_found(snapshot, event) if event.seq in mine else ():
            seen.setdefault(node, (FOUND, f"found by {event.verb}"))
    steps = [step_of(event, [snapshot.nodes[n].id for n in read[event.seq][:_MOST_READ_IN_A_STEP]]) for event in kept]
    return steps, [Visit(anchors.of(node), *how) for node, how in list(seen.items())[:MOST_VISITS]]


def steps_by_note(steps: Sequence[Step], journal: Journal) -> dict[str, int]:
    """The step that put each entry on the board."""
    found = {}
    for step in steps:
        is_new_entry = step.verb == "note" and step.outcome == "ok" and "note_id" not in step.arguments
        result = journal.result(step.seq) if is_new_entry else None
        if result and (note_id := msgspec.json.decode(result, type=_Written).note_id):
            found[note_id] = step.seq
    return found
