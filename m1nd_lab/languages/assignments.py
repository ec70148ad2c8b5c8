"""What a name holds where it is used, as far as the assignments of its file tell, in any language."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from tree_sitter import Node

from m1nd_lab.languages.trees import ancestors, holds, parts_of, text_of

LONGEST = 300
_MOST_REASSIGNMENTS = 200  # In one scope. Each use looks at them all.

_ASSIGNMENTS = (
    *("assignment", "assignment_expression", "variable_declarator", "public_field_definition", "short_var_declaration"),
    *("const_spec", "var_spec", "let_declaration", "const_item", "static_item", "assignment_statement"),
    *("augmented_assignment", "augmented_assignment_expression", "operator_assignment", "compound_assignment_expr"),
    *("field_definition", "named_expression"),
)
_WRAPPERS = (
    *("argument", "attribute_argument", "parenthesized_expression", "reference_expression", "expression_list"),
    *("await_expression", "await", "as_expression", "satisfies_expression", "non_null_expression"),
)
_FIRST_COUNTS = ("as_expression", "satisfies_expression", "expression_list")
_PATTERNS = ("pattern_list", "tuple_pattern", "array_pattern", "object_pattern", "expression_list")
_FUNCTION = re.compile(
    r"(?:\w*function|method|constructor)_(?:definition|declaration|expression|item|statement)"
    r"|arrow_function|func_literal|lambda|\w*(?:closure|lambda)_expression|(?:singleton_)?method"
)
_CLASS = re.compile(r"(?:\w*class|interface|enum)(?:_definition|_declaration)?")
_LOOP = re.compile(r"(?:^|_)(?:for|foreach|while|until|loop|do)(?:_|$)")
_BRANCH = re.compile(r"(?:^|_)(?:if|unless|switch|case|match|try|rescue|conditional|ternary|binary|boolean)(?:_|$)")
_ARM = re.compile(r"block|_clause|_case|_arm|_section|_group|_statement$|^(?:then|else|when)$")
_OWN = re.compile(r"^(?:self\.|this\.|cls\.|\$this->|@)")


class Assignment(NamedTuple):
    """`value` is None where it is not written out, and is the statement itself where that adds to the name."""

    name: str
    statement: Node
    value: Node | None
    scope: Node
    is_member: bool


class Assignments:
    def __init__(self, nodes: Sequence[Node]) -> None:
        """`nodes` are all of a file's, each before its children."""
        self._by_name: dict[str, list[Assignment]] = defaultdict(list)
        self._locals: dict[tuple[str, int], list[Assignment]] = defaultdict(list)  # By name and scope.
        self._members: dict[str, list[Assignment]] = defaultdict(list)
        self._parameters = cache(_parameters)
        self._scopes: dict[int, tuple[Node, ...]] = {nodes[0].id: (nodes[0],)}  # Around each node, innermost first.
        for node in nodes:
            around = self._scopes[node.id]
            around = (node, *around) if is_function(node) or _CLASS.fullmatch(node.type) else around
            self._scopes |= {child.id: around for child in node.named_children}
        self.all = [
            Assignment(name_of(target), statement, value, self._scopes[node.id][0], bool(_OWN.match(text_of(target))))
            for node in nodes
            for target, statement, value in _assigned(node)
        ]
        for one in self.all:
            self._by_name[one.name].append(one)
            (self._members[one.name] if one.is_member else self._locals[one.name, one.scope.id]).append(one)

    def value(self, use: Node) -> Node | None:
        found = self.reaching(use)
        return found.value if found else None

    def is_assigned(self, name: str, beside: Assignment) -> bool:
        """Whether the name is set anywhere in the scope of another assignment."""
        return any(holds(beside.scope, other.statement) for other in self._by_name.get(name, ()))

    def is_outer(self, use: Node) -> bool:
        """Whether no function around the use has the name as a variable or parameter."""
        name, functions = name_of(use), [scope for scope in self._scopes[use.id] if is_function(scope)]
        return not any((name, one.id) in self._locals or name in self._parameters(one) for one in functions)

    def reaching(self, use: Node) -> Assignment | None:
        """The one assignment that the use can see."""
        name, is_nested = name_of(use), False
        known = self._by_name.get(name, [])
        if not known:
            return None
        scopes = self._scopes[use.id]
        if _OWN.match(text_of(use)):
            return _member(scopes, known)
        for scope in scopes:
            is_hidden = is_nested and scope.type == "class_definition"  # Python's methods do not see their class.
            here = [] if is_hidden else self._locals.get((name, scope.id), [])
            if len(here) > _MOST_REASSIGNMENTS:
                return None
            if here and not is_nested:
                return _last_before(use, here, has_other=name in self._parameters(scope) or len(known) > 1)
            if name in self._parameters(scope):
                return None
            if here:
                return here[0] if len(here) == 1 else None
            is_nested = is_nested or is_function(scope)
        return _member(scopes, self._members.get(name, []))


