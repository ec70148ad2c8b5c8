"""Which file a module specifier means: relative paths, tsconfig paths, package imports and workspaces."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from m1nd_lab.languages.language import FoundModule, Layout, ModuleAnswer, any_file_beside, folder_of, folders_above
from m1nd_lab.source import jsonc
from m1nd_lab.source.roles import role_of

SETTINGS_FILES = r"(^|/)(package|[^/]*[jt]sconfig[^/]*|[^/]*(tsconfig|typescript)[^/]*/[^/]+)\.json$"

_TYPED, _PLAIN = (".ts", ".tsx", ".mts", ".cts"), (".js", ".jsx", ".mjs", ".cjs")
_EXTENSION = re.compile(r"(\.d)?\.[cm]?[jt]sx?$")
BUILD_FOLDER = re.compile(r"^(?:dist|build|lib|out|esm|cjs)/(?:(?:esm|cjs|es|types|src)/)?")
_CONDITIONS = ("source", "development", "import", "node", "default", "require", "types")
_DEEPEST_EXTENDS = 10


def find_module(module: str, importer: str, layout: Layout) -> ModuleAnswer:
    module = module.partition("?")[0]
    is_relative = module in (".", "..") or module.startswith(("./", "../"))
    aliases = [_joined(folder_of(importer), module)] if is_relative else list(_aliases(module, importer, layout))
    for path in aliases:
        if file := _source_at(path, importer, layout):
            return FoundModule(file)
    if is_relative:
        return "unknown"
    name = "/".join(module.split("/")[: 1 + module.startswith("@")])
    if (package := _workspace(name, importer, layout)) is not None:
        file = _entry(package, "." + module.removeprefix(name), importer, layout)
        return FoundModule(file) if file else "unknown"
    for folder in _base_folders(importer, layout):
        if file := _source_at(_joined(folder, module), importer, layout):
            return FoundModule(file)
    if offered := _in_siblings(name, importer, layout):
        file = _entry(offered[0], "." + module.removeprefix(name), importer, layout) if len(offered) == 1 else None
        return FoundModule(file) if file else "unknown"
    if layout.remembered(_has_unusable_settings, any_file_beside(importer)):
        return "unknown"
    # No package can be named like this, so it is an alias that some bundler's configuration defines.
    return "unknown" if aliases or module.startswith(("@/", "~", "#", "$", "/")) else "outside"


def _has_unusable_settings(importer: str, layout: Layout) -> bool:
    """Whether an alias or a workspace package may be declared in a file that cannot be read."""
    names = ("tsconfig.json", "jsconfig.json", "tsconfig.base.json")
    files = [folder + name for folder in folders_above(importer, layout) for name in names]
    return layout.remembered(_any_unusable, tuple(files)) or layout.remembered(
        _has_unusable_package, layout.root_of(importer)[0]
    )


def _has_unusable_package(root: str, layout: Layout) -> bool:
    return _any_unusable([file for file in layout.named("package.json", root) if role_of(file) == "product"], layout)


def _any_unusable(first: Iterable[str], layout: Layout) -> bool:
    files = list(first)
    for file in files:  # Grows by the files that these extend or refer to.
        if not layout.has(file):
            continue
        text = layout.settings(file)
        if (settings := None if text is None else _parsed(text)) is None:
            return True
        references = settings.get("references")
        beside = [r.get("path") for r in references if isinstance(r, dict)] if isinstance(references, list) else []
        for path in _targets([settings.get("extends"), beside]):
            other = _joined(folder_of(file), path).removesuffix(".json") + ".json"
            files += [other] if other not in files and re.search(SETTINGS_FILES, other) else []
    return False


def _source_at(path: str, importer: str, layout: Layout) -> str | None:
    """TypeScript writes `./a.js` for `a.ts`, and either language may leave out the extension or `index`."""
    folder = f"{path}/" if path else ""
    file = None if path.endswith("/") else _file_at(path, importer, layout)
    folder = folder.replace("//", "/")
    main = _settings(f"{folder}package.json", layout).get("main") if not file else None
    return (
        file
        or (isinstance(main, str) and _file_at(_joined(folder, main), importer, layout))
        or _file_at(f"{folder}index", importer, layout)
    )


def _file_at(path: str, importer: str, layout: Layout) -> str | None:
    stem, is_typed = _EXTENSION.sub("", path), importer.endswith(_TYPED)
    written = [path] if stem != path else []
    if is_typed and path.endswith(_PLAIN):
        written = [path[: path.rindex("js")] + ending for ending in ("ts", "tsx")] + written
    typed = [stem + extension for extension in _TYPED]
    plain = [stem + extension for extension in _PLAIN]
    candidates = [*written, *(typed + plain if is_typed else plain + typed), f"{stem}.d.ts"]
    return next((candidate for candidate in candidates if layout.has(candidate)), None)


def _aliases(module: str, importer: str, layout: Layout) -> Iterator[str]:
    if module.startswith("#"):
        for folder in folders_above(importer, layout):
            imports = _table(_settings(f"{folder}package.json", layout), "imports")
            yield from (path for target in _mapped(imports, module) for path in _sources_of(folder, target))
    for options in layout.remembered(_configurations, any_file_beside(importer)):
        if "paths" in options:
            folder, paths = options["paths"]
            base = _joined(*options["baseUrl"]) + "/" if "baseUrl" in options else folder
            if isinstance(paths, dict):
                specific = {pattern: targets for pattern, targets in paths.items() if pattern != "*"}
                yield from (_joined(base, target) for target in _mapped(specific, module))


def _base_folders(importer: str, layout: Layout) -> Iterator[str]:
    for options in layout.remembered(_configurations, any_file_beside(importer)):
        base = _joined(*options["baseUrl"]) + "/" if "baseUrl" in options else None
        folder, paths = options.get("paths", ("", None))
        for target in _targets(paths.get("*")) if isinstance(paths, dict) else ():
            yield _joined(base or folder, target.removesuffix("*")) + "/"
        if base is not None:
            yield base


def _configurations(importer: str, layout: Layout) -> list[dict[str, tuple[str, Any]]]:
    """The compiler options of the nearest configuration, and of those that it refers to in its own folder."""
    for folder in folders_above(importer, layout):
        for file in (f"{folder}tsconfig.json", f"{folder}jsconfig.json", f"{folder}tsconfig.base.json"):
            if layout.settings(file) is not None:
                references = _settings(file, layout).get("references")
                paths = (
                    [str(r.get("path")) for r in references if isinstance(r, dict)]
                    if isinstance(references, list)
                    else []
                )
                beside = [_joined(folder, path) for path in paths if path.endswith(".json")]
                return [_options(each, layout, _DEEPEST_EXTENDS) for each in (file, *beside)]
    return []


def _options(file: str, layout: Layout, depth: int) -> dict[str, tuple[str, Any]]:
    """`baseUrl` and `paths`, each with the folder of the file that sets it."""
    settings, options = _settings(file, layout), dict[str, tuple[str, Any]]()
    for parent in _targets(settings.get("extends")) if depth else ():
        name = "/".join(parent.split("/")[: 1 + parent.startswith("@")])
        if parent.startswith("."):
            path = _joined(folder_of(file), parent)
        elif (package := _workspace(name, file, layout)) is not None:
            path = package + (parent.removeprefix(name).lstrip("/") or "tsconfig")
        else:
            continue
        options |= _options(path if path.endswith(".json") else f"{path}.json", layout, depth - 1)
    own = _table(settings, "compilerOptions")
    wanted = (("baseUrl", str), ("paths", dict))
    return options | {name: (folder_of(file), own[name]) for name, kind in wanted if isinstance(own.get(name), kind)}


def _workspace(name: str, importer: str, layout: Layout) -> str | None:
    """The folder of the one package of this repository that has a name."""
    files = layout.remembered(_packages, layout.root_of(importer)[0]).get(name, [])
    files = [file for file in files if role_of(file) != "fixture" or importer.startswith(folder_of(file))]
    if len(files) != 1 or _wants_another_version(name, _settings(files[0], layout).get("version"), importer, layout):
        return None
    return folder_of(files[0])


def _in_siblings(name: str, importer: str, layout: Layout) -> list[str]:
    """The folders of the linked roots' packages that have a name."""
    return [
        folder_of(file)
        for root in layout.siblings(importer)
        for file in layout.remembered(_packages, root).get(name, [])
        if role_of(file.removeprefix(root)) == "product"
    ]


