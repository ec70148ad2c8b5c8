"""The edges that follow from a definition's place in the hierarchy, with no site of their own."""

from collections.abc import Iterator, Sequence

from m1nd_lab.graph.model import Doubt, Evidence, Relation, Trait
from m1nd_lab.languages.facts import FILE, final_name
from m1nd_lab.languages.library import Overloading, Shape
from m1nd_lab.resolve.catalog import BASES, requirement_key
from m1nd_lab.resolve.foreign import standard
from m1nd_lab.resolve.hierarchy import Ancestor
from m1nd_lab.resolve.overloads import same_parameters, same_shape
from m1nd_lab.resolve.resolver import Resolver
from m1nd_lab.resolve.rows import Rows, outside_name
from m1nd_lab.resolve.units import ITSELF, Unit
from m1nd_lab.resolve.values import Foreign, Instance, Symbol, plain, substituted, symbols_in
from m1nd_lab.source.roles import role_of


def link_definition(resolver: Resolver, unit: Unit, position: int, rows: Rows) -> None:
    definition = unit.facts.definitions[position]
    if definition.kind != "function" and unit.library.has_extensions:
        _link_type(resolver, unit, position, rows)
    if not definition.traits & Trait.MEMBER:
        return
    if not (owner := resolver.hierarchy.owner(Symbol(unit.path, position))):
        _link_added_method(resolver, unit, Symbol(unit.path, position), rows)
        return
    if owner != Instance(unit.path, definition.parent):
        rows.edge(position, owner, definition.line, Relation.MEMBER_OF, Evidence.SCOPE)
    if definition.kind == "function":
        _link_method(resolver, unit, Symbol(unit.path, position), owner, rows)


def _link_type(resolver: Resolver, unit: Unit, position: int, rows: Rows) -> None:
    """The bases that a type is given elsewhere, and the interfaces that it meets without saying so."""
    own, line, hierarchy = Instance(unit.path, position), unit.facts.definitions[position].line, resolver.hierarchy
    added = [
        plain(base)
        for other, scope, _ in resolver.extensions.of_type(own, BASES)
        for base in hierarchy.written_bases(other, other.facts.scopes[scope].bases)
        if type(base) is Instance
    ]
    for base in dict.fromkeys(added):
        rows.edge(position, base, line, Relation.INHERITS, Evidence.HIERARCHY)
    for interface in _interfaces_met(resolver, own) if unit.library.is_structural else ():
        rows.edge(position, interface, line, Relation.INHERITS, Evidence.TYPE)


def _link_method(resolver: Resolver, unit: Unit, method: Symbol, owner: Instance, rows: Rows) -> None:
    definition, library, hierarchy = resolver.definition(method), unit.library, resolver.hierarchy
    holder = unit.facts.scopes[definition.holder]
    bases: Sequence[Ancestor]
    if library.is_structural:
        bases, evidence = _interfaces_met(resolver, owner), Evidence.TYPE
        outside = [""] if library.is_exported(definition.name) else []
    elif definition.traits & Trait.FINAL:
        return
    else:
        is_for_a_trait = holder.bases and library.overloading is Overloading.NEAREST
        named = holder.bases if is_for_a_trait else definition.bases  # A method may name the type that it implements.
        bases = hierarchy.written_bases(unit, named) if named else hierarchy.bases(owner)
        if library.has_labels and holder.extends and resolver.definition(owner).kind == "interface":
            bases = (owner, *bases)  # A default implementation.
        evidence = Evidence.HIERARCHY
        outside = list(_foreign_types(resolver, unit, owner)) if bases and unit.is_product else []
    overridden = [found for base in bases if type(base) is Instance for found in _overridden(resolver, method, base)]
    for target in dict.fromkeys(map(plain, overridden)):
        rows.edge(method.definition, target, definition.line, Relation.OVERRIDES, evidence)
    for type_name in dict.fromkeys(outside) if unit.is_product else ():
        name = outside_name(library, type_name, definition.name)
        rows.open(method.definition, name, definition.line, Relation.OVERRIDES, Doubt.OUTSIDE_TYPE)


def _link_added_method(resolver: Resolver, unit: Unit, method: Symbol, rows: Rows) -> None:
    """A method that is added to a type from outside, for a trait."""
    definition = resolver.definition(method)
    for base in resolver.hierarchy.written_bases(unit, unit.facts.scopes[definition.holder].bases):
        for target in _overridden(resolver, method, base) if type(base) is Instance else ():
            rows.edge(method.definition, plain(target), definition.line, Relation.OVERRIDES, Evidence.HIERARCHY)


