"""What a scan rule is, what it reports, and the questions that rules ask of a tree."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from msgspec import Struct
from tree_sitter import Node

from m1nd_lab.languages.trees import ancestors, field_parts, line_of, parts_of, text_of

_LONGEST_QUOTE = 60
_STRINGS = ("string", "string_literal", "interpreted_string_literal", "raw_string_literal", "template_string")


class Hit(Struct, array_like=True, frozen=True):
    """A rule's match, or a fact for the graph's rules: `locked`, `denies`, `guarded`, `dropped_result`, `exported`."""

    rule: str
    line: int
    message: str = ""
    name: str = ""  # The function that is called there, or a route's handler.
    last_line: int = 0
    router: str = ""
    path: str = ""
    guards: tuple[str, ...] = ()
    only_reads: bool = False


Check = Callable[[Node], Iterator[Hit]]
_Check = TypeVar("_Check", bound=Check)


@dataclass(frozen=True, eq=False)
class Rulebook:
    """A language's rules, each under the tree-sitter pattern that picks the nodes it looks at."""

    functions: tuple[str, ...]  # The types of nodes that have a body of their own.
    checks: dict[str, list[Check]] = field(default_factory=lambda: defaultdict(list))

    def on(self, *patterns: str) -> Callable[[_Check], _Check]:
        def register(check: _Check) -> _Check:
            for pattern in patterns:
                self.checks[pattern].append(check)
            return check

        return register

    def function_of(self, node: Node) -> Node | None:
        return next((outer for outer in ancestors(node) if outer.type in self.functions), None)

    def around(self, node: Node, *types: str) -> Node | None:
        """The nearest node of these types that holds this one, within its function."""
        found = next((outer for outer in ancestors(node) if outer.type in (*types, *self.functions)), None)
        return found if found and found.type in types else None

    def inside(self, node: Node, *types: str) -> Iterator[Node]:
        """Without what nested functions hold."""
        return descendants(node, *types, barred=self.functions)


def hit(rule: str, node: Node, message: str = "", name: str = "") -> Hit:
    return Hit(rule, line_of(node), message, name, node.end_point[0] + 1)


def route(node: Node, method: str, path: str, router: str, handler: str = "", guards: Collection[str] = ()) -> Hit:
    """`method` is empty where it is not written, and several are joined by `|`."""
    message = f"route {method.upper()} {path or '(empty path)'}".replace("  ", " ") + f" to {handler}" * bool(handler)
    last_line, only_reads = node.end_point[0] + 1, set(method.upper().split("|")) <= {"", "GET", "HEAD", "OPTIONS"}
    return Hit("route", line_of(node), message, handler, last_line, router, path, tuple(guards), only_reads)


def descendants(node: Node, *types: str, barred: Collection[str] = ()) -> Iterator[Node]:
    """In the order of the source."""
    pending = node.named_children[::-1]
    while pending:
        inner = pending.pop()
        if inner.type in types:
            yield inner
        if inner.type not in barred:
            pending += inner.named_children[::-1]


def written(node: Node | None, *fields: str) -> str:
    """The text at the end of a chain of fields, or nothing."""
    for name in fields:
        node = node.child_by_field_name(name) if node else None
    return text_of(node) if node else ""


def parent_type(node: Node) -> str:
    return node.parent.type if node.parent else ""


def short(text: str) -> str:
    text = " ".join(text.split())
    return text if len(text) <= _LONGEST_QUOTE else f"{text[: _LONGEST_QUOTE - 1]}…"


def last_name(callee: str) -> str:
    return callee.rpartition(".")[2].rpartition("::")[2].strip()


def arguments(call: Node) -> list[Node]:
    return field_parts(call, "arguments")


def literal(node: Node | None) -> str | None:
    """What stands between a string's quotes."""
    if node is None or node.type not in _STRINGS:
        return None
    return text_of(node).lstrip("rbufRBUF").strip("#").strip("\"'`")


def first_literal(call: Node) -> str | None:
    return literal(next(iter(arguments(call)), None))


def is_explained(node: Node) -> bool:
    """Whether a comment stands in a node, which shows that its author thought about it."""
    return any(descendants(node, "comment", "line_comment", "block_comment"))


def is_empty(block: Node | None) -> bool:
    return block is not None and not parts_of(block) and not is_explained(block)


def uses_of(name: str, scope: Node, after: Node) -> list[Node]:
    found = descendants(scope, "identifier", "shorthand_property_identifier")
    return [use for use in found if use.start_byte >= after.end_byte and text_of(use) == name]
