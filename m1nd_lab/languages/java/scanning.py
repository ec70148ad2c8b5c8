"""Java's scan rules."""

import re
from collections.abc import Iterator
from functools import partial

from tree_sitter import Node

from m1nd_lab.languages.common_rules import fixed_address, return_in_finally, setting_in_logic
from m1nd_lab.languages.rules import (
    Hit,
    Rulebook,
    arguments,
    descendants,
    first_literal,
    hit,
    is_empty,
    is_explained,
    last_name,
    literal,
    parent_type,
    route,
    short,
    uses_of,
    written,
)
from m1nd_lab.languages.trees import ancestors, child_of, field_parts, line_of, parts_of, text_of

JAVA = book = Rulebook(("method_declaration", "constructor_declaration", "lambda_expression"))

_OPENERS = re.compile(
    r"(new (Buffered\w+|InputStreamReader|Scanner|PrintWriter)\(\s*)*"
    r"(new (File(In|Out)putStream|FileReader|FileWriter|RandomAccessFile|Socket|ServerSocket|ZipFile)\("
    r"|DriverManager\.getConnection\(|Files\.new(\w+Stream|Buffered\w+)\()"
)
_MAPPING = re.compile(r"(Get|Post|Put|Patch|Delete|Request)Mapping|(GET|POST|PUT|PATCH|DELETE)")
_WRITES = ("assignment_expression", "update_expression")


@book.on("(catch_clause)")
def _handler(clause: Node) -> Iterator[Hit]:
    parameter, body = child_of(clause, "catch_formal_parameter"), clause.child_by_field_name("body")
    kind, variable = written(child_of(parameter, "catch_type")), written(parameter, "name")
    # These names are how Java's own tools are told that it is meant.
    if not (parameter and body) or re.match(r"ignore|expected|unused|_$", variable) or is_explained(clause):
        return
    if is_empty(body):
        yield hit("swallowed_error", clause, f"an empty catch drops {short(kind)} without a trace")
    elif not uses_of(variable, body, parameter):
        throws = list(book.inside(body, "throw_statement"))
        if any(child_of(throw, "object_creation_expression") for throw in throws):
            yield hit("lost_cause", throws[0], f"throws a new exception without the {short(kind)} that caused it")
        elif kind in ("Throwable", "Exception") and not throws:
            yield hit("catch_all", clause, f"catches every {kind}, and neither looks at it nor throws")


book.on("(finally_clause)")(partial(return_in_finally, book))


@book.on("(local_variable_declaration)")
def _opened(declaration: Node) -> Iterator[Hit]:
    variable = written(declaration, "declarator", "name")
    if not _OPENERS.match(written(declaration, "declarator", "value")) or not declaration.parent:
        return
    uses = uses_of(variable, declaration.parent, declaration)
    if any(parent_type(use) != "method_invocation" for use in uses):
        return
    closes = [use for use in uses if written(use.parent, "name") == "close"]
    if not closes and not any(
        parent_type(use.parent or use) == "return_statement" and "get" in text_of(use.parent or use) for use in uses
    ):
        yield hit("unclosed_handle", declaration, f"{variable} is opened and never closed")
    elif (
        closes
        and len(uses) > len(closes)
        and not any(book.around(use, "finally_clause", "catch_clause") for use in closes)
    ):
        message = f"{variable} stays open if anything throws before its close on line {line_of(closes[-1])}"
        yield hit("unclosed_handle", declaration, message)


@book.on("(method_invocation object: (_))")
def _call(call: Node) -> Iterator[Hit]:
    name = written(call, "name")
    if name == "lock" and (function := book.function_of(call)):
        yield from _locked(call, written(call, "object"), function)
    elif name == "getenv":
        yield from setting_in_logic(book, call, first_literal(call))
    elif name == "getConnection":
        yield from fixed_address(book, call, name)