def _wants_another_version(name: str, version: Any, importer: str, layout: Layout) -> bool:
    """A package manager links a workspace only if its version will do, and else installs the published namesake."""
    for folder in folders_above(importer, layout):
        manifest = _settings(f"{folder}package.json", layout)
        if wanted := (_table(manifest, "devDependencies") | _table(manifest, "dependencies")).get(name):
            major = re.fullmatch(r"[~^]?(\d+)(?:\.[\w.-]+)?", str(wanted))
            return bool(major and major[1] != str(version).partition(".")[0])
    return False


def _packages(root: str, layout: Layout) -> dict[str, list[str]]:
    packages = defaultdict(list)
    for file in layout.named("package.json", root):
        packages[str(_settings(file, layout).get("name"))].append(file)
    return packages


def _entry(package: str, subpath: str, importer: str, layout: Layout) -> str | None:
    manifest = _settings(f"{package}package.json", layout)
    exports = manifest.get("exports")
    has_subpaths = isinstance(exports, dict) and any(key.startswith(".") for key in exports)
    targets = _mapped(exports if isinstance(exports, dict) and has_subpaths else {".": exports}, subpath)
    if subpath == ".":
        targets += _targets([manifest.get(field) for field in ("source", "module", "main", "types")])
    paths = (path for target in (*targets, f"src/{subpath}", subpath) for path in _sources_of(package, target))
    return next(filter(None, (_source_at(path, importer, layout) for path in paths)), None)


