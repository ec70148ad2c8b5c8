"""The calls and annotations of a file that are given a string, with that string worked out as far as the file allows.

Routes, requests, tools and settings are all written that way, in every language and framework.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from tree_sitter import Node

from m1nd_lab.languages.scanning import best_tree
from m1nd_lab.languages.trees import child_of, last_line_of, line_of, parts_of, text_of

LANGUAGES = ("python", "javascript", "typescript", "go", "java", "rust", "ruby", "php", "csharp")
HOLE = "\0"  # A part of a string that is known only when the code runs.

_CALLS = (
    *("call", "call_expression", "new_expression", "method_invocation", "invocation_expression"),
    *("function_call_expression", "member_call_expression", "scoped_call_expression", "object_creation_expression"),
)
_ANNOTATIONS = ("annotation", "marker_annotation", "attribute")
_BINDINGS = (
    *("assignment", "assignment_expression", "variable_declarator", "public_field_definition", "short_var_declaration"),
    *("const_spec", "var_spec", "let_declaration", "const_item", "static_item"),
)
_PAIRS = ("keyword_argument", "pair", "element_value_pair")
_WRAPPERS = (
    *("argument", "attribute_argument", "parenthesized_expression", "reference_expression", "expression_list"),
    *("await_expression", "await", "as_expression"),
)
_LISTS = ("list", "tuple", "set", "array", "element_value_array_initializer")
_FUNCTIONS = ("arrow_function", "function_expression", "function", "func_literal", "lambda", "closure_expression")
_SUBSTITUTIONS = ("interpolation", "template_substitution")
_FORMATTERS = re.compile(r"(?:fmt\.Sprintf|[Ss]tring\.[Ff]ormat|sprintf|format!)$")
_JOINERS = re.compile(r"(?:urljoin|url\.JoinPath|\bURL|URI\.create|\bURI)$")
_PLACEHOLDER = re.compile(r"%[sdv]|\{\w*\}")
_QUOTED = re.compile(r"""[\w@$]{0,3}#*(["'`]{3}|["'`])(.*)\1#*""", re.DOTALL)
_DEEPEST, _LONGEST = 8, 300


class Argument(NamedTuple):
    """`value` is a string's text, with several joined by commas, or else the source."""

    form: Literal["string", "function", "other"]
    value: str


class Invocation(NamedTuple):
    """`callee` is as written, without white space or the arguments of inner calls. `kept_as` is its variable."""

    callee: str
    line: int
    last_line: int
    arguments: list[Argument]
    options: dict[str, str]
    is_annotation: bool
    has_block: bool
    kept_as: str


def invocations(language: str, content: str) -> list[Invocation]:
    nodes = list(_walk(best_tree(language, content)[1]))
    bound: dict[str, list[Node]] = defaultdict(list)
    kept_as = {}
    for name, value in filter(None, map(_binding, nodes)):
        bound[name].append(value)
        kept_as[value.id] = name
    strings = _Strings(bound)
    return [found for node in nodes if (found := _invocation(node, strings, kept_as.get(node.id, "")))]


