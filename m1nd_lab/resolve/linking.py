"""One file's sites to edges. A site gets an edge only if it has exactly one target in the project."""

from collections.abc import Sequence
from contextlib import suppress

from m1nd_lab.graph.model import ASSIGNED, Doubt, Evidence, Links, Relation, Trait
from m1nd_lab.languages import facts as f
from m1nd_lab.resolve.evaluation import Evaluation
from m1nd_lab.resolve.inheritance import link_definition
from m1nd_lab.resolve.resolver import Resolver
from m1nd_lab.resolve.rows import Rows, outside_name
from m1nd_lab.resolve.units import Unit
from m1nd_lab.resolve.values import (
    ANYTHING,
    UNKNOWN_VALUE,
    ForeignMember,
    Instance,
    Module,
    Outside,
    Package,
    Symbol,
    Values,
    plain,
    symbols_in,
)

_CALLS, _REFERENCES, _IMPORTS = Relation.CALLS.value, Relation.REFERENCES.value, Relation.IMPORTS.value
_ONLY_TYPES = ("type", "interface")


def link(resolver: Resolver, unit: Unit) -> tuple[Links, set[int]]:
    """Return a file's links, and the keys of the inputs that they rest on."""
    links = _Linker(resolver, unit).run()
    return links, resolver.memo.take_inputs()


