from collections import Counter
from typing import Annotated

from pydantic import Field

from m1nd_lab.analysis.scanning.findings import FAMILIES, Finding
from m1nd_lab.indexing.extraction import parseable
from m1nd_lab.languages.patterns import BadPattern, Pattern
from m1nd_lab.languages.registry import LANGUAGES
from m1nd_lab.refusal import Refusal
from m1nd_lab.source.decoding import Unreadable
from m1nd_lab.verbs.arguments import PathRef, closest
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import verb
from m1nd_lab.verbs.retrieval.scan_results import Limit, Scan, Scanner, Severity, named_files
from m1nd_lab.wording import quoted

_MOST_MATCHES = 50_000


@verb(
    example={"pattern": "error_handling"},
    stages=("find", "review"),
    cues="scan lint smell swallowed exception leak unclosed dead unused untested routes endpoints structural ast",
)
def scan(
    context: Context,
    pattern: Annotated[str, Field(max_length=2000)],
    *,
    scope: PathRef | None = None,
    severity_min: Severity = 0.3,
    graph_validate: bool = True,
    limit: Limit = 50,
) -> Scan:
    """Where does one kind of suspicious structure occur?

    A family's rules read the syntax of product code in Python, JavaScript, TypeScript, Go, Rust and Java.

    Args:
        pattern: One of error_handling, resource_cleanup, api_surface, state_mutation, concurrency, auth_boundary,
            test_coverage, dead_code and dependency_injection. Or a pattern of your own, which is matched in tests
            too: code with metavariables, like `$X.save($$$)`, or a tree-sitter query, like `(global_statement)`.
        scope: A path prefix to stay within. Tests and examples are scanned if it holds nothing else.
        severity_min: Leave out findings below this.
        graph_validate: Mark a finding as mitigated if its callers supply what it lacks.
        limit: The most findings to return.
    """
    scanner = Scanner(context, scope, severity_min, graph_validate)
    if family := next((family for family in FAMILIES if family == pattern.strip()), None):
        return scanner.family(family, limit)
    return _custom(context, scanner, pattern, limit)


def _custom(context: Context, scanner: Scanner, source: str, limit: int) -> Scan:
    snapshot = context.snapshot
    languages = [name for name, _ in Counter(snapshot.files[path].language for path in scanner.parsed).most_common()]
    try:
        pattern = Pattern(source, languages)
    except BadPattern as error:
        reason = f"pattern {quoted(source)} is no family, and {error}."
        hint = f"Use {', '.join(FAMILIES)}; or a pattern like $X.save($$$) or (global_statement)."
        raise Refusal(
            "invalid_params", reason, hint, context.retry(pattern=closest(source, [*FAMILIES]) or FAMILIES[0])
        ) from None
    paths = [path for path in scanner.parsed if snapshot.files[path].language in pattern.languages]
    found: list[Finding] = []
    unread = []
    for number, path in enumerate(paths, 1):
        if len(found) > _MOST_MATCHES:
            reason = f"pattern {quoted(source)} matches more than {_MOST_MATCHES:,} times."
            raise Refusal("invalid_params", reason, "Narrow the pattern or the scope.", context.retry(scope=paths[0]))
        language = snapshot.files[path].language
        try:
            hits = pattern.find(language, parseable(context.text(path), LANGUAGES[language]))
            found += [Finding(hit.rule, snapshot.innermost(path, hit.line), hit.line, hit.message) for hit in hits]
        except Unreadable:
            unread.append(path)
        context.progress("matching", number, len(paths))
    gaps = named_files("Not scanned, as unreadable", unread)
    uncovered = sorted(set(languages) - set(pattern.languages))
    return scanner.answer(source, found, len(paths) - len(unread), ["custom"], uncovered, gaps, limit)
