"""Which folders beside a project it belongs with, by what their manifests offer and what its files import."""

import os
import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any, NamedTuple

from m1nd_lab.analysis.outside_paths import is_manifest
from m1nd_lab.source import jsonc
from m1nd_lab.source.decoding import Unreadable, decode
from m1nd_lab.source.reading import read_bytes
from m1nd_lab.source.roles import role_of

MOST_NEIGHBOURS = 1000

_WORKSPACE_LISTS = {
    "go.work": r"(?m)^use\s*(\([^)]*\)|\S+)",
    "pnpm-workspace.yaml": r"(?m)^packages:((?:\s+-.*)+)",
    "package.json": r'"workspaces"\s*:[^\[\]]*(\[[^\]]*\])',
    "Cargo.toml": r"(?m)^members\s*=\s*(\[[^\]]*\])",
    "pyproject.toml": r"(?m)^members\s*=\s*(\[[^\]]*\])",
    "pom.xml": r"<module>([^<]*)</module>",
    ".code-workspace": r'"path"\s*:\s*"([^"]*)"',
}
_SCRIPT_IMPORT = re.compile(r"""(?:\bfrom|\bimport|\brequire)\s*\(?\s*["']((?:@[\w.-]+/)?\w[\w.-]*)""")
_DOTTED_IMPORT = re.compile(r"(?m)(?:^|; ?)import\s+(?:static\s+)?([\w.]+)")
# By language: the family whose packages it can import, and what finds the name that an import starts with.
_IMPORTS = {
    "python": ("python", re.compile(r"(?m)^[ \t]*(?:from|import)[ \t]+(\w+)")),
    "javascript": ("javascript", _SCRIPT_IMPORT),
    "typescript": ("javascript", _SCRIPT_IMPORT),
    "go": ("go", re.compile(r'(?m)^(?:import\s+|\t)(?:[\w.]+ )?"([\w./-]+)"$')),
    "rust": ("rust", re.compile(r"\b(?:use|extern crate)\s+(\w+)")),
    "ruby": ("ruby", re.compile(r"""(?m)^\s*require\s*\(?["']([\w-]+)""")),
    "php": ("php", re.compile(r"(?m)(?:^|; ?)use\s+\\?([\w\\]+)")),
    **dict.fromkeys(("java", "kotlin", "scala"), ("java", _DOTTED_IMPORT)),
}


class Package(NamedTuple):
    family: str
    name: str


def neighbours_of(root: Path) -> list[Path]:
    with suppress(OSError):
        names = sorted(entry.name for entry in os.scandir(root.parent) if entry.is_dir() and entry.name[0] != ".")
        return [root.with_name(name) for name in names[:MOST_NEIGHBOURS] if name != root.name]
    return []


def repository_at(target: Path, project: Path) -> Path | None:
    """The repository that holds a path. None if there is none short of the folders that hold the project too."""
    folders = [folder for folder in (target, *target.parents) if not project.is_relative_to(folder)]
    checkouts = [folder for folder in folders if os.path.exists(folder / ".git")]
    return next(iter(checkouts or [folder for folder in folders if any(map(is_manifest, _names_in(folder)))]), None)


def workspace_members(root: Path) -> Iterator[tuple[Path, Path]]:
    """The other members of each workspace above the project that lists it, with that workspace's manifest."""
    for home in list(root.parents)[:2]:
        own = root.relative_to(home).as_posix()
        for name in _names_in(home):
            pattern = _WORKSPACE_LISTS.get(name) or _WORKSPACE_LISTS.get(os.path.splitext(name)[1])
            listed = " ".join(re.findall(pattern, _text(home / name))) if pattern else ""
            globs = [os.path.normpath(word) for word in re.findall(r"(?<![!\w./*@-])[\w.*@][\w./*@-]*", listed)]
            if any(fnmatchcase(own, glob) for glob in globs):
                for other in neighbours_of(root):
                    if any(fnmatchcase(other.relative_to(home).as_posix(), glob) for glob in globs):
                        yield other, home / name


def packages_of(folder: Path) -> Iterator[Package]:
    """What others can import from a repository that has a manifest at its top."""
    names = _names_in(folder)
    if {"pyproject.toml", "setup.py", "setup.cfg"} & set(names):
        for home in (folder, folder / "src"):
            for name in _names_in(home):
                if role_of(f"{name}/") == "product" and os.path.isfile(home / name / "__init__.py"):
                    yield Package("python", name)
    if isinstance(package := _table(folder / "package.json").get("name"), str):
        yield Package("javascript", package)
    cargo = _table(folder / "Cargo.toml").get("package")
    if isinstance(cargo, dict) and isinstance(crate := cargo.get("name"), str):
        yield Package("rust", crate.replace("-", "_"))
    yield from (Package("go", name) for name in re.findall(r"(?m)^module\s+\"?([^\s\"]+)", _text(folder / "go.mod")))
    yield from (Package("ruby", name.removesuffix(".gemspec")) for name in names if name.endswith(".gemspec"))
    loading = _table(folder / "composer.json").get("autoload")
    if isinstance(loading, dict) and isinstance(loading.get("psr-4"), dict):
        yield from (Package("php", name.strip("\\")) for name in loading["psr-4"] if name)
    for home in (folder / "src/main" / language for language in ("java", "kotlin", "scala")):
        inner = home
        while len(only := _names_in(inner)) == 1 and os.path.isdir(inner / only[0]):
            inner /= only[0]
        yield from [Package("java", ".".join(inner.relative_to(home).parts))] * (inner != home)


def imports_in(language: str, content: str) -> Iterator[tuple[Package, int]]:
    """Each package that an import may start with, and its line."""
    family, pattern = _IMPORTS.get(language, ("", None))
    for found in pattern.finditer(content) if pattern else ():
        line = content.count("\n", 0, found.start(1)) + 1
        stops = [stop.start() for stop in re.finditer(r"[./\\]", found[1])] * (family in ("go", "java", "php"))
        yield from ((Package(family, found[1][:stop]), line) for stop in (*stops, None))


def _names_in(folder: Path) -> list[str]:
    with suppress(OSError):
        return sorted(os.listdir(folder))
    return []


def _text(file: Path) -> str:
    with suppress(Unreadable):
        return decode(read_bytes(file)[0]).content
    return ""


def _table(file: Path) -> dict[str, Any]:
    with suppress(ValueError, RecursionError):
        table = (jsonc.parse if file.suffix == ".json" else tomllib.loads)(_text(file))
        return table if isinstance(table, dict) else {}
    return {}
