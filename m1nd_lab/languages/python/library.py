"""How types flow through Python's standard library."""

import builtins
import re
from typing import TypeVar

from m1nd_lab.languages.language import Gives, Library, Shape

STR, BYTES, NUMBER, BOOL = "builtins.str", "builtins.bytes", "builtins.int", "builtins.bool"
LIST, SET, DICT, TUPLE = "builtins.list", "builtins.set", "builtins.dict", "builtins.tuple"
ITERATOR, RESOURCE = "typing.Iterator", "typing.ContextManager"

# IPython and the site module add names to `builtins`, and the graph must not depend on who builds it.
_ADDED_AT_RUN_TIME = {"_", "display", "get_ipython", "__IPYTHON__", "exit", "quit", "help", "execfile", "runfile"}
_BUILTINS = frozenset(dir(builtins)) - _ADDED_AT_RUN_TIME
_ALIASES = re.compile(r"^(?:typing_extensions|collections\.abc)\.")
_Value = TypeVar("_Value")


def _each(value: _Value, module: str, names: str) -> dict[str, _Value]:
    return {f"{module}.{name}": value for name in names.split()}


def _methods(value: Gives | str, owner: Shape | str, names: str) -> dict[tuple[Shape | str, str], Gives | str]:
    return {(owner, name): value for name in names.split()}


def _builtin_type(name: str) -> type | None:
    found = getattr(builtins, name.removeprefix("builtins."), None) if name.startswith("builtins.") else None
    return found if isinstance(found, type) else None


def _is_type(name: str) -> bool:
    if name.startswith("builtins."):
        return _builtin_type(name) not in (None, type, super, object, property)
    return name.rpartition(".")[2][:1].isupper() and name not in ("typing.TypeVar", "typing.NewType")


def _has_member(type_name: str, member: str) -> bool | None:
    known = _builtin_type(type_name)
    return None if known is None else hasattr(known, member)


LIBRARY = Library(
    builtin=lambda name: f"builtins.{name}" if name in _BUILTINS else None,
    canonical=lambda name: _ALIASES.sub("typing.", name),
    is_type=_is_type,
    has_member=_has_member,
    is_exported=lambda name: not name.startswith("_"),
    overridable=lambda name: not name.startswith("__") or name.endswith("__"),
    shapes={
        **_each(Shape.SEQUENCE, "builtins", "list set frozenset"),
        **_each(Shape.SEQUENCE, "collections", "deque"),
        **_each(Shape.SEQUENCE, "typing", "List Set FrozenSet Deque Sequence MutableSequence AbstractSet MutableSet"),
        **_each(Shape.SEQUENCE, "typing", "Iterable Iterator Generator Collection Reversible KeysView ValuesView"),
        **_each(Shape.SEQUENCE, "typing", "AsyncIterable AsyncIterator AsyncGenerator"),
        **_each(Shape.MAPPING, "builtins", "dict"),
        **_each(Shape.MAPPING, "collections", "defaultdict OrderedDict ChainMap"),
        **_each(Shape.MAPPING, "typing", "Dict DefaultDict OrderedDict Mapping MutableMapping"),
        **_each(Shape.TUPLE, "builtins", "tuple"),
        **_each(Shape.TUPLE, "typing", "Tuple"),
        **_each(Shape.RESOURCE, "typing", "ContextManager AsyncContextManager"),
        **_each(Shape.RESOURCE, "contextlib", "AbstractContextManager AbstractAsyncContextManager"),
        **_each(Shape.UNION, "typing", "Union Optional"),
        **_each(Shape.WRAPPER, "typing", "Annotated ClassVar Final Awaitable Required NotRequired"),
        **_each(Shape.WRAPPER, "dataclasses", "InitVar"),
        **_each(Shape.CLASS, "builtins", "type"),
        **_each(Shape.CLASS, "typing", "Type"),
        **_each(Shape.ANYTHING, "typing", "Any Callable Coroutine Self TypeAlias"),
        **_each(Shape.MARKER, "builtins", "object"),
        **_each(Shape.MARKER, "typing", "Generic Protocol"),
        **_each(Shape.MARKER, "abc", "ABC"),
        **_each(Shape.ENUMERATION, "enum", "Enum IntEnum StrEnum Flag IntFlag"),
    },
    functions={
        **_each(Gives.SAME, "builtins", "staticmethod classmethod"),
        **_each(Gives.SAME, "copy", "copy deepcopy replace"),
        **_each(Gives.SAME, "dataclasses", "replace"),
        **_each(Gives.SAME, "functools", "partial partialmethod"),
        **_each(Gives.SAME, "weakref", "proxy"),
        **_each(Gives.CLASS, "builtins", "type"),
        **_each(Gives.INSTANCE, "typing", "cast"),
        **_each(Gives.ELEMENT, "builtins", "next anext"),
        **_each(Gives.ELEMENTS, "builtins", "list set frozenset tuple sorted reversed iter"),
        **_each(Gives.NUMBERED, "builtins", "enumerate"),
        **_each(Gives.ZIPPED, "builtins", "zip"),
        **_each(STR, "builtins", "repr format chr hex"),
        **_each(STR, "os.path", "join abspath dirname basename normpath realpath relpath expanduser"),
        **_each(STR, "re", "sub escape"),
        **_each(STR, "json", "dumps"),
        **_each(NUMBER, "builtins", "len ord hash id"),
        **_each("io.IOBase", "builtins", "open"),
        **_each("re.Pattern", "re", "compile"),
        **_each("re.Match", "re", "match search fullmatch"),
        **_each("logging.Logger", "logging", "getLogger"),
        **_each("collections.deque", "collections", "deque"),
        **_each(DICT, "collections", "defaultdict"),
    },
    methods={
        **_methods(Gives.ELEMENT, Shape.SEQUENCE, "pop popleft"),
        **_methods(Gives.SAME, Shape.SEQUENCE, "copy union intersection difference"),
        **_methods(Gives.SAME, Shape.MAPPING, "copy"),
        **_methods(Gives.VALUE, Shape.MAPPING, "get pop setdefault"),
        **_methods(Gives.ELEMENTS, Shape.MAPPING, "keys"),
        **_methods(Gives.VALUES, Shape.MAPPING, "values"),
        **_methods(Gives.PAIRS, Shape.MAPPING, "items"),
        **_methods(STR, STR, "join format lower upper strip lstrip rstrip replace title removeprefix removesuffix"),
        **_methods(LIST, STR, "split rsplit splitlines"),
        **_methods(BYTES, STR, "encode"),
        **_methods(STR, BYTES, "decode"),
        **_methods("re.Match", "re.Pattern", "match search fullmatch"),
    },
    sequence=LIST,
    tuple=TUPLE,
    class_member="__class__",
    call_method="__call__",
    index_method="__getitem__",
    read_method="__get__",
    enter_methods=("__enter__", "__aenter__"),
    iterate_methods=("__iter__", "__aiter__"),
    next_methods=("__next__", "__anext__"),
)
