"""How types flow through PHP's standard library. Functions and methods are in lower case."""

from m1nd_lab.languages.facts import ARRAY, CALL, EACH, INDEX, NEXT
from m1nd_lab.languages.library import Library, Shape, each

LIBRARY = Library(
    canonical=lambda name: name,
    is_type=lambda name: name.rpartition(".")[2][:1].isupper(),
    shapes=each(Shape.MARKER, "stdClass"),
    types={
        f"{ARRAY}<V>": {f"{EACH} {INDEX}": "V"},
        "Traversable<K, V>": {EACH: "V"},
        "IteratorAggregate<K, V>: Traversable": {"getiterator": "() -> Iterator<K, V>"},
        "Iterator Generator<K, V>: Traversable": {
            "current": "() -> V",
            "key": "() -> K",
            "next rewind valid": "() -> ?",
        },
        "ArrayAccess<K, V>": {INDEX: "V", "offsetget": "() -> V", "offsetset offsetexists offsetunset": "() -> ?"},
        "ArrayIterator<K, V>: Iterator ArrayAccess": {},
        "ArrayObject WeakMap<K, V>: IteratorAggregate ArrayAccess": {},
        "SplDoublyLinkedList SplQueue SplStack SplFixedArray SplHeap SplMinHeap SplMaxHeap<V>": {
            f"{EACH} {INDEX}": "V",
            "current top bottom pop shift dequeue extract": "() -> V",
        },
        "SplObjectStorage<K, V>": {EACH: "K", INDEX: "V", "current": "() -> K"},
        "WeakReference<V>": {"get": "() -> V"},
        "Throwable": {
            "getmessage getcode getfile getline gettrace gettraceasstring": "() -> ?",
            "getprevious": "() -> Throwable",
        },
        "Exception Error ErrorException RuntimeException LogicException InvalidArgumentException: Throwable": {},
    },
    functions={
        "array_map": f"((T) -> U, Each<T>) -> {ARRAY}<U>",
        "array_filter array_walk usort uasort": f"(Each<T>, (T, T) -> ?) -> {ARRAY}<T>",
        "array_reduce": "(Each<T>, (?, T) -> U) -> U",
        "array_find": "(Each<T>, (T) -> ?) -> T",
        "array_values array_reverse array_slice array_splice array_unique array_diff array_diff_key array_intersect "
        "array_intersect_key iterator_to_array": f"(Each<T>) -> {ARRAY}<T>",
        "array_merge array_replace": f"(Each<T>, Each<T>, Each<T>) -> {ARRAY}<T>",
        "array_pop array_shift array_first array_last current reset end next prev": "(Each<T>) -> T",
        "call_user_func call_user_func_array": "(() -> T) -> T",
        "Closure.fromcallable Closure.bind": "(T) -> T",
        "WeakReference.create": "(T) -> WeakReference<T>",
    },
    operators={CALL: ("__invoke()",), INDEX: ("offsetget()",), EACH: ("getiterator()",), NEXT: ("current()",)},
    has_extensions=True,
    has_mixins=True,
    conversions={ARRAY: ()},
)
