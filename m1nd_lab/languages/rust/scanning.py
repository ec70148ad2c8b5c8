"""Rust's scan rules. What a macro's arguments hold is not parsed, so no rule sees it."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from m1nd_lab.languages.common_rules import fixed_address, setting_in_logic
from m1nd_lab.languages.rules import (
    Hit,
    Rulebook,
    arguments,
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
from m1nd_lab.languages.trees import ancestors, child_of, parts_of, text_of

RUST = book = Rulebook(("function_item", "closure_expression", "async_block"))

_FROM_OUTSIDE = re.compile(
    r"(\w+::)*(File::(open|create)|fs::\w+|env::var|TcpStream::connect|TcpListener::bind|serde_json::from_\w+)"
)
_BLOCKING = re.compile(r"(std::)?thread::sleep|std::fs::\w+|std::fs::File::\w+|reqwest::blocking::get")
_CONNECTING = re.compile(r"(\w+::)*(reqwest::(blocking::)?get|\w+::connect|Client::open)")
_METHODS = "get|post|put|patch|delete|head|options"


@book.on("(call_expression)")
def _call(call: Node) -> Iterator[Hit]:
    callee = written(call, "function")
    name = last_name(callee)
    if name == "unwrap":
        yield from _unwrap(call)
    elif _BLOCKING.fullmatch(callee) and _is_async(book.function_of(call)):
        yield hit("blocking_in_async", call, f"{callee} blocks the executor's thread inside async code", name)
    elif re.fullmatch(r"(std::)?env::var(_os)?", callee):
        yield from setting_in_logic(book, call, first_literal(call))
    elif name == "route" and (path := first_literal(call)) and len(given := arguments(call)) == 2:
        for method, handler in re.findall(rf"\b({_METHODS})\((?:\)\.to\()?([\w:]*)", text_of(given[1])):
            yield route(given[0], method, short(path), "", last_name(handler))
    elif name == "spawn" and re.match(r"(std::)?(process::)?Command::new\(", callee):
        yield from _child(call)
    if _CONNECTING.fullmatch(callee):
        yield from fixed_address(book, call, callee)
    if parent_type(call) == "expression_statement" and text_of(call.parent or call).endswith(";"):
        yield hit("dropped_result", call, name=name)


def _is_async(function: Node | None) -> bool:
    is_marked = child_of(child_of(function, "function_modifiers"), "async") is not None
    return is_marked or (function is not None and function.type == "async_block")


def _unwrap(call: Node) -> Iterator[Hit]:
    """Only where the failure comes from outside the program, so that no invariant can rule it out."""
    method = call.child_by_field_name("function")
    value = method and method.child_by_field_name("value")
    value = parts_of(value)[0] if value and value.type == "await_expression" else value
    source = re.sub(r"::<.*>$", "", written(value, "function"))
    is_parse = source.endswith(".parse") and not source.startswith('"') and value and not arguments(value)
    function = next((outer for outer in ancestors(call) if outer.type == "function_item"), None)
    if (is_parse or _FROM_OUTSIDE.fullmatch(source)) and written(function, "name") != "main" and value:
        before = (book.around(call, "let_declaration", "expression_statement") or call).prev_named_sibling
        if not (before and before.type == "line_comment"):
            yield hit("unchecked_unwrap", call, f"panics when {short(source)} fails")


def _child(call: Node) -> Iterator[Hit]:
    whole = call
    while (outer := whole.parent) and outer.type in ("try_expression", "field_expression", "call_expression"):
        if written(outer, "field") not in ("", "unwrap", "expect"):
            return
        whole = outer
    function, variable = book.function_of(call), written(whole.parent, "pattern")
    if function is None or "tokio::process" in text_of([*ancestors(call)][-1]):
        return
    is_unused = parent_type(whole) == "let_declaration" and not uses_of(variable, function, call)
    if is_unused or parent_type(whole) == "expression_statement":
        yield hit("unclosed_handle", call, "nothing waits for the child process, so it lingers as a zombie")


@book.on("(let_declaration value: (_))")
def _dropped_guard(declaration: Node) -> Iterator[Hit]:
    is_guard = re.search(r"\.lock\(\)(\.unwrap\(\)|\.await|\?)?$", written(declaration, "value"))
    if is_guard and written(declaration, "pattern") == "_" and not is_explained(declaration):
        yield hit("unguarded_write", declaration, "let _ drops the guard at once, so what follows runs unlocked")


@book.on("(static_item (mutable_specifier))")
def _static(item: Node) -> Iterator[Hit]:
    name = written(item, "name")
    for use in uses_of(name, item.parent or item, item):
        write = use.parent
        if write and "assignment" in write.type and write.child_by_field_name("left") == use:
            yield hit("global_write", write, f"assigns to static mut {name}")


@book.on("(function_item)")
def _entry(function: Node) -> Iterator[Hit]:
    name = written(function, "name")
    if name == "main" and parent_type(function) == "source_file":
        yield hit("program", function, "runs as a program")
    marks, node = [], function
    while (before := node.prev_named_sibling) and (before.type == "attribute_item" or before.is_extra):
        node = before
        marks += parts_of(node)[:1] if node.type == "attribute_item" else []
    names = [last_name(text_of(parts_of(mark)[0])) for mark in marks]
    for mark, method in zip(marks, names, strict=True):
        if re.fullmatch(_METHODS, method) and (path := literal(next(iter(arguments(mark)), None))):
            # Frameworks guard a handler through the types of its parameters.
            types = re.findall(r":\s*&?(?:\w+::)*([A-Z]\w*)", written(function, "parameters"))
            yield route(mark, method, short(path), "", name, [*(other for other in names if other != method), *types])


@book.on("(scoped_identifier)")
def _denial(path: Node) -> Iterator[Hit]:
    if written(path, "name") in ("UNAUTHORIZED", "FORBIDDEN", "Unauthorized", "Forbidden", "ErrorUnauthorized"):
        yield hit("denies", path)


@book.on("(source_file)")
def _exports(file: Node) -> Iterator[Hit]:
    for item in parts_of(file):
        if written(child_of(item, "visibility_modifier")) == "pub":
            names = [written(item, "name")] if written(item, "name") else _used_names(written(item, "argument"))
            yield from (hit("exported", item, name=name) for name in names)
        elif item.type == "macro_invocation":  # As in `cfg_net! { pub mod net; }`.
            yield from (hit("exported", item, name=name) for name in re.findall(r"\bpub mod (\w+);", text_of(item)))


def _used_names(path: str) -> list[str]:
    names = re.findall(r"(\w+(?:::\*)?)\s*(?:[,}]|$)", path)
    modules = re.findall(r"(\w+)::\{(?:[^{}]*,)?\s*self\s*[,}]", path)
    return [*modules, *(name for name in names if name not in ("self", "_"))]
