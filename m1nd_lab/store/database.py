"""The versioned store for what people and agents wrote."""

import json
import sqlite3
import threading
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec

from m1nd_lab.refusal import Refusal, call
from m1nd_lab.store.connection import connect

# Entry n upgrades format n to n + 1. Released entries never change; add a new one.
MIGRATIONS = (
    """
    CREATE TABLE events (
        seq INTEGER PRIMARY KEY AUTOINCREMENT,
        time REAL NOT NULL,
        author TEXT NOT NULL,
        client TEXT NOT NULL,
        principal TEXT NOT NULL,
        verb TEXT NOT NULL,
        arguments TEXT NOT NULL,
        full_arguments TEXT,
        summary TEXT NOT NULL,
        node_ids TEXT NOT NULL,
        outcome TEXT NOT NULL,
        elapsed_ms REAL NOT NULL,
        result TEXT
    );
    CREATE INDEX events_by_author ON events (author, seq);
    CREATE TABLE blobs (
        hash TEXT PRIMARY KEY,
        size INTEGER NOT NULL,
        last_seq INTEGER NOT NULL,
        cited INTEGER NOT NULL DEFAULT 0,
        data BLOB NOT NULL
    );
    CREATE INDEX blobs_by_age ON blobs (cited, last_seq, size);
    CREATE TABLE agents (principal TEXT PRIMARY KEY, name TEXT NOT NULL, present_until REAL NOT NULL);
    CREATE TABLE requests (
        request_id TEXT PRIMARY KEY,
        principal TEXT NOT NULL,
        client TEXT NOT NULL,
        author TEXT NOT NULL,
        verb TEXT NOT NULL,
        arguments TEXT NOT NULL,
        floor TEXT NOT NULL,
        effect TEXT NOT NULL,
        touches TEXT NOT NULL,
        created REAL NOT NULL,
        expires REAL NOT NULL,
        state TEXT NOT NULL,
        reason TEXT,
        result_seq INTEGER
    );
    CREATE TABLE grants (principal TEXT NOT NULL, verbs TEXT NOT NULL, paths TEXT NOT NULL, expires REAL NOT NULL);
    CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
    CREATE TABLE seeks (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        time REAL NOT NULL,
        author TEXT NOT NULL,
        terms TEXT NOT NULL,
        scores TEXT NOT NULL
    );
    CREATE TABLE feedback (
        time REAL NOT NULL,
        author TEXT NOT NULL,
        query TEXT NOT NULL,
        verdict TEXT NOT NULL,
        strength REAL NOT NULL,
        seek_id INTEGER,
        node_id TEXT NOT NULL,
        seek_rank INTEGER,
        seek_score REAL
    );
    CREATE TABLE associations (
        terms TEXT NOT NULL,
        node_id TEXT NOT NULL,
        weight REAL NOT NULL,
        PRIMARY KEY (terms, node_id)
    );
    CREATE TABLE edge_weights (one TEXT NOT NULL, other TEXT NOT NULL, weight REAL NOT NULL, PRIMARY KEY (one, other));
    CREATE TABLE defects (
        report INTEGER NOT NULL,
        time REAL NOT NULL,
        outcome TEXT NOT NULL,
        author TEXT NOT NULL,
        suspicion TEXT NOT NULL,
        node_id TEXT NOT NULL,
        file_path TEXT NOT NULL,
        PRIMARY KEY (report, node_id)
    )
    """,
    """
    CREATE TABLE records (
        id INTEGER PRIMARY KEY,
        kind TEXT NOT NULL,
        key TEXT NOT NULL,
        data TEXT NOT NULL,
        UNIQUE (kind, key)
    );
    CREATE TABLE readings (
        seq INTEGER NOT NULL,
        file_path TEXT NOT NULL,
        first_line INTEGER NOT NULL,
        last_line INTEGER NOT NULL,
        digest TEXT NOT NULL
    );
    CREATE INDEX readings_by_event ON readings (seq);
    CREATE TABLE replies (seq INTEGER PRIMARY KEY, characters INTEGER NOT NULL);
    CREATE TABLE messages (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        note_id TEXT NOT NULL,
        author TEXT NOT NULL,
        client TEXT NOT NULL,
        recipient TEXT NOT NULL,
        text TEXT NOT NULL
    );
    CREATE TABLE inboxes (
        client TEXT NOT NULL,
        recipient TEXT NOT NULL,
        last_read INTEGER NOT NULL,
        PRIMARY KEY (client, recipient)
    )
    """,
)
FORMAT_VERSION = len(MIGRATIONS)


