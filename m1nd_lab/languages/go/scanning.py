"""Go's scan rules."""

import re
from collections.abc import Iterator

from tree_sitter import Node

from m1nd_lab.languages.common_rules import fixed_address, setting_in_logic
from m1nd_lab.languages.rules import (
    Hit,
    Rulebook,
    arguments,
    descendants,
    first_literal,
    hit,
    is_empty,
    last_name,
    parent_type,
    route,
    short,
    uses_of,
    written,
)
from m1nd_lab.languages.trees import ancestors, field_parts, holds, line_of, parts_of, text_of

GO = book = Rulebook(("function_declaration", "method_declaration", "func_literal"))

_OPENERS = re.compile(r"os\.(Open|Create|OpenFile)|net\.(Dial|DialTimeout)|http\.(Get|Post)")
_FALLIBLE = re.compile(
    rf"{_OPENERS.pattern}|strconv\.(Atoi|Parse(Int|Uint|Float))|(os|ioutil|io)\.(ReadFile|WriteFile|ReadAll|Rename|MkdirAll)"
    r"|(json|xml|yaml)\.Unmarshal|(url|time)\.Parse|sql\.Open|http\.ListenAndServe"
)
_CONNECTING = re.compile(r"http\.(Get|Post|NewRequest\w*)|sql\.Open|(net|grpc)\.Dial\w*")
_METHODS = ("get", "post", "put", "patch", "delete", "head", "options", "any")
_WRITES = ("assignment_statement", "inc_statement", "dec_statement")
_UNLOCKS = {"Lock": "Unlock", "RLock": "RUnlock"}


@book.on("(if_statement condition: (binary_expression right: (nil)))")
def _empty_check(statement: Node) -> Iterator[Hit]:
    is_check = written(statement, "condition") == "err != nil" and not written(statement, "alternative")
    if is_check and is_empty(statement.child_by_field_name("consequence")):
        yield hit("swallowed_error", statement, "the error is checked, and then nothing is done")


@book.on("(call_expression)")
def _call(call: Node) -> Iterator[Hit]:
    callee = written(call, "function")
    name, targets = last_name(callee), _targets(call)
    is_dropped = parent_type(call) == "expression_statement"
    if _FALLIBLE.fullmatch(callee) and (is_dropped or (len(targets) > 1 and targets[-1] == "_")):
        yield hit("ignored_error", call, f"the error of {callee} is ignored")
    elif is_dropped:
        yield hit("dropped_result", call, name=name)
    if _OPENERS.fullmatch(callee) and targets:
        yield from _opened(call, targets[0])
    elif name in _UNLOCKS and is_dropped:
        yield from _locked(call, callee.rpartition(".")[0], _UNLOCKS[name])
    elif callee in ("os.Getenv", "os.LookupEnv"):
        yield from setting_in_logic(book, call, first_literal(call))
    elif "." in callee and name.lower() in (*_METHODS, "handle", "handlefunc", "use"):
        yield from _route(call, callee.rpartition(".")[0], name.lower())
    if _CONNECTING.fullmatch(callee):
        yield from fixed_address(book, call, callee)


def _targets(call: Node) -> list[str]:
    """The variables that take a call's results."""
    values = call.parent
    if values and values.parent and values.parent.child_by_field_name("right") == values and len(parts_of(values)) == 1:
        return [text_of(target) for target in field_parts(values.parent, "left")]
    return []


def _opened(call: Node, variable: str) -> Iterator[Hit]:
    function, statement = book.function_of(call), call.parent and call.parent.parent
    if not (function and statement and statement.type == "short_var_declaration") or variable == "_":
        return
    for use in uses_of(variable, function, call):
        whole = use.parent if use.parent and written(use.parent, "field") == "Body" else use
        outer = whole.parent
        if outer and outer.type == "argument_list":
            if not re.match(r"(io|ioutil|json|fmt)\.", written(outer.parent, "function")):
                return
        elif parent_type(whole) != "selector_expression" or written(outer, "field") == "Close":
            return
    yield hit("unclosed_handle", call, f"{variable} is opened and never closed")


