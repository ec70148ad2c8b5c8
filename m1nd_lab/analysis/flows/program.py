"""The lowered files that a search has reached, joined by the graph's edges: what a name is, and what a call runs."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from m1nd_lab.analysis.steps import Implied, into_doubles, steps_from
from m1nd_lab.graph.model import Evidence, Relation, Trait
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.indexing.derived import Derivation
from m1nd_lab.languages.flows.files import LOWERED_LANGUAGES, lowered
from m1nd_lab.languages.flows.model import Function, Module, Op

LOWERING = Derivation("Reading flows", lowered, Module)
EXACT, INFERRED, DISPATCHED = 1.0, 0.9, 0.6
_LONGEST_ALIAS_CHAIN = 12
_ROUTERS = ("get", "post", "put", "patch", "delete", "all", "use")
_SAME_AS_ARGUMENT = ("util.promisify", "contextlib.closing")


@dataclass(eq=False)
class Routine:
    """A function, or a file's own code."""

    path: str
    function: Function
    parent: "Routine | None"
    is_python: bool
    siblings: list["Routine"] = field(repr=False)

    def scope_of(self, name: str) -> "Routine | None":
        if name in self.function.variables:
            return self
        return self.parent.scope_of(name) if self.parent else None

    @cached_property
    def names(self) -> frozenset[str]:
        """The names that it or its inner functions mention."""
        ops = list(self.function.body.walk())
        inner = (self.siblings[int(op.text)].names for op in ops if op.kind == "function")
        return frozenset(op.text for op in ops if op.kind == "name").union(*inner)


class Hop(NamedTuple):
    routine: Routine
    line: int
    how: str


class Target(NamedTuple):
    routine: Routine
    confidence: float = EXACT
    constructs: bool = False


class Variable(NamedTuple):
    scope: Routine
    name: str  # `Class.field` for a field, whose scope is the file.


class _Link(NamedTuple):
    node: int
    name: str  # Of what the site names, which for a constructor is its class.
    relation: int
    confidence: float


def confidence_of(evidence: int, implied: int) -> float:
    if implied in (Implied.BY_OVERRIDE, Implied.BY_OVERLOAD) or evidence == Evidence.USAGE:
        return DISPATCHED
    return EXACT if Evidence(evidence).certainty == "exact" else INFERRED


def chain_of(op: Op) -> tuple[Op, list[str]]:
    """What a run of attributes starts from, and their names."""
    names: list[str] = []
    while op.kind == "attribute":
        names, op = [op.text, *names], op.parts[0]
    return op, names


def spelling(op: Op) -> str:
    root, names = chain_of(op)
    start = f"{spelling(root.parts[0])}()" if root.kind == "call" else root.text if root.kind == "name" else "…"
    return ".".join([start, *names])


def is_route(op: Op) -> bool:
    """Whether it has the form of `app.get("/path", handler)`."""
    is_call = op.kind == "call" and len(op.parts) > 2
    return is_call and op.parts[0].text in _ROUTERS and op.parts[1].text.startswith("/")


def argument_of(call: Op, position: int | None, *keywords: str) -> Op | None:
    named = (part.parts[0] for part in call.parts[1:] if part.kind == "keyword" and part.text in keywords)
    placed = [part for part in call.parts[1:] if part.kind != "keyword"]
    return next(named, placed[position] if position is not None and position < len(placed) else None)


def parameter_for(function: Function, position: int, keyword: str = "") -> tuple[str, str | None] | None:
    """The variable that takes an argument and, if it gathers several, the argument's key in it."""
    if keyword:
        rest = next(((name[2:], keyword) for name in function.parameters if name.startswith("**")), None)
        return (keyword, None) if keyword in function.parameters else rest
    for index, name in enumerate(function.parameters):
        if name.startswith("*"):
            return None if name.startswith("**") else (name[1:], str(position - index))
        if index == position:
            return name, None
    return None


