"""Which of the project's files a frame's path may mean."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple
from urllib.parse import unquote

from m1nd_lab.analysis.tracebacks.model import Frame
from m1nd_lab.graph.snapshot import Snapshot, per_snapshot
from m1nd_lab.source.roles import role_of

Lines = Callable[[str], Sequence[str]]
LIBRARY = "library or runtime code"
NO_FILE = "no file of the project has this name"

_INSTALLED = re.compile(r"(?:^|/)(?:site-packages|dist-packages|__pypackages__|node_modules)(?=/)")
_LIBRARY = re.compile(
    r"^(?:<|node:|internal/[^.]*\.js$|library/(?:std|core|alloc|test)/)|(?:^|/)lib(?:64)?/(?:python|pypy)\d"
    r"|/(?:python[\w.-]{0,40}|(?:ana|mini)(?:conda|forge)\d?|envs/[^/]{1,80})/lib/"
    r"|^/rustc/|^/rust/deps/|/\.?cargo/(?:registry|git)/|/\.?rustup/|/pkg/mod/|\.(?:egg|zip)/",
    re.IGNORECASE,
)
_URL = re.compile(r"(?:file|https?|webpack(?:-internal)?)://[^/]*")
_PACKAGE = re.compile(r"\s*package\s+([\w.]+)")
_DECLARED_NAME = {
    "pyproject.toml": re.compile(r"""name\s*=\s*["']([\w.-]+)"""),
    "setup.cfg": re.compile(r"name\s*=\s*([\w.-]+)"),
    "setup.py": re.compile(r"""\s*(?:setup\()?name\s*=\s*["']([\w.-]+)"""),
    "package.json": re.compile(r'\{?\s*"name"\s*:\s*"([^"]+)'),
    "go.mod": re.compile(r'module\s+"?([^\s"]+)'),
}
_SOURCES = {".js": (".ts", ".tsx"), ".mjs": (".mts",), ".cjs": (".cts",)}
_OUTPUT_FOLDERS = ("dist", "build", "out", "lib")


class Candidate(NamedTuple):
    """`shared` counts the trailing parts that both paths have, and `bases` is what is left of each."""

    path: str
    shared: int
    bases: tuple[str, str] = ("", "")
    is_sure: bool = False  # More than a suffix says so: a root, a manifest or a package.
    is_source: bool = False  # The frame is in JavaScript compiled from it, so its line means nothing here.
    renamed_from: str | None = None


def normalised(path: str) -> str:
    if url := _URL.match(path):
        path = unquote(path[url.end() :].partition("?")[0])
    return posixpath.normpath(path.replace("\\", "/"))


@per_snapshot
def _by_name(snapshot: Snapshot) -> Mapping[str, Sequence[str]]:
    return _grouped_by_name(snapshot.files)


def _grouped_by_name(paths: Iterable[str]) -> Mapping[str, Sequence[str]]:
    found = defaultdict(list)
    for path in paths:
        found[posixpath.basename(path).lower()].append(path)
    return dict(found)


