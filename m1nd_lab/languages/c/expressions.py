"""Names, types and expressions of C and C++. Visiting a type gives a value of that type."""

import re
from collections.abc import Sequence
from typing import ClassVar

from tree_sitter import Node

from m1nd_lab.graph.model import Relation
from m1nd_lab.languages import facts as f
from m1nd_lab.languages.c.constness import Constants
from m1nd_lab.languages.c.declarators import name_in, path_of, spelling, take_apart, template_arguments
from m1nd_lab.languages.c.library import ARROW, MINUS, PLUS, SHIFT, canonical
from m1nd_lab.languages.facts import UNKNOWN
from m1nd_lab.languages.idioms import COMPARISONS
from m1nd_lab.languages.trees import child_of, field_parts, parts_of, text_of
from m1nd_lab.languages.walker import Walker

NAMES = (
    "identifier",
    "type_identifier",
    "qualified_identifier",
    "template_function",
    "template_type",
    "dependent_type",
)

_CASTS = frozenset({"static_cast", "dynamic_cast", "reinterpret_cast", "const_cast"})
_MAKERS = frozenset({"make_unique", "make_shared"})
_OPERATORS = {"+": PLUS, "-": MINUS, "<<": SHIFT}
_FRACTION = re.compile(r"[\d']*[.eE].*")
_LONGEST_PATH = 16
_DEEPEST_SIGNATURE = 4


