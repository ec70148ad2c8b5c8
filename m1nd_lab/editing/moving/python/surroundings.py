"""What top-level statements do as a module loads, which a move can put out of order or set off."""

import ast
from collections.abc import Iterator

from m1nd_lab.editing.moving.python.cargo import Cargo
from m1nd_lab.editing.moving.python.modules import Module
from m1nd_lab.editing.moving.python.scopes import Definition, Site, is_for_scripts, is_for_typing
from m1nd_lab.wording import clipped


def preparations_left(source: Module, cargo: Cargo) -> Iterator[str]:
    """Statements that stay, such as `sys.path.insert(…)`, on which something that leaves may depend."""
    acting = [top for top in source.tree.body if top not in (*cargo.tops, *cargo.blocks) and _acts(top)]
    imported = [site for name in cargo.needs for site in source.bindings(name) if isinstance(site.node, ast.alias)]
    computed = [site for name in cargo.names for site in source.bindings(name) if _is_computed(source, site)]
    for top in acting:
        later = [site.name for site in (*computed, *imported) if site.top.lineno > top.lineno]
        touched = {use.name for use in source.names.uses_within([top])}
        for name in (*later, *(site.name for site in imported if site.name in touched)):
            yield (
                f"{name} may depend on `{_excerpt(source, top)}` ({source.path}:{top.lineno} before the move), "
                "which stays behind and may now run later or never."
            )
            return


def script_set_off(dest: Module) -> Iterator[str]:
    for top in dest.tree.body:
        if _acts(top):
            yield f"{dest.path} runs `{_excerpt(dest, top)}` when imported, and the function's users now import it."
            return


def _acts(statement: ast.AST) -> bool:
    """Whether it does more than define names."""
    if isinstance(statement, Definition) or is_for_typing(statement):
        return False
    match statement:
        case ast.If(_, _, orelse) if is_for_scripts(statement):
            return any(map(_acts, orelse))
        case ast.Expr(ast.Call(ast.Attribute(ast.Name("__all__")))):
            return False
        case ast.Expr(value):
            return not isinstance(value, ast.Constant)
        case ast.Attribute(ctx=ast.Store() | ast.Del()) | ast.Subscript(ctx=ast.Store() | ast.Del()):
            return True
        case ast.With() | ast.While() | ast.Call(ast.Name("input" | "open") | ast.Attribute(attr="parse_args")):
            return True
        case ast.Attribute(ast.Name("sys"), "argv" | "stdin"):
            return True
        case ast.Lambda():
            return False
    return any(map(_acts, ast.iter_child_nodes(statement)))


def _is_computed(source: Module, site: Site) -> bool:
    """Whether its definition reads other names as the module loads: in a value, a default or a decorator."""
    uses = (use for use in source.names.uses_within([site.top]) if use.timing == "import")
    return any(source.bindings(use.name) or use.name == "open" for use in uses)


def _excerpt(module: Module, top: ast.stmt) -> str:
    return clipped(module.lines[top.lineno - 1].strip(), 60)
