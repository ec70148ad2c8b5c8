"""Small values that people and agents keep by key, from one session to the next."""

from collections.abc import Sequence
from typing import Any

from m1nd_lab.investigation.callers import Caller
from m1nd_lab.investigation.journal import now_ms
from m1nd_lab.store.database import Store
from m1nd_lab.store.record import Record
from m1nd_lab.store.shelves import Shelf

MOST_ENTRIES = 200


class BootEntry(Record, frozen=True):
    key: str
    value: Any
    tags: list[str]
    source_refs: list[str]
    updated_at_ms: int
    updated_by_agent: str
    client: str

    @property
    def author(self) -> str:
        return self.updated_by_agent


class BootValues:
    def __init__(self, store: Store) -> None:
        self._entries = Shelf(store, "boot value", BootEntry)

    def get(self, key: str) -> BootEntry | None:
        return self._entries.get(key)

    def entries(self) -> list[BootEntry]:
        return sorted(self._entries.all(), key=lambda entry: entry.key)

    def has_room_for(self, key: str) -> bool:
        return len(self._entries) < MOST_ENTRIES or self.get(key) is not None

    def put(
        self, caller: Caller, key: str, value: Any, tags: Sequence[str], source_refs: Sequence[str]
    ) -> BootEntry | None:
        """None if there is no room for another key."""
        entry = BootEntry(key, value, list(tags), list(source_refs), now_ms(), caller.author, caller.client)
        with self._entries.locked():
            return self._entries.put(key, entry) if self.has_room_for(key) else None

    def delete(self, key: str) -> bool:
        return self._entries.delete(key)

    def __len__(self) -> int:
        return len(self._entries)
