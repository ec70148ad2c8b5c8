"""What a language's mover is given, and what it returns. A mover writes nothing."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from m1nd_lab.editing.plans import bytes_now, text_of
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.source.decoding import Unreadable
from m1nd_lab.source.roots import Roots
from m1nd_lab.store.record import Record


@dataclass(frozen=True)
class Move:
    """`source` and `dest` are two files of one root and one language. Paths are as the graph spells them.

    The graph has a top-level function `symbol` in the source, and no top-level namesake in the destination. It has no
    nodes for imports and constants, so the mover checks those.
    """

    symbol: str
    source: str
    dest: str
    snapshot: Snapshot
    roots: Roots
    bytes_read: dict[str, bytes | None] = field(default_factory=dict)
    _texts: dict[str, str] = field(default_factory=dict, init=False)

    def text(self, path: str) -> str:
        """Any file's text with plain line ends, and empty if it has none. New texts must be made from this."""
        if path not in self.bytes_read:
            try:
                self.bytes_read[path] = bytes_now(self.roots.absolute(path))
            except Unreadable:
                self.bytes_read[path] = None
        if path not in self._texts:
            self._texts[path] = text_of(self.bytes_read[path])
        return self._texts[path]

    def paths(self, *endings: str) -> Iterator[str]:
        """The indexed files of the source's root, in order. With no endings, all of them."""
        root = self.roots.owner_of(self.source)
        own = (path for path in self.snapshot.files if self.roots.owner_of(path) is root)
        return (path for path in own if not endings or path.endswith(endings))


class SharedDependency(Record, frozen=True):
    """It stays in the source, and the destination imports it."""

    name: str
    visibility_before: str
    visibility_after: str


class Unresolved(Record, frozen=True):
    """A place that may refer to the function and was not rewritten. `line` is in the file as the move leaves it."""

    file_path: str
    line: int
    kind: str  # Such as "wildcard import", "string" or "notebook".
    code: str


@dataclass(frozen=True, kw_only=True)
class Moved:
    """`texts` holds the whole new text of each changed file. `gaps` are sentences on what could not be seen.

    `referencing_files` are those, other than source and destination, in which references were rewritten.
    """

    texts: Mapping[str, str]
    source_module: str
    dest_module: str
    deps_travelled: Sequence[str]
    deps_shared: Sequence[SharedDependency]
    imports_carried: Sequence[str]
    referencing_files: Sequence[str]
    refs_rewritten: int
    refs_unresolved: Sequence[Unresolved]
    source_back_imported: bool
    moved_visibility_bumped: bool = False
    dependency_source: Literal["graph_edges", "textual"] = "textual"
    rustfmt: str | None = None
    gaps: Sequence[str] = ()


Mover = Callable[[Move], Moved]
