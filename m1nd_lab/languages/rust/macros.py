"""Macros: their definitions, their calls, and the code in their arguments, which the grammar leaves as tokens."""

from collections.abc import Iterator, Sequence

from tree_sitter import Node

from m1nd_lab.graph.model import Relation, Trait
from m1nd_lab.languages import facts as f
from m1nd_lab.languages.facts import UNKNOWN
from m1nd_lab.languages.rust.conditions import holds, macro_holds
from m1nd_lab.languages.rust.expressions import Expressions
from m1nd_lab.languages.rust.paths import last_name, macro_name, name_of, type_parts, value_name
from m1nd_lab.languages.trees import child_of, parse_fragment, parts_of, text_of

_QUOTING = frozenset({"stringify", "quote", "quote_spanned", "parse_quote", "parse_quote_spanned", "cfg", "Token"})
_DIVERGING = frozenset({"panic", "unreachable", "unimplemented", "todo", "bail"})
_RESULTS = {"format": "String", "write": "Result", "writeln": "Result", "concat": "str", "include_str": "str"}
_UNWRAPPING = {"ready": "Ready.0", "try": f.TRY, "tri": f.TRY, "assert_ok": f.TRY}
_PINNING = ("pin", "pin_mut")
_SEPARATORS = frozenset({",", ";", "=>"})
_DECLARING = frozenset({"fn", "let", "mut", "struct", "enum", "type", "trait", "const", "static", "mod"})
_PATH_STARTS = ("identifier", "crate", "super")
_DEEPEST_REPARSING = 12  # Each level parses again all that it holds.


