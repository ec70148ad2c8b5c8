"""Which file a module or a crate is, by Cargo's conventions and manifests.

A module is spelled as a crate's name, as one of the constants below, or as a prefix and a relative path.
"""

import tomllib
from functools import lru_cache
from posixpath import basename, normpath
from typing import Any, NamedTuple

from m1nd_lab.languages.language import FoundModule, Layout, ModuleAnswer, folder_of, folders_above, offered_by_siblings

CRATE, SUPER, EXPORTED_MACROS = "crate", "super", "<exported>"
IN_PROGRAM = "main "  # Before `CRATE` or `SUPER`: supposing that main.rs, and not lib.rs beside it, declares the file.
CHILD, AT_PATH = "mod ", "path "

STANDARD_CRATES = ("std", "core", "alloc")
_TARGET_FOLDERS = ("tests", "examples", "benches", "bin")
_DEPENDENCY_TABLES = ("dependencies", "dev-dependencies", "build-dependencies")


class Manifest(NamedTuple):
    package: str
    library: str  # The name that code knows it by.
    library_path: str
    targets: frozenset[str]  # The roots of its other crates, where it gives their paths.
    dependencies: dict[str, str]  # The package behind each name.
    published: frozenset[str]  # The dependencies that come from a registry or from git.
    patched: frozenset[str]
    is_2015: bool


def place_namespace(path: str, _: str) -> str:
    """Exported macros belong to their crate, whichever of its files defines them."""
    before, source, _ = f"/{path}".rpartition("/src/")
    return f"{before}/".replace(".", "%") if source else "/"


def find_module(module: str, importer: str, layout: Layout) -> ModuleAnswer:
    if module == EXPORTED_MACROS:
        return FoundModule(None, namespace=place_namespace(importer, ""))
    roots = ("main.rs",) if module.startswith(IN_PROGRAM) else ("lib.rs", "main.rs")
    if module.removeprefix(IN_PROGRAM) == CRATE:
        file = _crate_root(importer, roots, layout)
    elif module.removeprefix(IN_PROGRAM) == SUPER:
        file = _parent(importer, roots, layout)
    elif module.startswith(CHILD):
        file = _child(importer, module.removeprefix(CHILD), layout)
    elif module.startswith(AT_PATH):
        written = module.removeprefix(AT_PATH)
        file = _first(layout, *(normpath(folder + written) for folder in (folder_of(importer), f"{importer[:-3]}/")))
    else:
        file = None if module in STANDARD_CRATES else _named_crate(module, importer, layout)
        file = file or _sibling_crate(module, importer, layout)
        return FoundModule(file) if file else "outside"
    return FoundModule(file) if file else "unknown"


def _first(layout: Layout, *paths: str) -> str | None:
    return next((path for path in paths if path.endswith(".rs") and layout.has(path)), None)


def _child(parent: str, name: str, layout: Layout) -> str | None:
    """A file that a `#[path]` leads to keeps its children beside it, as a root does."""
    folders = [folder_of(parent)]
    if basename(parent) != "mod.rs" and not _is_root(parent, layout):
        folders.insert(0, f"{parent[:-3]}/")
    files = (f"{folder}{name}{ending}" for folder in folders for ending in (".rs", "/mod.rs"))
    return _first(layout, *(file for file in files if file != parent))


def _is_root(path: str, layout: Layout) -> bool:
    folder, name = folder_of(path), basename(path)
    home, manifest = _package_of(path, layout)
    if manifest and path.removeprefix(home) in (manifest.library_path, "build.rs", *manifest.targets):
        return True
    if layout.has(f"{folder}mod.rs"):
        return False
    if name in ("lib.rs", "main.rs"):
        return True
    is_among_targets = basename(folder[:-1]) in _TARGET_FOLDERS
    return is_among_targets and not _first(layout, f"{folder[:-1]}.rs", f"{folder}main.rs")


def _root_in(folder: str, roots: tuple[str, ...], layout: Layout) -> str | None:
    home, manifest = _package_of(f"{folder}mod.rs", layout)
    files = [folder + root for root in roots]
    if manifest and "lib.rs" in roots:
        declared = [home + path for path in (manifest.library_path, *sorted(manifest.targets))]
        beside = [path for path in declared if folder_of(path) == folder]
        files += beside if len(beside) == 1 or declared[0] in beside else []
    return next((file for file in files if layout.has(file) and _is_root(file, layout)), None)


def _parent(path: str, roots: tuple[str, ...], layout: Layout) -> str | None:
    folder = folder_of(path)
    if basename(path) == "mod.rs":
        if folder == layout.root_of(path)[0]:
            return None
        folder = folder_of(folder)
    if _is_root(path, layout):
        return None
    return _first(layout, f"{folder}mod.rs") or _root_in(folder, roots, layout) or _first(layout, f"{folder[:-1]}.rs")


