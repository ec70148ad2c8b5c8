"""The files that `require`, `require_relative` and `autoload` name."""

import re
from posixpath import basename, commonprefix, normpath

from m1nd_lab.languages.language import FoundModule, Layout, ModuleAnswer, folder_of, offered_by_siblings

_ON_THE_LOAD_PATH = re.compile(r"(^|/)(lib|test|spec|vendor_ruby|app/\w+)/$")
_STRING = r"""['"]([\w./+-]+)['"]"""
_HERE = r"(?:__dir__|File\.dirname\(__FILE__\))"
_SPELLINGS = {
    _STRING: "",
    rf"File\.expand_path\({_STRING},__FILE__\)": "./file/",
    rf"File\.expand_path\({_STRING},{_HERE}\)": "./",
    rf"File\.join\({_HERE},{_STRING}\)": "./",
    rf"{_HERE}\+{_STRING}": "./",
    rf'"#\{{{_HERE}\}}([\w./+-]+)"': "./",
}


def required_path(argument: str, *, is_relative: bool) -> str | None:
    """The path that an argument spells. One that starts with a dot is relative to the file's folder."""
    for pattern, start in _SPELLINGS.items():
        if found := re.fullmatch(pattern, "".join(argument.split())):
            return (start or "./" * is_relative) + found[1].removesuffix(".rb")
    return None


def find_module(module: str, importer: str, layout: Layout) -> ModuleAnswer:
    if module.startswith("."):
        path = normpath(f"{folder_of(importer)}{module}.rb")
        return FoundModule(path) if layout.has(path) else "unknown"
    root, tail = layout.root_of(importer)[0], f"{module}.rb"
    nearness = {
        path: commonprefix([path, importer]).count("/")
        for path in layout.named(basename(module), importer)
        if path != importer and path.endswith(tail)
        if (folder := path.removesuffix(tail)) == root or _ON_THE_LOAD_PATH.search(folder)
    }
    nearest = [path for path in nearness if nearness[path] == max(nearness.values())]
    offered = () if nearest else offered_by_siblings(basename(module), importer, layout)
    nearest += [path for path in offered if path.endswith(f"lib/{tail}")]
    return FoundModule(nearest[0]) if len(nearest) == 1 else "unknown" if nearest else "outside"
