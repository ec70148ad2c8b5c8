"""How types flow through pointers and the standard library. A pointer is an array, and a reference is its target."""

import re

from m1nd_lab.languages.c.system import is_standard
from m1nd_lab.languages.facts import ARRAY, CALL, DEREFERENCE, EACH, INDEX, NEXT
from m1nd_lab.languages.library import Library, Overloading, Shape, each

ARROW, PLUS, MINUS, SHIFT = "operator->", "operator+", "operator-", "operator<<"

_SMALL = ("bool", "char", "int8_t", "uint8_t", "short", "uint16_t")
_NUMBERS = ("int", "double", "unsigned", "long", "size_t", "float", *_SMALL)
_SPELLINGS = {
    **dict.fromkeys(("int32_t", "signed"), "int"),
    **dict.fromkeys(("int64_t", "ssize_t", "ptrdiff_t", "intptr_t", "off_t", "time_t", "long long"), "long"),
    **dict.fromkeys(("uint64_t", "uintptr_t", "unsigned long", "unsigned long long"), "size_t"),
    "uint32_t": "unsigned",
    "int16_t": "short",
    "unsigned short": "uint16_t",
    "unsigned char": "uint8_t",
    "signed char": "int8_t",
    "basic_string": "string",
}
_MAPS = "map multimap unordered_map unordered_multimap flat_hash_map"
_SETS = "set multiset unordered_set unordered_multiset flat_hash_set"
_SEQUENCES = "vector deque list forward_list std_array span initializer_list"
_ITERATOR = re.compile(r"(\w+)\.(?:const_)?(?:reverse_)?iterator")
_POINTS = f"{DEREFERENCE} {ARROW} {INDEX}"
_ENDS = "begin end cbegin cend rbegin rend crbegin crend"
_SEARCHES = "find lower_bound upper_bound erase"


def canonical(name: str) -> str:
    """One spelling for a standard type, with or without its namespace."""
    if name == "std.array":
        return "std_array"
    name = re.sub(r"^(?:std|boost|absl)\.(?:pmr\.|tr1\.)?", "", name)
    if iterator := _ITERATOR.fullmatch(name):
        return "map_iterator" if iterator[1].endswith("map") else "iterator"
    return _SPELLINGS.get(name, name)


LIBRARY = Library(
    builtin=canonical,
    canonical=canonical,
    is_standard=is_standard,
    is_type=frozenset(
        f"string string_view unique_ptr shared_ptr optional pair {_SEQUENCES} {_MAPS}".split()
    ).__contains__,
    shapes=each(Shape.WRAPPER, "function remove_reference_t remove_cv_t remove_const_t decay_t")
    | each(Shape.MARKER, "noncopyable")
    | each(Shape.TUPLE, "tuple"),
    types={
        f"{ARRAY}<T>": {f"{_POINTS} {EACH}": "T", PLUS: "Self"},
        " ".join(_NUMBERS): {f"{PLUS} {MINUS} {SHIFT}": "Self"},
        "unique_ptr shared_ptr auto_ptr scoped_ptr intrusive_ptr QScopedPointer QSharedPointer QPointer<T>": {
            _POINTS: "T",
            "get release data": f"() -> {ARRAY}<T>",
        },
        "weak_ptr<T>": {"lock": "() -> shared_ptr<T>"},
        "enable_shared_from_this<T>": {"shared_from_this": "() -> shared_ptr<T>"},
        "optional expected<T>": {_POINTS: "T", "value value_or emplace": "() -> T", "has_value": "() -> bool"},
        "atomic<T>": {"load exchange": "() -> T"},
        "reference_wrapper future shared_future<T>": {"get": "() -> T"},
        "pair<K, V>": {"first 0": "K", "second 1": "V"},
        "iterator<T>": {f"{_POINTS} {EACH}": "T", PLUS: "Self", "base": "() -> Self"},
        "map_iterator<K, V>": {f"{_POINTS} {EACH}": "pair<K, V>"},
        "container": {"size count length capacity": "() -> size_t", "empty contains": "() -> bool", "clear": "() -> ?"},
        f"{_SEQUENCES} QList QVector<T>: container": {
            f"{EACH} {INDEX}": "T",
            "at front back emplace_back emplace_front first last": "() -> T",
            f"{_ENDS} erase insert emplace": "() -> iterator<T>",
            "data": f"() -> {ARRAY}<T>",
            "push_back push_front": "(T) -> ?",
        },
        "stack queue priority_queue<T>: container": {"top front back": "() -> T"},
        f"{_SETS}<T>: container": {
            EACH: "T",
            f"{_ENDS} {_SEARCHES}": "() -> iterator<T>",
            "insert emplace": "() -> pair<iterator<T>, bool>",
        },
        f"{_MAPS}<K, V>: container": {
            EACH: "pair<K, V>",
            INDEX: "V",
            "at": "() -> V",
            f"{_ENDS} {_SEARCHES}": "() -> map_iterator<K, V>",
            "insert emplace try_emplace insert_or_assign": "() -> pair<map_iterator<K, V>, bool>",
        },
        "string string_view: container": {
            f"{EACH} {INDEX}": "char",
            PLUS: "Self",
            "at front back": "() -> char",
            "c_str data": f"() -> {ARRAY}<char>",
            "substr append assign replace": "() -> Self",
            "find rfind find_first_of find_last_of": "() -> size_t",
        },
        "ostream": {SHIFT: "Self"},
        "ifstream istringstream: istream": {},
        "ofstream ostringstream: ostream": {},
        "fstream stringstream iostream: istream ostream": {},
        "stringstream istringstream ostringstream": {"str": "() -> string"},
    },
    functions={
        "make_unique": "() -> unique_ptr<Given>",
        "make_shared allocate_shared static_pointer_cast dynamic_pointer_cast": "() -> shared_ptr<Given>",
        "make_pair": "(K, V) -> pair<K, V>",
        "make_optional": "(T) -> optional<T>",
        "move forward min max exchange as_const ref cref next prev": "(T) -> T",
        "declval any_cast": "() -> Given",
        "addressof": f"(T) -> {ARRAY}<T>",
        "begin end cbegin cend": "(Each<T>) -> iterator<T>",
        "find min_element max_element lower_bound upper_bound": "(I) -> I",
        "find_if find_if_not remove_if partition": "(Each<T>, ?, (T) -> ?) -> iterator<T>",
        "for_each any_of all_of none_of count_if": "(Each<T>, ?, (T) -> ?) -> ?",
        "transform copy_if": "(Each<T>, ?, ?, (T) -> ?) -> ?",
        "sort stable_sort": "(Each<T>, ?, (T, T) -> ?) -> ?",
        "to_string": "() -> string",
        "strlen": "() -> size_t",
    },
    operators={EACH: ("begin",), NEXT: (DEREFERENCE,), INDEX: ("operator[]",), CALL: ("operator()",)},
    overloading=Overloading.NEAREST,
    conversions={
        **{name: tuple(other for other in _NUMBERS if other != name) for name in _NUMBERS},
        "float": ("double", *(other for other in _NUMBERS if other not in ("float", "double"))),
        "string": ("string_view",),
        ARRAY: ("bool",),
    },
    value_types=(*_NUMBERS, "va_list"),
    converts_implicitly=True,
    generics_fit_exactly=True,
    finds_by_arguments=True,
    promotions=("double", "float", "size_t", "long", "unsigned", "int", *_SMALL),
    imports_namespaces=True,
    has_extensions=True,
)
