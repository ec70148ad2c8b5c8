"""The stored shapes of known bugs, and what this session's scans have seen of them."""

import threading
from collections.abc import Collection, Iterator, Mapping
from typing import Literal, NamedTuple, get_args

from msgspec.structs import replace

from m1nd_lab.analysis.tagging import TagsById
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.investigation.journal import now_ms
from m1nd_lab.retrieval.shapes import Match, Pattern, Shapes
from m1nd_lab.store.database import Store
from m1nd_lab.store.record import Record
from m1nd_lab.store.shelves import Shelf

Severity = Literal["info", "warning", "critical"]

SEVERITIES: tuple[Severity, ...] = get_args(Severity)
MOST_STORED = 500
MOST_MATCHES = 2000  # Of one antibody in one search.
_MOST_SCANNERS = 64


class Antibody(Record, frozen=True):
    antibody_id: str
    name: str
    description: str | None
    severity: Severity
    pattern: Pattern
    author: str
    created_ms: int
    initial_matches: int | None
    enabled: bool = True


class ScanHistory(Record, frozen=True):
    """Of this session. `last_matches` is from the last whole scan of the project."""

    scans: int = 0
    last_matches: int | None = None
    last_matched_ms: int | None = None


class Occurrences(NamedTuple):
    """One antibody's matches after a change, and which of them it brought. Nothing is known unless it `is_whole`."""

    antibody: Antibody
    matches: list[Match]
    new: list[Match]
    is_whole: bool


class Antibodies:
    def __init__(self, store: Store) -> None:
        self._shelf = Shelf(store, "antibody", Antibody)
        self._lock = threading.Lock()
        self._history: dict[str, ScanHistory] = {}
        self._scanned: dict[str, dict[str, Mapping[str, str]]] = {}  # By author and antibody, each file's digest.

    def all(self) -> list[Antibody]:
        return self._shelf.all()

    def enabled(self) -> list[Antibody]:
        return [antibody for antibody in self.all() if antibody.enabled]

    def add(self, draft: Antibody) -> Antibody | None:
        """Store it under a new id. The same one sent twice is stored once. None if there is no room."""
        with self._shelf.locked():
            stored = self.all()
            for other in stored:
                if (other.name, other.pattern) == (draft.name, draft.pattern):
                    return self._shelf.put(other.antibody_id, replace(draft, antibody_id=other.antibody_id))
            if len(stored) >= MOST_STORED:
                return None
            antibody_id = f"ab_{self._shelf.next_number()}"
            return self._shelf.put(antibody_id, replace(draft, antibody_id=antibody_id))

    def switch(self, antibody_id: str, *, on: bool) -> None:
        self._shelf.update(antibody_id, lambda antibody: replace(antibody, enabled=on))

    def delete(self, antibody_id: str) -> None:
        self._shelf.delete(antibody_id)

    def history(self, antibody_id: str) -> ScanHistory:
        return self._history.get(antibody_id, ScanHistory())

    def changed_since_scan(self, author: str, antibody_id: str, digests: Mapping[str, str]) -> list[str] | None:
        """None if this author has had no whole answer for it yet."""
        seen = self._scanned.get(author, {}).get(antibody_id)
        return None if seen is None else [path for path, digest in digests.items() if seen.get(path) != digest]

    def note_scan(
        self, author: str, antibody_id: str, matches: int, *, is_total: bool, shown_for: Mapping[str, str] | None
    ) -> None:
        """`shown_for` are the files' digests, if the author was given every match in them."""
        with self._lock:
            was = self.history(antibody_id)
            self._history[antibody_id] = ScanHistory(
                was.scans + 1, matches if is_total else was.last_matches, now_ms() if matches else was.last_matched_ms
            )
            if shown_for is not None:
                self._scanned[author] = self._scanned.pop(author, {}) | {antibody_id: shown_for}
                if len(self._scanned) > _MOST_SCANNERS:
                    del self._scanned[next(iter(self._scanned))]

    def across(
        self, before: Snapshot, after: Snapshot, tags: TagsById, paths: Collection[str]
    ) -> Iterator[Occurrences]:
        """For each enabled antibody, the matches that have a node in these files."""
        earlier, later = Shapes(before, tags), Shapes(after, tags)
        for antibody in self.enabled():
            now = later.find(antibody.pattern, MOST_MATCHES, paths)
            was = earlier.find(antibody.pattern, MOST_MATCHES, paths) if now.matches else now
            known = {match.key for match in was.matches}
            new = [match for match in now.matches if match.key not in known] if was.is_whole else []
            yield Occurrences(antibody, now.matches, new, now.is_whole and was.is_whole)

    def hits(self, snapshot: Snapshot, tags: TagsById, node: int) -> int | None:
        """How many matches are about a node or what it contains. None without antibodies, or a whole answer."""
        shapes, inside = Shapes(snapshot, tags), set(snapshot.extent(node))
        paths = {snapshot.nodes[inner].file_path for inner in inside}
        found = [shapes.find(antibody.pattern, MOST_MATCHES, paths) for antibody in self.enabled()]
        if not found or not all(one.is_whole for one in found):
            return None
        return sum(match.nodes[0] in inside for one in found for match in one.matches)
