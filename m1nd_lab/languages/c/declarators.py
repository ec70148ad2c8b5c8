"""Taking declarators and qualified names apart."""

from typing import NamedTuple

from tree_sitter import Node

from m1nd_lab.languages.trees import child_of, parts_of, text_of

_TEMPLATES = ("template_type", "template_function", "template_method")
_QUALIFIED = ("qualified_identifier", "dependent_name", "dependent_type", "nested_namespace_specifier")


class Declarator(NamedTuple):
    name: Node | None
    layers: list[Node]  # The pointers, arrays and functions, in the order in which they are applied to the type.
    value: Node | None

    @property
    def function(self) -> Node | None:
        """Its parameters' holder, if it declares a function and not a pointer to one."""
        return self.layers[-1] if self.layers and self.layers[-1].type.endswith("function_declarator") else None


def take_apart(node: Node | None) -> Declarator:
    layers, value = [], None
    while node is not None and node.type.endswith("declarator") and node.type != "structured_binding_declarator":
        if node.type == "init_declarator":
            value = node.child_by_field_name("value")
        elif node.type.endswith(("pointer_declarator", "array_declarator", "function_declarator")):
            layers.append(node)
        inner = node.child_by_field_name("declarator")
        if inner is None and any(word in node.type for word in ("reference", "parenthesized", "variadic", "attrib")):
            inner = next((p for p in parts_of(node) if p.type.endswith(("declarator", "identifier", "name"))), None)
        node = inner
    if node is not None and (cast := path_of(node)[-1]).type == "operator_cast":
        layers = take_apart(cast.child_by_field_name("declarator")).layers
    return Declarator(node, layers, value)


def path_of(node: Node) -> list[Node]:
    """The parts of `a::b<T>::c`."""
    path, pending = [], [node]
    while pending:
        part = pending.pop()
        if part.type in _QUALIFIED:
            pending += reversed([inner for inner in parts_of(part) if not inner.is_error])
        else:
            path.append(part)
    return path or [node]


def name_in(part: Node) -> Node:
    """One part of a name, without its template arguments."""
    return (part.child_by_field_name("name") or part) if part.type in _TEMPLATES else part


def spelling(part: Node) -> str:
    text = text_of(name_in(part))
    if part.type == "operator_cast":
        return " ".join(text.partition("(")[0].split())
    return "".join(text.split()) if part.type in ("operator_name", "destructor_name") else text


def template_arguments(part: Node) -> list[Node] | None:
    arguments = child_of(part, "template_argument_list") if part.type in _TEMPLATES else None
    return parts_of(arguments) if arguments else None


def keywords_of(node: Node) -> set[str]:
    """The words such as `static` and `const` that stand directly in a node."""
    kinds = ("storage_class_specifier", "type_qualifier", "virtual", "virtual_specifier")
    return {text_of(child) for child in node.children if child.type in kinds}


def with_templates(node: Node) -> Node:
    """A definition along with the `template <...>` before it, which its comment stands above."""
    while (parent := node.parent) is not None and parent.type == "template_declaration":
        node = parent
    return node


def tag_name(name: str) -> str:
    """The name under which a struct, union or enum is bound beside a function or a typedef of its name."""
    return f"struct {name}"
