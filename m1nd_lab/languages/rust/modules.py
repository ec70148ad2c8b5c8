"""Modules, `use` declarations, and the attributes that decide whether an item is built."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from tree_sitter import Node

from m1nd_lab.graph.model import Relation
from m1nd_lab.languages import facts as f
from m1nd_lab.languages.comments import first_paragraph
from m1nd_lab.languages.facts import UNKNOWN
from m1nd_lab.languages.rust.conditions import holds
from m1nd_lab.languages.rust.crates import AT_PATH, CHILD, CRATE, EXPORTED_MACROS, SUPER
from m1nd_lab.languages.rust.paths import SCOPED, Module, Paths, macro_name, name_of, value_name
from m1nd_lab.languages.trees import child_of, parts_of, text_of

# Members that every module has: what a glob takes from it, and the macros that its text can see.
_PUBLIC, _MACROS = "<public>", "<macros>"
_PATH = re.compile(r'(?:cfg_attr\s*\((.*),\s*)?path\s*=\s*"([^"]*)"', re.DOTALL)
_CONDITION = re.compile(r"cfg\s*\(")
_ANCHORS = ("self", SUPER, CRATE)
_LONGEST_PATH = 40


class _Use(NamedTuple):
    path: tuple[Node, ...]
    name: str | None  # None for a glob.
    is_public: bool
    is_variant: bool
    is_global: bool  # It starts with `::`.


@dataclass
class _Holder:
    """A module or a block. Its imports are bound last, when it is known what its items are called."""

    scope: int
    public: int | None = None
    names: set[str] = field(default_factory=set)
    uses: list[_Use] = field(default_factory=list)


class Modules(Paths):
    def __init__(self) -> None:
        super().__init__()
        self.attributes: Sequence[str] = ()  # Of the item being visited.
        self._holder = _Holder(f.MODULE_SCOPE)

    def _on_source_file(self, node: Node) -> int:
        self.facts.is_built = self.is_built(_attributes(node, "inner_attribute_item"))
        self.facts.doc = _inner_doc(node)
        self.facts.exported = self.new_scope(f.MODULE_SCOPE)
        exported_macros, parent = self.add(f.Import(EXPORTED_MACROS)), self.relative(SUPER)
        self.scope.wildcards = exported_macros, self.member(self.add(f.Import(SUPER)), _MACROS)
        self.facts.scopes[self.facts.exported].wildcards = (exported_macros,)
        with self.block():
            self._module(Module(self.facts.exported, f.MODULE_SCOPE), parent, node)
        return UNKNOWN

    def walk(self, root: Node) -> f.Facts:
        if root.is_error:  # The grammar could make no file of it.
            self._on_source_file(root)
            self.facts.problem = "syntax error at line 1"
            return self.finish()
        return super().walk(root)

    def _module(self, module: Module, parent: int, body: Node) -> None:
        outer, self.module = self.module, module
        self.frame.scope = self.frame.lookup = module.scope
        public = self.new_scope(module.scope)
        self.bind(SUPER, parent)
        self.bind(_PUBLIC, self.add(f.Contents(public)))
        self.bind(_MACROS, self.add(f.Contents(module.macros)))
        with self.holding_items(public):
            self.statements(body)
        self.module = outer

    @contextmanager
    def holding_items(self, public: int | None = None) -> Iterator[None]:
        outer, self._holder = self._holder, _Holder(self.frame.scope, public)
        yield
        self._bind_uses(self._holder)
        self._holder = outer

    def statements(self, body: Node) -> int:
        """Visit each part with its attributes, and return the value of the last that is built."""
        value, outer = UNKNOWN, self.attributes
        for node, self.attributes in with_attributes(body):
            if self.is_built(self.attributes):
                value = self.visit(node)
            elif node.type == "let_declaration":
                with self.block():
                    self.visit(node)
            else:
                with self.variant(is_left_out=True):
                    self.visit(node)
        self.attributes = outer
        return value

    def has_attribute(self, name: str) -> bool:
        return any(attribute_name(attribute) == name for attribute in self.attributes)

    def is_built(self, attributes: Sequence[str]) -> bool:
        return all(holds(attribute) for attribute in attributes if _CONDITION.match(attribute))

    def publish(self, node: Node, name: str, value: int) -> None:
        """Bind an item in the module, the block or the type that it stands in."""
        self.bind(name, value)
        if self.frame.scope == self._holder.scope:
            self._holder.names.add(name)
            if self._holder.public is not None and child_of(node, "visibility_modifier"):
                self.bind(name, value, scope=self._holder.public)

    def is_declared(self, name: str) -> bool:
        """Whether the file has so far defined a type or a module of this name."""
        return any(self.is_bound(name, scope) for scope in (self.module.scope, self.facts.exported))

    def _on_mod_item(self, node: Node) -> int:
        name, body = node.child_by_field_name("name") or node, node.child_by_field_name("body")
        written = [found for attribute in self.attributes if (found := _PATH.match(attribute))]
        path = next((found[2] for found in written if found[1] is None or holds(found[1])), None)
        lends_macros = self.has_attribute("macro_use")
        if body is None:
            place = "/".join((*self.module.folders, path or name_of(name)))
            value = self.use(self.add(f.Import((AT_PATH if path else CHILD) + place)), name, Relation.IMPORTS)
            if lends_macros:
                self._take_macros(value)
        else:
            outer = self.module
            macros = outer.macros if lends_macros else self.new_scope(outer.macros)
            is_left_out = not self.is_built(_attributes(body, "inner_attribute_item"))
            with self.variant(is_left_out), self.defining("module", name, node, binding=None) as definition:
                definition.doc = ("" if follows_inner_doc(node) else definition.doc) or _inner_doc(body)
                self.scope.parent, value = macros, self.add(f.Contents(definition.scope))
                inner = Module(definition.scope, macros, (*outer.folders, path or name_of(name)))
                self._module(inner, self.add(f.Contents(outer.scope)), body)
        self.publish(node, name_of(name), value)
        return UNKNOWN

    def _take_macros(self, module: int) -> None:
        scope, macros = self.facts.scopes[self.module.macros], self.member(module, _MACROS)
        scope.wildcards = (macros, *scope.wildcards) if self.is_variant else (*scope.wildcards, macros)

    def _on_extern_crate_declaration(self, node: Node) -> int:
        name = node.child_by_field_name("name") or node
        crate = self.add(f.Import(CRATE if name.text == b"self" else name_of(name)))
        self.publish(node, name_of(node.child_by_field_name("alias") or name), self.use(crate, name, Relation.IMPORTS))
        if self.has_attribute("macro_use"):
            self._take_macros(crate)
        return UNKNOWN

    def _on_use_declaration(self, node: Node) -> int:
        is_public, argument = child_of(node, "visibility_modifier") is not None, node.child_by_field_name("argument")
        is_global = argument is not None and (argument.text or b"").startswith(b"::")
        for path, name in _use_tree(argument) if argument else ():
            self._holder.uses.append(_Use(path, name, is_public, self.is_variant, is_global))
        return UNKNOWN

    def _bind_uses(self, holder: _Holder) -> None:
        if not holder.uses:
            return
        scope = self.facts.scopes[holder.scope]
        # A path that needed every glob of its scope could need itself, so it sees only those that need none.
        beneath = self.new_scope(scope.parent)
        own = holder.names | {use.name for use in holder.uses if use.name and not _starts_with_its_name(use)}
        items = {name for name in holder.names if self.is_bound(name, holder.scope)}
        globs: list[tuple[tuple[bool, bool], int]] = []
        for use in holder.uses:
            first = name_of(use.path[0])
            start = holder.scope if first in own and first != use.name else beneath
            if use.name is not None:
                with self.variant(use.is_variant):
                    self._bind_use(holder, use, use.name, start, items)
                continue
            source = self.use(self._source(use, use.path, start), use.path[-1], Relation.IMPORTS)
            last = name_of(use.path[-1])
            is_whole = last in _ANCHORS or last[:1].isupper()
            taken = source if is_whole else self.member(source, _PUBLIC)
            globs.append(((not use.is_variant, True), taken))
            if first in (CRATE, SUPER) and not is_whole:  # It may be a module around this one, which hides nothing.
                globs.append(((not use.is_variant, False), source))
            if first in _ANCHORS and not last[:1].isupper():
                self.facts.scopes[beneath].wildcards += (taken,)
            if use.is_public and holder.public is not None:
                public = self.facts.scopes[holder.public]
                public.wildcards = (taken, *public.wildcards) if use.is_variant else (*public.wildcards, taken)
        scope.wildcards += tuple(value for _, value in sorted(globs, key=lambda glob: glob[0]))

    def _bind_use(self, holder: _Holder, use: _Use, name: str, start: int, items: set[str]) -> None:
        """One import takes whatever bears the name in each namespace."""
        *prefix, last = use.path
        original, values = name_of(last), {}
        if original == "self" and prefix:
            last, values[name] = prefix[-1], self._source(use, prefix, start)
        else:
            if not _starts_with_its_name(use) or not prefix or name[:1].isupper():
                values[name] = self._source(use, use.path, start)
            for spelled in () if original[:1].isupper() or original in _ANCHORS else (value_name, macro_name):
                values[spelled(name)] = (
                    self.member(self._source(use, prefix, start), spelled(original))
                    if prefix
                    else self.add(f.Name(start if name == original else holder.scope, spelled(original)))
                )
        for binding, value in values.items():
            if binding not in items:
                self.bind(binding, self.use(value, last, Relation.IMPORTS))
                if use.is_public and holder.public is not None:
                    self.bind(binding, value, scope=holder.public)

    def _source(self, use: _Use, path: Sequence[Node], start: int) -> int:
        first, *rest = map(name_of, path)
        if use.is_global:
            value = self.external(first)
        elif first[:1].isupper():
            if not rest and first == use.name:  # Before the 2018 edition, imports start at the crate's root.
                return self.external(first)
            value = self.add(f.Name(start, first))
        else:
            value = self.anchor(first) or self.module_named(first, start)
        for name in rest:
            value = self.member(value, name)
        return value


def with_attributes(body: Node) -> Iterator[tuple[Node, list[str]]]:
    attributes: list[str] = []
    for node in parts_of(body):
        if node.type == "attribute_item":
            attributes.append(text_of(node)[2:].lstrip())
        elif node.type not in ("inner_attribute_item", "empty_statement", "label"):
            yield node, attributes
            attributes = []


def attribute_name(attribute: str) -> str:
    return re.split(r"[^\w:]", attribute, maxsplit=1)[0].rpartition(":")[2]


def follows_inner_doc(item: Node) -> bool:
    """Whether the comment above an item is about the module around it."""
    above = item.prev_named_sibling
    while above is not None and above.type == "attribute_item":
        above = above.prev_named_sibling
    return above is not None and above.child_by_field_name("inner") is not None


def _inner_doc(body: Node) -> str:
    comments = (node for node in body.named_children if node.is_extra and node.child_by_field_name("inner"))
    return first_paragraph("".join(text_of(node.child_by_field_name("doc") or node) for node in comments))


def _attributes(body: Node, node_type: str) -> list[str]:
    return [text_of(node).partition("[")[2] for node in body.named_children if node.type == node_type]


def _starts_with_its_name(use: _Use) -> bool:
    """`use spawn::spawn` cannot bring in a module, since it would be its own source."""
    names = [name_of(node) for node in use.path]
    inner = names[1:] if names[0] == "self" else names
    return inner[:1] == [use.name] and inner[1:] != ["self"]


def _use_tree(root: Node) -> Iterator[tuple[tuple[Node, ...], str | None]]:
    """Each path in a tree, with the name that it is given, or None for a glob."""
    pending: list[tuple[tuple[Node, ...], Node]] = [((), root)]
    while pending:
        prefix, node = pending.pop()
        if node.type == "use_list":
            pending += [(prefix, item) for item in reversed(parts_of(node))]
            continue
        is_plain = node.type not in ("scoped_use_list", "use_as_clause", "use_wildcard")
        written = next(iter(parts_of(node)), None) if node.type == "use_wildcard" else node.child_by_field_name("path")
        path = prefix + _segments(node if is_plain else written)
        if len(path) > _LONGEST_PATH:
            continue
        if items := node.child_by_field_name("list"):
            pending.append((path, items))
        elif path and node.type == "use_wildcard":
            yield path, None
        elif path:
            own = path[-2] if path[-1].type == "self" and len(path) > 1 else path[-1]
            yield path, name_of(node.child_by_field_name("alias") or own)


def _segments(path: Node | None) -> tuple[Node, ...]:
    names = []
    while path is not None:
        names.append(path.child_by_field_name("name") or path)
        path = path.child_by_field_name("path") if path.type in SCOPED else None
    return tuple(reversed(names))
