"""Names that libraries and test runners look for, with no declaration that the graph could follow."""

import re
from collections.abc import Iterator

from m1nd_lab.graph.model import Node, Trait
from m1nd_lab.source.roles import role_of

_SCRIPT = (
    "next return throw handleEvent toLocaleString get set has deleteProperty ownKeys apply construct start pull cancel "
    "write close abort transform flush pipe on once emit dispose render connectedCallback disconnectedCallback"
)
_PROTOCOLS = {
    "python": "read read1 readinto readline readlines write writelines flush close aclose seek tell truncate fileno "
    "isatty readable writable seekable closed keys items values get send asend throw athrow acquire release "
    "find_spec create_module exec_module filter format handle emit persistent_id persistent_load _asdict "
    "_repr_html_ _repr_markdown_ _repr_mimebundle_ _repr_pretty_ _ipython_display_ fit predict transform",
    "javascript": _SCRIPT,
    "typescript": _SCRIPT,
    "ruby": "call read write close flush puts print rewind succ to_i to_int to_f to_io to_path to_sym to_json as_json "
    "deconstruct deconstruct_keys marshal_dump marshal_load",
    "java": "readObject writeObject readObjectNoData readResolve writeReplace main",
    "csharp": "GetEnumerator GetAsyncEnumerator MoveNext MoveNextAsync Dispose DisposeAsync Deconstruct GetAwaiter "
    "GetResult Add Select SelectMany Where Main",
    "cpp": "begin end size data swap get lock unlock try_lock push_back push_front insert allocate deallocate",
    "scala": "apply unapply unapplySeq update map flatMap foreach withFilter main",
}
_TESTS = {
    "python": r"test|Test|pytest_|load_tests$|(?:set[uU]p|tear[dD]own)(?:_?(?:[mM]odule|[cC]lass|method|function))?$",
    "go": r"(?:Test|Benchmark|Example|Fuzz)(?![a-z])",
    "ruby": r"test_|setup$|teardown$",
    "php": r"test|\w+Test$",
    "swift": r"test",
    "java": r"Test|\w+(?:Tests?|TestCase|IT)$",
}
_PLAINLY_FOR_TESTS = re.compile(r"test_|pytest_")  # A runner can be pointed at any file.


def conventions_touched(symbol: Node, new_name: str) -> Iterator[str]:
    """A name can matter both when it is given up and when it is taken."""
    if symbol.kind == "function" and symbol.traits & Trait.MEMBER:
        for name in (name for name in (symbol.name, new_name) if name in _PROTOCOLS.get(symbol.language, "").split()):
            yield f"{name} belongs to a standard protocol, so code that is given the object may call it unseen."
    was, now = (_role_for_runner(symbol, name) for name in (symbol.name, new_name))
    if was != now:
        change = f"finds {symbol.name} by its name, and would not take {new_name} for the same"
        yield f"A test runner {change if was else f'would pick up {new_name} by its name'}."


def _role_for_runner(symbol: Node, name: str) -> str | None:
    pattern = _TESTS.get(symbol.language)
    is_searched = role_of(symbol.file_path) != "product" or _PLAINLY_FOR_TESTS.match(name)
    found = re.match(pattern, name) if pattern and is_searched else None
    if not found or (symbol.language == "java" and symbol.kind == "function"):
        return None
    if symbol.language == "java" or found[0].endswith("Test"):
        return "Test"
    return name if found[0] == "pytest_" else found[0]
