"""Numbering the states of a project's graph, so that the numbers go on across restarts."""

import hashlib
from collections.abc import Mapping

from m1nd_lab.graph.model import FileGraph
from m1nd_lab.store.database import Store


class Generations:
    def __init__(self, store: Store) -> None:
        self._store = store

    def after(self, previous: int, files: Mapping[str, FileGraph]) -> int:
        """A number above `previous`. Files that are as the store last saw them keep their number, if it is."""
        listed = "\0".join(f"{path}\0{files[path].digest}" for path in sorted(files))
        fingerprint = hashlib.sha256(listed.encode(errors="replace")).hexdigest()
        with self._store.transaction(flush=False):
            last, seen = self._store.setting("generation", (0, ""))
            number: int = max(previous + 1, last + (seen != fingerprint))
            self._store.set_setting("generation", (number, fingerprint))
        return number
