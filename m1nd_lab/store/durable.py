"""Plain files that several processes write, and that survive a kill or a power cut at any moment."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from m1nd_lab.refusal import Refusal, call

_LOCK_WAIT_SECONDS = 60


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other writers out of a folder. SQLite's lock works between threads too, and ends with its process."""
    make_folder(folder)
    file = folder / ".lock"
    with ExitStack() as held:
        try:
            lock = sqlite3.connect(file, timeout=_LOCK_WAIT_SECONDS, isolation_level=None)
            held.callback(lock.close)
            lock.execute("PRAGMA journal_mode = OFF")
            lock.execute("BEGIN IMMEDIATE")
        except sqlite3.Error as error:
            hint = "It holds no data, so delete it, or mend the folder's permissions."
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                hint = "Another process is writing. Let it finish, or end it."
            reason = f"The lock {file} cannot be taken: {error}."
            raise Refusal("state_unavailable", reason, hint, call("help")) from None
        yield


def write_durably(file: Path, data: bytes) -> None:
    """Replace a file whole, and return once it is on disk. The caller holds the lock of its folder."""
    make_folder(file.parent)
    staged = file.with_name(".staged")  # One name, so that killed writers leave no pile behind.
    with open(staged, "wb") as stream:
        stream.write(data)
        stream.flush()
        os.fsync(stream.fileno())
    os.replace(staged, file)
    flush_folder(file.parent)


def make_folder(folder: Path) -> None:
    if not folder.is_dir():
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        flush_folder(folder.parent)


def flush_folder(folder: Path) -> None:
    """Make the renames in a folder outlast a power cut."""
    if os.name == "posix":
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
