"""Each place where a file spells a name, and the part that it plays there as far as syntax tells."""

import re
from enum import Enum, auto
from typing import NamedTuple

from tree_sitter import Node

from m1nd_lab.languages.javascript.grammars import parse_plain_script
from m1nd_lab.languages.name_rules import NAME_RULES
from m1nd_lab.languages.trees import ancestors, parse, text_of


class Role(Enum):
    BARE = auto()
    MEMBER = auto()  # After a dot, or another sign of access.
    DECLARED = auto()  # The name in a declaration of anything but a local variable.
    PROTOTYPE = auto()  # C's declaration of a function or type whose body is elsewhere.
    SHORTHAND = auto()  # `{name}`, which is both a key and a use.
    KEY = auto()  # Of an object or a record, or the name of an argument.
    EXPORT = auto()  # A string in `__all__`.
    LOCAL = auto()  # A parameter or a local variable, or a use of one.
    PATH = auto()  # Part of the name of a module or a file that is imported.
    STRING = auto()
    COMMENT = auto()
    TEXT = auto()  # In a file that is not parsed.


class Occurrence(NamedTuple):
    """`offset` counts characters from the start of the file, and `column` from that of the line."""

    offset: int
    line: int
    column: int
    role: Role
    is_called: bool = False
    is_on_self: bool = False
    is_imported: bool = False
    reach: tuple[int, int] = (0, 0)  # Of a local's declaration: the lines in which it can be seen.


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_FUNCTIONS = _words(
    "function_definition function_declaration function_expression function_item generator_function method_definition "
    "generator_function_declaration arrow_function method_declaration constructor_declaration lambda lambda_expression "
    "lambda_literal func_literal closure_expression method singleton_method anonymous_function init_declaration "
    "local_function_statement secondary_constructor method_signature function_signature function_signature_item "
    "abstract_method_signature function_type method_elem function_declarator protocol_function_declaration "
    "list_comprehension set_comprehension dictionary_comprehension generator_expression"
)
_TYPE_BODIES = _words(
    "class_definition class_body declaration_list field_declaration_list template_body class interface_body enum_body"
)
_BLOCKS = _words("block statement_block compound_statement statements for_statement for_in_statement")
# The nodes that bind a variable, each with the field that holds its name. None stands for a child without a field.
_BINDERS: dict[str, tuple[str | None, ...]] = {
    **dict.fromkeys(_words("parameters lambda_parameters typed_parameter formal_parameters"), (None,)),
    **dict.fromkeys(_words("closure_parameters inferred_parameters method_parameters"), (None,)),
    **dict.fromkeys(_words("variable_declaration as_pattern_target"), (None,)),
    **dict.fromkeys(_words("default_parameter typed_default_parameter"), ("name",)),
    **dict.fromkeys(_words("formal_parameter variable_declarator"), ("name",)),
    **dict.fromkeys(_words("var_spec const_spec enhanced_for_statement named_expression keyword_parameter"), ("name",)),
    **dict.fromkeys(_words("required_parameter let_declaration val_definition var_definition"), ("pattern",)),
    **dict.fromkeys(_words("assignment short_var_declaration range_clause for_statement for_in_statement"), ("left",)),
    **dict.fromkeys(_words("init_declarator declaration"), ("declarator",)),
    "optional_parameter": ("pattern", "name"),
    "parameter": ("pattern", "name", None),
    "parameter_declaration": ("name", "declarator"),
    "for_in_clause": ("left",),
    "arrow_function": ("parameter",),
    "lambda_expression": ("parameters",),
    "property_declaration": ("name",),
}  # fmt: skip
_PATTERNS = _words(
    "pattern_list tuple_pattern expression_list list_splat_pattern dictionary_splat_pattern array_pattern rest_pattern "
    "pointer_declarator reference_declarator array_declarator pattern"
)
_DECLARING = re.compile(
    r"_(?:declaration|definition|declarator|item|signature|spec|variant|constant|elem|entry|alias|assignment)$"
    r"|^(?:class|module|method|singleton_method|enumerator|function_expression|type_parameter|enum_body|preproc_\w*def)$"
)
_KEYED = {
    "pair": "key", "pair_pattern": "key", "keyword_argument": "name", "field_initializer": "field",
    "argument": "name", "element_value_pair": "key", "field_pattern": "name",
}  # fmt: skip
_IMPORTS = re.compile(r"^(?:import_|use_declaration|using_d|namespace_use|preproc_include)")
_QUOTED = re.compile(r"string|heredoc|nowdoc|symbol|regex|char(?:acter)?_literal|^text$|jsx_text")
_PAST_DECLARATION = re.compile(r";|\)[^=]*\{")
_SELVES = _words("self this cls $this")


