"""How types flow through Rust's standard library. Every iterator is an `Iterator`, and every lock's guard a `Guard`."""

from m1nd_lab.languages.facts import ARRAY, AWAIT, CALL, DEREFERENCE, EACH, INDEX, TRY
from m1nd_lab.languages.library import Library, Overloading, without_packages


def words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


NUMBERS = words("u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64")
PRIMITIVES = (*NUMBERS, "bool", "char", "str")
SEQUENCES = words("Vec VecDeque LinkedList BinaryHeap HashSet BTreeSet IndexSet FxHashSet")
MAPS = words("HashMap BTreeMap IndexMap FxHashMap")
STANDARD_VARIANTS = words("Some Ok Err Ready Borrowed Owned Occupied Vacant")
ASSOCIATED_TYPES = {"Iterator": "Item", "IntoIterator": "Item", "Future": "Output", "IntoFuture": "Output"}
SLICED = "<sliced>"  # The operator of `items[a..b]`.

_OPERATORS = {"+": "Add", "-": "Sub", "*": "Mul", "/": "Div", "%": "Rem", "&": "BitAnd", "|": "BitOr", "^": "BitXor"}
_OPERATORS |= {"<<": "Shl", ">>": "Shr"}
# The traits whose methods are all known.
_METHODS = {
    **dict.fromkeys(words("Send Sync Sized Unpin Copy Eq UnwindSafe RefUnwindSafe FusedIterator"), ""),
    **dict.fromkeys(words("Debug Display LowerHex UpperHex Binary Octal Pointer"), "fmt"),
    "Clone": "clone clone_from",
    "Default": "default",
    "PartialEq": "eq ne",
    "PartialOrd": "partial_cmp lt le gt ge",
    "Ord": "cmp max min clamp",
    "Hash": "hash",
}
PLAIN_TRAITS = frozenset(_METHODS)
_METHODS |= {
    **{name: name.lower() for name in (*_OPERATORS.values(), "Neg", "Not", "Drop", "Deref", "Index", "From", "Extend")},
    **{f"{name}Assign": f"{name.lower()}_assign" for name in _OPERATORS.values()},
    "DerefMut": "deref_mut",
    "IndexMut": "index_mut",
    "TryFrom": "try_from",
    "FromStr": "from_str",
    "FromIterator": "from_iter",
}
IMPLICIT_TRAITS = frozenset({*_METHODS, *ASSOCIATED_TYPES})
_PRELUDE = frozenset(
    {*PRIMITIVES, *IMPLICIT_TRAITS}
    | {*words("Option Some None Result Ok Err Vec String Box ToString ToOwned AsRef AsMut Into TryInto Fn FnMut")}
    | {*words("FnOnce DoubleEndedIterator ExactSizeIterator Read Write Seek BufRead drop size_of Ready Pending")}
)
_ITERATORS = words(
    """Iter IterMut IntoIter Drain Peekable Rev Cloned Copied Fuse Range RangeInclusive Values ValuesMut Keys
    DoubleEndedIterator ExactSizeIterator"""
)
_GUARDS = words("MutexGuard RwLockReadGuard RwLockWriteGuard")
POINTERS = words("Box Rc Arc Cow Pin Guard Ref RefMut ManuallyDrop Lazy LazyLock LazyCell AssertUnwindSafe")
# The library has these for many types of argument, so a project that adds one more does not own every call.
_OVERLOADED = words("from try_from from_iter extend eq ne partial_cmp")
_SLICE = f"{ARRAY}<T>"

