"""Where concurrent runs start: the targets of threads, pools and tasks, and handlers."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from m1nd_lab.analysis.flows.places import Place, Places, object_of
from m1nd_lab.analysis.flows.program import (
    Hop,
    Program,
    Routine,
    Variable,
    argument_of,
    by_parameter,
    chain_of,
    is_route,
)
from m1nd_lab.languages.flows.model import Op

EntryKind = Literal["thread", "pool", "task", "handler", "given"]
_METHODS = "route|get|post|put|patch|delete|all|use|websocket|api_route|before_request|after_request"
# Only a file with some such text is parsed in the search for entries.
MAY_START_RUNS = {
    "python": re.compile(
        rf"Thread|Timer|_thread|run_in_executor|\.submit\(|create_task|ensure_future|gather|start_soon|add_url_rule"
        rf"|urlpatterns|@[\w.]+\.({_METHODS})\("
    ),
    "script": re.compile(
        r"express|koa|fastify|hono|createServer|setInterval|Promise\.(all|race|any)|\.on\(|addEventListener"
        rf"|\.({_METHODS})\(\s*['\"`]/|forEach\(\s*async"
    ),
}


class _Starter(NamedTuple):
    kind: EntryKind
    origin: re.Pattern[str]
    position: int | None  # Of the target. None is every argument.
    keyword: str = ""


def _starter(kind: EntryKind, origin: str, position: int | None, keyword: str = "") -> _Starter:
    return _Starter(kind, re.compile(origin), position, keyword)


_PYTHON_STARTERS = (
    _starter("thread", r"threading\.Thread", 1, "target"),
    _starter("thread", r"threading\.Timer", 1, "function"),
    _starter("thread", r"_thread\.start_new_thread", 0),
    _starter(
        "pool", r"(concurrent\.futures\..*ThreadPoolExecutor|multiprocessing\.(pool\.Thread|dummy\.)Pool)\(\)\.\w+", 0
    ),
    _starter("pool", r"asyncio\.to_thread|anyio\.to_thread\.run_sync", 0),
    _starter("pool", r".*\.run_in_executor", 1),
    _starter("task", r"asyncio\.(gather|ensure_future|(.*\.)?create_task)", None),
    _starter("task", r"(trio|anyio)\..*\.start_soon", 0),
    _starter("handler", r"django\.urls\.(re_)?path", 1, "view"),
    _starter("handler", r"flask\..*\.add_url_rule", 2, "view_func"),
)
_SCRIPT_STARTERS = (
    _starter("handler", rf"(express|(@koa/|koa-)router|koa|fastify|hono)\b.*\.({_METHODS})", None),
    _starter("handler", r"http[s2]?\.createServer|.*\.(on|addEventListener)|setInterval", None),
    _starter("task", r"Promise\.(all|allSettled|race|any)", None),
)
_ROUTE = re.compile(rf"(flask|fastapi|quart|sanic|starlette|bottle|aiohttp)\b.*\.({_METHODS})(\(\))?")


class Entry(NamedTuple):
    routine: Routine
    kind: EntryKind
    at: Hop
    bindings: tuple[tuple[Variable, Place], ...] = ()
    repeats: bool = True  # Whether the code that starts it shows that several runs can overlap.

    @property
    def is_preemptive(self) -> bool:
        """Whether it can be interrupted anywhere, and not only at an await."""
        return self.routine.is_python and (self.kind in ("thread", "pool") or not self.routine.function.is_async)


def given_entry(routine: Routine) -> Entry:
    function = routine.function
    shared = [(Variable(routine, function.receiver), object_of(routine))] if function.owner else []
    return Entry(routine, "given", Hop(routine, function.line, "is an entry"), tuple(shared))


def entries_in(program: Program, path: str) -> list[Entry]:
    found: dict[tuple[Routine, object], Entry] = {}
    for routine in program.routines(path):
        for entry in [*_declared(program, routine), *_Search(program, routine).entries(routine.function.body, None)]:
            key = entry.routine, entry.bindings
            found[key] = found[key]._replace(repeats=True) if key in found else entry
    return list(found.values())


def _declared(program: Program, routine: Routine) -> Iterator[Entry]:
    function = routine.function
    for decorator in function.decorators:
        callee = decorator.parts[0] if decorator.kind == "call" else decorator
        if routine.parent and _ROUTE.fullmatch(program.deep_origin(routine.parent, callee)):
            yield Entry(routine, "handler", Hop(routine, decorator.line, "handles requests"))
    if function.name == "run" and "threading.Thread" in program.bases(routine):
        yield Entry(routine, "thread", Hop(routine, function.line, "runs as a thread"))


class _Search:
    def __init__(self, program: Program, routine: Routine) -> None:
        self._program, self._routine = program, routine
        self._places = Places(program, routine, {}, keeps_locals=True)

    def entries(self, body: Op, loop: Op | None) -> Iterator[Entry]:
        pending = [(body, loop)]
        while pending:
            op, loop = pending.pop()
            if op.kind == "call" and len(op.parts) > 1:
                yield from self._started_by(op, loop)
            pending += [(part, op if op.kind == "loop" and not op.text else loop) for part in reversed(op.parts)]

    def _started_by(self, call: Op, loop: Op | None) -> Iterator[Entry]:
        callee, is_python = call.parts[0], self._routine.is_python
        origin = self._program.origin(self._routine, callee)
        if re.fullmatch(rf"submit|map|{_METHODS}", callee.text):
            origin = self._program.deep_origin(self._routine, callee)
        starters = _PYTHON_STARTERS if is_python else _SCRIPT_STARTERS
        starter = next((starter for starter in starters if starter.origin.fullmatch(origin)), None)
        if starter is None and not is_python:
            starter = _SCRIPT_STARTERS[0] if is_route(call) else None
            if callee.text == "forEach":
                yield from (
                    e for e in self._entry("task", call.parts[1], [], call, loop) if e.routine.function.is_async
                )
        if starter is None:
            return
        if starter.position is None:
            for argument in call.parts[1:]:
                if starter.kind == "task":
                    yield from self._tasks(argument, call, loop, 0)
                else:
                    yield from self._entry(starter.kind, argument, [], call, loop)
        elif target := argument_of(call, starter.position, starter.keyword):
            packed, is_map = argument_of(call, None, "args"), "map" in callee.text
            arguments = packed.parts if packed else () if is_map else call.parts[starter.position + 2 :]
            yield from self._entry(starter.kind, target, list(arguments), call, loop)

    def _tasks(self, op: Op, start: Op, loop: Op | None, depth: int) -> Iterator[Entry]:
        """The coroutines or promises that an argument holds."""
        if op.kind == "call" and op.parts[0].text == "map" and op.parts[1:]:
            yield from self._entry("task", op.parts[1], [], op, loop)
        elif op.kind == "call":
            for entry in self._entry("task", op.parts[0], list(op.parts[1:]), start, loop):
                if entry.routine.function.is_async:
                    yield entry
        elif op.kind == "name" and not depth:
            variable = self._program.variable(self._routine, op)
            for _, value in self._program.values(variable) if variable and variable.scope is self._routine else ():
                yield from self._tasks(value, start, loop, 1)
        elif op.kind != "assign":
            for part in op.parts:
                yield from self._tasks(part, start, op if op.kind == "loop" else loop, depth)

    def _entry(self, kind: EntryKind, callee: Op, arguments: list[Op], start: Op, loop: Op | None) -> Iterator[Entry]:
        if callee.kind == "call" and callee.parts[0].text == "bind":
            callee = callee.parts[0].parts[0] if callee.parts[0].parts else callee
        elif callee.kind == "call" and self._program.origin(self._routine, callee.parts[0]) == "functools.partial":
            callee, arguments = callee.parts[min(1, len(callee.parts) - 1)], [*callee.parts[2:], *arguments]
        # What a loop makes anew for each run is not shared among them.
        fresh = {op.parts[0].text for op in (loop.walk() if loop else ()) if op.kind == "assign"}
        for target in self._program.targets(self._routine, callee)[:1]:
            routine, given = target.routine, {}
            if callee.kind == "attribute" and routine.function.receiver:
                given[routine.function.receiver] = callee.parts[0]
            given |= by_parameter(routine.function, arguments)
            places = {n: self._places.of(op) for n, op in given.items() if chain_of(op)[0].text not in fresh}
            bindings = tuple((Variable(routine, name), place) for name, place in places.items() if place)
            repeats = bool(loop) or kind == "handler" or bool(re.search("map|forEach", start.parts[0].text))
            how = f"starts {routine.function.name or 'a function'} as a {'pool job' if kind == 'pool' else kind}"
            yield Entry(routine, kind, Hop(self._routine, start.line, how), bindings, repeats)