def spelling_of(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w){re.escape(name)}(?!\w)")


def occurrences(content: str, name: str, language: str | None) -> list[Occurrence]:
    """In order. Without a language whose calls are resolved, each is plain text."""
    offsets = [match.start() for match in spelling_of(name).finditer(content)]
    root = _tree(content, language) if offsets and language in NAME_RULES else None
    found, line, byte, last, size = [], 1, 0, 0, len(name.encode())
    for offset in offsets:
        line += content.count("\n", last, offset)
        byte += len(content[last:offset].encode(errors="replace"))
        last = offset
        plain = Occurrence(offset, line, offset - content.rfind("\n", 0, offset) - 1, Role.TEXT)
        node = root.descendant_for_byte_range(byte, byte + size) if root else None
        if node is None or language is None:
            found.append(plain)
        elif known := _read(node, plain, content, name, language):
            found.append(known)
    return _with_uses_of_locals(found, content, language) if root and language else found


def _tree(content: str, language: str | None) -> Node:
    source = content.encode(errors="replace")
    if language in ("javascript", "typescript"):
        return parse_plain_script(source, is_typed=language == "typescript")
    return parse(language or "", source)


def _read(node: Node, plain: Occurrence, content: str, name: str, language: str) -> Occurrence | None:
    """None for a part of a longer name, such as `$name`, `@name` or `name?`."""
    above, after = list(ancestors(node)), content[plain.offset + len(name) : plain.offset + len(name) + 40]
    is_whole = text_of(node) == name
    is_imported = any(_IMPORTS.match(outer.type) for outer in above)
    plain = plain._replace(is_called=bool(re.match(r"\s*(?:\(|::<)", after)), is_imported=is_imported)
    if any("comment" in outer.type for outer in (node, *above[:2])):
        return plain._replace(role=Role.COMMENT)
    if _QUOTED.search(node.type) and node.is_named:
        if node.type == "hash_key_symbol":
            return plain._replace(role=Role.KEY)
        is_path = is_imported or any(_field(outer) == "source" for outer in above[:1])
        is_path = is_path or bool(len(above) > 2 and text_of(above[2]).startswith("require("))
        return plain._replace(role=Role.PATH if is_path else _role_of_string(node, above, language))
    if not is_whole:
        if re.fullmatch(rf"[@$#]*{re.escape(name)}[?!]?|[\w$]+", text_of(node)):
            return None
        is_member = content[max(0, plain.offset - 2) : plain.offset].endswith((".", "->", "::"))
        is_macro = node.type == "preproc_arg" and not re.search(r'"|/[/*]', text_of(node))
        return plain._replace(role=(Role.MEMBER if is_member else Role.BARE) if is_macro else Role.STRING)
    if above and above[0].type == "variable_name":
        return plain._replace(role=Role.LOCAL)
    if language == "python" and is_imported and _is_module_path(above):
        return plain._replace(role=Role.PATH)
    if sign := _access_sign(node, language):
        holder = sign.prev_sibling or (sign.parent.prev_sibling if sign.parent else None)
        return plain._replace(role=Role.MEMBER, is_on_self=holder is not None and text_of(holder) in _SELVES)
    if reach := _reach_of_local(node, above, name, language):
        return plain._replace(role=Role.LOCAL, reach=reach)
    return plain._replace(role=_role_of_name(node, above, language))


def _field(node: Node) -> str | None:
    parent = node.parent
    return parent.field_name_for_child(parent.children.index(node)) if parent else None


def _role_of_string(node: Node, above: list[Node], language: str) -> Role:
    if language != "python":
        return Role.STRING
    statement = next((outer for outer in above if outer.parent and outer.parent.type in ("module", "block")), None)
    if statement is not None and re.match(r"__all__\b", text_of(statement)) and text_of(node).isidentifier():
        return Role.EXPORT
    if statement is not None and (statement.start_byte, statement.end_byte) == (above[0].start_byte, above[0].end_byte):
        return Role.COMMENT  # A docstring.
    annotation = next((outer for outer in reversed(above) if outer.type == "type"), None)
    is_type = annotation is not None and not re.search(r"\b(?:Literal|Annotated)\b|\(", text_of(annotation))
    return Role.BARE if is_type and "." not in text_of(node) else Role.STRING


def _is_module_path(above: list[Node]) -> bool:
    kinds = {outer.type for outer in above}
    return "import_statement" in kinds or any(_field(outer) == "module_name" for outer in above[:2])


