"""One state of the project, and the questions that can be asked of it. Each answer is remembered with what it read."""

from collections.abc import Callable

from m1nd_lab.graph.model import Evidence
from m1nd_lab.languages.facts import Definition, Scope
from m1nd_lab.languages.library import Library
from m1nd_lab.resolve.catalog import Catalog, input_of
from m1nd_lab.resolve.evaluation import Evaluation
from m1nd_lab.resolve.extensions import Extensions
from m1nd_lab.resolve.hierarchy import Hierarchy
from m1nd_lab.resolve.layout import Paths, RecordedLayout
from m1nd_lab.resolve.members import Members
from m1nd_lab.resolve.memo import Memo
from m1nd_lab.resolve.names import Names
from m1nd_lab.resolve.namespaces import Namespaces
from m1nd_lab.resolve.operations import Operations
from m1nd_lab.resolve.units import ITSELF, Unit
from m1nd_lab.resolve.usage import Usage
from m1nd_lab.resolve.values import ANYTHING, Generic, Instance, Symbol, Values, owner_and_member, plain, with_evidence


class Resolver:
    def __init__(
        self,
        unit: Callable[[str], Unit],
        paths: Paths,
        catalog: Callable[[str], Catalog],  # Of a family of languages.
        settings: Callable[[str], str | None],
    ) -> None:
        self.unit = unit
        self.catalog = catalog
        self.memo = Memo()
        self.layout = RecordedLayout(paths, self.memo, settings)
        self.names: Names = Names(self)
        self.namespaces = Namespaces(self)
        self.hierarchy: Hierarchy = Hierarchy(self)
        self.extensions: Extensions = Extensions(self)
        self.members: Members = Members(self)
        self.usage: Usage = Usage(self)
        self._operations: dict[Library, Operations] = {}

    def operations(self, unit: Unit) -> Operations:
        found = self._operations.get(unit.library)
        return found or self._operations.setdefault(unit.library, Operations(self, unit))

    def evaluate(self, unit: Unit, expression: int) -> Values:
        return Evaluation(self, unit).value(expression)

    def definition(self, of: Symbol | Instance) -> Definition:
        """Unrecorded: whoever made the value has read it."""
        return self.unit(of.path).facts.definitions[of.definition]

    def read_definition(self, of: Symbol | Instance) -> tuple[Unit, Definition]:
        unit = self.unit(of.path)
        definition = unit.facts.definitions[of.definition]
        self.read_scope(unit, definition.scope)
        return unit, definition

    def read_scope(self, unit: Unit, scope: int, name: str = ITSELF) -> Scope:
        """A scope, of which the caller looks at one name, or at what is not a name."""
        self.memo.read_after(unit.input_prefixes[scope], name)
        return unit.facts.scopes[scope]

    def publishers(self, family: str, key: int) -> list[tuple[Unit, int]]:
        """The scopes that are in a family's catalog under a key."""
        self.memo.read_key(input_of(key))
        units = map(self.unit, self.catalog(family).files(key))
        return [(unit, scope) for unit in units for scope in unit.published[key]]

    def returns(self, function: Symbol | Instance) -> Values:
        return self.memo.ask(ANYTHING, self._returns, plain(function))

    def parameters(self, function: Symbol) -> tuple[Values, ...]:
        fallback = (ANYTHING,) * len(self.definition(function).parameters)
        return self.memo.ask(fallback, self._parameters, plain(function)) if fallback else ()

    def bound(self, generic: Generic) -> Values:
        """What is known of any object whose type is this type parameter."""
        return self.memo.ask(ANYTHING, self._bound, generic) if generic.path else ANYTHING

    def _returns(self, function: Instance) -> Values:
        unit, definition = self.read_definition(function)
        return with_evidence(self.evaluate(unit, definition.returns), Evidence.VALUE) or ANYTHING

    def _parameters(self, function: Instance) -> tuple[Values, ...]:
        unit, definition = self.read_definition(function)
        return tuple(map(Evaluation(self, unit).value, definition.parameters))

    def _bound(self, generic: Generic) -> Values:
        unit = self.unit(generic.path)
        generics = self.read_scope(unit, generic.scope).generics or {}
        if split := owner_and_member(generic):
            return self.operations(unit).member_type(self.bound(split[0]), split[1])
        return self.operations(unit).concrete(self.evaluate(unit, generics.get(generic.name, 0))) or ANYTHING
