"""The ledger of committed bulk writes, and the dry runs that a commit may be held to."""

import threading
from collections.abc import Mapping, Sequence

import msgspec

from m1nd_lab.investigation.journal import now_ms
from m1nd_lab.source.decoding import digest
from m1nd_lab.store.database import Store
from m1nd_lab.store.record import Record
from m1nd_lab.store.shelves import Shelf

_KEPT_CHANGES = 20
_KEPT_DRY_RUNS = 8


class LedgerChange(Record, frozen=True):
    """`target` is a node's id or a file's path."""

    target: str
    change: str


class LedgerEntry(Record, frozen=True):
    """`changes` are the first few. `batch_id` is that of a write to source, which the owner can undo."""

    number: int
    verb: str
    version: str
    title: str
    author: str
    at_ms: int
    counts: dict[str, int]
    changes: list[LedgerChange]
    batch_id: str | None = None


def version_of(outcomes: Mapping[str, str]) -> str:
    """Stands for everything that a write selects, each with what it is and what it would become."""
    return digest(msgspec.json.encode(sorted(outcomes.items())))[:12]


class BulkWrites:
    def __init__(self, store: Store) -> None:
        self._shelf = Shelf(store, "bulk write", LedgerEntry)
        self._lock = threading.Lock()
        self._dry_runs: dict[str, Mapping[str, str]] = {}

    def entries(self) -> list[LedgerEntry]:
        """Newest first."""
        return self._shelf.all()[::-1]

    def enter(
        self,
        verb: str,
        version: str,
        title: str,
        author: str,
        counts: dict[str, int],
        changes: Sequence[LedgerChange],
        batch_id: str | None = None,
    ) -> None:
        with self._shelf.locked():
            number, first = self._shelf.next_number(), list(changes[:_KEPT_CHANGES])
            entry = LedgerEntry(number, verb, version, title, author, now_ms(), counts, first, batch_id)
            self._shelf.put(str(number), entry)

    def rehearse(self, version: str, outcomes: Mapping[str, str]) -> None:
        with self._lock:
            self._dry_runs.pop(version, None)
            self._dry_runs[version] = outcomes
            if len(self._dry_runs) > _KEPT_DRY_RUNS:
                del self._dry_runs[next(iter(self._dry_runs))]

    def differing(self, version: str, outcomes: Mapping[str, str]) -> list[str]:
        """What is not as that dry run saw it. If the run is not remembered, that is everything."""
        seen = self._dry_runs.get(version, {})
        return sorted(key for key in {*seen, *outcomes} if seen.get(key) != outcomes.get(key))
