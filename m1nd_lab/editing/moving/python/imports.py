"""Adding and removing imports, and entries of `__all__`, where a person would."""

import ast
import re
import sys
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import Any

from m1nd_lab.analysis.python_globals import written_module
from m1nd_lab.editing.moving.python.modules import Edit, Module, is_string, last_line
from m1nd_lab.editing.moving.python.project import Import, import_at
from m1nd_lab.editing.moving.python.scopes import Definition, ImportStatement, Site, is_for_typing

_USUAL_WIDTH, _WIDEST = 88, 120
_NAME_ORDERS: Sequence[Callable[[str], Any]] = (
    lambda name: (not (name.isupper() and len(name) > 1), not name[:1].isupper(), name.lower()),
    str.lower,
    str,
)


def with_import(
    module: Module,
    new: Import,
    package: str,
    near: ast.stmt | None = None,
    comment: str = "",
    like: Module | None = None,
) -> Module:
    """Add to the file's first imports, or to those around `near`.

    `package` is the project's own. The style of `like` holds where the file shows none.
    """
    run = _run_around(module, near) if near else _first_run(module)
    is_led = bool(run) and not all(is_string(top) for top in module.tree.body if top.lineno < run[0].lineno)
    if not run or (new.module == "__future__" and is_led):
        row = _first_code_row(module) if new.module == "__future__" else row_after_imports(module)
        return with_statements(module, row, f"{new}{comment}\n")
    if any(new in _imports_in(statement) for statement in run):
        return module
    if near and not module.is_alone(near):
        return module.edited(Edit(module.stop(near), module.stop(near), f"; {new}"))
    run = [statement for statement in run if module.is_alone(statement)] or run
    for statement in () if _is_one_per_line(module, like or module) or comment or not new.name else run:
        if isinstance(statement, ast.ImportFrom) and written_module(statement) == new.module:
            names = [alias.name for alias in statement.names]
            if names != ["*"]:
                return _wrapped(module.with_item(statement.names, _slot(names, new.item), new.item), statement.lineno)
    return _with_line(module, run, new, package, comment)


def with_typing_import(module: Module, new: Import, package: str, comment: str, like: Module) -> Module:
    guard = next((top for top in module.tree.body if isinstance(top, ast.If) and is_for_typing(top)), None)
    if guard and (first := next((inner for inner in guard.body if isinstance(inner, ImportStatement)), None)):
        return with_import(module, new, package, first, comment, like)
    bound = {import_at(site): site.name for site in module.top_names.imports if site.statement in _first_run(module)}
    typing = next((name for found, name in bound.items() if found and found[:2] == ("typing", None)), None)
    if not typing and "TYPE_CHECKING" not in bound.values():
        module = with_import(module, Import("typing", "TYPE_CHECKING"), package, like=like)
    test = f"{typing}.TYPE_CHECKING" if typing and "TYPE_CHECKING" not in bound.values() else "TYPE_CHECKING"
    return with_statements(module, row_after_imports(module), f"if {test}:\n    {new}{comment}\n")


def with_statements(module: Module, row: int, text: str) -> Module:
    """Insert top-level statements that are no definitions, set apart from their neighbours."""
    following = next((top for top in module.tree.body if top.lineno > row), None)
    return module.with_block(row, text, 1, 2 if isinstance(following, Definition) else 1)


def without_import(module: Module, site: Site) -> Module:
    statement = site.statement
    assert isinstance(statement, ImportStatement) and isinstance(site.node, ast.alias)
    if len(statement.names) > 1:
        return _unwrapped(module.without_item(statement.names, site.node), statement.lineno)
    block = module.block_of(statement)
    if len(block) == 1 and isinstance(site.top, ast.If) and site.top.body is block and _is_plain_guard(site.top):
        return module.without_rows(range(site.top.lineno - 1, last_line(site.top)))
    if len(block) == 1 and block is not module.tree.body:
        return module.edited(module.replacing(statement, "pass"))
    if module.is_alone(statement):
        rows = range(statement.lineno - 1, last_line(statement))
        # A comment above several imports is for them all, and one that opens the file is for the file.
        owns_comment = len(_run_around(module, statement)) == 1 and statement is not module.tree.body[0]
        return module.without_rows(module.rows(statement) if owns_comment else rows)
    index = block.index(statement)
    if index + 1 < len(block) and block[index + 1].lineno == last_line(statement):
        return module.edited(Edit(module.start(statement), module.start(block[index + 1])))
    return module.edited(Edit(module.stop(block[index - 1]), module.stop(statement)))


