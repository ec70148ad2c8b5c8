"""A caller's own pattern for syntax trees: a tree-sitter query, or code with ast-grep's metavariables."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache
from typing import Any

import re2
from tree_sitter import Node, Query, QueryCursor, QueryError

from m1nd_lab.languages.rules import Hit, hit, short
from m1nd_lab.languages.scanning import best_tree, grammars_of
from m1nd_lab.languages.trees import compile_query, text_of

_AST_GREP_LANGUAGES = (
    *("c", "cpp", "csharp", "go", "java", "javascript", "kotlin", "php", "python", "ruby", "rust", "scala", "swift"),
    "typescript",
)
_QUERY = re.compile(r"(?:\s|;.*)*+[(\[]")
_STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
_METAVARIABLE = re.compile(r"\$[A-Z_$]")
_MOST_PARTIAL_MATCHES = 10_000


class BadPattern(Exception):
    """It is valid in none of the languages. The message says why."""


class Pattern:
    """`languages` are those that it is valid in."""

    def __init__(self, source: str, languages: Iterable[str]) -> None:
        bare = _STRING.sub('""', source)
        self._is_query = bool(_QUERY.match(source)) and not _METAVARIABLE.search(bare)
        if not self._is_query and not re.search(r"[$(\[{=]", source):
            raise BadPattern("it is not a tree-sitter query, nor code with a call or a $NAME")
        if self._is_query:
            bare = re.sub(r";.*", "", bare)
            # Python's own regular expressions may backtrack without end, so RE2 answers these.
            source = re.sub(r"#(not-)?match\?", r"#\1finds?", source)
            source = source if "@" in bare else f"[{source}\n] @match"
            if unknown := re.search(r"#(?!(not-)?(match|eq|any-of)\?)[\w-]+[?!]", bare):
                raise BadPattern(f"{unknown[0]} is not one of #eq?, #match?, #any-of? and their #not- forms")
        self._source = source
        problems = {language: self._problem(language) for language in languages}
        self.languages = [language for language, problem in problems.items() if problem is None]
        if problems and not self.languages:
            language, problem = next(iter(problems.items()))
            raise BadPattern(f"as {language}, {problem}")

    def find(self, language: str, content: str) -> list[Hit]:
        found = self._by_query(language, content) if self._is_query else self._by_code(language, content)
        return sorted(set(found), key=lambda one: (one.line, one.message, one.last_line))

    def _problem(self, language: str) -> str | None:
        if language not in _AST_GREP_LANGUAGES:
            return "no pattern can be matched"
        try:
            if not self._is_query:
                self._by_code(language, "")
                return _unbalanced(self._source)
            queries = [_query(grammar, self._source) for grammar in grammars_of(language)]
            problems = [problem for problem in queries if isinstance(problem, str)]
            return problems[0] if len(problems) == len(queries) else None
        except ImportError:
            return "code patterns need ast-grep-py, which is not installed"
        except RuntimeError:
            return "it is not one expression, statement or definition"

    def _by_query(self, language: str, content: str) -> list[Hit]:
        grammar, root = best_tree(language, content)
        if isinstance(query := _query(grammar, self._source), str):
            return []
        matches = QueryCursor(query, match_limit=_MOST_PARTIAL_MATCHES).matches(root, _finds)
        captured = (found.get("match") or [n for nodes in found.values() for n in nodes] for _, found in matches)
        outermost = (min(nodes, key=lambda n: (n.start_byte, -n.end_byte)) for nodes in captured if nodes)
        return [hit("custom", node, f"matches {short(text_of(node))}") for node in outermost]

    def _by_code(self, language: str, content: str) -> list[Hit]:
        from ast_grep_py import SgRoot

        grammar = best_tree(language, content)[0] if language == "typescript" else language
        nodes = SgRoot(content, grammar).root().find_all(pattern=self._source)
        return [Hit("custom", node.range().start.line + 1, f"matches {short(node.text())}") for node in nodes]


def _unbalanced(code: str) -> str | None:
    """ast-grep takes broken code as a pattern, and then matches nothing."""
    bare = re.sub(r"'(?:[^'\\]|\\.)*'", "", _STRING.sub("", code))
    return None if all(bare.count(a) == bare.count(b) for a, b in ("()", "[]", "{}")) else "a bracket is not closed"


@lru_cache(maxsize=64)
def _query(grammar: str, source: str) -> Query | str:
    """The query, or what is wrong with it."""
    try:
        for expression in re.findall(rf"finds\?\s+@\S+\s+({_STRING.pattern})", source):
            _searcher(re.sub(r"\\(.)", r"\1", expression[1:-1]))
        return compile_query(grammar, source)
    except re2.error:
        return "a #match? has an expression that RE2 cannot read"
    except QueryError as error:
        return short(str(error))


@lru_cache(maxsize=64)
def _searcher(expression: str) -> Callable[[str], Any]:
    options = re2.Options()
    options.log_errors = False
    return re2.compile(expression, options).search


def _finds(
    predicate: str, args: Sequence[tuple[str, str]], pattern_index: int, captures: dict[str, list[Node]]
) -> bool:
    if [kind for _, kind in args] != ["capture", "string"]:
        return False
    search, wanted = _searcher(args[1][0]), not predicate.startswith("not-")
    return all(bool(search(text_of(node))) == wanted for node in captures.get(args[0][0], ()))
