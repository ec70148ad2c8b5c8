"""What leaves the source with a function, and what that needs from the names which stay."""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from m1nd_lab.editing.moving.move import Move
from m1nd_lab.editing.moving.python.imports import is_import_block
from m1nd_lab.editing.moving.python.modules import Module
from m1nd_lab.editing.moving.python.scopes import Definition, Function, Site, bound_by
from m1nd_lab.editing.moving.refusals import unsafe, wrong_kind

_OWN_TO_A_MODULE = ("__name__", "__file__", "__package__", "__spec__", "__doc__", "__path__", "__all__", "globals")


@dataclass(frozen=True)
class Cargo:
    """`tops` are the statements that move, and `names` what they define. `blocks` choose imports, and are copied."""

    tops: list[ast.stmt]
    names: list[str]
    blocks: list[ast.stmt]
    needs: dict[str, list[Site]]

    @property
    def annotations(self) -> list[ast.expr]:
        nodes = (node for top in self.tops for node in ast.walk(top))
        written = (getattr(node, "annotation", None) or getattr(node, "returns", None) for node in nodes)
        return [annotation for annotation in written if annotation]


def kind_of(site: Site) -> str:
    if isinstance(site.node, Definition):
        return "a class" if isinstance(site.node, ast.ClassDef) else "a function"
    return "an import" if isinstance(site.node, ast.alias) else "a variable"


def cargo_of(move: Move, source: Module, wanted_elsewhere: Collection[str] = ()) -> Cargo:
    """The function, with the private names that nothing else uses."""
    _require_one_function(move, source)
    staying = set(wanted_elsewhere) - {move.symbol}
    while True:
        names = _reached(source, move.symbol, staying)
        tops = {top for name in names for top in _statements_of(source, name)}
        shared = {
            name
            for name in names[1:]
            if any(site.top not in tops for site in (*source.uses(name), *source.bindings(name)))
        }
        if not shared:
            break
        staying |= shared
    blocks: dict[ast.stmt, None] = {}
    while True:
        needs = defaultdict(list)
        for use in source.names.uses_within([*tops, *blocks]):
            if use.name not in names:
                needs[use.name].append(use)
        more = [block for name in needs if (block := _block_of(source, name)) and block not in blocks]
        if not more:
            return Cargo(_in_order(tops), names, _in_order(blocks), dict(sorted(needs.items())))
        blocks |= dict.fromkeys(more)


def require_same_meaning(move: Move, source: Module, cargo: Cargo) -> None:
    """Refuse code that is tied to the module which it is in."""
    symbol, path = move.symbol, move.source
    if symbol in ("__getattr__", "__dir__"):
        reason = f"{symbol} is a hook of the module that it is in."
        raise unsafe(reason, "Leave it there, and move what it calls.", path, cargo.tops[0].lineno)
    for top in cargo.tops:
        if not source.is_alone(top):
            raise unsafe(f"{path}:{top.lineno} has several statements.", "Split that line first.", path, top.lineno)
    for name, sites in source.names.module.bindings.items():
        writes = [site for site in sites if site.scope.parent]
        own = next((site for site in writes if site.top in cargo.tops), None)
        if own and name not in cargo.names:
            reason = (
                f"{symbol} would set {name} of {move.dest}, and no longer that of {path} (`global`, line {own.line})."
            )
            raise unsafe(reason, "Keep that state in an object, or behind a setter that stays.", path, own.line)
        if writes and name in cargo.needs:
            reason = (
                f"{symbol} reads {name}, which {path}:{writes[0].line} rebinds; an import would keep its first value."
            )
            raise unsafe(reason, "Keep that state in an object, or behind a getter that stays.", path, writes[0].line)
    for name, uses in cargo.needs.items():
        if name in _OWN_TO_A_MODULE and (name != "globals" or not source.bindings(name)):
            reason = f"{symbol} uses {name} ({path}:{uses[0].line}), which is something else in another module."
            raise unsafe(reason, "Put that value in a constant of the source first.", path, uses[0].line)
        lines = [site.line for site in source.bindings(name) if not isinstance(site.node, ast.alias)]
        for use in uses:
            if use.timing == "import" and use.top in cargo.tops and lines and lines[0] < use.line < lines[-1]:
                reason = f"{path}:{use.line} takes the value of {name} before line {lines[-1]} changes it."
                raise unsafe(reason, "Give the two values different names first.", path, use.line)
    for use in source.uses(symbol):
        if use.top not in cargo.tops and use.attributes and _decorates(use):
            reason = (
                f"{path}:{use.line} registers with {symbol}, which callers that import only {move.dest} would miss."
            )
            raise unsafe(reason, "Move them together with apply_batch.", path, use.line)


