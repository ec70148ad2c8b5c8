"""The append-only record of who called what, and what came of it."""

import json
import sqlite3
import time
import zlib
from collections.abc import Mapping, Sequence
from datetime import UTC, datetime
from typing import Any, Literal

import msgspec
from msgspec.structs import astuple

from m1nd_lab.investigation.callers import Caller
from m1nd_lab.source.decoding import digest, encodable
from m1nd_lab.store.database import Store
from m1nd_lab.store.record import Record

Outcome = Literal["ok", "refused", "pending", "error"]

RETAINED_BYTES = 256 * 1024**2  # Of stored results, compressed. Events themselves are kept for good.
_INLINE_ARGUMENT_CHARACTERS = 2000
_ABRIDGED_VALUE_CHARACTERS = 200
_EVENTS_BETWEEN_PRUNINGS = 200


class Event(Record, frozen=True):
    """One call. Long `arguments` are abridged here, and kept whole beside the result."""

    seq: int
    time: str
    author: str
    client: str
    verb: str
    arguments: dict[str, Any]
    summary: str
    node_ids: list[str]
    outcome: Outcome
    elapsed_ms: float


class Reading(Record, frozen=True):
    """Lines of source that a call showed to its caller, from a file that then had this digest."""

    seq: int
    file_path: str
    first_line: int
    last_line: int
    digest: str


