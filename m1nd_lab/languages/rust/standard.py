"""What every Rust module can name without an import, and the standard traits whose methods need one."""

import re

_PRELUDE = {
    "option": "Option",
    "option::Option": "Some None",
    "result": "Result",
    "result::Result": "Ok Err",
    "boxed": "Box",
    "string": "String ToString",
    "vec": "Vec",
    "borrow": "ToOwned",
    "clone": "Clone",
    "default": "Default",
    "marker": "Copy Send Sized Sync Unpin",
    "ops": "Drop Fn FnMut FnOnce AsyncFn AsyncFnMut AsyncFnOnce",
    "mem": "drop size_of size_of_val align_of align_of_val",
    "cmp": "PartialEq PartialOrd Eq Ord",
    "convert": "AsRef AsMut Into From TryFrom TryInto",
    "iter": "Iterator Extend IntoIterator DoubleEndedIterator ExactSizeIterator FromIterator",
    "future": "Future IntoFuture",
}
PRELUDE = {name: (*module.split("::"), name) for module, names in _PRELUDE.items() for name in names.split()}
PRIMITIVE = re.compile(r"[iu](8|16|32|64|128|size)|f(16|32|64|128)|bool|char|str")

_TRAITS = {
    "Write": "write write_all write_fmt write_str write_char write_vectored flush by_ref",
    "Read": "read read_exact read_to_end read_to_string read_vectored bytes chain take by_ref",
    "BufRead": "fill_buf consume read_until skip_until read_line split lines",
    "Seek": "seek rewind stream_position seek_relative",
    "IsTerminal": "is_terminal",
    "FromStr": "from_str",
    "FromIterator": "from_iter",
    "TryFrom": "try_from",
    "TryInto": "try_into",
    "Hash": "hash hash_slice",
    "Hasher": "finish write write_u8 write_u16 write_u32 write_u64 write_u128 write_usize write_i32 write_i64",
    "BuildHasher": "build_hasher hash_one",
    "Error": "source description cause",
    "Any": "type_id",
    "Future": "poll",
    "Wake": "wake wake_by_ref",
    "RangeBounds": "start_bound end_bound contains",
    "ToSocketAddrs": "to_socket_addrs",
    "ToString": "to_string",
    "ToOwned": "to_owned clone_into",
    "Termination": "report",
    "GlobalAlloc": "alloc dealloc realloc alloc_zeroed",
}
_FORMATTING = re.compile(r"Debug|Display|Binary|Octal|(Lower|Upper)(Hex|Exp)|Pointer")
# The one method of each of these has the trait's own name.
_EPONYMOUS = re.compile(
    r"(Add|Sub|Mul|Div|Rem|Shl|Shr|Bit(And|Or|Xor))(Assign)?|Neg|Not|(Deref|Index|Borrow)(Mut)?|Sum|Product"
    r"|(As|From|Into)(Raw)?(Fd|Handle|Socket)|IntoFuture"
)


def methods_of_standard(name: str) -> frozenset[str] | None:
    """The methods that importing this name from the standard library brings. None if they are not known."""
    if _FORMATTING.fullmatch(name):
        return frozenset({"fmt"})
    if _EPONYMOUS.fullmatch(name):
        return frozenset({re.sub(r"(?<=.)(?<!Bit)(?=[A-Z])", "_", name).lower()})
    return None if name.endswith("Ext") else frozenset(_TRAITS.get(name, "").split())
