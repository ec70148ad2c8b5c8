"""Python's functions and classes, as facts."""

import inspect
import re
from collections.abc import Sequence

from tree_sitter import Node

from m1nd_lab.graph.model import Relation, Trait
from m1nd_lab.languages.facts import (
    LONGEST_DOC,
    LONGEST_SIGNATURE,
    TUPLE,
    UNKNOWN,
    Builtin,
    Call,
    Definition,
    Element,
    InstanceOf,
    Member,
    Name,
    Preferred,
    Receiver,
    setter_name,
)
from m1nd_lab.languages.python.expressions import Expressions, bound_names
from m1nd_lab.languages.python.flow import Frame
from m1nd_lab.languages.python.library import DICT, ITERATOR, RESOURCE
from m1nd_lab.languages.trees import last_line_of, line_of, parts_of, text_of

_CLASS_RECEIVERS = frozenset({"__new__", "__init_subclass__", "__class_getitem__"})
_CONSTRUCTORS = frozenset({"__init__", "__new__", "__post_init__"})
# Decorators that only say how a function is bound or typed. Any other may register it to be called from afar.
_PLAIN_DECORATORS = re.compile(r"staticmethod|classmethod|abstractmethod|override|final|setter|deleter|\w*property")


class Definitions(Expressions):
    def _on_decorated_definition(self, node: Node) -> int:
        inner = node.child_by_field_name("definition")
        if inner is None:
            return UNKNOWN
        decorators = [part for child in node.named_children if child.type == "decorator" for part in parts_of(child)]
        visit = self._function if inner.type == "function_definition" else self._class
        visit(inner, node, decorators)
        return UNKNOWN

    def _on_function_definition(self, node: Node) -> int:
        self._function(node, node, ())
        return UNKNOWN

    def _on_class_definition(self, node: Node) -> int:
        self._class(node, node, ())
        return UNKNOWN

    def _class(self, node: Node, extent: Node, decorators: Sequence[Node]) -> None:
        builder = self.builder
        position, definition = self._define("class", node, extent, decorators)
        superclasses = node.child_by_field_name("superclasses")
        types = self._type_parameters(node, definition.scope)
        with builder.credited_to(position), builder.shadowing(types):
            builder.frame.variables.update(types)
            for base in parts_of(superclasses) if superclasses else ():
                if base.type == "keyword_argument":
                    self.visit(base)
                else:
                    definition.bases += (self.use(base, Relation.INHERITS),)
            for decorator in decorators:
                if decorator.type == "attribute" and _last_name(decorator) == "register":
                    # An abstract base adopts the class. What has a `register` of its own is a registry, and no base.
                    holder = self.visit(decorator.child(0))
                    definition.bases += (self._add(Preferred((self._add(Member(holder, "register")), holder), True)),)
        with builder.body("type", position, definition.scope), builder.shadowing(types):
            builder.frame.variables.update(types)
            self.visit(node.child_by_field_name("body"))
        builder.bind_definition(definition.name, position)

    def _function(self, node: Node, extent: Node, decorators: Sequence[Node]) -> None:
        builder, marks = self.builder, {_last_name(decorator) for decorator in decorators}
        if "overload" in marks and _is_redefined_below(extent):
            return
        position, definition = self._define("function", node, extent, decorators)
        receiver = self._receiver(definition, marks)
        types = self._type_parameters(node, definition.scope)
        with builder.credited_to(position), builder.shadowing(types):
            builder.frame.variables.update(types)
            parameters = self._parameters(node, definition, receiver)
            declared = self._return_type(node, receiver)
        with builder.body("function", position, definition.scope) as frame:
            for name, value in (types | parameters).items():
                builder.bind(name, value)
            self.visit(node.child_by_field_name("body"))
        definition.returns = declared or self._inferred_return(frame, definition.name)
        if marks & {"contextmanager", "asynccontextmanager"}:
            definition.returns = self._add(Builtin(RESOURCE, (self._add(Element(definition.returns)),)))
        if definition.suffix == "setter":
            definition.binding = setter_name(definition.name)
            builder.bind_definition(definition.binding, position)
        elif not definition.suffix:
            builder.bind_definition(definition.name, position)

    def _define(self, kind: str, node: Node, extent: Node, decorators: Sequence[Node]) -> tuple[int, Definition]:
        name, body = node.child_by_field_name("name") or node, node.child_by_field_name("body")
        position = self.builder.define(kind, text_of(name), line_of(name), line_of(extent), _last_code_line(extent))
        definition = self.builder.facts.definitions[position]
        definition.holder, definition.scope = self.builder.frame.scope, self.builder.inner_scope(position)
        colon = next((child for child in node.children if child.type == ":"), body)
        header = (node.text or b"")[: colon.start_byte - node.start_byte if colon else None].decode(errors="replace")
        definition.signature = " ".join(header.split()).replace("( ", "(").replace(", )", ")")[:LONGEST_SIGNATURE]
        definition.doc = docstring_of(body)
        if self.builder.frame.kind == "type":
            definition.traits |= Trait.MEMBER
        if self.builder.is_variant:
            definition.traits |= Trait.VARIANT
        with self.builder.credited_to(position):
            for decorator in decorators:
                mark = _last_name(decorator)
                if not _PLAIN_DECORATORS.fullmatch(mark):
                    definition.traits |= Trait.DECORATED
                if decorator.type == "call":
                    self.visit(decorator)
                elif mark not in ("setter", "deleter"):
                    self.use(decorator, Relation.CALLS, 1)
        return position, definition

    def _receiver(self, definition: Definition, marks: set[str]) -> int | None:
        """Settle how a function is bound, and return what its first parameter holds if it is a method."""
        name = definition.name
        if not definition.traits & Trait.MEMBER:
            return None
        traits = 0
        if accessor := marks & {"setter", "deleter"}:
            definition.suffix, traits = min(accessor), Trait.SETTER
        elif any(mark.lower().endswith("property") or mark in ("reify", "getter") for mark in marks):
            traits = Trait.PROPERTY
        elif name in _CONSTRUCTORS:
            traits = Trait.CONSTRUCTOR
        elif name.startswith("__") and name.endswith("__"):
            traits = Trait.IMPLICIT
        elif name.startswith("__"):
            traits = Trait.FINAL
        definition.traits |= traits | Trait.STATIC * ("staticmethod" in marks)
        if "staticmethod" in marks:
            return None
        is_class = name in _CLASS_RECEIVERS or any(mark.startswith(("classmethod", "classproperty")) for mark in marks)
        return self._add(Receiver(definition.holder, is_class))

    def _parameters(self, node: Node, definition: Definition, receiver: int | None) -> dict[str, int]:
        values: dict[str, int] = {}
        declared_values: list[int] = []
        fewest, most, unlimited = 0, 0, False
        for parameter in parts_of(node.child_by_field_name("parameters") or node):
            target = parameter if parameter.type == "identifier" else parameter.child_by_field_name("name")
            target = target or (parameter.children[0] if parameter.type == "typed_parameter" else parameter)
            declared, default = parameter.child_by_field_name("type"), parameter.child_by_field_name("value")
            value = self._add(InstanceOf(self.annotation(declared))) if declared else UNKNOWN
            self.visit(default)
            for name in bound_names(target):
                if target.type == "list_splat_pattern":
                    value, unlimited = self._add(Builtin(TUPLE, (value,))), True
                elif target.type == "dictionary_splat_pattern":
                    value, unlimited = self._add(Builtin(DICT, (UNKNOWN, value))), True
                elif receiver is not None and not values:
                    value = receiver
                else:
                    fewest, most = fewest + (default is None), most + 1
                    declared_values.append(value)
                values[name] = value
        definition.arity = fewest, -1 if unlimited else most
        definition.parameters = tuple(declared_values) if any(declared_values) else ()
        return values

    def _return_type(self, node: Node, receiver: int | None) -> int:
        declared = node.child_by_field_name("return_type")
        if declared is None:
            return UNKNOWN
        type_ = self.annotation(declared)
        parameters = parts_of(node.child_by_field_name("parameters") or node)
        own_type = parameters[0].child_by_field_name("type") if parameters and receiver is not None else None
        if own_type and text_of(declared) in (text_of(own_type), text_of(own_type)[5:-1]):  # `cls: type[T]) -> T`
            return self._add(Receiver(self.builder.frame.scope))
        return self._add(InstanceOf(type_))

    def _inferred_return(self, frame: Frame, name: str) -> int:
        if frame.yields:
            return self._add(Builtin(ITERATOR, (self.builder.either(frame.yields),)))
        return self.builder.either([value for value in frame.returns if not self._is_recursion(value, name)])

    def _is_recursion(self, value: int, name: str) -> bool:
        expressions = self.builder.facts.expressions
        call = expressions[value]
        if not isinstance(call, Call):
            return False
        callee = expressions[call.callee]
        if isinstance(callee, Member):
            return callee.name == name and isinstance(expressions[callee.of], Receiver)
        return isinstance(callee, Name) and callee.name == name

    def _type_parameters(self, node: Node, scope: int) -> dict[str, int]:
        found = {}
        written = node.child_by_field_name("type_parameters")
        for part in parts_of(written) if written else ():
            name, inner = re.split(r"\W", text_of(part).lstrip("*"))[0], part.named_child(0)
            bound = inner.named_child(1) if inner and inner.type == "constrained_type" else None
            found[name] = self.type_parameter(scope, name, bound)
        return found