class Files:
    def __init__(self, snapshot: Snapshot, lines: Lines, roots: Mapping[str, str], former: Mapping[str, str]) -> None:
        """`roots` maps each loaded folder to its prefix in the graph, and `former` an old path to today's."""
        self._snapshot, self._lines, self._roots = snapshot, lines, roots
        self._former = {old: new for old, new in former.items() if new in snapshot.files and old != new}
        self._former_by_name = _grouped_by_name(self._former)

    def candidates(self, frame: Frame, language: str) -> list[Candidate] | str:
        """The files that fit best, or why there is none."""
        path = normalised(frame.path)
        if language == "java":
            return self._in_java_package(frame)
        for folder, prefix in self._roots.items():
            own = prefix + path[len(folder) + 1 :]
            exact = Candidate(own, own.count("/") + 1, (folder, prefix.rstrip("/")), is_sure=True)
            if path.startswith(f"{folder}/") and (found := self._today([exact])):
                return found
        if language == "go" and frame.package != "main" and frame.package != "command-line-arguments":
            if self._declared["go.mod"]:
                return self._in_go_module(frame.package or "", posixpath.basename(path))
            if "." not in (frame.package or "").partition("/")[0] and f"/src/{frame.package}/" in path:
                return LIBRARY
        if installed := list(_INSTALLED.finditer(path)):
            return self._installed_copy(path[installed[-1].end() + 1 :], language) or LIBRARY
        if _LIBRARY.search(path):
            return LIBRARY
        return self._by_suffix(path) or self._sources_of(path) or NO_FILE

    def _named(self, name: str) -> Sequence[str]:
        return _by_name(self._snapshot).get(name.lower(), ())

    def _ever_named(self, name: str) -> list[str]:
        return list(dict.fromkeys((*self._named(name), *self._former_by_name.get(name.lower(), ()))))

    def _today(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        """Those that exist, and those that were renamed. A path may be both, if a new file has taken it."""
        found = {c.path: c for c in candidates if c.path in self._snapshot.files}
        for old in (c for c in candidates if c.path in self._former):
            path = self._former[old.path]
            found.setdefault(path, old._replace(path=path, renamed_from=old.path))
        return list(found.values())

    def _by_suffix(self, path: str) -> list[Candidate]:
        parts, found = path.split("/"), []
        ignores_case = bool(re.match(r"/?[A-Za-z]:/", path))
        for own in self._ever_named(parts[-1]):
            own_parts, shared = own.split("/"), 0
            for theirs, ours in zip(reversed(parts), reversed(own_parts), strict=False):
                if theirs != ours and not (ignores_case and theirs.lower() == ours.lower()):
                    break
                shared += 1
            if shared:
                bases = "/".join(parts[:-shared]), "/".join(own_parts[:-shared])
                found.append(Candidate(own, shared, bases, is_sure=own == path))
        longest = max((candidate.shared for candidate in found), default=0)
        return self._today([candidate for candidate in found if candidate.shared == longest])

    def _sources_of(self, path: str) -> list[Candidate]:
        stem, extension = posixpath.splitext(path)
        stem = "/".join("src" if part in _OUTPUT_FOLDERS else part for part in stem.split("/"))
        found = (candidate for ending in _SOURCES.get(extension, ()) for candidate in self._by_suffix(stem + ending))
        return [candidate._replace(is_source=True) for candidate in found]

    def _installed_copy(self, inner: str, language: str) -> list[Candidate]:
        """An installed package is the project only if one of the project's manifests declares its name."""
        parts = inner.split("/")
        if language == "python":
            manifests = ("pyproject.toml", "setup.cfg", "setup.py")
            top = parts[0].removesuffix(".py").lower()
            declared = (pair for manifest in manifests for pair in self._declared[manifest])
            folders = [folder for name, folder in declared if re.sub(r"[-.]", "_", name.lower()) == top]
            paths = [posixpath.join(folder, layout, inner) for folder in folders for layout in ("", "src", "lib")]
        else:
            paths = [
                posixpath.join(folder, inner[len(name) + 1 :])
                for name, folder in self._declared["package.json"]
                if inner.startswith(f"{name}/")
            ]
        return self._today([Candidate(own, len(parts), is_sure=True) for own in paths])

    def _in_go_module(self, package: str, name: str) -> list[Candidate] | str:
        paths = [
            posixpath.join(folder, spelling[len(module) + 1 :], name)
            for spelling in dict.fromkeys((package, package.removesuffix("_test")))
            for module, folder in self._declared["go.mod"]
            if f"{spelling}/".startswith(f"{module}/")
        ]
        found = self._today([Candidate(own, 1, is_sure=True) for own in paths])
        return found or (NO_FILE if paths else LIBRARY)

    def _in_java_package(self, frame: Frame) -> list[Candidate] | str:
        folder = f"/{(frame.package or '').replace('.', '/')}"
        paths = [path for path in self._named(frame.path) if self._package(path) == frame.package]
        old = self._former_by_name.get(frame.path.lower(), ())
        paths += [path for path in old if f"/{posixpath.dirname(path)}".endswith(folder)]
        if found := self._today([Candidate(path, 1, is_sure=True) for path in paths]):
            return found
        return NO_FILE if any(own.endswith(folder) for own in self._java_folders) else LIBRARY

    def _package(self, path: str) -> str:
        return next((found[1] for line in self._lines(path)[:200] if (found := _PACKAGE.match(line))), "")

    @cached_property
    def _java_folders(self) -> set[str]:
        return {f"/{posixpath.dirname(path)}" for path in self._snapshot.files if path.endswith((".java", ".kt"))}

    @cached_property
    def _declared(self) -> Mapping[str, Sequence[tuple[str, str]]]:
        """For each kind of manifest, the names that the project goes by, each with its folder."""
        declared: dict[str, list[tuple[str, str]]] = {manifest: [] for manifest in _DECLARED_NAME}
        for manifest, pattern in _DECLARED_NAME.items():
            for path in self._named(manifest):
                names = (found[1] for line in self._lines(path) if (found := pattern.match(line)))
                if role_of(path) != "fixture" and (name := next(names, None)):
                    declared[manifest].append((name, posixpath.dirname(path)))
        return declared
