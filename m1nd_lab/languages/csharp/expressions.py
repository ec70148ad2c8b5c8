"""C#'s expressions: members, calls, constructions and lambdas."""

from typing import ClassVar

from tree_sitter import Node

from m1nd_lab.graph.model import Relation
from m1nd_lab.languages import facts as f
from m1nd_lab.languages.csharp.library import CLASS_OF
from m1nd_lab.languages.csharp.types import NAMES, Types, method_name, name_of, split_name
from m1nd_lab.languages.facts import UNKNOWN, extension_name
from m1nd_lab.languages.idioms import COMPARISONS
from m1nd_lab.languages.trees import child_of, line_of, parts_of, text_of

_TARGET_TYPED = frozenset({"implicit_object_creation_expression", "collection_expression"})
_SUFFIXES = {"l": "Int64", "u": "UInt32", "ul": "UInt64", "lu": "UInt64", "f": "Single", "m": "Decimal"}


class Expressions(Types):
    constants: ClassVar = {
        "string_literal verbatim_string_literal raw_string_literal interpolated_string_expression": "String",
        "character_literal": "Char",
        "boolean_literal": "Boolean",
    }
    nulls = "null_literal"
    wrappers = "parenthesized_expression postfix_unary_expression checked_expression ref_expression argument"
    closures = "lambda_expression anonymous_method_expression"

    def __init__(self) -> None:
        super().__init__()
        self.named_as_their_types: set[str] = set()  # As in `Color Color { get; }`.
        self._checked = UNKNOWN  # The value before the nearest `?.`.

    def _on_throw_expression(self, node: Node) -> int:
        self.search(node)
        return self.add(f.Nothing())

    def _on_integer_literal(self, node: Node) -> int:
        text = text_of(node).lower()
        return self.builtin(_SUFFIXES.get(text[len(text.rstrip("ul")) :], "Int32"))

    def _on_real_literal(self, node: Node) -> int:
        return self.builtin(_SUFFIXES.get(text_of(node)[-1:].lower(), "Double"))

    def _on_this(self, node: Node) -> int:
        return self.frame.this

    def _on_base(self, node: Node) -> int:
        return self.super_()

    def _holder(self, access: Node) -> int:
        """Visit what a member is taken from."""
        node = access.children[0]
        if access.type == "member_binding_expression":
            return self._checked
        if node.type == "predefined_type":
            return self.add(f.TypeOf(self.visit(node)))
        is_doubtful = node.type == "identifier" and text_of(node) in self.named_as_their_types
        return self.lookup(text_of(node)) if is_doubtful else self.visit(node)

    def _on_member_access_expression(self, node: Node) -> int:
        if self.is_type(node):
            return self.instance(self.named_type(node))
        holder, (name, types) = self._holder(node), split_name(node)
        return self.type_step(holder, node) if types else self.use(self.member(holder, name_of(name)), name)

    _on_member_binding_expression = _on_member_access_expression

    def _on_conditional_access_expression(self, node: Node) -> int:
        checked = self.visit_field(node, "condition")
        outer, self._checked = self._checked, checked
        value = self.visit(node.children[-1])
        self._checked = outer
        return value

    def _on_element_access_expression(self, node: Node) -> int:
        holder = self.visit(node.children[0])
        return self._indexed(holder, node.children[-1])

    def _on_element_binding_expression(self, node: Node) -> int:
        return self._indexed(self._checked, node)

    def _indexed(self, holder: int, subscript: Node) -> int:
        arguments = parts_of(subscript)
        self.visit_all(arguments)
        if any(child_of(argument, "range_expression") for argument in arguments):
            return holder
        self.site(Relation.REFERENCES, self.member(holder, f.INDEX), "this", line_of(subscript))
        return self.add(f.Operated(holder, f.INDEX))

    def _on_invocation_expression(self, node: Node) -> int:
        function, arguments = node.children[0], node.child_by_field_name("arguments")
        if function.text == b"nameof":
            self.visit(arguments)
            return self.builtin("String")
        if function.type not in (*NAMES, "member_binding_expression"):
            return self.invoke(self.visit(function), None, arguments)
        name, written = split_name(function)
        binding, types = method_name(name_of(name), len(written)), self.type_values(written)
        if function.type in ("identifier", "generic_name"):
            callee = self.lookup(name_of(name) if self.local(name_of(name)) and not types else binding)
            return self.invoke(self.applied(callee, types), name, arguments)
        holder = self._holder(function)
        method = self.applied(self.member(holder, binding), types)
        extension = self.add(f.Name(self.frame.lookup, extension_name(binding)))
        return self.invoke(self.add(f.Extensible(method, holder, extension, types)), name, arguments)

    def invoke(self, callee: int, name: Node | None, arguments: Node | None) -> int:
        written = [part for part in parts_of(arguments) if part.children] if arguments else []
        labels = [name_of(label) if (label := part.child_by_field_name("name")) else "" for part in written]
        return self.call(callee, name, [part.children[-1] for part in written], names=labels)

    def stand_in(self, argument: Node) -> int | None:
        is_inferred = argument.type == "declaration_expression" and child_of(argument, "implicit_type")
        return UNKNOWN if is_inferred or argument.type in _TARGET_TYPED else super().stand_in(argument)

    def _on_object_creation_expression(self, node: Node) -> int:
        written, arguments = node.child_by_field_name("type"), child_of(node, "argument_list")
        if written is None:
            made = self.expected(node)
            self.invoke(self.member(made, CLASS_OF), node.children[0], arguments)
        elif written.type in NAMES:
            type_ = self.named_type(written, is_used=False)
            made = self.instance(type_)
            self.invoke(type_, split_name(written)[0], arguments)
        else:
            made = self.type_value(written)
            self.invoke(UNKNOWN, None, arguments)
        self.visit_expecting(child_of(node, "initializer_expression"), made)
        return made

    _on_implicit_object_creation_expression = _on_object_creation_expression

    def _on_initializer_expression(self, node: Node) -> int:
        """Sets the members of the value that is expected, or lists its items. Gives those items."""
        made, items = self.expected(node), []
        for part in parts_of(node):
            left = part.children[0] if part.type == "assignment_expression" else None
            if left is None:
                is_entry = part.type == "initializer_expression"
                items.append(self.visit_expecting(part, self.add(f.Element(made)) if made and not is_entry else 0))
            else:
                is_named = left.type == "identifier"
                target = self.use(self.member(made, name_of(left)), left) if is_named else self._indexed(made, left)
                self.visit_expecting(part.children[-1], target)
        return self.builtin(f.ARRAY, self.either(items))

    def _on_collection_expression(self, node: Node) -> int:
        made = self.expected(node)
        for element in parts_of(node):
            inner = child_of(element, "expression_element")
            self.visit_expecting(inner.children[0] if inner else element, made and self.add(f.Element(made)))
        return made

    def _on_array_creation_expression(self, node: Node) -> int:
        made = self.type_value(node.child_by_field_name("type"))
        listed = self.visit_expecting(child_of(node, "initializer_expression"), made)
        return made or listed

    _on_implicit_array_creation_expression = _on_stackalloc_expression = _on_array_creation_expression

    def _on_anonymous_object_creation_expression(self, node: Node) -> int:
        members, name = [], None
        for part, following in zip(node.children, node.children[1:], strict=False):
            if following.type == "=":
                name = part
            elif (part.is_named or part.type == "this") and not part.is_extra:
                members.append((name or split_name(part)[0], self.visit(part)))
                name = None
        return self.tuple_of([(name if name.type == "identifier" else None, value) for name, value in members])

    def _on_with_expression(self, node: Node) -> int:
        made = self.visit(node.children[0])
        for change in node.children:
            if change.type == "with_initializer":
                name = change.children[0]
                self.visit_expecting(change.children[-1], self.use(self.member(made, name_of(name)), name))
        return made

    def _on_tuple_expression(self, node: Node) -> int:
        whole, parts = self.expected(node), [part for part in parts_of(node) if part.children]
        values = [
            self.visit_expecting(p.children[-1], whole and self.add(f.Part(whole, n))) for n, p in enumerate(parts)
        ]
        return self.tuple_of([(p.child_by_field_name("name"), value) for p, value in zip(parts, values, strict=True)])

    def _on_lambda_expression(self, node: Node) -> int:
        written, body = node.child_by_field_name("parameters"), node.children[-1]
        with self.closure(node) as function:
            if written is not None and written.type == "implicit_parameter":
                self.parameter(name_of(written))
            else:
                self.declare_parameters(written)
            (self.visit if body.type == "block" else self.returned)(body)
        if function.returned and "async" in modifiers_of(node):
            function.result = self.builtin("Task", self.either(function.returned))
        return self.function_value(function)

    _on_anonymous_method_expression = _on_lambda_expression

    def declare_parameters(self, written: Node | None) -> None:
        if written is None:
            return
        for part in written.children:
            if part.type == "parameter":
                self.visit_all(child for child in part.children if child.type == "attribute_list")
                name, is_optional = part.child_by_field_name("name") or part, child_of(part, "=") is not None
                self.parameter(name_of(name), self.as_type(part.child_by_field_name("type")), is_optional=is_optional)
        # The grammar gives a `params` parameter no node of its own.
        if (rest := written.child_by_field_name("name")) and (type_ := written.child_by_field_name("type")):
            type_ = type_.children[0] if type_.type == "nullable_type" else type_
            item = type_.child_by_field_name("type") or next(iter(split_name(type_)[1]), None)
            self.parameter(name_of(rest), self.as_type(item), is_variadic=True)

    def _on_cast_expression(self, node: Node) -> int:
        declared = self.type_value(node.child_by_field_name("type"))
        self.visit_expecting(node.children[-1], declared)
        return declared

    def _on_as_expression(self, node: Node) -> int:
        self.visit(node.children[0])
        return self.type_value(node.child_by_field_name("right"))

    def _on_default_expression(self, node: Node) -> int:
        return self.type_value(node.child_by_field_name("type"))

    def _on_typeof_expression(self, node: Node) -> int:
        self.type_value(node.child_by_field_name("type"))
        return self.builtin("Type" if node.type == "typeof_expression" else "Int32")

    _on_sizeof_expression = _on_typeof_expression

    def _on_await_expression(self, node: Node) -> int:
        return self.add(f.Operated(self.visit(node.children[-1]), f.AWAIT))

    def _on_assignment_expression(self, node: Node) -> int:
        left, right = node.children[0], node.children[-1]
        if left.type in ("tuple_expression", "declaration_expression"):
            return self.visit_expecting(left, self.visit(right))
        target = self.visit(left)
        self.visit_expecting(right, target)
        return target

    def _on_conditional_expression(self, node: Node) -> int:
        self.visit(node.children[0])
        branches = (node.child_by_field_name(name) for name in ("consequence", "alternative"))
        return self.either([self.visit_expecting(branch, self.expected(node)) for branch in branches])

    def _on_binary_expression(self, node: Node) -> int:
        values, operator = list[int](), ""
        for operator, operand in self.operands(node):
            values.append(self.visit_expecting(operand, values[0] if operator == "??" else UNKNOWN))
        if operator == "??":
            return values[-1] if type(self.facts.expressions[values[-1]]) is f.Builtin else self.either(values)
        if operator in ("|", "&", "^"):
            return values[0]
        if operator in COMPARISONS:
            return self.builtin("Boolean")
        return self.add(f.Widest(tuple(dict.fromkeys([self.builtin("Int32"), *values]))))

    def _on_prefix_unary_expression(self, node: Node) -> int:
        value = self.visit(node.children[-1])
        return self.builtin("Boolean") if node.children[0].type == "!" else value


def modifiers_of(node: Node) -> set[str]:
    return {text_of(child) for child in node.children if child.type == "modifier"}