class Rust(Expressions):
    def __init__(self) -> None:
        super().__init__()
        self._fragments: list[Node] = []  # Kept alive, so that no two nodes share an id.
        self._reparsing = 0
        self._exported_macros: int | None = None

    def _on_macro_definition(self, node: Node) -> int:
        name = node.child_by_field_name("name") or node.children[0]
        binding, is_exported = macro_name(name_of(name)), self.has_attribute("macro_export")
        with self.defining("function", name, node, binding=None, traits=Trait.MACRO) as definition:
            value = self.defined
            for rule in parts_of(node):
                if body := rule.child_by_field_name("right"):
                    self._template(body)
        definition.arity, definition.signature = None, f"macro_rules! {definition.name}"
        self.bind(binding, value, scope=self.module.macros if self.frame.scope == self.module.scope else None)
        if is_exported:
            if self._exported_macros is None:
                self._exported_macros = self.new_scope(f.MODULE_SCOPE)
                self.facts.scopes[self._exported_macros].namespace = ""
            self.bind(binding, value, scope=self._exported_macros)
        return UNKNOWN

    def _template(self, body: Node) -> None:
        """A macro's body is no code yet, but the paths in it are taken to mean what they do beside the macro."""
        tokens = _flattened(body)
        texts = [*(name_of(token) for token in tokens), "", ""]
        own = {texts[at + 1] for at, text in enumerate(texts) if text in _DECLARING}
        if "use" in texts:
            own.update(texts)
        for at, token in enumerate(tokens):
            is_start = token.type in _PATH_STARTS or texts[at] == "$crate"
            is_free = texts[at - 1] not in ("::", ".", "$", "'")
            if is_start and is_free and (texts[at] in ("crate", "$crate") or texts[at] not in own):
                self._template_path(tokens, texts, at)

    def _template_path(self, tokens: Sequence[Node], texts: Sequence[str], at: int) -> None:
        value = UNKNOWN
        while at < len(tokens) and texts[at].removeprefix("$").isidentifier():
            name, after = texts[at], texts[at + 1]
            spelled = macro_name(name) if after == "!" else name if after == "::" else value_name(name)
            if value and name[0] != "$":
                value = self.member(value, spelled)
            elif value or self.local(spelled) or name == "Self":
                return
            elif after == "::" and not name[:1].isupper():
                value = self.anchor(name) or self.module_named(name, self.frame.lookup)
            else:
                value = self.lookup(spelled)
            if after == "!" or (after == "(" and not name[:1].isupper()):
                self.use(value, tokens[at], Relation.CALLS)
            elif name[:1].isupper():
                self.use(value, tokens[at])
            if after != "::":
                return
            at += 2

    def _on_macro_invocation(self, node: Node) -> int:
        path, tokens = node.children[0], child_of(node, "token_tree")
        name = name_of(last_name(path))
        self.use(self.path(path, macro_name(name)), last_name(path), Relation.CALLS)
        if tokens is None or name in _QUOTING or self._reparsing >= _DEEPEST_REPARSING:
            return UNKNOWN
        outer, self.wrapping_macro = self.wrapping_macro, name
        self._reparsing += 1
        with self.variant(not macro_holds(name)):
            values = self._arguments(name, tokens)
        self._reparsing -= 1
        self.wrapping_macro = outer
        result = self._result(name, values[0] if values else UNKNOWN)
        is_statement = node.parent is not None and node.parent.type == "expression_statement"
        if name in _PINNING and is_statement and tokens.child_count == 3:
            self.match(tokens.children[1], result)
        return result

    def _result(self, name: str, first: int) -> int:
        if name == "vec":
            return self.builtin("Vec", first)
        if name in _DIVERGING:
            return self.add(f.Nothing())
        if name in _UNWRAPPING:
            return self.add(f.Operated(first, _UNWRAPPING[name]))
        if name in _RESULTS:
            return self.builtin(_RESULTS[name])
        if name in _PINNING:
            return self.builtin("Pin", first)
        return first if name == "dbg" else UNKNOWN

    def _arguments(self, name: str, tree: Node) -> list[int]:
        """Visit a macro's arguments as whatever they can be parsed as, and return their values if they have any."""
        tokens = tree.children[1:-1]
        if not tokens:
            return []
        if name == "cfg_if":
            self._conditional_items(tokens)
            return []
        text = (tree.text or b"")[tokens[0].start_byte - tree.start_byte : -1]
        if name.endswith("matches") and (comma := child_of(tree, ",")):
            cut = comma.start_byte - tokens[0].start_byte
            arms = b"match (" + text[:cut] + b") {" + text[cut + 1 :].rstrip().rstrip(b",") + b"\n=> () }"
            if root := self._parsed(arms, tokens[0]):
                self.statements(root)
                return []
        is_list = self.frame.function is not None and tree.children[0].type != "{"
        if not is_list and self._as_statements(text, tokens[0]):
            return []
        if (root := self._parsed(b"[" + text + b"\n];", tokens[0])) and (array := root.children[0].child(0)):
            return self.visit_all(type_parts(parts_of(array)))
        if not (is_list and self._as_statements(text, tokens[0])):
            self._pieces(tree)
        return []

    def _as_statements(self, text: bytes, start: Node) -> bool:
        root = self._parsed(text + b"\n;", start)
        if root is not None:
            self.statements(root)
        return root is not None

    def _conditional_items(self, tokens: Sequence[Node]) -> None:
        """`if #[cfg(a)] { … } else { … }`, of which the first branch that holds is built."""
        is_taken, is_true = False, True
        for tree in (token for token in tokens if token.type == "token_tree"):
            if tree.children[0].type == "[":
                is_true = holds(text_of(tree))
                continue
            with self.variant(is_taken or not is_true):
                self._arguments("", tree)
            is_taken, is_true = is_taken or is_true, True

    def _pieces(self, tree: Node) -> None:
        """In a syntax of the macro's own, take what is code between separators, and search the rest for brackets."""
        if self._reparsing >= _DEEPEST_REPARSING:
            return
        self._reparsing += 1
        with self.block():
            for piece in _split(tree.children[1:-1]):
                # As in `select!`, what stands before `=` is a pattern, and hides the locals that it names.
                cut = next((at + 1 for at, token in enumerate(piece) if token.type in ("=", ":")), 0)
                value = self._piece(piece[cut:]) if piece[cut:] else UNKNOWN
                if cut and piece[cut - 1].type == "=":
                    self._pattern(piece[:cut], value)
        self._reparsing -= 1

    def _piece(self, tokens: Sequence[Node]) -> int:
        if len(tokens) > 1 and tokens[0].type in ("%", "?"):  # How logging macros say to format a value.
            tokens = tokens[1:]
        if root := self._parsed(b"(" + _text(tokens) + b"\n);", tokens[0]):
            return self.visit(root.children[0].child(0))
        for position, token in enumerate(tokens):
            if token.type == "token_tree" and (token.children[0].type == "{" or position == 0):
                self._arguments("", token)
        return UNKNOWN

    def _pattern(self, tokens: Sequence[Node], value: int) -> None:
        is_awaited = self.wrapping_macro.startswith("select")
        if is_awaited and (root := self._parsed(b"let " + _text(tokens) + b" 0;", tokens[0])):
            self.match(root.children[0].child_by_field_name("pattern"), self.add(f.Operated(value, f.AWAIT)))

    def _parsed(self, text: bytes, start: Node) -> Node | None:
        root = parse_fragment(self.grammar, text, start.start_point[0])
        if root.has_error or not root.child_count:
            return None
        self._fragments.append(root)
        return root


def _flattened(tree: Node) -> list[Node]:
    """The tokens of a macro's body, without its attributes."""
    tokens: list[Node] = []
    pending = [tree]
    while pending:
        node = pending.pop()
        if node.type not in ("token_tree", "token_repetition"):
            tokens += [] if node.is_extra else [node]
        elif not tokens or tokens[-1].type != "#":
            pending += reversed(node.children)
    return tokens


def _text(tokens: Sequence[Node]) -> bytes:
    """The tokens on their own lines, with a space wherever there was a gap."""
    parts, end = [], tokens[0].start_point
    for token in tokens:
        start = token.start_point
        parts += [b"\n" * (start[0] - end[0]) or b" " * (start != end), token.text or b""]
        end = token.end_point
    return b"".join(parts)


def _split(tokens: Sequence[Node]) -> Iterator[list[Node]]:
    piece: list[Node] = []
    for token in tokens:
        if token.type in _SEPARATORS:
            yield piece
            piece = []
        elif not token.is_extra:
            piece.append(token)
            if len(piece) == 1 and token.child_count and token.children[0].type == "{":  # It needs no comma after it.
                yield piece
                piece = []
    yield piece
