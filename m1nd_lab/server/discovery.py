"""How a bridge finds the kernel that serves a project: a file that only the user can read."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import Literal

import msgspec
import psutil

from m1nd_lab.store.folders import StateFolder, write_atomically


class Announcement(msgspec.Struct, frozen=True):
    project: str
    url: str
    token: str
    tools: Literal["core", "all"]
    pid: int = msgspec.field(default_factory=os.getpid)
    process_started: float = msgspec.field(default_factory=lambda: psutil.Process().create_time())
    time: float = msgspec.field(default_factory=time.time)


def announce(state: StateFolder, port: int, announcement: Announcement) -> Path:
    file = state.run / f"server-{announcement.pid}-{port}.json"
    write_atomically(file, msgspec.json.encode(announcement), 0o600)
    return file


def find_server(state: StateFolder, folder: Path) -> Announcement | None:
    """The newest live server for a folder, or for a folder above it in the same repository."""
    live = []
    for file in state.run.glob("server-*.json"):
        with suppress(OSError, msgspec.MsgspecError):
            announcement = msgspec.json.decode(file.read_bytes(), type=Announcement)
            if _is_alive(announcement):
                live.append(announcement)
            else:
                file.unlink()
    for project in (folder, *folder.parents):
        if serving := [announcement for announcement in live if announcement.project == str(project)]:
            return max(serving, key=lambda announcement: announcement.time)
        if (project / ".git").exists():
            break
    return None


def _is_alive(announcement: Announcement) -> bool:
    """Checked before connecting, so that a token never goes to whatever has taken over a dead kernel's port."""
    try:
        process = psutil.Process(announcement.pid)
        is_same = abs(process.create_time() - announcement.process_started) < 2
        return bool(is_same and process.status() != psutil.STATUS_ZOMBIE)
    except psutil.Error:
        return False
