"""How bridges and kernels know of each other: by files that only the user can read or write."""

import hashlib
import time
from pathlib import Path
from typing import Literal

import msgspec

from m1nd_lab.store.folders import StateFolder
from m1nd_lab.store.processes import Process, publish, published


class Announcement(Process, frozen=True, kw_only=False):
    project: str
    url: str
    token: str
    tools: Literal["core", "all"]
    time: float = msgspec.field(default_factory=time.time)


class Enrolment(Process, frozen=True, kw_only=False):
    """A bridge, which the person's own configuration started. Nothing sent over HTTP can make one."""

    allowed: list[str]


def announce(state: StateFolder, port: int, announcement: Announcement) -> Path:
    return publish(state, f"server-{announcement.pid}-{port}", announcement)


def find_server(state: StateFolder, folder: Path) -> Announcement | None:
    """The newest live server for a folder, or for a folder above it in the same repository.

    Only a live one, so that a token never goes to whatever has taken over a dead kernel's port.
    """
    live = published(state, "server-*", Announcement)
    for project in (folder, *folder.parents):
        if serving := [announcement for announcement in live if announcement.project == str(project)]:
            return max(serving, key=lambda announcement: announcement.time)
        if (project / ".git").exists():
            break
    return None


def enrol(state: StateFolder, principal: str, allowed: list[str]) -> Path:
    published(state, "bridge-*", Enrolment)  # Clears away what killed bridges left.
    return publish(state, _bridge_name(principal), Enrolment(allowed))


def find_bridge(state: StateFolder, principal: str) -> Enrolment | None:
    return next(iter(published(state, _bridge_name(principal), Enrolment)), None)


def _bridge_name(principal: str) -> str:
    return f"bridge-{hashlib.sha256(principal.encode(errors='replace')).hexdigest()}"
