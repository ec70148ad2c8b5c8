"""Which files are ingested as documents. Those inside the roots are kept, and the others last for the session."""

import os
import threading
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from m1nd_lab.investigation.document_versions import Adapter
from m1nd_lab.source.roots import Roots
from m1nd_lab.store.database import Store
from m1nd_lab.store.record import Record
from m1nd_lab.store.shelves import Shelf

_EDITION = "edition of the documents"


class Source(NamedTuple):
    """How to read an ingested file. `node_id` is that of the document's own node."""

    file: Path
    adapter: Adapter
    namespace: str
    node_id: str


class _Kept(Record, frozen=True):
    path: str
    file: str
    adapter: Adapter
    namespace: str


def source_of(path: str, file: Path, adapter: Adapter, namespace: str | None) -> Source:
    return Source(file, adapter, namespace or adapter, f"{adapter}::{namespace or adapter}::{path}")


class Sources:
    def __init__(self, store: Store, roots: Callable[[], Roots]) -> None:
        self._store = store
        self._shelf = Shelf(store, "document", _Kept)
        self._roots = roots
        self._lock = threading.Lock()
        self._outside: dict[str, Source] = {}
        self._read: tuple[tuple[int, Roots] | None, dict[str, Source]] = None, {}

    def all(self) -> dict[str, Source]:
        """By path as the graph spells it. One whose root is not loaded waits for it."""
        roots, (read_for, kept) = self._roots(), self._read
        if read_for != (now := (self._store.setting(_EDITION, 0), roots)):
            usable = (one for one in self._shelf.all() if str(roots.absolute(one.path)) == one.file)
            kept = {one.path: source_of(one.path, Path(one.file), one.adapter, one.namespace) for one in usable}
            self._read = now, kept
        return kept | self._outside

    def change(self, dropped: Iterable[str], added: Mapping[str, Source]) -> None:
        gone = set(dropped)
        with self._lock, self._shelf.locked():
            for path in gone - added.keys():
                self._shelf.delete(path)
            for path, source in added.items():
                if not os.path.isabs(path):
                    self._shelf.put(path, _Kept(path, str(source.file), source.adapter, source.namespace))
            self._store.set_setting(_EDITION, self._store.setting(_EDITION, 0) + 1)
            outside = {path: source for path, source in self._outside.items() if path not in gone}
            self._outside = outside | {path: source for path, source in added.items() if os.path.isabs(path)}
