"""From the ways people name a node to the nodes they may mean."""

import re
from collections import defaultdict
from posixpath import basename

from rapidfuzz import fuzz, process

from m1nd_lab.graph.model import TYPE_KINDS, Node, Trait
from m1nd_lab.graph.parameters import declared_by, split_call, taking, without_type_arguments
from m1nd_lab.graph.qualifiers import Content, implements, qualified
from m1nd_lab.graph.roles import role_ranks
from m1nd_lab.graph.snapshot import Snapshot, per_snapshot
from m1nd_lab.graph.stated import is_stated, stated_name
from m1nd_lab.source.spelling import composed

_PATH_AND_LINE = re.compile(r"(.+?):(\d{1,9})(?:[:-]\d+)?")
_AS_TRAIT = re.compile(r"<(.+?) as (.+)>::(\w+)")
_LONGEST_COMPARED = 200
_LONGEST_PARSED = 1000


def matching_nodes(snapshot: Snapshot, reference: str, content: Content = lambda path: "") -> list[int]:
    """Every node that a reference may mean, product code first.

    A reference is an id, a path or its tail, `path:line`, `path::name`, or a name as its language writes it, with
    namespaces before it and parameters after it. A stated node also answers to its label, and to its id without the
    namespace. `content` gives a file's text, which tells the namespaces that its path does not.
    """
    exact = snapshot.position(reference)
    if exact is not None and not is_stated(reference):
        return [exact]
    reference = reference.strip()
    if exact is None and (in_graph := _stated_in_file(snapshot, reference)):
        return in_graph
    stated = _stated(snapshot, reference) if exact is None else [exact]
    found = _files(snapshot, reference) or _at_line(snapshot, reference) or _code(snapshot, reference, content)
    # A pure virtual method's name means the method that calls go to, and not the body that it may also have.
    found = [node for node in found if len(found) == 1 or declared_by(snapshot, node) not in found]
    # A property's setter bears its name, but the name means the property.
    found = [node for node in found if not snapshot.nodes[node].traits & Trait.SETTER] or found
    # Likewise a constructor that bears its type's name.
    if any(snapshot.nodes[node].kind in TYPE_KINDS for node in found):
        found = [node for node in found if not snapshot.nodes[node].traits & Trait.CONSTRUCTOR]
    return by_prominence(snapshot, list(dict.fromkeys(found + stated)))


def sure_reference(snapshot: Snapshot, node: int) -> str:
    """A node's id, after the path of its JSON graph if code answers to that id too."""
    found = snapshot.nodes[node]
    is_shared = is_stated(found.id) and len(matching_nodes(snapshot, found.id)) > 1
    return f"{found.file_path}::{found.id}" if is_shared else found.id


def sure_id(snapshot: Snapshot, node_id: str) -> str:
    """`sure_reference` for an id, which may be that of a node that is gone."""
    node = snapshot.position(node_id)
    return node_id if node is None else sure_reference(snapshot, node)


def nearest_nodes(snapshot: Snapshot, reference: str, limit: int = 5) -> list[int]:
    """The nodes whose names or paths are spelled most like a reference that matched nothing."""
    wanted = split_call(reference.strip()[-_LONGEST_COMPARED:])[0].rpartition("::")[2]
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


def _stated_in_file(snapshot: Snapshot, reference: str) -> list[int]:
    path, _, name = reference.removeprefix("file::").partition("::")
    if not name or not snapshot.stated:
        return []
    exact, files = snapshot.position(name), _files(snapshot, path)
    found = _stated(snapshot, name) if exact is None else [exact]
    return [node for node in found if snapshot.file_of[node] in files and is_stated(snapshot.nodes[node].id)]


def _code(snapshot: Snapshot, reference: str, content: Content) -> list[int]:
    """A name may itself hold `#` or parentheses, as `operator()` does, so it is first taken as it is."""
    if found := _named(snapshot, reference, content) or _modules(snapshot, reference):
        return found
    if len(reference) > _LONGEST_PARSED:
        return []
    name, mark, suffix = reference.rpartition("#")
    namesakes = _named(snapshot, name, content) if mark else []
    if found := [node for node in namesakes if snapshot.nodes[node].id.endswith(f"#{suffix}")]:
        return found
    name, parameters, is_constant = split_call(reference)
    as_trait = _AS_TRAIT.fullmatch(name)
    plain = plain_name(f"{as_trait[1]}::{as_trait[3]}" if as_trait else name)
    found = _named(snapshot, name, content) or _named(snapshot, plain, content)
    if as_trait:
        found = [node for node in found if implements(snapshot, node, as_trait[2], content)]
    return found if parameters is None else taking(snapshot, found, parameters, is_constant=is_constant)


