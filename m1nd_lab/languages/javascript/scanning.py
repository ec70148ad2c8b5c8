"""The scan rules of JavaScript and TypeScript."""

import re
from collections.abc import Iterator
from functools import partial

from tree_sitter import Node

from m1nd_lab.languages.common_rules import fixed_address, return_in_finally, setting_in_logic
from m1nd_lab.languages.javascript.definitions import declared_names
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
    parent_type,
    route,
    short,
    uses_of,
    written,
)
from m1nd_lab.languages.trees import ancestors, child_of, line_of, parts_of, text_of

_CALLBACKS = ("arrow_function", "function_expression")
JAVASCRIPT = book = Rulebook(
    (*_CALLBACKS, "function_declaration", "method_definition", "generator_function", "generator_function_declaration")
)

_METHODS = ("get", "post", "put", "patch", "delete", "head", "options", "all")
_BLOCKING = ("readFileSync", "writeFileSync", "appendFileSync", "execSync", "execFileSync", "spawnSync", "pbkdf2Sync")
_CONNECTING = re.compile(r"fetch|axios(\.(get|post|put|patch|delete))?|https?\.(get|request)|mongoose\.connect")
_CLIENTS = re.compile(r"(.*\.)?(axios|\$?https?|client|request|ky|got|api|instance)", re.IGNORECASE)


@book.on("(catch_clause)")
def _handler(clause: Node) -> Iterator[Hit]:
    if is_empty(clause.child_by_field_name("body")) and clause.parent and not is_explained(clause.parent):
        yield hit("swallowed_error", clause, "an empty catch drops every error without a trace")


book.on("(finally_clause)")(partial(return_in_finally, book))


@book.on("(call_expression)")
def _call(call: Node) -> Iterator[Hit]:
    callee, given = written(call, "function"), arguments(call)
    name, is_dropped = last_name(callee), parent_type(call) == "expression_statement"
    callback = given[-1] if given and given[-1].type in _CALLBACKS else None
    if name == "catch" and callback and is_empty(child_of(callback, "statement_block")):
        yield hit("swallowed_error", callback, "an empty catch drops the promise's error without a trace")
    elif name == "forEach" and _is_async(callback) and callback:
        yield hit("unawaited_call", callback, "forEach does not wait for its async callback, nor see it fail")
    elif name in _BLOCKING and _is_async(book.function_of(call)):
        yield hit("blocking_in_async", call, f"{name} blocks the event loop inside an async function", name)
    elif callee == "setInterval" and is_dropped and book.function_of(call):
        yield hit("unclosed_handle", call, "the timer's id is dropped, so nothing can ever stop it", name)
    elif name == "openSync":
        yield from _opened(call)
    elif name in (*_METHODS, "use") and "." in callee:
        yield from _route(call, callee.rpartition(".")[0].strip(), name, given)
    elif name == "command" and "." in callee and (command := first_literal(call)):
        yield hit("command", call.child_by_field_name("arguments") or call, f"command {short(command)}")
    if _CONNECTING.fullmatch(callee):
        yield from fixed_address(book, call, callee)
    if is_dropped and _is_async(book.function_of(call)):
        yield hit("dropped_result", call, name=name)


def _is_async(function: Node | None) -> bool:
    return child_of(function, "async") is not None


def _opened(call: Node) -> Iterator[Hit]:
    function = book.function_of(call)
    if function is None or parent_type(call) != "variable_declarator":
        return
    variable = written(call.parent, "name")
    uses = uses_of(variable, function, call)
    takers = [last_name(written(use.parent and use.parent.parent, "function")) for use in uses]
    if not all(taker.endswith("Sync") for taker in takers):
        return
    closes = [use for use, taker in zip(uses, takers, strict=True) if taker == "closeSync"]
    if not closes:
        yield hit("unclosed_handle", call, f"{variable} is opened and never closed", "openSync")
    elif len(uses) > len(closes) and not any(book.around(use, "finally_clause", "catch_clause") for use in closes):
        message = f"{variable} stays open if anything throws before its close on line {line_of(closes[-1])}"
        yield hit("unclosed_handle", call, message, "openSync")


def _route(call: Node, router: str, method: str, given: list[Node]) -> Iterator[Hit]:
    path = first_literal(call)
    names = [last_name(written(node, "function") or text_of(node)) for node in given[path is not None :]]
    names = [name if name.isidentifier() else "" for name in names]
    if method == "use":
        yield Hit("guarded", line_of(call), router=router, path=path or "", guards=tuple(names))
    elif path and path[0] in "/*" and names and given[-1].type in (*_CALLBACKS, "identifier", "member_expression"):
        # A client's request has the same shape, but its result is wanted.
        is_request = parent_type(call) != "expression_statement" or _CLIENTS.fullmatch(router)
        if given[-1].type in _CALLBACKS or not is_request:
            yield route(call, method, short(path), router, names[-1], list(filter(None, names[:-1])))


