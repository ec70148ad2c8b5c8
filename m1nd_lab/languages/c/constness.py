"""Whether the object that a method is called on is constant, as far as the file says. It chooses among overloads."""

from typing import NamedTuple

from tree_sitter import Node

from m1nd_lab.languages.c.declarators import keywords_of, take_apart, template_arguments
from m1nd_lab.languages.trees import child_of, parts_of, text_of

_MOST_STEPS = 8


class Constness(NamedTuple):
    """None where it is unknown."""

    itself: bool | None = None
    target: bool | None = None  # Of what it points to.


class Constants:
    def __init__(self) -> None:
        self._fields: dict[tuple[str, str], Constness] = {}
        self._locals: dict[str, Constness] = {}
        self._holder = ""
        self._this: bool | None = None

    def enter_type(self, name: str, body: Node) -> None:
        for field in body.named_children:
            for declarator in field.children_by_field_name("declarator") if field.type == "field_declaration" else ():
                if written := take_apart(declarator).name:
                    itself, target = _declared(field, declarator)
                    is_fixed = declarator.type == "reference_declarator" or keywords_of(field) & {"mutable", "static"}
                    self._fields[name, text_of(written)] = Constness(itself if itself or is_fixed else None, target)

    def enter_function(self, holder: str, *, is_constant: bool) -> None:
        self._locals, self._holder, self._this = {}, holder, is_constant

    def declare(self, declaration: Node) -> None:
        for declarator in declaration.children_by_field_name("declarator"):
            if name := take_apart(declarator).name:
                self._locals[text_of(name)] = _declared(declaration, declarator)

    def of_receiver(self, callee: Node) -> bool | None:
        if callee.type != "field_expression":
            return self._this if callee.type in ("identifier", "template_function") else None
        return self._of_holder(callee, _MOST_STEPS)

    def _of_holder(self, access: Node, steps: int) -> bool | None:
        holder = self._of(access.child_by_field_name("argument"), steps - 1)
        return holder.target if child_of(access, "->", "*") else holder.itself

    def _of(self, node: Node | None, steps: int) -> Constness:
        if node is None or not steps:
            return Constness()
        match node.type:
            case "this":
                return Constness(target=self._this)
            case "identifier" if text_of(node) in self._locals:
                return self._locals[text_of(node)]
            case "identifier" if field := self._fields.get((self._holder, text_of(node))):
                return Constness(self._this if field.itself is None else field.itself, field.target)
            case "identifier" if self._holder:
                return Constness(self._this)
            case "parenthesized_expression":
                return self._of(next(iter(parts_of(node)), None), steps - 1)
            case "field_expression" | "pointer_expression":
                return Constness(self._of_holder(node, steps))
            case "call_expression" if (function := node.child_by_field_name("function")) and _is_cast(function):
                written = (template_arguments(function) or [function])[0]
                return _declared(written, written.child_by_field_name("declarator"))
        return Constness()


def _is_cast(function: Node) -> bool:
    return function.type == "template_function" and text_of(function.children[0]).endswith("_cast")


def _declared(declaration: Node, declarator: Node | None) -> Constness:
    written, is_constant = declaration.child_by_field_name("type"), "const" in keywords_of(declaration)
    if written is None or written.type == "placeholder_type_specifier":
        is_copy = (
            declarator is not None and (declarator.child_by_field_name("declarator") or declarator).child_count == 0
        )
        return Constness(is_constant or (False if is_copy and declaration.type == "declaration" else None))
    if take_apart(declarator).layers:
        return Constness(target=is_constant)
    return Constness(is_constant, b"const" in (written.text or b""))
