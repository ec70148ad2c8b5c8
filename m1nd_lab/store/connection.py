"""Opening SQLite so that several threads and processes can share one file."""

import sqlite3
import time
from pathlib import Path

_BUSY_SECONDS = 30


def connect(path: Path) -> sqlite3.Connection:
    """Open a database in WAL mode, with no implicit transactions. The caller serialises its threads."""
    connection = sqlite3.connect(path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False)
    deadline = time.monotonic() + _BUSY_SECONDS
    while True:
        try:
            connection.execute("PRAGMA journal_mode=WAL")
            return connection
        except sqlite3.Error as error:
            # SQLite does not apply the busy timeout to a change of journal mode.
            if error.sqlite_errorcode != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                connection.close()
                raise
            time.sleep(0.01)
