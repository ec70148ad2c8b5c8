"""Running a language's scan rules over one file."""

from functools import cache

from tree_sitter import Node, Query, QueryCursor

from m1nd_lab.languages.go.scanning import GO
from m1nd_lab.languages.java.scanning import JAVA
from m1nd_lab.languages.javascript.scanning import JAVASCRIPT
from m1nd_lab.languages.python.scanning import PYTHON
from m1nd_lab.languages.rules import Hit, Rulebook
from m1nd_lab.languages.rust.scanning import RUST
from m1nd_lab.languages.trees import compile_query, parse

RULEBOOKS = {"python": PYTHON, "javascript": JAVASCRIPT, "typescript": JAVASCRIPT, "go": GO, "rust": RUST, "java": JAVA}
_GRAMMARS = {"javascript": ("javascript", "tsx"), "typescript": ("typescript", "tsx")}


def scan_syntax(language: str, content: str) -> list[Hit]:
    """One query finds the nodes for all rules. A node that did not parse is left alone."""
    book, (grammar, root) = RULEBOOKS[language], best_tree(language, content)
    checks = list(book.checks.values())
    hits = {
        found
        for number, nodes in QueryCursor(_query(book, grammar)).captures(root).items()
        for node in nodes
        if not node.has_error
        for check in checks[int(number[1:])]
        for found in check(node)
    }
    return sorted(hits, key=lambda found: (found.line, found.rule, found.message, found.name, found.last_line))


def grammars_of(language: str) -> tuple[str, ...]:
    return _GRAMMARS.get(language, (language,))


def best_tree(language: str, content: str) -> tuple[str, Node]:
    """By the first grammar that reads all of a file, else by the usual one."""
    source, trees = content.encode(errors="replace"), []
    for grammar in grammars_of(language):
        trees.append((grammar, parse(grammar, source)))
        if not trees[-1][1].has_error:
            return trees[-1]
    return trees[0]


@cache
def _query(book: Rulebook, grammar: str) -> Query:
    return compile_query(grammar, "\n".join(f"{pattern} @n{number}" for number, pattern in enumerate(book.checks)))
