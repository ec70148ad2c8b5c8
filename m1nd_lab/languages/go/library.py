"""How types flow through Go's own types and its few generic library functions."""

from m1nd_lab.languages.facts import ARRAY, EACH, INDEX
from m1nd_lab.languages.library import Library, Shape, each

_BASIC_TYPES = """bool string byte rune uintptr int int8 int16 int32 int64 uint uint8 uint16 uint32 uint64 float32
    float64 complex64 complex128"""
_PREDECLARED = frozenset(
    f"""{_BASIC_TYPES} any comparable error append cap clear close complex copy delete imag len make max min new panic
    print println real recover""".split()
)

LIBRARY = Library(
    builtin=lambda name: name if name in _PREDECLARED else None,
    canonical=lambda name: name.rpartition("/")[2],
    is_exported=lambda name: name[:1].isupper(),
    shapes=each(Shape.ANYTHING, "any comparable"),
    types={
        f"{ARRAY}<T>": {EACH: "int", INDEX: "T"},
        "map<K, V>": {EACH: "K", INDEX: "V"},
        "chan iter.Seq<T>": {EACH: "T"},
        "iter.Seq2<K, V>": {EACH: "K", INDEX: "V"},
        "atomic.Pointer<T>": {"Load Swap": "() -> T"},
    },
    functions={
        "append min max slices.Clone slices.Delete slices.DeleteFunc slices.Insert slices.Compact": "(T) -> T",
        "slices.Concat maps.Clone cmp.Or": "(T) -> T",
        "maps.Values": "(map<K, V>) -> iter.Seq<V>",
        "slices.Collect slices.Sorted": f"(Each<T>) -> {ARRAY}<T>",
    },
    stays_outside=True,
    conversions=dict.fromkeys([*_BASIC_TYPES.split(), "?"], ()),
    has_extensions=True,
    is_structural=True,
)
