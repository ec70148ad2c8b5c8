"""Who is calling. Authority follows the principal, which no argument can choose."""

import hashlib
import re
import time
import unicodedata
from dataclasses import dataclass, replace
from typing import Protocol

from m1nd_lab.refusal import Refusal
from m1nd_lab.store.database import Store
from m1nd_lab.store.processes import Process
from m1nd_lab.store.record import Record
from m1nd_lab.store.shelves import Shelf

OWNER_NAME = "owner"
MAINTAINER = "human:maintainer"  # The owner, as the author of a memory.
PRESENT_SECONDS = 30 * 60
_SHARED = "shared:"
_LONGEST_NAME = 40
_LOOK_ALIKES = str.maketrans("оοօ0ԝеεаαһмոг", "ooooweeaahmnr")  # Cyrillic, Greek and Armenian.


@dataclass(frozen=True)
class Caller:
    principal: str  # What requests, grants and cursors bind to.
    client: str  # The name that the lab gave this principal.
    signature: str | None = None  # The self-declared `agent_id`.

    @property
    def author(self) -> str:
        return self.signature or self.client

    @property
    def is_owner(self) -> bool:
        return self.principal == OWNER_NAME

    @property
    def can_hold_grants(self) -> bool:
        return not self.principal.startswith(_SHARED)

    def signing(self, agent_id: str | None) -> "Caller":
        return replace(self, signature=agent_id)


OWNER = Caller(OWNER_NAME, OWNER_NAME)


class _Signed(Protocol):
    @property
    def author(self) -> str: ...

    @property
    def client(self) -> str: ...


def signed(written: _Signed) -> str:
    """The author, with the client beside a self-declared name so that nobody can pass for another."""
    return written.author if written.author == written.client else f"{written.author} ({written.client})"


def is_reserved(name: str) -> bool:
    """Whether a name is a person's, however it is spaced, cased, accented or spelled in look-alike letters."""
    plain = re.sub(r"[^a-z0-9:]", "", unicodedata.normalize("NFKD", name).casefold().translate(_LOOK_ALIKES))
    return plain == OWNER_NAME or plain.startswith("human:")


def principal_of(secret: str | None, name: str) -> str:
    """Clients that keep no secret cannot be told apart, so those of one name share a principal."""
    return f"secret:{hashlib.sha256(secret.encode()).hexdigest()}" if secret else f"{_SHARED}{name}"


class _Connection(Record, frozen=True):
    principal: str
    process: Process


class Agents:
    """The agents that have called, each under a name that no other present agent has."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._connections = Shelf(store, "connection", _Connection)
        self._admitted: set[str] = set()

    def admit(self, principal: str, wanted_name: str, bridge: Process | None = None) -> Caller:
        """An agent's name is free again once its bridge, or else this process, has ended."""
        now = time.time()
        for name, until in self._store.query("SELECT name, present_until FROM agents WHERE principal = ?", principal):
            if until > now + PRESENT_SECONDS - 60 and principal in self._admitted:
                return Caller(principal, name)
        base = re.sub(r"[^\w.-]+", "-", wanted_name).strip("-")[:_LONGEST_NAME] or "agent"
        process = Process(pid=bridge.pid, process_started=bridge.process_started) if bridge else Process()
        with self._store.transaction() as database:
            self._connections.put(principal, _Connection(principal, process))
            self._drop_the_ended()
            present = dict(database.execute("SELECT principal, name FROM agents WHERE present_until > ?", (now,)))
            name, number = present.get(principal, base), 1
            while principal not in present and (is_reserved(name) or name in present.values()):
                number += 1
                name = f"{base}-{number}"
            database.execute("INSERT OR REPLACE INTO agents VALUES (?, ?, ?)", (principal, name, now + PRESENT_SECONDS))
        self._admitted.add(principal)
        return Caller(principal, name)

    def leave(self, principal: str) -> None:
        with self._store.transaction() as database:
            database.execute("UPDATE agents SET present_until = ? WHERE principal = ?", (time.time(), principal))
            self._connections.delete(principal)
        self._admitted.discard(principal)

    def present(self) -> list[str]:
        self._drop_the_ended()
        rows = self._store.query("SELECT name FROM agents WHERE present_until > ? ORDER BY name", time.time())
        return [name for (name,) in rows]

    def bearers(self, name: str) -> list[Caller]:
        """Every agent that has had this name, its present bearer first."""
        rows = self._store.query("SELECT principal FROM agents WHERE name = ? ORDER BY present_until DESC", name)
        if not rows:
            present = ", ".join(self.present()) or "nobody yet"
            raise Refusal(
                "unknown_agent",
                f"No agent is named {name!r}.",
                f"Use the name that the console shows, not an agent_id. Present: {present}.",
                {"tool": "health", "arguments": {}},
            )
        return [Caller(principal, name) for (principal,) in rows]

    def _drop_the_ended(self) -> None:
        for connection in self._connections.all():
            if not connection.process.is_alive():
                self.leave(connection.principal)
