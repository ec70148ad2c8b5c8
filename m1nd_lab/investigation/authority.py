"""What an agent may do by itself, what it has asked the owner for, and what it has been granted."""

import json
import os
import secrets
import sqlite3
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import msgspec
from msgspec.structs import replace

from m1nd_lab.investigation.callers import Caller
from m1nd_lab.investigation.journal import timestamp
from m1nd_lab.source.globs import compile_glob, is_glob
from m1nd_lab.store.database import Store
from m1nd_lab.store.processes import Process
from m1nd_lab.store.record import Record
from m1nd_lab.store.shelves import Shelf

Floor = Literal["scoped", "sovereign"]
RequestState = Literal["pending", "approved", "denied", "expired", "stale"]

REQUEST_MINUTES = 60
MOST_PENDING_PER_AGENT = 20
_KEPT_SHOWN = 500
INTERRUPTED = "the process that ran it ended midway, so check whether it had its effect"


@dataclass(frozen=True)
class Need:
    """Why a call is beyond an agent's ordinary authority.

    `touches` maps each path to a fingerprint of it now. A grant must cover the paths, and an approval holds only
    while the fingerprints do. `on_request` gives what the owner is shown, and runs only if the owner is asked.
    """

    floor: Floor
    effect: str
    touches: Mapping[str, str] = field(default_factory=dict)
    on_request: Callable[[], Record] | None = None


class Request(Record, frozen=True):
    """A call that waits for the owner, or that the owner has decided."""

    request_id: str
    agent: str
    author: str
    verb: str
    arguments: dict[str, Any]
    floor: Floor
    effect: str
    touches: dict[str, str]
    created: str
    expires: str
    state: RequestState
    reason: str | None
    result_seq: int | None


class Grant(Record, frozen=True):
    """Leave for one agent to use some verbs, on some paths (none means any), until a time."""

    agent: str
    verbs: list[str]
    paths: list[str]
    expires: str | None  # None: for as long as the agent's bridge runs.


class _Allowance(Record, frozen=True):
    """What a bridge was granted at its start. It is kept when revoked, so that it is not granted again."""

    principal: str
    verbs: list[str]
    bridge: Process
    is_revoked: bool = False

    def holds(self) -> bool:
        return not self.is_revoked and self.bridge.is_alive()


class _Shown(Record, frozen=True):
    data: dict[str, Any]