def _walk(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending += reversed(node.named_children)


def _unwrapped(node: Node) -> Node:
    while node.type in _WRAPPERS and (parts := parts_of(node)):
        node = parts[0] if node.type in ("as_expression", "expression_list") else parts[-1]
    return node


def _binding(node: Node) -> tuple[str, Node] | None:
    parts = parts_of(node) if node.type in _BINDINGS else ()
    names = [part for part in parts if "modifier" not in part.type and part.type != "mutable_specifier"]
    return (_name(names[0]), _unwrapped(names[-1])) if len(names) > 1 else None


def _name(node: Node) -> str:
    return re.sub(r"^(?:self\.|this\.|\$this->|@|\$)", "", text_of(_unwrapped(node))[:_LONGEST])


def _argument_list(node: Node) -> Node | None:
    return node.child_by_field_name("arguments") or child_of(node, "attribute_argument_list", "token_tree")


def _callee(node: Node) -> str:
    arguments = _argument_list(node)
    length = (arguments.start_byte if arguments else node.end_byte) - node.start_byte
    text = (node.text or b"")[max(0, length - _LONGEST) : length].decode(errors="replace")
    text = re.sub(r"\s+|<[^<>()]*>", "", text.removeprefix("new ").removeprefix("await ").replace("->", "."))
    for _ in range(3):
        text = re.sub(r"\([^()]*\)", "", text)
    return text.replace("::", ".").replace("?.", ".").replace("$", "").lstrip("@")


def _invocation(node: Node, strings: "_Strings", kept_as: str) -> Invocation | None:
    is_decorator = node.parent is not None and node.parent.type == "decorator"
    # Python's grammar calls a member access an attribute.
    is_annotation = is_decorator or (node.type in _ANNOTATIONS and not node.child_by_field_name("object"))
    if not (is_annotation or node.type in _CALLS):
        return None
    arguments, options, listed = [], {}, _argument_list(node)
    for part in map(_unwrapped, parts_of(listed) if listed else ()):
        pairs = [part] if part.type in _PAIRS else parts_of(part) if part.type == "object" else None
        if pairs is None:
            arguments.append(strings.argument(part))
        for pair in (parts_of(pair) for pair in pairs or () if pair.type in _PAIRS):
            options[text_of(pair[0]).strip("\"':").lower()] = strings.argument(pair[-1]).value
    if not (is_annotation or kept_as or options or any(argument.form == "string" for argument in arguments)):
        return None
    line, has_block = line_of(listed or node), node.child_by_field_name("block") is not None
    return Invocation(_callee(node), line, last_line_of(node), arguments, options, is_annotation, has_block, kept_as)


class _Strings:
    def __init__(self, bound: dict[str, list[Node]]) -> None:
        self._bound = bound

    def argument(self, node: Node) -> Argument:
        items = [self._text(item) for item in parts_of(node)] if node.type in _LISTS else [self._text(node)]
        if any(item.strip(HOLE) for item in items) or items == [""]:
            return Argument("string", ",".join(items)[:_LONGEST])
        return Argument("function", "") if node.type in _FUNCTIONS else Argument("other", text_of(node)[:_LONGEST])

    def _text(self, node: Node, depth: int = _DEEPEST) -> str:
        node, kind = _unwrapped(node), _unwrapped(node).type
        parts = parts_of(node)
        if not depth or node.end_byte - node.start_byte > 2 * _LONGEST:
            return HOLE
        if kind == "concatenated_string":
            return "".join(self._text(part, depth - 1) for part in parts)
        if "string" in kind and (quoted := _QUOTED.fullmatch(text_of(node))):
            text = quoted[2]
            for part in (part for part in parts if part.type in _SUBSTITUTIONS or part.type == "variable_name"):
                inner = (
                    [one for one in parts_of(part) if "brace" not in one.type] if part.type in _SUBSTITUTIONS else []
                )
                text = text.replace(text_of(part), self._text(inner[0], depth - 1) if inner else HOLE, 1)
            return text
        if kind in ("binary_operator", "binary_expression", "binary") and len(parts) == 2:
            operator, left = text_of(node.children[1]), self._text(parts[0], depth - 1)
            if operator in ("+", "."):
                return left + self._text(parts[1], depth - 1)
            return _PLACEHOLDER.sub(HOLE, left) if operator == "%" else HOLE
        if kind in (*_CALLS, "macro_invocation"):
            return self._built(node, depth - 1)
        value = self._value(node)
        return self._text(value, depth - 1) if value else HOLE

    def _built(self, call: Node, depth: int) -> str:
        callee, listed = _callee(call), _argument_list(call)
        given = [self._text(part, depth) for part in (parts_of(listed) if listed else ())]
        if _FORMATTERS.search(callee) and given:
            values = iter(given[1:] if call.type in _CALLS else ())
            return _PLACEHOLDER.sub(lambda _: next(values, HOLE), given[0])
        if _JOINERS.search(callee) and given:
            given = given[::-1] if callee.endswith("URL") else given
            return "/".join(part.strip("/") for part in given)
        receiver = (function := call.child_by_field_name("function")) and function.child_by_field_name("object")
        return _PLACEHOLDER.sub(HOLE, self._text(receiver, depth)) if receiver and callee.endswith(".format") else HOLE

    def _value(self, use: Node) -> Node | None:
        """What was last given to the name in the innermost block around its use. A member may be set anywhere."""
        values = self._bound.get(_name(use), [])
        if "identifier" not in use.type and use.type not in ("constant", "variable_name"):
            return values[0] if len(values) == 1 else None
        block = use.parent
        while block is not None and values:
            if inside := [value for value in values if _block_of(value) == block]:
                return inside[0] if len(inside) == 1 else None
            parameters = block.child_by_field_name("parameters")
            if parameters and re.search(rf"\b{re.escape(_name(use))}\b", text_of(parameters)):
                return None
            block = block.parent
        return None


def _block_of(node: Node) -> Node | None:
    block = node.parent
    while block is not None and block.parent is not None and not re.search("block|body|statement_list", block.type):
        block = block.parent
    return block
