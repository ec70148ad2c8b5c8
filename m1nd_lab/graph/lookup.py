"""From the ways people name a node to the nodes they may mean."""

import re

from rapidfuzz import fuzz, process

from m1nd_lab.graph.model import TYPE_KINDS, Trait
from m1nd_lab.graph.roles import role_ranks
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.graph.stated import stated_name
from m1nd_lab.source.spelling import composed

_PATH_AND_LINE = re.compile(r"(.+?):(\d{1,9})(?:[:-]\d+)?")
_LONGEST_COMPARED = 200


def matching_nodes(snapshot: Snapshot, reference: str) -> list[int]:
    """Every node that a reference may mean, product code first.

    A reference is an id, a path or its tail, `path:line`, `path::name`, a name, or a name with dots or `::`
    that may begin with its module. A stated node also answers to its label, and to its id without the namespace.
    """
    exact = snapshot.position(reference)
    if exact is not None:
        return [exact]
    stated = _stated(snapshot, reference.strip())
    reference = reference.strip().removesuffix("()")
    found = (
        _files(snapshot, reference)
        or _at_line(snapshot, reference)
        or _in_named_file(snapshot, reference)
        or [snapshot.whole(node) for node in _symbols(snapshot, reference.replace("::", "."))]
        or _modules(snapshot, reference)
    )
    # A property's setter bears its name, but the name means the property.
    found = [node for node in found if not snapshot.nodes[node].traits & Trait.SETTER] or found
    # Likewise a constructor that bears its type's name.
    if any(snapshot.nodes[node].kind in TYPE_KINDS for node in found):
        found = [node for node in found if not snapshot.nodes[node].traits & Trait.CONSTRUCTOR]
    return by_prominence(snapshot, list(dict.fromkeys(found + stated)))


def nearest_nodes(snapshot: Snapshot, reference: str, limit: int = 5) -> list[int]:
    """The nodes whose names or paths are spelled most like a reference that matched nothing."""
    wanted = reference.strip()[-_LONGEST_COMPARED:].rpartition("::")[2]
    if at_line := _PATH_AND_LINE.fullmatch(wanted):
        wanted = at_line[1]
    if "/" in wanted:
        return [snapshot.in_file(path)[0] for path in nearest_paths(snapshot, wanted, limit)]
    names = [node.qualname if "." in wanted and node.parent >= 0 else node.name for node in snapshot.nodes]
    close = process.extract(wanted, names, scorer=fuzz.ratio, processor=str.lower, limit=50, score_cutoff=60)
    scores = {node: score for _, score, node in close}
    return sorted(by_prominence(snapshot, list(scores)), key=lambda node: -scores[node])[:limit]


def nearest_paths(snapshot: Snapshot, path: str, limit: int = 5) -> list[str]:
    path = path[-_LONGEST_COMPARED:]
    tails = [known for known in snapshot.files if known.endswith(f"/{path}")]
    close = process.extract(path, list(snapshot.files), scorer=fuzz.ratio, limit=limit, score_cutoff=55)
    return list(dict.fromkeys([*tails, *(known for known, _, _ in close)]))[:limit]


def by_prominence(snapshot: Snapshot, nodes: list[int]) -> list[int]:
    """Product code before tests and built copies, then the most used first."""
    if len(nodes) < 2:
        return nodes
    roles = role_ranks(snapshot)
    return sorted(nodes, key=lambda node: (roles[node], -snapshot.incoming.sizes[node], node))


def files_too_short(snapshot: Snapshot, reference: str) -> list[int]:
    """The files that a `path:line` names, if none of them has that line."""
    parts = _PATH_AND_LINE.fullmatch(reference.strip())
    return by_prominence(snapshot, _files(snapshot, parts[1])) if parts and not _at_line(snapshot, parts[0]) else []


def _stated(snapshot: Snapshot, reference: str) -> list[int]:
    by_id = (snapshot.position(f"{g.namespace}::{reference}") for g in snapshot.stated.values() if g.namespace)
    by_label = snapshot.named(stated_name(reference)) if snapshot.stated else []
    return [node for node in by_id if node is not None] or by_label


def _files(snapshot: Snapshot, reference: str) -> list[int]:
    path = reference.removeprefix("file::")
    path = path if path in snapshot.files else path.replace("\\", "/").removeprefix("./")
    if path in snapshot.files:
        return [snapshot.in_file(path)[0]]
    if "." not in path and "/" not in path:
        return []
    if not path.isascii() and (twins := [known for known in snapshot.files if composed(known) == composed(path)]):
        return [snapshot.in_file(known)[0] for known in twins]
    tail = composed(f"/{path}")
    return [snapshot.in_file(known)[0] for known in snapshot.files if composed(known).endswith(tail)]


def _at_line(snapshot: Snapshot, reference: str) -> list[int]:
    parts = _PATH_AND_LINE.fullmatch(reference)
    if not parts:
        return []
    line, files = int(parts[2]), (snapshot.nodes[file] for file in _files(snapshot, parts[1]))
    return [snapshot.innermost(file.file_path, line) for file in files if 1 <= line <= file.line_end]


def _in_named_file(snapshot: Snapshot, reference: str) -> list[int]:
    path, separator, name = reference.removeprefix("file::").replace("::", ":").partition(":")
    if not separator:
        return []
    files = set(_files(snapshot, path))
    name = re.sub(r"^(fn|class|struct|enum|interface|type|module):", "", name).replace(":", ".")
    return [node for node in _symbols(snapshot, name) if snapshot.file_of[node] in files]


def _symbols(snapshot: Snapshot, reference: str) -> list[int]:
    namesakes = [node for node in snapshot.named(reference.rpartition(".")[2]) if snapshot.nodes[node].parent >= 0]
    if "." not in reference:
        return namesakes
    nodes = snapshot.nodes
    return (
        [node for node in namesakes if nodes[node].qualname == reference]
        or [
            node
            for node in namesakes
            if f"{_module_name(nodes[node].file_path)}.{nodes[node].qualname}".endswith(f".{reference}")
        ]
        # A package that hands the symbol on: `shop.Cart` for `shop.cart.Cart`.
        or [
            node
            for node in namesakes
            if (package := reference.removesuffix(f".{nodes[node].qualname}")) != reference
            and f".{package}." in _module_name(nodes[node].file_path)
        ]
    )


def _modules(snapshot: Snapshot, reference: str) -> list[int]:
    return [
        snapshot.in_file(path)[0]
        for path, part in snapshot.files.items()
        if (part.parsed and _module_name(path).endswith(f".{reference}")) or part.nodes[0].name == reference
    ]


def _module_name(path: str) -> str:
    """The path as a dotted name, with a leading dot."""
    return "." + path.rpartition(".")[0].removesuffix("/__init__").replace("/", ".")