def _crate_root(path: str, roots: tuple[str, ...], layout: Layout) -> str | None:
    if _is_root(path, layout):
        return path
    home, manifest = _package_of(path, layout)
    for folder in folders_above(path, layout):
        beside = _first(layout, f"{folder[:-1]}.rs")
        if root := _root_in(folder, roots, layout) or (beside and _is_root(beside, layout) and beside):
            return root
        if manifest and folder == home:
            break
    is_alone = basename(path) != "mod.rs" and _parent(path, ("lib.rs", "main.rs"), layout) is None
    return path if is_alone and folder_of(path) == layout.root_of(path)[0] else None


def _named_crate(name: str, importer: str, layout: Layout) -> str | None:
    home, own = _package_of(importer, layout)
    if own and name == own.library and name not in own.dependencies:
        return _first(layout, home + own.library_path)
    if own is None or own.is_2015:  # Its imports start at the crate's root.
        root = _crate_root(importer, ("lib.rs", "main.rs"), layout)
        if root and (module := _child(root, name, layout)):
            return module
    if own is None:
        return None
    manifests = [(folder_of(file), manifest_of(layout.settings(file))) for file in layout.named("Cargo.toml", importer)]
    above = [manifest for folder, manifest in manifests if manifest and importer.startswith(folder)]
    if any(name in m.published for m in above) and not any(name in m.patched for m in above):
        return None
    renamed = [manifest.dependencies.get(name) for manifest in above]
    package = next((package for package in renamed if package and package != name), name)
    found = [
        folder + manifest.library_path
        for folder, manifest in manifests
        if manifest and manifest.package and (package == manifest.package or name == manifest.library)
        if manifest.package in own.dependencies.values() or (name in own.dependencies and package == manifest.package)
    ]
    near = [file for file in found if file.startswith(folder_of(home))] if len(found) > 1 else found
    return _first(layout, *near) if len(near) == 1 else None


def _sibling_crate(name: str, importer: str, layout: Layout) -> str | None:
    """The one crate of a linked root that the importer's manifest depends on under this name."""
    own = _package_of(importer, layout)[1] if layout.siblings(importer) else None
    found = [
        folder_of(file) + manifest.library_path
        for file in offered_by_siblings("Cargo.toml", importer, layout)
        if own and (manifest := manifest_of(layout.settings(file))) and manifest.package in own.dependencies.values()
        if own.dependencies.get(name) == manifest.package or name == manifest.library
    ]
    return _first(layout, *found) if len(found) == 1 else None


def _package_of(path: str, layout: Layout) -> tuple[str, Manifest | None]:
    for folder in folders_above(path, layout):
        if (manifest := manifest_of(layout.settings(f"{folder}Cargo.toml"))) and manifest.package:
            return folder, manifest
    return "", None


@lru_cache(maxsize=4096)
def manifest_of(text: str | None) -> Manifest | None:
    try:
        return _read_manifest(tomllib.loads(text)) if text else None
    except (ValueError, AttributeError, TypeError, RecursionError):  # It is no TOML, or not of Cargo's shape.
        return None


def _read_manifest(tables: dict[str, Any]) -> Manifest:
    package, library = tables.get("package", {}), tables.get("lib", {})
    holders = [tables, tables.get("workspace", {}), *tables.get("target", {}).values()]
    targets = [target for kind in ("bin", "test", "example", "bench") for target in tables.get(kind, [])]
    return Manifest(
        package=_as_identifier(package.get("name", "")),
        library=_as_identifier(library.get("name", package.get("name", ""))),
        library_path=normpath(library.get("path", "src/lib.rs")),
        targets=frozenset(normpath(target["path"]) for target in targets if "path" in target),
        dependencies={
            _as_identifier(name): _as_identifier(source.get("package", name) if isinstance(source, dict) else name)
            for holder in holders
            for table in _DEPENDENCY_TABLES
            for name, source in holder.get(table, {}).items()
        },
        published=frozenset(
            _as_identifier(name)
            for holder in holders
            for table in _DEPENDENCY_TABLES
            for name, source in holder.get(table, {}).items()
            if not isinstance(source, dict) or source.keys().isdisjoint(("path", "workspace"))
        ),
        patched=frozenset(_as_identifier(name) for table in tables.get("patch", {}).values() for name in table),
        is_2015=package.get("edition", "2015") == "2015",
    )


def _as_identifier(name: str) -> str:
    return name.replace("-", "_")
