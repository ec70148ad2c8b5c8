"""Which file a Python import means."""

import re
import sys

from m1nd_lab.languages.language import (
    FoundModule,
    Layout,
    ModuleAnswer,
    any_file_beside,
    folder_of,
    folders_above,
    offered_by_siblings,
)
from m1nd_lab.source.roles import role_of

_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg")
_SOURCE_FOLDERS = ("src/", "lib/", "python/")


def find_module(module: str, importer: str, layout: Layout) -> ModuleAnswer:
    names = tuple(name for name in module.split(".") if name)
    dots = len(module) - len(module.lstrip("."))
    if dots:
        folders = folders_above(importer, layout)
        return "unknown" if dots > len(folders) else _descend(_package(folders[dots - 1], layout), names, layout)
    if not names:
        return "unknown"
    portions = []
    for top in layout.remembered(_top_levels, names[0], any_file_beside(importer)):
        if top.file == importer and not top.folder:
            continue  # A file that imports its own name means the installed package that it wraps.
        if top.file:
            return layout.remembered(_descend, top, names[1:])
        portions.append(top)
    # A namespace package: any portion may hold the module, and so may an installed one.
    if names[0] not in sys.stdlib_module_names:
        for portion in portions:
            if isinstance(found := _descend(portion, names[1:], layout), FoundModule):
                return found
        offered = layout.remembered(_in_siblings, names[0], layout.root_of(importer)[0])
        if offered and (in_sibling := _one_of(offered, names[1:], layout)):
            return in_sibling
        if not portions and _could_be_put_on_path(names[0], importer, layout):
            return "unknown"
    return "outside"


def find_submodule(folder: str, name: str, layout: Layout) -> FoundModule | None:
    package = _package(f"{folder}{name}/", layout) if layout.has(f"{folder}{name}/") else None
    if package and package.file:
        return package
    file = _first_existing(f"{folder}{name}", layout)
    return FoundModule(file) if file else package


def _top_levels(name: str, importer: str, layout: Layout) -> list[FoundModule]:
    """What the name could be on the search path, likeliest first. It is the same for every file of a folder."""
    if not layout.named(name, importer) and layout.root_of(importer)[1] != name:
        return []
    folders = folders_above(importer, layout)
    root = folders[-1]
    search = [folder for folder in folders if not layout.remembered(_is_package, folder)]
    if name in sys.stdlib_module_names:
        # Only a script's own folder comes before the standard library.
        search = [folder for folder in search if folder == folders[0]]
    else:
        search += [folder + source for folder in search for source in _SOURCE_FOLDERS]
    found = [module for folder in search if (module := layout.remembered(find_submodule, folder, name))]
    if name not in sys.stdlib_module_names:
        if layout.root_of(importer)[1] == name and _is_package(root, layout):
            found.append(_package(root, layout))
        found += layout.remembered(_sibling_project, name, root)
        if _is_package(root, layout) and (module := find_submodule(root, name, layout)):
            found.append(module)
    return found


def _sibling_project(name: str, importer: str, layout: Layout) -> list[FoundModule]:
    """The one other project in this repository that provides the name, if there is just one."""
    found = {
        module
        for path in layout.named(name, importer)
        if role_of(path) == "product"
        and _is_project_source(folder := folder_of(path), layout)
        and (module := find_submodule(folder, name, layout))
    }
    return list(found) if len(found) == 1 else sorted((m for m in found if not m.file), key=lambda m: m.folder or "")


def _in_siblings(name: str, importer: str, layout: Layout) -> list[FoundModule]:
    """The packages of this name that linked roots would install. A script beside a manifest is none."""
    roots = layout.siblings(importer)
    found = [_package(root, layout) for root in roots if layout.root_of(root)[1] == name and _is_package(root, layout)]
    for folder in dict.fromkeys(map(folder_of, offered_by_siblings(name, importer, layout))):
        root, folder_name = layout.root_of(folder)
        inner = folder.removeprefix(root)
        is_at_top = inner in ("", *_SOURCE_FOLDERS) and not _is_package(folder, layout)
        if (is_at_top or _is_project_source(folder, layout)) and (module := find_submodule(folder, name, layout)):
            is_namesake = re.fullmatch(rf"{name}(_v?\d.*)?", folder_name.lower().replace("-", "_"))
            found += [module] if module.folder or is_namesake or inner.endswith(_SOURCE_FOLDERS) else []
    return found


def _one_of(offered: list[FoundModule], names: tuple[str, ...], layout: Layout) -> ModuleAnswer | None:
    """None if only namespace packages bear the first name, and none of them holds the module."""
    packages = [module for module in offered if module.file]
    if packages:
        return _descend(packages[0], names, layout) if len(packages) == 1 else "unknown"
    found = [inner for module in offered if isinstance(inner := _descend(module, names, layout), FoundModule)]
    return found[0] if len(found) == 1 and names else "unknown" if len(found) > 1 else None


def _could_be_put_on_path(name: str, importer: str, layout: Layout) -> bool:
    return any(
        path != importer and (folder_of(path) == folder_of(importer) or not _is_package(folder_of(path), layout))
        for path in layout.named(name, importer)
    )


def _is_project_source(folder: str, layout: Layout) -> bool:
    homes = [folder, *([folder_of(folder)] if f"/{folder}".endswith(tuple(f"/{s}" for s in _SOURCE_FOLDERS)) else [])]
    return not _is_package(folder, layout) and any(layout.has(home + file) for home in homes for file in _PROJECT_FILES)


def _descend(module: FoundModule, names: tuple[str, ...], layout: Layout) -> ModuleAnswer:
    for name in names:
        inner = None if module.folder is None else find_submodule(module.folder, name, layout)
        if inner is None:
            return "unknown"
        module = inner
    return module


def _package(folder: str, layout: Layout) -> FoundModule:
    return FoundModule(_first_existing(f"{folder}__init__", layout), folder)


def _is_package(folder: str, layout: Layout) -> bool:
    return _package(folder, layout).file is not None


def _first_existing(stem: str, layout: Layout) -> str | None:
    return next((stem + extension for extension in (".py", ".pyi") if layout.has(stem + extension)), None)
