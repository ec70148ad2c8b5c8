"""How one file of a package tree writes the name of another."""

import ast
import os
import re
from pathlib import Path

from m1nd_lab.analysis.python_globals import written_module
from m1nd_lab.editing.moving.move import Move
from m1nd_lab.editing.moving.python.modules import Module
from m1nd_lab.editing.moving.python.project import top_package
from m1nd_lab.editing.moving.refusals import unsuitable_file


class Spelling:
    """Refuses a source and a destination that are not modules of one package tree."""

    def __init__(self, move: Move) -> None:
        self._move = move
        for path in (move.source, move.dest):
            if not path.endswith(".py"):
                raise unsuitable_file(move, f"{path} is not a plain Python module.", "Choose a .py file.")
        top = top_package(move, move.source)
        self._base = top.parent if top else _base_without_packages(move)
        self.source, self.dest = self.dotted(move.source), self.dotted(move.dest)
        self.package = self.dest.partition(".")[0]
        is_apart = "." in self.source + self.dest and self.source.split(".")[0] != self.package
        if top != top_package(move, move.dest) or is_apart:
            reason = f"{move.source} and {move.dest} are not in one package tree."
            raise unsuitable_file(move, reason, "Choose a module of the same package.")
        if not all(map(str.isidentifier, self.dest.split("."))) or self.dest.endswith("__main__"):
            raise unsuitable_file(move, f"{move.dest} cannot be imported by name.", "Choose another module.")

    def dotted(self, path: str) -> str:
        file = self._move.roots.absolute(path).with_suffix("")
        parts = file.relative_to(self._base).parts if file.is_relative_to(self._base) else (file.name,)
        return ".".join(parts).removesuffix(".__init__")

    def absolute(self, written: str, importer: Module) -> str:
        rest = written.lstrip(".")
        if rest == written:
            return written
        package = self._package_of(importer)
        return ".".join([*package[: len(package) + 1 - (len(written) - len(rest))], *filter(None, [rest])])

    def relative(self, dotted: str, importer: Module) -> str:
        """Absolute, if the two share no package."""
        package, parts = self._package_of(importer), dotted.split(".")
        shared = max(size for size in range(len(package) + 1) if package[:size] == parts[:size])
        return "." * (len(package) - shared + 1) + ".".join(parts[shared:]) if shared else dotted

    def as_usual(self, dotted: str, importer: Module, *, is_relative: bool) -> str:
        """As a file writes its other imports from the package. `is_relative` decides if it has none."""
        own = self._own_imports(importer)
        if same := [written for written in own if self.absolute(written, importer) == dotted]:
            return same[0]
        relative, depths = self.relative(dotted, importer), [_dots(written) for written in own]
        if not own:
            return relative if is_relative else dotted
        # A file that has both kinds goes as far up with dots as it does already.
        return relative if all(depths) or 0 < _dots(relative) <= max(depths) else dotted

    def dest_like(self, written: str, importer: Module) -> str:
        """The destination, for a file that writes the source like this."""
        if written.startswith("."):
            relative = self.relative(self.dest, importer)
            return (
                relative if _dots(relative) <= _dots(written) else self.as_usual(self.dest, importer, is_relative=True)
            )
        if written.endswith(f".{self.source}"):
            return written.removesuffix(self.source) + self.dest
        left_out = self.source.removesuffix(written) if self.source.endswith(f".{written}") else ""
        return self.dest.removeprefix(left_out)

    def prefers_relative(self, module: Module) -> bool:
        return any(map(_dots, self._own_imports(module)))

    def _own_imports(self, module: Module) -> list[str]:
        statements = (site.statement for site in module.top_names.imports)
        written = (written_module(statement) for statement in statements if isinstance(statement, ast.ImportFrom))
        return [name for name in written if name.split(".")[0] in ("", self.package)]

    def _package_of(self, module: Module) -> list[str]:
        return self.dotted(module.path).split(".")[: None if module.is_package else -1]


def _dots(written: str) -> int:
    return len(written) - len(written.lstrip("."))


def _base_without_packages(move: Move) -> Path:
    """Only the project's imports tell a namespace package from a folder of scripts."""
    root = move.roots.owner_of(move.source).path
    common = Path(os.path.commonpath([move.roots.absolute(path).parent for path in (move.source, move.dest)]))
    for folder in reversed([folder for folder in (common, *common.parents) if root in folder.parents]):
        dotted = re.escape(".".join(common.relative_to(folder.parent).parts))
        written = re.compile(rf"^\s*(from|import) +{dotted}\b", re.MULTILINE)
        if any(written.search(move.text(path)) for path in move.paths(".py")):
            return folder.parent
    is_relative = any(re.search(r"^from \.", move.text(path), re.MULTILINE) for path in (move.source, move.dest))
    return common.parent if is_relative else common
