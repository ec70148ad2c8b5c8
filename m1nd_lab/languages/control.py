"""A file's names in the order in which they run, each under the branches, loops and closures that hold it."""

import re
from collections.abc import Sequence
from typing import Literal

from msgspec import Struct
from tree_sitter import Node

from m1nd_lab.languages.shapes import tree_of
from m1nd_lab.languages.trees import last_line_of, line_of, parts_of, text_of

ArmKind = Literal["then", "else", "maybe", "loop", "later", "header"]
_LONGEST_LABEL = 200
# Grammars name these alike, so one table serves all languages.
_WORD = re.compile(r"(\w+_)?identifier|name|constant|super|this")
_CALL = re.compile(r"(\w+_)?(call|invocation|new|object_creation|instance)(_expression)?")
_ARGUMENTS = re.compile(r"\w*argument\w*|call_suffix|(do_)?block|class_body")
_IF = re.compile(r"(if|unless)(_statement|_expression|_modifier)?|elsif|(ternary|conditional)(_expression)?")
_ELSE_IF = re.compile(r"elif_clause|else_if_clause")
_LOOP = re.compile(
    r"(\w+_)?(for|foreach|for_in|for_range|while|until|loop|do)_(statement|expression|loop|modifier)|for|while|until"
)
_COMPREHENSION = re.compile(r"\w+_comprehension|generator_expression")
_MAYBE = re.compile(
    r"(except|except_group|catch|else|case)_(clause|block)|rescue|else|when|in_clause|when_entry|case_statement"
    r"|switch_(block_statement_group|rule|case|default|section|entry|expression_arm)|default_statement|match_arm"
    r"|(expression|type|default|communication)_case|match_(conditional|default)_expression|conditional_access_expression"
)
_LATER = re.compile(
    r"lambda(_expression|_literal)?|arrow_function|func_literal|closure_expression|async_block|do_block|method"
    r"|anonymous_(function\w*|method_expression)|singleton_method|local_function_statement"
    r"|(generator_)?(function|method|constructor|init)_(definition|declaration|expression|item)"
)
_EXIT = re.compile(r"(return|raise|throw)(_statement|_expression)?|jump_expression|control_transfer_statement")
_LAZY = frozenset({"and", "or", "&&", "||", "??", "?:", "||=", "&&=", "??=", "rescue"})
_ONCE = frozenset({"init", "initializer", "right", "value", "collection"})  # What a loop works out before it starts.
_AFTER = frozenset({"update", "increment"})


class Arm(Struct, array_like=True, frozen=True):
    """Code that may not run, may run again, or runs at another time. An `else` names its `then` as `rival`.

    A `header` runs when its function is defined, and not when that is called.
    """

    parent: int
    kind: ArmKind
    label: str
    first_line: int
    last_line: int
    rival: int = -1


class Word(Struct, array_like=True, frozen=True):
    """A name, or a keyword that leaves the function. A called name comes after its arguments."""

    text: str
    role: Literal["name", "call", "awaited", "exit", "yield"]
    line: int
    first_line: int  # Of the whole call.
    arm: int


class Control(Struct, array_like=True, frozen=True):
    arms: list[Arm]
    words: list[Word]


def control_of(language: str, content: str) -> Control:
    reader = _Reader(language)
    reader.read(tree_of(language, content), -1)
    return Control(reader.arms, reader.words)


