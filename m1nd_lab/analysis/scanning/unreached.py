"""Symbols that nothing uses, and those that no test reaches. Any sign of a use counts, since a false one costs more."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from m1nd_lab.analysis.possible import is_variant, possible_uses
from m1nd_lab.analysis.scanning.exposure import Exposure
from m1nd_lab.analysis.scanning.findings import Finding, Ground
from m1nd_lab.analysis.webs import web_of
from m1nd_lab.graph.model import Relation, Trait
from m1nd_lab.graph.roles import file_roles, outside_product

_PROSE = (".md", ".rst", ".txt", ".po", ".adoc", ".mdx", ".lock", ".svg", ".css")
_NOT_IN_WORDS = bytes(byte if chr(byte).isalnum() or byte == ord("_") or byte > 127 else 32 for byte in range(256))
# A string that a name is built from, as in `"visit_" + kind` or `f"{kind}_sql"`.
_PREFIX = re.compile(r"""["'`](\w{3,}|[^\W_]_|on)(?:%[s(]|\$?\{|["']\s*\+)""")
_SUFFIX = re.compile(r"""(?:%s|\}|\+ ?["'])(_\w+)["'`]""")
_LOOKS_UP = re.compile(r"getattr\(|globals\(\)|this\[|getMethod\(|getDeclaredMethod\(|MethodByName\(")
_LISTS_SUBCLASSES = re.compile(r"__subclasses__\(|def __init_subclass__\(")
_IMPORT = re.compile(r"\s*(import|from|(pub\S* )?use|export \{|export \*)\b")
_FEWEST_LINES_TO_TEST = 4
_NOT_RUN = Trait.ABSTRACT | Trait.MACRO
_BEAN_ACCESSOR = re.compile(r"(get|set|is)[A-Z]")


class Reach:
    def __init__(self, ground: Ground, exposure: Exposure) -> None:
        self._ground, self._snapshot, self._exposure = ground, ground.snapshot, exposure

    def unused(self) -> Iterator[Finding]:
        snapshot, edges, exposure = self._snapshot, self._snapshot.edges, self._exposure
        is_use = ~np.isin(edges.relation, (Relation.CONTAINS, Relation.MEMBER_OF)) & (edges.source != edges.target)
        used = np.zeros(len(snapshot.nodes), dtype=bool)
        used[edges.target[is_use]] = True
        dead: set[int] = set()
        for node in self._symbols:
            symbol = snapshot.nodes[node]
            if snapshot.parent(node) in dead:
                dead.add(node)
            elif not used[snapshot.extent(node)].any() or (symbol.kind == "function" and not used[node]):
                is_public = exposure.is_public(node)
                if (is_public and exposure.is_library(symbol.file_path)) or self._may_be_used(node):
                    continue
                if is_public and symbol.language == "java" and _BEAN_ACCESSOR.match(symbol.name):
                    continue  # Serialisers and templates call these by reflection.
                dead.add(node)
                message = "nothing uses it, and its name is written nowhere else in the code"
                yield Finding("unused_public" if is_public else "unused", node, symbol.line, message)

    def untested(self) -> Iterator[Finding]:
        snapshot, reached = self._snapshot, self._reached_by_tests()
        for node in self._symbols:
            symbol = snapshot.nodes[node]
            has_body = symbol.line_end - symbol.line + 1 >= _FEWEST_LINES_TO_TEST and not symbol.traits & _NOT_RUN
            if reached[node] or symbol.kind != "function" or not has_body or is_variant(snapshot, node):
                continue
            if self._exposure.is_exposed(node) and not self._has_doctest(node) and not self._is_unseen(node):
                yield Finding("untested", node, symbol.line, "no test reaches it or names it")

    @cached_property
    def has_tests(self) -> bool:
        return bool(self._tests.any())

    @cached_property
    def _tests(self) -> np.ndarray:
        snapshot, roles = self._snapshot, file_roles(self._snapshot)
        by_file = [roles[path] != "example" and part.parsed for path, part in snapshot.files.items()]
        return outside_product(snapshot) & snapshot.for_nodes(by_file, bool)

    @cached_property
    def _symbols(self) -> list[int]:
        snapshot, wanted = self._snapshot, self._ground.wanted & ~self._tests
        paths = (path for path in self._ground.paths if not re.search(r"\.d\.[cm]?ts$|\.(pyi|ipynb)$", path))
        inside = (node for path in paths for node in snapshot.in_file(path)[1:])
        return [node for node in inside if wanted[node] and snapshot.nodes[node].kind != "module"]

    def _is_unseen(self, node: int) -> bool:
        prefixes, suffixes = self._name_parts
        name = self._snapshot.nodes[node].name
        return name.startswith(prefixes) or name.endswith(suffixes) or self._exposure.is_called_unseen(node)

    def _may_be_used(self, node: int) -> bool:
        snapshot, symbol = self._snapshot, self._snapshot.nodes[node]
        if (
            self._is_unseen(node)
            or snapshot.files[symbol.file_path].problem
            or self._files_naming(node) != [symbol.file_path]
        ):
            return True
        lines = self._lines_naming(symbol.file_path, symbol.name)
        if any(not symbol.line_start <= line <= symbol.line_end for line in lines):
            return True
        if any(
            snapshot.nodes[inner].traits & Trait.DECORATED or snapshot.nodes[inner].name == "main"
            for inner in snapshot.extent(node)
        ):
            return True
        if self._is_found_by_its_base(node):
            return True
        is_local = snapshot.nodes[snapshot.parent(node) or 0].kind == "function"
        # A function in an object, or a named function expression, is handed on where it is written.
        is_value = (
            symbol.language.endswith("script")
            and snapshot.owner(node) is None
            and (
                symbol.traits & Trait.MEMBER
                or (is_local and not re.match(r"\s*(const|let) ", self._ground.heading(node)))
            )
        )
        return bool(
            is_value or (is_local and symbol.language == "java") or possible_uses(snapshot, node, self._ground.line_at)
        )

    def _is_found_by_its_base(self, node: int) -> bool:
        """Whether a file that names one of its bases keeps or asks for a list of subclasses."""
        bases = self._snapshot.related(node, Relation.INHERITS)
        return any(
            _LISTS_SUBCLASSES.search(self._contents[path]) for base in bases for path in self._files_naming(base)
        )

    def _has_doctest(self, node: int) -> bool:
        symbol, line_at = self._snapshot.nodes[node], self._ground.line_at
        if symbol.language == "python":
            return any(">>> " in line_at(symbol.file_path, line) for line in range(symbol.line, symbol.line_end + 1))
        line = symbol.line - 1
        while symbol.language == "rust" and (text := line_at(symbol.file_path, line).strip()).startswith(("/", "#")):
            if "```" in text:
                return True
            line -= 1
        return False

    def _reached_by_tests(self) -> np.ndarray:
        """Along every step, sure or not, and from reached code to whatever it names."""
        snapshot, web = self._snapshot, web_of(self._snapshot, "uses")
        reached = self._tests.copy()
        if not self.has_tests:
            return reached
        # Importing a file runs its top level, and a test may start anything that is called unseen.
        under_test = ~outside_product(snapshot) | self._ground.wanted
        reached |= (snapshot.file_of == np.arange(web.size)) & under_test
        pending = [
            n for n in np.flatnonzero(under_test).tolist() if snapshot.level(snapshot.nodes[n].file_path) == "calls"
        ]
        reached = web.walk(reached).region
        reached |= web.mask(
            [n for n in pending if not reached[n] and (self._is_started_unseen(n) or self._has_doctest(n))]
        )
        while True:
            reached = web.walk(reached).region
            pending = [node for node in pending if not reached[node]]
            more = web.mask([node for node in pending if self._is_named_in(node, reached)])
            more[web.doubtful.far[reached[web.doubtful.near]]] = True
            if not (more & ~reached).any():
                return reached
            reached |= more

    def _is_started_unseen(self, node: int) -> bool:
        return self._snapshot.nodes[node].kind != "function" or self._is_unseen(node)

    def _is_named_in(self, node: int, reached: np.ndarray) -> bool:
        snapshot, name = self._snapshot, self._snapshot.nodes[node].name
        paths = self._files_naming(node)
        if any(self._tests[snapshot.in_file(path)[0]] or not snapshot.files[path].parsed for path in paths):
            return True
        for path in paths:
            for line in self._lines_naming(path, name):
                holder, text = snapshot.innermost(path, line), self._ground.line_at(path, line)
                is_idle = text.lstrip().startswith(("#", "/", "*")) or _IMPORT.match(text)
                is_example = snapshot.nodes[holder].language == "rust" and re.match(
                    rf"\s*//[/!].*{name}(::<.*>)?\(", text
                )
                if is_example or (reached[holder] and snapshot.nodes[holder].name != name and not is_idle):
                    return True
        return False

    def _files_naming(self, node: int) -> Sequence[str]:
        return self._words.get(self._snapshot.nodes[node].name.encode(errors="replace"), ())

    def _lines_naming(self, path: str, name: str) -> Iterator[int]:
        content, line, start = self._contents[path], 1, 0
        for found in re.finditer(rf"{re.escape(name)}\b(?<!\w{re.escape(name)})", content):
            line, start = line + content.count("\n", start, found.start()), found.start()
            yield line

    @cached_property
    def _contents(self) -> dict[str, str]:
        """Code, and the templates and settings that may name it."""
        paths, contents = [path for path in self._snapshot.files if not path.endswith(_PROSE)], {}
        for number, path in enumerate(paths, 1):
            contents[path] = self._ground.content(path)
            if number % 200 == 0 or number == len(paths):
                self._ground.progress("reading names", number, len(paths))
        return contents

    @cached_property
    def _words(self) -> dict[bytes, list[str]]:
        """For each symbol's name, the files that have it as a word."""
        names, found = {node.name.encode(errors="replace") for node in self._snapshot.nodes}, defaultdict(list)
        for path, content in self._contents.items():
            for name in names.intersection(content.encode(errors="replace").translate(_NOT_IN_WORDS).split()):
                found[name].append(path)
        return found

    @cached_property
    def _name_parts(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        """The starts and ends of the names that code builds, in the files that look something up by name."""
        roles = file_roles(self._snapshot)
        texts = [text for path, text in self._contents.items() if roles[path] == "product" and _LOOKS_UP.search(text)]
        prefixes, suffixes = ({part for text in texts for part in sign.findall(text)} for sign in (_PREFIX, _SUFFIX))
        return tuple(prefixes), tuple(suffixes)