def _foreign_types(resolver: Resolver, unit: Unit, owner: Instance) -> Iterator[str]:
    for ancestor in resolver.hierarchy.ancestors(owner):
        if type(ancestor) is Foreign and unit.library.shapes.get(ancestor.type) is not Shape.MARKER:
            yield from standard(unit.library).lineage(ancestor.type)


def _overridden(resolver: Resolver, method: Symbol, base: Instance) -> list[Symbol]:
    definition, unit = resolver.definition(method), resolver.unit(method.path)
    members = resolver.members.find(base, definition.binding or definition.name, fields=False)
    namesakes = [
        member
        for member in symbols_in(substituted(members, resolver.hierarchy.bindings(base)))
        if member.evidence is Evidence.SCOPE and plain(member) != plain(method) and _is_overridable(resolver, member)
    ]
    if unit.library.overloading is Overloading.NONE:
        return namesakes
    operations = resolver.operations(unit)
    same = [member for member in namesakes if same_parameters(operations, method, member)]
    if same or not definition.traits & Trait.OVERRIDING:
        return same[:1]
    counted = [m for m in namesakes if same_shape(unit.library, resolver.definition(m), definition)]
    return counted[:1] if len({resolver.definition(member).takes for member in counted}) == 1 else []


def _is_overridable(resolver: Resolver, member: Symbol) -> bool:
    definition = resolver.definition(member)
    if definition.kind != "function" or definition.traits & Trait.FINAL:
        return False
    owner = resolver.hierarchy.owner(member) if definition.parent == FILE else None
    if owner is None:
        return True
    unit, holder = resolver.read_definition(owner)
    name = final_name(definition.name)
    return name not in resolver.read_scope(unit, holder.scope, name).bindings


def _interfaces_met(resolver: Resolver, own: Instance) -> Sequence[Instance]:
    return resolver.memo.ask((), _find_interfaces, resolver, own)


def _find_interfaces(resolver: Resolver, own: Instance) -> Sequence[Instance]:
    unit, definition = resolver.read_definition(own)
    if definition.kind == "interface":
        return ()
    methods = _method_names(resolver, own)
    candidates = {
        Instance(other.path, other.facts.scopes[scope].definition): None
        for name in methods
        for other, scope in resolver.publishers(unit.family, requirement_key(unit.family, name))
        if role_of(other.path) != "test" or role_of(unit.path) == "test"  # Other code cannot see a test's interface.
    }
    return [interface for interface in candidates if _meets(resolver, own, methods, interface)]


def _method_names(resolver: Resolver, of: Instance) -> dict[str, None]:
    """Remembered, since every type that shares a method's name with an interface asks for its names."""
    return resolver.memo.ask({}, _find_method_names, resolver, of)


def _find_method_names(resolver: Resolver, of: Instance) -> dict[str, None]:
    """After `type B A`, B has the methods of what A embeds, but those declared on A only if it is an interface."""
    scopes, pending = [], [(plain(of), True)]
    for holder, gives_its_own in pending:
        unit, definition = resolver.read_definition(holder)
        scopes += [(unit, definition.scope)] if definition.kind == "interface" else []
        scopes += [extension[:2] for extension in resolver.extensions.of_type(holder, ITSELF) if gives_its_own]
        bases = [(plain(b), definition.kind != "type") for b in resolver.hierarchy.bases(holder) if type(b) is Instance]
        pending += [base for base in bases if base not in pending]
    return {name: None for unit, scope in scopes for name in resolver.read_scope(unit, scope).bindings}


def _meets(resolver: Resolver, own: Instance, methods: dict[str, None], interface: Instance) -> bool:
    """Whether a type has every method of an interface, with the same types going in and out."""
    required = _method_names(resolver, interface)
    if not required.keys() <= methods.keys():
        return False
    operations = resolver.operations(resolver.unit(own.path))

    def matches(name: str) -> bool:
        wanted, offered = (symbols_in(resolver.members.find(of, name, fields=False)) for of in (interface, own))
        return bool(wanted and offered) and (
            bool(resolver.hierarchy.generics(interface))
            or (
                same_parameters(operations, wanted[0], offered[0])
                and resolver.returns(wanted[0]) == resolver.returns(offered[0])
            )
        )

    return all(map(matches, required))
