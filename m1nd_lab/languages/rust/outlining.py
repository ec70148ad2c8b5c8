"""Reads a Rust file into its `Outline`: scopes, items and `use` trees."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from tree_sitter import Node

from m1nd_lab.languages.rust.mentions import Mentions
from m1nd_lab.languages.rust.outline import Branch, Item, Leaf, Namespace, Outline, Scope, Use
from m1nd_lab.languages.trees import child_of, first_error_line, last_line_of, line_of, parse, parts_of

_KINDS: dict[str, tuple[str, Namespace | None]] = {
    "function_item": ("function", "value"),
    "function_signature_item": ("foreign function", "value"),
    "const_item": ("constant", "value"),
    "static_item": ("static", "value"),
    "struct_item": ("struct", "type"),
    "union_item": ("union", "type"),
    "enum_item": ("enum", "type"),
    "enum_variant": ("variant", "type"),
    "trait_item": ("trait", "type"),
    "type_item": ("type alias", "type"),
    "associated_type": ("type alias", "type"),
    "mod_item": ("module", "type"),
    "extern_crate_declaration": ("crate", "type"),
    "macro_definition": ("macro", None),  # It is found by its place in the text, and not through its module.
    "impl_item": ("impl", None),
    "field_declaration": ("field", None),
}
_COMMENTS = ("line_comment", "block_comment")
_CONDITION = re.compile(r"cfg\s*\((.*)\)", re.DOTALL)


def outline_of(text: str) -> Outline:
    """Code nested too deeply to read counts as an error."""
    source = re.sub(r"[^\x00-\x7f]", "x", text.replace("\ufeff", " ")).encode()  # So that a byte is a character.
    source = source.replace(b"static ref ", b"static     ")  # As lazy_static! spells a static.
    root = parse("rust", source)
    outline = Outline(text, Scope(None, True, 0, len(text), 0), first_error_line(root))
    try:
        _Outliner(outline, source).read_scope(outline.scope, root)
    except RecursionError:
        outline.error_line = 1
    outline.mentions.sort(key=lambda mention: mention.start)
    return outline


class _Outliner(Mentions):
    def __init__(self, outline: Outline, source: bytes) -> None:
        super().__init__(outline, source)
        self._attributes: list[str] = []
        self._owner: Item | None = None

    def read_scope(self, scope: Scope, body: Node) -> None:
        outer = self.scope, self._owner, self.conditions
        self.scope, self._owner = scope, None
        self.outline.scopes.append(scope)
        inner = [part for part in body.named_children if part.type == "inner_attribute_item"]
        scope.attributes = [self._attribute(part) for part in inner]
        self.conditions += conditions_in(scope.attributes)
        first = next((part for part in parts_of(body) if part.type != "inner_attribute_item"), None)
        scope.first_part = self._attached_start(first) if first else scope.end
        with self.inner_locals():
            self.visit_parts(body)
        self.scope, self._owner, self.conditions = outer

    def _attribute(self, node: Node) -> str:
        return self.text(child_of(node, "attribute"))

    def visit_parts(self, node: Node) -> None:
        outer = self.conditions
        attributes: list[str] = []
        for part in parts_of(node):
            if part.type == "attribute_item":
                attributes.append(self._attribute(part))
                self.conditions += conditions_in(attributes[-1:])
                self.visit_parts(part)
                continue
            self._attributes = attributes
            (self._item if part.type in _KINDS else self.visit)(part)
            if node.type not in ("match_arm", "field_initializer"):  # These hold their own attributes.
                attributes, self.conditions = [], outer
        self.conditions = outer

    @contextmanager
    def _under(self, conditions: tuple[str, ...]) -> Iterator[None]:
        outer, self.conditions = self.conditions, self.conditions + conditions
        yield
        self.conditions = outer

    def _on_block(self, node: Node) -> None:
        if any(part.type in _KINDS or part.type == "use_declaration" for part in node.named_children):
            self.read_scope(Scope(self.scope, False, self.start(node) + 1, self.end(node) - 1, 0), node)
        else:
            with self.inner_locals():
                self.visit_parts(node)

    def _attached_start(self, node: Node) -> int:
        """Attributes and doc comments belong to an item across blank lines, and other comments only without one."""
        first, above = node, node.prev_sibling
        touching = True
        while above is not None and (above.type == "attribute_item" or above.type in _COMMENTS):
            before = above.prev_sibling
            if above.child_by_field_name("inner"):
                break
            if above.type == "attribute_item" or above.child_by_field_name("outer"):
                first, touching = above, True
            else:
                is_trailing = before is not None and last_line_of(before) == line_of(above)
                touching = touching and not is_trailing and last_line_of(above) + 1 >= line_of(first)
                first = above if touching else first
            above = before
        return self.start(first)

    def _attached_end(self, node: Node) -> int:
        after = node.next_sibling
        if after is None or after.type != "line_comment" or after.child_by_field_name("outer"):
            return self.end(node)
        return self.end(after) if line_of(after) == last_line_of(node) else self.end(node)

    def _new_item(self, node: Node, kind: str, name: str) -> Item:
        body = node.child_by_field_name("body") or node.child_by_field_name("value")
        return Item(
            kind, name, self.scope, self._attached_start(node), self.start(node), self._attached_end(node),
            self.start(body) if body and kind not in ("enum", "variant") else self.end(node),
            self.text(child_of(node, "visibility_modifier")), self._attributes, self.conditions,
            in_macro=self.reparsing > 0,
        )  # fmt: skip

    def _item(self, node: Node) -> None:
        kind, namespace = _KINDS[node.type]
        name = node.child_by_field_name("alias") or node.child_by_field_name("name")
        item = self._new_item(node, kind, self.text(name))
        body = node.child_by_field_name("body")
        item.namespaces = (namespace,) if namespace else ()
        if kind in ("struct", "variant") and (body is None or body.type == "ordered_field_declaration_list"):
            item.namespaces += ("value",)
        if kind == "impl":
            item.name = self._type_name(node.child_by_field_name("type"))
            item.trait = self._type_name(node.child_by_field_name("trait")) or None
        (self._owner.members if self._owner else self.scope.items).append(item)
        outer, self._owner = self._owner, item if kind not in ("function", "constant", "static") else None
        with self.inner_locals():
            if kind == "module" and body:
                item.body = Scope(self.scope, True, self.start(body) + 1, self.end(body) - 1, 0)
                self.read_scope(item.body, body)
            elif kind == "macro":
                for rule in parts_of(node):
                    if template := rule.child_by_field_name("right"):
                        self.visit_tokens(template)
            elif kind != "crate":
                for part in parts_of(node):
                    if part != name:
                        self.visit(part)
        self._owner = outer

    def _type_name(self, node: Node | None) -> str:
        while node is not None and (inner := node.child_by_field_name("type") or node.child_by_field_name("name")):
            node = inner
        return self.text(node)

    def _on_ordered_field_declaration_list(self, node: Node) -> None:
        for number, written in enumerate(node.children_by_field_name("type")):
            before = written.prev_named_sibling
            visibility = before if before is not None and before.type == "visibility_modifier" else None
            start, end = self.start(visibility or written), self.end(written)
            member = Item("field", str(number), self.scope, start, start, end, end, self.text(visibility), [], ())
            if self._owner:
                self._owner.members.append(member)
            self.visit(written)

    def _on_macro_invocation(self, node: Node) -> None:
        """Among items, a macro's arguments are often items too, which it puts under some condition."""
        parent = node.parent.parent if node.parent and node.parent.type == "expression_statement" else node.parent
        if parent is None or parent.type not in ("source_file", "declaration_list"):
            super()._on_macro_invocation(node)
            return
        name, arguments = node.child_by_field_name("macro") or node.children[0], node.named_children[-1]
        self.path(name, "macro")
        called = self.text(name).rpartition(":")[2]
        if called == "cfg_if":
            for branch in (part for part in arguments.named_children if self.text(part).startswith("{")):
                self._items_among(branch, (f"branch {self.start(branch)} of cfg_if!",))
        else:
            self._items_among(arguments, (f"{called}!",) if called.startswith(("cfg", "feature")) else ())

    def _items_among(self, tokens: Node, conditions: tuple[str, ...]) -> None:
        with self._under(conditions), self.inner_locals():
            with self.reparsed(tokens, after=";") as root:  # The last item may lack its own.
                if root is not None and (conditions or any(part.type in _KINDS for part in root.named_children)):
                    self.visit_parts(root)
                    return
            self.scope.macro_tokens.update(re.findall(r"\w+", self.text(tokens)))
            self.visit_tokens(tokens)

    def _on_use_declaration(self, node: Node) -> None:
        argument = node.child_by_field_name("argument")
        if argument is None:
            return
        start = node
        while start.prev_sibling is not None and start.prev_sibling.type == "attribute_item":
            start = start.prev_sibling
        visibility = self.text(child_of(node, "visibility_modifier"))
        use = Use(
            self.scope, self.start(start), self.start(node), self.end(node), visibility, self._attributes,
            self.conditions, Branch(0, 0), self.reparsing > 0,
        )  # fmt: skip
        use.tree = self._branch(use, argument, ())
        self.scope.uses.append(use)

    def _branch(self, use: Use, node: Node, prefix: tuple[str, ...]) -> Branch:
        branch = Branch(self.start(node), self.end(node))
        if node.type in ("use_list", "scoped_use_list"):
            group = node.child_by_field_name("list") or node
            branch.prefix = self.outline.text[branch.start : self.start(group)]
            inner = prefix + _split(branch.prefix)[:-1]
            branch.branches = [self._branch(use, part, inner) for part in parts_of(group)]
            return branch
        is_renamed = node.type == "use_as_clause"
        path = prefix + _split(self.text(node.child_by_field_name("path") if is_renamed else node))
        is_glob = path[-1] == "*"
        path = path[:-1] if path[-1] in ("*", "self") and len(path) > 1 else path
        name = self.text(node.child_by_field_name("alias")) if is_renamed else path[-1]
        branch.leaf = Leaf(use, path, None if is_glob else name)
        use.leaves.append(branch.leaf)
        return branch


def _split(path: str) -> tuple[str, ...]:
    return tuple(part.strip() for part in path.split("::"))


def conditions_in(attributes: list[str]) -> tuple[str, ...]:
    found = (_CONDITION.fullmatch("cfg(test)" if attribute == "test" else attribute) for attribute in attributes)
    return tuple(" ".join(condition[1].split()) for condition in found if condition)