class Store:
    """One project's SQLite file. Safe to share between threads, and to open from several processes."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lock = threading.RLock()
        self._look_before_opening()
        with self._explained():
            self._connection = connect(path)
            try:
                self._connection.row_factory = sqlite3.Row
                self._upgrade()
            except BaseException:
                self._connection.close()
                raise

    @contextmanager
    def transaction(self, *, flush: bool = True) -> Iterator[sqlite3.Connection]:
        """Write all or nothing. One that is opened inside another is a part of it.

        What was written is on disk when the block ends. Without `flush` it outlasts the process, and outlasts a power
        cut from the next flush on.
        """
        with self._lock, self._explained():
            if self._connection.in_transaction:
                yield self._connection
                return
            try:
                self._connection.execute(f"PRAGMA synchronous={'FULL' if flush else 'NORMAL'}")
                self._connection.execute("BEGIN IMMEDIATE")
                self._known_format(self._connection)  # A newer m1nd Lab may have upgraded it meanwhile.
                yield self._connection
                self._connection.commit()
            except BaseException:
                self._connection.rollback()
                raise

    def query(self, sql: str, *parameters: Any) -> list[sqlite3.Row]:
        with self._lock, self._explained():
            return self._connection.execute(sql, parameters).fetchall()

    def setting(self, name: str, default: Any) -> Any:
        rows = self.query("SELECT value FROM settings WHERE name = ?", name)
        with self.decoding(f"The setting {name!r}"):
            return json.loads(rows[0][0]) if rows else default

    def set_setting(self, name: str, value: Any) -> None:
        with self.transaction() as database:
            database.execute("INSERT OR REPLACE INTO settings VALUES (?, ?)", (name, json.dumps(value)))

    @contextmanager
    def decoding(self, what: str, removal: str | None = None) -> Iterator[None]:
        """Refuse if the block cannot decode what it has read. `removal` is the SQL that gives that up."""
        try:
            yield
        except (ValueError, TypeError, msgspec.DecodeError, zlib.error) as error:
            way_out = (
                f"run this on it to give that up: {removal}" if removal else "move it away to start a new journal."
            )
            raise Refusal(
                "state_unavailable",
                f"{what} in the store {self.path} cannot be read: {str(error)[:200].rstrip('.')}.",
                f"If a newer m1nd Lab wrote it, upgrade. Otherwise restore the file, or {way_out}",
                call("help"),
            ) from None

    def checkpoint(self) -> None:
        """Move the write-ahead log into the main file, as far as other readers allow."""
        self.query("PRAGMA wal_checkpoint(FULL)")

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def _look_before_opening(self) -> None:
        """Opening for writing would change a newer store: it sets the journal mode, and closing empties the log."""
        address = f"{self.path.absolute().as_uri()}?mode=ro"
        with suppress(sqlite3.Error), closing(sqlite3.connect(address, uri=True)) as database:
            self._known_format(database)

    def _known_format(self, database: sqlite3.Connection) -> int:
        version: int = database.execute("PRAGMA user_version").fetchone()[0]
        if version > FORMAT_VERSION:
            raise Refusal(
                "newer_store",
                f"{self.path} has format {version}, and this m1nd Lab reads up to format {FORMAT_VERSION}.",
                "Upgrade m1nd Lab, or pass another state_dir. The file was not changed.",
            )
        return version

    def _upgrade(self) -> None:
        with self.transaction() as database:
            version = self._known_format(database)
            for number, migration in enumerate(MIGRATIONS[version:], version + 1):
                for statement in migration.split(";"):
                    database.execute(statement)
                database.execute(f"PRAGMA user_version={number}")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.DatabaseError as error:
            hint = "Free some disk space or restore the file. To start a new journal, move the file away."
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                hint = "Another process is holding it. Let that one go on, or end it, and try again."
            reason = f"The store {self.path} cannot be used: {str(error)[:200]}."
            raise Refusal("state_unavailable", reason, hint) from error
