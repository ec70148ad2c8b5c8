import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from pydantic import Field

from m1nd_lab.editing.unsearched import unsearched
from m1nd_lab.graph.roles import FILE_ROLES, file_roles
from m1nd_lab.graph.snapshot import Snapshot
from m1nd_lab.investigation.authority import Need
from m1nd_lab.refusal import Refusal, call
from m1nd_lab.retrieval.matching import MAX_PATTERN_CHARACTERS, Matcher, PatternError
from m1nd_lab.retrieval.ranking import MIN_SCORE
from m1nd_lab.source.decoding import Text, Unreadable
from m1nd_lab.source.globs import compile_name_glob
from m1nd_lab.store.record import Record
from m1nd_lab.text.answer import Answer
from m1nd_lab.text.blocks import Block, Code, Listing, Row
from m1nd_lab.verbs.arguments import PathRef
from m1nd_lab.verbs.context import Context
from m1nd_lab.verbs.declaration import Approval, verb
from m1nd_lab.verbs.reading.access import include
from m1nd_lab.verbs.retrieval.seek import ranked
from m1nd_lab.verbs.scopes import scope_name
from m1nd_lab.verbs.session.ingest import ingest, need_for_folder, needs_ingest
from m1nd_lab.wording import clipped, counted, quoted

TIME_BUDGET_SECONDS = 30
_LONGEST_LINE = 400
_MOST_MATCHED_LINES = 20
_MOST_JOINED_LINES = 10
_USUAL_CONTEXT, _FEW_MATCHES = 2, 8


class Match(Record, frozen=True):
    """`spans` are the matched characters in the first line of `matched_line`."""

    file_path: str
    line_number: int
    matched_line: str
    context_before: list[str]
    context_after: list[str]
    node_id: str
    label: str
    graph_linked: bool
    spans: list[tuple[int, int]]

    @property
    def line(self) -> int:
        """`line_number`, by the name that other verbs' rows have for it."""
        return self.line_number


class Matches(Answer, frozen=True, kw_only=True):
    paged: ClassVar = {"results": 1}

    results: list[Match]
    total_matches: int
    match_count: int | None
    files_searched: int
    files_filtered: dict[str, int]
    scope_applied: str | None
    auto_ingested_paths: list[str]
    context_lines: int

    def blocks(self) -> list[Block]:
        # Text spends characters on context only when there are few matches, or more than usual was asked for.
        wanted = self.context_lines > _USUAL_CONTEXT or (self.context_lines > 0 and self.total_matches <= _FEW_MATCHES)
        rows = [_row(match, code_in_text=wanted or "\n" in match.matched_line) for match in self.results]
        return [Listing(rows, in_views=False), Listing(_joined(rows), in_text=False)]


def _need(context: Context, arguments: Mapping[str, Any]) -> Need | None:
    folder = _folder_to_ingest(context, arguments["scope"]) if arguments["auto_ingest"] else None
    return need_for_folder(context, folder) if folder else None