class _Reader:
    def __init__(self, language: str) -> None:
        self.arms: list[Arm] = []
        self.words: list[Word] = []
        self._language = language
        self._called: set[int] = set()

    def read(self, node: Node, arm: int) -> None:
        kind, parts = node.type, parts_of(node)
        if _WORD.fullmatch(kind) and not parts:
            if node.id not in self._called:
                self._add(node, text_of(node), "name", arm)
        elif kind == "decorator" or (kind, self._language) == ("parameters", "python"):
            self._all(parts, self._arm(node, arm, "header", ""))
        elif _CALL.fullmatch(kind):
            self._call(node, arm, arm)
        elif kind in ("defer_statement", "go_statement") and parts:
            self._call(parts[0], arm, self._arm(node, arm, "later", kind.partition("_")[0]))
        elif _IF.fullmatch(kind) and len(parts) > 1:
            self._branch(node, arm)
        elif kind == "guard_statement" or (kind == "let_declaration" and node.child_by_field_name("alternative")):
            self._all(parts[:-1], arm)
            self.read(parts[-1], self._arm(parts[-1], arm, "maybe", f"{_head(node)} … else"))
        elif _LOOP.fullmatch(kind) and (kind, self._language) != ("do_statement", "swift"):
            self._loop(node, arm)
        elif _COMPREHENSION.fullmatch(kind) and len(parts) > 1:
            self._comprehension(node, parts, arm)
        elif _MAYBE.fullmatch(kind):
            self._all(parts, self._arm(node, arm, "maybe", _head(node)))
        elif _LATER.fullmatch(kind) or (kind, self._language) == ("block", "ruby"):
            self._all(parts, self._arm(node, arm, "later", "closure"))
        elif len(parts) == 2 and (operator := next((c.type for c in node.children if c.type in _LAZY), None)):
            self.read(parts[0], arm)
            self.read(parts[1], self._arm(parts[1], arm, "maybe", f"{_flat(parts[0])} {operator} …"))
        else:
            # What is assigned to is worked out last in Python.
            self._all(parts[::-1] if (kind, self._language) == ("assignment", "python") else parts, arm)
            if kind in ("yield", "yield_expression") and self._language != "ruby":
                self._add(node, "yield", "yield", arm)
            elif _EXIT.fullmatch(kind) and (keyword := re.match(r"(return|raise|throw)\b(?!@)", text_of(node))):
                self._add(node, keyword[0], "exit", arm)

    def _all(self, nodes: Sequence[Node], arm: int) -> None:
        for node in nodes:
            self.read(node, arm)

    def _add(self, node: Node, text: str, role: Literal["name", "exit", "yield"], arm: int) -> None:
        self.words.append(Word(text, role, line_of(node), line_of(node), arm))

    def _arm(self, node: Node, parent: int, kind: ArmKind, label: str, rival: int = -1) -> int:
        self.arms.append(Arm(parent, kind, label[:_LONGEST_LABEL], line_of(node), last_line_of(node), rival))
        return len(self.arms) - 1

    def _call(self, node: Node, arm: int, runs_in: int) -> None:
        parts = parts_of(node)
        name = _last_word(parts)
        if name is None:
            self._all(parts, runs_in)
            return
        self._called.add(name.id)
        # Blocks that are handed to a call run within it, or after it.
        blocks = [part for part in parts if part.type in ("block", "do_block")]
        self._all([part for part in parts if part not in blocks], arm)
        if (node.text or b"")[: name.start_byte - node.start_byte].rstrip().endswith((b"?.", b"&.", b"?->")):
            runs_in = self._arm(node, runs_in, "maybe", "unless the receiver is null")
        is_awaited = node.parent is not None and "await" in node.parent.type
        self.words.append(
            Word(text_of(name), "awaited" if is_awaited else "call", line_of(name), line_of(node), runs_in)
        )
        self._all(blocks, arm)

    def _branch(self, node: Node, arm: int, further: Sequence[Node] = ()) -> None:
        """`further` are the `elif` and `else` clauses that some grammars put beside a clause, not in it."""
        parts, others = parts_of(node), node.children_by_field_name("alternative")
        conditions = [part for part in node.children_by_field_name("condition") if part.is_named]
        conditions = conditions or [parts[self._language == "python"]]
        first = [*node.children_by_field_name("initializer"), *conditions]
        rest = [part for part in parts if part not in first and part not in others]
        if not others and not further and len(rest) > 1:
            split = next((number for number, part in enumerate(rest) if part.type == "else"), len(rest) - 1)
            rest, others = rest[:split], rest[split:]
        self._all(first, arm)
        keyword = "unless" if node.type.startswith("unless") else "if"
        then = self._arm(node, arm, "then", f"{keyword} {', '.join(map(_flat, conditions))}")
        self._all(rest, then)
        if others := [other for other in (*others, *further) if other.is_named]:
            otherwise = self._arm(others[0], arm, "else", "otherwise", then)
            if _ELSE_IF.fullmatch(others[0].type):
                self._branch(others[0], otherwise, others[1:])
                return
            for other in others:
                self._all(parts_of(other) if other.type in ("else", "else_clause") else [other], otherwise)

    def _loop(self, node: Node, arm: int) -> None:
        fields = []
        for holder in (node, *(part for part in parts_of(node) if part.type in ("for_clause", "range_clause"))):
            fields += [
                (holder.field_name_for_child(number), child)
                for number, child in enumerate(holder.children)
                if child.is_named and child.type not in ("for_clause", "range_clause")
            ]
        if "for" in node.type and self._language in ("kotlin", "php") and not node.child_by_field_name("condition"):
            fields = [("value", child) for _, child in fields[:-1]] + fields[-1:]
        self._all([child for field, child in fields if field in _ONCE], arm)
        inside = self._arm(node, arm, "loop", _head(node))
        turn = [(field, child) for field, child in fields if field not in _ONCE and field != "alternative"]
        is_tested_first = not node.type.startswith("do")
        turn.sort(key=lambda part: (part[0] in _AFTER) - (part[0] == "condition" and is_tested_first))
        self._all([child for _, child in turn], inside)
        self._all(node.children_by_field_name("alternative"), arm)

    def _comprehension(self, node: Node, parts: Sequence[Node], arm: int) -> None:
        for clause in parts[1:]:
            self._all(parts_of(clause), arm)
            if clause == parts[1] and node.type == "generator_expression":
                arm = self._arm(node, arm, "later", "generator")
            arm = self._arm(node, arm, "maybe" if clause.type == "if_clause" else "loop", _flat(clause))
        self.read(parts[0], arm)


def _last_word(parts: Sequence[Node]) -> Node | None:
    for part in reversed(parts):
        if _ARGUMENTS.fullmatch(part.type) or _LATER.fullmatch(part.type) or _CALL.fullmatch(part.type):
            continue
        if found := part if _WORD.fullmatch(part.type) and not part.named_children else _last_word(parts_of(part)):
            return found
    return None


def _flat(node: Node) -> str:
    inner = parts_of(node) if node.type in ("parenthesized_expression", "condition_clause") else []
    return " ".join(text_of(inner[0] if len(inner) == 1 else node)[: 4 * _LONGEST_LABEL].split())


def _head(node: Node) -> str:
    """The first line, up to the body."""
    body = node.child_by_field_name("body")
    end = body.start_byte - node.start_byte if body and body.start_byte > node.start_byte else None
    return (node.text or b"")[:end].decode(errors="replace").partition("\n")[0].rstrip(" \t\r{:")
