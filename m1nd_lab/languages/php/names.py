"""Namespaces, `use`, and types. PHP settles a class's full name from the file alone."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tree_sitter import Node

from m1nd_lab.graph.model import Relation
from m1nd_lab.languages import facts as f
from m1nd_lab.languages.facts import UNKNOWN, method_name, static_name
from m1nd_lab.languages.php.phpdoc import TypeReader, any_of
from m1nd_lab.languages.trees import child_of, field_parts, parts_of, text_of
from m1nd_lab.languages.variables import Variables

NAMES = ("name", "qualified_name", "relative_name", "relative_scope")

_SCALARS = "null void never bool boolean true false int integer float double string numeric scalar resource array-key"
_ARRAYS = frozenset({"array", "list", "iterable", "non-empty-array", "non-empty-list"})
_VAGUE = frozenset({"mixed", "object", "callable", "callback", *_ARRAYS})
_NOT_RESERVED = frozenset({"Resource", "Scalar", "Numeric", "Double", "Integer", "Boolean", "Callback"})
_KEYED = frozenset({"Traversable", "Iterator", "IteratorAggregate", "Generator", "ArrayAccess", "ArrayIterator"})


@dataclass
class Class:
    """The class being walked."""

    itself: int = UNKNOWN
    parent: int = UNKNOWN
    has_traits: bool = False
    properties: dict[str, bool] = field(default_factory=dict)  # Whether each has a declared type.


class Names(Variables):
    def __init__(self) -> None:
        super().__init__()
        self.scope.namespace = ""
        self.namespace_scope = f.MODULE_SCOPE
        self.class_ = Class()
        self._uses: dict[str, list[str]] = {}

    def _on_namespace_definition(self, node: Node) -> int:
        """Namespaces do not nest: from `A\\B`, only the global one is searched next."""
        self.namespace_scope = self.frame.scope = self.frame.lookup = self.new_scope(f.MODULE_SCOPE)
        self.scope.namespace, self._uses = ".".join(map(text_of, field_parts(node, "name"))), {}
        return self.visit_field(node, "body")

    def _on_namespace_use_declaration(self, node: Node) -> int:
        prefix = child_of(node, "namespace_name")
        clauses = [c for c in parts_of(node.child_by_field_name("body") or node) if c.type == "namespace_use_clause"]
        shared = child_of(node, "function", "const") or (
            child_of(clauses[0], "function", "const") if clauses and not prefix else None
        )
        for clause in clauses:
            if written := child_of(clause, *NAMES):
                path = f"{text_of(prefix) if prefix else ''}\\{text_of(written)}".strip("\\").split("\\")
                keyword, alias = child_of(clause, "function", "const") or shared, clause.child_by_field_name("alias")
                spell = str if keyword is None else callable_name if keyword.type == "function" else static_name
                self._uses[spell(text_of(alias) if alias else path[-1])] = path
                self.use(self._in_namespace(path[:-1], spell(path[-1])), last_name(written), Relation.IMPORTS)
        return UNKNOWN

    def class_named(self, written: str) -> int:
        match written.lower():
            case "self" if self.class_.itself:
                return self.class_.itself
            case "self" | "static" | "$this":
                scope = self.frame.type_scope
                return UNKNOWN if scope is None else self.add(f.Receiver(scope, is_class=True))
            case "parent":
                return self.class_.parent
        *namespace, name = self.class_path(written)
        return self._in_namespace(namespace, name)

    def use_class(self, node: Node | None) -> int:
        """Visit a class's name, or the expression that stands in its place."""
        if node is None or node.type not in NAMES:
            return self.visit(node)
        value = self.class_named(text_of(node))
        return value if text_of(node) in ("self", "static", "parent") else self.use_type(value, last_name(node))

    def global_named(self, written: str, *, is_function: bool) -> int:
        """A function or a constant. A bare name that its namespace lacks falls back on the global one."""
        spell = callable_name if is_function else static_name
        if "\\" not in written and spell(written) not in self._uses:
            return self.add(f.Name(self.namespace_scope, spell(written)))
        *namespace, name = self._uses.get(spell(written)) or self.class_path(written)
        return self._in_namespace(namespace, spell(name))

    def class_path(self, written: str) -> list[str]:
        first, *rest = written.split("\\")
        if not first:
            return rest or [""]
        here = self.facts.scopes[self.namespace_scope].namespace
        start = self._uses.get(first) or [
            *([here] if here else []),
            *([] if first == "namespace" and rest else [first]),
        ]
        return [*start, *rest]

    def _in_namespace(self, namespace: Sequence[str], name: str) -> int:
        return self.member(self.add(f.Namespace(".".join(namespace))), name)

    def _on_named_type(self, node: Node) -> int:
        self.use_class(child_of(node, *NAMES))
        return self.value_of_type(text_of(node))

    def _on_primitive_type(self, node: Node) -> int:
        return self.value_of_type(text_of(node))

    def _on_union_type(self, node: Node) -> int:
        return any_of(self, self.visit_all(parts_of(node)))

    _on_optional_type = _on_intersection_type = _on_disjunctive_normal_form_type = _on_type_list = _on_union_type

    def value_of_type(self, name: str, arguments: Sequence[int] = ()) -> int:
        """Scalars have no methods, so they count as null. An array holds its values, and then its keys."""
        plain = name if name in _NOT_RESERVED else name.lower()
        if template := self.local(name):
            return self.instance(template.value or UNKNOWN)
        if arguments and plain in _ARRAYS:
            return self.builtin(f.ARRAY, *reversed(arguments[:2]))
        if arguments and plain == "class-string":
            is_template = self._is_template(arguments[0])
            return self.builtin("TypeOf", arguments[0]) if is_template else self.add(f.TypeOf(arguments[0]))
        if plain in _SCALARS.split() or plain.endswith(("-string", "-int")) or name[:1] in "'\"0123456789":
            return self.add(f.Nothing())
        if plain in _VAGUE or name.lstrip("\\") == "Closure" or not name.lstrip("\\$").replace("\\", "").isidentifier():
            return UNKNOWN
        if len(arguments) == 1 and name.lstrip("\\") in _KEYED:
            arguments = (UNKNOWN, *arguments)
        return self.instance(self.class_named(name), arguments)

    def _is_template(self, value: int) -> bool:
        instance = self.facts.expressions[value]
        return type(instance) is f.InstanceOf and type(self.facts.expressions[instance.type]) is f.TypeParameter

    def reader(self, text: str) -> TypeReader:
        return TypeReader(text, self, self.value_of_type)

    def declared(self, type_: Node | None, documented: int) -> int:
        """A comment is believed where it says more than the code can, since its plain class names often go stale."""
        native = self.visit(type_)
        said = self.facts.expressions[documented]
        is_plain = type(said) is f.InstanceOf and type(self.facts.expressions[said.type]) is f.Member
        return native if native and (is_plain or type(said) is f.Nothing) else documented or native


def callable_name(name: str) -> str:
    """Functions and methods are named without regard to case."""
    return f.NEW if name.lower() == "__construct" else method_name(name.lower())


def last_name(node: Node) -> Node:
    return node.children[-1] if node.type in ("qualified_name", "relative_name") and node.children else node
