"""How types flow through the standard library of JavaScript and TypeScript."""

from m1nd_lab.languages.facts import ARRAY, AWAIT, CALL, EACH, INDEX, WHOLE
from m1nd_lab.languages.library import Library, Shape, each

# Scripts share their globals, so a name that is not listed here may be another file's.
_GLOBALS = """
    Array ArrayBuffer BigInt Boolean DataView Date Error EvalError Function Intl JSON Map Math Number Object Promise
    Proxy RangeError ReferenceError Reflect RegExp Set String Symbol SyntaxError TypeError URIError Uint8Array
    Uint16Array Uint32Array Int8Array Int16Array Int32Array Float32Array Float64Array WeakMap WeakRef WeakSet
    AggregateError decodeURI decodeURIComponent encodeURI encodeURIComponent eval isFinite isNaN parseFloat parseInt
    AbortController AbortSignal Blob Buffer CustomEvent Event EventTarget File FileReader FormData Headers Request
    Response ReadableStream WritableStream TransformStream TextDecoder TextEncoder URL URLSearchParams WebSocket Worker
    XMLHttpRequest Element HTMLElement Node MutationObserver alert atob btoa cancelAnimationFrame clearImmediate
    clearInterval clearTimeout console crypto document fetch history localStorage location navigator performance process
    queueMicrotask requestAnimationFrame require sessionStorage setImmediate setInterval setTimeout structuredClone
    afterAll afterEach beforeAll beforeEach describe expect it jest test
    ArrayLike AsyncGenerator AsyncIterable AsyncIterableIterator AsyncIterator Awaited Generator InstanceType Iterable
    IterableIterator Iterator NonNullable Omit Partial Pick PromiseLike Readonly ReadonlyArray ReadonlyMap ReadonlySet
    Record Required
"""
_KNOWN = {name: name for name in _GLOBALS.split()} | {"Array": ARRAY, "ReadonlyArray": ARRAY, "React": "react"}

LIBRARY = Library(
    builtin=_KNOWN.get,
    canonical=lambda name: name,
    is_exported=lambda name: name not in ("default", WHOLE),
    shapes=each(Shape.WRAPPER, "react.PropsWithChildren Readonly Partial Required NonNullable Pick Omit"),
    types={
        "Iterable AsyncIterable Generator AsyncGenerator IterableIterator AsyncIterableIterator<T>": {EACH: "T"},
        f"{ARRAY} ArrayLike<T>: Iterable": {
            INDEX: "T",
            "at pop shift": "() -> T",
            "find findLast": "((T) -> ?) -> T",
            "filter": "((T) -> ?) -> Self",
            "sort toSorted": "((T, T) -> ?) -> Self",
            "concat slice splice reverse toReversed": "() -> Self",
            "forEach some every findIndex": "((T) -> ?) -> ?",
            "map": f"((T) -> U) -> {ARRAY}<U>",
            "flatMap": f"((T) -> {ARRAY}<U> | U) -> {ARRAY}<U>",
            "reduce reduceRight": "((T, T) -> ?) -> T; ((U, T) -> ?, U) -> U",
            "values": "() -> Iterable<T>",
            "entries": "() -> Iterable<tuple<number, T>>",
            "join": "() -> string",
        },
        "Set ReadonlySet<T>: Iterable": {"forEach": "((T) -> ?) -> ?", "values keys": "() -> Iterable<T>"},
        "Map ReadonlyMap WeakMap<K, V>": {
            EACH: "tuple<K, V>",
            "get": "() -> V",
            "forEach": "((V, K) -> ?) -> ?",
            "keys": "() -> Iterable<K>",
            "values": "() -> Iterable<V>",
            "entries": "() -> Iterable<tuple<K, V>>",
        },
        "Record<K, V>": {INDEX: "V"},
        "WeakRef<T>": {"deref": "() -> T"},
        "Promise PromiseLike<T>": {
            AWAIT: "T",
            "then": "((T) -> Promise<U> | U) -> Promise<U>",
            "catch finally": "() -> Self",
        },
        "string": {
            "trim slice substring substr replace replaceAll toLowerCase toUpperCase padStart padEnd": "() -> string",
            "split": f"() -> {ARRAY}<string>",
        },
        "react.FC react.FunctionComponent<P>": {CALL: "(P) -> ?"},
        "react.RefObject react.MutableRefObject<T>": {"current": "T"},
        "vue.Ref vue.ComputedRef<T>": {"value": "T"},
        "react.Context<T>": {},
        "Object": {"hasOwnProperty toString valueOf": "() -> ?"},
    },
    functions={
        "Object.freeze Object.seal Object.assign Object.create structuredClone": "(T) -> T",
        "Object.keys": f"() -> {ARRAY}<string>",
        "Object.values": f"(Record<K, V>) -> {ARRAY}<V>",
        "Object.entries": f"(Record<K, V>) -> {ARRAY}<tuple<string, V>>",
        f"{ARRAY}.from": f"(Each<T>) -> {ARRAY}<T>; (Each<T>, (T) -> U) -> {ARRAY}<U>",
        "Promise.resolve": "(Promise<T> | T) -> Promise<T>",
        "String JSON.stringify encodeURIComponent decodeURIComponent": "() -> string",
        "react.memo react.forwardRef react.useCallback": "(T) -> T",
        "react.useMemo": "(() -> T) -> T",
        "react.useState": "(T) -> tuple<Given | T, ?>",
        "react.useRef": "(T) -> react.RefObject<Given | T>",
        "react.createContext": "(T) -> react.Context<Given | T>",
        "react.useContext": "(react.Context<T>) -> T",
        "vue.ref vue.shallowRef": "(T) -> vue.Ref<Given | T>",
        "vue.computed": "(() -> T) -> vue.Ref<T>",
        "@angular/core.inject": "(TypeOf<T>) -> T",
        "Promise.all": f"(Each<Promise<T> | T>) -> Promise<{ARRAY}<T>>",
    },
    root_type="Object",
    conversions=dict.fromkeys(("string", "number", "boolean", "RegExp", ARRAY, "Promise"), ()),
    has_extensions=True,
    separate_statics=True,
    class_member="constructor",
    instance_member="prototype",
    calling_members=("call", "apply"),
    whole_names=("default", WHOLE),
)