class Journal:
    def __init__(self, store: Store) -> None:
        self._store = store

    def append(
        self,
        caller: Caller,
        verb: str,
        arguments: Mapping[str, Any],
        summary: str,
        *,
        outcome: Outcome = "ok",
        node_ids: Sequence[str] = (),
        elapsed_ms: float = 0.0,
        result: Record | Mapping[str, Any] | None = None,
    ) -> int:
        """Record a call durably, and return its sequence number."""
        whole = encodable(json.dumps(arguments, default=repr, skipkeys=True, ensure_ascii=False))
        is_long = len(whole) > _INLINE_ARGUMENT_CHARACTERS
        blobs = [
            _pack(whole.encode()) if is_long else None,
            None if result is None else _pack(_as_json(result)),
        ]
        with self._store.transaction() as database:
            seq = database.execute(
                "INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                (
                    time.time(), caller.author, caller.client, caller.principal, encodable(verb),
                    _abridged(whole) if is_long else whole, blobs[0] and blobs[0][0], encodable(summary),
                    json.dumps(node_ids), outcome, elapsed_ms, blobs[1] and blobs[1][0],
                ),
            ).lastrowid or 0  # fmt: skip
            database.executemany(
                "INSERT INTO blobs (hash, size, last_seq, data) VALUES (?, ?, ?, ?) "
                "ON CONFLICT (hash) DO UPDATE SET last_seq = excluded.last_seq",
                [(name, len(data), seq, data) for name, data in filter(None, blobs)],
            )
            if seq % _EVENTS_BETWEEN_PRUNINGS == 0:
                _prune(database)
        return seq

    def record_readings(self, readings: Sequence[Reading]) -> None:
        if readings:
            with self._store.transaction(flush=False) as database:
                database.executemany("INSERT INTO readings VALUES (?, ?, ?, ?, ?)", map(astuple, readings))

    def record_reply(self, seq: int, characters: int) -> None:
        with self._store.transaction(flush=False) as database:
            database.execute("INSERT OR REPLACE INTO replies VALUES (?, ?)", (seq, characters))

    def readings(self, *, since: int = 0, author: str | None = None) -> list[Reading]:
        """The source shown by the calls after `since`, oldest first."""
        rows = self._store.query(
            "SELECT readings.* FROM readings JOIN events USING (seq) WHERE seq > ?1 "
            "AND (?2 IS NULL OR ?2 IN (author, client)) ORDER BY seq",
            since, author,
        )  # fmt: skip
        return [Reading(*row) for row in rows]

    def reply_sizes(self, *, since: int = 0) -> dict[int, int]:
        """By sequence number, the characters of each reply that went out over MCP."""
        return dict(map(tuple, self._store.query("SELECT seq, characters FROM replies WHERE seq > ?", since)))

    def events(self, *, since: int | None = None, author: str | None = None, limit: int = 50) -> list[Event]:
        """The first events after `since`, or else the latest ones. Oldest first either way."""
        rows = self._store.query(
            f"SELECT * FROM events WHERE seq > ?1 AND (?2 IS NULL OR ?2 IN (author, client)) "
            f"ORDER BY seq {'DESC' if since is None else 'ASC'} LIMIT ?3",
            since or 0, author, limit,
        )  # fmt: skip
        return sorted(map(self._event, rows), key=lambda event: event.seq)

    def count(self, *, since: int | None = None, author: str | None = None) -> int:
        sql = "SELECT count(*) FROM events WHERE seq > ?1 AND (?2 IS NULL OR ?2 IN (author, client))"
        return int(self._store.query(sql, since or 0, author)[0][0])

    def last_seq(self) -> int:
        return int(self._store.query("SELECT coalesce(max(seq), 0) FROM events")[0][0])

    def event(self, seq: int) -> Event | None:
        return next(map(self._event, self._store.query("SELECT * FROM events WHERE seq = ?", seq)), None)

    def latest_with(self, argument: str, value: str) -> Event | None:
        """The last call that was answered, and had this value for an argument."""
        sql = "SELECT * FROM events WHERE outcome = 'ok' AND json_extract(arguments, ?) = ? ORDER BY seq DESC LIMIT 1"
        return next(map(self._event, self._store.query(sql, f"$.{argument}", value)), None)

    def was_made_by(self, seq: int, caller: Caller) -> bool:
        return bool(self._store.query("SELECT 1 FROM events WHERE seq = ? AND principal = ?", seq, caller.principal))

    def result(self, seq: int) -> bytes | None:
        """A call's result as JSON, unless it is no longer retained."""
        rows = self._store.query("SELECT data FROM events JOIN blobs ON hash = result WHERE seq = ?", seq)
        with self._store.decoding(f"The result of call {seq}", f"UPDATE events SET result = NULL WHERE seq = {seq}"):
            return zlib.decompress(rows[0][0]) if rows else None

    def arguments(self, event: Event) -> dict[str, Any] | None:
        """A call's arguments, unabridged, unless they are no longer retained."""
        [(name, data)] = self._store.query(
            "SELECT full_arguments, data FROM events LEFT JOIN blobs ON hash = full_arguments WHERE seq = ?", event.seq
        )
        with self._store.decoding(f"The arguments of call {event.seq}"):
            return event.arguments if name is None else data and json.loads(zlib.decompress(data))

    def cite(self, seq: int) -> None:
        """Keep a call's arguments and result whatever the retention limit."""
        with self._store.transaction() as database:
            database.execute(
                "UPDATE blobs SET cited = 1 WHERE hash IN "
                "(SELECT result FROM events WHERE seq = ?1 UNION SELECT full_arguments FROM events WHERE seq = ?1)",
                (seq,),
            )

    def _event(self, row: sqlite3.Row) -> Event:
        with self._store.decoding(f"Call {row['seq']}", f"DELETE FROM events WHERE seq = {row['seq']}"):
            return Event(
                row["seq"], timestamp(row["time"]), row["author"], row["client"], row["verb"],
                json.loads(row["arguments"]), row["summary"], json.loads(row["node_ids"]), row["outcome"],
                row["elapsed_ms"],
            )  # fmt: skip


def _as_json(result: Record | Mapping[str, Any]) -> bytes:
    if isinstance(result, Record):
        return msgspec.json.encode(result)
    return json.dumps(result, ensure_ascii=False).encode(errors="replace")


def _pack(data: bytes) -> tuple[str, bytes]:
    return digest(data), zlib.compress(data, 1)


def _abridged(arguments: str) -> str:
    def short(value: Any) -> Any:
        text = value if isinstance(value, str) else json.dumps(value)
        return value if len(text) <= _ABRIDGED_VALUE_CHARACTERS else f"{text[:_ABRIDGED_VALUE_CHARACTERS]}…"

    return json.dumps({short(name): short(value) for name, value in list(json.loads(arguments).items())[:20]})


def _prune(database: sqlite3.Connection) -> None:
    database.execute(
        "DELETE FROM blobs WHERE rowid IN (SELECT id FROM "
        "(SELECT rowid AS id, sum(size) OVER (ORDER BY last_seq DESC) AS newer FROM blobs WHERE cited = 0) "
        "WHERE newer > ?)",
        (RETAINED_BYTES,),
    )


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def timestamp(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).isoformat(timespec="seconds")
