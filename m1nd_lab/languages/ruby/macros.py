"""The calls that define things: attributes, mixins, aliases and required files."""

import re
from collections.abc import Sequence
from dataclasses import replace

from tree_sitter import Node

from m1nd_lab.graph.model import Relation, Trait
from m1nd_lab.languages import facts as f
from m1nd_lab.languages.facts import UNKNOWN, method_name, static_name
from m1nd_lab.languages.ruby.constants import CONSTANTS, Body, last_name
from m1nd_lab.languages.ruby.definitions import Definitions
from m1nd_lab.languages.ruby.requires import required_path
from m1nd_lab.languages.trees import line_of, text_of

_ACCESSORS = {"attr": ("",), "attr_reader": ("",), "attr_writer": ("=",), "attr_accessor": ("", "=")}
_MIXING = ("include", "prepend", "extend")
_CALLBACKS = re.compile(r"(before|after|around)_\w+|validate|helper_method")
_HOOKS = [static_name(method_name(name)) for name in ("included", "prepended")]


class Macros(Definitions):
    def expand(self, call: Node, name: str, arguments: Sequence[Node]) -> bool:
        """Walk a call if it is one of these, and say whether it was."""
        receiver, place = call.child_by_field_name("receiver"), self.place
        if receiver is not None and receiver.type != "self":
            return name in _MIXING and self._mix_into(receiver, name, arguments)
        if name in ("require", "require_relative", "load", "autoload") and arguments:
            self._require(arguments[-1], name)
        elif place.body and not place.method:
            return self._in_class_body(call, name, arguments, place.body)
        return False

    def _require(self, argument: Node, function: str) -> None:
        if path := required_path(text_of(argument), is_relative=function == "require_relative"):
            self.facts.includes.append(path)
            self.site(Relation.IMPORTS, self.add(f.Import(path)), path, line_of(argument))

    def _in_class_body(self, call: Node, name: str, arguments: Sequence[Node], body: Body) -> bool:
        symbols = {symbol: argument for argument in arguments if (symbol := symbol_of(argument))}
        block = call.child_by_field_name("block")
        if name in _ACCESSORS:
            for symbol, argument in symbols.items():
                for suffix in _ACCESSORS[name]:
                    self._accessor(symbol + suffix, argument, name)
        elif name in _MIXING:
            self._mix(body, "extend" if self.place.is_singleton else name, arguments)
            return True
        elif name == "alias_method" and len(symbols) == 2:
            self.alias(*map(self.binding_here, symbols))
        elif name == "module_function" and arguments:
            self.visit_all(arguments)
            for symbol in [*symbols, *(text_of(last_name(node)) for node in arguments if node.type == "method")]:
                self.alias(static_name(method_name(symbol)), method_name(symbol))
            return True
        elif name in ("module_function", "public", "private", "protected") and not arguments:
            body.has_module_functions = name == "module_function"
        elif name == "define_method" and len(symbols) == 1 and block:
            with self.method(next(iter(symbols)), call), self.path():
                self.method_body(block, call)
            return True
        elif name == "class_methods" and block:
            with self.at(replace(self.place, is_singleton=True)):
                self.visit_field(block, "body")
            return True
        elif name in ("def_delegators", "def_delegator", "delegate"):
            for symbol in list(symbols)[{"def_delegators": 1, "def_delegator": -1}.get(name, 0) :]:
                self.bind(self.binding_here(symbol), UNKNOWN)
        elif _CALLBACKS.fullmatch(name):
            for symbol, argument in symbols.items():
                method = self.member(self.add(f.Receiver(body.scope)), method_name(symbol))
                self.site(Relation.REFERENCES, method, symbol, line_of(argument))
        return False

    def _accessor(self, name: str, symbol: Node, macro: str) -> None:
        with self.method(name, symbol, Trait.SETTER * name.endswith("=")):
            self.facts.definitions[self.owner].signature = f"{macro} {text_of(symbol)}"
            if name.endswith("="):
                self.parameter(None)
            else:
                self.returns(self.member(self.place.this, f"@{name}"))

    def _mix(self, body: Body, how: str, modules: Sequence[Node]) -> None:
        for written in reversed(modules):
            if written.type in CONSTANTS:
                module = self.ancestor_named(written)
                is_base = how == "include" and self.owner == self.facts.scopes[body.scope].definition != f.FILE
                self.use(module, last_name(written), Relation.INHERITS if is_base else Relation.REFERENCES)
            else:
                module = self.visit(written)
                module = module if written.type == "self" else UNKNOWN
            if how != "extend" and written.type in CONSTANTS:
                with self.extension(text_of(last_name(written))) as mixin:
                    mixin.extends = self.instance(module)
                    self.bind(f.HOSTS, self.add(f.Receiver(body.scope)))
            if how == "prepend" and self.facts.scopes[body.scope].definition == f.FILE:
                continue  # A patch from outside the class may never be loaded, so it hides nothing.
            if how != "include":
                self.bind(f.PREPENDED if how == "prepend" else f.CLASS_MIXINS, self.instance(module), scope=body.scope)
            elif module:
                body.included.append(module)
            if how == "extend" and text_of(written).endswith("ActiveSupport::Concern"):
                own = self.member(
                    self.add(f.Namespace(self.place.nesting[-1] if self.place.nesting else "")), "ClassMethods"
                )
                self.bind(f.CLASS_MIXINS, self.instance(own), scope=body.scope)

    def _mix_into(self, receiver: Node, how: str, modules: Sequence[Node]) -> bool:
        if not modules or any(module.type not in CONSTANTS for module in modules):
            return False
        if receiver.type in CONSTANTS:
            self.visit(receiver)
            with self.reopening(receiver) as body:
                self._mix(body, how, modules)
            return True
        # `base.extend ClassMethods` in a hook: a class finds these through the module that it includes.
        if how == "extend" and self.place.method in _HOOKS and self.place.body and receiver.type == "identifier":
            self._mix(self.place.body, how, modules)
            return True
        return False


def symbol_of(node: Node) -> str:
    """The name that a literal symbol or string spells."""
    if node.type == "simple_symbol":
        return text_of(node)[1:]
    parts = node.named_children if node.type in ("string", "delimited_symbol") else []
    return text_of(parts[0]) if len(parts) == 1 and parts[0].type == "string_content" else ""
