"""What recordings and spans have shown, for as long as the code that they were about stays the same."""

import threading
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

from msgspec import structs

from m1nd_lab.graph.model import Evidence
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.investigation.anchors import Anchor, Anchors
from m1nd_lab.investigation.runtime.attribution import Attributed, How
from m1nd_lab.investigation.runtime.heat import Heat, Usage
from m1nd_lab.investigation.runtime.tracer import Trace
from m1nd_lab.store.database import Store
from m1nd_lab.store.record import Record
from m1nd_lab.store.shelves import Shelf

_KIND = "observation"


class KeptCall(Record, frozen=True, array_like=True):
    """`offset` counts from the caller's first line, so that the caller may move."""

    offset: int
    target: str
    target_digest: str
    how: How
    count: int


class Observation(Record, frozen=True):
    """While the file has `file_digest`, the anchor needs no check."""

    anchor: Anchor
    file_digest: str
    heat: Heat = Heat()
    usage: Usage = Usage()
    calls: list[KeptCall] = []


class ObservedCall(NamedTuple):
    source: int
    target: int
    line: int
    how: How
    times: int


@dataclass(frozen=True)
class Observed:
    """What holds for one snapshot, by position. `graph` is None where no call does."""

    calls: list[ObservedCall] = field(default_factory=list)
    graph: Snapshot | None = None  # The snapshot with the calls that a walk may follow.
    boosts: Mapping[int, float] = field(default_factory=dict)
    lapsed: frozenset[str] = frozenset()  # The ids at both ends of the calls that no longer hold.

    @cached_property
    def times(self) -> Mapping[tuple[int, int], int]:
        """How often one node was seen to call another, from any line."""
        times = Counter[tuple[int, int]]()
        for call in self.calls:
            times[call.source, call.target] += call.times
        return times


_NOTHING = Observed()


def with_calls(snapshot: Snapshot, calls: Iterable[ObservedCall]) -> Snapshot:
    sites = {
        (call.source, call.target, call.line): Evidence.WRAPPED_RUN if call.how == "wrapped" else Evidence.RUN
        for call in calls
    }
    return snapshot.with_calls([(*site, evidence) for site, evidence in sites.items()]) if sites else snapshot