def _sources_of(package: str, target: str) -> list[str]:
    """A manifest names what is built, and the graph should hold what it is built from."""
    target = posixpath.normpath(target)
    written = [BUILD_FOLDER.sub("src/", target)] if BUILD_FOLDER.match(target) else []
    return [_joined(package, _EXTENSION.sub("", path)) for path in written] + [_joined(package, target)]


def _mapped(table: dict[str, Any], name: str) -> list[str]:
    """The targets of the exact entry, or of the pattern with the longest prefix."""
    if name in table:
        return _targets(table[name])
    for pattern in sorted(table, key=lambda pattern: -pattern.find("*")):
        before, star, after = pattern.partition("*")
        if star and name.startswith(before) and name.endswith(after) and len(name) >= len(before + after):
            return [
                target.replace("*", name[len(before) : len(name) - len(after)]) for target in _targets(table[pattern])
            ]
    return []


def _targets(value: Any) -> list[str]:
    if isinstance(value, dict):
        value = [value[condition] for condition in _CONDITIONS if condition in value]
    if isinstance(value, list):
        return [target for item in value for target in _targets(item)]
    return [value] if isinstance(value, str) else []


def _joined(folder: str, path: str) -> str:
    joined = posixpath.normpath(posixpath.join(folder.lstrip("/"), path.replace("\\", "/")))
    is_folder = path.rpartition("/")[2] in ("", ".", "..")
    return "" if joined == "." else joined + "/" * is_folder


def _table(settings: dict[str, Any], name: str) -> dict[str, Any]:
    return settings[name] if isinstance(settings.get(name), dict) else {}


def _settings(file: str, layout: Layout) -> dict[str, Any]:
    return _parsed(layout.settings(file) or "") or {}


@lru_cache(maxsize=4096)
def _parsed(text: str) -> dict[str, Any] | None:
    try:
        settings = jsonc.parse(text)
    except (ValueError, RecursionError):
        return None
    return settings if isinstance(settings, dict) else None
