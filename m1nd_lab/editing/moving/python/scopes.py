"""Where each name in a file is bound and used, by Python's rules of scope."""

import ast
import re
import warnings
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal

Function = ast.FunctionDef | ast.AsyncFunctionDef
Definition = Function | ast.ClassDef
ImportStatement = ast.Import | ast.ImportFrom
Timing = Literal["import", "call", "typing"]  # As the module loads, when a function runs, or never.

_GENERIC = re.compile(r"[A-Z][a-z]\w*|list|dict|set|frozenset|tuple|type")
_FILE_NAME = "<source to move>"


def parse(text: str) -> ast.Module:
    """Raises `SyntaxError`."""
    warnings.filterwarnings("ignore", module=_FILE_NAME)
    try:
        return ast.parse(text, _FILE_NAME)
    except (ValueError, RecursionError, MemoryError) as error:
        raise SyntaxError(str(error)) from None


def compiles(tree: ast.Module) -> bool:
    """Some syntax errors, such as a late `__future__` import, get past the parser."""
    try:
        compile(tree, _FILE_NAME, "exec", dont_inherit=True)
    except (SyntaxError, RecursionError):
        return False
    return True


def last_name(node: ast.AST) -> str:
    return node.id if isinstance(node, ast.Name) else node.attr if isinstance(node, ast.Attribute) else ""


def is_for_typing(node: ast.AST) -> bool:
    return isinstance(node, ast.If) and last_name(node.test) == "TYPE_CHECKING"


def is_for_scripts(top: ast.stmt) -> bool:
    match top:
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")])):
            return True
    return False


def bound_by(alias: ast.alias) -> str:
    return alias.asname or alias.name.partition(".")[0]


@dataclass(eq=False)
class Scope:
    parent: "Scope | None" = None
    kind: Literal["module", "class", "function", "comprehension"] = "module"
    bindings: dict[str, list["Site"]] = field(default_factory=dict)
    declared: dict[str, bool] = field(default_factory=dict)  # True for `global`, and False for `nonlocal`.

    def holder(self, name: str) -> "Scope":
        """The scope in which a name that is written here is looked up."""
        scope, is_global = self, False
        while scope.parent:
            is_seen = scope is self or scope.kind != "class"
            is_global = is_global or (is_seen and scope.declared.get(name, False))
            if is_seen and not is_global and name in scope.bindings:
                break
            scope = scope.parent
        return scope


@dataclass(frozen=True, eq=False)
class Site:
    """A name being bound or read in `statement`, which is part of the top-level statement `top`.

    `attributes` are those that follow a use, as `b` and `c` do in `a.b.c`.
    """

    name: str
    node: ast.AST
    statement: ast.stmt
    top: ast.stmt
    scope: Scope
    timing: Timing
    attributes: tuple[ast.Attribute, ...] = ()

    @property
    def line(self) -> int:
        return getattr(self.node, "lineno", self.statement.lineno)

    @property
    def dotted(self) -> str:
        """With a dot at its end, so that a prefix of it is made of whole names."""
        return "".join(f"{part}." for part in (self.name, *(attribute.attr for attribute in self.attributes)))