_TYPES = {
    "object": {
        "clone to_owned borrow borrow_mut": "() -> Self",
        "to_string": "() -> String",
        "eq ne lt le gt ge": "() -> bool",
        "into try_into from try_from default cmp partial_cmp hash fmt clone_from": "() -> ?",
    },
    f"{' '.join(NUMBERS)}": {
        " ".join(_OPERATORS): "Self",
        "min max clamp abs pow saturating_add saturating_sub saturating_mul wrapping_add wrapping_sub": "() -> Self",
        "checked_add checked_sub checked_mul checked_div": "() -> Option<Self>",
    },
    "str": {
        SLICED: "str",
        "trim trim_start trim_end trim_matches trim_start_matches trim_end_matches as_str as_ref": "() -> str",
        "replace to_lowercase to_uppercase repeat": "() -> String",
        "chars": "() -> Iterator<char>",
        "char_indices": "() -> Iterator<tuple<usize, char>>",
        "bytes": "() -> Iterator<u8>",
        "as_bytes into_bytes": f"() -> {ARRAY}<u8>",
        "lines split splitn rsplit split_whitespace": "() -> Iterator<str>",
        "strip_prefix strip_suffix": "() -> Option<str>",
        "find rfind": "() -> Option<usize>",
        "parse": "() -> Result<Given, ?>",
        "len": "() -> usize",
        "is_empty contains starts_with ends_with": "() -> bool",
    },
    "String: str": {"+": "String", "push push_str clear": "() -> ?", DEREFERENCE: "str"},
    "Option Result<T>": {
        f"{TRY} {EACH}": "T",
        "unwrap expect unwrap_or unwrap_or_default unwrap_unchecked": "() -> T",
        "as_ref as_mut as_deref as_deref_mut as_pin_mut cloned copied or": "() -> Self",
        "iter iter_mut into_iter": "() -> Iterator<T>",
        "map_or map_or_else": "(?, (T) -> U) -> U",
        "is_some_and is_ok_and is_none_or": "((T) -> ?) -> bool",
        "is_some is_none is_ok is_err": "() -> bool",
        "inspect": "((T) -> ?) -> Self",
        "and": "(U) -> U",
        "and_then": "((T) -> U) -> U",
        "context with_context": "() -> Result<T, ?>",
        "flatten": "() -> T",
    },
    "Option<T>": {
        "Some.0": "T",
        "map": "((T) -> U) -> Option<U>",
        "filter take_if": "((T) -> ?) -> Self",
        "take replace or_else xor": "() -> Self",
        "unwrap_or_else insert get_or_insert get_or_insert_with": "() -> T",
        "ok_or": "(E) -> Result<T, E>",
        "ok_or_else": "(() -> E) -> Result<T, E>",
        "zip": "(Option<U>) -> Option<tuple<T, U>>",
    },
    "Result<T, E>": {
        "Ok.0": "T",
        "Err.0": "E",
        "map": "((T) -> U) -> Result<U, E>",
        "map_err": "((E) -> U) -> Result<T, U>",
        "or_else": "((E) -> ?) -> Result<T, ?>",
        "unwrap_or_else": "((E) -> ?) -> T",
        "ok": "() -> Option<T>",
        "err": "() -> Option<E>",
        "unwrap_err expect_err": "() -> E",
    },
    "IntoIterator<T>": {f"{EACH} Item": "T", "into_iter": "() -> Iterator<T>"},
    "Iterator<T>: IntoIterator": {
        "next next_back last nth peek peek_mut min max": "() -> Option<T>",
        "find rfind max_by_key min_by_key next_if": "((T) -> ?) -> Option<T>",
        "max_by min_by reduce": "((T, T) -> ?) -> Option<T>",
        "rev skip take step_by chain cloned copied peekable fuse cycle by_ref": "() -> Iterator<T>",
        "filter skip_while take_while inspect": "((T) -> ?) -> Iterator<T>",
        "map": "((T) -> U) -> Iterator<U>",
        "filter_map flat_map map_while": "((T) -> Each<U>) -> Iterator<U>",
        "find_map": "((T) -> U) -> U",
        "enumerate": "() -> Iterator<tuple<usize, T>>",
        "zip": "(Each<U>) -> Iterator<tuple<T, U>>",
        "any all": "((T) -> ?) -> bool",
        "position rposition": "((T) -> ?) -> Option<usize>",
        "for_each try_for_each": "((T) -> ?) -> ?",
        "partition": "((T) -> ?) -> tuple<Vec<T>, Vec<T>>",
        "fold": "(U, (U, T) -> ?) -> U",
        "try_fold": "(U, (U, T) -> V) -> V",
        "collect": "() -> Vec<T>",
        "count len": "() -> usize",
        "flatten sum product size_hint unzip": "() -> ?",
    },
    f"{ARRAY} {' '.join(SEQUENCES)}<T>: IntoIterator": {
        INDEX: "T",
        "iter iter_mut drain par_iter par_iter_mut into_par_iter": "() -> Iterator<T>",
        "get get_mut first first_mut last last_mut pop pop_front pop_back front back peek": "() -> Option<T>",
        "front_mut back_mut": "() -> Option<T>",
        "retain retain_mut sort_by_key sort_unstable_by_key dedup_by_key": "((T) -> ?) -> ?",
        "binary_search_by partition_point": "((T) -> ?) -> ?",
        "sort_by sort_unstable_by dedup_by": "((T, T) -> ?) -> ?",
        "len capacity": "() -> usize",
        "is_empty contains": "() -> bool",
        "push push_back push_front insert extend clear append truncate sort": "() -> ?",
        "split_off": "() -> Self",
    },
    _SLICE: {
        SLICED: _SLICE,
        "to_vec into_vec": "() -> Vec<T>",
        "as_ref as_mut as_slice as_mut_slice": f"() -> {_SLICE}",
        "windows chunks chunks_mut chunks_exact": f"() -> Iterator<{_SLICE}>",
        "split_at split_at_mut": f"() -> tuple<{_SLICE}, {_SLICE}>",
        "split_first split_last": f"() -> Option<tuple<T, {_SLICE}>>",
        "get_unchecked get_unchecked_mut": "() -> T",
    },
    f"Vec<T>: {ARRAY}": {
        "remove swap_remove": "() -> T",
        "into_boxed_slice": f"() -> Box<{_SLICE}>",
        DEREFERENCE: _SLICE,
    },
    f"{' '.join(MAPS)}<K, V>": {
        EACH: "tuple<K, V>",
        INDEX: "V",
        "get get_mut remove insert": "() -> Option<V>",
        "iter iter_mut into_iter drain range": "() -> Iterator<tuple<K, V>>",
        "keys into_keys": "() -> Iterator<K>",
        "values values_mut into_values": "() -> Iterator<V>",
        "entry": "() -> Entry<K, V>",
        "retain": "((K, V) -> ?) -> ?",
        "len": "() -> usize",
        "is_empty contains_key": "() -> bool",
    },
    "Entry<K, V>": {
        "Occupied.0 Vacant.0": "Self",
        "or_insert or_insert_with or_default get get_mut into_mut insert remove": "() -> V",
        "and_modify": "((V) -> ?) -> Self",
    },
    f"{' '.join(POINTERS)}<T>": {f"{DEREFERENCE} {CALL}": "T", "deref deref_mut": "() -> T"},
    "Box Rc Arc Cow<T>": {"as_ref as_mut": "() -> T", "clone": "() -> Self"},
    "Cow<T>": {"Borrowed.0 Owned.0": "T", "into_owned to_mut": "() -> T"},
    "Pin<T>": {"as_ref as_mut": "() -> Self", "get_mut get_ref get_unchecked_mut": "() -> T", "set": "() -> ?"},
    "Guard<T>": {"unwrap expect unwrap_or_else": "() -> Self", TRY: "Self", "Ok.0": "Self"},
    "Weak<T>": {"upgrade": "() -> Option<Arc<T>>"},
    "Cell<T>": {"get take replace into_inner get_mut": "() -> T"},
    "RefCell<T>": {
        "borrow borrow_mut": "() -> Ref<T>",
        "try_borrow try_borrow_mut": "() -> Result<Ref<T>, ?>",
        "take replace into_inner get_mut": "() -> T",
    },
    "Mutex RwLock<T>": {
        "lock read write get_mut into_inner": "() -> Guard<T>",
        "try_lock try_read try_write": "() -> Result<Guard<T>, ?>",
    },
    "OnceCell OnceLock<T>": {"get get_mut take": "() -> Option<T>", "get_or_init": "() -> T"},
    "UnsafeCell<T>": {"get": "() -> pointer<T>", "get_mut into_inner": "() -> T"},
    "MaybeUninit<T>": {"assume_init assume_init_ref assume_init_mut": "() -> T"},
    "pointer<T>": {DEREFERENCE: "T", "as_ref as_mut": "() -> Option<T>", "add offset": "() -> Self", "read": "() -> T"},
    "NonNull<T>": {"as_ref as_mut": "() -> T", "as_ptr": "() -> pointer<T>", "cast": "() -> NonNull<Given>"},
    "AtomicPtr<T>": {"load swap": "() -> pointer<T>"},
    "LocalKey<T>": {"with": "((T) -> U) -> U", "try_with": "((T) -> U) -> Result<U, ?>"},
    "AsRef AsMut Borrow BorrowMut Into<T>": {"as_ref as_mut borrow borrow_mut into": "() -> T"},
    "Deref DerefMut<T>": {f"{DEREFERENCE} Target": "T"},
    "Future IntoFuture<T>": {f"{AWAIT} Output": "T", "poll": "() -> Poll<T>"},
    "Poll<T>": {"Ready.0": "T", "map": "((T) -> U) -> Poll<U>"},
    "JoinHandle<T>": {"join": "() -> Result<T, ?>", AWAIT: "Result<T, ?>"},
    "Receiver<T>": {"recv try_recv recv_timeout": "() -> Result<T, ?>", "iter": "() -> Iterator<T>", EACH: "T"},
    "Any": {"downcast_ref downcast_mut": "() -> Option<Given>", "downcast": "() -> Result<Box<Given>, ?>"},
    "Path PathBuf": {
        "join to_path_buf with_extension with_file_name as_path": "() -> Path",
        "parent": "() -> Option<Path>",
        "file_name file_stem extension": "() -> Option<OsStr>",
        "to_str": "() -> Option<str>",
    },
    "Context": {"waker": "() -> Waker"},
    "Formatter": {"debug_struct debug_tuple debug_list debug_map debug_set field entries entry": "() -> Self"},
}
_WRAPPERS = words("Box Rc Arc Cell RefCell Mutex RwLock UnsafeCell ManuallyDrop MaybeUninit Pin")
_FUNCTIONS = {
    **{f"{name}.new": f"(T) -> {name}<T>" for name in _WRAPPERS},
    **{f"{name}.new {name}.with_capacity": f"() -> {name}<Given>" for name in SEQUENCES},
    "Some Option.Some": "(T) -> Option<T>",
    "Ok Result.Ok": "(T) -> Result<T, ?>",
    "Err Result.Err": "(E) -> Result<?, E>",
    "Ready Poll.Ready": "(T) -> Poll<T>",
    "Box.pin": "(T) -> Pin<Box<T>>",
    "Pin.new_unchecked": "(T) -> Pin<T>",
    "Pin.into_inner Pin.get_mut": "(Pin<T>) -> T",
    "Arc.get_mut Rc.get_mut Arc.into_inner": "(Rc<T> | Arc<T>) -> Option<T>",
    "Arc.make_mut Rc.make_mut": "(Rc<T> | Arc<T>) -> T",
    "Arc.try_unwrap Rc.try_unwrap": "(Rc<T> | Arc<T>) -> Result<T, ?>",
    "Rc.clone Arc.clone Clone.clone mem.take mem.replace cmp.min cmp.max": "(T) -> T",
    "Rc.downgrade Arc.downgrade": "(Rc<T> | Arc<T>) -> Weak<T>",
    "Box.into_raw Arc.into_raw": "(Box<T> | Arc<T>) -> pointer<T>",
    "Box.from_raw": "(pointer<T>) -> Box<T>",
    "Arc.from_raw": "(pointer<T>) -> Arc<T>",
    "Box.leak": "(Box<T>) -> T",
    "ptr.read": "(pointer<T>) -> T",
    "NonNull.from": "(T) -> NonNull<T>",
    "NonNull.new": "(pointer<T>) -> Option<NonNull<T>>",
    "NonNull.new_unchecked": "(pointer<T>) -> NonNull<T>",
    "iter.once iter.repeat": "(T) -> Iterator<T>",
    "thread.spawn": "(() -> T) -> JoinHandle<T>",
    "String.from": "() -> String",
    "char.from_u32": "() -> Option<char>",
}
_TABLED = frozenset(name for names in _FUNCTIONS for name in names.split())


