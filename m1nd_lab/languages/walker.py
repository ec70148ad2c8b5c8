"""The base of an extractor: a walk over a syntax tree that records definitions, calls and references."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, ClassVar

from tree_sitter import Node

from m1nd_lab.graph.model import Kind, Relation, Trait
from m1nd_lab.languages import facts as f
from m1nd_lab.languages.comments import comment_before, first_paragraph
from m1nd_lab.languages.facts import UNKNOWN
from m1nd_lab.languages.scoping import Function, Scoping
from m1nd_lab.languages.trees import first_error_line, last_line_of, line_of, parse, parts_of, text_of

Visit = Callable[[Any, Node], int]

# A count of our own, since what is left of Python's stack differs between processes. A level takes up to six frames.
DEEPEST_NESTING = 130
_LEADING_ANNOTATIONS = re.compile(r"^(?:@[\w.]+(?:\((?:[^()]|\([^()]*\))*\))? )+(?=.*\w \w|.*\()")


class Walker(Scoping):
    """Each visit records the sites in a node, and returns the position of its value.

    A method named `_on_x` visits nodes of type `x`. A node of a type that has no method, and is in none of the tables
    below, is searched for what it holds. The tables hold node types, parted by spaces.
    """

    grammar: ClassVar[str]
    constants: ClassVar[Mapping[str, str]] = {}  # The types of literals, by node types.
    nulls: ClassVar[str] = ""
    wrappers: ClassVar[str] = ""  # Have the value of their last part, as parentheses do.
    blocks: ClassVar[str] = ""  # End the locals that are declared in them.
    branches: ClassVar[str] = ""  # Add to the cyclomatic complexity.
    closures: ClassVar[str] = ""  # Take the types of their parameters from what their context expects.
    ignored: ClassVar[str] = ""

    _visitors: ClassVar[dict[str, Visit]]
    _closures: ClassVar[frozenset[str]]
    _branches: ClassVar[frozenset[str]]

    def __init_subclass__(cls) -> None:
        tables: list[tuple[str, Visit]] = [
            (cls.nulls, lambda self, node: self.add(f.Nothing())),
            (cls.wrappers, cls.visit_last),
            (cls.blocks, cls.visit_block),
            (cls.ignored, lambda self, node: UNKNOWN),
            *((types, _constant(type_name)) for types, type_name in cls.constants.items()),
        ]
        cls._visitors = {node_type: visit for types, visit in tables for node_type in types.split()}
        cls._visitors |= {name.removeprefix("_on_"): getattr(cls, name) for name in dir(cls) if name.startswith("_on_")}
        cls._closures, cls._branches = frozenset(cls.closures.split()), frozenset(cls.branches.split())

    def __init__(self) -> None:
        super().__init__()
        self._depth = 0
        self._expected: dict[int, int] = {}

    @classmethod
    def extract(cls, content: str) -> f.Facts:
        return cls().walk(parse(cls.grammar, content.encode(errors="replace")))

    def walk(self, root: Node) -> f.Facts:
        if line := first_error_line(root):
            self.facts.problem = f"syntax error at line {line}"
        self.visit(root)
        return self.finish()

    def visit(self, node: Node | None) -> int:
        if node is None:
            return UNKNOWN
        node_type = node.type
        if node_type in self._branches:
            self.count_branch()
        visitor = self._visitors.get(node_type)
        if visitor is None:
            return self.search(node)
        if self._depth >= DEEPEST_NESTING:
            self.facts.problem = f"nested too deeply at line {line_of(node)}"
            return UNKNOWN
        self._depth += 1
        value = visitor(self, node)
        self._depth -= 1
        return value

    def visit_field(self, node: Node, name: str) -> int:
        return self.visit(node.child_by_field_name(name))

    def search(self, node: Node) -> int:
        """Visit what a node holds."""
        pending = node.named_children[::-1]
        while pending:
            inner = pending.pop()
            if inner.type in self._visitors:
                self.visit(inner)
            else:
                if inner.type in self._branches:
                    self.count_branch()
                pending += inner.named_children[::-1]
        return UNKNOWN

    def visit_last(self, node: Node) -> int:
        value, parts = UNKNOWN, parts_of(node)
        for part in parts:
            value = self.visit_expecting(part, self.expected(node)) if part is parts[-1] else self.visit(part)
        return value

    def visit_block(self, node: Node) -> int:
        with self.block():
            return self.search(node)

    def visit_assignment(self, node: Node) -> int:
        """Visit `left = right`, where the left side has a declared type."""
        target = self.visit_field(node, "left")
        self.visit_expecting(node.child_by_field_name("right"), target)
        return target

    def visit_conditional(self, node: Node) -> int:
        self.visit_field(node, "condition")
        return self.either([self.visit_field(node, "consequence"), self.visit_field(node, "alternative")])

    def visit_expecting(self, node: Node | None, expected: int) -> int:
        """Visit a value that its context declares to be like `expected`."""
        self.expect(node, expected)
        return self.visit(node)

    def expect(self, node: Node | None, expected: int) -> None:
        if node is not None and expected:
            self._expected[node.id] = expected

    def expected(self, node: Node) -> int:
        return self._expected.get(node.id, UNKNOWN)

    def use(self, value: int, name: Node, relation: Relation = Relation.REFERENCES) -> int:
        """Record a use of a value where its name is written."""
        self.site(relation, value, text_of(name), line_of(name))
        return value

    def use_type(self, type_: int, name: Node) -> int:
        self.site(Relation.REFERENCES, type_, text_of(name), line_of(name), f.AS_TYPE)
        return type_

    def use_name(self, node: Node) -> int:
        """Visit a name that stands alone. A local counts as a use only if it may be a definition or an import."""
        name = text_of(node)
        value = self.lookup(name)
        kind = type(self.facts.expressions[value])
        if kind in (f.Defined, f.Import, f.Carried) or (kind is f.Name and self.local(name) is None):
            self.site(Relation.REFERENCES, value, name, line_of(node))
        return value

    def retarget(self, relation: Relation, since: int, name: Node | None) -> None:
        """Turn the reference at a name, recorded when there were `since` sites, into another relation."""
        sites, place = self.facts.sites, name and (text_of(name), line_of(name))
        for position in range(since, len(sites)):
            site = sites[position]
            if (site.name, site.line) == place and site.relation == Relation.REFERENCES:
                sites[position] = f.Site(relation, site.owner, site.expression, site.name, site.line)
                return

    def visit_as(self, relation: Relation, node: Node, name: Node | None) -> int:
        """Visit a type that is inherited from or constructed, whose own name is written at `name`."""
        since = len(self.facts.sites)
        value = self.visit(node)
        self.retarget(relation, since, name)
        return value

    def call(
        self,
        callee: int,
        name: Node | None,
        arguments: Sequence[Node],
        *,
        names: Sequence[str] = (),
        is_spread: bool = False,
        on_constant: bool | None = None,
    ) -> int:
        """Visit a call's arguments, record it at its callee's name if it has one, and return its result."""
        labels = tuple(names) if any(names) else ()
        stand_ins = [self.stand_in(node) for node in arguments]
        values = [self.visit(node) if v is None else v for node, v in zip(arguments, stand_ins, strict=True)]
        for position, node in enumerate(arguments):
            if stand_ins[position] is not None:
                so_far = self.add(f.Call(callee, tuple(values), labels, is_spread, on_constant))
                value = self.visit_expecting(node, self.add(f.Argument(so_far, position)))
                values[position] = value if stand_ins[position] else UNKNOWN
        call = self.add(f.Call(callee, tuple(values), labels, is_spread, on_constant))
        if name is not None:
            self.site(Relation.CALLS, callee, text_of(name), line_of(name), -1 if is_spread else len(values), call)
        return call

    def implied_call(self, meanings: Iterable[int], name: str, at: Node, *arguments: int) -> int:
        """Record a call whose name is not written, as of an operator or a setter, if it has one of these meanings."""
        callee = self.add(f.Preferred(tuple(meanings), True))
        call = self.add(f.Call(callee, arguments))
        self.site(Relation.CALLS, callee, name, line_of(at), len(arguments), call)
        return call

    def stand_in(self, argument: Node) -> int | None:
        """For an argument that takes its type from the callee: its value until then. `UNKNOWN` stays so."""
        return self.builtin(f.FUNCTION) if argument.type in self._closures else None

    def operands(self, node: Node) -> Iterator[tuple[str, Node | None]]:
        """Unroll `a + b - c`, which can be very long, into each operand with the operator before it."""
        steps, node_type = [], node.type
        left: Node | None = node
        while left is not None and left.type == node_type:
            operator = left.child_by_field_name("operator")
            steps.append((text_of(operator) if operator else "", left.child_by_field_name("right")))
            left = left.child_by_field_name("left")
        for operator_text, operand in [("", left), *reversed(steps)]:
            if operator_text in ("&&", "||", "??", "and", "or"):
                self.count_branch()
            yield operator_text, operand

    @contextmanager
    def defining(
        self,
        kind: Kind,
        name: Node | str,
        node: Node,
        *,
        binding: str | None = "",
        traits: int = 0,
        is_private: bool = False,
    ) -> Iterator[f.Definition]:
        """Walk a definition that spans `node`. It is bound by its name, or by `binding`, or with None not at all.

        Inside, declare type parameters; then a function's parameters, or a type's bases and `open_members`.
        """
        outer = self.frame
        written, line = (name, line_of(node)) if isinstance(name, str) else (text_of(name), line_of(name))
        position = self.define(kind, written, line, line_of(node), last_line_of(node))
        definition = self.facts.definitions[position]
        definition.qualname = definition.qualname.removesuffix(written) + outer.prefix + written
        definition.holder, definition.scope = outer.scope, self.new_scope(outer.lookup, position)
        definition.traits = int(traits | Trait.MEMBER * outer.holds_members | Trait.VARIANT * self.is_variant)
        definition.binding, definition.signature = binding or "", self.signature_of(node)
        definition.doc = first_paragraph(comment_before(node))
        if binding is not None:
            self.bind(binding or written, self.add(f.Defined(position)), is_private=is_private)
        with self.credited_to(position), self.block() as frame:
            frame.scope = definition.scope
            if kind == "function":
                frame.lookup, frame.function = definition.scope, Function()
            yield definition
            if kind == "function" and (function := frame.function):
                definition.returns = self._result_of(function)
                definition.parameters, definition.parameter_names = tuple(function.parameters), tuple(function.names)
                definition.arity = function.required, -1 if function.is_variadic else len(function.parameters)
                definition.takes = ",".join(function.written) if any(function.written) else ""

    @property
    def defined(self) -> int:
        """The value of the definition being walked."""
        return self.add(f.Defined(self.owner))

    @contextmanager
    def closure(self, node: Node) -> Iterator[Function]:
        """Walk a nameless function. Its sites belong to the definition around it, and `function_value` is its value."""
        with self.block() as frame:
            frame.function = Function(self.expected(node))
            yield frame.function

    def function_value(self, function: Function) -> int:
        return self.builtin(f.FUNCTION, self._result_of(function), *function.parameters)

    def parameter(
        self,
        name: str | None,
        type_: Node | None = None,
        *,
        is_optional: bool = False,
        is_variadic: bool = False,
        label: str | None = None,
    ) -> int:
        """Add a parameter to the function being walked, declare it if it has a name, and return what it holds."""
        function = self.frame.function or Function()
        if type_ is not None or not function.expected:
            value = self.visit(type_)
        else:
            value = self.add(f.Parameter(function.expected, len(function.parameters)))
        function.parameters.append(value)
        function.names.append((name or "") if label is None else label)
        function.written.append("".join(text_of(type_).split()) + "..." * is_variadic if type_ else "")
        function.required += not (is_optional or is_variadic)
        function.is_variadic |= is_variadic
        value = self.builtin(f.ARRAY, value) if is_variadic else value
        if name:
            self.declare(name, value)
        return value

    def returns(self, declared: int) -> None:
        """Give the function being walked its declared result."""
        if self.frame.function:
            self.frame.function.result = declared

    def returned(self, node: Node | None) -> int:
        """Visit what the function being walked returns."""
        function = self.frame.function
        if function is None or node is None:
            return self.visit(node)
        wanted = function.result or (function.expected and self.add(f.Call(function.expected)))
        function.returned.append(self.visit_expecting(node, wanted))
        return UNKNOWN

    def signature_of(self, node: Node) -> str:
        """A definition's text up to its body, on one line."""
        body = node.child_by_field_name("body") or next((c for c in node.children if c.type.endswith("body")), None)
        header = (node.text or b"")[: min(body.start_byte - node.start_byte, 2000) if body else 2000]
        text = " ".join(header.decode(errors="replace").split()).replace("( ", "(").replace(", )", ")")
        text = _LEADING_ANNOTATIONS.sub("", text if body else text.partition(" {")[0])
        return text.rstrip(" ;={")[: f.LONGEST_SIGNATURE]

    def visit_all(self, nodes: Iterable[Node | None]) -> list[int]:
        return [self.visit(node) for node in nodes]

    def _result_of(self, function: Function) -> int:
        return function.result or self.either(function.returned)


def _constant(type_name: str) -> Visit:
    def visit(walker: Walker, node: Node) -> int:
        walker.search(node)
        return walker.builtin(type_name)

    return visit