@verb(
    example={"query": "{name}"},
    stages=("find", "diagnose"),
    cues="grep exact literal string regex occurrences message todo mention text",
    needs_graph=False,
    approval=Approval("auto_ingest of a new root", _need),
)
def search(
    context: Context,
    query: Annotated[str, Field(max_length=MAX_PATTERN_CHARACTERS)],
    *,
    mode: Literal["literal", "regex", "semantic"] = "literal",
    scope: PathRef | None = None,
    top_k: Annotated[int, Field(ge=1, le=500)] = 50,
    context_lines: Annotated[int, Field(ge=0, le=10)] = _USUAL_CONTEXT,
    case_sensitive: bool = False,
    invert: bool = False,
    count_only: bool = False,
    multiline: bool = False,
    filename_pattern: PathRef | None = None,
    auto_ingest: bool = False,
) -> Matches:
    """Where does this text or pattern occur?

    Each matching line is linked to its innermost symbol. Product code comes before examples, tests and fixtures.
    Regular expressions use RE2's syntax, which has no look-arounds or back-references, and where `\\\\w` is ASCII.

    Args:
        query: The text, regular expression or description.
        mode: How to read the query; `semantic` ranks as `seek` does.
        scope: A path prefix to stay within.
        top_k: The most matches to return.
        context_lines: Lines to keep before and after each match.
        case_sensitive: Whether case matters.
        invert: Find the lines that do not match.
        count_only: Return only the number of matching lines.
        multiline: Let a regular expression match across lines.
        filename_pattern: A glob that files must match, at any depth.
        auto_ingest: First index the one folder that `scope` names.
    """
    _check(context, query, mode, invert=invert, multiline=multiline)
    ingested: list[str] = []
    if auto_ingest and (folder := _folder_to_ingest(context, scope)):
        scope, ingested = str(folder), _ingest(context, folder)
    if not context.snapshot.files:
        raise needs_ingest(context.index)
    snapshot, prefix = context.snapshot, context.scope(scope)
    in_scope = list(snapshot.paths_under(prefix))
    paths = _named(context, in_scope, filename_pattern)
    filtered = {"scope": len(snapshot.files) - len(in_scope), "filename_pattern": len(in_scope) - len(paths)}
    matcher = None if mode == "semantic" else _matcher(context, query, mode == "regex", case_sensitive, multiline)
    found = _by_meaning(context, query, paths) if matcher is None else _by_text(context, matcher, paths, invert=invert)

    results: list[Match] = []
    total, files = 0, set()
    for path, first, last in found:
        total += 1
        files.add(path)
        if len(results) < top_k and not count_only:
            results.append(_match(context, path, first, last, context_lines, matcher))
    removed = "".join(f"; {name} removed {count:,}" for name, count in filtered.items() if count)
    what = f"{'without' if invert else 'for'} {quoted(query)}"
    answer = Matches(
        summary=f"{counted(total, 'line')} {what} in {counted(len(files), 'file')}."
        if total
        else f"No line {what} in the {counted(len(paths), 'file')} searched{removed}.",
        results=results,
        total_matches=total,
        match_count=total if count_only else None,
        files_searched=len(paths),
        files_filtered=filtered,
        scope_applied=scope_name(snapshot, prefix),
        auto_ingested_paths=ingested,
        context_lines=context_lines,
        what_is_missing=[] if total or removed else unsearched(snapshot, "").gaps,
    )
    if results:
        best = results[0]
        step = context.read_call(snapshot.innermost(best.file_path, best.line_number), best.line_number)
        return answer.capped((len(results), total, "matches")).then(step, "Read the first match", "triaging")
    if total:
        return answer.then(context.retry(count_only=None), "See the matches", "triaging")
    if not in_scope and prefix and len(folders := _folders_named(snapshot, prefix)) == 1:
        return answer.then(context.retry(scope=folders[0]), f"Search {folders[0]}", "blocked")
    if mode == "literal" and "." in query and any(f"/{path}".endswith(f"/{query}") for path in snapshot.files):
        return answer.then(call("glob", pattern=f"**/{query}"), "Find the file of that name", "blocked")
    if mode == "regex" and not multiline and not invert and re.search(r"\n|(?<![\\^])\\n", query):
        return answer.then(context.retry(multiline=True), "Let it match across lines", "blocked")
    if removed:
        return answer.then(context.retry(scope=None, filename_pattern=None), "Search everywhere", "blocked")
    return answer.then(call("seek", query=query if query.strip() else "space"), "Look for it by meaning", "blocked")


def _check(context: Context, query: str, mode: str, *, invert: bool, multiline: bool) -> None:
    if not query or (mode == "semantic" and not query.strip()):
        pattern = f"**/{context.given.get('filename_pattern') or '*'}"
        step = call("glob", pattern=pattern, scope=context.given.get("scope"))
        raise Refusal("invalid_params", "The query is empty.", "To list files, use glob.", step)
    if multiline and mode != "regex":
        step = context.retry(multiline=None)
        raise Refusal("invalid_params", "multiline is for regex mode.", "A literal query may hold line breaks.", step)
    if invert and mode == "semantic":
        raise Refusal(
            "invalid_params", "A semantic search cannot be inverted.", "Drop invert.", context.retry(invert=None)
        )


def _matcher(context: Context, query: str, regex: bool, case_sensitive: bool, multiline: bool) -> Matcher:
    try:
        return Matcher(query, regex=regex, case_sensitive=case_sensitive, multiline=multiline)
    except PatternError as error:
        raise Refusal(
            "invalid_params",
            f"The regular expression is invalid: {error}.",
            "Mend it, or search for the same characters literally.",
            context.retry(mode="literal", multiline=None),
            position=error.position,
        ) from None


def _named(context: Context, paths: list[str], pattern: str | None) -> list[str]:
    try:
        return list(filter(compile_name_glob(pattern), paths)) if pattern else paths
    except ValueError as error:
        reason = f"The filename_pattern is malformed: {error}."
        raise Refusal("invalid_params", reason, "Use one like *.py.", context.retry(filename_pattern=None)) from None


def _by_text(context: Context, matcher: Matcher, paths: list[str], *, invert: bool) -> Iterator[tuple[str, int, int]]:
    files, deadline = context.snapshot.files, time.monotonic() + TIME_BUDGET_SECONDS
    roles = file_roles(context.snapshot)
    paths = sorted(paths, key=lambda path: (FILE_ROLES.index(roles[path]), not files[path].parsed))
    for done, path in enumerate(paths):
        context.progress("Searching", done, len(paths))
        if time.monotonic() > deadline:
            raise Refusal(
                "time_budget_exceeded",
                f"The search passed {TIME_BUDGET_SECONDS} seconds after {done:,} of {len(paths):,} files.",
                "Narrow the scope, or use a more specific pattern.",
                context.retry(scope=path.rpartition("/")[0] or path),
            )
        try:
            text = context.text(path)
        except Unreadable:
            continue
        for first, last in _unmatched(matcher, text) if invert else matcher.lines(text.content):
            yield path, first, last


