"""Calls and their blocks, in which `self` may be rebound."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from tree_sitter import Node

from m1nd_lab.graph.model import Relation
from m1nd_lab.languages import facts as f
from m1nd_lab.languages.facts import MODULE_SCOPE, UNKNOWN, method_name, static_name
from m1nd_lab.languages.ruby.constants import CONSTANTS
from m1nd_lab.languages.ruby.definitions import BLOCK
from m1nd_lab.languages.ruby.library import CONVERSIONS, CORE_CLASSES, HASH, INTROSPECTION, ITERATORS
from m1nd_lab.languages.ruby.macros import Macros, symbol_of
from m1nd_lab.languages.trees import child_of, field_parts, line_of, parts_of, text_of

_IN_CLASS = ("class_eval", "class_exec", "module_eval", "module_exec")
_REBINDING = (*_IN_CLASS, "instance_eval", "instance_exec", "define_method", "define_singleton_method", "refine")
_BUILDING = re.compile(r"new|app|build|configure|define|describe|draw|routes")
_DEFINITION_OR_EVALUATION = re.compile(rf"\bdef (?:self\.)?(\w+[?!]?)|(?:{'|'.join(_REBINDING)})\b[^\n&]{{0,80}}&")
_SENDING = ("send", "__send__", "public_send")
_SAME_OBJECT = ("dup", "clone", "freeze", "tap", "itself")
_SPREADING = ("splat_argument", "forward_argument")
_KEYWORDS = ("pair", "hash_splat_argument")


class Calls(Macros):
    def __init__(self) -> None:
        super().__init__()
        self._rebinding = set(_REBINDING)

    def _on_program(self, node: Node) -> int:
        """Notes which of the file's own methods evaluate their block with another `self`."""
        method = ""
        for found in _DEFINITION_OR_EVALUATION.finditer(text_of(node)):
            method = found[1] or method
            if not found[1]:
                self._rebinding.add(method)
        return self.search(node)

    def _on_identifier(self, node: Node) -> int:
        held = self.held(text_of(node))
        return self._send(node, node, None) if held is None else held

    _on_hash_key_symbol = _on_identifier

    def _on_call(self, node: Node) -> int:
        return self._send(node, node.child_by_field_name("method"), node.child_by_field_name("receiver"))

    def _on_super(self, node: Node) -> int:
        return self._send(node, node, None)

    def _send(self, node: Node, method: Node | None, receiver: Node | None) -> int:
        name, arguments, place = text_of(method) if method else "call", field_parts(node, "arguments"), self.place
        line = line_of(method or node)
        sent = symbol_of(arguments[0]) if name in _SENDING and arguments else ""
        if sent and name == "send" and arguments[0].type == "string":
            # It is as likely a message for a `send` of the receiver's own.
            if sent.rstrip("?!=").isidentifier():
                self.site(Relation.CALLS, UNKNOWN, sent, line_of(arguments[0]))
        elif sent:
            name, line, arguments = sent, line_of(arguments[0]), arguments[1:]
        if self.expand(node, name, arguments):
            return UNKNOWN
        holder = (self.visit(receiver) or self.untyped()) if receiver else place.this
        if method is not None and method.type == "super":
            callee = self.member(self.add(f.Super(place.body.scope)), place.method) if place.body else UNKNOWN
        elif name in INTROSPECTION:
            callee = self.member(self.builtin("Object"), method_name(name))
        else:
            callee = self.member(holder, method_name(name)) if receiver else self._own_method(name)
        if name == "class":
            return callee
        if name == "method" and arguments and (taken := symbol_of(arguments[0])):
            self.site(Relation.REFERENCES, self.member(holder, method_name(taken)), taken, line_of(arguments[0]))
        call, count = self._with_arguments(node, name, holder, callee, arguments)
        self.site(Relation.CALLS, callee, name, line, count, call)
        if name in ("raise", "fail", "throw", "exit", "abort") and receiver is None:
            self.leave()
            return self.add(f.Nothing())
        is_made = name == "allocate" or (name == "super" and place.method == static_name(method_name("new")))
        if name in CONVERSIONS:
            return self.builtin(CONVERSIONS[name])
        return self.instance(holder) if is_made else holder if name in _SAME_OBJECT else call

    def _own_method(self, name: str) -> int:
        return self.add(f.Name(self.place.calls, method_name(name)))

    def _with_arguments(
        self, node: Node, name: str, holder: int, callee: int, arguments: Sequence[Node]
    ) -> tuple[int, int]:
        """The call, and its number of arguments, in which keywords count as one and a block as none."""
        block = node.child_by_field_name("block") or next((a for a in arguments if a.type == "block_argument"), None)
        values = self.visit_all(a for a in arguments if a.type not in (*_KEYWORDS, "block_argument"))
        if self.visit_all(argument for argument in arguments if argument.type in _KEYWORDS):
            values.append(self.builtin(HASH))
        is_spread = node.type == "super" or any(argument.type in _SPREADING for argument in arguments)
        count = -1 if is_spread else len(values)
        if block is None:
            return self.add(f.Call(callee, tuple(values), (), is_spread)), count
        names = (*[""] * len(values), BLOCK)
        so_far = self.add(f.Call(callee, (*values, self.builtin(f.FUNCTION)), names, is_spread))
        expected = self.add(f.Argument(so_far, len(values)))
        given = holder if name in ("tap", "then") else self.add(f.Parameter(expected, 0))
        if block.type == "block_argument":
            result = self._passed_block(block, given)
        else:
            with self._self_in_block(node, name, block):
                if name in ("describe", "context") and arguments and arguments[0].type in CONSTANTS:
                    self._provide("described_class", values[0])
                result = self.block_result(block, block, given)
            if name in ("let", "let!", "subject"):
                self._provide(symbol_of(arguments[0]) if arguments else name, result)
        return self.add(f.Call(callee, (*values, self.builtin(f.FUNCTION, result)), names, is_spread)), count

    def _provide(self, name: str, result: int) -> None:
        """Give an RSpec group a method that has no definition of its own."""
        if self.place.body is None and self.place.calls != MODULE_SCOPE:
            self.bind(method_name(name), self.builtin(f.FUNCTION, result), scope=self.place.calls)

    def _passed_block(self, argument: Node, given: int) -> int:
        symbol = child_of(argument, "simple_symbol")
        if symbol is None:
            return self.search(argument)
        callee = self.member(given, method_name(symbol_of(symbol)))
        call = self.add(f.Call(callee))
        self.site(Relation.CALLS, callee, symbol_of(symbol), line_of(symbol), -1, call)
        return call

    @contextmanager
    def _self_in_block(self, call: Node, name: str, block: Node) -> Iterator[None]:
        receiver, place = call.child_by_field_name("receiver"), self.place
        if name in _IN_CLASS and receiver is not None and receiver.type in CONSTANTS:
            with self.reopening(receiver) as body, self.at(replace(self.as_self(body, is_class=True), method="")):
                yield
        elif self._keeps_self(name, receiver, block):
            yield
        else:
            is_group = place.body is None and name not in self._rebinding and receiver is None
            with self.unknown_self(place.calls if is_group else MODULE_SCOPE):
                yield

    def _keeps_self(self, name: str, receiver: Node | None, block: Node) -> bool:
        """Outside methods, most blocks belong to a DSL. Inside, those of builders that take no parameter do."""
        constant = text_of(receiver) if receiver and receiver.type in CONSTANTS else ""
        if name in self._rebinding or constant in ("Class", "Module", "Struct", "Data"):
            return False
        if constant in CORE_CLASSES or (name in ITERATORS and (receiver is not None or name == "loop")):
            return True
        if not self.place.method:
            return self.place.body is None and receiver is not None and not _BUILDING.fullmatch(name)
        is_builder = receiver is not None and _BUILDING.fullmatch(name)
        return not is_builder or block.child_by_field_name("parameters") is not None

    def _on_lambda(self, node: Node) -> int:
        body = node.child_by_field_name("body") or node
        if self.place.method or self.place.body is None:
            return self.builtin(f.FUNCTION, self.block_result(node, body, UNKNOWN))
        with self.unknown_self():
            return self.builtin(f.FUNCTION, self.block_result(node, body, UNKNOWN))

    def block_result(self, header: Node, block: Node, given: int) -> int:
        """Walk a block that is given this value, which several parameters take apart."""
        written = header.child_by_field_name("parameters")
        parameters, locals_ = (parts_of(written), written.children_by_field_name("locals")) if written else ([], [])
        with self.loop(is_closure=True) as own:
            for position, parameter in enumerate(parameters):
                self.visit_field(parameter, "value")
                value = given if len(parameters) - len(locals_) == 1 else self.add(f.Part(given, position))
                own.update(
                    self.hold_parameter(parameter, value if given and parameter not in locals_ else self.untyped())
                )
            for name in ("_1", "it") if written is None else ():
                own.add(name)
                self.hold(name, given)
            return self.visit_field(block, "body")

    def _on_yield(self, node: Node) -> int:
        values = self.visit_all(parts_of(child_of(node, "argument_list") or node))
        self.yielded.append(values[0] if len(values) == 1 else self.builtin(f.TUPLE, *values))
        return UNKNOWN

    def _on_pair(self, node: Node) -> int:
        key, value = node.child_by_field_name("key"), node.child_by_field_name("value")
        if value is None:
            return self.visit(key)
        if key is not None and key.type != "hash_key_symbol":
            self.visit(key)
        return self.visit(value)