def unwrapped(node: Node) -> Node:
    while node.type in _WRAPPERS and (parts := parts_of(node)):
        node = parts[0] if node.type in _FIRST_COUNTS else parts[-1]
    return node


def name_of(node: Node) -> str:
    return _OWN.sub("", text_of(unwrapped(node))[:LONGEST]).removeprefix("$")


def is_function(node: Node) -> bool:
    return bool(_FUNCTION.fullmatch(node.type))


def operator_of(node: Node) -> str:
    return next((child.type for child in node.children if not child.is_named), "")


def _assigned(node: Node) -> Iterator[tuple[Node, Node, Node | None]]:
    """Each target, with its statement and value."""
    if node.type == "as_pattern" and (alias := node.child_by_field_name("alias")):
        yield alias, node, unwrapped(parts_of(node)[0])
    elif node.type in ("for_statement", "for_in_statement") and (left := node.child_by_field_name("left")):
        yield from ((target, left, None) for target in (parts_of(left) if left.type in _PATTERNS else [left]))
    elif node.type in _ASSIGNMENTS:
        parts = [part for part in parts_of(node) if "modifier" not in part.type and part.type != "mutable_specifier"]
        if len(parts) < 2 or parts[-1] == node.child_by_field_name("type"):
            return
        if parts[0].type in _PATTERNS and (parts[0].type != "expression_list" or len(parts_of(parts[0])) > 1):
            yield from ((target, node, None) for target in parts_of(parts[0]))
        else:
            adds = re.fullmatch(r"[^:=]+=", operator_of(node))
            yield parts[0], node, node if adds else unwrapped(parts[-1])


def _parameters(scope: Node) -> set[str]:
    listed = scope.child_by_field_name("parameters") or scope.child_by_field_name("parameter")
    return set(re.findall(r"(?<![\w=])(?<!= )\w+", text_of(listed))) if listed else set()


def _member(scopes: Sequence[Node], known: list[Assignment]) -> Assignment | None:
    """A member may be set by any method, so it is known only if it is set once."""
    members = [one for one in known if one.is_member or _CLASS.fullmatch(one.scope.type)]
    owner = next((scope for scope in scopes if _CLASS.fullmatch(scope.type)), None)
    members = [one for one in members if owner and holds(owner, one.statement)] or members
    return members[0] if len(members) == 1 else None


def _last_before(use: Node, here: list[Assignment], *, has_other: bool) -> Assignment | None:
    """None if a branch may skip the last assignment, or a loop may bring a later one round to the use."""
    earlier = [one for one in here if one.statement.end_byte <= use.start_byte]
    if not earlier:
        return None
    last = earlier[-1]
    if not has_other:
        return last
    between = [node for node in ancestors(last.statement) if not holds(node, use)]
    shared = next(node for node in ancestors(last.statement) if holds(node, use))
    is_other_arm = between and _BRANCH.search(shared.type) and _ARM.search(between[-1].type)
    if is_other_arm or any(_BRANCH.search(node.type) or _LOOP.search(node.type) for node in between):
        return None
    loops = [node for node in ancestors(use) if _LOOP.search(node.type) and not holds(node, last.statement)]
    return None if any(holds(loop, one.statement) for loop in loops for one in here) else last
