"""The files of stated graphs. A graph stays as it was ingested, but its file's node follows the disk."""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from m1nd_lab.graph.model import FileGraph
from m1nd_lab.graph.stated import StatedGraph
from m1nd_lab.indexing.entries import file_graph
from m1nd_lab.indexing.extraction import extract
from m1nd_lab.source.decoding import Text, Unreadable
from m1nd_lab.source.reading import Reader
from m1nd_lab.source.roots import Roots


@dataclass(frozen=True)
class StatedFiles:
    graphs: Mapping[str, StatedGraph] = field(default_factory=dict)
    closed: frozenset[str] = frozenset()  # Ignored files, and paths that only a saved snapshot named: never read.

    def with_graph(self, graph: StatedGraph) -> "StatedFiles":
        return StatedFiles({**self.graphs, graph.path: graph}, self.closed - {graph.path})

    def with_closed_graph(self, graph: StatedGraph) -> "StatedFiles":
        """Its nodes and edges, with nothing that leads to the text of its file."""
        unread = replace(graph.without_lines, digest=Text("").digest)
        return StatedFiles({**self.graphs, graph.path: unread}, self.closed | {graph.path})

    def without(self, path: str) -> "StatedFiles":
        return StatedFiles({other: g for other, g in self.graphs.items() if other != path}, self.closed - {path})

    def under(self, roots: Roots) -> "StatedFiles":
        """Respell the path of each file that was outside the roots, and is now inside one."""
        moved = {p: place.path for p in self.graphs if os.path.isabs(p) and (place := roots.find(Path(p)))}
        if not moved:
            return self
        graphs = (replace(graph, path=moved.get(path, path)) for path, graph in self.graphs.items())
        return StatedFiles({graph.path: graph for graph in graphs}, frozenset(moved.get(p, p) for p in self.closed))

    def texts(self, roots: Roots, reader: Reader) -> dict[str, Text]:
        """Each file as it is now. One that cannot be read is empty, and has no digest."""
        texts = {}
        for path in self.graphs:
            try:
                texts[path] = Text("") if path in self.closed else reader.read(roots.absolute(path))
            except Unreadable:
                texts[path] = Text("")
        return texts


def text_part(path: str, text: Text) -> FileGraph:
    """The share of a graph's file that no root lists."""
    return file_graph(path, text.digest, extract("text", text.content.encode()))
