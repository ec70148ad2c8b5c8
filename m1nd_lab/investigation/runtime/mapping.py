"""Which node a span is about."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from functools import cache
from posixpath import splitext
from typing import Literal, NamedTuple

from m1nd_lab.graph.lookup import matching_nodes
from m1nd_lab.graph.model import Trait
from m1nd_lab.graph.snapshot import Snapshot, per_snapshot

Strategy = Literal["label_match", "code_attribute", "exact_id"]
_SEPARATOR = re.compile(r"\.|::|#|\\")
# Each by its name in OpenTelemetry's earlier and its current conventions.
_FUNCTION, _FILE = ("code.function", "code.function.name"), ("code.filepath", "code.file.path")
_LINE, _NAMESPACE = ("code.lineno", "code.line.number"), ("code.namespace",)


class Fit(NamedTuple):
    """The nodes that a span fits. `reason` is empty if that is exactly one."""

    nodes: Sequence[int]
    reason: str = ""


class SpanMapper:
    def __init__(self, snapshot: Snapshot, content: Callable[[str], str]) -> None:
        self._snapshot, self._content = snapshot, content
        self._named, self._located = cache(self._by_name), cache(self._by_place)

    def fit(self, strategy: Strategy, name: str, attributes: Mapping[str, str]) -> Fit:
        if strategy == "exact_id":
            node = self._snapshot.position(name)
            return _fit([] if node is None else [node], "no node has this id")
        if strategy == "label_match":
            return _fit(self._named(name), "no symbol has this name")
        groups = (_FUNCTION, _FILE, _NAMESPACE, _LINE)
        return self._located(*(next((attributes[key] for key in keys if key in attributes), "") for keys in groups))

    def _by_name(self, name: str) -> list[int]:
        """A qualifier must fit too: `redis.get` is no `get` of the project. Case only breaks ties."""
        nodes, parts = self._snapshot.nodes, _SEPARATOR.split(name.strip().removesuffix("()"))
        found = _by_lowercase(self._snapshot).get(parts[-1].lower(), [])
        if found and len(parts) > 1:
            as_written = set(matching_nodes(self._snapshot, name, self._content))
            wanted = f".{'.'.join(parts)}".lower()
            found = [node for node in found if node in as_written] or [
                node
                for node in found
                if f".{splitext(nodes[node].file_path)[0].replace('/', '.')}.{nodes[node].qualname}".lower().endswith(
                    wanted
                )
            ]
        return [node for node in found if nodes[node].name == parts[-1]] or found

    def _by_place(self, function: str, file: str, namespace: str, line: str) -> Fit:
        if not function:
            return Fit([], "it has no code.function attribute")
        nodes, found = self._snapshot.nodes, self._named(function)
        if not found:
            return Fit([], f"no symbol is named {function}")
        if file:
            shared = {node: _shared_tail(file.replace("\\", "/"), nodes[node].file_path) for node in found}
            longest = max(shared.values())
            found = [node for node in found if shared[node] == longest > 0]
        if namespace:
            inside = set(self._named(f"{namespace}.{function}"))
            # A file that fits says more than a namespace, which each language spells its own way.
            found = [node for node in found if node in inside] or (found if file else [])
        if re.fullmatch(r"[0-9]{1,9}", line):  # The code that ran may be some lines off, so this rules out no last one.
            found = [node for node in found if nodes[node].line_start <= int(line) <= nodes[node].line_end] or found
        return _fit(found, f"there is no {function} in {file or namespace}")


def _fit(nodes: Sequence[int], why_none: str) -> Fit:
    return Fit(nodes, "" if len(nodes) == 1 else f"ambiguous, {len(nodes)} nodes fit" if nodes else why_none)


def _shared_tail(one: str, other: str) -> int:
    """The length of the shorter path, if the longer one ends with it. A path in the graph may have `src/` more."""
    one, other = f"/{one.removeprefix('./').lstrip('/')}", f"/{other}"
    tails = (other, other.removeprefix("/src"))
    return len(one) if other.endswith(one) else next((len(tail) for tail in tails if one.endswith(tail)), 0)


@per_snapshot
def _by_lowercase(snapshot: Snapshot) -> Mapping[str, list[int]]:
    found = defaultdict(list)
    for position, node in enumerate(snapshot.nodes):
        if node.parent >= 0 and not node.traits & Trait.SETTER:
            found[node.name.lower()].append(position)
    return found
