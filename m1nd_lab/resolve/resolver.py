"""Questions that cross scopes and files: what a name, an import, a member or a call stands for."""

from collections.abc import Callable, Sequence

from m1nd_lab.graph.model import Evidence
from m1nd_lab.languages.facts import MODULE_SCOPE, Definition
from m1nd_lab.languages.language import FoundModule, Shape
from m1nd_lab.languages.registry import LANGUAGES
from m1nd_lab.resolve.evaluation import Evaluation
from m1nd_lab.resolve.layout import Paths, RecordedLayout
from m1nd_lab.resolve.memo import Memo
from m1nd_lab.resolve.units import ITSELF, Unit
from m1nd_lab.resolve.values import (
    ANYTHING,
    UNKNOWN_VALUE,
    Foreign,
    ForeignMember,
    Instance,
    Module,
    Outside,
    Symbol,
    Type,
    Unknown,
    Value,
    Values,
    union,
    with_evidence,
)

Ancestor = Instance | Foreign | Unknown


class Resolver:
    """Answers for one state of the project. Each public question is remembered, with what it read."""

    def __init__(self, unit: Callable[[str], Unit], paths: Paths) -> None:
        self.unit = unit
        self.memo = Memo()
        self._layout = RecordedLayout(paths, self.memo)

    def definition(self, of: Symbol | Instance) -> Definition:
        return self.unit(of.path).facts.definitions[of.definition]

    def name(self, path: str, scope: int, name: str) -> Values:
        return self.memo.ask(ANYTHING, self._name, path, scope, name)

    def imported(self, importer: str, module: str, name: str | None) -> Values:
        found = self.memo.ask(ANYTHING, self._module, importer, module)
        if name is None:
            return found
        source = found[0]
        if isinstance(source, Module):
            # A package that imports from itself means its submodule, not the binding being made.
            return (source.file == importer and self._submodule(source, name)) or self.module_member(source, name)
        if isinstance(source, Outside):
            return (Outside(self.unit(importer).language.library.canonical(f"{source.name}.{name}")),)
        return ANYTHING

    def module_member(self, module: Module, name: str) -> Values:
        return self.memo.ask(ANYTHING, self._module_member, module, name)

    def ancestors(self, of: Instance | Symbol) -> Sequence[Ancestor]:
        """A class and its bases, in the order in which members are looked for."""
        own = Instance(of.path, of.definition)
        fallback: Sequence[Ancestor] = (own, UNKNOWN_VALUE)
        return self.memo.ask(fallback, self._ancestors, own)

    def bases(self, of: Instance) -> Sequence[Ancestor]:
        fallback: Sequence[Ancestor] = (UNKNOWN_VALUE,)
        return self.memo.ask(fallback, self._bases, of)

    def member(self, of: Instance | Symbol, name: str, *, fields: bool, skip_own: bool = False) -> Values:
        """A class's member, not yet bound to a receiver. With `fields`, what its instances hold counts too."""
        return self.memo.ask(ANYTHING, self._member, Instance(of.path, of.definition), name, fields, skip_own)

    def returns(self, function: Symbol) -> Values:
        return self.memo.ask(ANYTHING, self._returns, Symbol(function.path, function.definition))

    def symbol(self, unit: Unit, definition: int) -> Symbol:
        symbol = Symbol(unit.path, definition)
        self._read(symbol)
        return symbol

    def _read(self, of: Symbol | Instance) -> tuple[Unit, Definition]:
        unit = self.unit(of.path)
        definition = unit.facts.definitions[of.definition]
        self.memo.read(unit.path, unit.labels.get(definition.scope, ""), ITSELF)
        return unit, definition

    def _binding(self, unit: Unit, scope: int, name: str) -> int | None:
        self.memo.read(unit.path, unit.labels.get(scope, ""), name)
        return unit.facts.scopes[scope].bindings.get(name)

    def _name(self, path: str, scope: int, name: str) -> Values:
        unit = self.unit(path)
        if (binding := self._binding(unit, scope, name)) is not None:
            return Evaluation(self, unit).value(binding)
        if scope != MODULE_SCOPE:
            return self.name(path, unit.facts.scopes[scope].parent, name)
        builtin = unit.language.library.builtin(name)
        return self._from_wildcards(unit, name, {path}) or ((Outside(builtin),) if builtin else ANYTHING)

    def _module(self, importer: str, module: str) -> Values:
        language = self.unit(importer).language
        found = language.find_module(module, importer, self._layout)
        if isinstance(found, FoundModule):
            return (Module(found.file, found.folder, language.name),)
        return (Outside(module),) if found == "outside" else ANYTHING

    def _module_member(self, module: Module, name: str) -> Values:
        found: Values = ()
        if module.file is not None:
            unit = self.unit(module.file)
            if (binding := self._binding(unit, MODULE_SCOPE, name)) is not None:
                return with_evidence(Evaluation(self, unit).value(binding), Evidence.IMPORT)
            found = self._from_wildcards(unit, name, {unit.path})
        return found or self._submodule(module, name) or ANYTHING

    def _submodule(self, module: Module, name: str) -> Values:
        if module.folder is None:
            return ()
        found = LANGUAGES[module.language].find_submodule(module.folder, name, self._layout)
        return (Module(found.file, found.folder, module.language),) if found else ()

    def _from_wildcards(self, unit: Unit, name: str, visited: set[str]) -> Values:
        self.memo.read(unit.path, "", ITSELF)
        for wildcard in reversed(unit.facts.wildcards):
            module = self.imported(unit.path, wildcard, None)[0]
            if not isinstance(module, Module) or module.file is None or module.file in visited:
                continue
            source = self.unit(module.file)
            self.memo.read(source.path, "", ITSELF)
            exports = source.facts.exports
            if not (source.language.library.is_exported(name) if exports is None else name in exports):
                continue
            visited.add(source.path)
            if self._binding(source, MODULE_SCOPE, name) is not None:
                return self.module_member(module, name)
            if found := self._from_wildcards(source, name, visited) or (exports and self._submodule(module, name)):
                return found
        return ()

    def _bases(self, of: Instance) -> Sequence[Ancestor]:
        unit, definition = self._read(of)
        evaluation = Evaluation(self, unit)
        choices = [{self._as_ancestor(value) for value in evaluation.value(base)} for base in definition.bases]
        return [choice.pop() if len(choice) == 1 else UNKNOWN_VALUE for choice in choices]

    def _as_ancestor(self, base: Value) -> Ancestor:
        if isinstance(base, Symbol) and self.definition(base).kind != "function":
            return Instance(base.path, base.definition)
        if isinstance(base, Type) and len(base.instances) == 1 and isinstance(base.instances[0], Foreign):
            return base.instances[0]
        return Foreign(base.name) if isinstance(base, Outside) else UNKNOWN_VALUE

    def _ancestors(self, own: Instance) -> Sequence[Ancestor]:
        bases = self.bases(own)
        lines = [list[Ancestor](self.ancestors(base) if isinstance(base, Instance) else [base]) for base in bases]
        return (own, *_linearise([*lines, list(dict.fromkeys(bases))] if len(lines) > 1 else lines))

    def _member(self, owner: Instance, name: str, fields: bool, skip_own: bool) -> Values:
        library = self.unit(owner.path).language.library
        ancestors = self.ancestors(owner)
        doubt: Values = ()
        outside: Foreign | None = None
        for ancestor in ancestors[skip_own:]:
            if isinstance(ancestor, Unknown):
                doubt = ANYTHING
            elif isinstance(ancestor, Instance):
                if found := self._own_member(ancestor, name, fields, ancestors):
                    return union((found, doubt))
            elif library.shapes.get(ancestor.type) is not Shape.MARKER:
                if library.has_member(ancestor.type, name):
                    return (ForeignMember(ancestor, name), *doubt)
                if library.has_member(ancestor.type, name) is None:
                    outside = outside or ancestor
        return (ForeignMember(outside, name, assumed=not skip_own),) if outside and not doubt else ANYTHING

    def _own_member(self, owner: Instance, name: str, fields: bool, ancestors: Sequence[Ancestor]) -> Values:
        unit = self.unit(owner.path)
        scope = unit.facts.definitions[owner.definition].scope
        binding, field = self._binding(unit, scope, name), unit.facts.scopes[scope].fields.get(name)
        if binding is None and field is None:
            return ()
        evaluation = Evaluation(self, unit)
        declared = () if binding is None else evaluation.value(binding)
        symbols = [value for value in declared if isinstance(value, Symbol) and value.path == owner.path]
        if any(self.definition(symbol).parent == owner.definition for symbol in symbols):
            return declared
        shapes = unit.language.library.shapes
        if declared and any(isinstance(a, Foreign) and shapes.get(a.type) is Shape.ENUMERATION for a in ancestors):
            return (owner,)
        held = evaluation.value(field) if field is not None and (fields or binding is not None) else ()
        return with_evidence(union((evaluation.as_attribute(declared), held)), Evidence.VALUE)

    def _returns(self, function: Symbol) -> Values:
        unit, definition = self._read(function)
        return with_evidence(Evaluation(self, unit).value(definition.returns), Evidence.VALUE) or ANYTHING


def _linearise(lines: list[list[Ancestor]]) -> list[Ancestor]:
    """C3 linearisation, which falls back on the written order where the bases contradict each other."""
    if len(lines) == 1:
        return lines[0]
    order: list[Ancestor] = []
    while lines := [line for line in lines if line]:
        free = (line[0] for line in lines if not any(line[0] in other[1:] for other in lines))
        order.append(head := next(free, lines[0][0]))
        lines = [[ancestor for ancestor in line if ancestor != head] for line in lines]
    return order
