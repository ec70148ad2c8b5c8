"""Calls, members, arrays and assignments."""

from collections.abc import Sequence

from tree_sitter import Node

from m1nd_lab.graph.model import Relation
from m1nd_lab.languages import facts as f
from m1nd_lab.languages.facts import UNKNOWN, static_name
from m1nd_lab.languages.idioms import MOST_CHECKS, OR, operator_of, proven_by
from m1nd_lab.languages.php.definitions import Definitions
from m1nd_lab.languages.php.includes import included_path
from m1nd_lab.languages.php.names import NAMES, callable_name, last_name
from m1nd_lab.languages.php.phpdoc import tags_in
from m1nd_lab.languages.trees import child_of, last_line_of, line_of, parts_of, text_of

_LONGEST_TUPLE = 6
_PROPERTIES = ("member_access_expression", "nullsafe_member_access_expression", "scoped_property_access_expression")


class Expressions(Definitions):
    def __init__(self) -> None:
        super().__init__()
        self._annotated: dict[tuple[int, str], int] = {}  # What `@var` says, by the line that it is for and the name.

    def _on_comment(self, node: Node) -> int:
        for reader in (self.reader(tag.text) for tag in tags_in(text_of(node)) if tag.name == "var"):
            name = reader.variable()
            value = reader.type()
            name = name or reader.variable()
            if value:
                self._annotated[last_line_of(node), name] = self._annotated[last_line_of(node) + 1, name] = value
            if value and name:
                self.hold(name, value)
        return UNKNOWN

    def _on_variable_name(self, node: Node) -> int:
        name = text_of(node)
        return (self.frame.this if name == "$this" else UNKNOWN) or self.held(name) or UNKNOWN

    def _on_name(self, node: Node) -> int:
        if node.text == b"__CLASS__":
            return self.class_named("self")
        return self.global_named(text_of(node), is_function=False)

    _on_qualified_name = _on_relative_name = _on_name

    def _on_member_access_expression(self, node: Node) -> int:
        holder, name = self._holder(node), node.child_by_field_name("name") or node
        if (property_ := _property_name(node)) is None:
            self.visit(name if name is not node else None)
            return UNKNOWN
        return self.held(variable_of(node)) or self.member(holder, property_)

    _on_nullsafe_member_access_expression = _on_scoped_property_access_expression = _on_member_access_expression

    def _holder(self, node: Node) -> int:
        scope = node.child_by_field_name("scope")
        if scope is None:
            return self.visit_field(node, "object")
        if node.type == "scoped_property_access_expression":
            return self.instance(self.use_class(scope))
        return self.super_() if scope.text == b"parent" and not self.class_.has_traits else self.use_class(scope)

    def _on_class_constant_access_expression(self, node: Node) -> int:
        parts = parts_of(node)
        if len(parts) < 2:
            return self.search(node)
        class_, name = self.use_class(parts[0]), text_of(parts[-1])
        return class_ if name == "class" else self.member(class_, static_name(name))

    def _on_function_call_expression(self, node: Node) -> int:
        function = node.child_by_field_name("function")
        if function is not None and function.type in NAMES:
            return self._call(self.global_named(text_of(function), is_function=True), last_name(function), node)
        name = child_of(function, "name") if function and function.type == "variable_name" else None
        return self._call(self.visit(function), name, node)

    def _on_member_call_expression(self, node: Node) -> int:
        holder, name = self._holder(node), node.child_by_field_name("name")
        if name is None or name.type != "name":
            self.visit(name)
            return self._call(UNKNOWN, None, node)
        return self._call(self.member(holder, callable_name(text_of(name))), name, node)

    _on_nullsafe_member_call_expression = _on_scoped_call_expression = _on_member_call_expression

    def _on_object_creation_expression(self, node: Node) -> int:
        written = next(iter(parts_of(node)), None)
        if written is None:
            return UNKNOWN
        if written.type in NAMES:
            return self._call(self.class_named(text_of(written)), last_name(written), node)
        class_ = self.visit(written)
        if written.type == "anonymous_class":
            return self._call(class_, child_of(written, "class"), written)
        self._call(UNKNOWN, None, node)
        return self.instance(class_)

    def _call(self, callee: int, name: Node | None, node: Node) -> int:
        written = child_of(node, "arguments")
        if child_of(written, "variadic_placeholder"):
            return self.use(callee, name) if name else callee
        arguments = [argument for argument in (parts_of(written) if written else ()) if argument.named_child_count]
        values = [(parts_of(argument) or [argument])[-1] for argument in arguments]
        names = [text_of(label) if (label := argument.child_by_field_name("name")) else "" for argument in arguments]
        is_spread = any(value.type == "variadic_unpacking" for value in values)
        result = self.call(callee, name, values, names=names, is_spread=is_spread)
        if name is not None:
            self.asserted(text_of(name), values)
        return result

    def asserted(self, function: str, arguments: Sequence[Node]) -> None:
        if function == "assert" and arguments:
            self.assume(arguments[0], True)
        elif function == "assertInstanceOf" and len(arguments) > 1 and text_of(arguments[0]).endswith("::class"):
            self._narrow(arguments[1], [text_of(arguments[0]).removesuffix("::class")])

    def assume(self, condition: Node | None, outcome: bool) -> None:
        """Narrow the variables that a condition checks, given how it came out."""
        for node in proven_by(condition, outcome):
            if (checks := _instance_checks(node)) and len({check[0].text for check in checks}) == 1:
                self._narrow(checks[0][0], [text_of(class_) for _, class_ in checks])

    def _narrow(self, subject: Node, classes: Sequence[str]) -> None:
        while subject.type in ("parenthesized_expression", "assignment_expression") and subject.named_child_count:
            subject = subject.named_children[0]
        if (name := variable_of(subject)) and name != "$this":
            self.hold_narrowed(name, self.visit(subject), self.either(map(self.class_named, classes)))

    def _on_subscript_expression(self, node: Node) -> int:
        container, *_ = self.visit_all(parts := parts_of(node)) or [UNKNOWN]
        if len(parts) > 1 and parts[1].type == "integer" and len(index := text_of(parts[1])) == 1:
            return self.add(f.Part(container, int(index)))
        return self.add(f.Operated(container, f.INDEX))

    def _on_array_creation_expression(self, node: Node) -> int:
        entries = [parts for entry in parts_of(node) if (parts := parts_of(entry))]
        values = [self.visit_all(entry)[-1] for entry in entries]
        if any(len(entry) > 1 for entry in entries):
            # With keys it may be a record, in which one value says nothing of another.
            is_uniform = all(entry[-1].type == "object_creation_expression" for entry in entries)
            return self.builtin(f.ARRAY, self.either(values) if is_uniform else UNKNOWN)
        if len(entries) == 2 and (method := self._callable(entries[0][0], values[0], entries[1][0])):
            return method
        is_tuple = 1 < len(values) <= _LONGEST_TUPLE and all(e[0].type != "variadic_unpacking" for e in entries)
        return self.builtin(f.TUPLE, *values) if is_tuple else self.builtin(f.ARRAY, self.either(values))

    def _callable(self, holder: Node, value: int, string: Node) -> int:
        """The method that `[$this, 'name']` stands for."""
        name = child_of(string, "string_content") if string.named_child_count == 1 else None
        if name is None or not value or not text_of(name).isidentifier():
            return UNKNOWN
        is_certain = holder.text in (b"$this", b"__CLASS__") or holder.type == "class_constant_access_expression"
        if not is_certain and not variable_of(holder):
            return UNKNOWN
        method = self.use(self.member(value, callable_name(text_of(name))), name)
        return method if is_certain else UNKNOWN

    def _on_variadic_unpacking(self, node: Node) -> int:
        return self.add(f.Element(self.visit_last(node)))

    def _on_assignment_expression(self, node: Node) -> int:
        return self.assign_to(node.child_by_field_name("left"), self.visit_field(node, "right"))

    _on_reference_assignment_expression = _on_assignment_expression

    def _on_augmented_assignment_expression(self, node: Node) -> int:
        left, value = node.child_by_field_name("left"), self.visit_field(node, "right")
        if left is None or operator_of(node) != "??=":
            return self.visit(left)
        self.count_branch()
        before = self.held(variable_of(left)) if left.type == "variable_name" else None
        return self.assign_to(left, self.either([before, value]) if before is not None else value)

    def assign_to(self, target: Node | None, value: int, depth: int = 0) -> int:
        if target is None or depth > _LONGEST_TUPLE:
            return value
        name, parts = variable_of(target), parts_of(target)
        if target.type == "variable_name":
            line = line_of(target)
            value = self._annotated.get((line, name)) or self._annotated.pop((line, ""), value)
            self.hold(name, value)
        elif target.type in _PROPERTIES and name:
            self.assign_property(_property_name(target) or "", value)
            if self.held(name) is not None:
                self.hold(name, self.member(self.frame.this, _property_name(target) or ""))
        elif target.type == "subscript_expression" and parts:
            self.visit_all(parts[1:])
            self._store(parts[0], UNKNOWN if parts[-1].type in ("string", "encapsed_string") else value, depth)
        elif target.type == "list_literal":
            self._take_apart(target, value, depth)
        elif target.type == "by_ref" and parts:
            self.assign_to(parts[0], value, depth + 1)
        else:
            self.visit(target)
        return value

    def _store(self, container: Node, item: int, depth: int) -> None:
        """Only a variable that began as a literal is known to be an array: an object may take items too."""
        filled, name = self.builtin(f.ARRAY, item), variable_of(container)
        if container.type != "variable_name":
            self.assign_to(container, filled, depth + 1) if item else self.visit(container)
        elif self.began_as(name, f.ARRAY):
            self.add_item(name, filled)

    def _take_apart(self, pattern: Node, value: int, depth: int) -> None:
        position, is_keyed = 0, child_of(pattern, "=>") is not None
        for child in pattern.children:
            position += child.type == ","
            if child.is_named and not child.is_extra:
                part = f.Operated(value, f.INDEX) if is_keyed else f.Part(value, position)
                self.assign_to(child, self.add(part), depth + 1)

    def _on_require_expression(self, node: Node) -> int:
        self.search(node)
        if parts := parts_of(node):
            self.facts.includes.append(path := included_path(parts[-1]))
            self.site(Relation.IMPORTS, self.add(f.Import(path)), path, line_of(node))
        return UNKNOWN

    _on_require_once_expression = _on_include_expression = _on_include_once_expression = _on_require_expression


