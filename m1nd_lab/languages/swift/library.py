"""How types flow through Swift's standard library, and the little of Foundation and UIKit that projects extend."""

from m1nd_lab.languages.facts import ARRAY, EACH, INDEX, NEXT
from m1nd_lab.languages.library import Library, Overloading, Shape, each

CLASS_OF = "<class>"
# The names by which extensions know the type arguments of standard types.
GENERICS = {
    **dict.fromkeys(("Array", "ArraySlice", "Set", "Sequence", "Collection", "RandomAccessCollection"), ("Element",)),
    "Dictionary": ("Key", "Value"),
    "Optional": ("Wrapped",),
    "Result": ("Success", "Failure"),
}
_INTEGERS = [f"{sign}Int{bits}" for sign in ("", "U") for bits in ("", 8, 16, 32, 64)]
RAW_TYPES = ("String", "Character", "Double", "Float", *_INTEGERS)

_MODULES = ("Swift", "Foundation", "UIKit", "AppKit", "SwiftUI", "Combine", "Dispatch")
_ALIASES = {"Array": ARRAY, "AnyObject": "Any", "TimeInterval": "Double"}
_PLAIN = ("Equatable", "Hashable", "Comparable", "Codable", "Encodable", "Decodable", "Sendable")


def payload_name(case: str) -> str:
    """The member of an enumeration that is a function of what a case holds."""
    return f"{case}<payload>"


def canonical(name: str) -> str:
    module, _, rest = name.partition(".")
    name = rest if rest and module in _MODULES else name
    return _ALIASES.get(name, name)


def _sequence(item: str) -> dict[str, str]:
    test, listed = f"({item}) -> Bool", f"{ARRAY}<{item}>"
    return {
        f"{EACH} first last": item,
        "count startIndex endIndex": "Int",
        "isEmpty": "Bool",
        "lazy": "Self",
        "first() last() randomElement popLast removeFirst removeLast": f"({test}) -> {item}",
        "min max": f"(({item}, {item}) -> Bool) -> {item}",
        "filter drop prefix suffix dropFirst dropLast reversed shuffled": f"({test}) -> Self",
        "sorted sort": f"(({item}, {item}) -> Bool) -> {listed}",
        "map compactMap": f"(({item}) -> U) -> {ARRAY}<U>",
        "flatMap": f"(({item}) -> Each<U>) -> {ARRAY}<U>",
        "reduce": f"(U, (U, {item}) -> ?) -> U",
        "forEach removeAll": f"(({item}) -> ?) -> ?",
        "contains allSatisfy": f"({item} | {test}) -> Bool",
        "firstIndex lastIndex": f"({item} | {test}) -> Int",
        "enumerated": f"() -> {ARRAY}<Enumerated<{item}>>",
        "makeIterator": f"() -> IteratorProtocol<{item}>",
        "joined": "() -> ?; (String) -> String",
    }


