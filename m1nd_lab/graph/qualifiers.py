"""Checking the namespaces, packages, crates and traits that a reference writes around a name.

The graph keeps none of them, so this goes by paths and text. Merely dropping them would take `errors.New` or
`std::sort` for the project's own.
"""

import posixpath
import re
from collections.abc import Callable, Iterator, Sequence

from m1nd_lab.graph.model import TYPE_KINDS, Relation
from m1nd_lab.graph.parameters import is_same_name, without_type_arguments
from m1nd_lab.graph.snapshot import Snapshot

Content = Callable[[str], str]
Address = tuple[str, ...]

_MOST_READ = 200  # More namesakes than this are told apart by their paths alone.
_STANDS_FOR_FOLDER = ("mod", "lib", "main", "index", "__init__")
_DECLARES_NAMESPACES = ("c", "cpp", "csharp", "java", "kotlin", "scala", "php", "typescript")
_SCOPING = re.compile(
    r"""//.*|/\*[\s\S]*?\*/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'|\busing\s+namespace\b"""
    r"|\b(?:namespace|package)[ \t]+(?P<name>[\w.:\\]+)(?P<opens>\s*\{)?|(?P<brace>[{}])"
)
_GO_MODULE = re.compile(r'^module\s+"?([^\s"]+)', re.MULTILINE)
_GO_PACKAGE = re.compile(r"^package\s+(\w+)", re.MULTILINE)
_CRATE = re.compile(r'^\[(?:package|lib)\][^\[]*?^name\s*=\s*"([^"]+)"', re.MULTILINE)
_IMPL = re.compile(r"^\s*(?:unsafe\s+)?impl\b([^{;]*)\{", re.MULTILINE)


def words_of(name: str) -> Address:
    return tuple(word for word in re.split(r"::|[./\\]", name.replace("-", "_")) if word)


def qualified(snapshot: Snapshot, reference: str, content: Content) -> list[int]:
    """The nodes that a name means when namespaces precede it. What follows them must be a node's whole name."""
    words, nodes = words_of(reference), snapshot.nodes
    namesakes = [node for node in snapshot.named(words[-1]) if nodes[node].parent >= 0] if words else []
    leading = {}
    for node in namesakes:
        own = words_of(nodes[node].qualname)
        if words[-len(own) :] == own and not any(_is_type(snapshot, word) for word in words[: -len(own)]):
            leading[node] = words[: -len(own)]
    read = content if len(leading) <= _MOST_READ else lambda path: ""
    fits = {node: _fit(snapshot, node, qualifiers, read) for node, qualifiers in leading.items()}
    best = max(fits.values(), default=0)
    return [node for node, fit in fits.items() if fit == best > 0]


def implements(snapshot: Snapshot, method: int, trait: str, content: Content) -> bool:
    """Whether a Rust method is written in an `impl` of this trait."""
    headings = _IMPL.findall(_text_before(snapshot, method, content))
    heading, is_of_trait, _ = " ".join(headings[-1].split() if headings else ()).partition(" for ")
    if not is_of_trait or not is_same_name(without_type_arguments(heading).strip(), without_type_arguments(trait)):
        return False
    return "<" not in trait or heading.replace(" ", "").endswith(trait[trait.index("<") :].replace(" ", ""))


def _is_type(snapshot: Snapshot, name: str) -> bool:
    return any(snapshot.nodes[node].kind in TYPE_KINDS for node in snapshot.named(name))


def _fit(snapshot: Snapshot, node: int, qualifiers: Address, content: Content) -> int:
    """3 if the qualifiers are where a node is, 2 if a module there hands it on, 1 if it lies deeper, else 0."""
    if not qualifiers:
        return 0
    owner, language = snapshot.owner(node), snapshot.nodes[node].language
    # A member belongs where its type does, wherever it is written.
    home = node if owner is None else owner
    addresses = list(_addresses(snapshot, home, content))
    if any(address[-len(qualifiers) :] == qualifiers for address in addresses):
        return 3
    if language == "go":  # It has no way to hand a name on.
        return 0
    if not any(all(word in rest for word in qualifiers) for rest in map(iter, addresses)):
        return 0
    edges, rows = snapshot.edges, snapshot.incoming.of(home)
    importers = edges.source[rows[edges.relation[rows] == Relation.IMPORTS]][:_MOST_READ].tolist()
    theirs = (
        address
        for file in importers
        if snapshot.nodes[file].parent < 0
        for address in _addresses(snapshot, file, content)
    )
    return 2 if any(address[-len(qualifiers) :] == qualifiers for address in theirs) else 1


def _addresses(snapshot: Snapshot, node: int, content: Content) -> Iterator[Address]:
    """The full names of the place where a node is written."""
    path, language = snapshot.nodes[node].file_path, snapshot.nodes[node].language
    if language == "go":
        yield words_of(posixpath.dirname(path))
        yield tuple(_GO_PACKAGE.findall(content(path))[:1])
        manifest, inside = _manifest(snapshot, path, "go.mod", content)
        yield from (words_of(f"{module}/{posixpath.dirname(inside)}") for module in _GO_MODULE.findall(manifest))
        return
    yield _module_words(path)
    if language == "rust":
        manifest, inside = _manifest(snapshot, path, "Cargo.toml", content)
        modules = _module_words(f"/{inside}".rpartition("/src/")[2])
        yield from ((*words_of(crate), *modules) for crate in ("crate", *_CRATE.findall(manifest)))
    elif language in _DECLARES_NAMESPACES:
        yield _open_namespaces(_text_before(snapshot, node, content))


def _module_words(path: str) -> Address:
    words = words_of(posixpath.splitext(path)[0])
    return words[:-1] if words and words[-1] in _STANDS_FOR_FOLDER else words


def _manifest(snapshot: Snapshot, path: str, name: str, content: Content) -> tuple[str, str]:
    """The text of the nearest such file above a path, and the path from there."""
    parts = path.split("/")
    for depth in reversed(range(len(parts))):
        if (manifest := "/".join([*parts[:depth], name])) in snapshot.files:
            return content(manifest), "/".join(parts[depth:])
    return "", path


def _text_before(snapshot: Snapshot, node: int, content: Content) -> str:
    """A file's text up to a node's name."""
    found = snapshot.nodes[node]
    lines: Sequence[str] = content(found.file_path).split("\n", found.line)[: found.line]
    last = re.split(rf"(?<!\w){re.escape(found.name)}(?!\w|::)", lines[-1])[0] if lines else ""
    return "\n".join([*lines[:-1], last])


def _open_namespaces(text: str) -> Address:
    """The namespaces that are open at the end of a text."""
    blocks = [""]
    for token in _SCOPING.finditer(text):
        if token["opens"] or token["brace"] == "{":
            blocks.append(token["name"] or "")
        elif token["name"] and len(blocks) == 1:
            # Scala's package clauses add up, and PHP's namespaces replace each other.
            blocks[0] = f"{blocks[0] * token[0].startswith('package')}.{token['name']}"
        elif token["brace"] and len(blocks) > 1:
            blocks.pop()
    return words_of(".".join(blocks))
