"""The two modules of a move, and what travels between them."""

from collections.abc import Sequence
from functools import cached_property
from posixpath import basename

from m1nd_lab.editing.moving import refusals
from m1nd_lab.editing.moving.move import Move
from m1nd_lab.editing.moving.rust.crate import Crate, roots_near
from m1nd_lab.editing.moving.rust.names import Names
from m1nd_lab.editing.moving.rust.references import Reference, References
from m1nd_lab.languages.language import folder_of
from m1nd_lab.languages.rust.crates import Manifest, manifest_of
from m1nd_lab.languages.rust.outline import Item, Leaf, Outline, Scope
from m1nd_lab.languages.rust.outlining import outline_of

_PLAIN_MODULE = "Choose a plain module of the same crate."
_HELPERS = ("function", "constant", "static", "macro")


class Site:
    def __init__(self, move: Move) -> None:
        self.move = move
        self._files = set(move.paths(".rs"))
        self._outlines: dict[str, Outline] = {}
        self.crate = self._crate()
        self.source, self.dest = self.crate.files[move.source], self.crate.files[move.dest]
        for module in self.crate.files.values():
            line = module.outline.error_line
            if line and (module in (self.source, self.dest) or move.symbol in module.outline.text):
                raise refusals.unparsed(module.file, line)
        self.names = Names(self.crate)
        self.references = References(self.names)
        self.functions = self._functions()  # Several where `cfg` chooses one.
        if taken := self.taken(move.symbol, self.functions):
            raise refusals.name_taken(move, move.symbol, *taken)
        self.moved = self._with_helpers()

    def outline_at(self, file: str) -> Outline | None:
        if file in self._files and file not in self._outlines:
            self._outlines[file] = outline_of(self.move.text(file))
        return self._outlines.get(file)

    def _package(self, file: str) -> tuple[str, Manifest | None]:
        root, folder = self.move.roots.owner_of(file), file
        while folder:
            folder = folder_of(folder)
            if self.move.roots.owner_of(f"{folder}Cargo.toml") is not root:
                break
            if (manifest := manifest_of(self.move.text(f"{folder}Cargo.toml"))) and manifest.package:
                return folder, manifest
        return "", None

    def _crates_of(self, file: str, read: dict[str, Crate]) -> list[Crate]:
        home, manifest = self._package(file)
        roots = roots_near(file, home, manifest, self._files)
        for root in (root for root in roots if root not in read):
            is_library = root == home + manifest.library_path if manifest else basename(root) == "lib.rs"
            read[root] = Crate(root, is_library, manifest, self.outline_at)
        return [read[root] for root in roots if file in read[root].files]

    def _crate(self) -> Crate:
        move, found = self.move, []
        read: dict[str, Crate] = {}
        for file in (move.source, move.dest):
            if basename(file) in ("lib.rs", "main.rs", "mod.rs"):
                raise refusals.unsuitable_file(move, f"{file} is not a module named after its file.", _PLAIN_MODULE)
        for file in (move.source, move.dest):
            crates = self._crates_of(file, read)
            if not crates:
                for module in (module for crate in read.values() for module in crate.files.values()):
                    if module.outline.error_line:
                        raise refusals.unparsed(module.file, module.outline.error_line)
                hint = f"Add `mod {basename(file)[:-3]};` to its parent module first."
                raise refusals.unsuitable_file(move, f"No crate declares {file} as a module.", hint)
            if any(crate.root_file == file for crate in crates):
                raise refusals.unsuitable_file(move, f"{file} is the root of a crate.", _PLAIN_MODULE)
            if len(crates) > 1 or file in crates[0].declared_twice:
                reason = f"{file} is built more than once, from {' and '.join(one.root_file for one in crates[:2])}."
                raise refusals.unsuitable_file(move, reason, "Move the function with apply_batch.")
            found.append(crates[0])
        if found[0] is not found[1]:
            own, other = (crate.root_file for crate in found)
            reason = f"{move.dest} is in the crate of {other}, and {move.source} in that of {own}."
            raise refusals.unsuitable_file(move, reason, _PLAIN_MODULE)
        return found[0]

    def _functions(self) -> list[Item]:
        outline, symbol = self.source.outline, self.move.symbol
        named = [item for item in self.source.scope.items if item.name.removeprefix("r#") == symbol.removeprefix("r#")]
        functions = [item for item in named if item.kind == "function"]
        if not functions or any(item.in_macro for item in functions):
            odd = next((item for item in functions + named if item.in_macro or item.kind != "function"), None)
            kind = "inside a macro call" if odd is None or odd.in_macro else described(odd)
            raise refusals.wrong_kind(self.move, kind, outline.line_at(odd.head) if odd else 1)
        return functions

    @cached_property
    def watchers(self) -> set[Scope]:
        """The scopes to which a new name in the destination comes, by globs or by lying in it."""
        found = set()
        for scope in self.crate.scopes():
            globbed = (reached for _, reached in self.names.reached_by_globs(scope))
            if self.crate.module_of(scope) is self.dest or self.dest.scope in globbed:
                found.add(scope)
        return found

    def taken(self, name: str, meaning: Sequence[object]) -> tuple[str, str, int] | None:
        """What stands in the way of giving a name this meaning in the destination: its kind, file and line."""
        for binding in self.names.bound(self.dest.scope, name):
            if isinstance(binding, Item):
                return described(binding), self.dest.file, self.dest.outline.line_at(binding.head)
            if not any(to.target in meaning for to in self.names.imported(binding, "value")):
                return "an import", self.dest.file, self.dest.outline.line_at(binding.use.head)
        for reference in self._watching.get(name, ()):
            found = reference.steps[0] if reference.steps else []
            is_own = reference.module is not self.dest and any(not to.trail or to.trail[0].name for to in found)
            is_guess = not found and not isinstance(reference.written, Leaf) and reference.written.role == "token"
            if not (is_own or (is_guess and name.islower()) or any(to.target in meaning for to in found)):
                return "something else that is used", reference.module.file, reference.line
        return None

    @cached_property
    def _watching(self) -> dict[str, list[Reference]]:
        found: dict[str, list[Reference]] = {}
        for one in self.references.all:
            is_macro = not isinstance(one.written, Leaf) and one.written.namespace == "macro" and len(one.path) == 1
            if one.scope in self.watchers and not is_macro and not one.lies_in(self.functions, self.source):
                found.setdefault(one.path[0], []).append(one)
        return found

    def _with_helpers(self) -> list[Item]:
        candidates = {item for item in self.source.scope.items if self._may_travel(item)}
        while True:
            moved = list(self.functions)
            for item in moved:
                inside = (one for one in self.references.in_file[self.source.file] if item.holds(one.site))
                named = dict.fromkeys(target for one in inside for target in one.targets if target in candidates)
                moved += [helper for helper in named if helper not in moved]
            shared = {
                helper.name
                for helper in moved[len(self.functions) :]
                if not all(self._travels_with(one, moved) for one in self.references.to[helper])
            }
            if not shared:
                return sorted(moved, key=lambda item: item.start)
            candidates = {item for item in candidates if item.name not in shared}

    def _travels_with(self, reference: Reference, moved: list[Item]) -> bool:
        is_path_in_macro = reference.template not in (None, *moved) and len(reference.path) > 1
        return reference.lies_in(moved, self.source) and not is_path_in_macro

    def _may_travel(self, item: Item) -> bool:
        if item.kind not in _HELPERS or item.visibility or item.in_macro or item.name in self.source.scope.macro_tokens:
            return False
        namesakes = self.names.bound(self.source.scope, item.name)
        if any(isinstance(one, Leaf) or one.kind != item.kind or one.in_macro or one.visibility for one in namesakes):
            return False
        if item.kind == "macro":
            is_exported = any(attribute.startswith("macro_export") for attribute in item.attributes)
            return not is_exported and len(self.names.macros[item.name]) == 1
        return self.taken(item.name, [item]) is None

    @cached_property
    def position(self) -> int:
        """The end of the destination, or the start of the test modules that end it."""
        position, scope = len(self.dest.outline.text), self.dest.scope
        for item in reversed(scope.items):
            if item.kind != "module" or "test" not in item.conditions or item.in_macro:
                break
            position = item.start
        is_last = all(use.start < position for use in scope.uses)
        return position if is_last else len(self.dest.outline.text)


def described(item: Item) -> str:
    return f"{'an' if item.kind[0] in 'aei' else 'a'} {item.kind}"
