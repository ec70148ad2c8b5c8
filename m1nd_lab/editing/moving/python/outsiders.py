"""What other files take from a module: by import, as an attribute, through a wildcard, or by a name in a string."""

import ast
import re
from collections.abc import Collection, Iterator
from typing import Literal, NamedTuple

from m1nd_lab.editing.moving.python.modules import Module
from m1nd_lab.editing.moving.python.project import Project, file_of, import_at, stars_of
from m1nd_lab.editing.moving.python.scopes import Site


class Taken(NamedTuple):
    """A name that is `*` stands for the wildcard import itself."""

    name: str
    path: str
    line: int
    how: Literal["import", "attribute", "assignment", "wildcard", "string"]


def stem_of(path: str) -> str:
    return path.rpartition(".")[0].removesuffix("/__init__").rpartition("/")[2]


def files_naming(project: Project, path: str, names: Collection[str]) -> Iterator[str]:
    """The files that may take one of these names from a module, by their text. Parsing every file would be slow."""
    is_package = path.rpartition("/")[2] == "__init__.py"
    stem = project.move.roots.absolute(path).parent.name if is_package else stem_of(path)
    name = rf"\b(?:{'|'.join(map(re.escape, names))})\b"
    listed = rf"\s+import\b\s*(?:\*|\((?:[^)#]|#.*\n)*?{name}|(?:.*\\\n)*.*{name})"
    renamed = re.compile(rf"{re.escape(stem)} +as +(\w+)")
    aliases = {alias for other in project.move.paths(".py") for alias in renamed.findall(project.move.text(other))}
    patterns = [re.compile(rf"\.{alias}\.{name}") for alias in aliases]
    patterns += [re.compile(rf"{re.escape(stem)}(?:\s*[.:]\s*{name}|,\s*[\w=]*[\"']{name}|\s+as\s|{listed})")]
    patterns += [re.compile(rf"from\s+\.+{listed}")] * is_package
    for other in project.move.paths(".py", ".pyi"):
        text = project.move.text(other)
        if any(pattern.search(text) for pattern in patterns) and re.search(rf"{name}|import\s*\*", text):
            yield other


def taken_from(project: Project, path: str, dotted: str, names: Collection[str]) -> list[Taken]:
    modules = (project.module(other) for other in files_naming(project, path, names))
    found = (taken for module in modules if module for taken in taken_by(project, module, path, dotted))
    return sorted(
        {taken for taken in found if taken.name in (*names, "*") and (taken.path != path or taken.how == "string")}
    )


def taken_by(project: Project, module: Module, path: str, dotted: str) -> Iterator[Taken]:
    for site, name in imports_from(project, module, path):
        yield Taken(name, module.path, site.line, "wildcard" if name == "*" else "import")
    if has_star_from(project, module, path):
        for name in {*module.names.global_uses, *(module.listed or ())}:
            if not module.bindings(name) and project.exports(path, name):
                yield Taken(name, module.path, 0, "wildcard")
    spellings: set[ast.AST] = set()
    for use, spelling, attribute in _mentions(project, module, path):
        spellings.add(spelling)
        if attribute:
            is_set = isinstance(attribute.ctx, ast.Store | ast.Del)
            yield Taken(attribute.attr, module.path, use.line, "assignment" if is_set else "attribute")
    target = re.compile(rf"(?:[\w.]+\.)?{re.escape(dotted)}[.:](\w+)([\w.]*)")
    for node in ast.walk(module.tree):
        match node:
            case ast.Call(_, [owner, ast.Constant(str(name)) as string, *_]) if owner in spellings:
                yield Taken(name, module.path, string.lineno, "string")
            case ast.Constant(str(text)) if found := target.fullmatch(text):
                yield Taken(found[1], module.path, node.lineno, "attribute" if found[2] else "string")


def imports_from(project: Project, module: Module, path: str) -> Iterator[tuple[Site, str]]:
    """Each `from` import of a file, with the name that it takes."""
    for site in module.names.imports:
        found = import_at(site)
        if found and found.name and file_of(project.find(found.module, module.path)) == path:
            yield site, found.name


def attributes_of(project: Project, module: Module, path: str, name: str) -> list[tuple[Site, ast.Attribute]]:
    """Each `module.name`, however the module is spelled."""
    found = ((use, attribute) for use, _, attribute in _mentions(project, module, path))
    return [(use, attribute) for use, attribute in found if attribute and attribute.attr == name]


def has_star_from(project: Project, module: Module, path: str) -> bool:
    return any(file_of(project.find(star.module, module.path)) == path for star in stars_of(module))


def _mentions(project: Project, module: Module, path: str) -> Iterator[tuple[Site, ast.AST, ast.Attribute | None]]:
    """Each expression that stands for a module, with the attribute that is read from it."""
    imported, has_star = {site.name for site in module.names.imports}, bool(stars_of(module))
    for use in module.names.uses:
        if use.name in imported or ((has_star or module.is_package) and use.attributes):
            for (node, meaning), following in zip(project.meanings(module, use), [*use.attributes, None], strict=False):
                if file_of(meaning) == path:
                    yield use, node, following
                    break
