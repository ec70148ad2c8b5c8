"""Lowering JavaScript and TypeScript."""

from typing import ClassVar

from tree_sitter import Node

from m1nd_lab.languages.flows.lowering import Lowering, field_text
from m1nd_lab.languages.flows.model import NOTHING, Kind, Op
from m1nd_lab.languages.trees import child_of, field_parts, line_of, parts_of, text_of

_FUNCTIONS = ("arrow_function", "function_expression", "function", "generator_function")
_CONSTANTS = ("number", "true", "false", "null", "undefined", "string_fragment", "property_identifier")
_BLOCKS = (
    *("statement_block", "expression_statement", "parenthesized_expression", "sequence_expression", "else_clause"),
    *("lexical_declaration", "variable_declaration", "export_statement", "finally_clause", "template_substitution"),
    *("non_null_expression", "type_assertion", "type_annotation", "labeled_statement", "decorator"),
)
_OPERATORS: dict[str, Kind] = {"+": "text", "&&": "and", "||": "or", "??": "or", "===": "among", "==": "among"}


class ScriptLowering(Lowering):
    plain: ClassVar[dict[str, Kind]] = {
        **dict.fromkeys(_BLOCKS, "block"),
        **dict.fromkeys(_CONSTANTS, "constant"),
        **dict.fromkeys(("identifier", "type_identifier", "this", "super"), "name"),
        **dict.fromkeys(("break_statement", "continue_statement"), "jump"),
        "array": "list",
        "object": "record",
        "spread_element": "spread",
        "template_string": "text",
        "await_expression": "await",
        "return_statement": "return",
        "yield_expression": "yield",
        "throw_statement": "raise",
    }

    def on_string(self, node: Node) -> Op:
        return self.of("constant", node, [], "".join(part.text for part in map(self.lower, parts_of(node))))

    def on_as_expression(self, node: Node) -> Op:
        return self.lower(parts_of(node)[0])

    on_satisfies_expression = on_generic_type = on_as_expression

    def on_member_expression(self, node: Node) -> Op:
        return self.attribute(self.field(node, "object"), node.child_by_field_name("property"))

    def on_nested_type_identifier(self, node: Node) -> Op:
        return self.attribute(self.field(node, "module"), node.child_by_field_name("name"))

    def on_subscript_expression(self, node: Node) -> Op:
        return self.of("item", node, [self.field(node, "object"), self.field(node, "index")])

    def on_call_expression(self, node: Node) -> Op:
        given = node.child_by_field_name("arguments")
        if given and given.type == "template_string":  # A tag gets the values apart from the text, as `sql` does.
            return self.of("opaque", node)
        arguments = [self.lower(argument) for argument in field_parts(node, "arguments")]
        if field_text(node, "function") in ("require", "import") and arguments and arguments[0].kind == "constant":
            return self.of("import", node, [], arguments[0].text)
        callee = node.child_by_field_name("function") or node.child_by_field_name("constructor")
        return self.called(node, self.lower(callee), arguments)

    on_new_expression = on_call_expression

    def on_pair(self, node: Node) -> Op:
        return self.entry(node)

    def on_shorthand_property_identifier(self, node: Node) -> Op:
        return self.of("keyword", node, [self.of("name", node, [], text_of(node))], text_of(node))

    def on_binary_expression(self, node: Node) -> Op:
        operator = field_text(node, "operator")
        if operator in ("!==", "!="):
            return self.of("not", node, [self.of("among", node)])
        return self.of("among" if operator == "in" else _OPERATORS.get(operator, "opaque"), node, text=operator)

    def on_unary_expression(self, node: Node) -> Op:
        operator = field_text(node, "operator")
        if operator == "delete":
            return self.of("assign", node, [self.field(node, "argument"), NOTHING])
        return self.of("not" if operator == "!" else "opaque", node)

    def on_if_statement(self, node: Node) -> Op:
        return self.of("branch", node, [self.field(node, name) for name in ("condition", "consequence", "alternative")])

    on_ternary_expression = on_if_statement

    def on_switch_statement(self, node: Node) -> Op:
        result = NOTHING
        for case in reversed(field_parts(node, "body")):
            result = self.of("branch", case, [NOTHING, self.of("block", case), result])
        return self.of("loop", node, [self.field(node, "value"), result], "once")

    def on_for_statement(self, node: Node) -> Op:
        start = self.field(node, "initializer")
        loop = self.of("loop", node, [self.field(node, name) for name in ("condition", "body", "increment")])
        return self.of("block", node, [start, loop])

    on_while_statement = on_do_statement = on_for_statement

    def on_for_in_statement(self, node: Node) -> Op:
        element = self.element(node, self.field(node, "right"))
        element = self.of("await", node, [element]) if child_of(node, "await") else element
        head = self._bound(node.child_by_field_name("left"), element, declares=bool(field_text(node, "kind")))
        return self.of("loop", node, [head, self.field(node, "body")])

    def on_try_statement(self, node: Node) -> Op:
        handlers = [self.field(handler, "body") for handler in node.children_by_field_name("handler")]
        return self.of("try", node, [self.field(node, "body"), self.field(node, "finalizer"), *handlers])

    def on_variable_declarator(self, node: Node) -> Op:
        name = field_text(node, "name")
        if node.child_by_field_name("type"):
            self.function.types[name] = self.field(node, "type")
        return self._bound(node.child_by_field_name("name"), self._named(node, name), declares=True)

    def on_assignment_expression(self, node: Node) -> Op:
        return self._bound(node.child_by_field_name("left"), self.field(node, "right"), declares=False)

    def on_augmented_assignment_expression(self, node: Node) -> Op:
        return self.of("update", node, [self.field(node, "left"), self.field(node, "right")])

    def on_update_expression(self, node: Node) -> Op:
        return self.of("update", node, [self.field(node, "argument"), NOTHING])

    def on_import_statement(self, node: Node) -> Op:
        clause = child_of(node, "import_clause", "import_require_clause")
        source = self.lower(child_of(node, "string") or child_of(clause, "string"))
        module, bindings = self.of("import", node, [], source.text), []
        for part in parts_of(clause) if clause else ():
            if part.type == "named_imports":
                for named in parts_of(part):
                    value = self.attribute(module, named.child_by_field_name("name"))
                    bindings.append(self.declared(named, field_text(named, "alias") or value.text, value))
            elif part.type != "string":
                bindings.append(self.declared(part, text_of(child_of(part, "identifier") or part), module))
        return self.of("block", node, bindings)

    def on_function_declaration(self, node: Node) -> Op:
        name = field_text(node, "name")
        return self.declared(node, name, self._function(node, name))

    on_generator_function_declaration = on_function_declaration

    def on_arrow_function(self, node: Node) -> Op:
        return self._function(node, field_text(node, "name"))

    on_function_expression = on_generator_function = on_method_definition = on_arrow_function

    def on_class_declaration(self, node: Node) -> Op:
        owner, fields = field_text(node, "name") or "default", []
        self.function.variables.add(owner)
        self.module.bases[owner] = []
        for member in field_parts(node, "body"):
            name = member.child_by_field_name("name") or member.child_by_field_name("property")
            if name and member.type == "method_definition":
                self._function(member, text_of(name), owner)
            elif name and member.type.endswith("field_definition"):
                value = self._named(member, text_of(name), owner)
                if value is NOTHING and member.child_by_field_name("type"):
                    value = self.called(member, self.field(member, "type"), [])
                target = self.attribute(Op("name", line_of(member), owner), name)
                fields.append(self.of("assign", member, [target, value]))
        return self.of("block", node, fields)

    on_class = on_abstract_class_declaration = on_class_declaration

    def _named(self, holder: Node, name: str, owner: str = "") -> Op:
        value = holder.child_by_field_name("value")
        return self._function(value, name, owner) if value and value.type in _FUNCTIONS else self.lower(value)

    def _function(self, node: Node, name: str, owner: str = "") -> Op:
        with self.inside(node, name, owner) as op:
            function, steps = self.function, []
            function.receiver = "this" if owner or node.type != "arrow_function" else ""
            for parameter in node.children_by_field_name("parameter") or field_parts(node, "parameters"):
                steps += self._parameter(parameter)
            body = node.child_by_field_name("body")
            result = self.lower(body)
            steps.append(result if not body or body.type == "statement_block" else self.of("return", body, [result]))
            function.body = self.of("block", node, steps)
        return op

    def _parameter(self, node: Node) -> list[Op]:
        pattern = node.child_by_field_name("pattern") or node.child_by_field_name("left") or node
        if pattern.type == "this":
            return []
        is_named = pattern.type in ("identifier", "rest_pattern")
        name = text_of(pattern).replace("...", "*") if is_named else self.temporary()
        self.function.parameters.append(name)
        if node.child_by_field_name("type"):
            self.function.types[name] = self.field(node, "type")
        value = Op("name", line_of(node), name)
        if child_of(node, "accessibility_modifier", "readonly"):
            return [self.of("assign", node, [self.attribute(Op("name", value.line, "this"), pattern), value])]
        return [] if is_named else [self._bound(pattern, value, declares=True)]

    def _bound(self, target: Node | None, value: Op, *, declares: bool) -> Op:
        if target is None:
            return value
        if target.type in ("identifier", "shorthand_property_identifier_pattern"):
            if declares:
                return self.declared(target, text_of(target), value)
            return self.of("assign", target, [self.of("name", target, [], text_of(target)), value])
        if target.type in ("assignment_pattern", "object_assignment_pattern", "rest_pattern"):
            return self._bound(parts_of(target)[0], value, declares=declares)
        if target.type not in ("object_pattern", "array_pattern"):
            return self.of("assign", target, [self.lower(target), value])
        whole, holding = self.held(target, value)
        steps = [holding]
        for index, part in enumerate(parts_of(target)):
            if part.type == "rest_pattern":
                piece = whole
            elif target.type == "array_pattern":
                piece = self.of("item", part, [whole, Op("constant", text=str(index))])
            else:
                piece = self.attribute(whole, next(iter(parts_of(part)), part))
            inner = part.child_by_field_name("value") if part.type == "pair_pattern" else part
            steps.append(self._bound(inner, piece, declares=declares))
        return self.of("block", target, steps)