def by_parameter(function: Function, arguments: Iterable[Op]) -> dict[str, Op]:
    """The arguments that get a parameter to themselves, by its name."""
    given = {}
    for position, argument in enumerate(arguments):
        is_named = argument.kind == "keyword"
        if (found := parameter_for(function, position, argument.text * is_named)) and not found[1]:
            given[found[0]] = argument.parts[0] if is_named else argument
    return given


class Program:
    def __init__(self, snapshot: Snapshot, lower: Callable[[Sequence[str]], Mapping[str, Module]]) -> None:
        self.snapshot = snapshot
        self.left_out: set[str] = set()
        self._lower = lower
        self._routines: dict[str, list[Routine]] = {}
        self._bases: dict[str, dict[str, list[Op]]] = {}
        self._values: dict[Variable, list[tuple[Routine, Op]]] = defaultdict(list)
        self._links: dict[str, dict[int, list[_Link]]] = {}
        self._origins: dict[Variable, str] = {}

    @property
    def paths(self) -> list[str]:
        return [path for path, routines in self._routines.items() if routines]

    def can_read(self, path: str) -> bool:
        return self.snapshot.files[path].language in LOWERED_LANGUAGES

    def load(self, paths: Iterable[str]) -> None:
        wanted = [path for path in dict.fromkeys(paths) if path not in self._routines and self.can_read(path)]
        modules = self._lower(wanted) if wanted else {}
        self.left_out |= set(wanted) - set(modules)
        for path in wanted:
            routines = self._routines[path] = []
            module, is_python = modules.get(path, Module([], {})), self.snapshot.files[path].language == "python"
            self._bases[path] = module.bases
            for function in module.functions:
                parent = routines[function.parent] if routines else None
                routines.append(Routine(path, function, parent, is_python, routines))
            for routine in routines:
                for op in routine.function.body.walk():
                    if op.kind == "assign" and (variable := self.variable(routine, op.parts[0])):
                        self._values[variable].append((routine, op.parts[1]))
                    elif not is_python and (is_route(op) or (op.kind == "call" and op.parts[0].text == "createServer")):
                        self._note_responses(routine, op)

    def routines(self, path: str) -> list[Routine]:
        if path not in self._routines:
            self.load([path])
        return self._routines.get(path, [])

    def routine_of(self, node: int) -> Routine | None:
        found = self.snapshot.nodes[node]
        inside = [r for r in self.routines(found.file_path)[1:] if found.line <= r.function.line <= found.line_end]
        named = [routine for routine in inside if routine.function.name == found.name and routine.function.body.parts]
        return min(named or inside, key=lambda routine: routine.function.line, default=None)

    def routines_in(self, node: int) -> list[Routine]:
        """A function itself, or the outermost functions of a class or a file."""
        found = self.snapshot.nodes[node]
        if found.kind == "function":
            return list(filter(None, [self.routine_of(node)]))
        inside = [
            r for r in self.routines(found.file_path)[1:] if found.line_start <= r.function.line <= found.line_end
        ]
        return [routine for routine in inside if routine.parent not in inside]

    def node_of(self, routine: Routine) -> int:
        if routine.parent is None:
            return self.snapshot.in_file(routine.path)[0]
        return self.snapshot.innermost(routine.path, routine.function.line)

    def bases(self, routine: Routine) -> list[str]:
        top = routine.siblings[0]
        return [self.origin(top, base) for base in self._bases[routine.path].get(routine.function.owner, ())]

    def is_class(self, variable: Variable) -> bool:
        return variable.name in self._bases[variable.scope.path]

    def variable(self, routine: Routine, op: Op) -> Variable | None:
        """The variable that a name is, or the field that `self.x` or `Class.x` is."""
        root, names = chain_of(op)
        scope = routine.scope_of(root.text) if root.kind == "name" and len(names) < 2 else None
        if scope is None or not names:
            return Variable(scope, root.text) if scope else None
        owner = scope.function.owner if root.text == scope.function.receiver else root.text
        return Variable(routine.siblings[0], f"{owner}.{names[0]}") if owner else None

    def values(self, variable: Variable) -> list[tuple[Routine, Op]]:
        """All that is ever assigned to a variable in its file."""
        return self._values.get(variable, [])

    def is_import(self, routine: Routine, op: Op) -> bool:
        return self._import_of(routine, op)[0] is not None

    def imported(self, routine: Routine, op: Op, depth: int = 0) -> tuple[Variable, list[str]] | None:
        """The variable of another file that an imported name leads to, and the attributes that follow it."""
        source, names = self._import_of(routine, op)
        if source is None or depth > _LONGEST_ALIAS_CHAIN:
            return None
        parts = [*source.text.split("."), *names]
        for path in self._imported_files(routine, source, op):
            file, rest = PurePosixPath(path), names
            if routine.is_python:
                stem = file.parent.name if file.stem == "__init__" else file.stem
                if stem not in parts and source.text.strip("."):
                    continue
                rest = parts[parts.index(stem) + 1 :] if stem in parts else names
            for top in self.routines(path)[:1]:
                if rest and rest[0] in top.function.variables:
                    further = self.imported(top, Op("name", text=rest[0]), depth + 1)
                    return (further[0], [*further[1], *rest[1:]]) if further else (Variable(top, rest[0]), rest[1:])
        return None

    def origin(self, routine: Routine, op: Op, depth: int = 0) -> str:
        """What a value is by its imports, as `sqlite3.connect().cursor`. An unknown start is `?`."""
        if depth > _LONGEST_ALIAS_CHAIN:
            return "?"
        if op.kind == "import":
            return op.text.removeprefix("node:").replace("/promises", ".promises")
        if op.kind in ("await", "assign", "or") and op.parts:
            return self.origin(routine, op.parts[-1], depth)
        if op.kind == "text" and op.text == "/":
            return self.origin(routine, op.parts[0], depth)
        if op.kind == "call":
            callee = self.origin(routine, op.parts[0], depth)
            if callee in _SAME_AS_ARGUMENT and op.parts[1:]:
                return self.origin(routine, op.parts[1], depth)
            return f"{callee}()"
        if op.kind not in ("name", "attribute"):
            return "?"
        variable = self.variable(routine, op)
        if variable and (found := self._origin_of(variable, depth)) != "?":
            return found
        if op.kind == "attribute":
            return f"{self.origin(routine, op.parts[0], depth)}.{op.text}"
        return "?" if variable else op.text

    def deep_origin(self, routine: Routine, op: Op) -> str:
        """The origin, also through other files' variables and through what the project's functions return."""
        root, names = chain_of(op)
        if found := self.imported(routine, op):
            start, names = self._origin_of(found[0], 0), found[1]
        else:
            variable = self.variable(routine, root)
            holder, made = next(iter(self.values(variable) if variable else ()), (routine, root))
            made = made.parts[0] if made.kind == "await" else made
            returned = (
                self.origin(target.routine, part.parts[0])
                for target in (self.targets(holder, made.parts[0]) if made.kind == "call" else ())
                for part in target.routine.function.body.walk()
                if part.kind == "return" and part.parts
            )
            start = next(returned, "?")
        return self.origin(routine, op) if start.startswith("?") else ".".join([start, *names])

    def targets(self, routine: Routine, callee: Op) -> list[Target]:
        """The project's functions that an expression stands for."""
        if (own := self._own_targets(routine, callee)) or callee.kind not in ("name", "attribute"):
            return own
        variable = self.variable(routine, callee) if callee.kind == "name" else None
        values = self.values(variable) if variable else []
        nodes, origin = self.snapshot.nodes, self.origin(routine, callee)
        links = [
            link for link in self._links_of(routine.path).get(callee.line, ()) if link.relation != Relation.IMPORTS
        ]
        named = [link for link in links if link.name in (callee.text, origin.rpartition(".")[2])]
        if not named and callee.text in ("super", "cls"):
            named = [link for link in links if nodes[link.node].traits & Trait.CONSTRUCTOR]
        elif not named and values and values[0][1].kind == "import":  # A default export, under any name.
            files = set(self._imported_files(routine, values[0][1], callee))
            named = [link for link in links if nodes[link.node].file_path in files]
        if callee.kind == "name" and not variable and callee.text != "super":  # A builtin is no method.
            named = [link for link in named if link.name != nodes[link.node].name or not self._is_member(link.node)]
        found: dict[Routine, Target] = {}
        for link in named:
            if nodes[link.node].kind == "function" and (target := self.routine_of(link.node)):
                constructs = bool(nodes[link.node].traits & Trait.CONSTRUCTOR)
                is_chained = callee.text in ("super", nodes[link.node].name)
                found.setdefault(target, Target(target, link.confidence, constructs and not is_chained))
        return list(found.values())

    def _note_responses(self, routine: Routine, registration: Op) -> None:
        """A handler's second parameter is its response, though no type says so."""
        for handler in (
            target.routine for part in registration.parts[1:] for target in self._own_targets(routine, part)
        ):
            for name in handler.function.parameters[1:2]:
                self._origins[Variable(handler, name)] = "express.Response()"

    def _own_targets(self, routine: Routine, callee: Op) -> list[Target]:
        """A function that is written here, or that a variable of this file is given."""
        variable = self.variable(routine, callee) if callee.kind == "name" else None
        values = self.values(variable) if variable else [(routine, callee)]
        return [Target(routine.siblings[int(op.text)]) for _, op in values if op.kind == "function"][-1:]

    def _is_member(self, node: int) -> bool:
        return bool(self.snapshot.nodes[node].traits & Trait.MEMBER)

    def _origin_of(self, variable: Variable, depth: int) -> str:
        if variable not in self._origins:
            self._origins[variable] = "?"  # For a variable that is made from itself.
            origins = [self.origin(holder, value, depth + 1) for holder, value in self.values(variable)]
            if (declared := variable.scope.function.types.get(variable.name)) and variable.scope.parent:
                origins.append(f"{self.origin(variable.scope.parent, declared, depth + 1)}()")
            self._origins[variable] = min(origins, key=lambda found: (found[:1] == "?", found == "?"), default="?")
        return self._origins[variable]

    def _import_of(self, routine: Routine, op: Op) -> tuple[Op | None, list[str]]:
        root, names = chain_of(op)
        for _ in range(2):  # A destructured `require` is two assignments away.
            variable = self.variable(routine, root) if root.kind == "name" else None
            if variable and self.values(variable):
                routine, value = self.values(variable)[0]
                root, before = chain_of(value)
                names = [*before, *names]
        return (root if root.kind == "import" else None), names

    def _imported_files(self, routine: Routine, source: Op, use: Op) -> Iterator[str]:
        """An import's edges lie on the lines of its statement, of which the bound name tells the last."""
        variable = self.variable(routine, chain_of(use)[0])
        last = max([source.line, *(value.line for _, value in (self.values(variable)[:1] if variable else ()))])
        for line in range(source.line, last + 1):
            for link in self._links_of(routine.path).get(line, ()):
                if link.relation == Relation.IMPORTS:
                    yield self.snapshot.nodes[link.node].file_path

    def _links_of(self, path: str) -> dict[int, list[_Link]]:
        if path not in self._links:
            snapshot, edges = self.snapshot, self.snapshot.edges
            steps = steps_from(snapshot, snapshot.in_file(path), reverse=False)
            steps = steps.where(~into_doubles(snapshot, steps, reverse=False))
            links = self._links[path] = defaultdict(list)
            columns = (
                column[steps.row].tolist() for column in (edges.line, edges.target, edges.relation, edges.evidence)
            )
            for far, implied, line, named, relation, evidence in zip(
                steps.far.tolist(), steps.implied.tolist(), *columns, strict=True
            ):
                if relation in (Relation.CALLS, Relation.REFERENCES, Relation.IMPORTS):
                    links[line].append(
                        _Link(far, snapshot.nodes[named].name, relation, confidence_of(evidence, implied))
                    )
        return self._links[path]
