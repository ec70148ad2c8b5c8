"""Work that was handed to another agent: the map that it was given, and how the work compared with it."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal, get_args

import msgspec
from msgspec.structs import replace

from m1nd_lab.graph.snapshot import in_scope
from m1nd_lab.store.database import Store
from m1nd_lab.store.durable import locked, write_durably
from m1nd_lab.store.record import Record
from m1nd_lab.store.shelves import Shelf

PathClass = Literal["expected_change", "in_scope", "dependent_contact", "unpredicted"]
Result = Literal["success", "failure", "partial"]

BEST_FIRST: tuple[PathClass, ...] = get_args(PathClass)
LIFETIME_MS = 4 * 3600 * 1000
_LATEST_CHECKED = 200


class Delegation(Record, frozen=True):
    """`digests` are those of the files in `expected_change` and `may_touch` when the packet was made."""

    delegation_id: str
    task: str
    author: str
    created_ms: int
    generation: int
    may_touch: list[str]
    expected_change: list[str]
    dependent_files: list[str]
    core_nodes: list[str]
    digests: dict[str, str]

    @property
    def expires_ms(self) -> int:
        return self.created_ms + LIFETIME_MS

    def class_of(self, path: str) -> PathClass:
        if path in self.expected_change:
            return "expected_change"
        if any(is_under(path, allowed) for allowed in self.may_touch):
            return "in_scope"
        return "dependent_contact" if path in self.dependent_files else "unpredicted"


class Outcome(Record, frozen=True):
    """A row of `outcomes.jsonl`. `ts` is in milliseconds."""

    ts: int
    delegation_id: str
    grader: str
    subagent: str | None
    conformance_verdict: PathClass | Literal["ungraded"]
    touched_count: int
    expected_change: int
    in_scope: int
    dependent_contact: int
    unpredicted: int
    outcome: Result
    outcome_unverified: bool
    graph_drifted: bool
    schema: str = "m1nd-delegation-outcome-v0"


class Delegations:
    def __init__(self, store: Store, folder: Path) -> None:
        self.log = folder / "outcomes.jsonl"
        self._made = Shelf(store, "delegation", Delegation)
        self._outcomes = Shelf(store, "delegation outcome", Outcome)

    def add(self, draft: Delegation) -> Delegation:
        """Keep a delegation under a new id. Its random end keeps it from fitting a delegation of another project."""
        with self._made.locked():
            delegation_id = f"dlg_{self._made.next_number()}_{secrets.token_hex(3)}"
            return self._made.put(delegation_id, replace(draft, delegation_id=delegation_id))

    def find(self, delegation_id: str) -> Delegation | None:
        return self._made.get(delegation_id)

    def outcome_of(self, delegation_id: str) -> Outcome | None:
        return self._outcomes.get(delegation_id)

    def outcomes(self) -> list[Outcome]:
        return self._outcomes.all()

    def live(self, now_ms: int) -> list[Delegation]:
        """Those of the latest that have neither expired nor been debriefed."""
        recent = (made for made in self._made.all(_LATEST_CHECKED) if made.expires_ms > now_ms)
        return [made for made in recent if not self.outcome_of(made.delegation_id)]

    @contextmanager
    def debriefing(self) -> Iterator[None]:
        """One debrief at a time. It writes memory files too, so the store's own lock would be held too long."""
        with locked(self.log.parent):
            yield
            # Written whole from the store, so a kill can leave neither half a row nor a lasting gap.
            with suppress(OSError):  # The debrief is in the store by now, so a full disk must not deny it.
                write_durably(self.log, msgspec.json.Encoder().encode_lines(self.outcomes()))

    def settle(self, outcome: Outcome) -> None:
        self._outcomes.put(outcome.delegation_id, outcome)


def is_under(path: str, allowed: str) -> bool:
    """By whole segments. `.` is the whole project."""
    return allowed == "." or in_scope(path, f"{allowed}/")