class Expressions(Walker):
    implicit_receiver = True
    constants: ClassVar = {"char_literal": "char", "true false": "bool", "sizeof_expression": "size_t"}
    nulls = "null nullptr"
    wrappers = "parenthesized_expression comma_expression update_expression condition_clause decltype"
    wrappers += " parameter_pack_expansion extension_expression"
    closures = "lambda_expression"
    ignored = "attribute_specifier attribute_declaration ms_declspec_modifier gnu_asm_expression goto_statement"

    def __init__(self) -> None:
        super().__init__()
        self._nested_signatures = 0
        self.is_cpp = False
        self.constness = Constants()

    def named(self, node: Node, *, whole: bool = True) -> int:
        """What a name stands for, with its qualifiers used. Without `whole`, what qualifies it."""
        path, value = path_of(node), None
        if len(path) > _LONGEST_PATH:
            return UNKNOWN
        if node.type == "qualified_identifier" and node.children[0].type == "::":
            value = self.add(f.Namespace(""))
        for part in path if whole else path[:-1]:
            if part.type == "decltype":
                value = self.add(f.TypeOf(self.visit(part)))
                continue
            find = self.lookup if part is path[-1] else self._qualifier
            value = find(spelling(part)) if value is None else self.member(value, spelling(part))
            if part is not path[-1] and spelling(part) != "std":
                self.use_type(value, name_in(part))
            value = self._applied(value, part)
        return value or UNKNOWN

    def _qualifier(self, name: str) -> int:
        """A variable does not hide what stands before `::`."""
        value = self.lookup(name)
        is_variable = type(self.facts.expressions[value]) in (f.InstanceOf, f.Builtin, f.Call)
        return self.add(f.Name(self.frame.lookup, name)) if is_variable else value

    def _applied(self, generic: int, part: Node) -> int:
        arguments = self.visit_all(template_arguments(part) or ())
        return self.add(f.Applied(generic, tuple(arguments))) if arguments else generic

    def visit_type(self, node: Node | None) -> int:
        if node is None or node.type not in NAMES:
            return self.visit(node)
        return self.instance(self.use_type(self.named(node), name_in(path_of(node)[-1])))

    def layered(self, value: int, layers: Sequence[Node]) -> int:
        """A type with a declarator's pointers, arrays and functions. A pointer to a function is the function."""
        for layer in layers:
            if layer.type.endswith("function_declarator"):
                value = self.builtin(f.FUNCTION, value, *self._parameter_types(layer))
            else:
                self.visit_field(layer, "size")
                held = self.facts.expressions[value]
                value = value if type(held) is f.Builtin and held.type == f.FUNCTION else self.builtin(f.ARRAY, value)
        return value

    def _parameter_types(self, function: Node) -> list[int]:
        if self._nested_signatures >= _DEEPEST_SIGNATURE:
            return []
        self._nested_signatures += 1
        types = [self.declared_type(node) for node in field_parts(function, "parameters") if node.text != b"void"]
        self._nested_signatures -= 1
        return types

    def declared_type(self, node: Node) -> int:
        layers = take_apart(node.child_by_field_name("declarator")).layers
        return self.layered(self.visit_type(node.child_by_field_name("type")), layers)

    _on_type_descriptor = declared_type

    def declare_parameters(self, holder: Node | None) -> None:
        function, written = self.frame.function, holder and holder.child_by_field_name("parameters")
        if function is None or written is None:
            return
        for node in parts_of(written):
            if node.text == b"void" or node.type == "variadic_parameter":
                continue
            declarator, type_ = take_apart(node.child_by_field_name("declarator")), node.child_by_field_name("type")
            name = node if node.type == "identifier" else declarator.name
            is_optional, is_variadic = node.type.startswith("optional"), node.type.startswith("variadic")
            value = self.parameter(None, is_optional=is_optional, is_variadic=is_variadic)
            if type_ is not None and type_.type != "placeholder_type_specifier":
                value = function.parameters[-1] = self.declared_type(node)
            if self.is_cpp:
                function.written[-1] = _type_as_written(node, name)
            self.visit_field(node, "default_value")
            self.constness.declare(node)
            if name is not None:
                self.declare(text_of(name), value)
        if child_of(written, "...", "variadic_parameter"):
            self.parameter(None, is_variadic=True)

    def _on_type_identifier(self, node: Node) -> int:
        return self.visit_type(node)

    _on_template_type = _on_dependent_type = _on_type_identifier

    def _on_primitive_type(self, node: Node) -> int:
        words = text_of(node).split()
        return self.builtin(canonical(" ".join([word for word in words if word != "int"] or words)))

    _on_sized_type_specifier = _on_primitive_type

    def _on_identifier(self, node: Node) -> int:
        return self.use_name(node)

    def _on_qualified_identifier(self, node: Node) -> int:
        return self.use(self.named(node), name_in(path_of(node)[-1]))

    _on_template_function = _on_qualified_identifier

    def _on_this(self, node: Node) -> int:
        return self.builtin(f.ARRAY, self.frame.this)

    def _on_string_literal(self, node: Node) -> int:
        return self.builtin(f.ARRAY, self.builtin("char"))

    _on_raw_string_literal = _on_concatenated_string = _on_string_literal

    def _on_number_literal(self, node: Node) -> int:
        text = text_of(node).lower().lstrip("-")
        if _FRACTION.fullmatch(text):
            return self.builtin("float" if text.endswith("f") else "double")
        return self.builtin((("int", "long"), ("unsigned", "size_t"))["u" in text]["l" in text])

    def _on_field_expression(self, node: Node) -> int:
        written, field = node.child_by_field_name("argument"), node.child_by_field_name("field")
        if written is not None and written.type == "this":
            holder = self.frame.this
        else:
            holder = self.visit(written)
            holder = self.add(f.Operated(holder, ARROW)) if child_of(node, "->") else holder
        if field is None or child_of(node, ".*", "->*"):
            return UNKNOWN
        *qualifiers, last = path_of(field)
        return self.named(field) if qualifiers else self._applied(self.member(holder, spelling(last)), last)

    def _on_call_expression(self, node: Node) -> int:
        function, arguments = node.child_by_field_name("function") or node, field_parts(node, "arguments")
        while function.type == "parenthesized_expression" and len(parts_of(function)) == 1:
            function = parts_of(function)[0]
        if function.type == "field_expression":
            field = path_of(function.child_by_field_name("field") or function)[-1]
            on_constant = self.constness.of_receiver(function)
            return self.call(self.visit(function), name_in(field), arguments, on_constant=on_constant)
        if function.type in NAMES:
            return self.call_named(function, arguments)
        value = self.visit(function) if function is not node else UNKNOWN
        result = self.call(value, None, arguments)
        return value if function.type == "primitive_type" else result

    def call_named(self, function: Node, arguments: Sequence[Node]) -> int:
        last = path_of(function)[-1]
        types = template_arguments(last) or []
        if types and spelling(last) in _CASTS:
            self.visit_all(arguments)
            return self.visit(types[0])
        made = types[0].child_by_field_name("type") if types and spelling(last) in _MAKERS else None
        if made is not None and made.type in NAMES:
            if spelling(path_of(function)[0]) != "std":  # The project may have its own.
                holder, name = self.named(function, whole=False), spelling(last)
                self.use(self.member(holder, name) if holder else self.lookup(name), name_in(last), Relation.CALLS)
            return self.builtin(spelling(last).removeprefix("make_") + "_ptr", self.construct(made, arguments))
        on_constant = self.constness.of_receiver(function) if self.frame.this else None
        return self.call(self.named(function), name_in(last), arguments, on_constant=on_constant)

    def construct(self, type_: Node | None, arguments: Sequence[Node]) -> int:
        if type_ is None or type_.type not in NAMES:
            self.visit_all(arguments)
            return self.visit(type_)
        made = self.named(type_)
        self.call(made, name_in(path_of(type_)[-1]), arguments)
        return self.instance(made)

    def _on_new_expression(self, node: Node) -> int:
        self.visit_field(node, "placement")
        self.visit_field(node, "declarator")
        return self.builtin(f.ARRAY, self.construct(node.child_by_field_name("type"), field_parts(node, "arguments")))

    def _on_compound_literal_expression(self, node: Node) -> int:
        return self.construct(node.child_by_field_name("type"), field_parts(node, "value"))

    def _on_parameter_declaration(self, node: Node) -> int:
        """An argument that was parsed as a parameter, as in `Lock lock(mutex())`."""
        written, declarator = node.child_by_field_name("type"), node.child_by_field_name("declarator")
        if written is None or written.type not in NAMES:
            return UNKNOWN
        if declarator is None:
            return self.use(self.named(written), name_in(path_of(written)[-1]))
        if declarator.type == "abstract_function_declarator":
            return self.call_named(written, field_parts(declarator, "parameters"))
        if declarator.type == "parenthesized_declarator":
            return self.call_named(written, parts_of(declarator))
        return self.search(declarator)

    def _on_cast_expression(self, node: Node) -> int:
        declared = self.visit_field(node, "type")
        self.visit_field(node, "value")
        return declared

    def _on_pointer_expression(self, node: Node) -> int:
        value = self.visit_field(node, "argument")
        return self.builtin(f.ARRAY, value) if child_of(node, "&") else self.add(f.Operated(value, f.DEREFERENCE))

    def _on_subscript_expression(self, node: Node) -> int:
        array = self.visit_field(node, "argument")
        self.visit(node.child_by_field_name("indices") or node.child_by_field_name("index"))
        return self.add(f.Operated(array, f.INDEX))

    _on_assignment_expression = Walker.visit_assignment
    _on_conditional_expression = Walker.visit_conditional

    def _on_binary_expression(self, node: Node) -> int:
        steps = [(operator, self.visit(operand)) for operator, operand in self.operands(node)]
        operators = {operator for operator, _ in steps[1:]}
        if steps[-1][0] in COMPARISONS:
            return self.builtin("bool")
        first = self.facts.expressions[steps[0][1]]
        is_number = type(first) is f.Builtin and first.type != f.ARRAY
        if len(operators) == 1 and steps[-1][0] in _OPERATORS and not is_number:
            # A literal that is added to is joined to a string, or else points into itself.
            is_literal = steps[0][1] == self._on_string_literal(node)
            return UNKNOWN if is_literal else self.add(f.Operated(steps[0][1], _OPERATORS[steps[-1][0]]))
        return self.add(f.Widest(tuple(dict.fromkeys([self.builtin("int"), *(value for _, value in steps)]))))

    def _on_unary_expression(self, node: Node) -> int:
        value = self.visit_field(node, "argument")
        return self.builtin("bool") if child_of(node, "!", "not") else value

    def _on_lambda_expression(self, node: Node) -> int:
        declarator = node.child_by_field_name("declarator")
        with self.closure(node) as function:
            for capture in field_parts(node, "captures"):
                if name := capture.child_by_field_name("left"):
                    self.declare(text_of(name), self.visit_field(capture, "right"))
            for parameter in field_parts(node, "template_parameters"):
                self.declare(text_of(child_of(parameter, "type_identifier") or parameter), UNKNOWN)
            self.declare_parameters(declarator)
            self.returns(self.visit(child_of(child_of(declarator, "trailing_return_type"), "type_descriptor")))
            self.visit_field(node, "body")
        return self.function_value(function)

    def _on_return_statement(self, node: Node) -> int:
        self.visit_all(parts_of(node)[:-1])
        return self.returned(next(reversed(parts_of(node)), None))


def _type_as_written(parameter: Node, name: Node | None) -> str:
    text, start = parameter.text or b"", parameter.start_byte
    end = equals.start_byte - start if (equals := child_of(parameter, "=")) else len(text)
    text = text[: name.start_byte - start] + text[name.end_byte - start : end] if name else text[:end]
    return re.sub(r"/\*.*?\*/|\s+(?!\w)|(?<!\w)\s+", "", " ".join(text.decode(errors="replace").split())).strip()
