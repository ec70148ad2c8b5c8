"""What each language allows a symbol to be called, and how a name can reach one."""

import keyword
import re
from dataclasses import dataclass


@dataclass(frozen=True)
class NameRules:
    """`reserved` and `called_by_runtime` are lists of words."""

    reserved: str
    called_by_runtime: str = ""  # Members that every type has, or that the language looks for by name.
    pattern: str = r"[^\W\d]\w*"
    needs_receiver: bool = False  # A member is never named alone, even in its own type.
    is_duck_typed: bool = False  # Any object with a member of the right name will do.
    methods_apart: bool = False  # A field may have a method's name.
    calls_apart: bool = False  # A variable does not hide a function from a call.

    def is_reserved(self, name: str) -> bool:
        return name in self.reserved.split()

    def is_valid(self, name: str) -> bool:
        # `\w` also takes characters such as ², which no language does.
        return bool(re.fullmatch(self.pattern, name)) and f"_{re.sub('[$#?!]', '', name)}".isidentifier()

    def is_called_by_runtime(self, name: str) -> bool:
        return name in self.called_by_runtime.split() or bool(re.fullmatch(r"__\w+__", name))


_C = (
    "auto break case char const continue default do double else enum extern float for goto if inline int long register "
    "restrict return short signed sizeof static struct switch typedef union unsigned void volatile while bool true "
    "false alignas alignof constexpr nullptr static_assert thread_local typeof asm NULL _Atomic _Bool _Generic"
)
_CPP = (
    f"{_C} and and_eq bitand bitor catch char8_t char16_t char32_t class compl concept const_cast consteval constinit "
    "co_await co_return co_yield decltype delete dynamic_cast explicit export friend mutable namespace new noexcept "
    "not not_eq operator or or_eq private protected public reinterpret_cast requires static_cast template this throw "
    "try typeid typename using virtual wchar_t xor xor_eq"
)
_JVM_MEMBERS = "toString equals hashCode finalize getClass notify notifyAll wait"
_SCRIPT = NameRules(
    "await break case catch class const continue debugger default delete do else enum export extends false finally "
    "for function if implements import in instanceof interface let new null package private protected public return "
    "static super switch this throw true try typeof var void while with yield arguments eval undefined",
    "constructor toString valueOf toJSON then prototype",
    r"#?(?:[^\W\d]|\$)[\w$]*",
    needs_receiver=True,
    is_duck_typed=True,
)

NAME_RULES = {
    "python": NameRules(" ".join(keyword.kwlist), needs_receiver=True, is_duck_typed=True),
    "javascript": _SCRIPT,
    "typescript": _SCRIPT,
    "c": NameRules(_C),
    "cpp": NameRules(_CPP),
    "go": NameRules(
        "break case chan const continue default defer else fallthrough for func go goto if import interface map "
        "package range return select struct switch type var _ init",
        needs_receiver=True,
    ),
    "rust": NameRules(
        "as async await break const continue crate dyn else enum extern false fn for if impl in let loop match mod "
        "move mut pub ref return self Self static struct super trait true type unsafe use where while abstract become "
        "box do final gen macro override priv try typeof unsized virtual yield _",
        needs_receiver=True,
        methods_apart=True,
    ),
    "java": NameRules(
        "abstract assert boolean break byte case catch char class const continue default do double else enum extends "
        "final finally float for goto if implements import instanceof int interface long native new package private "
        "protected public return short static strictfp super switch synchronized this throw throws transient try void "
        "volatile while true false null var yield _",
        f"{_JVM_MEMBERS} clone readObject writeObject readResolve writeReplace",
        r"(?:[^\W\d]|\$)[\w$]*",
        methods_apart=True,
        calls_apart=True,
    ),
    "kotlin": NameRules(
        "as break class continue do else false for fun if in interface is null object package return super this throw "
        "true try typealias typeof val var when while _",
        _JVM_MEMBERS,
    ),
    "scala": NameRules(
        "abstract case catch class def do else enum export extends false final finally for forSome given if implicit "
        "import lazy match new null object override package private protected return sealed super then this throw "
        "trait true try type val var while with yield _",
        f"{_JVM_MEMBERS} apply unapply unapplySeq update",
    ),
    "csharp": NameRules(
        "abstract as base bool break byte case catch char checked class const continue decimal default delegate do "
        "double else enum event explicit extern false finally fixed float for foreach goto if implicit in int "
        "interface internal is lock long namespace new null object operator out override params private protected "
        "public readonly ref return sbyte sealed short sizeof stackalloc static string struct switch this throw true "
        "try typeof uint ulong unchecked unsafe ushort using virtual void volatile while",
        "ToString Equals GetHashCode GetType Finalize GetEnumerator GetAwaiter Deconstruct",
    ),
    "swift": NameRules(
        "associatedtype class deinit enum extension fileprivate func import init inout internal let operator private "
        "precedencegroup protocol public rethrows static struct subscript typealias var break case catch continue "
        "default defer do else fallthrough for guard if in repeat return throw switch where while Any as await false "
        "is nil self Self super throws true try _",
        "callAsFunction",
    ),
    "php": NameRules(
        "abstract and array as break callable case catch class clone const continue declare default die do echo else "
        "elseif empty enddeclare endfor endforeach endif endswitch endwhile eval exit extends final finally fn for "
        "foreach function global goto if implements include include_once instanceof insteadof interface isset list "
        "match namespace new or print private protected public readonly require require_once return static switch "
        "throw trait try unset use var while xor yield true false null self parent",
        "__construct __destruct __call __callStatic __get __set __isset __unset __sleep __wakeup __serialize "
        "__unserialize __toString __invoke __set_state __clone __debugInfo",
        needs_receiver=True,
        is_duck_typed=True,
        methods_apart=True,
        calls_apart=True,
    ),
    "ruby": NameRules(
        "BEGIN END alias and begin break case class def defined? do else elsif end ensure false for if in module next "
        "nil not or redo rescue retry return self super then true undef unless until when while yield",
        "initialize initialize_copy method_missing respond_to_missing? to_s to_str to_a to_ary to_h to_hash to_proc "
        "inspect hash eql? each coerce included extended inherited prepended new",
        r"[^\W\d]\w*[?!]?",
        is_duck_typed=True,
        methods_apart=True,
    ),
}