def plain_name(name: str) -> str:
    """A name without Go's `(*Type)`, Javadoc's `#`, PHP's `->`, type arguments and a leading `::`."""
    name = re.sub(r"\(\*?([\w.]+)(?:\[[^()]*\])?\)(?=\.)", r"\1", name[:_LONGEST_PARSED])
    name = without_type_arguments(re.sub(r"(?<=\w)(?:#|->)(?=[^\W\d])", ".", name).replace("::<", "<"))
    return name.removeprefix("::").removeprefix("\\").removeprefix("&")


def _named(snapshot: Snapshot, name: str, content: Content) -> list[int]:
    found = _in_named_file(snapshot, name, content) or _in_namespaces(snapshot, name.replace("::", "."), content)
    return [snapshot.whole(node) for node in found]


def _in_namespaces(snapshot: Snapshot, name: str, content: Content) -> list[int]:
    found = _symbols(snapshot, name)
    if found and ("." not in name or snapshot.nodes[found[0]].qualname == name):
        return found
    declared = qualified(snapshot, name, content)
    # A path that ends in the name is as good as a declared namespace. One that only passes through it is not.
    by_path = [node for node in found if _full_name(snapshot.nodes[node]).endswith(f".{name}")]
    return by_path or declared or found


def _files(snapshot: Snapshot, reference: str) -> list[int]:
    path = reference.removeprefix("file::")
    path = path if path in snapshot.files else path.replace("\\", "/").removeprefix("./")
    if path in snapshot.files:
        return [snapshot.in_file(path)[0]]
    if "." not in path and "/" not in path:
        return []
    path = composed(path)
    namesakes = _paths_by_name(snapshot).get(basename(path), ())
    same = [known for known in namesakes if composed(known) == path]
    found = same or [known for known in namesakes if composed(known).endswith(f"/{path}")]
    return [snapshot.in_file(known)[0] for known in found]


@per_snapshot
def _paths_by_name(snapshot: Snapshot) -> dict[str, list[str]]:
    paths = defaultdict(list)
    for path in snapshot.files:
        paths[composed(basename(path))].append(path)
    return paths


def _at_line(snapshot: Snapshot, reference: str) -> list[int]:
    parts = _PATH_AND_LINE.fullmatch(reference)
    if not parts:
        return []
    line, files = int(parts[2]), (snapshot.nodes[file] for file in _files(snapshot, parts[1]))
    return [snapshot.innermost(file.file_path, line) for file in files if 1 <= line <= file.line_end]


def _in_named_file(snapshot: Snapshot, reference: str, content: Content) -> list[int]:
    path, separator, name = reference.removeprefix("file::").replace("::", ":").partition(":")
    files = set(_files(snapshot, path)) if separator else set()
    if not files:
        return []
    name = re.sub(r"^(fn|class|struct|enum|interface|type|module):", "", name).replace(":", ".")
    found = _in_namespaces(snapshot, name, content)
    return [node for node in found if snapshot.file_of[node] in files] or [
        node for node in found if any(_declares(snapshot, file, node, content) for file in files)
    ]


def _declares(snapshot: Snapshot, file: int, node: int, content: Content) -> bool:
    """Whether a file holds the type of a member that is defined elsewhere, or is the header of a function."""
    symbol, owner = snapshot.nodes[node], snapshot.owner(node)
    if owner is not None:
        return bool(snapshot.file_of[owner] == file)
    if symbol.language not in ("c", "cpp") or symbol.kind != "function" or symbol.traits & Trait.STATIC:
        return False
    if file not in snapshot.edges.target[snapshot.outgoing.of(int(snapshot.file_of[node]))]:
        return False
    prototype = rf"^(?!\s*return\b)[ \t]*\w[\w:<>*& ]*[ *&]{re.escape(symbol.name)}\s*\("
    return bool(re.search(prototype, content(snapshot.nodes[file].file_path), re.MULTILINE))


def _symbols(snapshot: Snapshot, reference: str) -> list[int]:
    namesakes = [node for node in snapshot.named(reference.rpartition(".")[2]) if snapshot.nodes[node].parent >= 0]
    if "." not in reference:
        return namesakes
    nodes = snapshot.nodes
    return (
        [node for node in namesakes if nodes[node].qualname == reference]
        or [node for node in namesakes if _full_name(nodes[node]).endswith(f".{reference}")]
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


def _full_name(node: Node) -> str:
    return f"{_module_name(node.file_path)}.{node.qualname}"


def _module_name(path: str) -> str:
    """The path as a dotted name, with a leading dot."""
    return "." + path.rpartition(".")[0].removesuffix("/__init__").replace("/", ".")