def without_unused(module: Module, name: str, former_uses: Sequence[Site] = ()) -> Module:
    """Drop the plain global imports of a name that nothing in the file uses, unless they look meant for others.

    Of `import a.b` and `import a.c`, one that no former use went through is there for its effect, and stays.
    """
    in_examples = re.compile(rf"(>>>|\.\.\. |# *type:).*\b{re.escape(name)}\b")
    if module.uses(name) or name in (module.listed or ()) or in_examples.search(module.text):
        return module
    found = [new for site in module.bindings(name) if (new := import_at(site))]
    used = gone_through(found, former_uses) or found
    while site := next((s for s in module.bindings(name) if may_go(module, s) and import_at(s) in used), None):
        module = without_import(module, site)
    return module


def gone_through(found: Sequence[Import], uses: Sequence[Site]) -> list[Import]:
    """The imports such as `import a.b` whose module one of the uses spells."""
    return [new for new in found if not new.name and any(use.dotted.startswith(f"{new.module}.") for use in uses)]


def is_plain_import(site: Site) -> bool:
    """Whether it is an import at the top level, or directly under `if TYPE_CHECKING`."""
    is_guarded = isinstance(site.top, ast.If) and _is_plain_guard(site.top) and site.statement in site.top.body
    return isinstance(site.node, ast.alias) and (site.statement is site.top or is_guarded)


def row_after_imports(module: Module) -> int:
    """After the first imports and the blocks of imports that follow them, or else where the code starts."""
    body, run = module.tree.body, _first_run(module)
    if not run:
        return _first_code_row(module)
    blocks = takewhile(lambda top: is_import_block(top) or is_for_typing(top), body[body.index(run[-1]) + 1 :])
    return last_line([run[-1], *blocks][-1])


def is_import_block(top: ast.stmt) -> bool:
    """A `try` or an `if` that only chooses between imports, and plain values in their place."""

    def is_plain(statement: ast.stmt) -> bool:
        if isinstance(statement, ast.Assign):
            is_named = all(isinstance(target, ast.Name) for target in statement.targets)
            return is_named and isinstance(statement.value, ast.Constant | ast.Name | ast.Attribute)
        return isinstance(statement, ImportStatement | ast.Pass | ast.If | ast.Try)

    inner = [node for node in ast.walk(top) if isinstance(node, ast.stmt)] if isinstance(top, ast.If | ast.Try) else []
    return any(isinstance(node, ImportStatement) for node in inner) and all(map(is_plain, inner))


def without_export(module: Module, name: str) -> Module | None:
    """None if `__all__` has the name in some other way than as an entry of a list."""
    entry = (module.listed or {}).get(name)
    holder = next((found for found in _export_lists(module) if entry in found.elts), None)
    if holder is None or entry is None:
        return None
    if len(holder.elts) == 1:
        return module.edited(module.replacing(holder, "[]" if isinstance(holder, ast.List) else "()"))
    if len(holder.elts) == 2 and isinstance(holder, ast.Tuple):
        other = holder.elts[holder.elts[0] is entry]
        if not (all(map(module.is_alone, holder.elts)) and module.after(other).lstrip().startswith(",")):
            return module.edited(module.replacing(holder, f"({module.code(other)},)"))
    return module.without_item(holder.elts, entry)


def with_export(module: Module, name: str) -> Module:
    holder = next(iter(_export_lists(module)), None)
    if holder is None or name in (module.listed or ()):
        return module
    if not holder.elts:
        return module.edited(
            module.replacing(holder, f'["{name}"]' if isinstance(holder, ast.List) else f'("{name}",)')
        )
    quote = "'" if module.code(holder.elts[-1]).endswith("'") else '"'
    names = [module.code(entry).strip("'\"") for entry in holder.elts]
    return module.with_item(holder.elts, _slot(names, name), f"{quote}{name}{quote}")


def _export_lists(module: Module) -> list[ast.List | ast.Tuple]:
    statements = (site.statement for site in module.bindings("__all__") if site.statement is site.top)
    values = (getattr(statement, "value", None) for statement in statements)
    return [value for value in values if isinstance(value, ast.List | ast.Tuple)]


def may_go(module: Module, site: Site) -> bool:
    found = import_at(site)
    is_marked = re.search(r"# *(noqa(?!: *E402 *$)|pylint)", module.lines[site.line - 1], re.IGNORECASE)
    return bool(found and is_plain_import(site) and found.alias != (found.name or found.module) and not is_marked)


def _is_plain_guard(top: ast.If) -> bool:
    return is_for_typing(top) and not top.orelse