@book.on("(member_expression object: (member_expression object: (identifier)))")
def _environment(read: Node) -> Iterator[Hit]:
    is_read = "assignment" not in parent_type(read) or written(read.parent, "left") != text_of(read)
    variable = written(read, "property")
    # Bundlers replace NODE_ENV where it stands, so it cannot be passed in.
    if written(read, "object") == "process.env" and is_read and variable != "NODE_ENV":
        yield from setting_in_logic(book, read, variable)


@book.on("(program)")
def _globals(program: Node) -> Iterator[Hit]:
    statements = [statement.child_by_field_name("declaration") or statement for statement in parts_of(program)]
    variables = [statement for statement in statements if child_of(statement, "let", "var")]
    names = {written(declarator, "name") for statement in variables for declarator in parts_of(statement)}
    writes = ("assignment_expression", "augmented_assignment_expression", "update_expression")
    for write in descendants(program, *writes) if names else ():
        name = written(write, "left") or written(write, "argument")
        functions = [outer for outer in ancestors(write) if outer.type in book.functions] if name in names else []
        if functions and not _declares(functions[-1], name):
            names.remove(name)
            yield hit("global_write", write, f"assigns to the module's variable {name}")


def _declares(function: Node, name: str) -> bool:
    holders = (
        function,
        *descendants(function, "variable_declarator", "catch_clause", "for_in_statement", *book.functions),
    )
    declared = (written(node, field) for node in holders for field in ("name", "parameter", "parameters", "left"))
    return any(name in re.findall(r"[\w$]+", text) for text in declared)


@book.on("(if_statement condition: (parenthesized_expression (binary_expression left: (member_expression))))")
def _main(statement: Node) -> Iterator[Hit]:
    if re.fullmatch(r"\(require\.main ===? module\)", written(statement, "condition")):
        yield hit("program", statement, "runs as a program")


@book.on("(hash_bang_line)")
def _script(line: Node) -> Iterator[Hit]:
    yield hit("program", line, "runs as a program")


@book.on("(number)")
def _denial(number: Node) -> Iterator[Hit]:
    if text_of(number) in ("401", "403") and parent_type(number) != "binary_expression":
        yield hit("denies", number)


@book.on("(decorator (call_expression))")
def _controller_route(decorator: Node) -> Iterator[Hit]:
    """As in NestJS."""
    call = parts_of(decorator)[0]
    if (method := written(call, "function")).istitle() and method.lower() in _METHODS:
        marks, owner = _decorators_beside(decorator)
        class_ = next((outer for outer in ancestors(decorator) if outer.type.endswith("class_declaration")), None)
        for holder in filter(None, (class_, class_ and class_.parent)):  # Before `export`, they are the statement's.
            marks += holder.children_by_field_name("decorator")
        guards = [
            text_of(guard) for mark in marks if "UseGuards" in text_of(mark) for guard in arguments(parts_of(mark)[0])
        ]
        guards = [guard.partition("(")[0] for guard in guards]
        yield route(decorator, method, short(first_literal(call) or ""), "", written(owner, "name"), guards)


def _decorators_beside(decorator: Node) -> tuple[list[Node], Node | None]:
    """With their method. One grammar puts them inside it, and the other before it."""
    if decorator.parent and decorator.parent.type == "method_definition":
        return [mark for mark in parts_of(decorator.parent) if mark.type == "decorator"], decorator.parent
    marks, node = [], decorator
    while (before := node.prev_named_sibling) and before.type in ("decorator", "comment"):
        node = before
    following: Node | None = node
    while following and following.type in ("decorator", "comment"):
        marks += [following] if following.type == "decorator" else []
        following = following.next_named_sibling
    return marks, following


@book.on("(export_statement)")
def _export(statement: Node) -> Iterator[Hit]:
    declaration = statement.child_by_field_name("declaration")
    if child_of(statement, "default"):
        names = ["default"]
    elif declaration:
        names = declared_names(declaration)
    elif namespace := child_of(statement, "namespace_export"):
        names = [text_of(namespace.children[-1])]
    else:
        items, source = descendants(statement, "export_specifier"), written(statement, "source")
        names = [written(item, "alias") or written(item, "name") for item in items] or [f"* from {source}"] * bool(
            source
        )
    if parent_type(statement) == "program":
        yield from (hit("exported", statement, name=short(name)) for name in names if name)


@book.on("(program)")
def _common_exports(program: Node) -> Iterator[Hit]:
    for assignment in (child_of(statement, "assignment_expression") for statement in parts_of(program)):
        if assignment and re.fullmatch(
            r"module\.exports|(module\.)?exports\.\w+", target := written(assignment, "left")
        ):
            yield hit("exported", assignment, name=target if target == "module.exports" else last_name(target))