def _unmatched(matcher: Matcher, text: Text) -> Iterator[tuple[int, int]]:
    matched = {line for first, last in matcher.lines(text.content) for line in range(first, last + 1)}
    return ((line, line) for line in range(1, text.line_count + 1) if line not in matched)


def _by_meaning(context: Context, query: str, paths: list[str]) -> Iterator[tuple[str, int, int]]:
    for hit in ranked(context, query, paths).hits:
        node = context.snapshot.nodes[hit.node]
        if hit.score >= MIN_SCORE:
            yield node.file_path, node.line, node.line


def _match(context: Context, path: str, first: int, last: int, around: int, matcher: Matcher | None) -> Match:
    def lines(start: int, stop: int) -> list[str]:
        return [clipped(line, _LONGEST_LINE) for line in context.lines(path, start, stop)]

    node = context.snapshot.nodes[context.snapshot.innermost(path, first)]
    last, line = min(last, first + _MOST_MATCHED_LINES - 1), context.line(path, first)
    spans = matcher.spans(line) if matcher else []
    # In a very long line, keep the part that matched.
    skipped = spans[0][0] - _LONGEST_LINE // 8 if spans and spans[0][1] > _LONGEST_LINE <= spans[0][0] * 8 else 0
    shown = clipped(f"…{line[skipped + 1 :]}" if skipped else line, _LONGEST_LINE)
    spans = [
        (start - skipped, min(stop - skipped, len(shown))) for start, stop in spans if start - skipped < len(shown)
    ]
    matched = "\n".join([shown, *lines(first + 1, last)])
    before, after = lines(first - around, first - 1), lines(last + 1, last + around)
    return Match(path, first, matched, before, after, node.id, node.qualname, node.parent >= 0, spans)


def _row(match: Match, *, code_in_text: bool) -> Row:
    matched = match.matched_line.split("\n")
    marked = {match.line_number + step: () if step else match.spans for step in range(len(matched))}
    lines = [*match.context_before, *matched, *match.context_after]
    code = Code(match.file_path, match.line_number - len(match.context_before), lines, marked)
    place = match.file_path, match.line_number
    return Row(match.label, *place, match.node_id, quote=matched[0], code=code, code_in_text=code_in_text)


def _joined(rows: Sequence[Row]) -> list[Row]:
    """Matches in one symbol whose excerpts overlap become one row, so that a view shows no line twice."""
    joined: list[Row] = []
    for row in (replace(row, code_in_text=False) for row in rows):
        held, code = joined[-1].code if joined and joined[-1].node_id == row.node_id else None, row.code
        if held and code and 0 <= (start := code.first_line - held.first_line) <= len(held.lines) < _MOST_JOINED_LINES:
            # A long line is clipped around its match, so each match keeps its own copy.
            lines = dict(enumerate(code.lines, start)) | dict(enumerate(held.lines))
            lines |= {number - held.first_line: code.lines[number - code.first_line] for number in code.marked}
            whole = Code(held.path, held.first_line, [lines[n] for n in sorted(lines)], {**held.marked, **code.marked})
            joined[-1] = replace(joined[-1], code=whole, quote=f"{joined[-1].quote} {row.quote}")
        else:
            joined.append(row)
    return joined


def _folders_named(snapshot: Snapshot, name: str) -> list[str]:
    parts = (path.partition(f"/{name.strip('/')}/") for path in snapshot.files)
    return sorted({before + folder.rstrip("/") for before, folder, _ in parts if folder})


def _folder_to_ingest(context: Context, scope: str | None) -> Path | None:
    """The one folder that a scope names: by its path, or else by the end of one."""
    if not scope:
        return None
    roots, snapshot = context.roots, context.snapshot
    if os.path.isdir(real := roots.resolve(scope)):
        return real
    tail = f"/{scope.strip('/')}/"
    known = (f"/{path}" for path in (*snapshot.files, *snapshot.skipped))
    found = sorted({path[1 : path.index(tail) + len(tail) - 1] for path in known if tail in path})
    if len(found) > 1:
        raise Refusal(
            "invalid_params",
            f"The scope {quoted(scope)} matches {len(found)} folders.",
            "Give one full path.",
            context.retry(scope=found[0]),
            candidates=found[:10],
        )
    return roots.resolve(found[0]) if found else None


def _ingest(context: Context, folder: Path) -> list[str]:
    if place := context.roots.find(folder):
        return include(context, [place])
    loaded = ingest(context, str(folder), incremental=True)
    arguments = {"path": str(folder), "incremental": True}
    context.engine.journal.append(context.caller, "ingest", arguments, loaded.summary, result=loaded)
    context.index = context.engine.indexer.current
    return [str(folder)]
