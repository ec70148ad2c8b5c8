"""The calls and annotations of a file that are given a string, and the constants that it offers to other files.

Routes, requests, tools and settings are all written that way, in every language and framework.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Literal, NamedTuple

from tree_sitter import Node

from m1nd_lab.languages.assignments import LONGEST, Assignments, is_function, unwrapped
from m1nd_lab.languages.scanning import best_tree
from m1nd_lab.languages.strings import CALLS, HOLE, MARKED, Strings, argument_list, callee_of, marked
from m1nd_lab.languages.trees import last_line_of, line_of, parts_of, text_of

LANGUAGES = ("python", "javascript", "typescript", "go", "java", "rust", "ruby", "php", "csharp")
IMPORTING = ("python", "javascript", "typescript")  # These import each name that they use.
MOUNTS = ("register_blueprint", "include_router", "use", "Mount", "mount")
LIBRARY_CALL = re.compile(r"(?:window\.)?fetch|axios|(?:requests|httpx|axios)\.\w+")
# Members of a constant that no source can spell: a client's base URL, and the name of what made or is the value.
BASE, MAKER = "<base>", "<maker>"

_ANNOTATIONS = ("annotation", "marker_annotation", "attribute")
_PAIRS = ("keyword_argument", "pair", "element_value_pair")
_LISTS = ("list", "tuple", "set", "array", "element_value_array_initializer")
_BASE_OPTIONS = ("base_url", "baseurl", "prefixurl")
_CLIENT_MAKER = re.compile(r"axios\.create|httpx\.(?:Async)?Client|requests\.Session|(?:aiohttp\.)?ClientSession")
_DEEPEST = 3


class Argument(NamedTuple):
    """`value` is a string's text, with several joined by commas, or else the source.

    `pending` is the text with its marked names, where a constant that is defined elsewhere may complete it.
    """

    form: Literal["string", "function", "other"]
    value: str
    pending: str = ""


class Invocation(NamedTuple):
    """`callee` is as written, without white space or the arguments of inner calls. `kept_as` is its variable.

    `base` is the base URL of the HTTP client that is called. `is_open` says that there may be more options than these.
    """

    callee: str
    line: int
    last_line: int
    arguments: list[Argument]
    options: dict[str, Argument]
    is_annotation: bool
    has_block: bool
    kept_as: str
    base: str | None
    is_open: bool

    def option(self, *names: str) -> str:
        """The first of these options that is given."""
        return next((self.options[name].value for name in names if name in self.options), "")


class Imported(NamedTuple):
    """`name` is what its module calls it, and is empty for the module itself."""

    name: str
    line: int
    last_line: int


class Endpoints(NamedTuple):
    invocations: list[Invocation]
    constants: dict[str, str]  # By dotted name.
    imports: dict[str, Imported]


def endpoints(language: str, content: str) -> Endpoints:
    nodes = list(_walk(best_tree(language, content)[1]))
    imports = dict(pair for node in nodes for pair in _imports(node)) if language in IMPORTING else {}
    assignments = Assignments(nodes)
    reader = _Reader(nodes, assignments, Strings(assignments, imports if language in IMPORTING else None))
    return Endpoints(list(filter(None, map(reader.invocation, nodes))), reader.constants(), imports)


def as_argument(text: str, source: str) -> Argument:
    known = MARKED.sub(HOLE, text)
    pending = text if known != text else ""
    if known.strip(f"{HOLE},") or not known:
        return Argument("string", known[:LONGEST], pending)
    return Argument("other", source[:LONGEST], pending)


def _walk(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending += reversed(node.named_children)


def _imports(node: Node) -> Iterator[tuple[str, Imported]]:
    if node.type in ("import_statement", "import_from_statement") or (
        node.type == "export_statement" and node.child_by_field_name("source")
    ):
        is_whole = node.type == "import_statement" and not node.child_by_field_name("source")
        names = node.children_by_field_name("name") or list(_walk(node))
    elif node.type == "variable_declarator" and text_of(parts_of(node)[-1]).startswith("require("):
        is_whole = (target := parts_of(node)[0]).type == "identifier"
        names = [target] if is_whole else parts_of(target)
    else:
        return
    for part in names:
        within = part.parent.type if part.parent else ""
        if part.type in ("aliased_import", "import_specifier", "export_specifier", "pair_pattern"):
            name, alias = text_of(parts_of(part)[0]), text_of(parts_of(part)[-1])
        elif part.type == "identifier" and within in ("import_clause", "namespace_import"):
            name, alias = "default" * (within == "import_clause"), text_of(part)
        elif part.type in ("dotted_name", "shorthand_property_identifier_pattern") or is_whole:
            name = alias = text_of(part)
        else:
            continue
        yield alias, Imported("" if is_whole else name, line_of(node), last_line_of(node))


class _Reader:
    def __init__(self, nodes: list[Node], assignments: Assignments, strings: Strings) -> None:
        self._exports = [node for node in nodes if node.type == "export_statement"]
        self._decorators = {part.id for node in nodes if node.type == "decorator" for part in parts_of(node)}
        self._assignments = assignments
        self._strings = strings
        self._kept_as = {one.value.id: one.name for one in assignments.all if one.value}
        self._known_members: dict[tuple[int, int], tuple[dict[str, Node], bool]] = {}

    def invocation(self, node: Node) -> Invocation | None:
        # Python's grammar calls a member access an attribute.
        is_marker = node.type in _ANNOTATIONS and not node.child_by_field_name("object")
        is_annotation = is_marker or node.id in self._decorators
        if not (is_annotation or node.type in CALLS):
            return None
        listed, callee, kept_as = argument_list(node), callee_of(node), self._kept_as.get(node.id, "")
        arguments, options, is_open = self._given(node)
        is_given = bool(options) or any(one.form == "string" or one.pending for one in arguments)
        is_given = is_given or callee.rpartition(".")[2] in MOUNTS
        base = self._base_of_receiver(node)
        if not (is_annotation or kept_as or is_given or base is not None or LIBRARY_CALL.fullmatch(callee)):
            return None
        lines, has_block = (line_of(listed or node), last_line_of(node)), node.child_by_field_name("block") is not None
        return Invocation(callee, *lines, arguments, options, is_annotation, has_block, kept_as, base, is_open)

    def constants(self) -> dict[str, str]:
        """Those that are set once, outside any function."""
        values: dict[str, list[Node | None]] = defaultdict(list)
        for one in (one for one in self._assignments.all if not is_function(one.scope)):
            owner = one.scope.child_by_field_name("name")
            name = f"{text_of(owner)}.{one.name}" if owner else one.name
            values["default" if name == "module.exports" else name.removeprefix("exports.")].append(one.value)
        for node in self._exports:
            values["default"] += map(unwrapped, node.children_by_field_name("value"))
        once = ((name, found[0]) for name, found in values.items() if len(found) == 1 and found[0])
        return {key: text for name, value in once for key, text in self._constants(name, value, _DEEPEST)}

    def _constants(self, name: str, value: Node, depth: int) -> Iterator[tuple[str, str]]:
        if value.type == "object" and depth:
            for key, item in self._members(value, depth)[0].items():
                yield from self._constants(f"{name}.{key}", item, depth - 1)
        elif (base := self._base(value)) is not None:
            yield f"{name}.{BASE}", base
        elif (text := self._strings.text(value)) != HOLE:
            yield name, text
        elif value.type in CALLS or "identifier" in value.type:
            yield f"{name}.{MAKER}", callee_of(value)

    def _given(self, call: Node) -> tuple[list[Argument], dict[str, Argument], bool]:
        options: dict[str, Argument] = {}
        arguments, is_open, listed = [], False, argument_list(call)
        for position, part in enumerate(map(unwrapped, parts_of(listed) if listed else ())):
            members, is_unread = self._members(part, _DEEPEST)
            options |= {key.lower(): self._argument(value) for key, value in members.items()}
            is_open = is_open or (is_unread and bool(position or members))
            if part.type not in (*_PAIRS, "object"):
                arguments.append(self._argument(part))
        return arguments, options, is_open

    def _members(self, node: Node, depth: int) -> tuple[dict[str, Node], bool]:
        """Those of a pair or an object, and whether there may be others. One object may be spread many times."""
        if (node.id, depth) not in self._known_members:
            self._known_members[node.id, depth] = self._read_members(node, depth)
        return self._known_members[node.id, depth]

    def _read_members(self, node: Node, depth: int) -> tuple[dict[str, Node], bool]:
        parts = parts_of(node)
        if node.type in _PAIRS and parts and parts[0].type != "computed_property_name":
            return {text_of(parts[0]).strip("\"':"): unwrapped(parts[-1])}, False
        if node.type == "shorthand_property_identifier":
            return {text_of(node): node}, False
        if node.type == "spread_element" and parts:
            return self._members(unwrapped(parts[0]), depth)
        if node.type == "object":
            members: dict[str, Node] = {}
            is_open = False
            for more, is_unread in (self._members(part, depth) for part in parts):
                if is_unread:
                    members.pop("method", None)  # What is spread later overrides it.
                members |= more
                is_open = is_open or is_unread
            return members, is_open
        held = self._assignments.reaching(node) if depth and node.type == "identifier" else None
        if not (held and held.value and held.value.type == "object"):
            return {}, node.type not in ("method_definition", "undefined")
        members, is_open = self._members(held.value, depth - 1)
        if self._assignments.is_assigned(f"{held.name}.method", held):
            return {key: value for key, value in members.items() if key != "method"}, True
        return members, is_open

    def _argument(self, node: Node) -> Argument:
        if is_function(node):
            return Argument("function", "")
        items = parts_of(node) if node.type in _LISTS else [node]
        text = ",".join(map(self._strings.text, items)) if items else HOLE
        return as_argument(text, ",".join(map(text_of, self._looped_over(node) or [node])))

    def _looped_over(self, use: Node) -> list[Node]:
        """The items of the list that a loop takes the name from."""
        held = self._assignments.reaching(use) if use.type == "identifier" else None
        loop = held.statement.parent if held and held.value is None else None
        listed = loop.child_by_field_name("right") if loop and loop.type.startswith("for_") else None
        return parts_of(listed) if listed and listed.type in _LISTS else []

    def _base_of_receiver(self, call: Node) -> str | None:
        function = call.child_by_field_name("function")
        if function is None:
            return None
        receiver = unwrapped(function.child_by_field_name("object") or function)
        if (base := self._base(receiver)) is not None:
            return base
        name = self._strings.outer_name(receiver)
        return marked(f"{name}.{BASE}") if name else None

    def _base(self, client: Node, depth: int = _DEEPEST) -> str | None:
        """Empty for a client that has none, and None for what is no client."""
        if client.type not in CALLS:
            value = self._assignments.value(client) if depth else None
            return self._base(value, depth - 1) if value else None
        listed = argument_list(client)
        for part in map(unwrapped, parts_of(listed) if listed else ()):
            for key, value in self._members(part, _DEEPEST)[0].items():
                if key.lower() in _BASE_OPTIONS:
                    return self._strings.text(value)
        return "" if _CLIENT_MAKER.fullmatch(callee_of(client)) else None
