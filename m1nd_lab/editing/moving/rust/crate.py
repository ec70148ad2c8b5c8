"""The modules of one crate, found as the compiler finds them: by following `mod` from the root."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from posixpath import basename, normpath

from m1nd_lab.languages.language import folder_of
from m1nd_lab.languages.rust.crates import STANDARD_CRATES, Manifest
from m1nd_lab.languages.rust.outline import Conditions, Item, Outline, Scope, Use
from m1nd_lab.languages.rust.outlining import conditions_in

Path = tuple[str, ...]
_PATH_ATTRIBUTE = re.compile(r'(?:cfg_attr\s*\((.*),\s*)?path\s*=\s*"([^"]*)"', re.DOTALL)
_LINT_LEVEL = re.compile(r"(allow|warn|deny|forbid)\s*\(([^()]*)\)")


@dataclass(eq=False)
class Module:
    """`path` starts with `crate`. `order` is the place of its file in the crate's text, as macros see that."""

    path: Path
    file: str
    outline: Outline
    scope: Scope
    declaration: Item
    parent: "Module | None"
    file_conditions: Conditions
    order: tuple[int, ...]

    @property
    def name(self) -> str:
        return "::".join(self.path)

    @property
    def attributes(self) -> list[str]:
        return self.declaration.attributes + self.scope.attributes

    @property
    def conditions(self) -> Conditions:
        own = self.declaration.conditions if self.scope.parent else ()
        return self.file_conditions + own + conditions_in(self.scope.attributes)

    @property
    def lint_levels(self) -> dict[str, str]:
        levels = self.parent.lint_levels if self.parent else {}
        for level, lints in _LINT_LEVEL.findall(" ".join(self.attributes)):
            levels |= dict.fromkeys(re.findall(r"[\w:]+", re.sub(r"//.*|reason\s*=.*", "", lints)), level)
        return levels

    def denies(self, *lints: str) -> bool:
        return any(self.lint_levels.get(lint) in ("deny", "forbid") for lint in (*lints, "warnings"))


class Crate:
    def __init__(
        self, root: str, is_library: bool, manifest: Manifest | None, outline_at: Callable[[str], Outline | None]
    ) -> None:
        """`outline_at` gives None for a file that does not exist."""
        self.root_file, self.is_library, self.manifest, self._outline_at = root, is_library, manifest, outline_at
        self.is_2015 = manifest is not None and manifest.is_2015
        self.files: dict[str, Module] = {}
        self.declared_twice: set[str] = set()
        self.modules_of: dict[Item, list[Module]] = {}
        self._by_scope: dict[Scope, Module] = {}
        nowhere = Scope(None, True, 0, 0, 0)
        self._load(root, Item("module", "crate", nowhere, 0, 0, 0, 0, "pub", [], ()), None, folder_of(root), ())
        self.root = self.files[root]
        self.other_crates = {*STANDARD_CRATES, "proc_macro", *(manifest.dependencies if manifest else ())}
        self.other_crates |= {item.name for item in self.root.scope.items if item.kind == "crate"}

    def reread(self, outline_at: Callable[[str], Outline | None]) -> "Crate":
        return Crate(self.root_file, self.is_library, self.manifest, outline_at)

    def _load(self, file: str, declaration: Item, parent: Module | None, folder: str, extra: Conditions) -> bool:
        if file in self.files:
            self.declared_twice.add(file)
            return True
        if (outline := self._outline_at(file)) is None:
            return False
        path = (*(parent.path if parent else ()), declaration.name)
        conditions = (parent.file_conditions if parent else ()) + declaration.conditions + extra
        order = (*parent.order, declaration.head) if parent else ()
        self.files[file] = Module(path, file, outline, outline.scope, declaration, parent, conditions, order)
        self._enter(self.files[file], folder)
        return True

    def _enter(self, module: Module, folder: str) -> None:
        self._by_scope[module.scope] = module
        self.modules_of.setdefault(module.declaration, []).append(module)
        for item in (item for item in module.scope.items if item.kind == "module"):
            name = item.name.removeprefix("r#")
            written = [found for attribute in item.attributes if (found := _PATH_ATTRIBUTE.match(attribute))]
            base = folder if module.scope.parent else folder_of(module.file)
            if item.body:
                inner = Module(
                    (*module.path, item.name), module.file, module.outline, item.body, item, module,
                    module.file_conditions, module.order,
                )  # fmt: skip
                self._enter(inner, f"{base}{written[0][2]}/" if written else f"{folder}{name}/")
                continue
            for found in written:
                file = normpath(base + found[2])
                self._load(file, item, module, folder_of(file), (found[1],) if found[1] else ())
            if all(found[1] for found in written):
                others = tuple(f"not({found[1]})" for found in written)
                for ending in (".rs", "/mod.rs"):
                    if self._load(normpath(folder + name + ending), item, module, f"{folder}{name}/", others):
                        break

    def module_of(self, scope: Scope) -> Module:
        """The module that a scope is, or lies in."""
        while scope not in self._by_scope and scope.parent is not None:
            scope = scope.parent
        return self._by_scope[scope]

    def scopes(self) -> Iterator[Scope]:
        return (scope for module in self.files.values() for scope in module.outline.scopes)

    def audience(self, holder: Item | Use) -> Path:
        """The module within which something can be seen."""
        if holder.visibility == "pub" or holder.visibility == "crate":
            return ("crate",)
        own = self.module_of(holder.scope).path
        within = re.findall(r"\w+", holder.visibility.removeprefix("pub"))
        return anchored(own, tuple(word for word in within if word != "in")) if within else own

    def sees(self, viewer: Module, holder: Item | Use) -> bool:
        audience = self.audience(holder)
        return viewer.path[: len(audience)] == audience


def anchored(module: Path, path: Path) -> Path:
    """A path that starts with `self`, `super` or `crate`, as it is spelled from the root."""
    if path[0] not in ("self", "super"):
        return ("crate", *(path[1:] if path[0] in ("crate", "$crate") else path))
    while path and path[0] in ("self", "super"):
        module, path = (module[:-1] or module) if path[0] == "super" else module, path[1:]
    return module + path


def roots_near(file: str, home: str, manifest: Manifest | None, files: set[str]) -> list[str]:
    """The files that Cargo may build as crates of the package in `home`, and that could hold this one."""
    declared = {home + path for path in (manifest.library_path, "build.rs", *manifest.targets)} if manifest else set()
    by_convention = re.compile(r"src/main\.rs|(src/bin|tests|examples|benches)/[^/]+(/main)?\.rs")
    return [
        path
        for path in sorted(files)
        if path in declared
        or (file.startswith(folder_of(path)) and path.startswith(home) and by_convention.fullmatch(path[len(home) :]))
        or (manifest is None and file.startswith(folder_of(path)) and basename(path) in ("lib.rs", "main.rs"))
    ]
