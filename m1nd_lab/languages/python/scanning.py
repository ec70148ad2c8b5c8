"""Python's scan rules."""

import re
from collections.abc import Iterator
from functools import partial

from tree_sitter import Node

from m1nd_lab.languages.common_rules import fixed_address, return_in_finally, setting_in_logic
from m1nd_lab.languages.python.platform import is_main_guard
from m1nd_lab.languages.rules import (
    Hit,
    Rulebook,
    arguments,
    descendants,
    first_literal,
    hit,
    is_explained,
    last_name,
    literal,
    parent_type,
    route,
    short,
    uses_of,
    written,
)
from m1nd_lab.languages.trees import ancestors, child_of, field_parts, holds, line_of, parts_of, text_of

PYTHON = book = Rulebook(("function_definition", "lambda"))

_OPENERS = {"open", "io.open", "codecs.open", "gzip.open", "socket.socket", "sqlite3.connect", "psycopg2.connect"}
_BLOCKING = re.compile(
    r"time\.sleep|requests\.(get|post|put|patch|delete|head|request)|httpx\.(get|post|put|patch|delete)"
    r"|subprocess\.(run|call|check_call|check_output)|os\.system|(urllib\.request\.)?urlopen"
)
_CONNECTING = re.compile(
    r"(requests|httpx)\.(get|post|put|patch|delete|head|request)|(.*\.)?(urlopen|create_engine|MongoClient|from_url)"
    r"|(psycopg2?|asyncpg|websockets)\.connect"
)
_MUTATORS = {"append", "extend", "insert", "add", "update", "setdefault", "pop", "remove", "clear", "discard"}
_METHODS = ("get", "post", "put", "patch", "delete", "head", "options")
_ROUTING = (*_METHODS, "route", "api_route", "websocket")
_DENIAL = re.compile(r"(.*\.)?(PermissionDenied|Unauthorized|Forbidden|HttpResponseForbidden|NotAuthenticated)")
_LOCK = re.compile(r"([\w.]+) = (?:threading\.|asyncio\.)?(?:R?Lock|Condition)\(")


@book.on("(except_clause)")
def _handler(clause: Node) -> Iterator[Hit]:
    *caught, body = parts_of(clause)
    kind = re.sub(r"\s+as\s.*", "", text_of(caught[0])) if caught else ""
    if kind not in ("", "Exception", "BaseException"):
        return
    is_silent = all(text_of(statement) in ("pass", "continue", "...") for statement in parts_of(body))
    if is_silent and not (clause.parent and is_explained(clause.parent)):
        yield hit(
            "swallowed_error", clause, f"{f'except {kind}' if kind else 'a bare except'} drops every error silently"
        )
    elif not kind and not any(book.inside(body, "raise_statement")) and "exc_info" not in text_of(body):
        yield hit("catch_all", clause, "a bare except also stops KeyboardInterrupt and SystemExit, and does not raise")


book.on("(finally_clause)")(partial(return_in_finally, book))


@book.on("(call)")
def _call(call: Node) -> Iterator[Hit]:
    callee = written(call, "function")
    name = last_name(callee)
    if callee in _OPENERS:
        yield from _opened(call, callee)
    elif name == "acquire":
        yield from _acquired(call, callee.removesuffix(".acquire"))
    elif callee in ("os.getenv", "os.environ.get"):
        yield from setting_in_logic(book, call, first_literal(call))
    elif name == "add_parser" and (command := first_literal(call)):
        yield hit("command", call, f"command {short(command)}")
    elif callee in ("path", "re_path", "url") or name == "add_url_rule":
        yield from _listed_route(call, callee)
    if _BLOCKING.fullmatch(callee) and _is_async(book.function_of(call)) and parent_type(call) != "await":
        yield hit("blocking_in_async", call, f"{callee} blocks the event loop inside an async function", name)
    if _CONNECTING.fullmatch(callee):
        yield from fixed_address(book, call, callee)
    if parent_type(call) in ("expression_statement", "block", "module"):
        yield hit("dropped_result", call, name=name)


@book.on("(subscript value: (attribute) subscript: (string))")
def _environment(read: Node) -> Iterator[Hit]:
    is_read = read.parent and read.parent.child_by_field_name("left") != read and read.parent.type != "delete_statement"
    if written(read, "value") == "os.environ" and is_read:
        yield from setting_in_logic(book, read, literal(read.child_by_field_name("subscript")))


def _is_async(function: Node | None) -> bool:
    return child_of(function, "async") is not None


