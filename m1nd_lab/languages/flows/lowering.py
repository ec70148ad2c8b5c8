"""What lowering is in every language. A subclass has a method `on_<type>` for each type of node that it knows."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import ClassVar

from tree_sitter import Node

from m1nd_lab.languages.flows.model import NOTHING, Function, Kind, Module, Op
from m1nd_lab.languages.trees import line_of, parts_of, text_of

_LONGEST_CONSTANT = 200


class Lowering:
    plain: ClassVar[dict[str, Kind]]  # Types of node that become one operation on all their parts.

    def __init__(self) -> None:
        self.module = Module([Function("", 1, -1)], {})
        self.position = 0
        self._temporaries = 0

    @property
    def function(self) -> Function:
        return self.module.functions[self.position]

    def lowered(self, root: Node) -> Module:
        self.function.body = self.of("block", root)
        return self.module

    def lower(self, node: Node | None) -> Op:
        if node is None:
            return NOTHING
        if method := getattr(self, f"on_{node.type}", None):
            op: Op = method(node)
            return op
        kind = self.plain.get(node.type, "opaque")
        if kind in ("name", "constant"):
            return Op(kind, line_of(node), text_of(node)[:_LONGEST_CONSTANT])
        op = self.of(kind, node)
        return op.parts[0] if kind == "block" and len(op.parts) == 1 else op

    def field(self, node: Node, name: str) -> Op:
        return self.lower(node.child_by_field_name(name))

    def of(self, kind: Kind, node: Node, parts: Iterable[Op] | None = None, text: str = "") -> Op:
        return Op(kind, line_of(node), text, tuple(map(self.lower, parts_of(node)) if parts is None else parts))

    def attribute(self, holder: Op, name: Node | None) -> Op:
        return self.of("attribute", name, [holder], text_of(name)) if name else NOTHING

    def element(self, node: Node, collection: Op) -> Op:
        return self.of("item", node, [collection, NOTHING])

    def called(self, node: Node, callee: Op, arguments: Iterable[Op]) -> Op:
        """A call is on the line of its name, as its edge is."""
        return Op("call", callee.line or line_of(node), "", (callee, *arguments))

    def entry(self, node: Node) -> Op:
        key, value = self.field(node, "key"), self.field(node, "value")
        return self.of("keyword", node, [value], key.text if key.kind == "constant" else "*")

    def temporary(self) -> str:
        self._temporaries += 1
        self.function.variables.add(name := f"%{self._temporaries}")
        return name

    def held(self, node: Node, value: Op) -> tuple[Op, Op]:
        """A name for a value that is used several times, and the assignment to it."""
        name = Op("name", line_of(node), self.temporary())
        return name, self.of("assign", node, [name, value])

    def declared(self, node: Node, name: str, value: Op) -> Op:
        self.function.variables.add(name)
        return self.of("assign", node, [Op("name", line_of(node), name), value])

    @contextmanager
    def inside(self, node: Node, name: str, owner: str = "") -> Iterator[Op]:
        """Lower into a new function. Gives the operation that stands for it."""
        is_async = any(child.type == "async" for child in node.children)
        line = line_of(node.child_by_field_name("name") or node)
        self.module.functions.append(Function(name, line, self.position, owner, is_async=is_async))
        outer, self.position = self.position, len(self.module.functions) - 1
        yield Op("function", line, str(self.position))
        self.function.variables |= {name.lstrip("*") for name in (*self.function.parameters, self.function.receiver)}
        self.position = outer


def field_text(node: Node, name: str) -> str:
    child = node.child_by_field_name(name)
    return text_of(child) if child else ""