class Authority:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._allowances = Shelf(store, "allowance", _Allowance)
        self._shown = Shelf(store, "shown with request", _Shown)

    def allows(self, caller: Caller, verb: str, need: Need) -> bool:
        if caller.is_owner:
            return True
        if need.floor == "sovereign":
            return False
        allowance = self._allowances.get(caller.principal)
        if allowance and verb in allowance.verbs and allowance.holds():
            return True
        sql = "SELECT verbs, paths FROM grants WHERE principal = ? AND expires > ?"
        with self._store.decoding("A grant", "DELETE FROM grants"):
            held = [tuple(map(json.loads, row)) for row in self._store.query(sql, caller.principal, time.time())]
        return any(verb in verbs and _covers(paths, need) for verbs, paths in held)

    def ask(
        self, caller: Caller, verb: str, arguments: Mapping[str, Any], need: Need, shown: Record | None
    ) -> str | None:
        """File a request, or find the same one waiting. None if the agent has too many waiting already."""
        now = time.time()
        asked = verb, json.dumps(arguments, sort_keys=True), json.dumps(need.touches, sort_keys=True)
        with self._store.transaction() as database:
            waiting = database.execute(
                "SELECT request_id, verb, arguments, touches FROM requests "
                "WHERE principal = ? AND state = 'pending' AND expires > ?",
                (caller.principal, now),
            ).fetchall()
            for request_id, *same in waiting:
                if tuple(same) == asked:
                    return str(request_id)
            if len(waiting) >= MOST_PENDING_PER_AGENT:
                return None
            request_id = f"req_{secrets.token_hex(8)}"
            database.execute(
                "INSERT INTO requests VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, 'pending', NULL, NULL)",
                (
                    request_id, caller.principal, caller.client, caller.author, verb, asked[1], need.floor,
                    need.effect, asked[2], now, now + 60 * REQUEST_MINUTES,
                ),
            )  # fmt: skip
            if shown is not None:
                self._shown.put(request_id, _Shown(shown.to_dict()))
                self._shown.trim(_KEPT_SHOWN)
        return request_id

    def shown_with(self, request_id: str) -> dict[str, Any] | None:
        """What a request would do, in more than a sentence."""
        shown = self._shown.get(request_id)
        return shown.data if shown else None

    def pending(self) -> list[Request]:
        sql = "SELECT * FROM requests WHERE state = 'pending' AND expires > ? ORDER BY created"
        return [self._decoded(row) for row in self._store.query(sql, time.time())]

    def find(self, request_id: str) -> tuple[Request, Caller] | None:
        """A request, and the agent that made it."""
        for row in self._store.query("SELECT * FROM requests WHERE request_id = ?", request_id):
            return self._decoded(row), Caller(row["principal"], row["client"], row["author"])
        return None

    def claim(self, request_id: str) -> bool:
        """Take a pending request in order to decide it. Of two kernels, only one gets it.

        Until it is settled its `reason` names this process, so that others can tell if that is killed.
        """
        with self._store.transaction() as database:
            sql = (
                "UPDATE requests SET state = 'deciding', reason = ? "
                "WHERE request_id = ? AND state = 'pending' AND expires > ?"
            )
            return (
                database.execute(sql, (msgspec.json.encode(Process()).decode(), request_id, time.time())).rowcount == 1
            )

    def settle(self, request_id: str, state: RequestState, reason: str | None = None, seq: int | None = None) -> None:
        with self._store.transaction() as database:
            sql = "UPDATE requests SET state = ?, reason = ?, result_seq = ? WHERE request_id = ?"
            database.execute(sql, (state, reason, seq, request_id))

    def grant(self, agent: Caller, verbs: Sequence[str], paths: Sequence[str], minutes: float) -> Grant:
        expires = time.time() + 60 * minutes
        with self._store.transaction() as database:
            row = agent.principal, json.dumps(list(verbs)), json.dumps(list(paths)), expires
            database.execute("INSERT INTO grants VALUES (?, ?, ?, ?)", row)
        return Grant(agent.client, list(verbs), list(paths), timestamp(expires))

    def has_seen_bridge(self, agent: Caller) -> bool:
        return self._allowances.get(agent.principal) is not None

    def grant_while(self, agent: Caller, verbs: Sequence[str], bridge: Process) -> Grant:
        """Grant verbs on any path, for as long as a bridge's process lives."""
        with self._allowances.locked():
            for old in self._allowances.all():
                if not old.bridge.is_alive():
                    self._allowances.delete(old.principal)
            self._allowances.put(agent.principal, _Allowance(agent.principal, list(verbs), bridge))
        return Grant(agent.client, list(verbs), [], None)

    def grants(self) -> list[Grant]:
        """The grants that hold now: those of bridges, then the timed ones, each oldest first."""
        standing = [
            Grant(name, allowance.verbs, [], None)
            for allowance in self._allowances.all()
            if allowance.holds()
            for (name,) in self._store.query("SELECT name FROM agents WHERE principal = ?", allowance.principal)
        ]
        sql = "SELECT name, verbs, paths, expires FROM grants JOIN agents USING (principal) WHERE expires > ?"
        with self._store.decoding("A grant", "DELETE FROM grants"):
            return standing + [
                Grant(name, json.loads(verbs), json.loads(paths), timestamp(expires))
                for name, verbs, paths, expires in self._store.query(f"{sql} ORDER BY grants.rowid", time.time())
            ]

    def revoke(self, agents: Sequence[Caller]) -> int:
        principals = [agent.principal for agent in agents]
        with self._store.transaction() as database:
            standing = [kept for kept in self._allowances.all() if kept.principal in principals and kept.holds()]
            for allowance in standing:
                self._allowances.put(allowance.principal, replace(allowance, is_revoked=True))
            database.execute("DELETE FROM grants WHERE expires <= ?", (time.time(),))
            timed = database.executemany("DELETE FROM grants WHERE principal = ?", zip(principals)).rowcount
        return len(standing) + timed

    def _decoded(self, row: sqlite3.Row) -> Request:
        name = row["request_id"]
        with self._store.decoding(f"The request {name}", f"DELETE FROM requests WHERE request_id = '{name}'"):
            return _request(row)


def _covers(patterns: list[str], need: Need) -> bool:
    def covered(path: str) -> bool:
        return any(
            f"{path}/".startswith(f"{pattern.rstrip('/')}/") or (is_glob(pattern) and compile_glob(pattern)(path))
            for pattern in patterns
            if os.path.isabs(pattern) == os.path.isabs(path)  # `**/*.json` speaks of the roots alone.
        )

    return not patterns or (bool(need.touches) and all(map(covered, need.touches)))


def _request(row: sqlite3.Row) -> Request:
    state, reason = row["state"], row["reason"]
    if state == "deciding":
        is_running = reason and msgspec.json.decode(reason, type=Process).is_alive()
        state, reason = ("pending", None) if is_running else ("stale", INTERRUPTED)
    elif state == "pending" and row["expires"] <= time.time():
        state = "expired"
    return Request(
        row["request_id"], row["client"], row["author"], row["verb"], json.loads(row["arguments"]), row["floor"],
        row["effect"], json.loads(row["touches"]), timestamp(row["created"]), timestamp(row["expires"]), state,
        reason, row["result_seq"],
    )  # fmt: skip