LIBRARY = Library(
    builtin=canonical,
    canonical=canonical,
    is_type=lambda name: name == ARRAY or name.rpartition(".")[2][:1].isupper(),
    shapes={"Optional": Shape.WRAPPER} | each(Shape.MARKER, "Equatable Hashable Sendable Identifiable CaseIterable"),
    types={
        "Sequence AsyncSequence<T>": _sequence("T"),
        "AsyncStream AsyncThrowingStream AnySequence<T>: AsyncSequence Sequence": {},
        "Collection<T>: Sequence": {INDEX: "T"},
        "BidirectionalCollection RandomAccessCollection MutableCollection Range ClosedRange<T>: Collection": {},
        "RangeReplaceableCollection<T>: Collection": {"append": "(T) -> ?", "insert remove": "(T) -> T"},
        f"{ARRAY} ArraySlice ContiguousArray<T>: RangeReplaceableCollection RandomAccessCollection "
        "BidirectionalCollection MutableCollection": {},
        "Set<T>: Collection": {"insert remove": "(T) -> T", "union subtracting intersection": "(Self) -> Self"},
        "Dictionary<K, V>": {
            **_sequence("Entry<K, V>"),
            INDEX: "V",
            "keys": f"{ARRAY}<K>",
            "values": f"{ARRAY}<V>",
            "removeValue updateValue": "() -> V",
            "mapValues compactMapValues": "((V) -> U) -> Dictionary<K, U>",
            "merge merging": "() -> Self",
        },
        "Entry<K, V>": {"key 0": "K", "value 1": "V"},
        "Enumerated<T>": {"offset 0": "Int", "element 1": "T"},
        "IteratorProtocol<T>": {EACH: "T", "next": "() -> T"},
        "Result<T, E>": {
            payload_name("success"): "(T) -> Self",
            payload_name("failure"): "(E) -> Self",
            "get": "() -> T",
            "map": "((T) -> U) -> Result<U, E>",
            "flatMap": "((T) -> U) -> U",
            "mapError": "((E) -> U) -> Result<T, U>",
        },
        "Task<T>": {"value": "T"},
        "UnsafePointer UnsafeMutablePointer<T>": {f"{INDEX} pointee": "T"},
        "Unmanaged<T>": {"takeUnretainedValue takeRetainedValue": "() -> T"},
        "StringProtocol": {
            "count": "Int",
            "isEmpty": "Bool",
            "capitalized": "String",
            "lowercased uppercased trimmingCharacters replacingOccurrences appending": "() -> String",
            "hasPrefix hasSuffix contains starts": "() -> Bool",
            "split components": f"() -> {ARRAY}<String>",
            "dropFirst dropLast prefix suffix": "() -> Substring",
            "data": "() -> Data",
            "append": "() -> ?",
        },
        "String Substring: StringProtocol": {},
        "Data": {"count": "Int", "append": "() -> ?", "base64EncodedString": "() -> String"},
        "URL": {
            "path absoluteString lastPathComponent pathExtension scheme host": "String",
            "appendingPathComponent appendingPathExtension deletingLastPathComponent appending": "() -> URL",
        },
        f"{' '.join(_INTEGERS)}: FixedWidthInteger BinaryInteger Numeric": {},
        "Double Float CGFloat: BinaryFloatingPoint FloatingPoint Numeric": {},
        "Error": {"localizedDescription": "String"},
        "NSError LocalizedError: Error": {},
        "UIView: UIResponder NSObject": {"superview": "UIView", "backgroundColor tintColor": "UIColor"},
        "UILabel UIImageView UIScrollView UIControl UIStackView UIWindow UITableViewCell UICollectionViewCell "
        "WKWebView: UIView": {},
        "UIButton UITextField UISwitch: UIControl": {},
        "UITableView UICollectionView UITextView: UIScrollView": {},
        "UIViewController: UIResponder NSObject": {"view": "UIView"},
        "UINavigationController UITabBarController UITableViewController UIAlertController: UIViewController": {},
        "Text Image Button VStack HStack ZStack List Group Spacer ScrollView Color AnyView: View": {},
        "JSONDecoder PropertyListDecoder KeyedDecodingContainer": {"decode decodeIfPresent": "(TypeOf<T>) -> T"},
        "Decoder": {"container singleValueContainer unkeyedContainer": "() -> KeyedDecodingContainer"},
        "DispatchQueue NSLock": {"sync withLock": "(() -> T) -> T"},
    },
    functions={
        "min max abs XCTUnwrap": "(T) -> T",
        ARRAY: f"(Each<T>) -> {ARRAY}<T>",
        "Set": "(Each<T>) -> Set<T>",
        "zip": f"(Each<A>, Each<B>) -> {ARRAY}<tuple<A, B>>",
        "ForEach": "(Each<T>, (T) -> ?) -> View; (Each<T>, ?, (T) -> ?) -> View",
        "Bundle.main": "Bundle",
        "FileManager.default": "FileManager",
        "UserDefaults.standard": "UserDefaults",
        "NotificationCenter.default": "NotificationCenter",
        "DispatchQueue.main": "DispatchQueue",
        "URLSession.shared": "URLSession",
        "UIApplication.shared": "UIApplication",
    },
    operators={EACH: ("makeIterator()", "makeAsyncIterator()"), NEXT: ("next()",)},
    root_type="Any",
    overloading=Overloading.INHERITED,
    conversions={
        "Int": ("Double", "CGFloat", "Float", *_PLAIN),
        "Double": ("CGFloat", "Float", *_PLAIN),
        **dict.fromkeys(("String", "Bool", "Data", "URL", "Date", "Dictionary"), _PLAIN),
    },
    converts_implicitly=True,
    has_labels=True,
    has_extensions=True,
    class_member=CLASS_OF,
)
