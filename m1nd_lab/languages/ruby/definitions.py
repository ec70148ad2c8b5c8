"""Classes, modules and methods."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from tree_sitter import Node

from m1nd_lab.graph.model import Kind, Relation, Trait
from m1nd_lab.languages import facts as f
from m1nd_lab.languages.comments import comment_before
from m1nd_lab.languages.facts import MODULE_SCOPE, UNKNOWN, method_name, static_name
from m1nd_lab.languages.ruby.constants import CONSTANTS, Body, Constants, Place, joined, last_name
from m1nd_lab.languages.ruby.library import CORE_CLASSES, HASH
from m1nd_lab.languages.ruby.yard import RESULT, documented_types
from m1nd_lab.languages.trees import field_parts, parts_of, text_of

BLOCK = "&"  # The name of a method's block, as a parameter and as an argument.

_MAKERS: dict[tuple[bytes | None, bytes | None], Kind] = {
    (b"Struct", b"new"): "class",
    (b"Data", b"define"): "class",
    (b"Class", b"new"): "class",
    (b"Module", b"new"): "module",
}
_HOOKS = "initialize_copy initialize_dup method_missing respond_to? respond_to_missing? included extended prepended "
_HOOKS += "inherited const_missing method_added to_s to_str to_a to_ary to_proc inspect hash eql? each coerce"
_KEYWORDS = ("keyword_parameter", "hash_splat_parameter")


class Definitions(Constants):
    def __init__(self) -> None:
        super().__init__()
        self.yielded: list[int] = []  # What the method being walked gives to its block.
        self._untyped = Counter[int]()

    def _on_class(self, node: Node) -> int:
        written, parent = node.child_by_field_name("name"), next(iter(field_parts(node, "superclass")), None)
        if written is None:
            return self.search(node)
        kind: Kind = "class" if node.type == "class" else "module"
        with self._opening(kind, written, node, parent) as place, self.at(place), self.own_variables():
            self.visit_field(node, "body")
        return UNKNOWN

    _on_module = _on_class

    def made_class(self, written: Node, call: Node, statement: Node) -> bool:
        """Walk `Name = Struct.new(...) do ... end` and its like, if that is what this is."""
        kind = _made_kind(call)
        if kind is None:
            return False
        is_subclass = text_of(call.children[0]) == "Class"
        parent = next(iter(field_parts(call, "arguments")), None) if is_subclass else call if kind == "class" else None
        with self._opening(kind, written, statement, parent) as place:
            outer = self.place
            # A block opens no scope for constants.
            with self.at(replace(place, nesting=outer.nesting, lexical=outer.lexical, constants=outer.constants)):
                self.visit_all(field_parts(call, "block"))
        return True

    @contextmanager
    def _opening(self, kind: Kind, written: Node, node: Node, parent: Node | None) -> Iterator[Place]:
        home, name = self.home_of(written), last_name(written)
        path = joined(home, text_of(name))
        with self.defining(kind, name, node, binding=None, traits=Trait.PARTIAL) as definition:
            owners = "".join(f"{owner}." for owner in text_of(written).split("::")[:-1] if owner)
            definition.qualname = definition.qualname.removesuffix(definition.name) + owners + definition.name
            definition.traits &= ~Trait.MEMBER
            if path in CORE_CLASSES:
                self.scope.extended = f.ARRAY if path == "Array" else path
                self.scope.extends = self.builtin(self.scope.extended)
            else:
                self.define_constant(home, definition.name, self.defined)
                self.extend_with(definition.scope, path)
            superclass = [self._superclass(parent)] if parent else []
            self.open_members()
            self.scope.fields = {}  # So that it can be found by its members.
            body = Body(definition.scope)
            yield self.inside(path, body)
            # Any part may turn out to be the chief one.
            definition.bases = self.scope.bases = (*reversed(body.included), *superclass)

    def _superclass(self, written: Node) -> int:
        if written.type in CONSTANTS:
            parent = self.constant(written, self.place.constants, is_used=False)
            return self.use(parent, last_name(written), Relation.INHERITS)
        if _made_kind(written) and text_of(written.children[0]) != "Class":
            for member in field_parts(written, "arguments"):
                for suffix in ("", "=") if member.type == "simple_symbol" else ():
                    self.bind(method_name(text_of(member)[1:] + suffix), self.builtin(f.FUNCTION, UNKNOWN))
            return self.builtin("Struct")
        self.visit(written)
        return UNKNOWN

    @contextmanager
    def reopening(self, constant: Node) -> Iterator[Body]:
        """Walk what is added to a class from outside its body."""
        extended = self.instance(self.constant(constant, self.place.lexical, is_used=False))
        with self.extension(text_of(last_name(constant))) as scope:
            scope.extends = extended
            self.open_members()
            body = Body(self.frame.scope)
            yield body
            scope.bases = tuple(reversed(body.included))

    @contextmanager
    def unknown_self(self, then: int = MODULE_SCOPE) -> Iterator[None]:
        """Walk code whose `self` may be anything. The methods that it defines are seen from inside it only."""
        with self.block() as frame:
            frame.scope = self.new_scope(then)
            place = Place(self.place.nesting, self.place.lexical, self.place.constants, frame.scope)
            with self.at(place):
                yield

    @contextmanager
    def _singleton_of(self, holder: Node | None) -> Iterator[None]:
        place = self.place
        is_own = (
            holder is not None
            and place.is_class
            and not place.method
            and (holder.type == "self" or (place.nesting and text_of(holder) == place.nesting[-1].rpartition(".")[2]))
        )
        if is_own:
            with self.at(replace(place, is_singleton=True)):
                yield
        elif holder is not None and holder.type in CONSTANTS:
            with (
                self.reopening(holder) as body,
                self.at(replace(self.as_self(body, is_class=True), is_singleton=True, method="")),
            ):
                yield
        else:
            self.visit(holder)
            with self.unknown_self():
                yield

    def _on_singleton_class(self, node: Node) -> int:
        with self._singleton_of(node.child_by_field_name("value")), self.own_variables():
            self.visit_field(node, "body")
        return UNKNOWN

    def _on_singleton_method(self, node: Node) -> int:
        with self._singleton_of(node.child_by_field_name("object")):
            return self._on_method(node)

    def _on_method(self, node: Node) -> int:
        name = node.child_by_field_name("name") or node
        with self.method(name, node), self.own_variables():
            self.method_body(node, node)
        return UNKNOWN

    @contextmanager
    def method(self, name: Node | str, node: Node, traits: int = 0) -> Iterator[None]:
        """Walk a method of the class at this place."""
        place, written = self.place, name if isinstance(name, str) else text_of(name)
        binding, body = self.binding_here(written), place.body
        is_shared = body is not None and body.has_module_functions and not place.is_singleton
        traits |= (
            (Trait.CONSTRUCTOR | Trait.FINAL) * (written == "initialize")
            | Trait.STATIC * place.is_singleton
            | Trait.IMPLICIT * (written in _HOOKS.split() or not written.rstrip("?!=").isidentifier())
        )
        # Any code can call a method of the top level, but only once it has loaded the file.
        is_private, bound = self.frame.scope == MODULE_SCOPE, None if place.method else binding
        with self.defining("function", name, node, binding=bound, traits=traits, is_private=is_private):
            if body and is_shared:
                self.bind(static_name(binding), self.defined, scope=body.scope)
            if body and not place.method:
                then = place.calls if is_shared else MODULE_SCOPE
                place = self.as_self(body, is_class=place.is_singleton, then=then)
            with self.at(replace(place, method=binding)):
                yield

    def binding_here(self, name: str) -> str:
        return static_name(method_name(name)) if self.place.is_singleton else method_name(name)

    def method_body(self, node: Node, statement: Node) -> None:
        """Walk the parameters and the body of a `def`, or of the block that stands for one."""
        outer, self.yielded = self.yielded, []
        documented = documented_types(comment_before(statement))
        parameters = field_parts(node, "parameters")
        for parameter in parameters:
            name = text_of(parameter.child_by_field_name("name") or parameter)
            default = self.visit_field(parameter, "value")
            given = self._documented(documented.get(name)) or self.either(filter(None, [self.untyped(), default]))
            self.hold_parameter(parameter, given)
            if parameter.type not in (*_KEYWORDS, "block_parameter"):
                is_variadic = parameter.type in ("splat_parameter", "forward_parameter")
                self.parameter(None, is_optional=parameter.type == "optional_parameter", is_variadic=is_variadic)
        if any(parameter.type in _KEYWORDS for parameter in parameters):
            self.parameter(None, is_optional=True)
        self.returns(self._documented(documented.get(RESULT)))
        self.returned(node.child_by_field_name("body"))
        if self.yielded and (function := self.frame.function):
            self.parameter(None, is_optional=True, label=BLOCK)
            function.parameters[-1] = self.builtin(f.FUNCTION, UNKNOWN, self.either(self.yielded))
        self.yielded = outer

    def untyped(self) -> int:
        """An unknown value that is not the same as any other."""
        self._untyped[self.frame.scope] += 1
        return self.add(f.Untyped(self.frame.scope, str(self._untyped[self.frame.scope])))

    def _documented(self, type_: tuple[str, bool] | None) -> int:
        if type_ is None or type_[0] in ("Object", "Class", "Module", "Boolean"):
            return UNKNOWN
        first, *rest = type_[0].split("::")
        value = self.add(f.Name(self.place.constants, first) if first else f.Namespace(""))
        for name in rest:
            value = self.member(value, name)
        return self.builtin(f.ARRAY, self.instance(value)) if type_[1] else self.instance(value)

    def hold_parameter(self, parameter: Node, value: int) -> list[str]:
        """Return the names that it declares."""
        names, pending = [], [(parameter, value)]
        while pending:
            node, value = pending.pop()
            name = node if node.type == "identifier" else node.child_by_field_name("name")
            if node.type == "destructured_parameter":
                pending += [(part, self.add(f.Part(value, index))) for index, part in enumerate(parts_of(node))]
            elif name is not None:
                container = {"splat_parameter": f.ARRAY, "hash_splat_parameter": HASH}.get(node.type)
                names.append(text_of(name))
                self.hold(names[-1], self.builtin(container) if container else value)
        return names

    def _on_alias(self, node: Node) -> int:
        if len(names := [text_of(part).removeprefix(":") for part in parts_of(node)]) == 2:
            self.alias(self.binding_here(names[0]), self.binding_here(names[1]))
        return UNKNOWN

    def alias(self, new: str, old: str) -> None:
        """An alias keeps the method that the old name has now, even if that is defined again."""
        if not self.place.method:
            own = self.bound_values(old, self.frame.scope)
            self.bind(new, own[-1] if own else self.member(self.super_(), old), is_private=not self.frame.scope)

    def signature_of(self, node: Node) -> str:
        """A definition's text up to the end of its header."""
        fields = (node.child_by_field_name(name) for name in ("parameters", "superclass", "name"))
        last = next(filter(None, fields), None)
        text = (node.text or b"")[: last.end_byte - node.start_byte] if last else (node.text or b"").partition(b"\n")[0]
        return " ".join(text.decode(errors="replace").split()).removesuffix(" do")[: f.LONGEST_SIGNATURE]


def _made_kind(call: Node) -> Kind | None:
    receiver, method = call.child_by_field_name("receiver"), call.child_by_field_name("method")
    return _MAKERS.get((receiver.text, method.text)) if receiver and method and receiver.type == "constant" else None
