"""A disposable key-value cache. Whatever goes wrong with it costs time, never an answer."""

import sqlite3
import threading
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from m1nd_lab.store.connection import connect

MAX_BYTES = 2 * 1024**3
_KEYS_PER_QUERY = 500


class Cache:
    """Bytes by key, in one SQLite file that is emptied when it is damaged or outgrows `MAX_BYTES`."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._connection: sqlite3.Connection | None = None

    def get(self, keys: Iterable[str]) -> dict[str, bytes]:
        wanted, found = list(keys), {}
        with self._forgiving():
            for start in range(0, len(wanted), _KEYS_PER_QUERY):
                batch = wanted[start : start + _KEYS_PER_QUERY]
                sql = f"SELECT key, checksum, value FROM entries WHERE key IN ({','.join('?' * len(batch))})"
                for key, checksum, value in self._open().execute(sql, batch):
                    if isinstance(value, bytes) and zlib.crc32(value) == checksum:
                        found[key] = value
        return found

    def put(self, entries: Mapping[str, bytes]) -> None:
        if not entries:
            return
        rows = [(key, zlib.crc32(value), value) for key, value in entries.items()]
        with self._forgiving(), self._open() as database:
            database.execute("BEGIN IMMEDIATE")
            database.executemany("INSERT OR REPLACE INTO entries VALUES (?, ?, ?)", rows)

    def close(self) -> None:
        with self._lock:
            self._disconnect()

    def _open(self) -> sqlite3.Connection:
        if self._connection is None:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            if self._path.exists() and self._path.stat().st_size > MAX_BYTES:
                self._discard()
            self._connection = connect(self._path)
            self._connection.execute("PRAGMA synchronous=OFF")
            self._connection.execute("CREATE TABLE IF NOT EXISTS entries (key TEXT PRIMARY KEY, checksum, value)")
        return self._connection

    @contextmanager
    def _forgiving(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except (sqlite3.OperationalError, OSError):  # Busy, read-only or out of space.
                self._disconnect()
            except sqlite3.DatabaseError:
                self._discard()

    def _disconnect(self) -> None:
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    def _discard(self) -> None:
        self._disconnect()
        for suffix in ("", "-wal", "-shm"):
            with suppress(OSError):
                Path(f"{self._path}{suffix}").unlink()