def _builtin(name: str) -> str | None:
    return _canonical(name) if name in _PRELUDE or name.endswith("!") else None


def _canonical(name: str) -> str:
    short = without_packages(name)
    if short == "Error":  # Every module has one.
        return ".".join(name.split(".")[-2:])
    if short in _GUARDS:
        return "Guard"
    if short in _ITERATORS and (short in _PRELUDE or name.startswith(("iter.", "std.", "core.", "alloc."))):
        return "Iterator"
    return short.removesuffix(".new") if short not in _TABLED else short


def _has_member(type_name: str, member: str) -> bool | None:
    methods = _METHODS.get(type_name)
    if methods is not None and member != DEREFERENCE:
        return member in methods.split()
    return True if member in _OVERLOADED and type_name not in POINTERS else None


LIBRARY = Library(
    builtin=_builtin,
    canonical=_canonical,
    is_type=lambda name: name[:1].isupper() and "." not in name,
    has_member=_has_member,
    types=_TYPES,
    functions=_FUNCTIONS,
    operators={DEREFERENCE: ("deref()",), INDEX: ("index()",), SLICED: ("index()",)}
    | {operator: (f"{trait.lower()}()",) for operator, trait in _OPERATORS.items()},
    root_type="object",
    overloading=Overloading.NEAREST,
    conversions=dict.fromkeys((*PRIMITIVES, *SEQUENCES, *MAPS, "String", "Option", "Result", "tuple"), ()),
    has_extensions=True,
    dereferences=True,
)
