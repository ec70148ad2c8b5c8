"""How types flow through Python's standard library."""

import builtins
import re

from m1nd_lab.languages.facts import CALL, EACH, ENTER, INDEX, NEW, NEXT, READ, TUPLE
from m1nd_lab.languages.library import Library, Shape, each
from m1nd_lab.languages.python.usage import is_telling

STR, BYTES, NUMBER, BOOL = "builtins.str", "builtins.bytes", "builtins.int", "builtins.bool"
LIST, SET, DICT = "builtins.list", "builtins.set", "builtins.dict"
ITERATOR, RESOURCE = "typing.Iterator", "typing.ContextManager"

# IPython and the site module add names to `builtins`, and the graph must not depend on who builds it.
_ADDED_AT_RUN_TIME = {"_", "display", "get_ipython", "__IPYTHON__", "exit", "quit", "help", "execfile", "runfile"}
_BUILTINS = frozenset(dir(builtins)) - _ADDED_AT_RUN_TIME
_ALIASES = re.compile(r"^(?:typing_extensions|collections\.abc)\.")


def _in(module: str, names: str) -> str:
    return "".join(f"{module}.{name} " for name in names.split())


def _builtin_type(name: str) -> type | None:
    found = getattr(builtins, name.removeprefix("builtins."), None) if name.startswith("builtins.") else None
    return found if isinstance(found, type) else None


def _is_type(name: str) -> bool:
    if name.startswith("builtins."):
        return _builtin_type(name) not in (None, type, super, object, property)
    return name.rpartition(".")[2][:1].isupper() and name not in ("typing.TypeVar", "typing.NewType")


def _has_member(type_name: str, member: str) -> bool | None:
    known = tuple if type_name == TUPLE else _builtin_type(type_name)
    return None if known is None else hasattr(known, member)


LIBRARY = Library(
    builtin=lambda name: f"builtins.{name}" if name in _BUILTINS else None,
    canonical=lambda name: _ALIASES.sub("typing.", name),
    is_type=_is_type,
    has_member=_has_member,
    is_exported=lambda name: not name.startswith("_"),
    shapes={
        **each(Shape.TUPLE, "builtins.tuple typing.Tuple"),
        **each(Shape.UNION, _in("typing", "Union Optional")),
        **each(Shape.WRAPPER, _in("typing", "Annotated ClassVar Final Awaitable Required NotRequired")),
        **each(Shape.WRAPPER, "dataclasses.InitVar"),
        **each(Shape.CLASS, "builtins.type typing.Type"),
        **each(Shape.ANYTHING, _in("typing", "Any Callable Coroutine Self TypeAlias")),
        **each(Shape.MARKER, "builtins.object typing.Generic typing.Protocol abc.ABC"),
        **each(Shape.ENUMERATION, _in("enum", "Enum IntEnum StrEnum Flag IntFlag")),
    },
    types={
        "typing.Iterable<T>": {EACH: "T"},
        _in("typing", "Iterator Generator Collection Reversible KeysView ValuesView") + "<T>: typing.Iterable": {},
        _in("typing", "AsyncIterable AsyncIterator AsyncGenerator") + "<T>: typing.Iterable": {},
        "typing.Sequence typing.AbstractSet<T>: typing.Collection": {INDEX: "T"},
        "typing.MutableSequence typing.MutableSet<T>: typing.Sequence": {"pop": "() -> T"},
        f"{LIST} {SET} builtins.frozenset collections.deque {_in('typing', 'List Set FrozenSet Deque')}"
        "<T>: typing.MutableSequence": {"popleft": "() -> T", "copy union intersection difference": "() -> Self"},
        "typing.Mapping<K, V>: typing.Collection": {
            INDEX: "V",
            "get": "(?) -> V; (?, D) -> V | D",
            "keys": "() -> typing.Iterable<K>",
            "values": "() -> typing.Iterable<V>",
            "items": "() -> typing.Iterable<tuple<K, V>>",
        },
        "typing.MutableMapping<K, V>: typing.Mapping": {"pop setdefault": "(?) -> V; (?, D) -> V | D"},
        f"{DICT} {_in('collections', 'defaultdict OrderedDict ChainMap')}"
        f"{_in('typing', 'Dict DefaultDict OrderedDict')}<K, V>: typing.MutableMapping": {"copy": "() -> Self"},
        f"{RESOURCE} typing.AsyncContextManager "
        f"{_in('contextlib', 'AbstractContextManager AbstractAsyncContextManager')}<T>": {ENTER: "T"},
        "io.IOBase": {ENTER: "Self"},
        STR: {
            "join format lower upper strip lstrip rstrip replace title removeprefix removesuffix": f"() -> {STR}",
            "split rsplit splitlines": f"() -> {LIST}<{STR}>",
            "encode": f"() -> {BYTES}",
        },
        BYTES: {"decode": f"() -> {STR}"},
        "re.Pattern": {"match search fullmatch": "() -> re.Match"},
    },
    functions={
        _in("builtins", "staticmethod classmethod") + _in("copy", "copy deepcopy replace"): "(T) -> T",
        "dataclasses.replace functools.partial functools.partialmethod weakref.proxy": "(T) -> T",
        "builtins.type": "(T) -> TypeOf<T>; (?, ?, ?) -> ?",
        "typing.cast": "(TypeOf<T>, ?) -> T",
        "builtins.next builtins.anext": "(Each<T>) -> T; (Each<T>, D) -> T | D",
        _in("builtins", "list set frozenset tuple sorted reversed iter"): f"(Each<T>) -> {LIST}<T>",
        "builtins.enumerate": f"(Each<T>) -> {LIST}<tuple<?, T>>",
        "builtins.zip": f"() -> {LIST}; (Each<A>, Each<B>) -> {LIST}<tuple<A, B>>; "
        f"(Each<A>, Each<B>, Each<C>) -> {LIST}<tuple<A, B, C>>",
        _in("builtins", "repr format chr hex") + "re.sub re.escape json.dumps": f"() -> {STR}",
        _in("os.path", "join abspath dirname basename normpath realpath relpath expanduser"): f"() -> {STR}",
        _in("builtins", "len ord hash id"): f"() -> {NUMBER}",
        "builtins.open": "() -> io.IOBase",
        "re.compile": "() -> re.Pattern",
        _in("re", "match search fullmatch"): "() -> re.Match",
        "logging.getLogger": "() -> logging.Logger",
        "collections.deque": "() -> collections.deque",
        "collections.defaultdict": f"() -> {DICT}",
    },
    operators={
        CALL: ("__call__",),
        INDEX: ("__getitem__",),
        READ: ("__get__",),
        NEW: ("__init__",),
        ENTER: ("__enter__", "__aenter__"),
        EACH: ("__iter__", "__aiter__"),
        NEXT: ("__next__", "__anext__"),
    },
    conversions=dict.fromkeys((STR, BYTES, NUMBER, BOOL, TUPLE, "re.Pattern", "re.Match"), ()),
    is_telling=is_telling,
    class_member="__class__",
)
