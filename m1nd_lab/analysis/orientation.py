"""Where a project starts, what it says of itself, and how much of it the tests can reach."""

import re
import tomllib
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from posixpath import basename, dirname, join, normpath
from typing import NamedTuple

import numpy as np

from m1nd_lab.analysis.centrality import dependency_pairs
from m1nd_lab.graph.model import Relation, Trait
from m1nd_lab.graph.roles import file_roles, outside_product
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.languages.javascript.resolution import BUILD_FOLDER
from m1nd_lab.source import jsonc

Content = Callable[[str], str]

_STARTS_AT_MAIN = ("go", "rust", "java", "c", "cpp", "kotlin", "scala", "csharp", "swift")
FRONT_FILE = re.compile(r"__init__\.py|index\.[cm]?[jt]sx?|lib\.rs")
_README = re.compile(r"(?i)readme(\.(md|markdown|rst|txt|adoc))?")
_MARKUP = re.compile(r"!\[[^\]]*\]\([^)]*\)|<[^>]*>|\]\([^)]*\)|\]\[[^\]]*\]|`_+|[\[\]*`]")
_SHORTEST_SENTENCE = 6
_MAIN_FILE = "the package's main file"


class Entrance(NamedTuple):
    node: int
    why: str


def entrances(snapshot: Snapshot, paths: Collection[str], content: Content) -> list[Entrance]:
    """Declared commands, then what a language starts at, then the front files of libraries. Product code only."""
    roles, outside = file_roles(snapshot), outside_product(snapshot)
    own = sorted((path for path in paths if roles[path] == "product"), key=lambda path: (path.count("/"), path))
    found = [entrance for path in own for entrance in _declared(snapshot, path, content)]
    found += [Entrance(snapshot.in_file(p)[0], "runs with python -m") for p in own if basename(p) == "__main__.py"]
    for node in (*snapshot.named("main"), *snapshot.named("Main")):
        symbol = snapshot.nodes[node]
        if symbol.kind == "function" and symbol.language in _STARTS_AT_MAIN and not outside[node]:
            is_free = not symbol.traits & Trait.MEMBER or symbol.language not in ("go", "rust", "cpp")
            found += [Entrance(node, "a program starts here")] * (is_free and symbol.file_path in paths)
    fronts = [path for path in own if FRONT_FILE.fullmatch(basename(path)) and snapshot.files[path].line_count]
    mains = [snapshot.nodes[entrance.node].file_path for entrance in found if entrance.why == _MAIN_FILE]
    inner = tuple(join(dirname(path), "") for path in mains)  # Below a main file, an index is a part's front.
    topmost = (path for path in fronts if path.count("/") == fronts[0].count("/"))
    topmost = (path for path in topmost if not (basename(path).startswith("index.") and path.startswith(inner)))
    found += [Entrance(snapshot.in_file(path)[0], "the library's front") for path in topmost]
    first: dict[int, Entrance] = {}
    for entrance in found:
        first.setdefault(entrance.node, entrance)
    return list(first.values())


def readme_of(paths: Collection[str]) -> str | None:
    readmes = (path for path in paths if _README.fullmatch(basename(path)))
    return min(readmes, key=lambda path: (path.count("/"), path), default=None)


def description_in(readme: str) -> str | None:
    """The first paragraph that is a sentence, and no title, badge, list or code."""
    for paragraph in re.split(r"\n\s*\n", re.sub(r"(?s)```.*?```", "", readme[:20_000])):
        if paragraph.strip() and not re.match(r"\s*([#>|:=-]|\* |\.\. |\[!|\[[^\]]+\]:)|    ", paragraph):
            text = " ".join(_MARKUP.sub("", paragraph).split())
            if len(text.split()) >= _SHORTEST_SENTENCE and re.search(r"[a-z)]\.( |$)", text):
                return text
    return None


def reached_by_tests(snapshot: Snapshot, paths: Collection[str]) -> tuple[int, int]:
    """How many of these files' product functions some chain of uses leads to from a test, and how many there are."""
    nodes, edges, roles = snapshot.nodes, snapshot.edges, file_roles(snapshot)
    outside = outside_product(snapshot)
    sources, targets = dependency_pairs(snapshot)
    overrides = edges.relation == Relation.OVERRIDES
    implicit = [n for n, node in enumerate(nodes) if node.traits & (Trait.CONSTRUCTOR | Trait.IMPLICIT)]
    owned = [(owner, node) for node in implicit if (owner := snapshot.owner(node)) is not None]
    pairs = np.array(owned, dtype=np.int64).reshape(-1, 2)
    sources = np.concatenate([sources, edges.target[overrides], pairs[:, 0]])
    targets = np.concatenate([targets, edges.source[overrides], pairs[:, 1]])
    reached = outside & np.array([roles[node.file_path] in ("test", "product") for node in nodes], dtype=bool)
    while (new := targets[reached[sources] & ~reached[targets]]).size:
        reached[new] = True
    functions = [
        node
        for path in paths
        if snapshot.level(path) == "calls"
        for node in snapshot.in_file(path)
        if nodes[node].kind == "function" and not outside[node] and not nodes[node].traits & Trait.ABSTRACT
    ]
    return int(reached[functions].sum()), len(functions)


def _declared(snapshot: Snapshot, manifest: str, content: Content) -> Iterator[Entrance]:
    with suppress(ValueError, AttributeError, TypeError, RecursionError):  # A manifest may be malformed in any way.
        if basename(manifest) == "pyproject.toml":
            settings = tomllib.loads(content(manifest))
            poetry = settings.get("tool", {}).get("poetry", {})
            for name, target in (poetry.get("scripts", {}) | settings.get("project", {}).get("scripts", {})).items():
                yield from (Entrance(node, f"the command {name}") for node in _python(snapshot, manifest, target))
        elif basename(manifest) == "package.json":
            settings = jsonc.parse(content(manifest))
            commands = settings.get("bin", {})
            commands = {settings.get("name"): commands} if isinstance(commands, str) else commands
            named = [(target, f"the command {name}") for name, target in commands.items()]
            for target, why in [*named, (settings.get("main", ""), _MAIN_FILE)]:
                paths = (normpath(join(dirname(manifest), source)) for source in _scripts_behind(target))
                if path := next((path for path in paths if file_roles(snapshot).get(path) == "product"), None):
                    yield Entrance(snapshot.in_file(path)[0], why)


def _scripts_behind(target: str) -> list[str]:
    """A manifest may leave out the ending, or name what is built in place of its source."""
    stem = re.sub(r"\.[cm]?js$", "", normpath(target))
    stems = [stem, f"{stem}/index", *(BUILD_FOLDER.sub(folder, stem) for folder in ("src/", "lib/", "source/"))]
    return [target, *(f"{stem}.{ending}" for stem in stems for ending in ("js", "ts", "tsx", "mjs", "mts"))]


def _python(snapshot: Snapshot, manifest: str, target: str) -> Iterator[int]:
    module, _, name = (part.strip() for part in target.partition(":"))
    for folder in ("", "src"):
        for ending in (".py", "/__init__.py"):
            path = join(dirname(manifest), folder, module.replace(".", "/") + ending)
            if path in snapshot.files:
                own = snapshot.in_file(path)
                yield next((node for node in own if snapshot.nodes[node].qualname == name), own[0])
                return
