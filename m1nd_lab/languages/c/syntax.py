"""A whole file of C or C++: its includes, its macros, and the code that is left without them."""

import re
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from msgspec.structs import replace
from tree_sitter import Node

from m1nd_lab.graph.model import Relation, Trait
from m1nd_lab.languages import facts as f
from m1nd_lab.languages.c.decorations import Invocation, undecorated
from m1nd_lab.languages.c.definitions import Definitions
from m1nd_lab.languages.c.preprocessor import Macro, without_directives
from m1nd_lab.languages.facts import UNKNOWN
from m1nd_lab.languages.trees import child_of, line_of, parse, parts_of

_ONLY_IN_CPP = re.compile(
    r"::|\b(?:class|namespace)\s+\w+[\w\s]*[{:]|\btemplate\s*<|\b(?:public|private)\s*:|\bvirtual\s+\w"
)
_PASTED = re.compile(r"\b\w+(?:[ \t]*##[ \t]*\w+)+")
_UNKNOWN_NAME = "__VA_ARGS__"
_WORD = re.compile(r"[A-Za-z_]\w*")
_WITH_A_FIXTURE = re.compile(r"\w*TEST_[FP]|TYPED_TEST\w*|TEST_CASE_METHOD")
_OPENING_MACRO = re.compile(r"NAMESPACE_BEGIN\b|BEGIN_\w*NAMESPACE\b")
_OPENS_A_NAMESPACE = re.compile(r"namespace\s+(\w+)\s*\{[^}]*\Z")
_OPENED = "<opened by a macro>"
_LONGEST_MACRO = 20_000