class _Linker:
    def __init__(self, resolver: Resolver, unit: Unit) -> None:
        self._resolver = resolver
        self._unit = unit
        self._evaluation = Evaluation(resolver, unit)
        self._operations = self._evaluation.operations
        self._rows = Rows(resolver, unit)

    def run(self) -> Links:
        resolver, unit, rows = self._resolver, self._unit, self._rows
        for site in unit.facts.sites:
            try:
                self._link(site)
            except RecursionError:
                self._leave_open(site.relation, site.name, Doubt.UNKNOWN)
            rows.use += 1
        for position in range(len(unit.facts.definitions)):
            with suppress(RecursionError):
                link_definition(resolver, unit, position, rows)
        return rows.links()

    def _link(self, site: f.Site) -> None:
        evaluation, expression = self._evaluation, self._unit.facts.expressions[site.expression]
        operations, relation = self._operations, site.relation
        if type(expression) is f.Preferred and relation in (_CALLS, _REFERENCES):
            self._preferred(site, expression)
            return
        if type(expression) is f.Member:
            holders = evaluation.value(expression.of) or ANYTHING
            if holders == ANYTHING and relation in (_CALLS, _REFERENCES):
                self._leave_open(relation, site.name, Doubt.UNKNOWN)
                return
            values = evaluation.in_reach(operations.members(holders, expression.name))
            if relation == _REFERENCES:
                self._member_reference(site, holders, values)
                return
        elif type(expression) is f.Name:
            values = evaluation.in_reach(self._resolver.names.lookup(self._unit, expression.scope, expression.name))
        else:
            values = evaluation.value(site.expression)
        if relation == _CALLS:
            if any(map(operations.is_property, values)):
                self._connect(site, _REFERENCES, symbols_in(values), values)
                values = evaluation.value(site.expression)
            self._call(site, values)
        elif relation == _IMPORTS:
            self._import(site, values)
        elif relation == _REFERENCES:
            self._connect(site, _REFERENCES, self._named(site, values), values)
        else:
            symbols = symbols_in(values)
            self._connect(site, relation, [s for s in symbols if operations.is_type(s)] or symbols, values)

    def _preferred(self, site: f.Site, preferred: f.Preferred) -> None:
        preference = self._evaluation.preference
        arguments = self._evaluation.arguments(site.call) if site.relation == _CALLS else None
        named = preference.named(preferred, arguments)
        if not named and preferred.is_implicit:  # What a language calls only if it is there, such as a setter.
            return
        if run := tuple(value for value in named if preference.is_run(value, arguments)):
            self._connect(site, _CALLS, symbols_in(run), run)
        elif arguments is None or any(map(self._operations.is_property, named)):
            self._connect(site, _REFERENCES, self._named(site, named), named)
        if arguments is not None:
            self._call(site, preference.used(named, arguments, keeps_types=True))
        elif named == ANYTHING and not preferred.is_implicit:
            self._leave_open(_REFERENCES, site.name, Doubt.UNKNOWN)

    def _named(self, site: f.Site, values: Values) -> list[Symbol]:
        """A variable or member that merely holds a function is data: reading it does not name the function."""
        named = [
            value
            for value in values
            if type(value) is Symbol
            and (value.evidence <= Evidence.IMPORT or self._resolver.definition(value).name == site.name)
        ]
        if len(named) > 1:
            is_type = site.arguments == f.AS_TYPE
            return [s for s in named if (self._resolver.definition(s).kind in _ONLY_TYPES) == is_type] or named
        return named

    def _member_reference(self, site: f.Site, holders: Values, members: Values) -> None:
        named = self._named(site, members)
        if named:
            self._connect(site, _REFERENCES, named, members)
        elif UNKNOWN_VALUE in holders or (
            UNKNOWN_VALUE in members and site.arguments != ASSIGNED and not self._is_own_data(site)
        ):
            self._leave_open(_REFERENCES, site.name, Doubt.UNKNOWN)

    def _is_own_data(self, site: f.Site) -> bool:
        """Whether this is a field of the method's own class, whose value is unknown but whose meaning is not."""
        facts = self._unit.facts
        member = facts.expressions[site.expression]
        holder = facts.expressions[member.of] if isinstance(member, f.Member) else None
        if not isinstance(holder, f.Receiver):
            return False
        scope = facts.scopes[holder.scope]
        return site.name in (scope.fields or ()) or site.name in scope.bindings

    def _call(self, site: f.Site, values: Values) -> None:
        values = self._evaluation.dispatch(values, self._evaluation.arguments(site.call))[0] or ANYTHING
        if len(values) > 1:
            values = self._beside_the_caller(site, values)
        if symbols := symbols_in(values):
            is_conversion = site.arguments == 1 and self._resolver.definition(symbols[0]).kind in _ONLY_TYPES
            self._connect(site, _REFERENCES if is_conversion else _CALLS, symbols, values)
        elif not all(isinstance(value, Outside | ForeignMember) for value in values):
            self._leave_open(_CALLS, site.name, Doubt.UNKNOWN)
        elif any(type(value) is ForeignMember and value.assumed for value in values):
            self._leave_open(_CALLS, site.name, Doubt.OUTSIDE_BASE)
        else:
            self._rows.leaves_project()
            for value in values:
                if type(value) is ForeignMember and value.owner.type not in self._unit.library.conversions:
                    name = outside_name(self._unit.library, value.owner.type, site.name)
                    self._leave_open(_CALLS, name, Doubt.OUTSIDE_TYPE)

    def _beside_the_caller(self, site: f.Site, values: Values) -> Values:
        """Of methods that take the same types, `self` means the one in its own extension."""
        expressions = self._unit.facts.expressions
        member = expressions[site.expression]
        receiver = expressions[member.of] if type(member) is f.Member else None
        if type(receiver) is not f.Receiver or symbols_in(values) != values:
            return values
        methods = {symbol: self._resolver.definition(symbol) for symbol in symbols_in(values)}
        own = tuple(s for s, method in methods.items() if (s.path, method.holder) == (self._unit.path, receiver.scope))
        is_tied = len({method.takes for method in methods.values()}) == 1
        return own if own and is_tied and self._unit.facts.scopes[receiver.scope].bases else values

    def _import(self, site: f.Site, values: Values) -> None:
        if len(values) == 1 and isinstance(module := values[0], Module | Package):
            if module.file and module.file != self._unit.path:
                self._rows.link_use(Symbol(module.file, f.FILE), _IMPORTS, Evidence.IMPORT)
            return
        # One import brings in every overload of a name, and a type along with its namesake.
        named = [symbol for symbol in symbols_in(values) if symbol.evidence <= Evidence.IMPORT]
        forms = {(definition.kind, definition.takes) for definition in map(self._resolver.definition, named)}
        for symbols in [[symbol] for symbol in named] if len(forms) == len(named) else [named]:
            self._connect(site, _IMPORTS, symbols, values)

    def _connect(self, site: f.Site, relation: int, symbols: Sequence[Symbol], values: Values) -> None:
        if not symbols:
            return
        target = symbols[0] if len(symbols) == 1 else self._common_declaration(symbols)
        rival_types = (Outside, ForeignMember) if relation == _CALLS else (Outside,)
        has_rivals = len(values) > len(symbols)
        if target is None or (has_rivals and any(type(value) in rival_types for value in values)):
            for name in dict.fromkeys(self._resolver.definition(symbol).name for symbol in symbols):
                self._leave_open(relation, name, Doubt.AMBIGUOUS)
            return
        is_partial = has_rivals and UNKNOWN_VALUE in values
        evidence = Evidence.VALUE if is_partial and target.evidence <= Evidence.IMPORT else target.evidence
        self._rows.link_use(target, relation, evidence)
        if is_partial or evidence is Evidence.USAGE:
            self._leave_open(relation, site.name, Doubt.PARTIAL)

    def _common_declaration(self, symbols: Sequence[Symbol]) -> Symbol | None:
        """The one symbol that these all are, or all override."""
        resolver = self._resolver
        definitions = [resolver.definition(symbol) for symbol in symbols]
        owners = [resolver.hierarchy.owner(symbol) for symbol in symbols]

        def covers(position: int, other: int) -> bool:
            if plain(symbols[position]) == plain(symbols[other]):
                return True
            first, second, heir = definitions[position], definitions[other], owners[other]
            if heir is None or (first.name, first.takes) != (second.name, second.takes) or first.traits & Trait.FINAL:
                return False
            return any(
                type(a) is Instance and plain(a) == owners[position] for a in resolver.hierarchy.ancestors(heir)[1:]
            )

        for position, symbol in enumerate(symbols):
            if all(covers(position, other) for other in range(len(symbols))):
                receivers = {other.receiver for other in symbols}
                receiver = symbol.receiver if len(receivers) == 1 else None
                return Symbol(symbol.path, symbol.definition, max(other.evidence for other in symbols), receiver)
        return None

    def _leave_open(self, relation: int, name: str, doubt: Doubt) -> None:
        if name:
            self._rows.open_use(name, relation, doubt)
