"""Lowering Python."""

from collections import defaultdict
from typing import ClassVar

from tree_sitter import Node

from m1nd_lab.languages.flows.captures import captures
from m1nd_lab.languages.flows.lowering import Lowering, field_text
from m1nd_lab.languages.flows.model import NOTHING, Kind, Op
from m1nd_lab.languages.trees import child_of, field_parts, line_of, parts_of, text_of

_SEQUENCES = ("list", "tuple", "set", "expression_list", "pattern_list", "tuple_pattern", "list_pattern")
_BLOCKS = ("block", "expression_statement", "parenthesized_expression", "else_clause", "finally_clause", "type")


class PythonLowering(Lowering):
    plain: ClassVar[dict[str, Kind]] = {
        **dict.fromkeys(_SEQUENCES, "list"),
        **dict.fromkeys(_BLOCKS, "block"),
        **dict.fromkeys(("integer", "float", "true", "false", "none", "string_content"), "constant"),
        **dict.fromkeys(("list_splat", "dictionary_splat"), "spread"),
        **dict.fromkeys(("break_statement", "continue_statement"), "jump"),
        "identifier": "name",
        "dictionary": "record",
        "concatenated_string": "text",
        "not_operator": "not",
        "await": "await",
        "return_statement": "return",
        "yield": "yield",
        "raise_statement": "raise",
        "except_clause": "block",
    }

    def __init__(self) -> None:
        super().__init__()
        self._outer_names: dict[int, set[str]] = defaultdict(set)
        self._class = ""  # The class in whose own body we are.

    def on_string(self, node: Node) -> Op:
        parts = [self.lower(part) for part in node.named_children if part.type in ("string_content", "interpolation")]
        if all(part.kind == "constant" for part in parts):
            return self.of("constant", node, [], "".join(part.text for part in parts))
        return self.of("text", node, parts)

    def on_interpolation(self, node: Node) -> Op:
        return self.field(node, "expression")

    def on_attribute(self, node: Node) -> Op:
        return self.attribute(self.field(node, "object"), node.child_by_field_name("attribute"))

    def on_subscript(self, node: Node) -> Op:
        key = node.child_by_field_name("subscript")
        if key and key.type == "slice":
            return self.of("block", node, [self.lower(key), self.field(node, "value")], "slice")
        return self.of("item", node, [self.field(node, "value"), self.lower(key)])

    def on_call(self, node: Node) -> Op:
        given = node.child_by_field_name("arguments")
        arguments = [given] if given and given.type == "generator_expression" else field_parts(node, "arguments")
        return self.called(node, self.field(node, "function"), map(self.lower, arguments))

    def on_keyword_argument(self, node: Node) -> Op:
        return self.of("keyword", node, [self.field(node, "value")], field_text(node, "name"))

    def on_pair(self, node: Node) -> Op:
        return self.entry(node)

    def on_binary_operator(self, node: Node) -> Op:
        operator = field_text(node, "operator")
        return self.of("text" if operator in ("+", "%", "/", "|") else "opaque", node, text=operator)

    def on_boolean_operator(self, node: Node) -> Op:
        return self.of("and" if field_text(node, "operator") == "and" else "or", node)

    def on_comparison_operator(self, node: Node) -> Op:
        operator = " ".join(text_of(part) for part in node.children_by_field_name("operators"))
        if operator in ("not in", "!="):
            return self.of("not", node, [self.of("among", node, text=operator.removeprefix("not "))])
        return self.of("among" if operator in ("in", "==") else "opaque", node, text=operator)

    def on_conditional_expression(self, node: Node) -> Op:
        then, test, otherwise, *_ = (*map(self.lower, parts_of(node)), NOTHING, NOTHING)
        return self.of("branch", node, [test, then, otherwise])

    def on_list_comprehension(self, node: Node) -> Op:
        body = self.field(node, "body")
        result = self.of("record", node, [body if body.kind == "keyword" else self.of("keyword", node, [body], "*")])
        for clause in reversed(parts_of(node)[1:]):
            if clause.type == "for_in_clause":
                result = self.of("loop", clause, [self._next(clause), result])
            else:
                result = self.of("branch", clause, [self.of("block", clause), result, NOTHING])
        return result

    on_set_comprehension = on_dictionary_comprehension = on_generator_expression = on_list_comprehension

    def on_assignment(self, node: Node) -> Op:
        target, value = node.child_by_field_name("left"), node.child_by_field_name("right")
        if target and target.type == "identifier" and not self._class and node.child_by_field_name("type"):
            self.function.types[text_of(target)] = self.field(node, "type")
        return self._bound(target, self.lower(value)) if value else NOTHING

    def on_named_expression(self, node: Node) -> Op:
        return self._bound(node.child_by_field_name("name"), self.field(node, "value"))

    def on_augmented_assignment(self, node: Node) -> Op:
        return self.of("update", node, [self.field(node, "left"), self.field(node, "right")])

    def on_delete_statement(self, node: Node) -> Op:
        return self.of("block", node, [self._bound(target, NOTHING) for target in parts_of(node)])

    def on_global_statement(self, node: Node) -> Op:
        names = set(map(text_of, parts_of(node)))
        self._outer_names[self.position] |= names
        if node.type == "global_statement":
            self.module.functions[0].variables |= names
        return NOTHING

    on_nonlocal_statement = on_global_statement

    def on_import_statement(self, node: Node) -> Op:
        source, bindings = field_text(node, "module_name"), []
        for imported in node.children_by_field_name("name"):
            name, alias = field_text(imported, "name") or text_of(imported), field_text(imported, "alias")
            if source:
                value = self.of("attribute", imported, [self.of("import", node, [], source)], name)
            else:
                name = name if alias else name.partition(".")[0]
                value = self.of("import", node, [], name)
            bindings.append(self.declared(imported, alias or name, value))
        return self.of("block", node, bindings)

    on_import_from_statement = on_import_statement

    def on_if_statement(self, node: Node) -> Op:
        result = NOTHING
        for arm in reversed([node, *node.children_by_field_name("alternative")]):
            if arm.type == "else_clause":
                result = self.lower(arm)
            else:
                result = self.of("branch", arm, [self.field(arm, "condition"), self.field(arm, "consequence"), result])
        return result

    def on_assert_statement(self, node: Node) -> Op:
        return self.of("branch", node, [self.lower(parts_of(node)[0]), NOTHING, Op("raise")])

    def on_match_statement(self, node: Node) -> Op:
        subjects = [self.lower(part) for part in node.children_by_field_name("subject")]
        subject, holding = self.held(node, self.of("list", node, subjects) if child_of(node, ",") else subjects[0])
        result = NOTHING
        for case in reversed(field_parts(node, "body")):
            bound = [self._bound(name, value) for name, value in captures(case, subject)]
            body = self.field(case, "consequence")
            if guard := field_parts(case, "guard"):
                body = self.of("branch", case, [self.lower(guard[0]), body, NOTHING])
            result = self.of("branch", case, [NOTHING, self.of("block", case, [*bound, body]), result])
        return self.of("block", node, [holding, result])

    def on_for_statement(self, node: Node) -> Op:
        head = self._next(node) if node.type == "for_statement" else self.field(node, "condition")
        loop = self.of("loop", node, [head, self.field(node, "body")])
        return self.of("block", node, [loop, self.field(node, "alternative")])

    on_while_statement = on_for_statement

    def on_try_statement(self, node: Node) -> Op:
        body = self.of("block", node, [self.field(node, "body"), self.lower(child_of(node, "else_clause"))])
        handlers = [self.lower(part) for part in node.children if part.type == "except_clause"]
        return self.of("try", node, [body, self.lower(child_of(node, "finally_clause")), *handlers])

    def on_with_statement(self, node: Node) -> Op:
        result, clause = self.field(node, "body"), child_of(node, "with_clause")
        for item in reversed(parts_of(clause) if clause else []):
            value = item.child_by_field_name("value")
            if value and value.type == "as_pattern":
                manager = self._bound(next(iter(field_parts(value, "alias")), None), self.lower(parts_of(value)[0]))
            else:
                manager = self.lower(value)
            result = self.of("with", item, [self._awaited(node, manager), result])
        return result

    def on_decorated_definition(self, node: Node) -> Op:
        decorators = [self.lower(parts_of(part)[0]) for part in node.children if part.type == "decorator"]
        definition = node.child_by_field_name("definition")
        if definition and definition.type == "function_definition":
            return self.on_function_definition(definition, decorators)
        return self.lower(definition)

    def on_class_definition(self, node: Node) -> Op:
        name, outer = field_text(node, "name"), self._class
        self.function.variables.add(name)
        self.module.bases[name] = [self.lower(base) for base in field_parts(node, "superclasses")]
        self._class = name
        body, self._class = self.field(node, "body"), outer
        return body

    def on_function_definition(self, node: Node, decorators: list[Op] | None = None) -> Op:
        name, owner, self._class = field_text(node, "name"), self._class, ""
        with self.inside(node, name, owner if name else "") as op:
            function = self.function
            function.decorators = decorators or []
            for parameter in field_parts(node, "parameters"):
                written = field_text(parameter, "name") or text_of(parameter).partition(":")[0].strip()
                if written not in ("*", "/"):
                    function.parameters.append(written)
                if parameter.child_by_field_name("type"):
                    function.types[written] = self.field(parameter, "type")
            if function.owner and function.parameters and all(d.text != "staticmethod" for d in function.decorators):
                function.receiver = function.parameters.pop(0)
            body = self.field(node, "body")
            function.body = body if name else self.of("return", node, [body])
            function.variables -= self._outer_names[self.position]
        self._class = owner
        return op if not name else NOTHING if owner else self.declared(node, name, op)

    on_lambda = on_function_definition

    def _next(self, loop: Node) -> Op:
        element = self._awaited(loop, self.element(loop, self.field(loop, "right")))
        return self._bound(loop.child_by_field_name("left"), element)

    def _awaited(self, statement: Node, value: Op) -> Op:
        return self.of("await", statement, [value]) if child_of(statement, "async") else value

    def _bound(self, target: Node | None, value: Op) -> Op:
        if target is None:
            return value
        if target.type == "identifier":
            if not self._class:
                return self.declared(target, text_of(target), value)
            return self.of("assign", target, [self.attribute(Op("name", line_of(target), self._class), target), value])
        if target.type == "list_splat_pattern":
            return self._bound(parts_of(target)[0], value)
        if target.type not in _SEQUENCES:
            return self.of("assign", target, [self.lower(target), value])
        if value.kind == "list" and len(value.parts) == len(parts_of(target)):
            held = [self.held(target, part) for part in value.parts]
            bound = [self._bound(part, name) for part, (name, _) in zip(parts_of(target), held, strict=True)]
            return self.of("block", target, [*(holding for _, holding in held), *bound])
        whole, holding = self.held(target, value)
        items = (
            self._bound(part, self.of("item", part, [whole, Op("constant", text=str(index))]))
            for index, part in enumerate(parts_of(target))
        )
        return self.of("block", target, [holding, *items])