class C(Definitions):
    grammar = "c"
    branches = "if_statement for_statement for_range_loop while_statement do_statement case_statement catch_clause "
    branches += "conditional_expression"
    blocks = "for_statement while_statement switch_statement"

    def __init__(self) -> None:
        super().__init__()
        self._is_opened_by_macro = False
        self._left_out: set[int] = set()
        self._macros = deque[Macro]()
        self._invocations = deque[Invocation]()
        self._heads: dict[int, Invocation] = {}

    @classmethod
    def extract(cls, content: str) -> f.Facts:
        return cls()._read(content)

    def _read(self, content: str) -> f.Facts:
        source = without_directives(content, is_cpp=self.grammar == "cpp")
        plain = undecorated(source)
        self._left_out, self._heads = source.left_out, plain.heads
        self._macros, self._invocations = deque(source.macros), deque(plain.invocations)
        for module, line in source.includes:
            self.facts.includes.append(module)
            self.site(Relation.IMPORTS, self.add(f.Import(module)), module[1:-1], line)
        self._is_opened_by_macro = bool(_OPENING_MACRO.search(source.code))
        text = plain.text.encode(errors="replace")
        root = parse(self.grammar, text)
        self.is_cpp = self.grammar == "cpp"
        if self.is_cpp and root.has_error and not _ONLY_IN_CPP.search(source.code):
            as_c = parse("c", text)
            root, self.is_cpp = (root, True) if as_c.has_error else (as_c, False)
        return self.walk(root)

    def finish(self) -> f.Facts:
        self._catch_up(None)
        if self._is_opened_by_macro:
            self._share_opened_names()
        return super().finish()

    def _on_translation_unit(self, node: Node) -> int:
        for part in parts_of(node):
            line = line_of(part)
            if not self.in_macro and self.frame.function is None:
                self._catch_up(line)
            with self.variant(not self.in_macro and line in self._left_out):
                self.visit(part)
        return UNKNOWN

    _on_declaration_list = _on_field_declaration_list = _on_translation_unit

    def _on_compound_statement(self, node: Node) -> int:
        with self.block():
            return self._on_translation_unit(node) if self._left_out else self.search(node)

    def _on_if_statement(self, node: Node) -> int:
        """A chain of `else if`, which can be very long, is walked without nesting."""
        with self.block():
            while True:
                self.visit_field(node, "condition")
                self.visit_field(node, "consequence")
                alternative = node.child_by_field_name("alternative")
                if (following := child_of(alternative, "if_statement")) is None:
                    return self.visit(alternative)
                self.count_branch()
                node = following

    def _share_opened_names(self) -> None:
        """A macro has opened a namespace that this file does not name. Its names count as in that, and as global."""
        scope = self.new_scope(f.MODULE_SCOPE)
        self.facts.scopes[scope].namespace = _OPENED
        for name, values in list(self._bound[f.MODULE_SCOPE].items()):
            self.bind(name, self.either(values, len(values)), is_private=name in self.scope.private, scope=scope)
        for name in dict.fromkeys(
            s.namespace for s in self.facts.scopes[:scope] if s.namespace and "." not in s.namespace
        ):
            self.bind(name, self.add(f.Namespace(name)), scope=scope)

    def _catch_up(self, line: int | None) -> None:
        """Walk the macros that were defined or used before a line."""
        while self._macros and self.owner == f.FILE and (line is None or self._macros[0].line < line):
            macro = self._macros.popleft()
            with self.variant(macro.line in self._left_out):
                (self._alias_macro if macro.parameters is None else self._function_macro)(macro)
        while self._invocations and (line is None or self._invocations[0].line < line):
            name, arguments, start = self._invocations.popleft()
            with self._fragment(f"void _() {{ {name}({arguments}); }}", start) as function, self.closure(function):
                self.visit_field(function, "body")

    def _alias_macro(self, macro: Macro) -> None:
        """`#define a b` is another name for `b`, unless it only adds a prefix. A macro may also open a namespace."""
        target = macro.body.strip()
        if opened := _OPENS_A_NAMESPACE.match(target):
            self.bind(opened[1], self.add(f.Namespace(_OPENED)), is_private=True, scope=f.MODULE_SCOPE)
        if _WORD.fullmatch(target) and macro.name not in target:
            self.bind(macro.name, self.add(f.Name(f.MODULE_SCOPE, target)), is_private=True, scope=f.MODULE_SCOPE)

    def _function_macro(self, macro: Macro) -> None:
        body = _PASTED.sub(_UNKNOWN_NAME, macro.body[:_LONGEST_MACRO].rstrip()).replace("#", " ")
        breaks = "\n" * (macro.parameters or "").count("\n")
        text, start = f"{macro.comment}void _() {{{breaks}{body};}}", macro.line - macro.comment.count("\n")
        parameters = [parameter.strip() for parameter in (macro.parameters or "").split(",") if parameter.strip()]
        position = len(self.facts.definitions)
        with self._fragment(text, start) as node, self.block() as frame:
            frame.scope = f.MODULE_SCOPE
            with self.defining("function", macro.name, node, traits=Trait.MACRO, is_private=True):
                # Within its own body, a macro's name is not the macro.
                for name in (macro.name, _UNKNOWN_NAME):
                    self.declare(name, UNKNOWN)
                for parameter in parameters:
                    self.parameter(parameter.rstrip(". "), is_variadic=parameter.endswith("..."))
                self.visit(node.child_by_field_name("body") or node)
        definition = self.facts.definitions[position]
        definition.line = definition.line_start = macro.line
        definition.line_end = macro.line + len(breaks) + body.count("\n")
        definition.signature = f"#define {macro.name}({', '.join(parameters)})"

    @contextmanager
    def _fragment(self, text: str, line: int) -> Iterator[Node]:
        """Parse a function that was made up for code at a line. It is parsed alone, so that its errors stay in it."""
        root, sites = parse(self.grammar, text.encode(errors="replace")), self.facts.sites
        since, self.in_macro = len(sites), True
        yield child_of(root, "function_definition") or root
        self.in_macro = False
        sites[since:] = [replace(site, line=site.line + line - 1) for site in sites[since:]]

    def _on_function_definition(self, node: Node) -> int:
        head = None if self.in_macro else self._heads.pop(line_of(node.child_by_field_name("declarator") or node), None)
        if head is None:
            return super()._on_function_definition(node)
        words = [word.strip() for word in head.arguments.split(",")]
        is_in_suite = "TEST" in head.name and len(words) > 1 and all(map(_WORD.fullmatch, words[:2]))
        quoted = re.search(r'"([^"\n]+)"', head.arguments)
        name = words[1] if is_in_suite else quoted[1] if quoted else words[0] if words[0].isidentifier() else head.name
        with self.block() as frame:
            frame.prefix = f"{words[0]}." * is_in_suite
            fixture = self.lookup(words[0]) if _WITH_A_FIXTURE.fullmatch(head.name) else UNKNOWN
            with self.defining("function", name, node, binding=None, traits=Trait.DECORATED) as definition:
                definition.signature = " ".join(f"{head.name}({head.arguments})".split())
                self.site(Relation.CALLS, self.lookup(head.name), head.name, head.line)
                if fixture:
                    self.site(Relation.REFERENCES, fixture, words[0], head.line, f.AS_TYPE)
                    self.with_receiver(self.instance(fixture))
                return self.visit_field(node, "body")


class Cpp(C):
    grammar = "cpp"