def _first_code_row(module: Module) -> int:
    body = module.tree.body
    if body and is_string(body[0]):
        return last_line(body[0])
    return module.rows(body[0]).start if body else len(module.lines)


def _first_run(module: Module) -> list[ImportStatement]:
    """The imports that come before all code, but for a docstring and names such as `__all__`."""
    run: list[ImportStatement] = []
    for top in module.tree.body:
        if isinstance(top, ImportStatement):
            run = _run_around(module, top)
            if any(found.module != "__future__" for statement in run for found in _imports_in(statement)):
                break
            continue
        is_special = isinstance(top, ast.Assign) and module.code(top).startswith("__")
        if not (is_string(top) or is_special):
            break
    return run


def _run_around(module: Module, statement: ast.stmt) -> list[ImportStatement]:
    block = module.block_of(statement)
    start = stop = block.index(statement)
    while start and isinstance(block[start - 1], ImportStatement):
        start -= 1
    while stop < len(block) and isinstance(block[stop], ImportStatement):
        stop += 1
    return [found for found in block[start:stop] if isinstance(found, ImportStatement)]


def _is_one_per_line(*modules: Module) -> bool:
    runs = [[found for found in _first_run(module) if isinstance(found, ast.ImportFrom)] for module in modules]
    has_repeats = any(len(set(map(written_module, run))) < len(run) for run in runs)
    return has_repeats and all(len(statement.names) == 1 for run in runs for statement in run)


def _imports_in(statement: ImportStatement) -> list[Import]:
    if isinstance(statement, ast.ImportFrom):
        return [Import(written_module(statement), alias.name, alias.asname) for alias in statement.names]
    return [Import(alias.name, None, alias.asname) for alias in statement.names]


def _with_line(module: Module, run: Sequence[ImportStatement], new: Import, package: str, comment: str) -> Module:
    """In the usual sections: the future, the standard library, other packages, the project, and relative imports."""

    def section(found: Import) -> int:
        top = found.module.partition(".")[0]
        return {"__future__": 0, package: 3, "": 4}.get(top, 1 if top in sys.stdlib_module_names else 2)

    def order(found: Import) -> tuple[object, ...]:
        name = found.module.lstrip(".")
        return found.name is not None, len(name) - len(found.module), name.lower(), _NAME_ORDERS[0](found.name or "")

    firsts = {statement: _imports_in(statement)[0] for statement in run}
    peers = [statement for statement in run if section(firsts[statement]) == section(new)]
    if peers:
        earlier = [statement for statement in peers if order(firsts[statement]) <= order(new)]
    else:
        earlier = [statement for statement in run if section(firsts[statement]) < section(new)]
    first = (peers or run)[0]
    row = last_line(earlier[-1]) if earlier else first.lineno - 1 if first is run[0] else module.rows(first).start
    line = f"{module.before(run[0]) if module.is_alone(run[0]) else ''}{new}{comment}\n"
    if not peers:
        line = f"\n{line}" if earlier else f"{line}\n"
    return module.edited(Edit(module.row_starts[row], module.row_starts[row], line))


def _slot(names: Sequence[str], new: str) -> int:
    """Its place if the names are in some usual order, and else the end."""
    for key in _NAME_ORDERS:
        if list(names) == sorted(names, key=key):
            return sum(key(name) <= key(new) for name in names)
    return len(names)


def _import_on(module: Module, line: int) -> ImportStatement:
    found = (site.statement for site in module.names.imports if site.statement.lineno == line)
    return next(statement for statement in found if isinstance(statement, ImportStatement))


def _wrapped(module: Module, line: int) -> Module:
    """An import that has become the file's longest line, and too long, gets a line for each name."""
    text, statement = module.lines[line - 1], _import_on(module, line)
    width = max(_USUAL_WIDTH, *(len(other) for other in ["", *module.lines] if other != text and len(other) <= _WIDEST))
    if len(text) <= width or last_line(statement) > line or module.after(statement).strip():
        return module
    indent, found = module.before(statement), _imports_in(statement)
    items = "".join(f"{indent}    {each.item},\n" for each in found)
    return module.edited(module.replacing(statement, f"from {found[0].module} import (\n{items}{indent})"))


def _unwrapped(module: Module, line: int) -> Module:
    statement = _import_on(module, line)
    plain = str(_imports_in(statement)[0])
    if len(statement.names) > 1 or "#" in module.code(statement) or statement.col_offset + len(plain) > _USUAL_WIDTH:
        return module
    return module.edited(module.replacing(statement, plain))