class Names:
    """With `bodies=False`, only what runs as the module loads is looked at."""

    def __init__(self, tree: ast.Module, *, bodies: bool = True) -> None:
        self.module = Scope()
        self.uses: list[Site] = []
        self.imports: list[Site] = []
        self.sites: list[Site] = []  # Bindings and uses, in the order in which they run.
        self.has_lazy_annotations = any(
            isinstance(top, ast.ImportFrom) and top.module == "__future__" and "annotations" in map(bound_by, top.names)
            for top in tree.body
        )
        self._bodies = bodies
        for top in tree.body:
            self._visit(top, Site("", top, top, top, self.module, "import"))
        self.global_uses: dict[str, list[Site]] = defaultdict(list)
        for use in self.uses:
            # A class body falls back on the module for a name that it binds later, as in `run = run`.
            is_early = use.scope.kind == "class" and all(
                own.line >= use.statement.lineno for own in use.scope.bindings.get(use.name, [])
            )
            around = use.scope.parent if is_early and use.scope.parent else use.scope
            if (use.scope.holder(use.name) is self.module) or (is_early and around.holder(use.name) is self.module):
                self.global_uses[use.name].append(use)
        self.global_uses = dict(self.global_uses)

    def uses_within(self, tops: Iterable[ast.stmt]) -> Iterator[Site]:
        """The uses of global names in these top-level statements."""
        wanted = set(tops)
        return (use for uses in self.global_uses.values() for use in uses if use.top in wanted)

    def _bind(self, name: str, node: ast.AST, at: Site) -> Site:
        site = Site(name, node, at.statement, at.top, at.scope, at.timing)
        self.sites.append(site)
        if at.scope.declared.get(name) is not False:
            (self.module if name in at.scope.declared else at.scope).bindings.setdefault(name, []).append(site)
        return site

    def _use(self, name: str, node: ast.AST, at: Site, attributes: tuple[ast.Attribute, ...] = ()) -> None:
        self.uses.append(Site(name, node, at.statement, at.top, at.scope, at.timing, attributes))
        self.sites.append(self.uses[-1])

    def _all(self, nodes: Iterable[ast.AST | None], at: Site) -> None:
        for node in nodes:
            if node is not None:
                self._visit(node, at)

    def _visit(self, node: ast.AST, at: Site) -> None:
        if isinstance(node, ast.stmt):
            at = Site("", node, node, at.top, at.scope, at.timing)
        match node:
            case ast.Name(name, context):
                if not isinstance(context, ast.Store) or isinstance(at.statement, ast.AugAssign):
                    self._use(name, node, at)
                if not isinstance(context, ast.Load):
                    self._bind(name, node, at)
            case ast.Constant():
                pass
            case ast.Attribute():
                chain = [node]
                while isinstance(base := chain[0].value, ast.Attribute):
                    chain.insert(0, base)
                if isinstance(base, ast.Name):
                    self._use(base.id, base, at, tuple(chain))
                else:
                    self._visit(base, at)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.Lambda():
                self._function(node, at)
            case ast.ClassDef():
                self._all([*node.decorator_list, *node.bases, *node.keywords], around := self._generic(node, at))
                self._all(node.body, replace(at, scope=Scope(around.scope, "class")))
                self._bind(node.name, node, at)
            case ast.ListComp() | ast.SetComp() | ast.GeneratorExp() | ast.DictComp():
                first, inner = node.generators[0], replace(at, scope=Scope(at.scope, "comprehension"))
                self._visit(first.iter, at)
                rest = (child for child in ast.iter_child_nodes(node) if child is not first)
                self._all([first.target, *first.ifs, *rest], inner)
            case ast.NamedExpr(target, value):
                self._visit(value, at)
                while at.scope.kind == "comprehension" and at.scope.parent:
                    at = replace(at, scope=at.scope.parent)
                self._visit(target, at)
            case ast.Import(aliases) | ast.ImportFrom(_, aliases):
                self.imports += [self._bind(bound_by(alias), alias, at) for alias in aliases]
            case ast.Global(names) | ast.Nonlocal(names) if at.scope.parent:
                at.scope.declared |= dict.fromkeys(names, isinstance(node, ast.Global))
            case ast.If(test, body, orelse) if is_for_typing(node):
                self._visit(test, at)
                self._all(body, replace(at, timing="typing"))
                self._all(orelse, at)
            case ast.Assign(targets, value):
                self._all([value, *targets], at)
            case ast.AnnAssign(target, annotation, value):
                self._annotation(annotation, at, is_run=at.scope.kind != "function")
                self._all([value, target], at)
            case _:
                self._other(node, at)

    def _other(self, node: ast.AST, at: Site) -> None:
        match node:
            case ast.ExceptHandler(name=str(name)) | ast.MatchAs(name=str(name)) | ast.MatchStar(name=str(name)):
                self._bind(name, node, at)
            case ast.MatchMapping(rest=str(name)):
                self._bind(name, node, at)
            case ast.Call(function, [first, *_]) if last_name(function) == "cast":
                self._quoted_types(first, at)
            case ast.keyword("bound", value):
                self._quoted_types(value, at)
            case ast.Subscript(value) if _GENERIC.fullmatch(last_name(value)):
                self._quoted_types(node, at)
        self._all(ast.iter_child_nodes(node), self._generic(node, at))

    def _function(self, node: Function | ast.Lambda, at: Site) -> None:
        given = node.args
        listed = [*given.posonlyargs, *given.args, given.vararg, *given.kwonlyargs, given.kwarg]
        parameters = [parameter for parameter in listed if parameter]
        self._all([*getattr(node, "decorator_list", ()), *given.defaults, *given.kw_defaults], at)
        around = self._generic(node, at)
        for annotation in (*(parameter.annotation for parameter in parameters), getattr(node, "returns", None)):
            if annotation:
                self._annotation(annotation, around, is_run=True)
        if self._bodies:
            inner = replace(at, scope=Scope(around.scope, "function"), timing="call")
            for parameter in parameters:
                self._bind(parameter.arg, parameter, inner)
            self._all(node.body if isinstance(node.body, list) else [node.body], inner)
        if not isinstance(node, ast.Lambda):
            self._bind(node.name, node, at)

    def _generic(self, node: ast.AST, at: Site) -> Site:
        """The scope of a definition's type parameters, which Python has from 3.12."""
        parameters = getattr(node, "type_params", ())
        if parameters and isinstance(node, Definition):
            at = replace(at, scope=Scope(at.scope, "function"))
            for parameter in parameters:
                self._bind(parameter.name, parameter, at)
                self._visit(parameter, at)
        return at

    def _annotation(self, node: ast.expr, at: Site, *, is_run: bool) -> None:
        self._visit(node, at if is_run and not self.has_lazy_annotations else replace(at, timing="typing"))
        self._quoted_types(node, at)

    def _quoted_types(self, node: ast.AST, at: Site, string: ast.Constant | None = None) -> None:
        match node:
            case ast.Constant(str(text)) if self._bodies:
                with suppress(SyntaxError):
                    for statement in parse(text.strip()).body:
                        self._quoted_types(statement, at, string or node)
            case ast.Name(name) if string:
                self._use(name, string, replace(at, timing="typing"))
            case ast.Subscript(value, inner) if last_name(value) in ("Literal", "Annotated"):
                self._quoted_types(value, at, string)
                if last_name(value) == "Annotated" and isinstance(inner, ast.Tuple) and inner.elts:
                    self._quoted_types(inner.elts[0], at, string)
            case ast.Call():
                pass
            case _:
                for child in ast.iter_child_nodes(node):
                    self._quoted_types(child, at, string)