class Observations:
    """Recordings are kept in the store, and spans until the session ends. Each kind cools by its own batches."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._shelf = Shelf(store, _KIND, Observation)
        self._lock = threading.Lock()
        self._loaded: tuple[int, list[Observation]] = (0, [])
        self._spans: tuple[int, Mapping[str, Observation]] = (0, {})
        self._known: WeakKeyDictionary[Snapshot, tuple[tuple[int, int], Observed]] = WeakKeyDictionary()
        self.traces: dict[str, Trace] = {}  # On their way from the end of a block to the call that keeps them.

    def of(self, anchors: Anchors) -> Observed:
        """What still holds for the anchors' snapshot."""
        recordings, (batches, spans) = self._store.setting(f"last {_KIND}", 0), self._spans
        if not recordings and not batches:
            return _NOTHING
        with self._lock:
            known = self._known.get(anchors.snapshot)
            if known is None or known[0] != (recordings, batches):
                if self._loaded[0] != recordings:
                    self._loaded = recordings, self._shelf.all()
                observed = _standing(anchors, self._loaded[1], recordings, spans.values(), batches)
                known = self._known[anchors.snapshot] = (recordings, batches), observed
            return known[1]

    def keep(self, found: Attributed, anchors: Anchors, *, replace: bool) -> dict[str, float]:
        """Add a recording to the earlier ones, or put it in their place. Gives the heat of its nodes."""
        fresh = {
            node.id: Observation(anchor, anchors.digest(node.file_path))
            for node in found.nodes.values()
            if (anchor := anchors.now(node.id, node.file_path))
        }
        made: dict[str, Counter[tuple[int, str, str, How]]] = defaultdict(Counter)
        for site, count in found.sites.items():
            offset = site.line - found.nodes[site.source].line_start
            made[site.source][offset, site.target, fresh[site.target].anchor.digest, site.how] += count
        if not made and not found.usage and not replace:
            return {}
        heat = {}
        with self._shelf.locked():
            batch = self._shelf.next_number()
            if replace:
                self._shelf.trim(0)
            earlier = self._without_lapsed(anchors)
            for node_id in sorted({*made, *found.usage, *(site.target for site in found.sites)}):
                now, usage, calls = fresh[node_id], found.usage.get(node_id, Usage()), made[node_id]
                before = _unless_changed(earlier.get(node_id), now)
                for call in before.calls:
                    calls[call.offset, call.target, call.target_digest, call.how] += call.count
                kept = [KeptCall(*call, count) for call, count in sorted(calls.items())]
                raised = before.heat.raised(usage.heat, batch)
                self._shelf.put(node_id, Observation(now.anchor, now.file_digest, raised, before.usage + usage, kept))
                heat[node_id] = raised.level
        return heat

    def add_spans(
        self, added: Mapping[int, tuple[float, Usage]], anchors: Anchors, boost_strength: float
    ) -> dict[int, tuple[float, Usage]]:
        """Cool the earlier spans, and add this heat and usage to these nodes. Gives the totals of all nodes."""
        with self._lock:
            batch, spans = self._spans[0] + 1, dict(self._spans[1])
            for node, (heat, usage) in added.items():
                anchor = anchors.of(node)
                now = Observation(anchor, anchors.digest(anchor.file_path))
                before = _unless_changed(spans.get(anchor.node_id), now)
                raised = before.heat.raised(heat, batch, boost_strength)
                spans[anchor.node_id] = Observation(anchor, now.file_digest, raised, before.usage + usage)
            self._spans = batch, spans
        placed = ((_position(anchors, kept), kept) for kept in spans.values())
        return {node: (kept.heat.at(batch), kept.usage) for node, kept in placed if node is not None}

    def _without_lapsed(self, anchors: Anchors) -> dict[str, Observation]:
        """Drop what has lapsed from the store, and give the rest."""
        standing = {}
        for kept in self._shelf.all():
            if anchors.digest(kept.anchor.file_path) == kept.file_digest or anchors.standing(kept.anchor) == "fresh":
                standing[kept.anchor.node_id] = kept
            else:
                self._shelf.delete(kept.anchor.node_id)
        for node_id, kept in standing.items():
            calls = [call for call in kept.calls if call.target in standing]
            if len(calls) < len(kept.calls):
                standing[node_id] = self._shelf.put(node_id, structs.replace(kept, calls=calls))
        return standing


def _unless_changed(before: Observation | None, now: Observation) -> Observation:
    return before if before and before.anchor.digest == now.anchor.digest else now


def _position(anchors: Anchors, kept: Observation) -> int | None:
    """None once the node has changed or gone."""
    snapshot, anchor = anchors.snapshot, kept.anchor
    part = snapshot.files.get(anchor.file_path)
    if part is None:
        return None
    holds = part.digest == kept.file_digest or (
        anchors.digest(anchor.file_path) == part.digest and anchors.standing(anchor) == "fresh"
    )
    return snapshot.position(anchor.node_id) if holds else None


def _standing(
    anchors: Anchors, recorded: list[Observation], recordings: int, spans: Iterable[Observation], batches: int
) -> Observed:
    snapshot, calls, lapsed = anchors.snapshot, [], set[str]()
    positions = {(kept.anchor.node_id, kept.anchor.digest): _position(anchors, kept) for kept in recorded}
    boosts: dict[int, float] = {}
    for kept in recorded:
        source = positions[kept.anchor.node_id, kept.anchor.digest]
        if source is not None and kept.usage.calls:
            boosts[source] = kept.heat.boost(recordings)
        for call in kept.calls:
            target = positions.get((call.target, call.target_digest))
            if source is None or target is None:
                lapsed.update({kept.anchor.node_id, call.target})
            else:
                line = snapshot.nodes[source].line_start + call.offset
                calls.append(ObservedCall(source, target, line, call.how, call.count))
    for kept in spans:
        if (node := _position(anchors, kept)) is not None and (boost := kept.heat.boost(batches)):
            boosts[node] = max(boost, boosts.get(node, 0.0))
    calls.sort()
    # Through a wrapper's own calls, each of its callers would reach every function that it wraps.
    followed = [call for call in calls if call.how != "relayed"]
    return Observed(calls, with_calls(snapshot, followed) if followed else None, boosts, frozenset(lapsed))