def variable_of(node: Node) -> str:
    """The name of a variable, or of a property of the current object or class."""
    if node.type == "variable_name":
        return text_of(node)
    is_own = node.type in _PROPERTIES and _is_own(node.children[0]) and (name := _property_name(node))
    return f"->{name}" if is_own else ""


def _is_own(holder: Node) -> bool:
    return holder.type in ("variable_name", "relative_scope") and holder.text in (b"$this", b"self", b"static")


def _property_name(access: Node) -> str | None:
    """With its dollar, as it is declared. None if it is computed."""
    name, is_static = access.child_by_field_name("name"), access.type == "scoped_property_access_expression"
    if name is None or name.type != ("variable_name" if is_static else "name"):
        return None
    return text_of(name) if is_static else f"${text_of(name)}"


def _instance_checks(node: Node) -> list[tuple[Node, Node]]:
    """The subject and class of each check in `a instanceof A || b instanceof B`. Empty if there is anything else."""
    checks, pending = list[tuple[Node, Node]](), [node]
    while pending:
        parts, operator = parts_of(inner := pending.pop()), operator_of(inner)
        if operator in OR and len(checks) + len(pending) < MOST_CHECKS:
            pending += parts
        elif operator == "instanceof" and len(parts) == 2 and parts[1].type in NAMES:
            checks.append((parts[0], parts[1]))
        else:
            return []
    return checks
