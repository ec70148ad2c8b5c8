"""The text of an expression, as far as its file tells. What another file may tell is left as a marked name."""

import re
from collections.abc import Container

from tree_sitter import Node

from m1nd_lab.languages.assignments import LONGEST, Assignments, operator_of, unwrapped
from m1nd_lab.languages.trees import child_of, parts_of, text_of

HOLE = "\0"  # A part of a string that is known only when the code runs.
MARKED = re.compile("\1([^\1\2]*)\2")
CALLS = (
    *("call", "call_expression", "new_expression", "method_invocation", "invocation_expression"),
    *("function_call_expression", "member_call_expression", "scoped_call_expression", "object_creation_expression"),
)

_SUBSTITUTIONS = ("interpolation", "template_substitution")
_FORMATTERS = re.compile(r"(?:fmt\.Sprintf|[Ss]tring\.[Ff]ormat|sprintf|format!)$")
_JOINERS = re.compile(r"(?:urljoin|url\.JoinPath|\bURL|URI\.create|\bURI)$")
_SETTINGS = re.compile(r"(?:getenv|environ\.get|ENV\.fetch|\benv)$")
_PLACEHOLDER = re.compile(r"%[sdv]|\{\w*\}")
_QUOTED = re.compile(r"""[\w@$]{0,3}#*(["'`]{3}|["'`])(.*)\1#*""", re.DOTALL)
_ADDRESS = re.compile(r"(\w+://[^/]+)((?:/[^/]*)*)/[^/\0\x01]*")
_DOTTED = re.compile(r"[^\W\d]\w*(?:\.\w+)*")
_DEEPEST = 10


def marked(name: str) -> str:
    return f"\1{name}\2"


def argument_list(node: Node) -> Node | None:
    return node.child_by_field_name("arguments") or child_of(node, "attribute_argument_list", "token_tree")


def callee_of(node: Node) -> str:
    arguments = argument_list(node)
    length = (arguments.start_byte if arguments else node.end_byte) - node.start_byte
    text = (node.text or b"")[max(0, length - LONGEST) : length].decode(errors="replace")
    text = re.sub(r"\s+|<[^<>()]*>", "", text.removeprefix("new ").removeprefix("await ").replace("->", "."))
    for _ in range(3):
        text = re.sub(r"\([^()]*\)", "", text)
    return text.replace("::", ".").replace("?.", ".").replace("$", "").lstrip("@")


class Strings:
    def __init__(self, assignments: Assignments, imported: Container[str] | None) -> None:
        """`imported` is None in a language that can use a name of another file without importing it."""
        self._assignments = assignments
        self._imported = imported
        self._texts: dict[tuple[int, int], str] = {}

    def text(self, node: Node, depth: int = _DEEPEST) -> str:
        """Kept and cut short, since strings that are made of each other can multiply at each step."""
        if (node.id, depth) not in self._texts:
            self._texts[node.id, depth] = self._text(node, depth)[: 2 * LONGEST]
        return self._texts[node.id, depth]

    def _text(self, node: Node, depth: int) -> str:
        node = unwrapped(node)
        kind, parts = node.type, parts_of(node)
        if not depth or node.end_byte - node.start_byte > 2 * LONGEST:
            return HOLE
        if kind == "concatenated_string":
            return "".join(self.text(part, depth - 1) for part in parts)
        if "string" in kind and (quoted := _QUOTED.fullmatch(text_of(node))):
            text = quoted[2]
            for part in (part for part in parts if part.type in _SUBSTITUTIONS or part.type == "variable_name"):
                inner = [one for one in parts_of(part) if "brace" not in one.type and part.type in _SUBSTITUTIONS]
                text = text.replace(text_of(part), self.text(inner[0], depth - 1) if inner else HOLE, 1)
            return text
        if len(parts) == 2 and re.search("binary|boolean_operator|assignment", kind):
            return self._operated(operator_of(node), parts[0], parts[1], depth - 1)
        if kind in (*CALLS, "macro_invocation"):
            return self._built(node, depth - 1)
        if value := self._assignments.value(node):
            return self.text(value, depth - 1)
        return marked(name) if (name := self.outer_name(node)) else HOLE

    def outer_name(self, use: Node) -> str | None:
        """The dotted name of what may be a constant of another file, or a member of one in this file."""
        name, head = text_of(use).replace("::", "."), use
        if not _DOTTED.fullmatch(name):
            return None
        while parts := parts_of(head):
            head = parts[0]
        first, dot, rest = name.partition(".")
        if dot and (made := self._assignments.value(head)) and made.type in CALLS:
            return f"{callee_of(made)}.{rest}"
        if first in ("self", "this") or not self._assignments.is_outer(head):
            return None
        if self._imported is None:
            return name if name.rpartition(".")[2][0].isupper() else None
        return name if dot or first in self._imported else None

    def _operated(self, operator: str, left: Node, right: Node, depth: int) -> str:
        if operator in ("+", ".", "+=", ".="):
            return self.text(left, depth) + self.text(right, depth)
        if operator in ("??", "||", "or") and "env" in text_of(left).lower():
            return _default(self.text(right, depth))
        return _PLACEHOLDER.sub(HOLE, self.text(left, depth)) if operator == "%" else HOLE

    def _built(self, call: Node, depth: int) -> str:
        callee, listed = callee_of(call), argument_list(call)
        if callee.endswith((".format", ".rstrip")) and not _FORMATTERS.search(callee):
            receiver = (function := call.child_by_field_name("function")) and function.child_by_field_name("object")
            return _PLACEHOLDER.sub(HOLE, self.text(receiver, depth)) if receiver else HOLE
        if not (listed and any(pattern.search(callee) for pattern in (_FORMATTERS, _JOINERS, _SETTINGS))):
            return HOLE
        given = [self.text(part, depth) for part in parts_of(listed)] or [HOLE]
        if _FORMATTERS.search(callee):
            values = iter(given[1:] if call.type in CALLS else ())
            return _PLACEHOLDER.sub(lambda _: next(values, HOLE), given[0])
        if _JOINERS.search(callee):
            parts = given[::-1] if callee.endswith("URL") else given
            # Unlike a join of paths, a reference replaces the last segment of its base, or with a slash all of them.
            if len(parts) == 2 and not callee.endswith("JoinPath") and (base := _ADDRESS.fullmatch(parts[0])):
                parts[0] = base[1] if parts[1].startswith("/") else base[1] + base[2]
            return "/".join(part.strip("/") for part in parts)
        return _default(given[-1])


def _default(text: str) -> str:
    """The address that a setting falls back on shows what kind of address it holds."""
    return text if "/" in text else HOLE