def is_always_bound(block: Sequence[ast.stmt], name: str, sites: Sequence[Site]) -> bool:
    """Whether every way through a block that does not raise binds the name."""

    def binds(statement: ast.stmt) -> bool:
        match statement:
            case ast.If(_, body, orelse):
                return is_always_bound(body, name, sites) and is_always_bound(orelse, name, sites)
            case ast.Try(body, handlers, orelse, last):
                ways = [[*body, *orelse], *(handler.body for handler in handlers)]
                return all(is_always_bound([*way, *last], name, sites) for way in ways)
            case ast.With(_, body):
                return is_always_bound(body, name, sites)
            case ast.For() | ast.AnnAssign(value=None):
                return False
        is_raised = isinstance(statement, ast.Raise)
        return is_raised or any(site.statement is statement for site in sites)

    return not any(isinstance(site.statement, ast.Delete) for site in sites) and any(map(binds, block))


def names_in_block(block: ast.stmt) -> list[str]:
    aliases = [bound_by(node) for node in ast.walk(block) if isinstance(node, ast.alias)]
    stored = [node.id for node in ast.walk(block) if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)]
    return list(dict.fromkeys(aliases + stored))


def _require_one_function(move: Move, source: Module) -> None:
    sites = source.bindings(move.symbol)
    if not any(isinstance(site.node, Function) and site.node is site.top for site in sites):
        raise wrong_kind(move, "a function inside a block, such as `if` or `try`", sites[0].line if sites else 1)
    for site in sites:
        if site.node is not site.top or not isinstance(site.node, Function):
            reason = (
                f"{move.symbol} is also bound at {move.source}:{site.line}, so the name is more than this function."
            )
            raise unsafe(reason, "Give the two different names, or move both with apply_batch.", move.source, site.line)


def _reached(source: Module, symbol: str, staying: Collection[str]) -> list[str]:
    names = [symbol]
    for name in names:
        tops = _statements_of(source, name)
        written = (other for other, sites in source.names.module.bindings.items() if sites[0].top in tops)
        for other in dict.fromkeys([*(use.name for use in source.names.uses_within(tops)), *written]):
            if other not in names and other not in staying and _can_travel(source, other):
                names.append(other)
    return names


def _can_travel(source: Module, name: str) -> bool:
    sites = source.bindings(name)
    if not sites or not name.startswith("_") or name.endswith("__") or name in (source.listed or ()):
        return False
    uses = source.names.uses_within(_statements_of(source, name))
    if any(use.name in _OWN_TO_A_MODULE for use in uses):
        return False
    return all(site.scope.parent or site.node is site.top or _targets(site.top) == [site.node] for site in sites)


def _statements_of(source: Module, name: str) -> set[ast.stmt]:
    """Its definitions, and assignments to its attributes such as `name.cache = {}`."""
    attributes = (use.top for use in source.uses(name) if use.attributes and _targets(use.top) == [use.attributes[-1]])
    return {*(site.top for site in source.bindings(name) if not site.scope.parent), *attributes}


def _targets(top: ast.stmt) -> Sequence[ast.AST]:
    return top.targets if isinstance(top, ast.Assign) else [top.target] if isinstance(top, ast.AnnAssign) else []


def _block_of(source: Module, name: str) -> ast.stmt | None:
    sites = source.bindings(name)
    if not sites or all(site.timing == "typing" and isinstance(site.node, ast.alias) for site in sites):
        return None
    top = sites[0].top
    is_whole = is_import_block(top) and all(
        site.top is top for other in names_in_block(top) for site in source.bindings(other)
    )
    return top if is_whole and "*" not in names_in_block(top) else None


def _decorates(use: Site) -> bool:
    decorators = getattr(use.statement, "decorator_list", [])
    called = [*decorators, *([use.statement.value] if isinstance(use.statement, ast.Expr) else [])]
    return use.timing == "import" and any(use.attributes[-1] is getattr(node, "func", node) for node in called)


def _in_order(tops: Iterable[ast.stmt]) -> list[ast.stmt]:
    return sorted(tops, key=lambda top: top.lineno)
