"""C#'s names and types. Visiting a type gives a value of that type."""

from tree_sitter import Node

from m1nd_lab.languages import facts as f
from m1nd_lab.languages.csharp.library import KEYWORDS, VALUE_TYPES, nullable
from m1nd_lab.languages.facts import UNKNOWN
from m1nd_lab.languages.trees import child_of, parts_of, text_of
from m1nd_lab.languages.walker import Walker

_DOTTED = ("qualified_name", "alias_qualified_name", "member_access_expression")
NAMES = ("identifier", "generic_name", *_DOTTED)


def type_name(name: str, arity: int) -> str:
    """Where only a type can stand, no member hides it. Types may differ in nothing but their number of parameters."""
    return f"{name}`{arity}"


def method_name(name: str, arity: int = 0) -> str:
    """A method, as a call with so many explicit type arguments names it."""
    return f.method_name(f"{name}<{arity}>" if arity else name)


def name_of(node: Node) -> str:
    return text_of(node).removeprefix("@")


def split_name(node: Node) -> tuple[Node, list[Node]]:
    """The last identifier of a name, and its type arguments."""
    node = node.child_by_field_name("name") or node
    if node.type != "generic_name":
        return node, []
    arguments = node.children[-1]
    return node.children[0], parts_of(arguments) or [arguments] * (text_of(arguments).count(",") + 1)


def steps_of(node: Node | None) -> list[Node]:
    """The parts of a dotted name, with an alias such as `global` first."""
    steps = []
    while node is not None:
        steps.append(node.child_by_field_name("name") or node)
        node = node.named_child(0) if node.type in _DOTTED and node.named_child_count > 1 else None
    return steps[::-1]


class Types(Walker):
    def __init__(self) -> None:
        super().__init__()
        self._types: set[int] = set()

    def as_type(self, node: Node | None) -> Node | None:
        """Mark a node as a type, since the grammar writes a type's name as it does a variable's."""
        if node is not None:
            self._types.add(node.id)
        return node

    def is_type(self, node: Node) -> bool:
        return node.id in self._types

    def type_value(self, node: Node | None) -> int:
        return self.visit(self.as_type(node))

    def named_type(self, node: Node, *, is_used: bool = True, suffix: str = "") -> int:
        """A named type itself."""
        *qualifiers, last = steps_of(node)
        holder: int | None = None
        for step in qualifiers:
            if holder is None and step.text == b"global":
                holder = self.qualified([])
            elif step.type == "generic_name":
                holder = self.type_step(holder, step)
            else:
                name = name_of(step)
                found = self.add(f.Name(self.frame.lookup, name)) if holder is None else self.member(holder, name)
                holder = self.use_type(found, step)
        return self.type_step(holder, last, is_used=is_used, suffix=suffix)

    def type_step(self, holder: int | None, step: Node, *, is_used: bool = True, suffix: str = "") -> int:
        name, arguments = split_name(step)
        binding = type_name(name_of(name) + suffix, len(arguments))
        type_ = self.lookup(binding) if holder is None else self.member(holder, binding)
        if is_used and type(self.facts.expressions[type_]) is not f.TypeParameter:
            self.use_type(type_, name)
        return self.applied(type_, self.type_values(arguments))

    def type_values(self, nodes: list[Node]) -> tuple[int, ...]:
        return tuple(map(self.type_value, nodes))

    def applied(self, generic: int, arguments: tuple[int, ...]) -> int:
        return self.add(f.Applied(generic, arguments)) if arguments else generic

    def _on_identifier(self, node: Node) -> int:
        return self.instance(self.named_type(node)) if self.is_type(node) else self.use_name(node)

    def _on_generic_name(self, node: Node) -> int:
        type_ = self.named_type(node)
        return self.instance(type_) if self.is_type(node) else type_

    _on_qualified_name = _on_generic_name

    def _on_alias_qualified_name(self, node: Node) -> int:
        if self.is_type(node):
            return self.instance(self.named_type(node))
        name = split_name(node)[0]
        return self.use(self.qualified([name_of(name)]), name)

    def _on_predefined_type(self, node: Node) -> int:
        return self.builtin(KEYWORDS.get(text_of(node), "Object"))

    def _on_nullable_type(self, node: Node) -> int:
        inner = node.children[0]
        name = KEYWORDS.get(text_of(inner), text_of(inner))
        return self.builtin(nullable(name)) if name in VALUE_TYPES else self.type_value(inner)

    def _on_array_type(self, node: Node) -> int:
        self.visit_field(node, "rank")
        return self.builtin(f.ARRAY, self.type_value(node.child_by_field_name("type")))

    def _on_ref_type(self, node: Node) -> int:
        return self.type_value(node.child_by_field_name("type"))

    _on_pointer_type = _on_scoped_type = _on_type_pattern = _on_ref_type

    def _on_tuple_type(self, node: Node) -> int:
        parts = [(part.child_by_field_name("name"), part.child_by_field_name("type")) for part in parts_of(node)]
        return self.tuple_of([(name, self.type_value(type_)) for name, type_ in parts])

    def tuple_of(self, items: list[tuple[Node | None, int]]) -> int:
        """A tuple whose items have names is a nameless object, with its positions as further members."""
        if not any(name for name, _ in items):
            return self.builtin(f.TUPLE, *(value for _, value in items))
        with self.contents() as contents:
            for position, (name, value) in enumerate(items):
                for binding in (str(position), f"Item{position + 1}", *([name_of(name)] if name else [])):
                    self.bind(binding, value)
        return contents

    def _on_attribute(self, node: Node) -> int:
        if name := node.child_by_field_name("name"):
            self.named_type(name, suffix="" if name_of(split_name(name)[0]).endswith("Attribute") else "Attribute")
        for argument in parts_of(child_of(node, "attribute_argument_list") or node):
            self.visit_all(parts_of(argument)[-1:] if argument.type == "attribute_argument" else [])
        return UNKNOWN
