"""Typed records of one kind, kept in the store as JSON."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Generic, TypeVar

import msgspec

from m1nd_lab.store.database import Store
from m1nd_lab.store.record import Record

_Kept = TypeVar("_Kept", bound=Record)


class Shelf(Generic[_Kept]):
    """Each method is one transaction, or a part of the one that its thread has open."""

    def __init__(self, store: Store, kind: str, record_type: type[_Kept]) -> None:
        self._store = store
        self._kind = kind
        self._decoder = msgspec.json.Decoder(record_type)

    @contextmanager
    def locked(self) -> Iterator[sqlite3.Connection]:
        """Keep out every other writer, in any process, between a read and the write that rests on it."""
        with self._store.transaction() as database:
            yield database

    def next_number(self) -> int:
        """A number for a new id, from 1. None is given twice."""
        with self.locked():
            number: int = self._store.setting(f"last {self._kind}", 0) + 1
            self._store.set_setting(f"last {self._kind}", number)
        return number

    def put(self, key: str, record: _Kept) -> _Kept:
        with self.locked() as database:
            database.execute(
                "INSERT INTO records (kind, key, data) VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET data = excluded.data",
                (self._kind, key, msgspec.json.encode(record).decode()),
            )
        return record

    def update(self, key: str, change: Callable[[_Kept], _Kept]) -> _Kept | None:
        """Replace a record by a function of itself. None if there is no such record."""
        with self.locked():
            record = self.get(key)
            return None if record is None else self.put(key, change(record))

    def delete(self, key: str) -> bool:
        with self.locked() as database:
            return database.execute("DELETE FROM records WHERE kind = ? AND key = ?", (self._kind, key)).rowcount == 1

    def trim(self, latest: int) -> None:
        """Delete all but the latest records."""
        with self.locked() as database:
            older = "SELECT id FROM records WHERE kind = ? ORDER BY id DESC LIMIT -1 OFFSET ?"
            database.execute(f"DELETE FROM records WHERE id IN ({older})", (self._kind, latest))

    def get(self, key: str) -> _Kept | None:
        rows = self._store.query("SELECT * FROM records WHERE kind = ? AND key = ?", self._kind, key)
        return self._decoded(rows[0]) if rows else None

    def all(self, latest: int = -1) -> list[_Kept]:
        """Every record, or the latest few, in the order in which they were first put."""
        rows = self._store.query("SELECT * FROM records WHERE kind = ? ORDER BY id DESC LIMIT ?", self._kind, latest)
        return [self._decoded(row) for row in reversed(rows)]

    def __len__(self) -> int:
        return int(self._store.query("SELECT count(*) FROM records WHERE kind = ?", self._kind)[0][0])

    def _decoded(self, row: sqlite3.Row) -> _Kept:
        with self._store.decoding(f"The {self._kind} {row['key']!r}", f"DELETE FROM records WHERE id = {row['id']}"):
            return self._decoder.decode(row["data"])