def _opened(call: Node, callee: str) -> Iterator[Hit]:
    outer, function, name = call.parent, book.function_of(call), last_name(callee)
    if outer and outer.type == "attribute" and written(outer, "attribute").startswith(("read", "write")):
        yield hit("unclosed_handle", call, f"what {callee} opens is used once and never closed", name)
    target = outer.child_by_field_name("left") if outer and outer.type == "assignment" else None
    if not (function and target and target.type == "identifier"):
        return
    if any(book.inside(function, "global_statement", "nonlocal_statement")):
        return
    variable = text_of(target)
    uses = uses_of(variable, function, call)
    if any(_is_handed_on(use) or book.function_of(use) != function for use in uses):
        return
    closes = [use for use in uses if written(use.parent, "attribute") == "close"]
    if not closes:
        yield hit("unclosed_handle", call, f"{variable} is opened and never closed", name)
    elif len(uses) > len(closes) and not any(book.around(use, "finally_clause", "except_clause") for use in closes):
        message = f"{variable} stays open if anything raises before its close on line {line_of(closes[-1])}"
        yield hit("unclosed_handle", call, message, name)


def _is_handed_on(use: Node) -> bool:
    """Whether something else may now own the handle."""
    if parent_type(use) == "argument_list" and use.parent:
        return not re.fullmatch(r"(json|pickle|yaml|csv)\.\w+|list|next", written(use.parent.parent, "function"))
    return parent_type(use) not in ("attribute", "for_statement", "for_in_clause") or (
        written(use.parent, "attribute") == "close" and not (use.parent and parent_type(use.parent) == "call")
    )


def _acquired(call: Node, lock: str) -> Iterator[Hit]:
    if (function := book.function_of(call)) is None:
        return
    later = [other for other in book.inside(function, "call") if other.start_byte > call.end_byte]
    releases = [other for other in later if written(other, "function") == f"{lock}.release"]
    if releases:
        yield Hit("locked", line_of(call), last_line=line_of(releases[-1]))
    is_safe = any(book.around(other, "finally_clause", "except_clause") for other in releases)
    if releases and not is_safe and later[0] != releases[0] and not arguments(call):
        message = f"{short(lock)} stays held if anything raises before its release on line {line_of(releases[0])}"
        yield hit("unreleased_lock", call, message)


def _is_container(value: Node | None) -> bool:
    is_display = value is not None and value.type in ("list", "dictionary", "set")
    return is_display or written(value) in ("list()", "dict()", "set()")


def _changed(node: Node) -> str:
    """The container that a call or an assignment changes in place."""
    if node.type == "call":
        is_mutator = written(node, "function", "attribute") in _MUTATORS
        return written(node, "function", "object") if is_mutator else ""
    target = node.child_by_field_name("left")
    if target and target.type == "subscript":
        return written(target, "value")
    return written(target) if node.type == "augmented_assignment" else ""


def _changes(scope: Node) -> Iterator[Node]:
    return descendants(scope, "call", "assignment", "augmented_assignment")


@book.on("(default_parameter)", "(typed_default_parameter)")
def _default(parameter: Node) -> Iterator[Hit]:
    if _is_container(parameter.child_by_field_name("value")) and (function := book.function_of(parameter)):
        name = written(parameter, "name")
        changes = (n for n in _changes(function) if name in (_changed(n), written(n, "left")))
        first = next((n for n in changes if _function_with_parameter(name, n) == function), None)
        if first and _changed(first) == name:
            message = f"the default of {name} is shared by all calls, and line {line_of(first)} changes it"
            yield hit("mutable_default", parameter, message)


def _function_with_parameter(name: str, use: Node) -> Node | None:
    """The nearest one around a use."""
    for outer in ancestors(use):
        if any(re.match(rf"\**{re.escape(name)}\b", text_of(part)) for part in field_parts(outer, "parameters")):
            return outer
    return None


@book.on("(global_statement)")
def _global(statement: Node) -> Iterator[Hit]:
    function = book.function_of(statement)
    writes = list(book.inside(function, "assignment", "augmented_assignment")) if function else []
    for name in map(text_of, parts_of(statement)):
        if write := next((write for write in writes if written(write, "left") == name), None):
            yield hit("global_write", write, f"assigns to the module's variable {name}")


@book.on("(class_definition)")
def _class(definition: Node) -> Iterator[Hit]:
    bases, source = [text_of(base) for base in field_parts(definition, "superclasses")], text_of(definition)
    if written(definition, "name") == "Command" and any(base.endswith("Command") for base in bases):
        yield hit("command", definition, "management command")
    for statement in field_parts(definition, "body"):
        assignment = child_of(statement, "assignment") if statement.type == "expression_statement" else statement
        if assignment and assignment.type == "assignment" and _is_container(assignment.child_by_field_name("right")):
            yield from _shared(definition, source, assignment)
    if ("Lock(" in source or "Condition(" in source) and (locks := set(_LOCK.findall(source))):
        yield from _unguarded(definition, locks)


def _shared(definition: Node, source: str, assignment: Node) -> Iterator[Hit]:
    name = written(assignment, "left")
    # A model's annotated fields are copied for each instance.
    is_field = written(assignment, "type") and written(definition, "superclasses")
    if is_field or f"self.{name}" not in source or re.search(rf"\.{re.escape(name)}\b(:.*)? = ", source):
        return
    if f"self.{name}.setdefault(" in source:  # The way to fill a registry that is shared on purpose.
        return
    if change := next((node for node in _changes(definition) if _changed(node) == f"self.{name}"), None):
        message = f"changes {name} through self, but all instances share it (line {line_of(assignment)})"
        yield hit("class_state", change, message)