def _locked(call: Node, lock: str, function: Node) -> Iterator[Hit]:
    later = [other for other in book.inside(function, "method_invocation") if other.start_byte > call.end_byte]
    releases = [other for other in later if text_of(other) == f"{lock}.unlock()"]
    if releases:
        yield Hit("locked", line_of(call), last_line=line_of(releases[-1]))
    if releases and later[0] != releases[0] and not any(book.around(other, "finally_clause") for other in releases):
        message = f"{short(lock)} stays held if anything throws before its unlock on line {line_of(releases[0])}"
        yield hit("unreleased_lock", call, message)


def _has(declaration: Node | None, modifier: str) -> bool:
    return child_of(child_of(declaration, "modifiers"), modifier) is not None


@book.on("(synchronized_statement)", '(method_declaration (modifiers "synchronized"))')
def _synchronized(node: Node) -> Iterator[Hit]:
    yield hit("locked", node)


@book.on("(class_declaration)")
def _fields(definition: Node) -> Iterator[Hit]:
    members = field_parts(definition, "body")
    fields = {
        written(declarator, "name"): member
        for member in members
        if member.type == "field_declaration" and not _has(member, "final")
        for declarator in member.children_by_field_name("declarator")
    }
    statics = {name for name, member in fields.items() if _has(member, "static")}
    if not statics and not (fields and "synchronized" in text_of(definition)):
        return
    methods = (member for member in members if member.type == "method_declaration")
    writes = [(write, name) for method in methods for write, name in _writes(method) if name in fields]
    guarded = {name: write for write, name in writes if _is_synchronized(write)}
    for write, name in writes:
        if name in guarded and not _is_synchronized(write) and not _has(fields[name], "volatile"):
            message = f"writes {name} without the lock that line {line_of(guarded[name])} holds for it"
            yield hit("unguarded_write", write, message)
        elif name in statics:
            yield hit("global_write", write, f"assigns to the static field {name}")


def _writes(method: Node) -> Iterator[tuple[Node, str]]:
    local = {written(node, "name") for node in descendants(method, "variable_declarator", "formal_parameter")}
    for write in descendants(method, *_WRITES, barred=("class_body",)):
        if (target := text_of(parts_of(write)[0])) not in local:
            yield write, target.removeprefix("this.")


def _is_synchronized(node: Node) -> bool:
    return any(outer.type == "synchronized_statement" or _has(outer, "synchronized") for outer in ancestors(node))


def _annotations(declaration: Node | None) -> dict[str, Node]:
    modifiers = child_of(declaration, "modifiers")
    marks = [mark for mark in parts_of(modifiers) if "annotation" in mark.type] if modifiers else []
    return {last_name(written(mark, "name")): mark for mark in marks}


def _mapped_path(mark: Node | None) -> str:
    given = [n for n in arguments(mark) if written(n, "key") in ("", "value", "path")] if mark else []
    strings = (string for node in given for string in (node, *descendants(node, "string_literal")))
    return next(filter(None, map(literal, strings)), "")


@book.on("(method_declaration (modifiers))")
def _entry(method: Node) -> Iterator[Hit]:
    name, marks = written(method, "name"), _annotations(method)
    if name == "main" and _has(method, "static"):
        yield hit("program", method, "runs as a program")
    for annotation, mark in marks.items():
        if (mapping := _MAPPING.fullmatch(annotation)) and written(method, "body"):
            owner = method.parent and method.parent.parent
            shared = _annotations(owner)
            parts = (
                _mapped_path(shared.get("RequestMapping") or shared.get("Path")),
                _mapped_path(marks.get("Path", mark)),
            )
            path = "/" + "/".join(part.strip("/") for part in parts if part.strip("/"))
            guards = [other for other in (*marks, *shared) if not _MAPPING.fullmatch(other)]
            listed = next((written(n, "value") for n in arguments(mark) if written(n, "key") == "method"), "")
            verb = "|".join(re.findall(r"\b[A-Z]+\b(?!\.)", listed)) or (mapping[1] or mapping[2]).removeprefix(
                "Request"
            )
            yield route(mark, verb, short(path), written(owner, "name"), name, guards)


@book.on("(field_access field: (identifier))")
def _denial(access: Node) -> Iterator[Hit]:
    if written(access, "field").removeprefix("SC_") in ("UNAUTHORIZED", "FORBIDDEN"):
        yield hit("denies", access)
