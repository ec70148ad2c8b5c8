"""Facts that hold only while the process that stated them lives, however that process ends."""

import os
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec
import psutil

from m1nd_lab.store.folders import StateFolder, write_atomically


class Process(msgspec.Struct, frozen=True, kw_only=True):
    """By default this one. Its start time tells it from a later process with the same id."""

    pid: int = msgspec.field(default_factory=os.getpid)
    process_started: float = msgspec.field(default_factory=lambda: psutil.Process().create_time())

    def is_alive(self) -> bool:
        try:
            process = psutil.Process(self.pid)
            is_same = abs(process.create_time() - self.process_started) < 2
            return bool(is_same and process.status() != psutil.STATUS_ZOMBIE)
        except psutil.Error:
            return False


_Fact = TypeVar("_Fact", bound=Process)


def publish(state: StateFolder, name: str, fact: Process) -> Path:
    """Tell the user's other processes, in a file that only the user can read or write."""
    file = state.run / f"{name}.json"
    write_atomically(file, msgspec.json.encode(fact), 0o600, flush=False)
    return file


def published(state: StateFolder, pattern: str, kind: type[_Fact]) -> list[_Fact]:
    """The facts under these names whose process lives. The others' files are removed."""
    facts = []
    for file in state.run.glob(f"{pattern}.json"):
        with suppress(OSError, msgspec.MsgspecError):
            fact = msgspec.json.decode(file.read_bytes(), type=kind)
            if fact.is_alive():
                facts.append(fact)
            else:
                file.unlink()
    return facts
