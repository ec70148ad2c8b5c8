"""How types flow through Kotlin's standard library. What it shares with Java goes by Java's names."""

from dataclasses import replace

from m1nd_lab.languages.facts import ARRAY, CALL, EACH, INDEX, NEXT, TUPLE
from m1nd_lab.languages.java.jvm import PRIMITIVES, java_library

# A function type with a receiver. It holds the receiver, the result, and the function without its receiver.
RECEIVING, RECEIVER = "receiving", "<receiver>"
DELEGATED = "<delegated>"  # The operator that gives a delegated property's value.

_MUTABLE = ("Iterable", "Iterator", "Collection", "List", "Set", "Map")
_JAVA = java_library({**{f"Mutable{name}": name for name in _MUTABLE}, "MutableMap.MutableEntry": "Map.Entry"})


def _traversal(result: str) -> dict[str, str]:
    """The extensions that iterables, arrays and sequences share. They differ in what they collect into."""
    return {
        EACH: "T",
        "filter filterNot takeWhile dropWhile sortedBy sortedByDescending distinctBy": f"((T) -> ?) -> {result}<T>",
        "filterNotNull take drop takeLast dropLast distinct sorted reversed shuffled": f"() -> {result}<T>",
        "plus minus": f"() -> {result}<T>",
        "sortedWith": f"((T, T) -> ?) -> {result}<T>",
        "filterIsInstance": f"() -> {result}<Given>",
        "filterIndexed": f"((int, T) -> ?) -> {result}<T>",
        "map mapNotNull": f"((T) -> U) -> {result}<U>",
        "mapIndexed mapIndexedNotNull": f"((int, T) -> U) -> {result}<U>",
        "flatMap": f"((T) -> Each<U>) -> {result}<U>",
        "withIndex": f"() -> {result}<Pair<int, T>>",
        "zip": f"(Each<U>) -> {result}<Pair<T, U>>",
        "onEach": "((T) -> ?) -> Self",
        "forEach sumOf sumBy maxOf minOf sortBy associate removeAll retainAll": "((T) -> ?) -> ?",
        "forEachIndexed": "((int, T) -> ?) -> ?",
        "any all none": "((T) -> ?) -> boolean",
        "count indexOfFirst indexOfLast": "((T) -> ?) -> int",
        "first last single find findLast firstOrNull lastOrNull singleOrNull": "((T) -> ?) -> T",
        "maxBy minBy maxByOrNull minByOrNull random elementAt getOrNull getOrElse": "((T) -> ?) -> T",
        "firstNotNullOf firstNotNullOfOrNull": "((T) -> U) -> U",
        "fold": "(U, (U, T) -> ?) -> U",
        "reduce": "((T, T) -> ?) -> T",
        "partition": "((T) -> ?) -> Pair<List<T>, List<T>>",
        "groupBy": "((T) -> K) -> Map<K, List<T>>",
        "associateBy": "((T) -> K) -> Map<K, T>",
        "associateWith": "((T) -> V) -> Map<T, V>",
        "joinToString": "((T) -> ?) -> String; (?, (T) -> ?) -> String; (?, ?, ?, (T) -> ?) -> String",
        "toList toMutableList asList asIterable orEmpty asReversed": "() -> List<T>",
        "toSet toMutableSet toHashSet": "() -> Set<T>",
        "toTypedArray copyOf": f"() -> {ARRAY}<T>",
        "asSequence": "() -> Sequence<T>",
        "size lastIndex": "int",
        "isNotEmpty isNullOrEmpty": "() -> boolean",
    }


