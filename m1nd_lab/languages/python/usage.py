"""Which members can tell an object's class: those that no common standard type has."""

from contextlib import suppress
from functools import cache
from importlib import import_module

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


def is_telling(member: str) -> bool:
    return member not in _standard_members()


@cache
def _standard_members() -> frozenset[str]:
    members: set[str] = set()
    for module, names in _STANDARD_TYPES.items():
        with suppress(ImportError):
            members.update(member for name in names.split() for member in dir(getattr(import_module(module), name)))
    return frozenset(members)
