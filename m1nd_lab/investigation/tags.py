"""Durable tags, by node id. Those of a node that has gone are kept, so that they return with it."""

from collections import defaultdict
from collections.abc import Sequence

from m1nd_lab.analysis.tagging import TagsById
from m1nd_lab.store.database import Store
from m1nd_lab.store.record import Record
from m1nd_lab.store.shelves import Shelf

_REVISION = "tags revision"


class TagChange(Record, frozen=True):
    node_id: str
    file_path: str
    before: list[str]
    after: list[str]


class _FileTags(Record, frozen=True):
    tags: dict[str, list[str]]


class Tags:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._shelf = Shelf(store, "tags of a file", _FileTags)
        self._read: tuple[int, TagsById] = (0, {})

    def all(self) -> TagsById:
        """Read again only after a write, by this process or another."""
        revision, read = self._store.setting(_REVISION, 0), self._read
        if revision != read[0]:
            read = revision, {node_id: tags for file in self._shelf.all() for node_id, tags in file.tags.items()}
            self._read = read
        return read[1]

    def change(self, changes: Sequence[TagChange]) -> list[str]:
        """Make every change, or none if any node's tags are not as expected. Returns the ids of such nodes."""
        by_file = defaultdict(list)
        for change in changes:
            by_file[change.file_path].append(change)
        with self._shelf.locked():
            now = {path: (self._shelf.get(path) or _FileTags({})).tags for path in by_file}
            if conflicts := [c.node_id for c in changes if now[c.file_path].get(c.node_id, []) != c.before]:
                return conflicts
            for path, own in by_file.items():
                merged = now[path] | {change.node_id: change.after for change in own}
                if kept := {node_id: tags for node_id, tags in merged.items() if tags}:
                    self._shelf.put(path, _FileTags(kept))
                else:
                    self._shelf.delete(path)
            self._store.set_setting(_REVISION, self._store.setting(_REVISION, 0) + 1)
        return []
