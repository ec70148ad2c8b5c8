"""Telling overloads apart by the parameters that a reference writes."""

import re
from collections import defaultdict
from collections.abc import Sequence

from m1nd_lab.graph.model import Node, Relation, Trait
from m1nd_lab.graph.snapshot import Snapshot

Spelling = tuple[str, ...]

_TOKEN = re.compile(r"[\w$]+(?:(?:\.|::|\\)[\w$]+)*|\S")
_NOISE = re.compile(r"@[\w.]+(?:\([^()]*\))?|'\w+\b|/\*.*?\*/|\bfinal\b|(?<=[\w>\]*&])\s*=(?!>).*")
_RECEIVER = re.compile(r"&?\s*(?:'\w+\s+)?(?:mut\s+)?(?:self|cls)\b")
_TYPE_ARGUMENTS = re.compile(r"<[^<>]*>")
_NAME = re.compile(r"[^\W\d][\w$]*")
_TYPE_WORDS = ("int", "long", "short", "char", "double")  # `unsigned long` ends in no name.
_MAY_BE_LEFT_OUT = ("const", "mut", "&")


def split_call(reference: str) -> tuple[str, str | None, bool]:
    """The name, what its closing parentheses hold if it has any, and whether `const` follows them."""
    text = reference.removesuffix("const").rstrip()
    depth = 0
    for at in range(len(text) - 1, 0, -1) if text.endswith(")") else ():
        depth += (text[at] == ")") - (text[at] == "(")
        if not depth:
            return text[:at].rstrip().removesuffix("#"), text[at + 1 : -1].strip(), text != reference
    return reference, None, False


def taking(snapshot: Snapshot, found: Sequence[int], parameters: str, *, is_constant: bool) -> list[int]:
    """Those of some nodes that have these parameters."""
    nodes = snapshot.nodes
    if is_constant:
        found = [node for node in found if nodes[node].traits & Trait.CONSTANT]
    if not parameters:
        return _without_parameters(snapshot, found)
    wanted = [_tokens(parameter) for parameter in _listed(parameters)]
    written = {node: _spellings(nodes[node]) for node in found if nodes[node].kind == "function"}
    for fits in (tuple.__eq__, _fits_loosely):
        if fitting := [
            node
            for node, own in written.items()
            if own is not None
            and len(own) == len(wanted)
            and all(any(fits(one, way) for way in ways) for one, ways in zip(wanted, own, strict=True))
        ]:
            return fitting
    return []


def declared_by(snapshot: Snapshot, body: int) -> int | None:
    """The pure virtual method of C++ whose body this is, since such a body must be written outside the class."""
    node, owner = snapshot.nodes[body], snapshot.owner(body)
    if owner is None or node.language not in ("c", "cpp") or node.kind != "function" or snapshot.parent(body) == owner:
        return None
    own = _spellings(node)
    for member in snapshot.children(owner):
        other = snapshot.nodes[member]
        if other.name == node.name and other.traits & Trait.ABSTRACT and own is not None:
            theirs, same_constness = _spellings(other), not (other.traits ^ node.traits) & Trait.CONSTANT
            if same_constness and theirs is not None and len(theirs) == len(own) and all(map(set.__and__, own, theirs)):
                return member
    return None


def _without_parameters(snapshot: Snapshot, found: Sequence[int]) -> list[int]:
    """`name()` is also how people write any function, so it chooses only among the overloads of one."""
    overloads: dict[tuple[int, str], list[int]] = defaultdict(list)
    for node in found:
        overloads[snapshot.owner(node) or int(snapshot.file_of[node]), snapshot.nodes[node].qualname].append(node)
    chosen = []
    for (holder, _), group in overloads.items():
        bare = [node for node in group if snapshot.nodes[node].arity == (0, 0)]
        chosen += bare or ([] if len(overloads) == 1 and _inherits_bare(snapshot, holder, group[0]) else group)
    return chosen


def _inherits_bare(snapshot: Snapshot, owner: int, method: int) -> bool:
    node = snapshot.nodes[method]
    if not node.arity or not node.arity[0] or node.language not in ("java", "csharp", "kotlin", "scala", "swift"):
        return False
    members = (member for base in snapshot.related(owner, Relation.INHERITS) for member in snapshot.members(base))
    return any((snapshot.nodes[member].name, snapshot.nodes[member].arity) == (node.name, (0, 0)) for member in members)


def _spellings(node: Node) -> list[set[Spelling]] | None:
    """For each parameter, the ways to write it: whole, or as its type alone."""
    opening = re.search(rf"(?<![\w$]){re.escape(node.name)}\s*(?:<[^()]*>|\[[^()]*\])?\s*\(", node.signature)
    if not opening:
        return None
    parameters = _listed(node.signature[opening.end() :])
    if parameters and node.language in ("rust", "python") and _RECEIVER.match(parameters[0]):
        del parameters[0]
    found: list[set[Spelling]] = []
    following: Spelling = ()
    for tokens in map(_tokens, reversed(parameters)):
        if node.language == "go":  # In `a, b int` the names share a type.
            following = tokens[1:] or following
            ways = {following}
        elif ":" in tokens:
            ways = {tokens[tokens.index(":") + 1 :], tokens[: tokens.index(":")], (*tokens[:1], ":")}
        else:
            last = max((at for at, token in enumerate(tokens) if _NAME.fullmatch(token)), default=0)
            is_named = last and tokens[last] not in _TYPE_WORDS and set(tokens[last + 1 :]) <= {"[", "]"}
            ways = {tokens[:last] + tokens[last + 1 :]} if is_named and tokens[:last] != ("const",) else set()
        found.insert(0, {tokens, *ways} - {()})
    return found


def _listed(text: str) -> list[str]:
    """The items of a list, up to the parenthesis that closes it."""
    items, depth = [""], 0
    for before, character in zip(f" {text}", text, strict=False):
        depth += (character in "(<[{") - (character in ")]}" or (character == ">" and before not in "-="))
        if depth < 0:
            break
        if character == "," and not depth:
            items.append("")
        else:
            items[-1] += character
    return [item.strip() for item in items if item.strip() not in ("", "void")]


def _tokens(parameter: str) -> Spelling:
    return tuple(_TOKEN.findall(_NOISE.sub("", parameter).replace("...", "[]")))


def without_type_arguments(text: str) -> str:
    while (shorter := _TYPE_ARGUMENTS.sub("", text)) != text:
        text = shorter
    return text


def _fits_loosely(wanted: Spelling, written: Spelling) -> bool:
    """A reference may leave out type arguments, `const` and `&`, and either side may leave out a namespace."""
    if "<" not in wanted:
        written = tuple(without_type_arguments(" ".join(written)).split())
    written = tuple(token for token in written if token in wanted or token not in _MAY_BE_LEFT_OUT)
    return len(wanted) == len(written) and all(map(is_same_name, wanted, written))


def is_same_name(one: str, other: str) -> bool:
    """Whether two names are equal but for the namespaces that one of them leaves out."""
    shorter, longer = sorted((f".{name}".replace("::", ".").replace("\\", ".") for name in (one, other)), key=len)
    return longer.endswith(shorter)
