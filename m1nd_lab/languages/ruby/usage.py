"""Which methods a file calls on each value, and which of those can tell the value's class."""

from m1nd_lab.languages import facts as f
from m1nd_lab.languages.usage import usage_in

_OF_ANY_OBJECT = "clone dup eql? freeze hash inspect itself method public_send send tap then to_s"
_OF_STANDARD_CLASSES = """
    abs add all? any? append backtrace begin between? binmode bytes bytesize byteslice call captures cause ceil chars
    chomp clear close closed? code collect compact concat count day debug default delete delete_if detect dig downcase
    drop each each_byte each_char each_key each_line each_pair each_value each_with_index each_with_object empty? encode
    encoding end end_with? entries eof? error except exist? fatal fetch filter find first flat_map flatten floor flush
    force_encoding fragment getc gets grep group_by gsub gsub! has_key? host hour include? index info inject insert join
    key key? keys last length level lines lock map map! match match? max member? merge merge! message min month next
    none? offset open path peek pop port pos prepend print push puts query read readline readlines reduce reject replace
    reset rest reverse rewind round scan scheme sec seek select shift size skip slice sort sort_by source split
    start_with? store strftime string strip sub sub! succ sum sync synchronize take times to_a to_ary to_f to_h to_hash
    to_i to_int to_json to_path to_proc to_str to_sym tr uniq unlock unshift upcase update value value? values values_at
    warn write year zero? zip
"""
# Database columns and the objects of Rack and Rails have no definition in the project, and often bear these names.
_OF_FRAMEWORKS = """
    account account_id active active? address amount as_json attributes author blank? body category content content_type
    cookies create create! created_at currency data date description destroy email env errors find_by first_name format
    headers id kind label last_name name order params parent password persisted? phone position presence present? price
    quantity reload role save save! session slug state status text title token type update! updated_at uri url user
    user_id username valid? version where
"""
_UNIVERSAL = frozenset(map(f.method_name, _OF_ANY_OBJECT.split()))
_COMMON = frozenset((_OF_STANDARD_CLASSES + _OF_FRAMEWORKS).split())


def methods_used(facts: f.Facts) -> dict[int, tuple[str, ...]]:
    """The items of a hash are left out, since each key may hold something else."""
    return {
        position: tuple(name for name in names if name not in _UNIVERSAL)
        for position, names in usage_in(facts).items()
        if type(facts.expressions[position]) is not f.Operated
    }


def is_telling(member: str) -> bool:
    return member.endswith("()") and member.removesuffix("()").removesuffix("=") not in _COMMON