LIBRARY = replace(
    _JAVA,
    types={
        **_JAVA.types,
        f"{RECEIVING}<S, R, F>": {RECEIVER: "S", CALL: "F"},
        f"function {RECEIVING}": {"invoke": "() -> ?"},
        f"Iterable {ARRAY}<T>": _traversal("List"),
        "Sequence<T>": _traversal("Sequence"),
        "Collection<E>": {"size": "int"},
        "List<E>": {f"{INDEX} 0 1 2 3": "E", "removeAt removeFirst removeLast": "() -> E"},
        "Map<A, B>": {
            EACH: "Map.Entry<A, B>",
            INDEX: "B",
            "getValue getOrPut getOrElse": "() -> B",
            "keys": "Set<A>",
            "values": "Collection<B>",
            "entries": "Set<Map.Entry<A, B>>",
            "size": "int",
            "forEach any all none count": "((Map.Entry<A, B>) -> ?) -> ?",
            "map mapNotNull": "((Map.Entry<A, B>) -> U) -> List<U>",
            "mapValues": "((Map.Entry<A, B>) -> U) -> Map<A, U>",
            "filter filterNot": "((Map.Entry<A, B>) -> ?) -> Self",
            "filterValues": "((B) -> ?) -> Self",
            "filterKeys toMap toMutableMap toSortedMap": "((A) -> ?) -> Self",
        },
        "Map.Entry<A, B>": {"key 0": "A", "value 1": "B"},
        f"Pair Triple {TUPLE}<A, B, C>": {"first 0": "A", "second 1": "B", "third 2": "C"},
        "Lazy<T>": {f"value {DELEGATED}": "T"},
        "Result<T>": {"getOrNull getOrThrow getOrElse getOrDefault": "() -> T", "onSuccess": "((T) -> ?) -> Self"},
        "String CharSequence<T>": {
            f"{EACH} {INDEX}": "char",
            "length": "int",
            "trimIndent trimMargin trimStart trimEnd lowercase uppercase removePrefix removeSuffix": "() -> String",
            "substringBefore substringAfter substringBeforeLast substringAfterLast padStart padEnd": "() -> String",
        },
        "String": {"split lines": "() -> List<String>", "toByteArray": f"() -> {ARRAY}<byte>"},
        f"String {' '.join(PRIMITIVES.values())}": {f"to{name}": f"() -> {java}" for name, java in PRIMITIVES.items()},
        "byte short int long": {"and or xor shl shr ushr inv coerceAtLeast coerceAtMost coerceIn": "() -> Self"},
        "Enum<E>": {"name": "String", "ordinal": "int"},
        "Exception Error: Throwable": {},
        "RuntimeException IOException: Exception": {},
        "IllegalStateException IllegalArgumentException: RuntimeException": {},
        "Throwable": {"message": "String", "cause": "Throwable"},
    },
    functions={
        **_JAVA.functions,
        "listOf mutableListOf arrayListOf listOfNotNull": "(T) -> List<T>; () -> List<Given>",
        "setOf mutableSetOf hashSetOf linkedSetOf": "(T) -> Set<T>; () -> Set<Given>",
        "arrayOf": f"(T) -> {ARRAY}<T>; () -> {ARRAY}<Given>",
        "sequenceOf": "(T) -> Sequence<T>",
        "generateSequence": "(T, (T) -> ?) -> Sequence<T>",
        "emptyList": "() -> List<Given>",
        "arrayOfNulls emptyArray": f"() -> {ARRAY}<Given>",
        "mapOf mutableMapOf hashMapOf linkedMapOf": "(Pair<K, V>) -> Map<K, V>",
        "List": "(?, (int) -> T) -> List<T>",
        ARRAY: f"(?, (int) -> T) -> {ARRAY}<T>",
        "WeakReference SoftReference": "(T) -> WeakReference<T>",
        "Pair": "(A, B) -> Pair<A, B>",
        "lazy": "(() -> T) -> Lazy<T>; (?, () -> T) -> Lazy<T>",
        "run": "(() -> T) -> T",
        "runCatching": "(() -> T) -> Result<T>",
        "synchronized": "(?, () -> T) -> T",
        "repeat": "(?, (int) -> ?) -> ?",
        "require check assert": "(?, () -> ?) -> ?",
        "requireNotNull checkNotNull minOf maxOf": "(T, () -> ?) -> T",
        "buildString": f"({RECEIVING}<StringBuilder, ?, () -> ?>) -> String",
    },
    operators={
        CALL: ("invoke()",),
        EACH: ("iterator()",),
        NEXT: ("next()",),
        INDEX: ("get()",),
        DELEGATED: ("getValue()",),
    },
)
