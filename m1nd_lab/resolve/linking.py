"""One file's sites to edges. A site gets an edge only if it has exactly one target in the project."""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from m1nd_lab.graph.model import ASSIGNED, EDGE, OPEN_SITE, Doubt, Evidence, Links, Relation, Trait, key_of
from m1nd_lab.languages import facts as f
from m1nd_lab.resolve.evaluation import Evaluation
from m1nd_lab.resolve.resolver import Resolver
from m1nd_lab.resolve.units import Unit
from m1nd_lab.resolve.values import (
    ANYTHING,
    UNKNOWN_VALUE,
    ForeignMember,
    Instance,
    Module,
    Outside,
    Symbol,
    Values,
    union,
)

_CALLS, _REFERENCES, _IMPORTS = Relation.CALLS.value, Relation.REFERENCES.value, Relation.IMPORTS.value
_MOST_ARGUMENTS = 2**15 - 1


def link(resolver: Resolver, unit: Unit) -> tuple[Links, set[int]]:
    """Return a file's links, and the keys of the inputs that they rest on."""
    links = _Linker(resolver, unit).run()
    return links, resolver.memo.take_inputs()


class _Linker:
    def __init__(self, resolver: Resolver, unit: Unit) -> None:
        self._resolver = resolver
        self._unit = unit
        self._evaluation = Evaluation(resolver, unit)
        self._edges: list[tuple[int, int, int, int, int, int]] = []
        self._open: list[tuple[int, int, int, int, int, int]] = []
        self._name_keys: dict[str, int] = {}
        self._external_calls = 0

    def run(self) -> Links:
        facts = self._unit.facts
        for position, definition in enumerate(facts.definitions):
            key = self._unit.key(position)
            self._edges.append((definition.parent + 1, key, 0, definition.line, Relation.CONTAINS, Evidence.SYNTAX))
        for site in facts.sites:
            try:
                self._link(site)
            except RecursionError:
                self._leave_open(site, site.relation, site.name, Doubt.UNKNOWN)
        for position, definition in enumerate(facts.definitions):
            if definition.kind == "function" and definition.traits & Trait.MEMBER:
                with suppress(RecursionError):
                    self._overrides(position, definition)
        edges, open_sites = np.array(self._edges, dtype=EDGE), np.array(self._open, dtype=OPEN_SITE)
        return Links(edges.tobytes(), open_sites.tobytes(), tuple(self._name_keys), self._external_calls)

    def _link(self, site: f.Site) -> None:
        evaluation, expression = self._evaluation, self._unit.facts.expressions[site.expression]
        if isinstance(expression, f.Member):
            holders = evaluation.value(expression.of) or ANYTHING
            members = evaluation.members(holders, expression.name)
            if site.relation == _REFERENCES or any(evaluation.is_property(member) for member in members):
                self._member_reference(site, holders, members)
            if site.relation == _REFERENCES:
                return
        values = evaluation.value(site.expression)
        if site.relation == _CALLS:
            self._call(site, values)
        elif site.relation == _IMPORTS:
            self._import(site, values)
        elif site.relation == _REFERENCES:
            named = [value for value in values if isinstance(value, Symbol) and value.evidence <= Evidence.IMPORT]
            self._connect(site, _REFERENCES, named, values)
        else:
            self._connect(site, site.relation, [value for value in values if isinstance(value, Symbol)], values)

    def _member_reference(self, site: f.Site, holders: Values, members: Values) -> None:
        """A member that merely holds a function is data: reading it does not name the function."""
        named = [
            member
            for member in members
            if isinstance(member, Symbol)
            and (member.evidence <= Evidence.IMPORT or self._resolver.definition(member).name == site.name)
        ]
        if named:
            self._connect(site, _REFERENCES, named, members)
        elif UNKNOWN_VALUE in holders or (
            UNKNOWN_VALUE in members and site.arguments != ASSIGNED and not self._is_own_data(site)
        ):
            self._leave_open(site, _REFERENCES, site.name, Doubt.UNKNOWN)

    def _is_own_data(self, site: f.Site) -> bool:
        """Whether this is a field of the method's own class, whose value is unknown but whose meaning is not."""
        facts = self._unit.facts
        member = facts.expressions[site.expression]
        holder = facts.expressions[member.of] if isinstance(member, f.Member) else None
        if not isinstance(holder, f.Receiver):
            return False
        scope = facts.scopes[facts.definitions[holder.owner].scope]
        return site.name in scope.fields or site.name in scope.bindings

    def _call(self, site: f.Site, values: Values) -> None:
        method = self._unit.language.library.call_method
        if method and any(isinstance(value, Instance) for value in values):
            members = self._evaluation.members
            values = union(members((value,), method) if isinstance(value, Instance) else (value,) for value in values)
        values = values or ANYTHING
        if symbols := [value for value in values if isinstance(value, Symbol)]:
            self._connect(site, _CALLS, symbols, values)
        elif not all(isinstance(value, Outside | ForeignMember) for value in values):
            self._leave_open(site, _CALLS, site.name, Doubt.UNKNOWN)
        elif any(isinstance(value, ForeignMember) and value.assumed for value in values):
            self._leave_open(site, _CALLS, site.name, Doubt.OUTSIDE_BASE)
        else:
            self._external_calls += 1

    def _import(self, site: f.Site, values: Values) -> None:
        if len(values) == 1 and isinstance(module := values[0], Module):
            if module.file and module.file != self._unit.path:
                target = self._resolver.unit(module.file).key(f.FILE)
                self._edges.append((site.owner + 1, target, 0, site.line, _IMPORTS, Evidence.IMPORT))
        else:
            named = [value for value in values if isinstance(value, Symbol) and value.evidence <= Evidence.IMPORT]
            self._connect(site, _IMPORTS, named, values)

    def _connect(self, site: f.Site, relation: int, symbols: Sequence[Symbol], values: Values) -> None:
        if not symbols:
            return
        target = symbols[0] if len(symbols) == 1 else self._common_declaration(symbols)
        has_rivals = len(values) > len(symbols)
        if target is None or (has_rivals and any(isinstance(value, Outside) for value in values)):
            for name in dict.fromkeys(self._resolver.definition(symbol).name for symbol in symbols):
                self._leave_open(site, relation, name, Doubt.AMBIGUOUS)
            return
        unit, receiver = self._resolver.unit, target.receiver
        evidence = Evidence.VALUE if has_rivals and target.evidence <= Evidence.IMPORT else target.evidence
        receiver_key = unit(receiver.path).key(receiver.definition) if receiver else 0
        key = unit(target.path).key(target.definition)
        self._edges.append((site.owner + 1, key, receiver_key, site.line, relation, evidence))
        if has_rivals and UNKNOWN_VALUE in values:
            self._leave_open(site, relation, site.name, Doubt.PARTIAL)

    def _common_declaration(self, symbols: Sequence[Symbol]) -> Symbol | None:
        """The one symbol that these all are, or all override."""
        resolver = self._resolver
        owners = [Instance(symbol.path, resolver.definition(symbol).parent) for symbol in symbols]

        def covers(position: int, other: int) -> bool:
            first, second = resolver.definition(symbols[position]), resolver.definition(symbols[other])
            same = (symbols[position].path, symbols[position].definition) == (
                symbols[other].path,
                symbols[other].definition,
            )
            return same or (
                first.name == second.name
                and bool(first.traits & second.traits & Trait.MEMBER)
                and owners[position] in resolver.ancestors(owners[other])[1:]
            )

        for position, symbol in enumerate(symbols):
            if all(covers(position, other) for other in range(len(symbols))):
                receivers = {other.receiver for other in symbols}
                receiver = symbol.receiver if len(receivers) == 1 else None
                return Symbol(symbol.path, symbol.definition, max(other.evidence for other in symbols), receiver)
        return None

    def _leave_open(self, site: f.Site, relation: int, name: str, doubt: Doubt) -> None:
        if name:
            key = self._name_keys.get(name) or self._name_keys.setdefault(name, key_of(name))
            self._open.append((site.owner + 1, key, site.line, min(site.arguments, _MOST_ARGUMENTS), relation, doubt))

    def _overrides(self, position: int, method: f.Definition) -> None:
        resolver, unit = self._resolver, self._unit
        if not unit.facts.definitions[method.parent].bases or not unit.language.library.overridable(method.name):
            return
        name = f.setter_name(method.name) if method.traits & Trait.SETTER else method.name
        overridden = {
            resolver.unit(member.path).key(member.definition): None
            for base in resolver.bases(Instance(unit.path, method.parent))
            if isinstance(base, Instance)
            for member in resolver.member(base, name, fields=False)
            if isinstance(member, Symbol) and member.evidence is Evidence.SCOPE
            if resolver.definition(member).kind == "function"
        }
        for key in overridden:
            self._edges.append((position + 1, key, 0, method.line, Relation.OVERRIDES, Evidence.HIERARCHY))
