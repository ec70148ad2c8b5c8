"""The one map of a project, kept in the store."""

import time
from collections.abc import Callable, Iterable, Mapping, Sequence

from msgspec.structs import replace

from m1nd_lab.investigation.skeleton.membership import files_of
from m1nd_lab.investigation.skeleton.records import BlockStore, Lease, SystemBlock
from m1nd_lab.source.file_sets import FileSet
from m1nd_lab.store.database import Store
from m1nd_lab.store.record import Record
from m1nd_lab.store.shelves import Shelf

_KEY = "map"
Baselines = Mapping[str, list[str]]


class _Baselines(Record, frozen=True):
    files: dict[str, list[str]]


class Skeletons:
    def __init__(self, store: Store) -> None:
        self._maps = Shelf(store, "block map", BlockStore)
        self._baselines = Shelf(store, "block baselines", _Baselines)
        self._leases = Shelf(store, "block lease", Lease)

    def current(self) -> BlockStore | None:
        return self._maps.get(_KEY)

    def baselines(self) -> Baselines:
        """Each block's files when it was last reconciled."""
        kept = self._baselines.get(_KEY)
        return kept.files if kept else {}

    def swap(self, before: BlockStore | None, after: BlockStore, baselines: Baselines | None = None) -> bool:
        """Store a map, unless the stored one is no longer `before`. A block with a new boundary loses its baseline."""
        with self._maps.locked():
            if self.current() != before:
                return False
            if baselines is None:
                was = {block.block_id: block.membership for block in before.blocks} if before else {}
                same = {block.block_id for block in after.blocks if was.get(block.block_id) == block.membership}
                baselines = {block_id: paths for block_id, paths in self.baselines().items() if block_id in same}
            self._maps.put(_KEY, after)
            self._baselines.put(_KEY, _Baselines(dict(baselines)))
        return True

    def holding(self, paths: Iterable[str]) -> list[SystemBlock] | None:
        """The live blocks that hold any of these files. None if there is no map."""
        store, files = self.current(), FileSet(paths)
        return [block for block in store.live if files_of(block, files)] if store else None

    def ratified(self) -> list[SystemBlock]:
        store = self.current()
        return [block for block in store.live if block.is_ratified] if store else []

    def move_boundaries(self, paths: Sequence[str]) -> None:
        """Give a new `boundary_version` to the blocks that hold these files, since code has moved between them."""
        with self._maps.locked():
            if (store := self.current()) and (touched := self.holding(paths)):
                moved = [replace(block, boundary_version=block.boundary_version + 1) for block in touched]
                self.swap(store, revised(store, with_changed(store, moved)))

    def lease(self) -> Lease | None:
        lease = self._leases.get(_KEY)
        return lease if lease and lease.until > time.time() else None

    def change_lease(self, change: Callable[[Lease | None], Lease | None]) -> Lease | None:
        with self._leases.locked():
            if lease := change(self.lease()):
                return self._leases.put(_KEY, lease)
            self._leases.delete(_KEY)
            return None


def with_changed(store: BlockStore, changed: Iterable[SystemBlock]) -> list[SystemBlock]:
    by_id = {block.block_id: block for block in changed}
    return [by_id.get(block.block_id, block) for block in store.blocks]


def revised(store: BlockStore, blocks: list[SystemBlock]) -> BlockStore:
    """The next version of a map."""
    return settled(replace(store, blocks=blocks, store_version=store.store_version + 1))


def settled(store: BlockStore) -> BlockStore:
    """A map is ratified while all of its live blocks are."""
    is_ratified = store.has_ratified and all(block.is_ratified for block in store.live)
    return replace(store, skeleton=replace(store.skeleton, state="ratified" if is_ratified else "candidate"))