def _unguarded(definition: Node, locks: set[str]) -> Iterator[Hit]:
    blocks = [
        block
        for block in descendants(definition, "with_statement")
        if (clause := child_of(block, "with_clause")) and text_of(clause) in locks
    ]
    writes = [(node, _changed(node) or written(node, "left")) for node in _changes(definition)]
    writes = [(node, target) for node, target in writes if re.fullmatch(r"self\.\w+", target)]
    guarded = {target: node for node, target in writes if any(holds(block, node) for block in blocks)}
    for node, target in writes:
        function = book.function_of(node)
        if target not in guarded or any(holds(block, node) for block in blocks) or function is None:
            continue
        # To bind a new value is one step, so only a write that builds on the old one can be lost.
        builds_on_it = _changed(node) or re.search(rf"{re.escape(target)}\b", written(node, "right"))
        if builds_on_it and not re.fullmatch(r"__(init|new|post_init|setstate|del)__", written(function, "name")):
            message = f"writes {target} without the lock that line {line_of(guarded[target])} holds for it"
            yield hit("unguarded_write", node, message)


@book.on("(module)")
def _locked_blocks(module: Node) -> Iterator[Hit]:
    source = text_of(module)
    locks = set(map(last_name, _LOCK.findall(source))) if "Lock(" in source or "Condition(" in source else set()
    for clause in descendants(module, "with_clause") if locks else ():
        if clause.parent and any(last_name(text_of(item)) in locks for item in parts_of(clause)):
            yield hit("locked", clause.parent)


@book.on("(decorated_definition)")
def _decorated(node: Node) -> Iterator[Hit]:
    marks = [parts_of(mark)[0] for mark in parts_of(node) if mark.type == "decorator"]
    callees = [written(mark, "function") if mark.type == "call" else text_of(mark) for mark in marks]
    name = written(node, "definition", "name")
    for number, (mark, callee) in enumerate(zip(marks, callees, strict=True)):
        router, _, verb = callee.rpartition(".")
        path = first_literal(mark) if mark.type == "call" else None
        if router and verb in _ROUTING and path is not None and path[:1] in "/":
            # A decorator above the route's wraps a function that is already registered, so it guards nothing.
            guards = [last_name(inner) for inner in callees[number + 1 :] if last_name(inner) not in _ROUTING]
            heading = text_of(mark) + written(node, "definition", "parameters")
            guards += map(last_name, re.findall(r"\b(?:Depends|Security)\(\s*([\w.]+)", heading))
            yield route(mark, _listed_methods(mark) or verb * (verb in _METHODS), short(path), router, name, guards)
        elif verb == "command" or callee in ("click.group", "cli.group"):
            yield hit("command", mark, f"command {short(path or name)}")


def _listed_methods(call: Node) -> str:
    given = next((argument for argument in arguments(call) if written(argument, "name") == "methods"), None)
    listed = child_of(given, "list", "tuple", "set")
    return "|".join(literal(method) or last_name(text_of(method)) for method in parts_of(listed)) if listed else ""


def _listed_route(call: Node, callee: str) -> Iterator[Hit]:
    given, path = arguments(call), first_literal(call)
    is_listed = "." in callee or any(outer.type == "list" for outer in ancestors(call))
    if path is None or len(given) < 2 or not is_listed:
        return
    # Flask's second argument is the endpoint's name.
    placed = given[2] if "." in callee and len(given) > 2 else given[1]
    view = next((n.child_by_field_name("value") for n in given if written(n, "name") == "view_func"), placed)
    guards = []
    while view and view.type == "call" and last_name(wrapper := written(view, "function")) != "as_view":
        if wrapper == "include" or not arguments(view):
            return
        guards.append(last_name(wrapper))
        view = arguments(view)[0]
    handler = last_name(re.sub(r"(?s)\.as_view\(.*", "", written(view)))
    router = callee.rpartition(".")[0]
    yield route(call, _listed_methods(call), short(path), router, handler * handler.isidentifier(), guards)


@book.on("(if_statement condition: (comparison_operator (string)))")
def _main(statement: Node) -> Iterator[Hit]:
    if is_main_guard(statement.child_by_field_name("condition")):
        yield hit("program", statement, "runs as a program")


@book.on("(integer)", "(raise_statement)", "(return_statement (call))")
def _denial(node: Node) -> Iterator[Hit]:
    if node.type == "integer":
        denies = text_of(node) in ("401", "403") and parent_type(node) != "comparison_operator"
    else:
        source = text_of(node)[:200]
        thrown = source.partition(" ")[2].partition("(")[0]
        denies = bool(_DENIAL.fullmatch(thrown) or re.search("HTTP_40[13]", source))
    if denies:
        yield hit("denies", node)
