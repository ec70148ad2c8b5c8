"""Which members a file uses on each value, and which of those can tell the value's type."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from importlib import import_module

from m1nd_lab.graph.model import ASSIGNED
from m1nd_lab.languages import facts as f

_STANDARD_TYPES = {
    "builtins": "str bytes list dict set int float property BaseException",
    "argparse": "ArgumentParser",
    "asyncio": "AbstractEventLoop Condition Event StreamReader StreamWriter Task Transport",
    "collections": "deque OrderedDict",
    "concurrent.futures": "Executor Future",
    "datetime": "datetime timedelta",
    "email.message": "Message",
    "io": "BytesIO TextIOWrapper",
    "logging": "Logger",
    "multiprocessing": "Process",
    "pathlib": "Path",
    "queue": "Queue",
    "re": "Match Pattern",
    "selectors": "BaseSelector",
    "socket": "socket",
    "sqlite3": "Connection Cursor",
    "subprocess": "Popen",
    "threading": "Thread",
    "types": "GeneratorType AsyncGeneratorType",
    "urllib.parse": "ParseResult",
}


def usage_in(facts: f.Facts) -> dict[int, tuple[str, ...]]:
    """A method that passes a call on to its namesake shows a wrapper, and nothing of what it wraps."""
    expressions, definitions = facts.expressions, facts.definitions
    used: dict[int, set[str]] = defaultdict(set)
    passed_on: set[int] = set()
    for site in facts.sites:
        member = expressions[site.expression]
        if type(member) is f.Member and member.of and site.arguments != ASSIGNED:
            if site.owner != f.FILE and definitions[site.owner].name == site.name:
                passed_on.add(site.expression)
            used[member.of].add(member.name)
    for position in passed_on:
        if type(member := expressions[position]) is f.Member and _is_own_field(expressions, member.of):
            used[member.of].discard(member.name)
    return {
        position: tuple(sorted(names))
        for position, names in used.items()
        if len(names) > 1
        and type(expressions[position]) not in (f.Receiver, f.Super)
        and _is_one_value(expressions, position)
    }


def is_telling(member: str) -> bool:
    return member not in _standard_members()


@cache
def _standard_members() -> frozenset[str]:
    members: set[str] = set()
    for module, names in _STANDARD_TYPES.items():
        with suppress(ImportError):
            members.update(member for name in names.split() for member in dir(getattr(import_module(module), name)))
    return frozenset(members)


def _is_own_field(expressions: Sequence[f.Expression], position: int) -> bool:
    field = expressions[position]
    return type(field) is f.Member and type(expressions[field.of]) is f.Receiver


def _is_one_value(expressions: Sequence[f.Expression], position: int) -> bool:
    """Expressions that are built on `UNKNOWN`, or on a literal's type, look alike and have nothing in common."""
    while position:
        expression = expressions[position]
        if isinstance(expression, f.Call | f.Subscript):
            if any(not a or type(expressions[a]) is f.Builtin for a in expression.arguments):
                return False
            position = expression.callee if isinstance(expression, f.Call) else expression.of
        elif isinstance(expression, f.Member | f.Element | f.Part | f.Operated):
            position = expression.of
        else:
            return type(expression) is not f.Nothing
    return False
