"""The definitions that must keep one name between them."""

from collections.abc import Iterable, Iterator

from m1nd_lab.analysis.possible import is_variant
from m1nd_lab.graph.model import Node, Relation, Trait
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.languages.language import folder_of
from m1nd_lab.languages.registry import LANGUAGES


def family_of(snapshot: Snapshot, seeds: Iterable[int]) -> list[int]:
    """Overrides up and down, overloads, stubs, setters, twins for other platforms, parts, and constructors."""
    found = dict.fromkeys(seeds)
    pending = list(found)
    first = snapshot.nodes[pending[0]]
    namesakes = namesakes_of(snapshot, first.name, first.language)
    while pending:
        for other in _tied(snapshot, pending.pop(), namesakes):
            if other not in found:
                found[other] = None
                pending.append(other)
    return sorted(found)


def namesakes_of(snapshot: Snapshot, name: str, language: str) -> list[int]:
    """The symbols of this name that code in a language can reach."""
    return [
        node
        for node in snapshot.named(name)
        if snapshot.nodes[node].parent >= 0 and are_akin(snapshot.nodes[node].language, language)
    ]


def are_akin(language: str, other: str) -> bool:
    def family(name: str) -> str:
        return LANGUAGES[name].family if name in LANGUAGES else name

    return family(language) == family(other)


def _relatives(snapshot: Snapshot, owner: int) -> set[int]:
    """The types whose members meet this one's in some object: itself, its heirs, and the bases of them all."""
    heirs = [owner, *snapshot.related(owner, Relation.INHERITS, reverse=True)]
    return {*heirs, *(base for heir in heirs for base in snapshot.related(heir, Relation.INHERITS))}


def kin_of(snapshot: Snapshot, members: Iterable[int]) -> set[int]:
    """The relatives of the types that these belong to."""
    owners = {owner for owner in map(snapshot.owner, members) if owner is not None}
    return {relative for owner in owners for relative in _relatives(snapshot, owner)}


def share_a_scope(snapshot: Snapshot, node: int, other: int) -> bool:
    """Whether two definitions would be versions of one thing if they had one name."""
    first, second = snapshot.nodes[node], snapshot.nodes[other]
    if first.qualname.removesuffix(first.name) != second.qualname.removesuffix(second.name):
        return False
    if _module_of(first) == _module_of(second):
        return first.parent == second.parent or first.file_path != second.file_path or bool(first.traits & Trait.MEMBER)
    is_beside = folder_of(first.file_path) == folder_of(second.file_path)
    if first.traits & second.traits & Trait.PARTIAL:
        return is_beside or snapshot.whole(node) == snapshot.whole(other)
    return is_beside and first.language in ("go", "java", "kotlin", "scala", "swift")


def _module_of(symbol: Node) -> str:
    """A stub and the code that it describes are one module."""
    path = symbol.file_path
    for stub, code in ((".pyi", ".py"), (".d.ts", ".js"), (".d.mts", ".mjs"), (".d.cts", ".cjs")):
        if path.endswith(stub):
            return path.removesuffix(stub) + code
    return path


def _tied(snapshot: Snapshot, node: int, namesakes: list[int]) -> Iterator[int]:
    symbol, owner = snapshot.nodes[node], snapshot.owner(node)
    overrides = {other for up in (True, False) for other in snapshot.related(node, Relation.OVERRIDES, reverse=up)}
    # In Rust each trait has a namespace of its own, so only the edges and the build's variants tie methods.
    by_trait = symbol.language == "rust" and bool(symbol.traits & Trait.MEMBER)
    kin = _relatives(snapshot, owner) if owner is not None and not by_trait and symbol.kind == "function" else set()
    for other in namesakes:
        namesake, its_owner = snapshot.nodes[other], snapshot.owner(other)
        if other in overrides or (its_owner in kin and namesake.kind == "function"):
            yield other
        elif namesake.traits & Trait.CONSTRUCTOR:
            if node in (its_owner, snapshot.parent(other)):
                yield other
        elif share_a_scope(snapshot, node, other):
            if not by_trait or is_variant(snapshot, node) or is_variant(snapshot, other):
                yield other
        elif symbol.qualname == namesake.qualname and _are_linked_as_one(snapshot, node, other):
            yield other


def _are_linked_as_one(snapshot: Snapshot, node: int, other: int) -> bool:
    """C's definitions for several platforms share one prototype."""
    pair = snapshot.nodes[node], snapshot.nodes[other]
    if any(symbol.language not in ("c", "cpp") or "static " in symbol.signature for symbol in pair):
        return False
    return is_variant(snapshot, node) or is_variant(snapshot, other)