def _locked(call: Node, lock: str, unlock: str) -> Iterator[Hit]:
    if (function := book.function_of(call)) is None:
        return
    calls = descendants(function, "call_expression")
    releases = [c for c in calls if written(c, "function") == f"{lock}.{unlock}" and c.start_byte > call.end_byte]
    if not releases or any(outer.type == "defer_statement" for other in releases for outer in ancestors(other)):
        return
    for leaving in book.inside(function, "return_statement"):
        # An unlock covers a return if it comes before it, in the same block or in one around it.
        before = [other for other in releases if other.end_byte < leaving.start_byte]
        is_covered = any(holds(other.parent and other.parent.parent, leaving) for other in before)
        is_between = call.end_byte < leaving.start_byte < releases[-1].start_byte
        if is_between and not is_covered and holds(call.parent and call.parent.parent, leaving):
            yield hit(
                "unreleased_lock", leaving, f"returns while it holds {short(lock)}, locked on line {line_of(call)}"
            )


def _route(call: Node, router: str, method: str) -> Iterator[Hit]:
    path, given = first_literal(call), arguments(call)
    names = [last_name(written(node, "function") or text_of(node)) for node in given[path is not None :]]
    if method == "use":
        yield Hit("guarded", line_of(call), router=router, guards=tuple(names))
    elif path and re.match(r"([A-Z]+ )?/", path) and names and parent_type(call) != "expression_list":
        handler, guards = given[-1], names[:-1]
        while handler.type == "call_expression" and arguments(handler):
            guards.append(last_name(written(handler, "function")))
            handler = arguments(handler)[-1]
        name = last_name(text_of(handler))
        verb, path = (method * (method in _METHODS), path) if path[0] == "/" else path.split(" ", 1)
        yield route(call, verb, short(path), router, name * name.isidentifier(), guards)


def _written_variables(write: Node) -> list[str]:
    targets = field_parts(write, "left") or parts_of(write)[:1]
    return [text_of(target) for target in targets if target.type == "identifier" and text_of(target) != "_"]


def _declared(function: Node) -> set[str]:
    names: set[str] = set()
    for node in descendants(function, "short_var_declaration", "range_clause", "var_spec", "parameter_declaration"):
        names.update(map(text_of, [*field_parts(node, "left"), *node.children_by_field_name("name")]))
    return names


@book.on("(source_file)")
def _globals(file: Node) -> Iterator[Hit]:
    specs = (
        spec for node in parts_of(file) if node.type == "var_declaration" for spec in book.inside(node, "var_spec")
    )
    names = {text_of(name) for spec in specs for name in spec.children_by_field_name("name")}
    for function in parts_of(file) if names else ():
        if function.type not in book.functions or written(function, "name") in ("init", "main"):
            continue
        unseen = names - _declared(function)
        for write in book.inside(function, *_WRITES):
            for name in unseen.intersection(_written_variables(write)):
                unseen.remove(name)
                yield hit("global_write", write, f"assigns to the package's variable {name}")


@book.on("(go_statement (call_expression function: (func_literal)))")
def _goroutine(statement: Node) -> Iterator[Hit]:
    loop, body = book.around(statement, "for_statement"), parts_of(statement)[0]
    if loop is None or re.search(r"\.(Lock|Do)\(", text_of(body)):
        return
    own = _declared(loop)
    for write in descendants(body, *_WRITES):
        for name in set(_written_variables(write)) - own:
            yield hit("unguarded_write", write, f"every goroutine of the loop writes {name}, without a lock")


@book.on("(function_declaration)")
def _main(function: Node) -> Iterator[Hit]:
    if written(function, "name") == "main":
        yield hit("program", function, "runs as a program")


@book.on("(composite_literal type: (qualified_type))")
def _command(value: Node) -> Iterator[Hit]:
    if written(value, "type") in ("cobra.Command", "cli.Command"):
        name = re.search(r'\b(?:Use|Name):\s*"([^" ]+)', text_of(value))
        yield from [hit("command", value, f"command {short(name[1])}")] if name else []


@book.on("(argument_list (int_literal))", "(argument_list (selector_expression))")
def _denial(given: Node) -> Iterator[Hit]:
    if {"401", "403", "http.StatusUnauthorized", "http.StatusForbidden"} & set(map(text_of, parts_of(given))):
        yield hit("denies", given)
