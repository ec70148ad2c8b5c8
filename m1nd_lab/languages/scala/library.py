"""How types flow through Scala's standard library. What it shares with Java goes by Java's names."""

from dataclasses import replace

from m1nd_lab.languages.facts import ARRAY, CALL, EACH, NEXT, TUPLE
from m1nd_lab.languages.java.jvm import PRIMITIVES, java_library
from m1nd_lab.languages.library import Shape, each

_JAVA = java_library({"AnyRef": "Object"})
_SEQUENCES = "List Vector IndexedSeq LinearSeq LazyList Stream ArraySeq Buffer ArrayBuffer ListBuffer Queue Stack"


def matched_part(extractor: str, position: int) -> str:
    """The operator that gives what a standard pattern, such as `Some(x)`, binds at a position."""
    return f"<{extractor}{position}>"


def _traversal(item: str, result: str) -> dict[str, str]:
    """What collections and options share. They differ in what they hold, and in what they map to."""
    return {
        EACH: item,
        "head last max min": item,
        "headOption lastOption": f"Option<{item}>",
        "tail init reverse distinct sorted toSeq view": "Self",
        "take drop takeRight dropRight slice ++ ++: + - -- :+ +: :: ::: += ++= diff updated": "() -> Self",
        "filter filterNot withFilter takeWhile dropWhile sortBy distinctBy": f"(({item}) -> ?) -> Self",
        "sortWith": f"(({item}, {item}) -> ?) -> Self",
        "map collect": f"(({item}) -> U) -> {result}<U>",
        "flatMap": f"(({item}) -> Each<U>) -> {result}<U>",
        "collectFirst": f"(({item}) -> U) -> Option<U>",
        "foreach": f"(({item}) -> ?) -> void",
        "exists forall": f"(({item}) -> ?) -> boolean",
        "count indexWhere": f"(({item}) -> ?) -> int",
        "find findLast": f"(({item}) -> ?) -> Option<{item}>",
        "maxBy minBy": f"(({item}) -> ?) -> {item}",
        "reduce reduceLeft reduceRight": f"(({item}, {item}) -> ?) -> {item}",
        "foldLeft": f"(U) -> ((U, {item}) -> ?) -> U",
        "foldRight": f"(U) -> (({item}, U) -> ?) -> U",
        "partition span splitAt": f"(({item}) -> ?) -> {TUPLE}<Self, Self>",
        "groupBy": f"(({item}) -> U) -> Map<U, Self>",
        "zip": f"(Each<U>) -> Seq<{TUPLE}<{item}, U>>",
        "zipWithIndex": f"Seq<{TUPLE}<{item}, int>>",
        "toList toVector toIndexedSeq toBuffer toStream": f"List<{item}>",
        "toSet": f"Set<{item}>",
        "toArray": f"{ARRAY}<{item}>",
        "iterator": f"Iterator<{item}>",
        "asScala asJava": "Self",
        "mkString": "() -> String",
        "size length": "() -> int",
        "isEmpty nonEmpty contains": "() -> boolean",
    }


LIBRARY = replace(
    _JAVA,
    shapes={
        **each(Shape.FUNCTION, "Function0 Function1 Function2 Function3 PartialFunction"),
        **each(Shape.TUPLE, "Tuple2 Tuple3"),
        **each(Shape.MARKER, "AnyVal Product Serializable"),
        "Nothing": Shape.ANYTHING,
    },
    types={
        **_JAVA.types,
        f"Iterable Iterator Collection {ARRAY}<T>": _traversal("T", "List"),
        "Traversable TraversableOnce IterableOnce Seq<T>: Iterable": {},
        f"{_SEQUENCES}<T>: Seq": {},
        f"Seq {ARRAY}<T>": {
            f"{CALL} apply": "(?) -> T",
            f"{matched_part('::', 0)} {matched_part('+:', 0)} {matched_part(':+', 1)}": "T",
            " ".join(matched_part(name, at) for name in ("List", "Seq", "Vector", "Array") for at in range(4)): "T",
            f"{matched_part('::', 1)} {matched_part('+:', 1)} {matched_part(':+', 0)}": "Self",
        },
        "Option Try Future<T>": {
            **_traversal("T", "Option"),
            f"get {matched_part('Some', 0)} {matched_part('Success', 0)} orNull": "T",
            "getOrElse": "() -> T",
            "orElse recover recoverWith": "() -> Self",
            "fold": "(U) -> ((T) -> ?) -> U",
            "toOption": "Option<T>",
            "isDefined": "boolean",
        },
        "Some<T>: Option": {},
        "Either<L, R>": {
            f"{EACH} {matched_part('Right', 0)}": "R",
            matched_part("Left", 0): "L",
            "map": "((R) -> U) -> Either<L, U>",
            "flatMap": "((R) -> U) -> U",
            "foreach exists forall": "((R) -> ?) -> ?",
            "fold": "((L) -> ?, (R) -> U) -> U",
            "getOrElse": "() -> R",
            "toOption": "Option<R>",
        },
        "Map<A, B>": {
            **_traversal(f"{TUPLE}<A, B>", "List"),
            f"{CALL} apply getOrElse getOrElseUpdate": "(?) -> B",
            "get remove": "() -> Option<B>",
            "keys keySet keysIterator": "Set<A>",
            "values valuesIterator": "Iterable<B>",
            "mapValues": "((B) -> U) -> Map<A, U>",
            "toMap": "Self",
        },
        f"{TUPLE}<A, B, C, D>": {"_1": "A", "_2": "B", "_3": "C", "_4": "D"},
        "String<T>": {"+ * stripMargin stripPrefix stripSuffix format mkString take drop": "() -> String"},
        f"String {' '.join(PRIMITIVES.values())}": {f"to{name}": java for name, java in PRIMITIVES.items()},
        "int long float double": {"+ - * / % & | ^ << >> max min abs": "() -> Self", "< > <= >=": "() -> boolean"},
        "int": {"to until": "() -> Seq<int>"},
    },
    functions={
        **_JAVA.functions,
        f"Seq {_SEQUENCES}": "(T) -> List<T>; () -> List<Given>",
        " ".join(f"{name}.empty" for name in ("Seq", *_SEQUENCES.split())): "() -> List<Given>",
        "Set": "(T) -> Set<T>; () -> Set<Given>",
        ARRAY: f"(T) -> {ARRAY}<T>",
        "Some Option Try Future Future.successful": "(T) -> Option<T>",
        "identity locally": "(T) -> T",
    },
    operators={CALL: ("apply()",), EACH: ("iterator()",), NEXT: ("next()",)},
    conversions={**_JAVA.conversions, "String": (*_JAVA.conversions["String"], "Seq", "Iterable")},
    converts_implicitly=True,
    calls_without_parentheses=True,
)
