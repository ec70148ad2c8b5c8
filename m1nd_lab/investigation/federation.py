"""The repositories that belong with the project, kept so that they are loaded whenever it is."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from m1nd_lab.source.roots import Root, Roots
from m1nd_lab.store.database import Store
from m1nd_lab.store.record import Record
from m1nd_lab.store.shelves import Shelf

_KEY = "current"


class Sibling(Record, frozen=True):
    name: str
    path: str


class Members(Record, frozen=True):
    """`own_name` is what the project is called among them. Its paths have no prefix."""

    siblings: list[Sibling] = []
    own_name: str | None = None
    are_linked: bool = False


class Federation:
    def __init__(self, store: Store) -> None:
        self._shelf = Shelf(store, "federation", Members)
        self.members = Members()

    def restored(self, roots: Roots) -> Roots:
        """The roots with the siblings of last time. One that is gone, or whose name is now taken, waits."""
        self.members = self._shelf.get(_KEY) or Members()
        own = roots.loaded[0].path
        usable = [s for s in self.members.siblings if os.path.isdir(s.path) and not os.path.lexists(own / s.name)]
        return with_siblings(roots, usable, are_linked=self.members.are_linked)

    def keep(self, members: Members) -> None:
        self.members = self._shelf.put(_KEY, members)

    def absent(self, roots: Roots) -> list[Sibling]:
        loaded = {str(root.path) for root in roots.loaded}
        return [s for s in self.members.siblings if s.path not in loaded or not os.path.isdir(s.path)]

    def name_of(self, root: Root) -> str:
        return root.name if root.prefix else self.members.own_name or root.name


def with_siblings(roots: Roots, siblings: Sequence[Sibling], *, are_linked: bool) -> Roots:
    """A sibling that is loaded already keeps its choices of files."""
    own, known = roots.loaded[0], {root.path: root for root in roots.loaded}
    roots = roots.with_root(replace(own, is_linked=are_linked and bool(siblings)))
    for sibling in siblings:
        root = known.get(Path(sibling.path)) or Root(Path(sibling.path), exclude=own.exclude)
        roots = roots.with_root(replace(root, prefix=f"{sibling.name}/", is_linked=are_linked))
    return roots
