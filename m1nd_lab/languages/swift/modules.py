"""Which module a Swift file is in, as far as its path says.

A package keeps each module in `Sources/NAME` or `Tests/NAME`. An Xcode project may keep one anywhere, so every file
also adds its names to the root namespace, which stands for any module that the layout does not show.
"""

import re

from m1nd_lab.languages.language import FoundModule, Layout, ModuleAnswer, offered_by_siblings

OWN_MODULE = "<own>"

_TARGET = re.compile(r"(.*/|)(?:Sources|Tests)/([^/]+)/")
_WHOLE_PROJECT = FoundModule(None, namespace="")


def place_namespace(path: str, namespace: str) -> str:
    target = _TARGET.match(path)
    return target[2] if target and namespace == OWN_MODULE else ""


def find_module(module: str, importer: str, layout: Layout) -> ModuleAnswer:
    if module == OWN_MODULE:
        return "outside" if _is_in_a_package(importer, layout) else _WHOLE_PROJECT
    paths = (*layout.named(module, importer), *offered_by_siblings(module, importer, layout))
    for folder in (path for path in paths if path.endswith("/")):
        if place_namespace(folder, OWN_MODULE) == module and _is_in_a_package(folder, layout):
            files = [file for file in layout.files_in(folder) if file.endswith(".swift")]
            named = f"{folder}{module}.swift"
            return FoundModule(named if named in files else next(iter(files), None), namespace=module)
    return "outside"


def _is_in_a_package(path: str, layout: Layout) -> bool:
    """Sources directly in `Sources` show that its folders are no modules."""
    target = _TARGET.match(path)
    if target is None or not layout.has(f"{target[1]}Package.swift"):
        return False
    return layout.has(f"{target[1]}Sources/") and not layout.files_in(f"{target[1]}Sources/")
