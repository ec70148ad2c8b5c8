"""How types flow through Ruby's core library.

A block is a call's last argument, and is given one value: a tuple, where Ruby yields several.
"""

from m1nd_lab.languages.facts import ARRAY, EACH, INDEX, NEW, TUPLE
from m1nd_lab.languages.library import Library, Shape, each
from m1nd_lab.languages.ruby.usage import is_telling

HASH, STRING = "Hash", "String"

_CORE_CLASSES = """
    Array BasicObject Class Comparable Complex Data Date DateTime Dir Encoding Enumerable Enumerator Exception
    FalseClass Fiber File Float Hash IO Integer Kernel MatchData Math Method Module Mutex NilClass Numeric Object
    Pathname Proc Process Range Rational Regexp Set StandardError String StringIO Struct Symbol Thread Time TrueClass
"""
CORE_CLASSES = frozenset(_CORE_CLASSES.split())

_FUNCTIONS = """
    Array Float Integer Rational String __dir__ __method__ abort at_exit autoload binding block_given? caller
    caller_locations catch eval exec exit exit! fail fork format gets lambda load loop open p pp print printf proc puts
    raise rand require require_relative sleep spawn sprintf system throw trap warn
"""
_OF_OBJECTS = """
    class clone define_singleton_method dup enum_for eql? equal? extend freeze frozen? hash inspect instance_eval
    instance_exec instance_of? instance_variable_defined? instance_variable_get instance_variable_set instance_variables
    is_a? itself kind_of? method methods nil? object_id public_send respond_to? send __send__ singleton_class tap then
    to_enum to_s
"""
_OF_MODULES = """
    alias_method allocate ancestors attr attr_accessor attr_reader attr_writer class_eval class_exec const_defined?
    const_get const_set constants define_method deprecate_constant include instance_method instance_methods
    method_defined? module_eval module_function prepend private private_class_method private_constant protected public
    refine remove_const remove_method ruby2_keywords superclass undef_method using
"""
# What is asked of objects of any class, and means the same for all.
INTROSPECTION = ("is_a?", "kind_of?", "instance_of?", "nil?", "respond_to?", "frozen?", "equal?", "object_id")
CONVERSIONS = {"to_s": STRING, "inspect": STRING, "to_sym": "Symbol", "to_i": "Integer", "to_f": "Float"}
_CALLED_ALONE = frozenset((_FUNCTIONS + _OF_OBJECTS + _OF_MODULES).split())

_ITERATORS = {
    "each each_entry reverse_each cycle": "((T) -> ?) -> Self",
    "select filter reject find_all sort_by take_while drop_while uniq select! reject! sort_by! delete_if keep_if": (
        f"((T) -> ?) -> {ARRAY}<T>"
    ),
    "map collect map! collect! filter_map": f"((T) -> U) -> {ARRAY}<U>",
    "flat_map": f"((T) -> {ARRAY}<U> | U) -> {ARRAY}<U>",
    "find detect min_by max_by": "((T) -> ?) -> T",
    "any? all? none? one? count sum index find_index to_h": "((T) -> ?) -> ?",
    "each_with_index": f"(({TUPLE}<T, Integer>) -> ?) -> Self; () -> {ARRAY}<{TUPLE}<T, Integer>>",
    "with_index": f"(({TUPLE}<T, Integer>) -> ?) -> ?; (?, ({TUPLE}<T, Integer>) -> ?) -> ?",
    "each_with_object": f"(U, ({TUPLE}<T, ?>) -> ?) -> U",
    "inject reduce": f"(({TUPLE}<?, T>) -> ?) -> ?; (?, ({TUPLE}<?, T>) -> ?) -> ?",
    "each_slice each_cons": f"(?, ({ARRAY}<T>) -> ?) -> ?",
    "group_by": f"((T) -> U) -> {HASH}<U, {ARRAY}<T>>",
    "partition": f"((T) -> ?) -> {ARRAY}<{ARRAY}<T>>",
    "sort sort!": f"(({TUPLE}<T, T>) -> ?) -> {ARRAY}<T>",
}
_PAIR = f"{TUPLE}<K, V>"
_HASH_ITERATORS = {
    "each each_pair select filter reject select! reject! delete_if keep_if": f"(({_PAIR}) -> ?) -> Self",
    "map collect filter_map": f"(({_PAIR}) -> U) -> {ARRAY}<U>",
    "any? all? none? count sum flat_map to_h": f"(({_PAIR}) -> ?) -> ?",
    "sort_by": f"(({_PAIR}) -> ?) -> {ARRAY}<{_PAIR}>",
    "find detect min_by max_by": f"(({_PAIR}) -> ?) -> {_PAIR}",
    "each_key": "((K) -> ?) -> Self",
    "each_value": "((V) -> ?) -> Self",
    "transform_values": f"((V) -> U) -> {HASH}<K, U>",
}
# Methods that run their block as it is, whatever they are called on.
ITERATORS = frozenset(" ".join([*_ITERATORS, *_HASH_ITERATORS, "times upto downto step loop tap then"]).split())

LIBRARY = Library(
    builtin=lambda name: name if name in _CALLED_ALONE or name[:1].isupper() else None,
    canonical=lambda name: name.removesuffix(".new"),
    is_type=lambda name: name.rpartition(".")[2].istitle() or name.rpartition(".")[2] in CORE_CLASSES,
    shapes=each(Shape.MARKER, "Object BasicObject"),
    types={
        "Object": {_OF_OBJECTS + _OF_MODULES: "() -> ?"},
        f"{ARRAY} Array Set<T>": {
            **_ITERATORS,
            f"{EACH} {INDEX}": "T",
            "first last pop shift sample min max": f"() -> T; (?) -> {ARRAY}<T>",
            "at fetch delete delete_at": "() -> T",
            "compact reverse rotate shuffle take drop to_a to_set lazy push unshift concat": "() -> Self",
            "join": f"() -> {STRING}",
        },
        f"{HASH}<K, V>": {
            **_HASH_ITERATORS,
            EACH: _PAIR,
            INDEX: "V",
            "fetch delete": "() -> V",
            "keys": f"() -> {ARRAY}<K>",
            "values values_at": f"() -> {ARRAY}<V>",
            "merge merge! compact slice except": "() -> Self",
        },
        STRING: {
            "strip lstrip rstrip chomp chop downcase upcase capitalize sub gsub tr squeeze encode force_encoding "
            "ljust rjust to_s b": f"() -> {STRING}",
            "split lines chars": f"() -> {ARRAY}<{STRING}>",
        },
    },
    functions={"File.join File.read File.expand_path File.basename File.dirname format sprintf": f"() -> {STRING}"},
    operators={NEW: ("initialize()",), INDEX: ("[]()",)},
    root_type="Object",
    conversions=dict.fromkeys((ARRAY, TUPLE, STRING, "Symbol", "Integer", "Float", "Regexp", "Range"), ()),
    has_extensions=True,
    is_telling=is_telling,
    has_mixins=True,
    separate_statics=True,
    class_member="class()",
    construct_member="new()",
)
