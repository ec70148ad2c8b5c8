"""Tying what someone wrote to the code that it was about, so that a later change to that code shows."""

import os
from collections.abc import Callable, Mapping
from typing import Literal

from m1nd_lab.graph.model import Node
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.graph.stated import is_stated
from m1nd_lab.indexing.entries import file_graph
from m1nd_lab.indexing.extraction import extract
from m1nd_lab.indexing.versions import Version
from m1nd_lab.source.decoding import Text, Unreadable, text_digest
from m1nd_lab.store.record import Record

Standing = Literal["fresh", "changed", "missing"]


class Anchor(Record, frozen=True):
    """A node, with the SHA-256 of its source at the time. Moving it within its file changes nothing."""

    node_id: str
    label: str
    file_path: str
    line: int
    digest: str


class Anchors:
    """Makes and checks anchors against the files as they are now, even where the graph is behind them."""

    def __init__(self, snapshot: Snapshot, read: Callable[[str], Text]) -> None:
        self.snapshot = snapshot
        self._read = read
        self._files: dict[str, tuple[Mapping[str, Node], list[str]]] = {}
        self._digests: dict[str, str] = {}

    def of(self, position: int) -> Anchor:
        node = self.snapshot.nodes[position]
        return self.now(node.id, node.file_path) or Anchor(node.id, node.qualname, node.file_path, node.line, "")

    def now(self, node_id: str, file_path: str) -> Anchor | None:
        """The anchor that a node would get today. None if it is gone."""
        if is_stated(node_id):
            position = self.snapshot.position(node_id)
            node = None if position is None else self.snapshot.nodes[position]
            source = [node.kind, node.name, node.doc] if node else []
        else:
            nodes, lines = self.source(file_path)
            node = nodes.get(node_id)
            source = lines[node.line_start - 1 : node.line_end] if node else []
        if node is None:
            return None
        return Anchor(node.id, node.qualname, node.file_path, node.line, text_digest("\n".join(source)))

    def standing(self, anchor: Anchor) -> Standing:
        today = self.now(anchor.node_id, anchor.file_path)
        return "missing" if today is None else "fresh" if today.digest == anchor.digest else "changed"

    def source(self, path: str) -> tuple[Mapping[str, Node], list[str]]:
        """A file's nodes by id and its lines, as they are on disk. Both are empty if it is gone."""
        if path not in self._files:
            self._files[path] = self._parsed(path)
        return self._files[path]

    def content(self, path: str) -> str:
        try:
            return self._read(path).content
        except Unreadable:
            return ""

    def digest(self, path: str) -> str:
        """That of a whole file as it is on disk. Empty if it is gone."""
        if path not in self._digests:
            try:
                self._digests[path] = self._read(path).digest
            except Unreadable:
                self._digests[path] = ""
        return self._digests[path]

    def is_left_out(self, path: str) -> bool:
        """Whether a file is on disk, though the graph does not hold it."""
        try:
            return path not in self.snapshot.files and not os.path.isabs(path) and self._read(path) is not None
        except Unreadable:
            return False

    def _parsed(self, path: str) -> tuple[Mapping[str, Node], list[str]]:
        part = self.snapshot.files.get(path)
        try:
            text = self._read(path) if part else None
        except Unreadable:
            text = None
        if part is None or text is None:
            return {}, []
        if text.digest != part.digest:
            part = file_graph(path, text.digest, extract(part.language, text.content.encode(errors="replace")))
        return {node.id: node for node in part.nodes}, text.lines()


def anchors_of(version: Version) -> Anchors:
    """Anchors in a version of the code that need not be on disk."""

    def read(path: str) -> Text:
        if path not in version.snapshot.files:
            raise Unreadable("not in this version")
        text = Text("".join(f"{line}\n" for line in version.lines(path)))
        text.digest = version.snapshot.files[path].digest
        return text

    return Anchors(version.snapshot, read)