def _access_sign(node: Node, language: str) -> Node | None:
    signs = (".", "?.", "&.", "::", "\\", "?->", *["->"] * (language in ("c", "cpp", "php")))
    while node.prev_sibling is None and node.parent is not None:
        node = node.parent
    before = node.prev_sibling
    while before is not None and before.is_extra:
        before = before.prev_sibling
    if (
        before is None
        or before.end_byte - before.start_byte > 3
        or (node.parent and node.parent.type == "trailing_return_type")
    ):
        return None
    return before if text_of(before) in signs else None


def _reach_of_local(node: Node, above: list[Node], name: str, language: str) -> tuple[int, int] | None:
    """The lines of the function or block in which this declares a variable, if it does."""
    if node.type not in ("identifier", "simple_identifier"):
        return None
    depth = next((depth for depth, outer in enumerate(above) if outer.type not in _PATTERNS), 0)
    binder, bound = above[depth], above[depth - 1] if depth else node
    if _field(bound) not in _BINDERS.get(binder.type, ()):
        return None
    has_blocks = language not in ("python", "ruby")
    if (binder.type == "assignment" and has_blocks) or _holds_code(binder):
        return None
    holders = [outer for outer in above[depth:] if outer.type in _FUNCTIONS or outer.type in _TYPE_BODIES]
    if not holders or holders[0].type in _TYPE_BODIES:
        return None
    function = holders[0]
    if function.type == "function_declarator":
        function = next((outer for outer in ancestors(function) if not outer.type.endswith("declarator")), function)
    if language == "python" and re.search(rf"\b(?:global|nonlocal)\b.*\b{re.escape(name)}\b", text_of(function)):
        return None
    inner = (outer for outer in above[depth:] if outer.start_byte > function.start_byte)
    scope = next((outer for outer in inner if has_blocks and outer.type in _BLOCKS), function)
    is_hoisted = language in ("python", "javascript", "typescript")
    return (scope if is_hoisted else node).start_point[0] + 1, scope.end_point[0] + 1


def _holds_code(binder: Node) -> bool:
    """Whether a variable is given a function or a class, which makes it a symbol of the graph."""
    value = binder.child_by_field_name("value") if binder.type == "variable_declarator" else None
    return value is not None and value.type in ("arrow_function", "function_expression", "class")


def _role_of_name(node: Node, above: list[Node], language: str) -> Role:
    if not above:
        return Role.BARE
    parent, field = above[0], _field(node)
    if node.type == "shorthand_property_identifier":
        is_exported = len(above) > 1 and re.match(r"module\.exports\s*=", text_of(above[1]))
        return Role.BARE if is_exported else Role.SHORTHAND
    is_key = field is not None and _KEYED.get(parent.type) == field and (language, parent.type) != ("python", "pair")
    is_key = is_key or (parent.type == "literal_element" and _field(parent) == "key")
    if is_key or parent.type in ("value_argument_label", "jsx_attribute", "name_colon"):
        return Role.KEY
    if language in ("c", "cpp"):
        if parent.type == "function_declarator" and field == "declarator":
            holder = next((outer for outer in above if not outer.type.endswith("declarator")), parent)
            return Role.DECLARED if holder.type == "function_definition" else Role.PROTOTYPE
        if parent.type.endswith("_specifier") and field == "name":
            if parent.child_by_field_name("body"):
                return Role.DECLARED
            return Role.PROTOTYPE if parent.next_sibling and parent.next_sibling.type == ";" else Role.BARE
    if parent.type == "assignment" and language in ("python", "ruby"):
        return Role.DECLARED if field == "left" else Role.BARE
    is_named = field in ("name", "declarator", "pattern", "property") or (language == "kotlin" and field is None)
    is_declared = (is_named and _DECLARING.search(parent.type)) or field in ("alias", "bound_identifier")
    return Role.DECLARED if is_declared or node.type in ("property_identifier", "field_identifier") else Role.BARE


def _with_uses_of_locals(found: list[Occurrence], content: str, language: str) -> list[Occurrence]:
    """On the line of a declaration, the name may still mean what it did before."""
    declarations = [local for local in found if local.reach != (0, 0)]
    calls_apart = NAME_RULES[language].calls_apart or language == "ruby"

    def is_local(use: Occurrence) -> bool:
        if use.role not in (Role.BARE, Role.SHORTHAND) or (use.is_called and calls_apart):
            return False
        return any(
            one.reach[0] <= use.line <= one.reach[1]
            and (use.line != one.line or _PAST_DECLARATION.search(content, one.offset, use.offset))
            for one in declarations
        )

    return [use._replace(role=Role.LOCAL) if is_local(use) else use for use in found]
