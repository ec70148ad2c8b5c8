"""The members that a type may have although its source lacks them."""

import re

from m1nd_lab.graph.model import Node, Relation, Trait
from m1nd_lab.graph.snapshot import Snapshot

_JVM = "toString equals hashCode clone finalize getClass values valueOf name ordinal"
_SCRIPT = "toString toLocaleString valueOf toJSON then handleEvent prototype hasOwnProperty"
# What every type inherits or can derive, and what the runtime looks for on any object.
_COMMON = {
    language: frozenset(names.split())
    for language, names in {
        "java": _JVM,
        "kotlin": f"{_JVM} copy entries",
        "scala": f"{_JVM} copy apply unapply",
        "csharp": "ToString Equals GetHashCode GetType",
        "javascript": _SCRIPT,
        "typescript": _SCRIPT,
        "ruby": "new to_s inspect hash eql? dup clone freeze name",
        "rust": "default clone eq ne cmp partial_cmp hash fmt into try_into to_string to_owned",
    }.items()
}
_FALLBACKS = ("__getattr__", "__getattribute__", "method_missing", "__call", "__callStatic")
_CAPITALISED = re.compile(r"\b[A-Z]\w+")
_PYTHON_BASE = re.compile(r"\b(?!object\b)\w+(?=\s*[,)\[])")


def is_common_member(language: str, name: str) -> bool:
    return name in _COMMON.get(language, ())


def overrides_common_member(symbol: Node) -> bool:
    """Whether code from outside may call it on any object, as it does `toString`. Rust's need an `impl` for that."""
    is_on_objects = symbol.traits & (Trait.MEMBER | Trait.STATIC) == Trait.MEMBER and symbol.language != "rust"
    return is_on_objects and symbol.name not in ("name", "values") and is_common_member(symbol.language, symbol.name)


def may_have_unwritten(snapshot: Snapshot, holder: int) -> bool:
    """Whether a type names a base from outside the project, or a type or a module answers to any name."""
    lineage = [holder, *snapshot.related(holder, Relation.INHERITS)]
    known = {snapshot.nodes[node].name for node in lineage}
    for node in lineage:
        symbol = snapshot.nodes[node]
        rest = symbol.signature.partition(symbol.name)[2] if symbol.parent >= 0 else ""
        bases = {*_CAPITALISED.findall(rest), *(_PYTHON_BASE.findall(rest) if symbol.language == "python" else ())}
        if bases - known or any(snapshot.nodes[member].name in _FALLBACKS for member in snapshot.members(node)):
            return True
    return False