def docstring_of(body: Node | None) -> str:
    """The first paragraph of a body's docstring, on one line."""
    first = body.named_child(0) if body and body.named_child_count else None
    while first is not None and first.type == "comment":
        first = first.next_named_sibling
    if first is not None and first.type == "expression_statement":
        first = first.named_child(0)
    if first is None or first.type != "string":
        return ""
    content = "".join(text_of(part) for part in first.named_children if part.type == "string_content")
    return " ".join(inspect.cleandoc(content).partition("\n\n")[0].split())[:LONGEST_DOC]


def _last_name(decorator: Node) -> str:
    return text_of(decorator).partition("(")[0].rpartition(".")[2].strip()


def _last_code_line(node: Node) -> int:
    """A block takes in the comments that follow it, which usually introduce the next definition."""
    last_byte = node.descendant_for_byte_range(node.end_byte - 1, node.end_byte)
    if last_byte is not None and last_byte.type != "comment" and not node.has_error:
        return last_line_of(node)
    while node.child_count and (node.type == "block" or node.type.endswith(("_definition", "_statement", "_clause"))):
        last = next((child for child in reversed(node.children) if child.type != "comment"), None)
        if last is None or last.start_byte == last.end_byte:
            break
        node = last
    return last_line_of(node)


def _is_redefined_below(stub: Node) -> bool:
    """Whether an overload stub is followed by another stub or by the implementation, which gets the node."""
    name = _defined_name(stub)
    node: Node | None = stub
    while node is not None and node.type not in ("class_definition", "function_definition"):
        sibling = node.next_named_sibling
        while sibling is not None:
            if _defined_name(sibling) == name:
                return True
            sibling = sibling.next_named_sibling
        node = node.parent
    return False


def _defined_name(node: Node) -> bytes | None:
    name = (node.child_by_field_name("definition") or node).child_by_field_name("name")
    return name.text if name else None
