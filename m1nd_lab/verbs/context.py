"""What a verb is given: who calls, one consistent graph, and the ways to turn references into things."""

import os
import re
from collections.abc import Mapping
from functools import cached_property
from typing import Any

from m1nd_lab.analysis.centrality import most_central
from m1nd_lab.analysis.impact import spread
from m1nd_lab.graph.lookup import matching_nodes, nearest_nodes
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.indexing.indexer import Index
from m1nd_lab.indexing.update import Progress
from m1nd_lab.investigation.callers import Caller
from m1nd_lab.refusal import Call, Refusal, call
from m1nd_lab.source.decoding import Text, Unreadable
from m1nd_lab.source.roots import Roots
from m1nd_lab.text.wording import quoted
from m1nd_lab.verbs.declaration import Verb
from m1nd_lab.verbs.engine import Engine

_MOST_CANDIDATES = 10
_LONGEST_READ = 120  # Lines of one node that a suggested `view` shows.


class Context:
    def __init__(self, engine: Engine, caller: Caller, verb: Verb, progress: Progress) -> None:
        self.engine = engine
        self.caller = caller
        self.verb = verb
        self.progress = progress
        self.given: Mapping[str, Any] = {}  # The verb's own arguments, as far as the caller set them.
        self._lines: dict[str, list[str]] = {}

    @cached_property
    def index(self) -> Index:
        """Refreshed on first use, and the same from then on."""
        return self.engine.indexer.refresh(self.progress)

    @property
    def snapshot(self) -> Snapshot:
        return self.index.snapshot

    @property
    def roots(self) -> Roots:
        return self.index.roots

    def retry(self, **changes: Any) -> Call:
        """This call again, with some arguments changed, or dropped by None."""
        return call(self.verb.name, **{**self.given, **changes})

    def node(self, reference: str, argument: str) -> int:
        """The one node that a reference means. Otherwise refuse, with this call mended at `argument`."""
        found = self.nodes_named(reference)
        if len(found) == 1:
            return found[0]
        snapshot = self.snapshot
        candidates = [snapshot.nodes[node].id for node in found or nearest_nodes(snapshot, reference)]
        given = self.given.get(argument)
        first = candidates[0] if candidates else None
        mended = [first if item == reference else item for item in given] if isinstance(given, list) else first
        if found:
            code, reason = "ambiguous_node", f"{argument} {quoted(reference)} matches {len(found)} nodes."
            hint = "Pass one of these ids, or path:line."
        else:
            code, reason = "unknown_node", f"{argument} {quoted(reference)} matches no file, class or function."
            hint = "Use seek to find it by purpose" + (", or one of these nearest names." if first else ".")
        step = self.retry(**{argument: mended}) if first else call("seek", query=reference.strip() or "main")
        raise Refusal(code, reason, hint, step, argument=argument, candidates=candidates[:_MOST_CANDIDATES])

    def nodes_named(self, reference: str) -> list[int]:
        if os.path.isabs(os.path.expanduser(reference)):
            path, place = re.split(r"(?=:[:\d])|$", reference, maxsplit=1)
            reference = self.roots.locate(path).path + place
        return matching_nodes(self.snapshot, reference)

    def scope(self, given: str | None) -> str | None:
        """A scope as a prefix of graph paths. One that names a folder or a file matches only that."""
        if not given or not given.strip():
            return None
        place = self.roots.locate(given.strip().removeprefix("file::"))
        return place.path + "/" * os.path.exists(place.absolute) if place.path else None

    def text(self, path: str) -> Text:
        """A file of the graph, as it is on disk now. Raises `Unreadable`."""
        return self.engine.reader.read(self.roots.absolute(path))

    def lines(self, path: str, first: int, last: int) -> list[str]:
        """Lines of a file of the graph, or none if it can no longer be read."""
        if path not in self._lines:
            try:
                self._lines[path] = self.text(path).lines()
            except Unreadable:
                self._lines[path] = []
        return self._lines[path][max(0, first - 1) : last]

    def line(self, path: str, number: int) -> str:
        return "".join(self.lines(path, number, number))

    def read_call(self, node: int, line: int | None = None) -> Call:
        """The `view` call that shows a node, or the part of a long one that is around a line."""
        found = self.snapshot.nodes[node]
        first, last = found.line_start, found.line_end
        if line is not None and (last - first >= _LONGEST_READ or found.kind == "file"):
            first, last = max(first, line - 15), min(last, line + 25)
        return call("view", file_path=found.file_path, offset=first - 1, limit=min(last - first + 1, _LONGEST_READ))

    def example(self, verb: Verb) -> Call:
        """A minimal call of a verb that works on the loaded project."""
        arguments = {
            name: [self._filled(item) for item in value] if isinstance(value, list) else self._filled(value)
            for name, value in verb.example.items()
        }
        return call(verb.name, **arguments)

    def _filled(self, value: Any) -> Any:
        return self._landmarks.get(value, value) if isinstance(value, str) and value.startswith("{") else value

    @cached_property
    def _landmarks(self) -> dict[str, str]:
        snapshot, root = self.snapshot, str(self.engine.project or ".")
        if not snapshot.nodes:
            return {"{root}": root, "{node}": "main", "{caller}": "run", "{name}": "main", "{file}": "README.md"}
        central = most_central(snapshot, 20, kinds=("function", "class")) or most_central(snapshot, 1)
        plain = (
            n for n in central if snapshot.nodes[n].parent == 0 and len(snapshot.named(snapshot.nodes[n].name)) == 1
        )
        node = next(plain, central[0])
        caller = next((found.node for found in spread(snapshot, [node], reverse=True, max_hops=1).reached), node)
        found = snapshot.nodes[node]
        return {
            "{root}": root,
            "{node}": self.shortest_reference(node),
            "{caller}": self.shortest_reference(caller),
            "{name}": found.name,
            "{file}": found.file_path,
        }

    def shortest_reference(self, node: int) -> str:
        found = self.snapshot.nodes[node]
        name = found.file_path if found.kind == "file" else found.qualname
        return name if matching_nodes(self.snapshot, name) == [node] else found.id
