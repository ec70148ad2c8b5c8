"""Reading a graph that is written as JSON: one object with the arrays `nodes` and `edges`."""

import json
import re
import sys
from bisect import bisect
from collections import Counter
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from m1nd_lab.graph.stated import StatedEdge, StatedGraph, StatedNode, is_stated
from m1nd_lab.source.decoding import Text

_FIELDS = {"nodes": ("id", "label", "type", "tags"), "edges": ("source", "target", "relation", "weight")}
_SEPARATORS = re.compile(r"[\s,:]*")
_NOT_TEXT = re.compile(r"[\0\ud800-\udfff]")
_LONGEST_TEXT = 1000


class MalformedGraph(Exception):
    """`position` names an entry, as in `nodes[2]`, and is None where the text is no JSON at all."""

    def __init__(self, problem: str, line: int, column: int, position: str | None = None) -> None:
        place = f"line {line}, column {column}"
        super().__init__(f"{position} ({place}) {problem}" if position else f"{problem} ({place})")
        self.line, self.column, self.position = line, column, position


class ReservedId(MalformedGraph):
    """An id that only code may have. A namespace mends it."""


class Skipped(NamedTuple):
    position: str
    line: int
    subject: str  # A node's id, or an edge's two ends.
    reason: str


@dataclass(frozen=True)
class Reading:
    graph: StatedGraph
    repeated_nodes: list[Skipped]
    loose_edges: list[Skipped]
    ignored_fields: Counter[str]


def read_json_graph(
    path: str, text: Text, namespace: str | None, home_of: Callable[[str], str | None], kept: Container[str]
) -> Reading:
    """Raises `MalformedGraph`.

    `home_of` gives the file of an id that the rest of the graph has. `kept` are the ids that stay from an earlier
    reading of this file. An edge may end at either.
    """
    document = _Document(text.content)
    prefix = f"{namespace}::" if namespace else ""
    nodes: dict[str, StatedNode] = {}
    repeated, edges, loose = [], [], []
    for entry in document.arrays["nodes"]:
        given, kind = entry.text("id"), entry.text("type", "custom").strip().lower()
        label = " ".join(entry.text("label", given).split())
        node = StatedNode(prefix + given, label, kind, entry.tags(), entry.line, entry.last_line)
        if not is_stated(node.id):
            raise entry.error("has an id that starts with file::, as only those of code may", ReservedId)
        if node.id in nodes:
            repeated.append(Skipped(entry.position, entry.line, given, f"line {nodes[node.id].line_start} has this id"))
        elif home := home_of(node.id):
            repeated.append(Skipped(entry.position, entry.line, given, f"{home} has this id"))
        else:
            nodes[node.id] = node

    def node_meant(given: str) -> str | None:
        return next((name for name in (prefix + given, given) if name in nodes or name in kept or home_of(name)), None)

    for entry in document.arrays["edges"]:
        ends = entry.text("source"), entry.text("target")
        relation, weight = entry.text("relation", "relates_to").strip(), entry.weight()
        source, target = map(node_meant, ends)
        if source and target:
            edges.append(StatedEdge(source, target, relation, weight, entry.line))
        else:
            reason = f"no node has the id {ends[bool(source)]!r}"
            loose.append(Skipped(entry.position, entry.line, " > ".join(ends), reason))
    graph = StatedGraph(path, text.digest, namespace, tuple(nodes.values()), tuple(edges))
    return Reading(graph, repeated, loose, document.ignored)


@dataclass(frozen=True)
class _Entry:
    position: str
    fields: Any
    line: int
    column: int
    last_line: int

    def error(self, problem: str, kind: type[MalformedGraph] = MalformedGraph) -> MalformedGraph:
        return kind(problem, self.line, self.column, self.position)

    def text(self, name: str, default: str | None = None) -> str:
        value = self.fields.get(name)
        if value is not None and (not isinstance(value, str) or value.strip()):
            return self._string(value, name)
        if default is None:
            raise self.error(f'has no "{name}"' if value is None else f'has an empty "{name}"')
        return default

    def tags(self) -> tuple[str, ...]:
        tags = self.fields.get("tags")
        if not isinstance(tags, list | None):
            raise self.error(f'has {_shown(tags)} as its "tags", which must be an array of strings')
        return tuple(self._string(tag, f"tags[{number}]") for number, tag in enumerate(tags or ()))

    def weight(self) -> float:
        weight = self.fields.get("weight")
        if weight is None:
            return 1.0
        if type(weight) not in (int, float) or not abs(weight) <= sys.float_info.max:
            raise self.error(f'has {_shown(weight)} as its "weight", which must be a finite number')
        return float(weight)

    def _string(self, value: Any, name: str) -> str:
        if not isinstance(value, str):
            raise self.error(f'has {_shown(value)} as its "{name}", which must be a string')
        if len(value) > _LONGEST_TEXT:
            raise self.error(f'has more than {_LONGEST_TEXT:,} characters in its "{name}"')
        if odd := _NOT_TEXT.search(value):
            raise self.error(f'has {_shown(odd[0])} in its "{name}", which is no character of text')
        return value


class _Document:
    """The entries of both arrays with their places, which `json.loads` does not keep."""

    def __init__(self, content: str) -> None:
        self.arrays: dict[str, list[_Entry]] = {name: [] for name in _FIELDS}
        self.ignored: Counter[str] = Counter()
        self._content = content
        self._line_starts = [0, *(match.end() for match in re.finditer("\n", content))]
        start = len(content) - len(content.lstrip())
        if not isinstance(whole := self._parse(), dict):
            problem = f'it holds {_shown(whole)}, and not an object with "nodes" and "edges"'
            raise MalformedGraph(problem, *self._place(start))
        items, seen = self._items(start), set()
        for (name, _, _), (value, first, _) in zip(items, items, strict=True):
            if name not in _FIELDS:
                self.ignored[_shown(name)] += 1
            elif name in seen or not isinstance(value, list):
                problem = "is given twice" if name in seen else f"must be an array, and is {_shown(value)}"
                raise MalformedGraph(problem, *self._place(first), name)
            else:
                seen.add(name)
                self.arrays[name] = list(self._entries(name, first))

    def _parse(self) -> Any:
        try:
            return json.loads(self._content)
        except json.JSONDecodeError as error:
            problem = f"it is not valid JSON: {error.msg[0].lower()}{error.msg[1:].removesuffix(' at')}"
            if self._content.startswith(("//", "/*", "#"), error.pos):
                problem = "it has a comment, which JSON does not allow"
            elif self._content[: error.pos].rstrip().endswith(",") and self._content.startswith(("]", "}"), error.pos):
                problem = "it has a comma before a closing bracket, which JSON does not allow"
            raise MalformedGraph(
                problem if self._content.strip() else "it is empty", error.lineno, error.colno
            ) from None
        except (RecursionError, ValueError):
            raise MalformedGraph("it is nested too deeply, or holds too long a number", 1, 1) from None

    def _entries(self, array: str, start: int) -> Iterator[_Entry]:
        for number, (value, first, stop) in enumerate(self._items(start)):
            entry = _Entry(f"{array}[{number}]", value, *self._place(first), self._place(stop - 1)[0])
            if not isinstance(value, dict):
                raise entry.error(f"must be an object, and is {_shown(value)}")
            self.ignored.update(f"{_shown(name)} in {array}" for name in value if name not in _FIELDS[array])
            yield entry

    def _items(self, opening: int) -> Iterator[tuple[Any, int, int]]:
        """Each value in a valid array with its start and end; for an object, keys and values in turn."""
        decoder, stop = json.JSONDecoder(), opening + 1
        while (gap := _SEPARATORS.match(self._content, stop)) and self._content[gap.end()] not in "]}":
            value, stop = decoder.raw_decode(self._content, gap.end())
            yield value, gap.end(), stop

    def _place(self, offset: int) -> tuple[int, int]:
        line = bisect(self._line_starts, offset)
        return line, offset - self._line_starts[line - 1] + 1


def _shown(value: Any) -> str:
    if isinstance(value, dict | list):
        return "an object" if isinstance(value, dict) else "an array"
    written = json.dumps(value)
    return written if len(written) <= 40 else f"{written[:39]}…"
